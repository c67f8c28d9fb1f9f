"""Reads what earlier releases stored as if this one had. Nothing else knows of their formats.

A scan applies the outcome in memory. A tick stores it, after which there is nothing left to migrate.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memex_harness import __version__
from memex_harness.audit.following.matching import page_digest
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.markup import plain_text
from memex_harness.scanners.rules import rule_for
from memex_harness.store.issue import Issue
from memex_harness.store.verdicts import Verdict, Verdicts, stored_key
from memex_harness.text.normalise import units

if TYPE_CHECKING:
    from memex_harness.audit.checked_claims import CheckedClaim
    from memex_harness.store.journal import JournalRecord

# Fewer words than this stand in another sentence by chance.
_SHORTEST_PART = 3
_OF_A_DISMISSAL = ("ts", "status", "closed_ts", "resolution", "reason")


def migrated_records(issues: Sequence[Issue], result: PageResult, text: Callable[[], str | None]) -> list[Issue]:
    """A page's records. `text` gives the page as it was scanned."""
    migrated = [issue for issue in issues if "release" in issue.record]
    taken = {issue.id for issue in issues}
    for issue in (issue for issue in issues if "release" not in issue.record):
        if issue.is_dismissed:
            parts = {part.id: part for part in _dismissed_parts(issue, result.findings) if part.id not in taken}
            migrated += [issue, *parts.values()]
            taken |= parts.keys()
        elif "page_digest" in issue.record:
            migrated.append(issue)
        else:
            # 0.1.0 kept no digest of the page, so the words have to tell whether it has been edited since.
            is_untouched = not issue.rank or _stands_in(issue, text() or "")
            migrated.append(_with(issue, page_digest=page_digest(result) if is_untouched else ""))
    return migrated


def _dismissed_parts(issue: Issue, findings: Sequence[Finding]) -> Iterator[Issue]:
    """The findings on the dismissed words, where those are now several sentences, or a part of one."""
    if issue.issue_type == IssueType.FORMAT_ERROR or not (issue.rank or issue.issue_type == IssueType.UNCERTAIN):
        return
    old, cited = _spelt(issue.record["content"]), issue.record.get("cited_pn", "")
    for finding in findings:
        # A page-wide citation was named in its findings, and its sentences now cite nothing.
        if finding.cited_pn not in (cited, "") or finding.issue_type == IssueType.FORMAT_ERROR:
            continue
        new = _spelt(finding.content)
        # A fault that a comparison proves in words which nobody had looked at is news.
        is_news = rule_for(finding.issue_type).basis == "comparison" and finding.issue_type != issue.issue_type
        is_covered = _is_part(new, old) or (_is_part(old, new) and not is_news)
        if (finding.rank or finding.doubt) and is_covered:
            dismissal = {name: issue.record.get(name) for name in _OF_A_DISMISSAL}
            yield Issue({"harness": issue.record["harness"], "release": __version__} | finding.to_record() | dismissal)


def migrate_verdicts(
    old: Sequence[Verdict], claims: "Sequence[CheckedClaim]", verdicts: Verdicts
) -> list[tuple[Verdict, str]]:
    """Gives a page's undecided claims the verdicts that were stored without their words, under keys that no claim has.

    The journal has those words. Returns the verdicts that fit no claim, each with its words and its passage.
    """
    from memex_harness.scanners.timeline.passages import first_release_passages

    # 0.1.0 kept its small model's answers as verdicts, and its keys did not say who is meant.
    by_key = {verdict.key: verdict for verdict in old if verdict.by != "local"}
    journal = _journal_of(verdicts) if by_key else {}
    known = [
        (verdict, journal[key]) for key, verdict in reversed(by_key.items()) if key in journal and verdict.is_final
    ]
    page = _spelt(" ".join(f"{claim.preceding} {claim.text}" for claim in claims))
    used = set()
    for claim in claims:
        passages = {claim.passage, *(first_release_passages(claim.sourced) if claim.sourced else ())}
        keyed = (by_key.get(stored_key(claim.text, passage)) for passage in passages)
        moved = (verdict for verdict, entry in known if _is_judged_in(claim, verdict, entry, page))
        if verdict := next(filter(None, keyed), None) or next(moved, None):
            claim.verdict = verdict if verdict.is_final else claim.verdict or verdict
            used.add(verdict.key)
    return [
        (replace(each, claim=entry.scene), entry.passage) for each, entry in reversed(known) if each.key not in used
    ]


@functools.lru_cache(maxsize=1)
def _journal_of(verdicts: Verdicts) -> "dict[str, JournalRecord]":
    from memex_harness.store.journal import Journal

    return {entry.key: entry for entry in Journal(verdicts.layout).entries()}


def _is_judged_in(claim: "CheckedClaim", verdict: Verdict, entry: "JournalRecord", page: str) -> bool:
    """Whether the page still reads as it did, and only a sentence's bounds or our choice of passage have moved."""
    old, new = _spelt(entry.scene), _spelt(claim.text)
    if claim.cited_pn not in (entry.cited_pn, "") or not (old == new or _is_part(new, old) or old in new):
        return False
    if old not in new:
        is_same = old in page and _spelt(verdict.unbacked).strip() in new
    else:
        # It was cut at what is no longer taken for the end of a sentence.
        before, _, after = new.partition(old)
        is_cut = not after or f"{entry.scene.rstrip('.')}. " in claim.text
        is_same = is_cut and _spelt(entry.preceding).endswith(f"{before} ")
    if not is_same or not claim.sourced or (not claim.grounds and _spelt(entry.passage) != _spelt(claim.passage)):
        return False
    corpus = claim.sourced.corpus
    sources = claim.grounds.sources or () if claim.grounds else ()
    given = " ".join([claim.passage, *(corpus[at].text for name in sources for at in corpus.positions_of(name))])
    return all(_spelt(line) in _spelt(given) for line in entry.passage.split("\n") if units(line))


def _stands_in(issue: Issue, text: str) -> bool:
    content, cited = issue.record["content"], issue.record.get("cited_pn", "")
    if issue.issue_type == IssueType.FORMAT_ERROR:
        return content in text
    return _spelt(content) in _spelt(plain_text(text)) and all(pn in text for pn in cited.split(","))


def _with(issue: Issue, **fields: object) -> Issue:
    return replace(issue, record=issue.record | fields)


@functools.lru_cache(maxsize=512)
def _spelt(text: str) -> str:
    """Its words alone, each between spaces."""
    return f" {' '.join(units(text))} "


def _is_part(part: str, whole: str) -> bool:
    return part.count(" ") > _SHORTEST_PART and part in whole
