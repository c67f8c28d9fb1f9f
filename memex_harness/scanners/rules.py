"""The one table of what each kind of finding is: its severity, its task's verb and rank, and its words."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from memex_harness.findings import IssueType, Severity
from memex_harness.text.language import Language, say

# In English, and in Chinese.
Words = tuple[str, str]
_QUOTE, _PN, _FORM = "COR9-offline-citation-integrity", "QUO24-pn-accuracy-audit", "FIX10-pn-format-repair"
_CLAIM, _TRUTH = "FIX9-quote-attribution-audit", "rewrite-truth"
_MEND_CLAIM = ("make the claim agree with its source, or cite what backs it", "按原文改正断言，或改引能支持它的原文")
_MEND_TRUTH = ("make the compiled truth agree with the timeline", "改写这句综述，使它与时间线一致")


class Rank(IntEnum):
    """Which repairs come first. What a comparison of texts proves comes before what a score finds likely."""

    PROVEN = 0
    CRITICAL = 1
    WARNING = 2
    FORM = 3
    PARTIAL = 4


@dataclass(frozen=True, slots=True)
class Rule:
    label: Words
    # A scanner may lower it to `info` for a slight case.
    severity: Severity = "warning"
    verb: str = _CLAIM
    # What its task tells the butler to do.
    repair: Words = _MEND_CLAIM
    # If it is not simply that of its severity.
    rank: Rank | None = None
    # What shows the fault, if a judge who reads the claim and its passage can overrule that.
    basis: Literal["score", "comparison"] | None = None


RULES: dict[str, Rule] = {
    IssueType.FABRICATED_QUOTE: Rule(
        ("Quote not in the source", "引文不见于原文"),
        "critical",
        _QUOTE,
        ("quote the source's real words, or drop the quotation", "改引真实原文，或删去这处引文"),
        Rank.PROVEN,
        "comparison",
    ),
    IssueType.NEAR_MATCH: Rule(
        ("Altered quote", "引文有改动"),
        verb=_QUOTE,
        repair=("restore the source's wording", "把引文改回原文"),
        basis="comparison",
    ),
    IssueType.NOT_IN_CORPUS: Rule(("Claim not backed", "断言无原文支持"), "critical", basis="score"),
    IssueType.WRONG_PN: Rule(
        ("Wrong place cited", "出处有误"),
        verb=_PN,
        repair=("find the passage meant and cite it", "查出所指的原文并改引"),
        basis="score",
    ),
    IssueType.FORMAT_ERROR: Rule(
        ("Malformed citation", "引注格式错误"),
        verb=_FORM,
        repair=("write the citation in the correct form", "把引注改成规范格式"),
        rank=Rank.FORM,
    ),
    IssueType.UNCERTAIN: Rule(("Uncertain claim", "存疑断言"), "info"),
    IssueType.WRONG_NUMBER: Rule(("Wrong number", "数字有误"), basis="comparison"),
    IssueType.REVERSED_NEGATION: Rule(("Reversed negation", "肯定否定颠倒"), basis="comparison"),
    IssueType.WRONG_NAME: Rule(("Wrong name", "名称有误"), basis="comparison"),
    IssueType.UNKNOWN_NAME: Rule(("Name not in the source", "名称不见于原文"), basis="comparison"),
    IssueType.WRONG_SPEAKER: Rule(("Wrong speaker", "说话人有误"), basis="comparison"),
    IssueType.WRONG_DATE: Rule(("Wrong date", "日期有误"), basis="comparison"),
    IssueType.IMPOSSIBLE_DATE: Rule(("Impossible date", "日期不合理")),
    IssueType.MOSTLY_UNCITED: Rule(("Mostly uncited", "大多缺少引注"), "info"),
    IssueType.LEFTOVER_TEXT: Rule(("Leftover text", "残留文字"), "info"),
    IssueType.BROKEN_LINK: Rule(("Broken link", "链接失效"), "info"),
    IssueType.UNBACKED_CLAIM: Rule(
        ("Not backed by the timeline", "时间线不支持"), verb=_TRUTH, repair=_MEND_TRUTH, basis="score"
    ),
    IssueType.CONTRADICTED_CLAIM: Rule(
        ("Contradicted by the timeline", "与时间线矛盾"), verb=_TRUTH, repair=_MEND_TRUTH, basis="comparison"
    ),
    IssueType.OVERTAKEN_CLAIM: Rule(
        ("Overtaken by a later entry", "已被新条目取代"), verb=_TRUTH, repair=_MEND_TRUTH, basis="comparison"
    ),
    IssueType.TIMELINE_EDITED: Rule(
        ("Timeline edited", "时间线被改动"),
        "critical",
        "restore-timeline",
        ("put the timeline entry back as it was", "恢复这条时间线条目的原文"),
        Rank.PROVEN,
    ),
    IssueType.PARTLY_BACKED: Rule(
        ("Claim partly backed", "断言只有部分依据"),
        repair=("cite a source for the unbacked words, or trim them", "为没有依据的部分补引出处，或删去"),
        rank=Rank.PARTIAL,
    ),
    IssueType.HIDDEN_TEXT: Rule(
        ("Text hidden and unchecked", "文字被隐藏，未经核查"),
        verb=_FORM,
        repair=("close or remove the comment or code fence", "闭合或删去这处注释或代码围栏"),
    ),
    IssueType.UNCHECKED_SOURCE: Rule(("Source not checked", "来源未经核查"), "info"),
    IssueType.LOOSELY_TRACED: Rule(("Timeline is not this page's evidence", "时间线不是本页的依据"), "info"),
    IssueType.UNTRACED_OPINION: Rule(("Untraced opinion", "看法没有依据"), "info"),
    IssueType.ENTRY_WITHOUT_SOURCE: Rule(("Entry without source", "条目没有来源"), "info"),
    IssueType.IMPOSSIBLE_ENTRY_DATE: Rule(("Impossible entry date", "条目日期不合理"), "info"),
    IssueType.DUPLICATE_ENTRY: Rule(("Duplicate entry", "条目重复"), "info"),
    IssueType.LOST_SENTINEL: Rule(("Lost sentinel", "缺少哨兵行"), "info"),
    IssueType.DOUBLED_SENTINEL: Rule(("Doubled sentinel", "哨兵行重复"), "info"),
    IssueType.MISSING_ASSESSMENT: Rule(("Missing assessment", "缺少评估"), "info"),
    IssueType.APPENDED_UPDATE: Rule(("Appended update", "综合区有追加内容"), "info"),
    IssueType.STALE_TRUTH: Rule(("Stale compiled truth", "综合区已过时"), "info"),
    IssueType.CITATION_IN_TRUTH: Rule(("Citation in compiled truth", "综合区有引用"), "info"),
}


def rule_for(issue_type: str) -> Rule:
    """Any other kind, such as a plug-in's, goes by its own name."""
    plain = issue_type.replace("_", " ").capitalize()
    return RULES.get(issue_type) or Rule((plain, plain))


def rank_of(issue_type: str, severity: str) -> Rank:
    rule = rule_for(issue_type)
    if rule.rank is not None and severity == rule.severity:
        return rule.rank
    return Rank.CRITICAL if severity == "critical" else Rank.WARNING


def kind_label(issue_type: str, language: Language) -> str:
    en, zh = rule_for(issue_type).label
    return say(language, en=en, zh=zh)
