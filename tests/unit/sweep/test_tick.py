"""From a page to its issues and back."""

import json
import shutil
import sys

import pytest

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.cache import cache_home
from memex_harness.errors import HarnessError
from memex_harness.ops.redaction import purge_page_text
from memex_harness.ops.status import view_queues
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.ledger import Ledger
from memex_harness.store.verdicts import PERSON, Verdict, Verdicts
from memex_harness.sweep.dismissal import dismiss
from memex_harness.sweep.harvest import slugs_in
from tests.ticking import BEES, DOUBTFUL, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki, append, make_old


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.write("ferry", INVENTED)
    wiki.write("honey", BEES)
    return wiki


def test_the_first_tick_covers_every_page_and_the_second_writes_nothing(wiki):
    wiki.write("doubt", DOUBTFUL)
    wiki.act("ferry")
    first = wiki.tick()
    assert (first.actions_read, first.pages_scanned, first.issues_opened, first.tasks_written) == (1, 3, 1, 1)
    before = wiki.snapshot()
    second = wiki.tick()
    assert not any(second.counts.values()) and not second.problems
    assert wiki.snapshot() == before


@pytest.mark.parametrize("damage", ["deleted", "garbled", "unwritable"])
def test_the_cache_makes_no_difference(wiki, damage):
    wiki.write("doubt", DOUBTFUL)
    wiki.tick()
    before = wiki.snapshot()
    if damage == "garbled":
        for path in filter(lambda path: path.is_file(), cache_home().rglob("*")):
            path.write_bytes(path.read_bytes()[:40] + bytes(20))
    else:
        shutil.rmtree(cache_home())
    if damage == "unwritable":
        cache_home().write_text("a file where the folder should be")
    report = wiki.tick({"max_pages": 1} if damage == "unwritable" else {})
    assert (report.pages_scanned, report.backlog.pages) == (3, 0)
    assert wiki.snapshot() == before


def test_a_repair_closes_the_issue_in_its_own_line_and_a_relapse_opens_it_again(wiki):
    wiki.tick()
    size = wiki.ledger.stat().st_size
    wiki.write("ferry", TRUE)
    report = wiki.tick()
    assert (report.pages_scanned, report.issues_fixed, report.tasks_withdrawn) == (1, 1, 1)
    (issue,) = Ledger(wiki.layout).issues()
    assert issue.status == "fixed" and issue.opened <= issue.closed
    wiki.write("ferry", INVENTED)
    assert wiki.tick().issues_opened == 1
    assert wiki.issues() == [("ferry", "FABRICATED_QUOTE")] and wiki.task_pages() == ["ferry"]
    assert wiki.ledger.stat().st_size == size


def test_a_moved_line_keeps_its_issue_and_task(wiki):
    wiki.tick()
    (before,), queue = wiki.records(), wiki.queue.read_bytes()
    wiki.write("ferry", "\n" * 1000 + INVENTED)
    report = wiki.tick()
    assert (report.issues_opened, report.issues_fixed) == (0, 0)
    (after,) = wiki.records()
    assert after == before | {"line_no": 1004, "page_digest": after["page_digest"]} and wiki.queue.read_bytes() == queue


def test_a_change_to_a_chapter_s_words_rescans_the_pages_and_one_to_its_markup_does_not(tmp_path):
    wiki = TickedWiki.create(tmp_path / "other")
    wiki.write("ferry", TRUE)
    wiki.write("bees", BEES)
    wiki.write("giraffes", INVENTED)
    wiki.tick()
    chapter = wiki.path("chAB-002")
    chapter.write_text(chapter.read_text().replace("autumn market", "[[market|autumn market]]"))
    assert wiki.tick().pages_scanned == 0
    with chapter.open("a") as file:
        file.write("\n[AB-002-006]Purple giraffes recited tax law aboard a submarine every Thursday.\n")
    assert wiki.tick().pages_scanned == 3
    assert wiki.issues() == [("giraffes", "WRONG_PN")]


def test_a_changed_source_paragraph_rescans_the_page_that_cites_it(wiki):
    wiki.tick()
    chapter = wiki.path("chAB-002")
    chapter.write_text(chapter.read_text().replace("autumn market", "spring fair"))
    wiki.tick()
    assert ("honey", "NEAR_MATCH") in wiki.issues()


def test_a_ledger_that_was_lost_or_falsified_is_put_right(wiki):
    wiki.tick()
    queue = wiki.queue.read_bytes()
    wiki.ledger.unlink()
    wiki.tick()
    assert wiki.issues() == [("ferry", "FABRICATED_QUOTE")]
    (record,) = wiki.records()
    wiki.ledger.write_text(json.dumps(record | {"status": "fixed", "by": "butler"}) + "\n")
    wiki.tick()
    assert wiki.records() == [record | {"by": "butler"}] and wiki.queue.read_bytes() == queue


