"""Makes `queue.md` match the ledger: one open task of ours for a page that needs repair, and none for any other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from memex_harness.audit.ranking import grade, repairs_by_page
from memex_harness.errors import Problem
from memex_harness.languages import Language
from memex_harness.layout import Layout
from memex_harness.scanners.rules import Rank
from memex_harness.settings.tables import SweepSettings
from memex_harness.store.attempts import Attempt, Attempts
from memex_harness.store.issue import Issue
from memex_harness.store.ledger import Ledger
from memex_harness.store.task_file import QueueBusy, Task, TaskFile, locked_task_file, task_line, with_plain_spaces
from memex_harness.sweep.task_text import note_for, quoted_fault, task_name, verb_for

DONE_FILE = "queue_done.md"


@dataclass(frozen=True)
class ScanState:
    """How far the ledger can be trusted just now. With the defaults, tasks are only withdrawn."""

    # Pages that wait for a scan, whose tasks are left alone.
    unscanned: Collection[str] = ()
    # Whether the page's file is still the one that was scanned.
    is_current: Callable[[str], bool] = lambda _slug: False
    language_of: Callable[[str], Language] = lambda _slug: "en"
    # Whether no memex engine reads the tasks.
    is_plain: bool = False


@dataclass
class TaskChanges:
    written: int = 0
    withdrawn: int = 0
    problems: list[Problem] = field(default_factory=list)


def reconcile_tasks(layout: Layout, settings: SweepSettings, ledger: Ledger, scans: ScanState) -> TaskChanges:
    """The caller holds `wiki_lock`."""
    attempts, repairs = Attempts(layout), repairs_by_page(ledger)
    changes = TaskChanges(problems=list(attempts.problems))

    def plan_for(queue: TaskFile) -> _Plan:
        return _Plan(queue, repairs, dict(attempts.pages), settings, scans)

    # Most ticks have nothing to write, and need not take the butler's lock to see that.
    plan = plan_for(TaskFile(layout.queue_file))
    if not (plan.lines or plan.withdrawals or plan.attempts != attempts.pages or attempts.problems):
        return changes
    try:
        with locked_task_file(layout.queue_file, settings.queue_wait_seconds) as queue:
            plan = plan_for(queue)
            # In this order, a crash at any point leaves what looks like a lost task, and that costs no attempt.
            attempts.save(plan.attempts)
            changes.withdrawn = queue.withdraw(plan.withdrawals)
            if changes.withdrawn == len(plan.withdrawals):
                queue.append(plan.lines)
                changes.written = len(plan.lines)
    except QueueBusy as busy:
        changes.problems.append(Problem(str(layout.queue_file), str(busy)))
    return changes


class _Plan:
    def __init__(
        self,
        queue: TaskFile,
        repairs: dict[str, list[Issue]],
        attempts: dict[str, Attempt],
        settings: SweepSettings,
        scans: ScanState,
    ) -> None:
        self._queue, self._settings, self._scans = queue, settings, scans
        self.lines: list[bytes] = []
        self.withdrawals: list[Task] = []
        unscanned = set(scans.unscanned)
        self.attempts = {slug: attempt for slug, attempt in attempts.items() if slug in repairs or slug in unscanned}
        slugs = {_field(slug): slug for slug in (*repairs, *unscanned)}
        ours: dict[str, list[Task]] = defaultdict(list)
        for task in queue.tasks:
            slug = slugs.get(task.name, task.name)
            # A butler that claims a task may put its own note in place of ours.
            is_taken = task.is_claimed and slug in attempts and attempts[slug].verb == task.verb
            if task.is_open and (task.issue_id or is_taken):
                ours[slug].append(task)
        queued = {slug for slug in ours if slug in unscanned or self._review(slug, ours[slug], repairs.get(slug, []))}
        for slug, issues in repairs.items():
            if slug not in queued and slug not in unscanned:
                is_full = len(queued) + len(self.lines) >= settings.max_open_tasks
                # What is proven does not wait behind a queue full of what is likely.
                minor = _least_urgent(queued, ours, repairs) if is_full and grade(issues[0]) == Rank.PROVEN else None
                written = len(self.lines)
                self._follow_up(slug, issues, has_room=not is_full or minor is not None)
                if minor and len(self.lines) > written:
                    queued.remove(minor)
                    self._displace(minor, ours[minor])

    def _review(self, slug: str, tasks: list[Task], issues: list[Issue]) -> bool:
        """Withdraws the page's doubled, needless and outdated tasks. True if one is left."""
        claimed = (task for task in tasks if task.is_claimed)
        kept = next(claimed, None) or next((task for task in tasks if _is_up_to_date(task, issues)), None)
        withdrawn = [task for task in tasks if task.is_unclaimed and task is not kept]
        self.withdrawals += withdrawn
        if issues and (withdrawn or slug not in self.attempts):
            attempt = self.attempts.get(slug, Attempt(_ids(issues)))
            self.attempts[slug] = self._sent(attempt, slug, kept.verb) if kept else replace(attempt, verb="")
        return kept is not None

    def _displace(self, slug: str, tasks: list[Task]) -> None:
        """The page is queued again when there is room, and this costs it no attempt."""
        self.withdrawals += [task for task in tasks if task not in self.withdrawals]
        if slug in self.attempts:
            self.attempts[slug] = replace(self.attempts[slug], verb="")

    def _follow_up(self, slug: str, issues: list[Issue], has_room: bool) -> None:
        """For a page with no open task: its last one was marked done or lost, or it has had none."""
        attempt, limit = self.attempts.get(slug), self._settings.max_attempts
        if not has_room and not (attempt and attempt.verb):
            return
        ids = _ids(issues)
        # The butler may have repaired the page since it was scanned.
        if (attempt and attempt.is_spent(ids, limit)) or not self._scans.is_current(slug):
            return
        failures = 0
        if attempt and len(ids) >= len(attempt.issues) and (attempt.verb or attempt.failures < limit):
            was_marked_done = bool(attempt.verb) and self._finished(slug, attempt.verb) > attempt.finished_before
            failures = attempt.failures + was_marked_done
        self.attempts[slug] = attempt = Attempt(ids, failures)
        if has_room and failures < limit:
            worst = issues[0].finding
            verb = verb_for(worst, self._scans.is_plain)
            note = note_for(worst, len(issues), self._scans.language_of(slug), self._scans.is_plain)
            self.lines.append(task_line(verb, task_name(slug), worst.id, note))
            self.attempts[slug] = self._sent(attempt, slug, verb)

    def _sent(self, attempt: Attempt, slug: str, verb: str) -> Attempt:
        withdrawn = sum((task.name, task.verb) == (_field(slug), verb) for task in self.withdrawals)
        return replace(attempt, verb=verb, finished_before=self._finished(slug, verb) + withdrawn)

    def _finished(self, slug: str, verb: str) -> int:
        return self._finished_lines[_field(slug), verb]

    @cached_property
    def _finished_lines(self) -> Counter[tuple[str, str]]:
        moved = TaskFile(self._queue.path.with_name(DONE_FILE)).tasks
        return Counter((task.name, task.verb) for task in (*self._queue.tasks, *moved) if not task.is_open)


def _least_urgent(queued: set[str], tasks: dict[str, list[Task]], repairs: dict[str, list[Issue]]) -> str | None:
    """The page whose unclaimed task can best wait."""
    waiting = (slug for slug in reversed(repairs) if slug in queued and grade(repairs[slug][0]) != Rank.PROVEN)
    return next((slug for slug in waiting if all(task.is_unclaimed for task in tasks[slug])), None)


def _is_up_to_date(task: Task, issues: list[Issue]) -> bool:
    """Whether it describes an issue that is still as bad as any on the page. Its line number may have moved."""
    issue = next((issue for issue in issues if issue.id == task.issue_id), None)
    if not issue or grade(issue) != grade(issues[0]):
        return False
    return task.says(quoted_fault(issue.finding))


def _field(slug: str) -> str:
    """The `name` of the page's tasks."""
    return with_plain_spaces(task_name(slug))


def _ids(issues: list[Issue]) -> tuple[str, ...]:
    return tuple(sorted(issue.id for issue in issues))
