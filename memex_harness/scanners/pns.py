"""Citations must be well formed, and their PNs must exist."""

from collections.abc import Iterator

from memex_harness.findings import Edit, Finding, IssueType
from memex_harness.formats.claims import Citation, Claim, Malformation
from memex_harness.formats.page import Page
from memex_harness.limits import RANGE_PARAGRAPHS
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at

_FAULTS: dict[Malformation, tuple[str, str]] = {
    "placeholder": ("The citation is a placeholder", "引注是占位符"),
    "merged": ("Several PNs share one pair of brackets", "多个段号写在同一对括号里"),
    "range": ("A range is written inside the brackets", "段号范围写在了括号里"),
    "extra": ("The brackets hold more than the PN", "括号里除段号外还有别的文字"),
    "brackets": ("The PN has the wrong brackets, or none", "段号的括号不对或缺失"),
    "spelling": ("The PN is not written as the source has it", "段号的写法与原文不一致"),
}


class PnScanner:
    name = "pn"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for sourced in evidence.claims:
            claim = sourced.claim
            yield from (_malformed(page, citation, citation.fault) for citation in claim.citations if citation.fault)
            yield from (_unsound_range(page, claim, *ends) for ends in sourced.unsound_ranges)
            if sourced.unknown:
                yield _unknown(page, claim, sourced.unknown)


def _malformed(page: Page, citation: Citation, fault: Malformation) -> Finding:
    en, zh = _FAULTS[fault]
    corrected = citation.corrected
    return finding_at(
        page,
        citation.span[0],
        IssueType.FORMAT_ERROR,
        citation.written,
        en=f"{en}; write {corrected}." if corrected else f"{en}; find the paragraph and give its PN.",
        zh=f"{zh}，应写作{corrected}。" if corrected else f"{zh}，请查出原文段落，填上真实段号。",
        cited_pn=",".join(citation.pns),
        replacement=corrected,
        edit=Edit(*citation.span, corrected, certain=True) if corrected else None,
    )


def _unsound_range(page: Page, claim: Claim, first: str, last: str) -> Finding:
    return finding_at(
        page,
        claim.offset,
        IssueType.FORMAT_ERROR,
        f"{first} – {last}",
        en=f"The range runs backwards or past {RANGE_PARAGRAPHS} paragraphs, so only its ends were "
        "checked; cite the paragraphs meant.",
        zh=f"段号范围首尾颠倒或超过 {RANGE_PARAGRAPHS} 段，只核对了首尾两段，请改引具体段落。",
        cited_pn=f"{first},{last}",
    )


def _unknown(page: Page, claim: Claim, pns: tuple[str, ...]) -> Finding:
    listed = ", ".join(pns)
    return finding_at(
        page,
        next(citation for citation in claim.citations if pns[0] in citation.pns).span[0],
        IssueType.WRONG_PN,
        claim.text,
        en=f"The source has no paragraph {listed}; find the one that backs the claim.",
        zh=f"原文没有 {listed} 这一段，请查出能支持该断言的段落。",
        cited_pn=claim.cited_pn,
        # Beside a PN that does exist, this is a fault of its own, apart from any in the claim.
        span=claim.span if len(pns) == len(claim.pns) else None,
    )
