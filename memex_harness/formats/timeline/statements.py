"""The sentences of compiled truth that assert something."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.formats.claims import Claim
from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import LINK, TimelinePage
from memex_harness.formats.timeline.source_marks import SourceMark, source_marks
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import Span, quotation_spans, sentence_spans
from memex_harness.text.spans import blanked

ASSESSMENT = r"(?i:assessments?)|评估|评价|評估|評價"
_OPINION_HEADING = re.compile(
    rf"{ASSESSMENT}|\b(?:trajectory|outlook|opinions?|impressions?|my (?:take|view|read)|thesis|why it matters)\b"
    r"|看法|印象|判断|展望|前景|走向",
    re.IGNORECASE,
)
# Headings and labels of links, of plans and of notes on the page itself.
_NO_CLAIMS = re.compile(
    r"\W*(?:contacts?(?: info\w*| details)?|see also|related(?: \w+)?|(?:back|cross-)?(?:links|references)|sources?"
    r"|further reading|tags|aliases|e-?mail|phone|website|(?:last )?(?:updated|revised)|created"
    r"|(?:open )?(?:threads|questions|items)|to[ -]?dos?|next(?: steps?| actions?)?|action items|follow[ -]?ups?"
    r"|plans?|future (?:plans|work)|roadmap|goals?|ideas|backlog|agenda"
    r"|联系方式|参见|相关\w{0,2}|链接|参考\w{2}|来源|标签|别名|最后更新|待\w{1,4}|下一步\w{0,2}|\w{0,2}[计规]划|目标|路线图)\W*",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:[Ss]eem(?:s|ed|ingly)?|(?:[Uu]n)?[Ll]ikely|[Pp]robably|[Pp]erhaps|[Pp]ossibly|[Mm]aybe|may|might|should|[Aa]rguably"
    r"|appears? to|(?:I|[Ww]e) (?:think|believe|suspect|feel)|[Ii]n (?:my|our) (?:view|opinion)|remains to be seen)\b"
    r"|可能|也许|或许|似乎|恐怕|看起来|我们?(?:认为|觉得)|有望"
)
# Only in the opening clause: "She bought a mill, which she plans to rebuild" states a fact.
_PLAN = re.compile(
    r"\[[ xX]\] |[^,;，；]*?(?:\b(?:will|(?i:plans?|planning|intends?|aims?|hopes?|wants?|needs?) to|TODO)\b"
    r"|(?<!按)(?<!按照)(?:计划|打算)[于在把将明下今年\d]|将[于在会要]|拟[于在]|打算)"
)
_SOURCES = r"(?i:sources|references|citations|bibliography)|(?:资料|信息|数据)?(?:来源|來源)|参考(?:资料|文献)|出处"
_LIST_OF_SOURCES = re.compile(
    rf"^(?:#{{1,6}} +\W{{0,4}}(?:\w+ )?(?:{_SOURCES}|(?i:source))(?: (?:&|and) \w+)?[ :：]*\n"
    rf"|[-*_> ]*(?:{_SOURCES})[*_]*(?:[:：][*_ ]*\n|(?<=s)[*_]*:))\s*+(?!#|---|<!--)(?P<first>.+)",
    re.MULTILINE,
)
_SOURCE_FIELDS = ("sources", "source", "source_url")
_PLACEHOLDER = re.compile(
    r"\W*(?:\{\{.*\}\}|(?:tb[adc]|todo|n/?a|none|unknown|pending|stub|placeholder|coming soon|待\w{1,3}|未知|无)\W*$"
    r"|(?:no|none|not|nothing)\b[\w ]{0,40}\b(?:yet|so far)\W*$|to be \w+(?:ed|en)\b|暂无|尚无"
    r"|(?:this (?:page |note )?is an? |auto-\w+ )?(?:stub|placeholder)\b)",
    re.IGNORECASE,
)
_STAMP = re.compile(r"\W*(?:last (?:updated|revised)|最后更新)", re.IGNORECASE)
_BOLD_LINE = re.compile(r"\s*(\*\*|__)[^*_.。]{1,60}\1[:：]?\s*")
_LABEL = re.compile(r"([^:：.。,，\d]{1,24})(?:: |：)")
_OPENS_WITH_LINK = re.compile(rf"[-*+|\d. ]*(?:{LINK.pattern})[*_]*\s*(?:[—–|:：(（]|- )")
_SHORTEST, _CONTEXT = 2, 400


@dataclass(frozen=True, slots=True)
class Assertion:
    claim: Claim
    # It stands in an Assessment, or hedges itself.
    is_opinion: bool
    # It, its section or its page names a source; and that source's date, if it has one.
    is_sourced: bool
    source_date: str


@dataclass(frozen=True, slots=True)
class _Passage:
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
                    is_opinion or bool(_HEDGE.search(sentence)),
                    is_page_sourced or mark is not None,
                    mark.date if mark else "",
                )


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


def _sections(page: Page, brain: TimelinePage) -> Iterator[tuple[list[str], list[_Passage]]]:
    """The passages between two headings, with the headings that they stand under."""
    for truth in brain.zones.truth_spans:
        headings: dict[int, str] = {}
        passages: list[_Passage] = []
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


def _passage(text: str, block: Block) -> _Passage:
    first, last = block.span(0, len(block.text))
    start, end = text.rfind("\n", 0, first) + 1, text.find("\n", last)
    end = len(text) if end < 0 else end
    marks = list(source_marks(text, start, end))
    unmarked = blanked(block.text, ((block.index_of(mark.start), block.index_of(mark.end)) for mark in marks))
    return _Passage(block, unmarked, text[start:end], marks)


def _is_prose(passage: _Passage) -> bool:
    """Not a table's header, a footnote, a row of links, or a list's link with a gloss."""
    if passage.block.kind == "header" or passage.markdown.startswith("[^"):
        return False
    if not LINK.search(passage.markdown):
        return True
    if passage.block.kind != "paragraph" and _OPENS_WITH_LINK.match(passage.markdown):
        return False
    label = _LABEL.match(unlinked := LINK.sub(" ", passage.markdown))
    return size_in_words(re.sub(r"\b(?:[Ss]ee|also|and)\b|[参详]见", "", unlinked[label.end() if label else 0 :])) >= 1


def _sentences(passage: _Passage) -> Iterator[Span]:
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
    if _PLACEHOLDER.match(sentence) or _STAMP.match(sentence) or _PLAN.match(sentence):
        return False
    return size_in_words(sentence) >= _SHORTEST and not sentence.endswith(("?", "？", ":", "："))
