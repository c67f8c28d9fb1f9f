"""What a scanner reports."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Literal, Self

Severity = Literal["critical", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")
QuoteType = Literal["blockquote", "inline_quote"]


class IssueType(StrEnum):
    """The built-in kinds. A plug-in may report any other name."""

    FABRICATED_QUOTE = "FABRICATED_QUOTE"
    NEAR_MATCH = "NEAR_MATCH"
    NOT_IN_CORPUS = "NOT_IN_CORPUS"
    WRONG_PN = "WRONG_PN"
    FORMAT_ERROR = "FORMAT_ERROR"
    UNCERTAIN = "UNCERTAIN"
    WRONG_NUMBER = "WRONG_NUMBER"
    REVERSED_NEGATION = "REVERSED_NEGATION"
    UNKNOWN_NAME = "UNKNOWN_NAME"
    WRONG_NAME = "WRONG_NAME"
    WRONG_SPEAKER = "WRONG_SPEAKER"
    WRONG_DATE = "WRONG_DATE"
    IMPOSSIBLE_DATE = "IMPOSSIBLE_DATE"
    MOSTLY_UNCITED = "MOSTLY_UNCITED"
    LEFTOVER_TEXT = "LEFTOVER_TEXT"
    BROKEN_LINK = "BROKEN_LINK"
    UNBACKED_CLAIM = "UNBACKED_CLAIM"
    CONTRADICTED_CLAIM = "CONTRADICTED_CLAIM"
    OVERTAKEN_CLAIM = "OVERTAKEN_CLAIM"
    TIMELINE_EDITED = "TIMELINE_EDITED"
    PARTLY_BACKED = "PARTLY_BACKED"
    UNSOURCED_CLAIM = "UNSOURCED_CLAIM"
    UNCHECKED_SOURCE = "UNCHECKED_SOURCE"
    HIDDEN_TEXT = "HIDDEN_TEXT"
    LOOSELY_TRACED = "LOOSELY_TRACED"
    UNTRACED_OPINION = "UNTRACED_OPINION"
    ENTRY_WITHOUT_SOURCE = "ENTRY_WITHOUT_SOURCE"
    IMPOSSIBLE_ENTRY_DATE = "IMPOSSIBLE_ENTRY_DATE"
    DUPLICATE_ENTRY = "DUPLICATE_ENTRY"
    LOST_SENTINEL = "LOST_SENTINEL"
    DOUBLED_SENTINEL = "DOUBLED_SENTINEL"
    MISSING_ASSESSMENT = "MISSING_ASSESSMENT"
    APPENDED_UPDATE = "APPENDED_UPDATE"
    STALE_TRUTH = "STALE_TRUTH"
    CITATION_IN_TRUTH = "CITATION_IN_TRUTH"


@dataclass(frozen=True, slots=True)
class Edit:
    """A repair: `new` in place of `page.text[start:end]`. One that is not `certain` is only likely."""

    start: int
    end: int
    new: str
    certain: bool
    # A judge's rewrite of the sentence.
    judged: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Doubt:
    """What a judge needs to settle an UNCERTAIN finding, whose `content` is the claim."""

    passage: str
    title: str
    preceding: str
    # The issue that the claim becomes if the judge confirms it.
    issue_type: str = IssueType.NOT_IN_CORPUS
    severity: Severity = "critical"


@dataclass(slots=True, kw_only=True, unsafe_hash=True)
class Finding:
    """Never changed once made. It is not frozen only because that makes each of thousands slow to build."""

    page: str
    issue_type: str
    severity: Severity
    line_no: int
    # The page's words that are at fault, without markup.
    content: str
    # The fault and its repair in one sentence, in the wiki's language.
    detail: str
    cited_pn: str = ""
    correct_pn: str | None = None
    replacement: str | None = None
    quote_type: QuoteType | None = None
    # The source's words that bear on the fault: those of `correct_pn` if there is one.
    evidence: str = ""
    # The words of `content` that the cited paragraphs lack.
    missing: tuple[str, ...] = ()
    coverage: float | None = None
    # The probability that the cited paragraphs back the claim.
    support: float | None = None
    # The probability that the finding is right.
    confidence: float = 1.0
    # The page's characters that are at fault. Of two scanners' findings that overlap, one is kept.
    span: tuple[int, int] | None = None
    edit: Edit | None = None
    doubt: Doubt | None = None
    # The engine whose verdict made or confirmed it, or "person".
    judged_by: str = ""
    # The registry fills in these two. The id does not depend on the line.
    scanner: str = ""
    id: str = ""

    @property
    def rank(self) -> int:
        """Higher is worse; 0 is `info`."""
        return SEVERITIES.index(self.severity)

    @property
    def action(self) -> str:
        """The repair, in the engine's terms."""
        if self.correct_pn or self.issue_type == IssueType.FORMAT_ERROR:
            return "fix_pn"
        if self.replacement:
            return "replace_quote"
        return "delete_and_replace" if self.issue_type == IssueType.FABRICATED_QUOTE else "human_review"

    def to_record(self) -> dict[str, Any]:
        """The public JSON form, which leaves out `span`, `edit` and `doubt`."""
        return dict(zip(_PUBLIC_FIELDS, _public_values(self), strict=True), action=self.action)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Reads `to_record()` or `dataclasses.asdict()`. Other keys are ignored."""
        values = {name: record[name] for name in _FIELDS if name in record}
        finding = cls(**values)
        finding.missing = tuple(finding.missing)
        finding.span = tuple(values["span"]) if finding.span else None
        finding.edit = Edit(**values["edit"]) if finding.edit else None
        finding.doubt = Doubt(**values["doubt"]) if finding.doubt else None
        return finding

    def to_row(self) -> tuple[Any, ...]:
        """The form for caches and pipes, which is several times quicker to read than a record."""
        return _plain_values(self), self.edit and _edit_values(self.edit), self.doubt and _doubt_values(self.doubt)

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Self:
        plain, edit, doubt = row
        finding = cls(**dict(zip(_PLAIN_FIELDS, plain, strict=True)))
        finding.missing, finding.span = tuple(finding.missing), finding.span and (finding.span[0], finding.span[1])
        finding.edit, finding.doubt = edit and Edit(*edit), doubt and Doubt(*doubt)
        return finding


_FIELDS = [field.name for field in fields(Finding)]
_PLAIN_FIELDS = [name for name in _FIELDS if name not in ("edit", "doubt")]
_plain_values = operator.attrgetter(*_PLAIN_FIELDS)
_edit_values, _doubt_values = (operator.attrgetter(*(each.name for each in fields(kind))) for kind in (Edit, Doubt))
_PUBLIC_FIELDS = ("id", *(name for name in _PLAIN_FIELDS if name not in ("id", "span")))
_public_values = operator.attrgetter(*_PUBLIC_FIELDS)
