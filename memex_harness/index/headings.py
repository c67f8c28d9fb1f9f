"""The titles of works, chapters and sections: source text that has no PN."""

import re
from collections import Counter
from functools import cached_property

from memex_harness.text.framing import without_framing
from memex_harness.text.normalise import units


class Headings:
    def __init__(self, headings: list[str]) -> None:
        self._headings = headings

    def __contains__(self, words: str) -> bool:
        return f" {' '.join(units(words))} " in self._lines

    def works_in(self, text: str) -> list[str]:
        """The works that the text names. A work is known by the headings of its chapters, which repeat its name."""
        return [title for title in self._works if title in text]

    def numbered_in(self, text: str) -> list[str]:
        """The titles in the text that have a number of their own, as "In the Year 2889" has."""
        lowered = text.lower()
        return [title for title in self._numbered if title in lowered]

    @cached_property
    def _lines(self) -> str:
        return "\n".join(f" {' '.join(units(heading))} " for heading in set(self._headings))

    @cached_property
    def _parts(self) -> Counter[str]:
        return Counter(part.strip() for heading in self._headings for part in re.split(" [—–|-] |[:：　]", heading))

    @cached_property
    def _works(self) -> list[str]:
        repeated = (part for part, count in self._parts.items() if count > 2 and " " in part and not part.isupper())
        return [part for part in repeated if without_framing(part).strip()]

    @cached_property
    def _numbered(self) -> list[str]:
        return [part.lower() for part in self._parts if re.search(r"\d{3}", without_framing(part))]
