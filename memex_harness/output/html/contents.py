"""What the report's script shows: pages, sentences, findings and source text, packed into one string."""

import base64
import bisect
import gzip
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from memex_harness.audit.repair import Repair, key_of
from memex_harness.findings import Finding
from memex_harness.formats.base import WikiFormat
from memex_harness.output.html.cards import Absence, Card, card_of
from memex_harness.output.outline import outline
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.parallel import map_in_chunks
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.traces import STATUSES, Trace

# How many of a sentence's places are shown.
_MOST_PLACES = {"traced": 2, "uncertain": 3, "unbacked": 3, "unchecked": 1, "comment": 0}
_LONGEST_PARAGRAPH = 20_000
# Higher levels take three times as long for a tenth less.
_COMPRESSION = 4
_ONLY_LETTERS = bytes(ord(each.lower() if each.isascii() and each.isalpha() else " ") for each in map(chr, range(256)))


@dataclass(frozen=True, slots=True)
class PageContents:
    id: str
    title: str
    # Of its sentences by status, and of its issues by severity.
    counts: dict[str, int]
    blocks: list[dict[str, Any]]
    sentences: list[dict[str, Any]]
    findings: list[Card]

    def places(self) -> Iterable[str]:
        yield from (place for sentence in self.sentences for place in sentence["places"])
        yield from (place for card in self.findings for place in (card.cited, card.suggested) if place)


def page_contents(wiki: WikiFormat, page: ScannedPage, traces: list[Trace], repairs: list[Repair]) -> PageContents:
    result, by_key = page.result, {repair.key: repair for repair in repairs}
    traces = traces if page.text else []
    starts, ends = ([trace.span[edge] for trace in traces] for edge in (0, 1))

    def sentences_of(finding: Finding) -> Span:
        start, end = page.span_of(finding) or page.line_span(finding.line_no)
        first = bisect.bisect(ends, start)
        after = max(first, bisect.bisect_left(starts, end))
        # A citation may stand just after the sentence that it belongs to.
        is_after_one = first == after > 0 and page.position(ends[first - 1])[0] == finding.line_no
        return first - is_after_one, after

    absences = _absences(wiki, page)
    counts = Counter(dict.fromkeys([*STATUSES, "critical", "warning"], 0))
    counts.update([*(trace.status for trace in traces), *(each.severity for each in result.findings if each.rank)])
    return PageContents(
        id=result.slug,
        title=result.title or result.slug,
        counts=dict(counts, facts=len(traces) - counts["comment"]),
        blocks=[
            {"kind": kind, "text": text, "sentences": (within.start, within.stop)}
            for kind, text, within in (outline(page.text, traces) if traces else ())
        ],
        sentences=[
            {
                "text": " ".join(trace.text.split()),
                "status": trace.status,
                "line": page.position(trace.span[0])[0],
                "places": trace.evidence[: _MOST_PLACES[trace.status]],
                "cause": trace.cause,
            }
            for trace in traces
        ],
        findings=[
            card_of(page, each, sentences_of(each), by_key.get(key_of(each)), absences.get(each.cited_pn, ""))
            for each in result.findings
        ],
    )


def _absences(wiki: WikiFormat, page: ScannedPage) -> dict[str, Absence]:
    """By citation. One that names a whole source gives no passage either, and only the page's claims tell which."""
    numbered = {finding.cited_pn for finding in page.result.findings if re.search(r"\d\W*$", finding.cited_pn)}
    if page.result.problems or all(map(wiki.paragraphs_at, numbered)):
        return {}
    claims = wiki.sourced_claims(wiki.page(page.result.slug, page.text, page.path))
    return {
        each.claim.cited_pn: "missing" if each.unknown else "blank"
        for each in claims
        if each.claim.names_places and not each.paragraphs
    }


def packed(wiki: WikiFormat, pages: list[PageContents], **more: object) -> str:
    """JSON, compressed and in base 64, so that no text of the wiki stands in the document as markup."""
    lines: dict[str, int] = {}

    def numbers_of(text: str) -> list[int]:
        shown = text[:_LONGEST_PARAGRAPH] + "…" * (len(text) > _LONGEST_PARAGRAPH)
        return [lines.setdefault(" ".join(line.split()), len(lines)) for line in shown.split("\n") if line.strip()]

    places = sorted({place for page in pages for place in page.places()})
    found = map_in_chunks(lambda place: [(each.pn, each.text) for each in wiki.paragraphs_at(place)], places, 1024)
    passages = {at: [(pn, numbers_of(text)) for pn, text in there] for at, there in zip(places, found, strict=True)}
    texts = orjson.dumps({"pages": pages, "passages": passages, "lines": list(lines), **more})
    words = set(map(bytes.decode, set(texts.translate(_ONLY_LETTERS).split())))
    language = {
        "stems": {word: term for word in sorted(words) if (term := stem(word)) != word},
        "functionTerms": sorted(FUNCTION_TERMS),
        "folding": _folding(texts.decode()),
    }
    whole = texts[:-1] + b"," + orjson.dumps(language)[1:]
    return base64.b64encode(gzip.compress(whole, _COMPRESSION, mtime=0)).decode()


def _folding(text: str) -> dict[str, str]:
    """The folded form of each character that has one, by which the browser folds words as the index does."""
    han = range(0x3400, 0xA000) if has_han(text) else ()
    characters = map(chr, [*range(0x80, 0x3400), *han, *range(0xF900, 0xFFF0)])
    return {old: new for old in characters if (new := fold(old)) != old and new <= "\uffff"}
