"""Inline citations: `[Source: who, date]`, and the other ways in which a text names its source."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness import languages
from memex_harness.formats.markup import without_code
from memex_harness.formats.timeline.dates import FULL_DATE, to_iso
from memex_harness.regex import regex

_LABEL = languages.pattern("sources.LABEL")
_TARGET = r"(?:\([^()\s]{0,2000}+\))?"
CITATION = regex(rf"\[{_LABEL}[:：]((?:[^\[\]]|\[[^\[\]]{{0,500}}+\]{_TARGET}){{0,1000}}+|[^\]]{{0,1000}}+)\]{_TARGET}")
_LINK = regex(rf"\[([^\[\]]*)\]{_TARGET}")
# What follows the date is a time or a zone.
_DATE_OF_SOURCE = regex(rf"[,，]\s*({FULL_DATE})[^;；,，]*(?:[,，]\s*\d{{1,2}}:[^;；,，]*)?(?:[;；]|$)")
_SOURCE = f"{_LABEL}|{languages.pattern('timeline.VIA')}"
_MARK = regex(
    rf"{CITATION.pattern}|[(（【](?:{_SOURCE})[:： ](?:[^()（）【】\n]|\([^()\n]{{0,300}}\)){{1,300}}[)）】]"
    r"|\[\^[^\]\s]{1,40}\](?!:)|\^\[[^\]\n]{1,300}\]"
    rf"|(?<![^\s*_。])(?![a-z]){_LABEL}[*_]*[:：].+"
    r"|(?P<address>https?://)"
)


class SourceMark(NamedTuple):
    start: int
    # The same as `start` for a web address, whose link has words of the sentence.
    end: int
    # The latest date in it, if any.
    date: str


def source_marks(text: str, start: int, end: int) -> Iterator[SourceMark]:
    """Each `[Source: …]`, `(via …)`, footnote and web address."""
    for mark in _MARK.finditer(text, start, end):
        date = max(map(to_iso, re.findall(FULL_DATE, mark[0])), default="")
        yield SourceMark(mark.start(), mark.start() if mark["address"] else mark.end(), date)


def dated_sources(text: str) -> Iterator[tuple[str, str]]:
    """The (source, date) of each dated citation. One bracket may hold several, between semicolons."""
    for citation in CITATION.finditer(without_code(text)):
        inside = _LINK.sub(r"\1", " ".join(citation[1].split()))
        start = 0
        for dated in _DATE_OF_SOURCE.finditer(inside):
            yield inside[start : dated.start()].strip(), to_iso(dated[1])
            start = dated.end()
