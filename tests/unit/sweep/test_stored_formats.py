"""Files that the first release wrote. Later releases must open them, so the samples are never regenerated."""

import shutil
from pathlib import Path

import pytest

from memex_harness.ops.status import view_queues
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.ledger import Ledger
from tests.ticking import DOUBTFUL, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki

SAMPLES = Path(__file__).parents[2] / "stored_formats/v1/tick"
PAGES = {
    "queued": f"{MISPLACED}\n\n{DOUBTFUL}",
    "stuck": INVENTED,
    "dismissed": INVENTED_TOO,
    "repaired": TRUE,
    "pending": TRUE,
}


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path)
    for slug, body in PAGES.items():
        wiki.write(slug, body)
    shutil.copytree(SAMPLES, tmp_path / "logs", dirs_exist_ok=True)
    return wiki


def test_every_file_is_read_with_its_meaning(wiki):
    view = view_queues(wiki.layout, wiki.settings())
    assert view.problems == [] and view.log_lag_actions == 1
    assert (view.pending.pages, view.held_pages["unreadable"].held) == (1, "unreadable")
    assert view.issues_by_status == {"open": 2, "fixed": 1, "false_positive": 1}
    assert (view.tasks_unclaimed, view.given_up_pages) == (1, ["stuck"])
    (doubt,) = DeepPending(wiki.layout).findings()
    assert "240 passengers" in doubt.doubt.passage
    (repaired,) = Ledger(wiki.layout).of("repaired")
    assert repaired.opened <= repaired.closed


def test_a_tick_carries_on_from_them_and_a_dismissal_still_holds(wiki):
    report = wiki.tick()
    assert (report.actions_read, report.issues_opened, report.issues_fixed, report.problems) == (1, 0, 0, [])
    assert wiki.task_pages() == ["queued"]


def test_the_chapters_are_remembered(wiki):
    wiki.path("chAB-002").unlink()
    assert [problem.place for problem in wiki.tick().problems] == ["chAB-002"]


def test_a_file_that_was_misread_as_an_article_loses_its_issues_and_its_task(wiki):
    wiki.write("queued", PAGES["queued"], kind="redirect")
    report = wiki.tick()
    assert (report.issues_retired, report.issues_fixed, wiki.tasks()) == (1, 0, [])
    assert [issue.ending for issue in Ledger(wiki.layout).of("queued")] == ["retracted"]
