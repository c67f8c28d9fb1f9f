"""Ticks while the butler and the engine write the same files."""

import fcntl
import itertools
import json
import threading
import time

import pytest

from memex_harness.store.ledger import Ledger
from memex_harness.store.lock import GaveUpWaiting, wiki_lock
from tests.ticking import INVENTED, TRUE, TickedWiki, append, lines

SLUGS = [f"page{number}" for number in range(6)]


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.queue.write_text("# Queue\n")
    wiki.write(SLUGS[0], INVENTED)
    return wiki


def churn_beside(wiki, write, least=300):
    """Opens and closes issues, tick after tick, while `write(n)` runs. Returns how often it ran."""
    wiki.write(SLUGS[0], TRUE)
    done, written = threading.Event(), []

    def keep_writing():
        while not done.wait(0.001):
            write(len(written))
            written.append(True)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        for turn in itertools.count():
            for number, slug in enumerate(SLUGS):
                # No two are alike, or an issue would follow its words from page to page.
                invented = f"> Giraffes {' '.join(letter * (number + 2) for letter in 'bcdfg')} (AB-001-002)"
                wiki.write(slug, invented if (number + turn) % 2 else TRUE)
            wiki.tick(queue_wait_seconds=0.5)
            if turn >= 10 and (len(written) >= least or not writer.is_alive()):
                break
    finally:
        done.set()
        writer.join()
    wiki.tick()
    faulty = [slug for slug in SLUGS if "Giraffes" in wiki.path(slug).read_text()]
    assert [page for page, _ in wiki.issues()] == faulty == sorted(wiki.task_pages())
    assert len(written) >= least
    return len(written)


def test_a_butler_that_rewrites_the_queue_under_flock_loses_no_line_and_no_task(wiki):
    queue = wiki.queue

    def rewrite(number):
        with queue.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            old = file.read()
            file.seek(0)
            file.truncate()
            file.write(b"- [ ] P1 create | theirs %d | note\n" % number + old)

    count = churn_beside(wiki, rewrite)
    theirs = [f"- [ ] P1 create | theirs {number} | note" for number in reversed(range(count))]
    assert lines(queue)[: count + 1] == [*theirs, "# Queue"]
    assert len(wiki.tasks("x")) >= 10


def test_a_butler_that_overwrites_the_queue_with_no_lock_gets_its_tasks_back(wiki):
    queue = wiki.queue

    def overwrite(_number):
        queue.write_text("# Queue\n- [ ] P1 create | theirs | note\n")
        time.sleep(0.04)

    churn_beside(wiki, overwrite, least=20)
    assert lines(queue)[:2] == ["# Queue", "- [ ] P1 create | theirs | note"]
    assert not any(attempt["failures"] for attempt in wiki.queued("attempts"))


def test_an_engine_that_appends_with_no_lock_loses_no_record(wiki):
    ledger = wiki.ledger

    def record(number):
        return json.dumps({"page": "渡口", "status": "open", "n": number}, ensure_ascii=False)

    count = churn_beside(wiki, lambda number: append(ledger, record(number).encode() + b"\n"))
    assert [line for line in lines(ledger) if "harness" not in line] == list(map(record, range(count)))
    assert len(lines(ledger)) == count + len(SLUGS)


def test_an_engine_in_the_middle_of_a_line_is_let_finish(wiki, monkeypatch):
    monkeypatch.setattr("memex_harness.store.files._SECONDS_TO_FINISH_A_LINE", 120)
    wiki.tick()
    wiki.write(SLUGS[1], INVENTED)
    append(wiki.ledger, b'{"page": "theirs", ')
    rest = threading.Timer(0.3, append, [wiki.ledger, b'"status": "open"}\n'])
    wiki.tick({"progress": lambda *_: rest.start()})
    rest.join()
    assert [record["page"] for record in wiki.records()] == [SLUGS[0], "theirs", SLUGS[1]]


def test_a_record_that_was_moved_under_us_is_not_written_over(wiki):
    wiki.tick()
    ledger = Ledger(wiki.layout)
    ledger.close(ledger.issues()[0], "fixed", "rescan")
    moved = b'{"page": "inserted by hand"}\n' + wiki.ledger.read_bytes()
    wiki.ledger.write_bytes(moved)
    assert ledger.save() == {SLUGS[0]} and wiki.ledger.read_bytes() == moved


def test_a_butler_that_hangs_with_the_lock_delays_only_the_tasks(wiki):
    with wiki.queue.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        report = wiki.tick(queue_wait_seconds=0.1)
        assert report.issues_opened == 1 and "busy" in report.problems[0].cause
        assert wiki.queue.read_text() == "# Queue\n"
    assert wiki.tick().tasks_written == 1


def test_ticks_at_once_double_nothing(wiki):
    ticks = [threading.Thread(target=wiki.tick) for _ in range(4)]
    for thread in ticks:
        thread.start()
    for thread in ticks:
        thread.join()
    assert len(wiki.records()) == len(wiki.tasks()) == 1 and wiki.tasks("x") == []


def test_a_tick_that_waits_for_another_can_be_stopped(wiki):
    waited = []
    with wiki_lock(wiki.layout), pytest.raises(GaveUpWaiting):
        wiki.tick({"on_wait": lambda: waited.append(True), "should_stop": lambda: bool(waited)})
    assert waited == [True] and not wiki.ledger.exists()
