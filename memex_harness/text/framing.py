"""A writer's words about the source, which the source itself will not hold: "the author notes that"."""

import functools
import re
from collections.abc import Iterable

from memex_harness.languages import known, pattern
from memex_harness.regex import regex
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold

_CHINESE_FRAMING, _ENGLISH_FRAMING = (regex(known(language, "framing.FRAMING")) for language in ("zh", "en"))
_LATIN = regex("[A-Za-z]")
_POINTER = regex(
    rf"(?:{pattern('framing.CHAPTER')}|{pattern('sources.SEE')}|(?<![A-Za-z]){pattern('sources.LABEL')})[\s:：]*$"
)


@functools.lru_cache(maxsize=2048)
def only_points(text: str) -> bool:
    """Whether a citation after these words is further reading, as after "see" or a chapter's name."""
    return _POINTER.search(text, max(0, len(text) - 80)) is not None and not re.search("[，,]", text[:-20])


def without_framing(text: str, titles: Iterable[str] = ()) -> str:
    """Blanks the framing, and the `titles` of works. Every other character keeps its offset."""
    for title in titles:
        text = text.replace(title, " " * len(title))
    if has_han(text):
        text = _CHINESE_FRAMING.sub(lambda framing: " " * len(framing[0]), text)
    pieces: list[str] = []
    done = 0
    for framing in _ENGLISH_FRAMING.finditer(fold(text)) if _LATIN.search(text) else ():
        pieces += text[done : framing.start()], " " * len(framing[0])
        done = framing.end()
    return "".join(pieces) + text[done:]
