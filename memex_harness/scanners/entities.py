"""H3: names must be the source's, and a quote must go to the one who said it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz.fuzz import ratio

from memex_harness.evidence.cited import cited_paragraphs, text_of
from memex_harness.evidence.corpus import Corpus
from memex_harness.evidence.speakers import may_be_one_person, speaker_in, tag_between, tag_in_source
from memex_harness.evidence.support import Support
from memex_harness.evidence.wording import Wording, align
from memex_harness.findings import Finding, IssueType
from memex_harness.scanners.assessed import standing_claims
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.claim_findings import claim_finding
from memex_harness.text.language import has_han
from memex_harness.text.names import han_names, is_dictionary_word, latin_names, possible_han_names
from memex_harness.text.normalise import fold, shorten, units
from memex_harness.text.terms import terms
from memex_harness.wiki.claims import Claim, Quote
from memex_harness.wiki.page import Page


class EntityScanner:
    name = "entities"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        if not (corpus := evidence.corpus):
            return
        for claim in page.claims:
            yield from (found for quote in claim.quotes if (found := _wrong_speaker(page, claim, quote, corpus)))
        for claim, support in standing_claims(page, evidence):
            if names := list(dict.fromkeys(_unknown_names(page, support.query.text, corpus))):
                yield _unknown_name(page, claim, support, names)


def _unknown_names(page: Page, text: str, corpus: Corpus) -> Iterator[str]:
    def is_unknown(term: str) -> bool:
        return not corpus.frequency(term)

    def is_no_known_word(at: int) -> bool:
        overlapping = (fold(text[start : start + 2]) for start in (at - 1, at + 1) if 0 <= start < len(text) - 1)
        return is_unknown(fold(text[at : at + 2])) and all(
            corpus.frequency(pair) < 3 for pair in overlapping if pair.isalpha()
        )

    names = []
    for start, end in latin_names(text):
        # A sentence's first word has a capital whatever it is.
        is_first = text[max(0, start - 4) : start].rstrip(" \"“'(|")[-1:] in ".:"
        if any(map(is_unknown, terms(text[start:end]))) and (not is_first or " " in text[start:end]):
            names.append(text[start:end])
    if any(map(is_no_known_word, possible_han_names(text))):
        words = (text[start:end] for (start, end), _ in han_names(text))
        names += [
            word
            for word in words
            if any(map(is_unknown, terms(word))) and (len(word) > 2 or not is_dictionary_word(word))
        ]
    if not names:
        return
    # The subject may go by a modern name, and a title is source text too.
    excused = fold("\n".join([*page.names, *(str(value) for value in page.fields.values() if len(str(value)) < 60)]))
    yield from (name for name in names if fold(name) not in excused and name not in corpus.headings)


def _unknown_name(page: Page, claim: Claim, support: Support, names: list[str]) -> Finding:
    passage = text_of(support.cited)
    replaced = next(((name, other) for name in names if (other := _in_place_of(name, claim, support.sentence))), None)
    if replaced:
        en = f"The source never mentions {replaced[0]}; the cited paragraph says {replaced[1]}."
        zh = f"原文从未提到“{replaced[0]}”，所引段落写的是“{replaced[1]}”。"
    else:
        en = f"The source never mentions {', '.join(names)}."
        zh = f"原文从未提到“{'”“'.join(names)}”。"
    finding = claim_finding(page, claim, passage, IssueType.UNKNOWN_NAME, en=en, zh=zh)
    return replace(
        finding,
        # A name from outside the book is usually an author's or a gloss. One that ousts the source's own is a fault.
        severity="warning" if replaced else "info",
        evidence=shorten(support.sentence, 400),
        missing=tuple(names),
        support=support.probability,
        confidence=0.9 if replaced else 0.3,
    )


def _in_place_of(name: str, claim: Claim, sentence: str) -> str:
    """The evidence's name that stands where the claim has this one, and that the claim lacks."""
    ours, theirs, wanted = Wording(claim.text), Wording(sentence), Wording(name)
    fit, places = align(ours, theirs), ours.places_of(wanted)
    if not fit or not places or fit.matched < 0.4 * len(ours):
        return ""
    for change in fit.changes:
        overlaps = change.ours[0] < places[0] + len(wanted) and places[0] < change.ours[1]
        if overlaps and change.theirs[0] < change.theirs[1] and len(range(*change.ours)) <= len(wanted) + 2:
            start, end = theirs.span(*change.theirs)
            spans = [span for span, _ in han_names(sentence)] if has_han(name) else latin_names(sentence)
            others = (sentence[left:right] for left, right in spans if left < end and start < right)
            return next((other for other in others if other not in claim.text and not _is_respelt(name, other)), "")
    return ""


def _is_respelt(name: str, other: str) -> bool:
    return ratio(fold(name), fold(other)) >= 65 or name[:3] == other[:3]


def _wrong_speaker(page: Page, claim: Claim, quote: Quote, corpus: Corpus) -> Finding | None:
    if quote.kind == "blockquote":
        label = re.match(r"[^“「\"]{2,40}(?=[“「\"])", quote.text)
        named = quote.after or (tag_between(label[0], "") if label else "")
        words = quote.text[label.end() :] if label and named and not quote.after else quote.text
    else:
        named, words = tag_between(quote.before, quote.after), quote.text
    if not named:
        return None
    cited = cited_paragraphs(claim, corpus)
    tags = [(tag, paragraph) for paragraph in cited if (tag := tag_in_source(words, paragraph.text))]
    if len(tags) != 1 or units(named)[:2] == units(tags[0][0])[:2]:
        return None
    ours, theirs = speaker_in(named), speaker_in(tags[0][0])
    # One whom the source never names may be its author, or its narrator.
    if not (ours and theirs) or not len(corpus.holding_all(terms(ours))) or may_be_one_person(ours, theirs, corpus):
        return None
    if all(any(set(units(name)) & set(units(alias)) for alias in page.names) for name in (ours, theirs)):
        return None
    finding = claim_finding(
        page,
        claim,
        text_of(cited),
        IssueType.WRONG_SPEAKER,
        en=f"The source gives these words to {theirs}, not to {ours}.",
        zh=f"原文中说这句话的是{theirs}，不是{ours}。",
    )
    line_no = page.line_no(quote.span[0]) if quote.kind == "blockquote" else finding.line_no
    return replace(
        finding, line_no=line_no, evidence=shorten(tags[0][1].text, 400), quote_type=quote.kind, confidence=0.9
    )
