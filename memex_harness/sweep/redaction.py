"""A person's acceptance of an edit to a timeline, after which none of our files holds the old text."""

import shutil
from collections.abc import Callable, Collection

from memex_harness.brain.dates import typed_date
from memex_harness.brain.edits import Change, compare
from memex_harness.brain.plain import entry_words
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import IssueType
from memex_harness.judge.purge import purge_text
from memex_harness.queues.deep_pending import DeepPending
from memex_harness.queues.ledger import FIXED, OPEN, Ledger
from memex_harness.queues.lock import wiki_lock
from memex_harness.queues.seen_entries import SeenEntries
from memex_harness.settings import Settings
from memex_harness.sweep.purge import purge_page_text
from memex_harness.sweep.tick import tick
from memex_harness.text.files import decode
from memex_harness.wiki.catalog import Catalog, read_catalog, read_page
from memex_harness.wiki.layout import Layout

# Findings shorten what they quote, but keep its start.
_OPENING = 60


def accept_edits(
    layout: Layout, settings: Settings, slug: str, dates: Collection[str], on_wait: Callable[[], object]
) -> list[Change]:
    """Of the entries with these dates, or of all. Deleting a page removes every entry that it had."""
    catalog, dates = read_catalog(layout), [typed_date(date) for date in dates]
    if not layout.harness_dir.is_dir():
        _text_of(slug, catalog, was_seen=False)
        return []
    with wiki_lock(layout, on_wait):
        seen = SeenEntries(layout)
        text = _text_of(slug, catalog, was_seen=bool(seen.of(slug)))
        changes = [change for change in compare(seen.of(slug), text).changes if not dates or change.old.date in dates]
        if unmatched := set(dates) - {change.old.date for change in changes}:
            raise HarnessError(f"{slug}: no entry of {min(unmatched)} was changed or removed")
        if not changes:
            return []
        _purge(layout, settings, slug, changes, catalog)
        # Last, so that after a crash the same command finds the same changes, and finishes the purge.
        seen.accept(slug, text, changes)
    # The purge has blanked the page's other issues too, and its task may be needless now.
    tick(layout, settings, on_wait=on_wait)
    return changes


def _text_of(slug: str, catalog: Catalog, was_seen: bool) -> str:
    if slug in catalog.withheld:
        raise HarnessError(f"{slug}: cannot be read; `harness scan` says why")
    if not (file := catalog.articles.get(slug)):
        if was_seen:
            return ""
        raise HarnessError(f"{slug}: no such page")
    try:
        return decode(read_page(file.path))
    except (OSError, UnicodeDecodeError) as error:
        raise HarnessError(f"{file.path}: {cause_of(error)}") from None


def _purge(layout: Layout, settings: Settings, slug: str, changes: list[Change], catalog: Catalog) -> None:
    old_texts = {change.old.text for change in changes}
    ledger = Ledger(layout)
    for issue in ledger.of(slug):
        is_accepted = issue.record["issue_type"] == IssueType.TIMELINE_EDITED and issue.record["content"] in old_texts
        if is_accepted and issue.status == OPEN:
            ledger.close(issue, FIXED, "accepted")
    ledger.save()
    # A page that was renamed has left records under its former slug.
    openings = {words[:_OPENING] for text in old_texts for words in (text, entry_words(text))}
    quoted = [(issue.page, f"{issue.record['content']} {issue.record.get('evidence')}") for issue in ledger.issues()]
    quoted += [(found.page, found.doubt.passage) for found in DeepPending(layout).findings() if found.doubt]
    former = {page for page, text in quoted if page not in catalog.articles and any(o in text for o in openings)}
    for page in sorted({slug, *former}):
        purge_page_text(layout, settings, page)
    for text in sorted(old_texts):
        purge_text(layout, entry_words(text), {slug, *former})
    if layout.cache_dir.is_dir():
        shutil.rmtree(layout.cache_dir)
