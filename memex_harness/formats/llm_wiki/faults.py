"""What is wrong with a citation of a file, whatever its claim says."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from memex_harness.findings import Edit, IssueType
from memex_harness.formats.citation_faults import CitationFault, malformed
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.formats.llm_wiki.citations import FileCitation
from memex_harness.formats.llm_wiki.rewriting import Rewriter
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.formats.llm_wiki.targets import Target
from memex_harness.languages import Message
from memex_harness.text.sentences import Span


def file_faults(
    rewriter: Rewriter, claims: list[Claim], sourced: Sequence[SourcedClaim], listed: list[Target]
) -> Iterator[CitationFault]:
    """A fault is reported once for each place where a name is written. An unchecked source is named once a page."""
    without_passage = {each.claim.span for each in sourced if each.claim.text and not each.paragraphs}
    seen: set[Span] = set()
    unchecked: set[Source | str] = set()
    cited = [(claim, each) for claim in claims for each in claim.citations if isinstance(each, FileCitation)]
    for claim, citation in [*cited, *map(_as_cited, listed)]:
        at, details = citation.span[0], {"cited_pn": citation.pns[0]}
        if not citation.targets:
            message = Message("citations.UNDEFINED_FOOTNOTE", label=citation.written)
            yield CitationFault(at, IssueType.FORMAT_ERROR, citation.written, message, details)
        elif citation.fault:
            yield malformed(citation)
        for target in (target for target in citation.targets if target.span not in seen):
            seen.add(target.span)
            name = target.reference.name
            if not target.is_unchecked:
                yield from _faults_of(rewriter, claim, citation, target, claim.span in without_passage)
            elif (source := target.meaning.source or name) not in unchecked:
                unchecked.add(source)
                message = Message("citations.NO_TEXT" if target.meaning.source else "citations.OUT_OF_REACH", name=name)
                yield CitationFault(at, IssueType.UNCHECKED_SOURCE, name, message, details | {"span": target.span})


def _as_cited(target: Target) -> tuple[Claim, FileCitation]:
    name = target.reference.name
    return Claim("", target.span), FileCitation(0, 0, target.span, name, (name,), form="listed", targets=(target,))


def _faults_of(
    rewriter: Rewriter, claim: Claim, citation: FileCitation, target: Target, has_no_passage: bool
) -> Iterator[CitationFault]:
    reference, source = target.reference, target.readable
    name, count = reference.name, source.line_count if source else 0
    right = posixpath.join(posixpath.dirname(name), posixpath.basename(source.name)) if source else ""

    def fault(issue_type: str, said: str, edit: Edit | None = None, **more: Any) -> CitationFault:
        content = claim.text if issue_type == IssueType.WRONG_PN and claim.text else citation.written or name
        # With the claim's span, it gives way to a scanner's finding that names the right passage.
        details = {"cited_pn": citation.pns[0], "edit": edit, "span": claim.span if has_no_passage else target.span}
        message = Message(f"citations.{said}", name=name, count=count, right=right)
        return CitationFault(citation.span[0], issue_type, content, message, details | more)

    if not source and reference.has_unreadable_lines:
        yield fault(IssueType.FORMAT_ERROR, "FILE_PLACEHOLDER")
    elif not source:
        yield fault(IssueType.WRONG_PN, "NO_SUCH_FILE")
    elif target.meaning.is_misspelt:
        yield fault(IssueType.WRONG_PN, "MISSPELT_FILE", rewriter.with_name(citation, target, right))
    elif reference.has_unreadable_lines or any(0 in lines for lines in reference.ranges):
        yield fault(IssueType.FORMAT_ERROR, "UNREADABLE_LINES")
    elif not reference.ranges or source.is_paged:
        return
    elif any(first > last for first, last in target.ranges):
        turned = [(min(lines), max(lines)) for lines in target.ranges]
        yield fault(IssueType.FORMAT_ERROR, "BACKWARD_LINES", rewriter.with_lines(target, turned, certain=True))
    # Some tools count an empty line after the last line ending.
    elif any(last > count + 1 or first > count for first, last in target.ranges):
        kept = [(first, min(last, count)) for first, last in target.ranges if first <= count]
        # A range that starts in the file still leads its reader to lines, and the claim is held to those.
        lenient = {"severity": "info"} if len(kept) == len(target.ranges) else {}
        edit = rewriter.with_lines(target, kept, certain=False) if kept else None
        yield fault(IssueType.WRONG_PN, "PAST_THE_END", edit, **lenient)
    elif has_no_passage and target.ranges:
        yield fault(IssueType.WRONG_PN, "BLANK_LINES")
