"""What is wrong with a citation itself, whatever its claim says; and such faults of PNs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from memex_harness.findings import Edit, IssueType
from memex_harness.formats.claims import Citation, SourcedClaim
from memex_harness.languages import Message
from memex_harness.limits import RANGE_PARAGRAPHS


@dataclass(frozen=True)
class CitationFault:
    offset: int
    issue_type: str
    content: str
    message: Message
    # Further fields of its finding.
    details: dict[str, Any] = field(default_factory=dict)


def malformed(citation: Citation) -> CitationFault:
    fault, corrected = Message(f"citations.{str(citation.fault).upper()}"), citation.corrected
    advice = "WRITE_INSTEAD" if corrected else "FIND_THE_PN" if citation.fault == "placeholder" else "REWORD_AROUND"
    edit = Edit(*citation.span, corrected, certain=True) if corrected else None
    message = Message(f"citations.{advice}", fault=fault, corrected=corrected)
    details = {"cited_pn": ",".join(citation.pns), "replacement": corrected, "edit": edit}
    return CitationFault(citation.span[0], IssueType.FORMAT_ERROR, citation.written, message, details)


def pn_faults(sourced: SourcedClaim) -> Iterator[CitationFault]:
    claim, unknown = sourced.claim, sourced.unknown
    yield from (malformed(citation) for citation in claim.citations if citation.fault)
    for first, last in sourced.unsound_ranges:
        message, cited = Message("citations.UNSOUND_RANGE", most=RANGE_PARAGRAPHS), f"{first},{last}"
        yield CitationFault(claim.offset, IssueType.FORMAT_ERROR, f"{first} – {last}", message, {"cited_pn": cited})
    if unknown:
        offset = next(citation for citation in claim.citations if unknown[0] in citation.pns).span[0]
        # Beside a PN that does exist, this is a fault of its own, apart from any in the claim.
        details = {"cited_pn": claim.cited_pn, "span": claim.span if len(unknown) == len(claim.pns) else None}
        message = Message("citations.NO_SUCH_PN", pns=list(unknown))
        yield CitationFault(offset, IssueType.WRONG_PN, claim.text, message, details)