def test_a_record_that_outgrows_its_line_or_is_doubled_is_still_one_issue(wiki):
    wiki.tick()
    (record,) = wiki.records()
    tight = json.dumps(record | {"evidence": ""}, separators=(",", ":")) + "\n"
    wiki.ledger.write_text(tight * 2)
    wiki.tick()
    assert [record["status"] for record in wiki.records()] == ["void", "void", "open"]
    assert wiki.records()[-1] == record


def test_records_of_others_are_neither_changed_nor_queued(wiki):
    theirs = b'\xef\xbb\xbf{"page": "honey", "status": "open"}\r\n\n[]\nprose\n{"page": "harness"}'
    wiki.ledger.write_bytes(theirs)
    make_old(wiki.ledger)
    assert not wiki.tick().problems
    assert wiki.task_pages() == ["ferry"]
    wiki.write("ferry", TRUE)
    wiki.tick()
    data = wiki.ledger.read_bytes()
    assert data.startswith(theirs + b"\n") and json.loads(data[len(theirs) :])["status"] == "fixed"


def test_a_dismissed_issue_is_quiet_until_its_text_changes(wiki):
    wiki.tick()
    (record,) = wiki.records()
    dismiss(wiki.layout, wiki.settings(), [record["id"][:6]], undo=False)
    assert wiki.tasks() == [] and Ledger(wiki.layout).endings() == {"dismissed": 1}
    wiki.write("ferry", f"{TRUE}\n\n{INVENTED}")
    wiki.tick()
    assert wiki.issues() == wiki.tasks() == []
    wiki.write("ferry", INVENTED.replace("Thursday", "Friday"))
    wiki.tick()
    assert len(wiki.issues()) == len(wiki.issues("false_positive")) == len(wiki.tasks()) == 1


def test_an_uncertain_claim_waits_with_its_passage_until_the_page_drops_it(wiki):
    wiki.write("doubt", DOUBTFUL)
    wiki.tick()
    (entry,) = wiki.queued("deep_pending")
    assert entry["page"] == "doubt" and "240 passengers" in entry["passage"]
    assert wiki.issues() == [("ferry", "FABRICATED_QUOTE")]
    wiki.write("doubt", f"{TRUE}\n\n{DOUBTFUL}")
    wiki.tick()
    assert wiki.queued("deep_pending") == [entry | {"line_no": 6}]
    wiki.write("doubt", TRUE)
    wiki.tick()
    assert wiki.queued("deep_pending") == []


@pytest.mark.parametrize(("outcome", "pages"), [("confirmed", ["ferry", "doubt"]), ("cleared", ["ferry"])])
def test_a_verdict_takes_effect_at_the_next_tick(wiki, outcome, pages):
    wiki.write("doubt", DOUBTFUL)
    wiki.tick()
    (finding,) = DeepPending(wiki.layout).findings()
    Verdicts(wiki.layout).record(
        [Verdict(key=CheckedClaim.of_finding(finding).key, page="doubt", outcome=outcome, by=PERSON)]
    )
    assert wiki.tick().pages_scanned == 1
    assert wiki.task_pages() == pages and wiki.queued("deep_pending") == []


def test_a_failing_scanner_closes_nothing_and_is_tried_again(wiki, tmp_path):
    works = tmp_path / "works"
    command = [
        sys.executable,
        "-S",
        "-c",
        "import os, sys; sys.exit(0 if os.path.exists(sys.argv[1]) else 3)",
        str(works),
    ]
    scan = {"commands": [{"name": "flaky", "command": command}]}
    wiki.tick()
    wiki.write("ferry", TRUE)
    wiki.write("honey", INVENTED_TOO)
    report = wiki.tick(scan=scan)
    assert "flaky" in report.problems[0].cause and (report.backlog.pages, report.backlog.held) == (0, 2)
    assert [page for page, _ in wiki.issues()] == ["ferry", "honey"] == wiki.task_pages()
    works.touch()
    assert wiki.tick(scan=scan).issues_fixed == 1
    assert wiki.queued("pending") == []


def test_turning_a_scanner_off_is_not_counted_as_a_repair(wiki):
    wiki.tick()
    report = wiki.tick(scan={"disabled": [wiki.records()[0]["scanner"]]})
    assert (report.issues_fixed, report.issues_retired) == (0, 1)
    assert wiki.records()[0]["resolution"] == "scanner_off"


def test_a_batch_that_is_not_due_is_harvested_and_keeps_its_age(wiki):
    wiki.act("honey", "honey")
    first = wiki.tick({"is_due": lambda backlog: backlog.pages >= 5})
    assert (first.actions_read, first.pages_scanned, first.backlog.pages) == (2, 0, 2)
    pending = wiki.queued("pending")
    assert wiki.tick({"is_due": lambda _: False}).backlog.oldest_seconds > 0
    assert wiki.queued("pending") == pending
    assert wiki.tick().pages_scanned == 2


