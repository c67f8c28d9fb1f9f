"""The one table of what each kind of finding is: its severity, and its task's verb, words and rank."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from memex_harness.findings import IssueType, Severity
from memex_harness.languages import Language, say

_QUOTE, _PN, _FORM = "COR9-offline-citation-integrity", "QUO24-pn-accuracy-audit", "FIX10-pn-format-repair"
_CLAIM, _TRUTH = "FIX9-quote-attribution-audit", "rewrite-truth"


class Rank(IntEnum):
    """Which repairs come first. What a comparison of texts proves comes before what a score finds likely."""

    PROVEN = 0
    CRITICAL = 1
    WARNING = 2
    FORM = 3
    PARTIAL = 4
    UNSOURCED = 5


@dataclass(frozen=True, slots=True)
class Rule:
    # A scanner may lower it to `info` for a slight case.
    severity: Severity = "warning"
    verb: str = _CLAIM
    # What its task tells the butler to do: a name in `messages/repairs.py`.
    repair: str = "MEND_CLAIM"
    # If it is not simply that of its severity.
    rank: Rank | None = None
    # What shows the fault, if a judge who reads the claim and its passage can overrule that.
    basis: Literal["score", "comparison"] | None = None


RULES: dict[str, Rule] = {
    IssueType.FABRICATED_QUOTE: Rule(
        "critical", verb=_QUOTE, repair="QUOTE_OR_DROP", rank=Rank.PROVEN, basis="comparison"
    ),
    IssueType.NEAR_MATCH: Rule(verb=_QUOTE, repair="RESTORE_WORDING", basis="comparison"),
    IssueType.NOT_IN_CORPUS: Rule("critical", basis="score"),
    IssueType.WRONG_PN: Rule(verb=_PN, repair="CITE_THE_PASSAGE", basis="score"),
    IssueType.FORMAT_ERROR: Rule(verb=_FORM, repair="CORRECT_THE_FORM", rank=Rank.FORM),
    IssueType.UNCERTAIN: Rule("info"),
    IssueType.WRONG_NUMBER: Rule(basis="comparison"),
    IssueType.REVERSED_NEGATION: Rule(basis="comparison"),
    IssueType.WRONG_NAME: Rule(basis="comparison"),
    IssueType.UNKNOWN_NAME: Rule(basis="comparison"),
    IssueType.WRONG_SPEAKER: Rule(basis="comparison"),
    IssueType.WRONG_DATE: Rule(basis="comparison"),
    IssueType.IMPOSSIBLE_DATE: Rule(),
    IssueType.MOSTLY_UNCITED: Rule("info"),
    IssueType.LEFTOVER_TEXT: Rule("info"),
    IssueType.BROKEN_LINK: Rule("info"),
    IssueType.UNBACKED_CLAIM: Rule(verb=_TRUTH, repair="MEND_TRUTH", basis="score"),
    IssueType.CONTRADICTED_CLAIM: Rule(verb=_TRUTH, repair="MEND_TRUTH", basis="comparison"),
    IssueType.OVERTAKEN_CLAIM: Rule(verb=_TRUTH, repair="MEND_TRUTH", basis="comparison"),
    IssueType.TIMELINE_EDITED: Rule("critical", verb="restore-timeline", repair="RESTORE_ENTRY", rank=Rank.PROVEN),
    IssueType.PARTLY_BACKED: Rule(repair="CITE_OR_TRIM", rank=Rank.PARTIAL),
    IssueType.UNSOURCED_CLAIM: Rule(repair="SOURCE_CUT_OR_MARK", rank=Rank.UNSOURCED),
    IssueType.HIDDEN_TEXT: Rule(verb=_FORM, repair="CLOSE_OR_REMOVE"),
    IssueType.UNCHECKED_SOURCE: Rule("info"),
    IssueType.LOOSELY_TRACED: Rule("info"),
    IssueType.UNTRACED_OPINION: Rule("info"),
    IssueType.ENTRY_WITHOUT_SOURCE: Rule("info"),
    IssueType.IMPOSSIBLE_ENTRY_DATE: Rule("info"),
    IssueType.DUPLICATE_ENTRY: Rule("info"),
    IssueType.LOST_SENTINEL: Rule("info"),
    IssueType.DOUBLED_SENTINEL: Rule("info"),
    IssueType.MISSING_ASSESSMENT: Rule("info"),
    IssueType.APPENDED_UPDATE: Rule("info"),
    IssueType.STALE_TRUTH: Rule("info"),
    IssueType.CITATION_IN_TRUTH: Rule("info"),
}


def rule_for(issue_type: str) -> Rule:
    """Any other kind, such as a plug-in's, has the defaults."""
    return RULES.get(issue_type) or Rule()


def rank_of(issue_type: str, severity: str) -> Rank:
    rule = rule_for(issue_type)
    if rule.rank is not None and severity == rule.severity:
        return rule.rank
    return Rank.CRITICAL if severity == "critical" else Rank.WARNING


def kind_label(issue_type: str, language: Language) -> str:
    """A plug-in's kind goes by its own name."""
    return say(language, f"labels.{issue_type}") if issue_type in RULES else issue_type.replace("_", " ").capitalize()


def repair_words(issue_type: str, language: Language) -> str:
    return say(language, f"repairs.{rule_for(issue_type).repair}")
