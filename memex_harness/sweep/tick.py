"""One pass over a wiki. Every step can be repeated, so whatever a crash leaves undone, the next tick does."""

import contextlib
import os
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from memex_harness import cache
from memex_harness.audit.results import PageResult, Progress
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import read_page_file
from memex_harness.languages import Language
from memex_harness.layout import Layout
from memex_harness.store.files import make_folder
from memex_harness.store.lock import wiki_lock
from memex_harness.store.pending import Backlog
from memex_harness.sweep.harvest import harvest
from memex_harness.sweep.recording import PageRecorder
from memex_harness.sweep.state import WikiState
from memex_harness.sweep.tasks import ScanState, reconcile_tasks
from memex_harness.sweep.tick_report import TickReport, remember_tick, remembering_failure
from memex_harness.text.language import language_of
from memex_harness.traces import Tally
from memex_harness.wiki import Wiki

_SECONDS_FOR_GIT = 10.0


def tick(
    wiki: Wiki,
    *,
    is_due: Callable[[Backlog], bool] | None = None,
    max_pages: int | None = None,
    should_stop: Callable[[], bool] | None = None,
    on_wait: Callable[[], object] | None = None,
    progress: Progress | None = None,
) -> TickReport:
    """Harvests, scans what is pending, records it, and reconciles the tasks.

    `is_due` sees the backlog after the harvest; if it says no, those pages stay pending and the rest goes on.
    `max_pages` bounds the scan, and `report.backlog` says what is left. `should_stop` is asked between pages, and
    what was scanned by then is recorded; while waiting for the lock, it raises `GaveUpWaiting`. `on_wait` is called
    once if another process holds the lock, and may raise to give up at once.
    """
    layout = wiki.layout
    if not layout.harness_dir.is_dir():
        # A folder with no corpus is refused before anything is made in it.
        wiki.check_readable()
    with remembering_failure(layout):
        make_folder(layout.harness_dir)
    with wiki_lock(layout, on_wait, should_stop), remembering_failure(layout):
        _let_git_finish(layout)
        started = time.monotonic()
        wiki.refresh(layout)
        state = WikiState(wiki)
        tail = harvest(state)
        is_wanted = not is_due or is_due(state.pending.backlog())
        results = _scan(state, _choose(state, is_wanted, max_pages), should_stop, progress)

        # The scan may have taken minutes, and others write in the ledger.
        state.ledger.refresh()
        recorder = PageRecorder(state)
        recorder.record(results)

        # The worst pages go first, and which they are is not known while a backlog is being worked off.
        unscanned = state.pending.due()
        is_current = (lambda _slug: False) if unscanned and is_wanted else partial(_is_current, state)
        scans = ScanState(unscanned, is_current, partial(_language_of, state), not state.auditor.format.logs_actions)
        tasks = reconcile_tasks(layout, state.settings, state.ledger, scans)

        sources = state.catalog, state.gaps, tail, state.pending, state.deep, state.ledger, recorder, tasks
        report = TickReport(
            actions_read=tail.actions,
            pages_scanned=len(results),
            issues_opened=recorder.updates.opened,
            issues_fixed=recorder.updates.fixed,
            issues_retired=recorder.updates.retired,
            tasks_written=tasks.written,
            tasks_withdrawn=tasks.withdrawn,
            backlog=state.pending.backlog(),
            problems=[problem for source in sources for problem in source.problems],
            sentences=Tally.sum(snapshot.tally for snapshot in state.snapshots.pages.values()),
            finished=time.time(),
            seconds=time.monotonic() - started,
        )
        remember_tick(layout, report)
        return report


def _let_git_finish(layout: Layout) -> None:
    """While git holds this lock, the pages may be half of one commit and half of another."""
    deadline = time.monotonic() + _SECONDS_FOR_GIT
    with contextlib.suppress(OSError):
        lock = _git_folder(layout.root) / "index.lock"
        while abs(time.time() - lock.stat().st_mtime) < _SECONDS_FOR_GIT and time.monotonic() < deadline:
            time.sleep(0.05)


def _git_folder(root: Path) -> Path:
    """The wiki may be a folder of a larger repository; and in a worktree or a submodule, `.git` names the folder."""
    found = next((folder / ".git" for folder in (root, *root.parents) if (folder / ".git").exists()), root / ".git")
    return found.parent / os.fsdecode(found.read_bytes().removeprefix(b"gitdir:").strip()) if found.is_file() else found


def _choose(state: WikiState, is_wanted: bool, max_pages: int | None) -> list[str]:
    articles = state.catalog.articles
    due = [slug for slug in state.pending.due() if slug in articles]
    held = [slug for slug, entry in state.pending.entries.items() if entry.held and slug in articles]
    if max_pages is None:
        return due + held if is_wanted or not due else []
    if not due:
        # Retries never delay new work, and pages that always fail do not shut out the others.
        return random.sample(held, min(len(held), max_pages))
    if not is_wanted:
        return []
    # With no cache to remember the scanned pages in, a bounded tick would never get to the end.
    return due[:max_pages] if len(due) > max_pages and state.snapshots.can_be_kept() else due


def _scan(
    state: WikiState,
    slugs: list[str],
    should_stop: Callable[[], bool] | None,
    progress: Progress | None,
) -> list[PageResult]:
    results = []
    for result in state.auditor.scan(slugs, progress):
        results.append(result)
        if should_stop and should_stop():
            break
    return results


def _is_current(state: WikiState, slug: str) -> bool:
    catalog, snapshot = state.catalog, state.snapshots.pages.get(slug)
    file = catalog.articles.get(slug) or catalog.others.get(slug) or catalog.sources.get(slug)
    if snapshot and not snapshot.digest:
        # A deleted page, whose entries are to be restored.
        return not file
    with contextlib.suppress(OSError, HarnessError):
        return bool(file and snapshot and cache.digest(read_page_file(file.path)) == snapshot.digest)
    return False


def _language_of(state: WikiState, slug: str) -> Language:
    details = (issue.record["detail"] for issue in state.ledger.current_of(slug))
    return state.auditor.format.language or language_of(" ".join(details))
