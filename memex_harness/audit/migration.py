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
from memex_harness.text.spans import overlap

if TYPE_CHECKING:
    from memex_harness.audit.auditor import Auditor
    from memex_harness.audit.checked_claims import CheckedClaim
    from memex_harness.store.journal import JournalRecord

# Fewer words than this stand in another sentence by chance.
_SHORTEST_PART = 3
_OF_A_VERDICT = (
    "outcome by confidence reason unbacked correct_pn evidence is_doubted failures refused_on opinions"
).split()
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
    # 0.1.0 kept its small model's answers as verdicts, and its keys did not say who is meant.
    by_key = {verdict.key: verdict for verdict in old if verdict.by != "local"}
    journal = _journal_of(verdicts) if by_key else {}
    known = [
        (verdict, journal[key]) for key, verdict in reversed(by_key.items()) if key in journal and verdict.is_final
    ]
    # One that a tick has stored anew, for the sentences that it was about, is not handed to the others.
    stored = {(_spelt(each.claim), each.by) for each in verdicts.on_page(claims[0].slug) if each.claim} if known else ()
    known = [
        (verdict, entry)
        for verdict, entry in known
        if not any(by == verdict.by and words in _spelt(entry.scene) for words, by in stored)
    ]
    page = _spelt(" ".join(f"{claim.preceding} {claim.text}" for claim in claims))
    heirs: dict[str, list[tuple[CheckedClaim, Verdict]]] = {}
    for claim in claims:
        passages = {claim.passage, *_first_release_passages(claim)}
        keyed = (by_key.get(stored_key(claim.text, passage)) for passage in passages)
        moved = (_for_a_part(each, entry, claim) for each, entry in known if _is_judged_in(claim, entry, page))
        if verdict := next(filter(None, keyed), None) or next(moved, None):
            heirs.setdefault(verdict.key, []).append((claim, verdict))
    for parts in heirs.values():
        # A fault that was found in a paragraph is not that of its sentences which the source plainly has.
        suspect = [(claim, verdict) for claim, verdict in parts if verdict.outcome != "confirmed" or claim.findings]
        for claim, verdict in suspect or parts:
            claim.verdict = verdict if verdict.is_final else claim.verdict or verdict
    return [
        (replace(each, claim=entry.scene), entry.passage) for each, entry in reversed(known) if each.key not in heirs
    ]


def store_migrated_verdicts(auditor: "Auditor", results: Sequence[PageResult]) -> None:
    """Adds them under the keys of today's claims, so that they no longer need the journal. The old lines stay."""
    from memex_harness.audit.verdict_matching import attach_verdicts, verdict_about

    verdicts, migrated = Verdicts(auditor.layout), []
    for result in results:
        if any(not verdict.claim for verdict in verdicts.on_page(result.slug)):
            attach_verdicts(claims := auditor.checked_claims(result), verdicts)
            for claim in claims:
                if (old := claim.verdict) and not old.claim and old.by != "local":
                    said = {name: getattr(old, name) for name in _OF_A_VERDICT}
                    migrated.append(verdict_about(claim, claims, **said))
    verdicts.record(migrated)


def _first_release_passages(claim: "CheckedClaim") -> Iterator[str]:
    """What 0.1.0 may have shown of a timeline: it added the entry, if any, that seemed to overtake the sentence."""
    from memex_harness.formats.timeline.claims import TimelineClaim
    from memex_harness.scanners.timeline.passages import passage_with

    if isinstance(sourced := claim.sourced, TimelineClaim):
        yield passage_with(sourced, [])
        yield from (passage_with(sourced, [event]) for event in sourced.timeline.events)


@functools.lru_cache(maxsize=1)
def _journal_of(verdicts: Verdicts) -> "dict[str, JournalRecord]":
    from memex_harness.store.journal import Journal

    return {entry.key: entry for entry in Journal(verdicts.layout).entries()}


def _for_a_part(verdict: Verdict, entry: "JournalRecord", claim: "CheckedClaim") -> Verdict:
    """To find a paragraph partly backed is to clear those of its sentences that have none of the unbacked words."""
    old, new, unbacked = map(_spelt, (entry.scene, claim.text, verdict.unbacked))
    if verdict.outcome != "partial" or new not in old or unbacked not in old:
        return verdict
    spans = ((old.index(words) + 1, old.index(words) + len(words) - 1) for words in (new, unbacked))
    return verdict if overlap(*spans) else replace(verdict, outcome="cleared", unbacked="", correct_pn="", reason="")


def _is_judged_in(claim: "CheckedClaim", entry: "JournalRecord", page: str) -> bool:
    """Whether the page still reads as it did, and only a sentence's bounds or our choice of passage have moved."""
    old, new = _spelt(entry.scene), _spelt(claim.text)
    if claim.cited_pn not in (entry.cited_pn, "") or not (old == new or _is_part(new, old) or old in new):
        return False
    if old not in new:
        is_same = old in page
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
