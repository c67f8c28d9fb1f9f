"""Which words of an LLM wiki page are given as a source's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.llm_wiki.citations import FileCitation, PageCitations
from memex_harness.formats.markup import CODE_SPAN
from memex_harness.regex import regex
from memex_harness.text.normalise import has_words, is_in_title_case
from memex_harness.text.sentences import quotation_spans, trimmed


def _in_last_sentence(*topics: str) -> re.Pattern[str]:
    return re.compile(rf"(?i:{'|'.join(map(languages.pattern, topics))})[^.。]*\Z")


_EXAMPLE = _in_last_sentence("citing.EXAMPLE", "citing.GLOSS")
_BRINGS_IN = _in_last_sentence("speech.SAYS", "speech.WRITES")
_SECTION = regex(rf"{languages.pattern('citing.SECTION')} ?$")
_BLOCKQUOTE = regex(r"(?:\n[ \t]*>.*)+")


def with_meant_quotes(claim: Claim, page: PageCitations) -> Claim:
    """Technical pages put strings, examples and glosses in quotation marks, and set notes off as blockquotes."""
    if not claim.quotes:
        return claim
    code = [*(found.span() for found in CODE_SPAN.finditer(page.text, *claim.span)), *(f[:2] for f in page.markup.code)]
    marks = [each for each in claim.citations if isinstance(each, FileCitation)]

    def is_meant(quote: Quote) -> bool:
        if any(start < quote.span[0] < end for start, end in code):
            return False
        if quote.kind == "blockquote":
            above = page.text[max(0, quote.span[0] - 80) : quote.span[0]].rstrip(">* \n")
            cites_lines = any(target.ranges for mark in marks for target in mark.targets)
            marked = sum(end - start for start, end in quotation_spans(quote.text))
            is_marked = 2 * marked > len(quote.text) or (above.endswith((":", "：")) and _BRINGS_IN.search(above))
            return not _EXAMPLE.search(above) and bool(is_marked or cites_lines)
        is_last = not has_words(quote.after) and "|" not in quote.before and quote.text[-1] not in "?？"
        is_cited_itself = is_last and any(mark.span[0] >= quote.span[1] for mark in marks)
        return not _EXAMPLE.search(quote.before[-80:]) and bool(
            is_cited_itself or _BRINGS_IN.search(quote.before[-60:])
        )

    return replace(claim, quotes=tuple(filter(is_meant, claim.quotes)))


def quotes_in_notes(page: PageCitations) -> Iterator[Claim]:
    """A claim for each; and one with no text for a footnote that names a source, quotes nothing and is never used."""
    used = {citation.pns[0].lower() for citation in page.all} if page.notes else ()
    for label, (note, targets) in page.notes.items():
        if not targets:
            continue
        start = max(note.start("note"), *(target.span[1] for target in targets))
        citation = replace(
            page.cited("footnote", (note.start(), note.start("note")), f"^{note['label']}", targets), written=""
        )
        words = "" if "[synthesis]" in note[0] else page.text[start : note.end()]
        spans = [(left + 1, right - 1) for left, right in quotation_spans(words)]
        spans = [span for span in spans if not _is_a_title(words[slice(*span)], words[: span[0] - 1])]
        for left, right in spans or [found.span() for found in _BLOCKQUOTE.finditer(words)]:
            span = trimmed(page.text, start + left, start + right, ">")
            quote = Quote(re.sub(r"\s*\n[ \t>]*", " ", page.text[slice(*span)]), "blockquote", span, "", "")
            yield Claim(quote.text, span, (citation,), (quote,) if has_words(quote.text) else ())
        if not spans and f"^{label}" not in used:
            yield Claim("", citation.span, (citation,))


def _is_a_title(quoted: str, before: str) -> bool:
    """In a footnote, the quoted name of a section or an article says where to look."""
    return bool(_SECTION.search(before)) or (is_in_title_case(quoted) and not before.rstrip().endswith(("—", "–", "-")))
