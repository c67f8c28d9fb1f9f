"""Inline citations: `[Source: who, date]`."""

import re
from collections.abc import Iterator

from memex_harness.formats.brain.dates import FULL_DATE, to_iso

_TARGET = r"(?:\([^()\s]{0,2000}+\))?"
CITATION = re.compile(
    rf"\[(?i:sources?|来源|來源)[:：]((?:[^\[\]]|\[[^\[\]]{{0,500}}+\]{_TARGET}){{0,1000}}+|[^\]]{{0,1000}}+)\]{_TARGET}"
)
_LINK = re.compile(rf"\[([^\[\]]*)\]{_TARGET}")
# What follows the date is a time or a zone.
_DATE_OF_SOURCE = re.compile(rf"[,，]\s*({FULL_DATE})[^;；,，]*(?:[,，]\s*\d{{1,2}}:[^;；,，]*)?(?:[;；]|$)")
_CODE_SPAN = re.compile(r"`[^`\n]*`")


def without_code(text: str) -> str:
    """The text with its code spans blanked, at the same offsets."""
    return _CODE_SPAN.sub(lambda code: " " * len(code[0]), text)


def dated_sources(text: str) -> Iterator[tuple[str, str]]:
    """The (source, date) of each dated citation. One bracket may hold several, between semicolons."""
    for citation in CITATION.finditer(without_code(text)):
        inside = _LINK.sub(r"\1", " ".join(citation[1].split()))
        start = 0
        for dated in _DATE_OF_SOURCE.finditer(inside):
            yield inside[start : dated.start()].strip(), to_iso(dated[1])
            start = dated.end()
