"""A quote must go to the one who said it, where the source is explicit."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Quote, SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.scanners.findings import claim_finding
from memex_harness.scanners.quotes.frames import quoted_parts
from memex_harness.scanners.quotes.speech_tags import (
    may_be_one_person,
    signer_in,
    speaker_in,
    tag_between,
    tag_in_source,
)
from memex_harness.text.normalise import shorten, units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.terms import terms

# A blockquote names its speaker only before a colon, or beside a speech that is not the whole of it.
_MAY_BE_TAGGED = regex(r'[:：]|\w\W{0,4}["“”「」『』]\W{0,4}\w')


def wrong_speakers(page: Page, sourced: SourcedClaim) -> Iterator[Finding]:
    quotes = [each for each in sourced.claim.quotes if each.before or each.after or _MAY_BE_TAGGED.search(each.text)]
    if not quotes or not any(quotation_spans(source.text) for source in sourced.paragraphs):
        return
    for quote in quotes:
        parts = quoted_parts(quote) if quote.kind == "blockquote" else [quote]
        # An attribution under several speeches does not say which of them it is for.
        signature = quote.after if quote.kind == "blockquote" and len(parts) == 1 else ""
        findings = (_check(page, sourced, part, signature) for part in parts)
        if finding := next(filter(None, findings), None):
            yield finding


def _check(page: Page, sourced: SourcedClaim, quote: Quote, signature: str) -> Finding | None:
    claim, corpus = sourced.claim, sourced.corpus
    if not (named := signature or tag_between(quote.before, quote.after)):
        return None
    tagged = [(tag, source) for source in sourced.paragraphs if (tag := tag_in_source(quote.text, source.text))]
    if len(tagged) != 1 or units(named)[:2] == units(tagged[0][0])[:2]:
        return None
    tag, source = tagged[0]
    ours, theirs = (signer_in if signature else speaker_in)(named, corpus), speaker_in(tag, corpus)
    # In a paragraph of several speeches, the same few words may be in another one too.
    if ours in source.text and len(quotation_spans(source.text)) > 2:
        return None
    # One whom the source never names may be its author, or its narrator.
    if not (ours and theirs) or not len(corpus.holding_all(terms(ours))) or may_be_one_person(ours, theirs, corpus):
        return None
    if all(any(set(units(name)) & set(units(alias)) for alias in page.names) for name in (ours, theirs)):
        return None
    message = Message("quotes.WRONG_SPEAKER", ours=ours, theirs=theirs)
    finding = claim_finding(page, claim, source.text, IssueType.WRONG_SPEAKER, message)
    line_no = page.line_no(quote.span[0]) if quote.kind == "blockquote" else finding.line_no
    return replace(finding, line_no=line_no, evidence=shorten(source.text, 400), quote_type=quote.kind, confidence=0.9)
