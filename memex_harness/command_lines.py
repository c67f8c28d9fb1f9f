"""Commands that we suggest, written so that they can be pasted into a shell."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

# A hook passes every file of a commit, and nobody wants those repeated.
_MOST_PAGES = 3


@dataclass(frozen=True)
class CommandLines:
    # The --wiki, --config and --set that the user gave.
    options: Sequence[str] = ()
    pages: Sequence[str] = ()
    has_drafts: bool = False

    def for_wiki(self, *words: str) -> str:
        return shlex.join(["harness", *words, *self.options])

    def for_pages(self, *words: str) -> str:
        if len(self.pages) > _MOST_PAGES:
            return f"{self.for_wiki(*words)} PAGE..."
        looks_like_option = any(page.startswith("-") and page != "-" for page in self.pages)
        return " ".join([self.for_wiki(*words), *["--"] * looks_like_option, *map(shlex.quote, self.pages)])
