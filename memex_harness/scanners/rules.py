"""What each kind of finding is called in prose."""

from memex_harness.findings import IssueType
from memex_harness.text.language import Language, say

_KINDS: dict[str, tuple[str, str]] = {
    IssueType.FABRICATED_QUOTE: ("Quote not in the source", "引文不见于原文"),
    IssueType.NEAR_MATCH: ("Altered quote", "引文有改动"),
    IssueType.NOT_IN_CORPUS: ("Claim not backed", "断言无原文支持"),
    IssueType.WRONG_PN: ("Wrong paragraph", "段号有误"),
    IssueType.FORMAT_ERROR: ("Malformed citation", "引注格式错误"),
    IssueType.UNCERTAIN: ("Uncertain claim", "存疑断言"),
    IssueType.WRONG_NUMBER: ("Wrong number", "数字有误"),
    IssueType.REVERSED_NEGATION: ("Reversed negation", "肯定否定颠倒"),
    IssueType.WRONG_NAME: ("Wrong name", "名称有误"),
    IssueType.UNKNOWN_NAME: ("Name not in the source", "名称不见于原文"),
    IssueType.WRONG_SPEAKER: ("Wrong speaker", "说话人有误"),
    IssueType.WRONG_DATE: ("Wrong date", "日期有误"),
    IssueType.IMPOSSIBLE_DATE: ("Impossible date", "日期不合理"),
    IssueType.MOSTLY_UNCITED: ("Mostly uncited", "大多缺少引注"),
    IssueType.LEFTOVER_TEXT: ("Leftover text", "残留文字"),
    IssueType.BROKEN_LINK: ("Broken link", "链接失效"),
    IssueType.UNBACKED_CLAIM: ("Not backed by the timeline", "时间线不支持"),
    IssueType.CONTRADICTED_CLAIM: ("Contradicted by the timeline", "与时间线矛盾"),
    IssueType.OVERTAKEN_CLAIM: ("Overtaken by a later entry", "已被新条目取代"),
    IssueType.TIMELINE_EDITED: ("Timeline edited", "时间线被改动"),
}


def kind_label(issue_type: str, language: Language) -> str:
    """Any other kind, such as a plug-in's, goes by its own name."""
    plain = issue_type.replace("_", " ").capitalize()
    en, zh = _KINDS.get(issue_type, (plain, plain))
    return say(language, en=en, zh=zh)