def test_bounded_ticks_work_off_a_backlog_before_they_choose_the_worst_page(wiki):
    wiki.write("zenith", f"{INVENTED}\n\n{INVENTED_TOO}")
    assert wiki.tick({"max_pages": 1}, max_open_tasks=1).backlog.pages == 2
    assert wiki.tick({"should_stop": lambda: True}, max_open_tasks=1).backlog.pages == 1
    assert wiki.issues() and not wiki.tasks()
    wiki.tick({"max_pages": 1}, max_open_tasks=1)
    assert wiki.task_pages() == ["zenith"]


@pytest.mark.parametrize(
    ("value", "slugs"),
    [
        ("a/b, c+渡口 a", ["a", "b", "c", "渡口", "a"]),
        ("Red Sea", ["Red Sea"]),
        ("Red Sea / C++、a|b", ["Red Sea", "C++", "a|b"]),
        ("docs/wiki/pages/xx/a.md", ["a"]),
        ("cafe\u0301", ["café"]),
        ("9-pages", []),
        ("../../etc/passwd", []),
        ("", []),
    ],
)
def test_an_action_names_any_number_of_pages(value, slugs):
    assert list(slugs_in(value, {"a", "b", "c", "渡口", "Red Sea", "C++", "a|b", "café"})) == slugs


def test_a_wiki_with_no_corpus_is_one_error_and_is_left_as_it_was(wiki):
    for chapter in wiki.root.rglob("chAB*"):
        chapter.unlink()
    before = wiki.snapshot()
    with pytest.raises(HarnessError, match="no corpus"):
        wiki.tick()
    assert wiki.snapshot() == before


def test_the_view_shows_lag_depths_and_tasks_and_writes_nothing(wiki):
    wiki.write("doubt", f"{DOUBTFUL}\n\n{MISPLACED}")
    report = wiki.tick()
    wiki.act("ferry")
    lag = wiki.actions.stat().st_size
    append(wiki.actions, b'{"page": "half')
    before = wiki.snapshot()
    view = view_queues(wiki.layout, wiki.settings())
    assert view.last_tick == report and (view.log_lag_actions, view.log_lag_bytes) == (1, lag)
    assert view.open_by_type == {"FABRICATED_QUOTE": 1, "WRONG_PN": 1}
    assert (view.uncertain, view.tasks_unclaimed, view.pages_to_repair) == (1, 2, 2)
    assert wiki.snapshot() == before


def test_a_purge_leaves_no_word_of_the_page_and_moves_no_byte(wiki):
    wiki.write("ferry", f"{INVENTED}\n\n{DOUBTFUL}")
    wiki.write("honey", INVENTED_TOO)
    wiki.tick()
    done = wiki.queue.with_name("queue_done.md")
    done.write_bytes(wiki.queue.read_bytes().replace(b"[ ]", b"[x]"))
    sizes = [path.stat().st_size for path in (wiki.ledger, wiki.queue, done)]
    purge_page_text(wiki.layout, wiki.settings(), "ferry")
    stored = b"".join(path.read_bytes() for path in (wiki.root / "logs").rglob("*.*"))
    assert b"giraffes" not in stored and b"gambled" not in stored and stored.count(b"marmalade") >= 3
    assert [path.stat().st_size for path in (wiki.ledger, wiki.queue, done)] == sizes
    wiki.tick()
    assert "giraffes" in wiki.records()[0]["content"] and "giraffes" in wiki.tasks()[-1][2]


def test_a_brain_is_ticked_with_no_corpus_and_no_log(tmp_path):
    page = tmp_path / "brain/people/mara.md"
    page.parent.mkdir(parents=True)
    (tmp_path / "brain/.harness").mkdir()
    head = "---\ntype: person\ntitle: Mara\n---\n\n<!-- timeline -->\n\n## Timeline\n\n"
    entries = ["- **2030-01-05** | Diary — Mara opened a bakery.\n", "- **2030-02-11** | Diary — Mara hired a cook.\n"]
    page.write_text(head + "".join(entries), encoding="utf-8")
    brain = TickedWiki(tmp_path / "brain")
    brain.tick()
    page.write_text(head + entries[0][:30], encoding="utf-8")
    assert brain.tick().backlog.held == 1 and brain.tasks() == []
    page.write_text(head + entries[1], encoding="utf-8")
    brain.tick()
    assert [task[:2] for task in brain.tasks()] == [("people/mara", "restore-timeline")]
    before = brain.snapshot()
    assert brain.tick().pages_scanned == 0 and brain.snapshot() == before
