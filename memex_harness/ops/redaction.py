"""A person's acceptance of an edit to a timeline, after which none of our files holds the old text."""

import shutil
from collections.abc import Callable, Collection

from memex_harness import cache
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import IssueType
from memex_harness.formats.catalog import Catalog, read_page_file
from memex_harness.formats.discovery import open_format
from memex_harness.formats.timeline.dates import typed_date
from memex_harness.formats.timeline.edits import EntryChange, compare
from memex_harness.formats.timeline.entries import entry_words
from memex_harness.formats.timeline.seen_entries import SeenEntries
from memex_harness.judge.redaction import purge_text
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.issue import FIXED, OPEN
from memex_harness.store.ledger import Ledger
from memex_harness.store.lock import wiki_lock
from memex_harness.store.task_file import QueueBusy, TaskFile, locked_task_file
from memex_harness.sweep.task_text import task_name, without_quoted_text
from memex_harness.sweep.tasks import DONE_FILE
from memex_harness.sweep.tick import tick
from memex_harness.sweep.tick_report import is_left_behind
from memex_harness.text.encoding import decode
from memex_harness.wiki import Wiki

# Findings shorten what they quote, but keep its start.
_OPENING = 60


def accept_edits(
    layout: Layout, settings: Settings, slug: str, dates: Collection[str], on_wait: Callable[[], object]
) -> list[EntryChange]:
    """Of the entries with these dates, or of all. Deleting a page removes every entry that it had."""
    catalog, dates = open_format(layout).catalog, [typed_date(date) for date in dates]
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
    tick(Wiki(layout, settings), on_wait=on_wait)
    return changes


def _text_of(slug: str, catalog: Catalog, was_seen: bool) -> str:
    if slug in catalog.withheld:
        raise HarnessError(f"{slug}: cannot be read; `harness scan` says why")
    if not (file := catalog.articles.get(slug)):
        if was_seen:
            return ""
        raise HarnessError(f"{slug}: no such page")
    try:
        return decode(read_page_file(file.path))
    except (OSError, UnicodeDecodeError) as error:
        raise HarnessError(f"{file.path}: {cause_of(error)}") from None


def _purge(layout: Layout, settings: Settings, slug: str, changes: list[EntryChange], catalog: Catalog) -> None:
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
    # A cache is named after its wiki's path, so a brain that was moved has left one behind.
    for folder in {layout.cache_dir, *filter(is_left_behind, cache.wiki_caches_holding(openings - {""}))}:
        if folder.is_dir():
            shutil.rmtree(folder)


_BLANK: dict[str, object] = {"content": "", "detail": "", "evidence": "", "replacement": None, "missing": []}


def purge_page_text(layout: Layout, settings: Settings, slug: str) -> None:
    """Blanks every word that our ledger records, task notes and deep queue quote from the page.

    All of them, since any may hold a shortened or reworded piece of the text. The next tick fills in again the issues
    that the page still has. The caller holds `wiki_lock`; if this raises, calling it again finishes the work.
    """
    ledger = Ledger(layout)
    for issue in ledger.of(slug):
        ledger.amend(issue, _BLANK)
    ledger.save_all()
    DeepPending(layout).update({slug: []})
    if not layout.butler_dir.is_dir():
        return
    try:
        with locked_task_file(layout.queue_file, settings.sweep.queue_wait_seconds) as queue:
            for file in (queue, TaskFile(layout.butler_dir / DONE_FILE)):
                ours = [task for task in file.tasks if task.issue_id and task.name == task_name(slug)]
                if file.rewrite((task, without_quoted_text(task.line)) for task in ours) < len(ours):
                    raise QueueBusy
    except QueueBusy:
        raise HarnessError(f"{layout.queue_file}: in use by the butler; try again") from None
