"""Takes a page's old text out of what a tick has stored."""

from memex_harness.errors import HarnessError
from memex_harness.queues.deep_pending import DeepPending
from memex_harness.queues.ledger import Ledger
from memex_harness.queues.task_file import QueueBusy, TaskFile, locked_task_file
from memex_harness.settings import Settings
from memex_harness.sweep.notes import task_name, without_quoted_text
from memex_harness.sweep.tasks import DONE_FILE
from memex_harness.wiki.layout import Layout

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
