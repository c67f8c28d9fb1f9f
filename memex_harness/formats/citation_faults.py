"""What is wrong with a citation itself, whatever its claim says; and such faults of PNs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from memex_harness.findings import Edit, IssueType
from memex_harness.formats.claims import Citation, Claim, Malformation, SourcedClaim
from memex_harness.limits import RANGE_PARAGRAPHS

_MALFORMED: dict[Malformation, tuple[str, str]] = {
    "placeholder": ("The citation is a placeholder", "引注是占位符"),
    "merged": ("Several PNs share one pair of brackets", "多个段号写在同一对括号里"),
    "range": ("A range is written inside the brackets", "段号范围写在了括号里"),
    "extra": ("The brackets hold more than the PN", "括号里除段号外还有别的文字"),
    "brackets": ("The PN has the wrong brackets, or none", "段号的括号不对或缺失"),
    "spelling": ("The PN is not written as the source has it", "段号的写法与原文不一致"),
}
# A citation of a chapter or file that has been lost looks just like an invented one.
IF_NONE_DOES = (
    "If none does, leave the words for a person: a part of the source may be missing.",
    "若找不到，请保留原话，留待人工处理：原文可能有缺失。",
)


@dataclass(frozen=True)
class CitationFault:
    offset: int
    issue_type: str
    content: str
    en: str
    zh: str
    # Further fields of its finding.
    details: dict[str, Any] = field(default_factory=dict)


def pn_faults(sourced: SourcedClaim) -> Iterator[CitationFault]:
    claim = sourced.claim
    yield from (_malformed(citation, citation.fault) for citation in claim.citations if citation.fault)
    yield from (_unsound_range(claim, *ends) for ends in sourced.unsound_ranges)
    if sourced.unknown:
        yield _unknown(claim, sourced.unknown)


def _malformed(citation: Citation, fault: Malformation) -> CitationFault:
    en, zh = _MALFORMED[fault]
    corrected = citation.corrected
    edit = Edit(*citation.span, corrected, certain=True) if corrected else None
    return CitationFault(
        citation.span[0],
        IssueType.FORMAT_ERROR,
        citation.written,
        en=f"{en}; write {corrected}." if corrected else f"{en}; find the paragraph and give its PN.",
        zh=f"{zh}，应写作{corrected}。" if corrected else f"{zh}，请查出原文段落，填上真实段号。",
        details={"cited_pn": ",".join(citation.pns), "replacement": corrected, "edit": edit},
    )


def _unsound_range(claim: Claim, first: str, last: str) -> CitationFault:
    return CitationFault(
        claim.offset,
        IssueType.FORMAT_ERROR,
        f"{first} – {last}",
        en=f"The range runs backwards or past {RANGE_PARAGRAPHS} paragraphs, so only its ends were "
        "checked; cite the paragraphs meant.",
        zh=f"段号范围首尾颠倒或超过 {RANGE_PARAGRAPHS} 段，只核对了首尾两段，请改引具体段落。",
        details={"cited_pn": f"{first},{last}"},
    )


def _unknown(claim: Claim, pns: tuple[str, ...]) -> CitationFault:
    listed = ", ".join(pns)
    return CitationFault(
        next(citation for citation in claim.citations if pns[0] in citation.pns).span[0],
        IssueType.WRONG_PN,
        claim.text,
        en=f"The source has no paragraph {listed}; cite the one that backs the claim. {IF_NONE_DOES[0]}",
        zh=f"原文没有 {listed} 这一段，请改引能支持该断言的段落。{IF_NONE_DOES[1]}",
        # Beside a PN that does exist, this is a fault of its own, apart from any in the claim.
        details={"cited_pn": claim.cited_pn, "span": claim.span if len(pns) == len(claim.pns) else None},
    )
