"""What is wrong with a citation of a file, whatever its claim says."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memex_harness.findings import Edit, IssueType
from memex_harness.formats.citation_faults import IF_NONE_DOES, CitationFault
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.formats.llm_wiki.citations import FileCitation, Target
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.rewriting import with_lines
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.text.sentences import Span


def file_faults(
    text: str, claims: list[Claim], sourced: Sequence[SourcedClaim], listed: list[Target]
) -> Iterator[CitationFault]:
    """A fault is reported once for each place where a name is written. An unchecked source is named once a page."""
    held = {each.claim.span: each for each in sourced if isinstance(each, FileClaim)}
    seen: set[Span] = set()
    unchecked: set[Source | str] = set()
    cited = [(claim, each) for claim in claims for each in claim.citations if isinstance(each, FileCitation)]
    for claim, citation in [
        *((claim, each) for claim, each in cited if each.form != "listed"),
        *map(_as_cited, listed),
    ]:
        if not citation.targets:
            yield _undefined(citation)
        elif citation.form == "unclosed mark":
            yield _unclosed(citation)
        for target in (target for target in citation.targets if target.span not in seen):
            seen.add(target.span)
            if not target.is_unchecked:
                yield from _faults_of(text, claim, citation, target, held.get(claim.span))
            elif (source := target.meaning.source or target.reference.name) not in unchecked:
                unchecked.add(source)
                yield _unchecked(citation, target)


def _as_cited(target: Target) -> tuple[Claim, FileCitation]:
    name = target.reference.name
    return Claim("", target.span), FileCitation(0, 0, target.span, name, (name,), form="listed", targets=(target,))


def _faults_of(
    text: str, claim: Claim, citation: FileCitation, target: Target, sourced: FileClaim | None
) -> Iterator[CitationFault]:
    name, source = target.reference.name, target.readable
    # Without a passage there is no other fault in the claim, so a scanner that finds the right one takes its place.
    is_alone = bool(claim.text) and sourced is not None and not sourced.paragraphs

    def fault(issue_type: str, en: str, zh: str, edit: Edit | None = None) -> CitationFault:
        content = claim.text if issue_type == IssueType.WRONG_PN and claim.text else citation.written or name
        details = {"cited_pn": citation.pns[0], "edit": edit, "span": claim.span if is_alone else target.span}
        return CitationFault(citation.span[0], issue_type, content, en, zh, details)

    if not source and target.reference.has_unreadable_lines:
        en, zh = (
            "The citation is a placeholder; give the file and its lines.",
            "引注是占位符，请填上真实的文件名和行号。",
        )
        yield fault(IssueType.FORMAT_ERROR, en, zh)
    elif not source:
        en = f"The sources have no file {name}; cite the file that backs these words. {IF_NONE_DOES[0]}"
        zh = f"来源中没有 {name} 这个文件，请改引能支持这段话的文件。{IF_NONE_DOES[1]}"
        yield fault(IssueType.WRONG_PN, en, zh)
    elif target.meaning.is_misspelt:
        right = posixpath.join(posixpath.dirname(name), posixpath.basename(source.name))
        start = target.span[0]
        is_plain = text.startswith(name, start) and citation.form != "link" and set(right).isdisjoint("[]")
        edit = Edit(start, start + len(name), right, certain=False) if is_plain else None
        en = f"The sources have no file {name}; it is probably {right}."
        yield fault(IssueType.WRONG_PN, en, f"来源中没有 {name} 这个文件，应是 {right}。", edit)
    elif target.reference.has_unreadable_lines or any(0 in lines for lines in target.reference.ranges):
        en = "The lines cannot be read; write them as FIRST-LAST, counted from 1."
        yield fault(IssueType.FORMAT_ERROR, en, "行号无法识别，请写成“起-止”，从 1 起算。")
    elif any(first > last for first, last in target.ranges):
        edit = with_lines(text, target, [(min(lines), max(lines)) for lines in target.ranges], certain=True)
        yield fault(
            IssueType.FORMAT_ERROR, "The lines run backwards; put the first first.", "行号首尾颠倒，请对调。", edit
        )
    # Some tools count an empty line after the last line ending.
    elif any(last > source.line_count + 1 or first > source.line_count for first, last in target.ranges):
        count = source.line_count
        kept = [(first, min(last, count)) for first, last in target.ranges if first <= count]
        en = f"The cited lines run past the end of {name}, which has {count}; cite the lines that back these words."
        zh = f"所引行号超出了 {name} 的末尾（共 {count} 行），请改引能支持这段话的行。"
        found = fault(IssueType.WRONG_PN, en, zh, with_lines(text, target, kept, certain=False) if kept else None)
        # A range that starts in the file still leads its reader to lines, and the claim is held to those.
        yield replace(found, details=found.details | {"severity": "info"}) if len(kept) == len(target.ranges) else found
    elif is_alone and target.ranges:
        en = f"The cited lines of {name} are blank, or only its header; cite the lines that back these words."
        yield fault(IssueType.WRONG_PN, en, f"{name} 中所引的几行是空行或文件头，请改引能支持这段话的行。")


def _undefined(citation: FileCitation) -> CitationFault:
    return CitationFault(
        citation.span[0],
        IssueType.FORMAT_ERROR,
        citation.written,
        en=f"The footnote {citation.written} is not defined; add a definition that names its source.",
        zh=f"脚注 {citation.written} 没有定义，请补上定义并写明来源。",
        details={"cited_pn": citation.pns[0]},
    )


def _unclosed(citation: FileCitation) -> CitationFault:
    corrected = f"^[{citation.pns[0]}]"
    return CitationFault(
        citation.span[0],
        IssueType.FORMAT_ERROR,
        citation.written,
        en=f"The citation has no closing bracket; write {corrected}.",
        zh=f"引注缺少右方括号，应写作 {corrected}。",
        details={"cited_pn": citation.pns[0], "replacement": corrected, "edit": Edit(*citation.span, corrected, True)},
    )


def _unchecked(citation: FileCitation, target: Target) -> CitationFault:
    name = target.reference.name
    en, zh = (
        ("has no text that can be read", "没有可读的文本")
        if target.meaning.source
        else ("is not one file in this wiki's sources", "不对应本维基来源中的某一个文件")
    )
    return CitationFault(
        citation.span[0],
        IssueType.UNCHECKED_SOURCE,
        name,
        en=f"{name} {en}, so what cites it was not checked.",
        zh=f"{name} {zh}，引用它的内容未经核查。",
        details={"cited_pn": citation.pns[0], "span": target.span},
    )
