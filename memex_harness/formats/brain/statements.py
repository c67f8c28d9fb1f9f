"""The sentences of compiled truth that assert something."""

import bisect
import re
from collections.abc import Iterator

from memex_harness.formats.brain.citations import CITATION
from memex_harness.formats.brain.entries import BrainPage
from memex_harness.formats.claims import Claim
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.page import Page
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import quotation_spans, sentence_spans

ASSESSMENT = r"(?i:assessments?)|评估|评价|評估|評價"
_OPINION_HEADING = re.compile(
    rf"{ASSESSMENT}|\b(?:trajectory|outlook|opinions?|impressions?|my (?:take|view|read)|thesis)\b"
    r"|看法|印象|判断|展望|前景|走向",
    re.IGNORECASE,
)
_NO_CLAIMS_HEADING = re.compile(
    r"\W*(?:contacts?(?: info\w*| details)?|see also|related(?: pages)?|(?:back)?links|references|sources|tags"
    r"|open (?:threads|questions)|to ?dos?|next steps|action items"
    r"|联系方式|参见|相关(?:页面|链接)|链接|参考资料|来源|待办\w*)\W*",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:[Ss]eem(?:s|ed|ingly)?|(?:[Uu]n)?[Ll]ikely|[Pp]robably|[Pp]erhaps|[Pp]ossibly|[Mm]aybe|may|might|should|[Aa]rguably"
    r"|appears? to|(?:I|[Ww]e) (?:think|believe|suspect|feel)|[Ii]n (?:my|our) (?:view|opinion)|remains to be seen)\b"
    r"|可能|也许|或许|似乎|恐怕|看起来|我们?(?:认为|觉得)|有望"
)
_LABEL = re.compile(r"([^:：.。,，\d]{1,24})(?:: |：)")
_HOUSE_NOTE = re.compile(
    r"\W*(?:last (?:updated|revised)|no data yet|none yet|to be \w+ed\W*$|最后更新|暂无|待补充)", re.I
)
_SHORTEST, _CONTEXT = 2, 400


def assertions_of(page: Page, brain: BrainPage) -> Iterator[tuple[Claim, bool]]:
    """Each with whether it is an opinion: it stands in an Assessment, or hedges itself."""
    # What cites a paragraph is checked against that, and an entry that has lost its sentinel is still no claim.
    cited = [claim.span for claim in page.claims]
    taken = sorted([*cited, *(entry.span for entry in brain.timeline_entries)])
    for truth in brain.zones.truth_spans:
        headings: dict[int, str] = {}
        for block in parse_blocks(page.text, *truth):
            if block.kind == "heading":
                line = page.text[page.text.rfind("\n", 0, block.offset(0)) + 1 : block.offset(0)]
                level = line.count("#") or 2
                headings = {above: text for above, text in headings.items() if above < level} | {level: block.text}
            sections = [text for level, text in headings.items() if level > 1 or text != page.title]
            if block.kind in ("heading", "header") or any(map(_NO_CLAIMS_HEADING.fullmatch, sections)):
                continue
            if label := _LABEL.match(block.text):
                sections.append(label[1])
            is_opinion = any(map(_OPINION_HEADING.search, sections))
            text = CITATION.sub(lambda citation: " " * len(citation[0]), block.text)
            for start, end in sentence_spans(text, quotation_spans(text)):
                sentence, span = " ".join(text[start:end].split()), block.span(start, end)
                before = bisect.bisect_left(taken, (span[1], 0))
                if _asserts(sentence) and not (before and taken[before - 1][1] > span[0]):
                    preceding = " ".join(text[max(0, start - _CONTEXT) : start].split())
                    yield Claim(sentence, span, preceding=preceding), is_opinion or bool(_HEDGE.search(sentence))


def without_label(sentence: str) -> str:
    """Blanks the "Role:" of "Role: head baker", which its evidence need not repeat."""
    label = _LABEL.match(sentence)
    is_label = label and size_in_words(label[1]) <= 3 and re.search(r"[^\W\d]{2}", sentence[label.end() :])
    return " " * label.end() + sentence[label.end() :] if label and is_label else sentence


def _asserts(sentence: str) -> bool:
    label = _LABEL.match(sentence)
    if _HOUSE_NOTE.match(sentence) or (label and _NO_CLAIMS_HEADING.fullmatch(label[1])):
        return False
    return size_in_words(sentence) >= _SHORTEST and not sentence.endswith(("?", "？", ":", "："))
