"""The sentences of compiled truth that assert something."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness import languages
from memex_harness.formats.claims import Claim
from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.formats.markup import WIKILINK
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import STAMP, TimelinePage
from memex_harness.formats.timeline.source_marks import SourceMark, source_marks
from memex_harness.regex import regex
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import Span, quotation_spans, sentence_spans
from memex_harness.text.spans import blanked

_OPINION_HEADING = regex("|".join(map(languages.pattern, ("timeline.ASSESSMENT", "timeline.OPINION_HEADING"))))
_NO_FACTS = "|".join(
    map(
        languages.pattern,
        ("comment.HEADING", "timeline.NO_FACTS", "timeline.STAMP", "timeline.FOOTER", "sources.HEADING"),
    )
)
_NO_CLAIMS = regex(rf"\W*(?:{_NO_FACTS})\W*")
_HEDGE = regex(languages.pattern("timeline.HEDGE"))
# Only in the opening clause: "She bought a mill, which she plans to rebuild" states a fact.
_PLAN = regex(rf"\[[ xX]\] |[^,;，；]*?{languages.pattern('timeline.PLAN')}")
_STATE = regex(rf"\W*{languages.pattern('timeline.STATE')}\W*")
# Advice, a pointer, words about the page itself, or a strip of fields such as "4 calls · maturity: strong".
_ABOUT_THE_PAGE = regex(
    rf"^[^\w\[]*{languages.pattern('comment.OPENING')}|{languages.pattern('timeline.POINTER')}"
    rf"|{languages.pattern('comment.ANYWHERE')}| [·•] [^:：·•]{{1,24}}[:：]|^[^:：·•]{{1,24}}[:：][^·•]+ [·•] "
)
_SOURCES = languages.pattern("sources.HEADING")
_LIST_OF_SOURCES = regex(
    rf"^(?:#{{1,6}} +\W{{0,4}}(?:\w+ )?{_SOURCES}(?: (?:&|and) \w+)?[ :：]*\n"
    rf"|[-*_> ]*{_SOURCES}[*_]*(?:[:：][*_ ]*\n|(?<=s)[*_]*:))\s*+(?!#|---|<!--)(?P<first>.+)",
    re.MULTILINE,
)
_SOURCE_FIELDS = ("sources", "source", "source_url")
_PLACEHOLDER = regex(rf"\W*(?:\{{\{{.*\}}\}}|{languages.pattern('timeline.PLACEHOLDER')})")
_LINK = regex(rf"{WIKILINK.pattern}|\[[^\[\]]{{0,500}}\]\([^()\s]{{0,2000}}\)")
_SEE = regex(f"{languages.pattern('sources.SEE')}|{languages.pattern('events.JOINS')}")
_BOLD_LINE = regex(r"\s*(\*\*|__)[^*_.。]{1,60}\1[:：]?\s*")
_LABEL = regex(r"([^:：.。,，\d]{1,24})(?:: |：)")
_OPENS_WITH_LINK = regex(rf"[-*+|\d. ]*(?:{_LINK.pattern})[*_]*\s*(?:[—–|:：(（]|- )")
_SHORTEST, _CONTEXT = 2, 400


@dataclass(frozen=True, slots=True)
class Assertion:
    claim: Claim
    # It stands in an Assessment, hedges itself, or is about the page.
    is_opinion: bool
    # It, its section or its page names a source; and that source's date, if it has one.
    is_sourced: bool
    source_date: str


@dataclass(frozen=True, slots=True)
class _MarkedBlock:
    block: Block
    # The block's text with its source marks blanked, and its lines as the page has them.
    text: str
    markdown: str
    marks: list[SourceMark]


def assertions_of(page: Page, brain: TimelinePage) -> Iterator[Assertion]:
    # What cites a paragraph is checked against that, and an entry that has lost its sentinel is still no claim.
    cited = [claim.span for claim in page.claims]
    taken = sorted([*cited, *(entry.span for entry in brain.timeline_entries)])
    is_page_sourced = _lists_sources(page)
    for headings, passages in _sections(page, brain):
        if any(map(_NO_CLAIMS.fullmatch, headings)):
            continue
        # A source that stands alone is for its whole section.
        standing_alone = [mark for passage in passages if not size_in_words(passage.text) for mark in passage.marks]
        for passage in filter(_is_prose, passages):
            label = _LABEL.match(passage.text)
            is_opinion = any(map(_OPINION_HEADING.search, [*headings, label[1] if label else ""]))
            for start, end in _sentences(passage):
                sentence, span = " ".join(passage.text[start:end].split()), passage.block.span(start, end)
                before = bisect.bisect_left(taken, (span[1], 0))
                if not _asserts(sentence) or (before and taken[before - 1][1] > span[0]):
                    continue
                preceding = " ".join(passage.text[max(0, start - _CONTEXT) : start].split())
                # A source is for the sentences of its paragraph that come before it.
                following = bisect.bisect_left(passage.marks, (span[0],))
                mark = next(iter(passage.marks[following : following + 1] or standing_alone), None)
                yield Assertion(
                    Claim(sentence, span, preceding=preceding),
                    is_opinion or _is_a_view(sentence),
                    is_page_sourced or mark is not None,
                    mark.date if mark else "",
                )


def _is_a_view(sentence: str) -> bool:
    """An entry may contradict such a sentence, but none need back it."""
    label = _LABEL.match(sentence)
    return bool(_HEDGE.search(sentence) or _ABOUT_THE_PAGE.search(sentence) or (label and _STATE.fullmatch(label[1])))


def without_label(sentence: str) -> str:
    """Blanks the "Role:" of "Role: head baker", which its evidence need not repeat."""
    label = _LABEL.match(sentence)
    is_label = label and size_in_words(label[1]) <= 3 and re.search(r"[^\W\d]{2}", sentence[label.end() :])
    return " " * label.end() + sentence[label.end() :] if label and is_label else sentence


def _lists_sources(page: Page) -> bool:
    """Whether a Sources section, or the frontmatter, names sources for the whole page."""
    sections = _LIST_OF_SOURCES.finditer(page.text, page.body_start)
    named = [*(section["first"] for section in sections), *(str(page.fields.get(key) or "") for key in _SOURCE_FIELDS)]
    return any(re.search(r"\w", source) and not _PLACEHOLDER.match(source.strip("_")) for source in named)


def _sections(page: Page, brain: TimelinePage) -> Iterator[tuple[list[str], list[_MarkedBlock]]]:
    """The passages between two headings, with the headings that they stand under."""
    for truth in brain.zones.truth_spans:
        headings: dict[int, str] = {}
        passages: list[_MarkedBlock] = []
        for block in parse_blocks(page.text, *truth):
            passage = _passage(page.text, block)
            is_bold_line = block.kind == "paragraph" and _BOLD_LINE.fullmatch(passage.markdown)
            if block.kind != "heading" and not is_bold_line:
                passages.append(passage)
                continue
            yield list(headings.values()), passages
            level = 7 if is_bold_line else len(passage.markdown) - len(passage.markdown.lstrip("#")) or 2
            headings, passages = {above: text for above, text in headings.items() if above < level}, []
            if level > 1 or block.text != page.title:
                headings[level] = block.text
        yield list(headings.values()), passages


def _passage(text: str, block: Block) -> _MarkedBlock:
    first, last = block.span(0, len(block.text))
    start, end = text.rfind("\n", 0, first) + 1, text.find("\n", last)
    end = len(text) if end < 0 else end
    marks = list(source_marks(text, start, end))
    unmarked = blanked(block.text, ((block.index_of(mark.start), block.index_of(mark.end)) for mark in marks))
    return _MarkedBlock(block, unmarked, text[start:end], marks)


def _is_prose(passage: _MarkedBlock) -> bool:
    """Not a table's header, a footnote, a row of links, or a list's link with a gloss."""
    if passage.block.kind == "header" or passage.markdown.startswith("[^"):
        return False
    if not _LINK.search(passage.markdown):
        return True
    if passage.block.kind != "paragraph" and _OPENS_WITH_LINK.match(passage.markdown):
        return False
    label = _LABEL.match(unlinked := _LINK.sub(" ", passage.markdown))
    return size_in_words(_SEE.sub("", unlinked[label.end() if label else 0 :])) >= 1


def _sentences(passage: _MarkedBlock) -> Iterator[Span]:
    """A line that opens with a label is a statement of its own, though no full stop ends the one above."""
    text = passage.text
    starts = [line.end() for line in re.finditer("\n", text) if _LABEL.match(text, line.end())]
    for first, last in zip([0, *starts], [*starts, len(text)], strict=True):
        part = text[first:last]
        yield from ((first + start, first + end) for start, end in sentence_spans(part, quotation_spans(part)))


def _asserts(sentence: str) -> bool:
    label = _LABEL.match(sentence)
    if label and (_NO_CLAIMS.fullmatch(label[1]) or _PLACEHOLDER.match(sentence, label.end())):
        return False
    if _PLACEHOLDER.match(sentence) or STAMP.match(sentence) or _PLAN.match(sentence):
        return False
    return size_in_words(sentence) >= _SHORTEST and not sentence.endswith(("?", "？", ":", "："))
