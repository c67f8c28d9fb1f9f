"""`harness run --deep`, with a paid judge's stand-in on loopback."""

import threading

import pytest

from tests.daemons import FABRICATED, eventually, open_tasks, patience
from tests.judges import Response, system_one_reply
from tests.wikis import Wiki

pytest_plugins = ["tests.daemons", "tests.judges"]

GOOD = "Ice ruined the landing stage, so the ferry stopped (AB-001-004)."
BAD = "A dragon paid for the stone bridge (AB-001-005)."


@pytest.fixture
def wiki(tmp_path, private_home, server):
    """Every claim that is not word for word is uncertain."""
    config = private_home / "config/memex-harness/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(
        '[scan]\nrule = "coverage"\ncoverage_certain_below = 0\ncoverage_fine_from = 1\n'
        f'[judge]\nengines = ["jev"]\njev = {{url = "{server.url}", retries = 0}}\n'
    )
    return Wiki.create(tmp_path / "wiki")


@pytest.fixture
def answer(server):
    """The judge answers nothing until this is set."""
    answer = threading.Event()

    def slowly(body):
        answer.wait()
        return Response(system_one_reply(body))

    server.always = slowly
    yield answer
    answer.set()


def times_asked(server, claim):
    return sum(claim.partition(" (")[0] in request["body"]["state"]["claim"] for request in server.requests)


def test_old_and_new_claims_are_each_reviewed_once(wiki, start, server):
    wiki.write("Ferry", GOOD)
    daemon = start("--wiki", wiki.root, "--deep")
    daemon.wait_for("deep_done", cleared=1)
    asked = times_asked(server, GOOD)
    wiki.write("Bridge", BAD)
    eventually(lambda: open_tasks(wiki) == ["Bridge"])
    assert times_asked(server, GOOD) == asked > 0


def test_ticks_go_on_while_the_judge_thinks(wiki, start, server, answer):
    wiki.write("Bridge", BAD)
    start("--wiki", wiki.root, "--deep")
    eventually(lambda: server.requests)
    wiki.write("Ferry", FABRICATED)
    eventually(lambda: open_tasks(wiki) == ["Ferry"])
    answer.set()
    eventually(lambda: open_tasks(wiki) == ["Bridge", "Ferry"])


def test_sigterm_waits_for_an_answer_that_is_paid_for(wiki, start, server, answer):
    wiki.write("Ferry", GOOD)
    daemon = start("--wiki", wiki.root, "--deep", stop_seconds=0)
    eventually(lambda: server.requests)
    daemon.process.terminate()
    daemon.wait_for("daemon_stopping")
    threading.Timer(1, answer.set).start()
    assert daemon.process.wait(patience()) == 0
    assert "Ice ruined" in (wiki.root / "logs/harness/journal.jsonl").read_text()


def test_a_review_that_another_holds_up_is_no_failure_and_comes_later(wiki, start, server, answer):
    wiki.write("Bridge", BAD)
    first = start("--wiki", wiki.root, "--deep")
    eventually(lambda: server.requests)
    second = start("--wiki", wiki.root, "--deep", poll_seconds=0.2)
    second.wait_for("deep_waiting_for_lock")
    first.process.terminate()
    first.wait_for("daemon_stopping")
    assert first.stop() == 0
    answer.set()
    eventually(lambda: open_tasks(wiki) == ["Bridge"])
    assert not second.events("deep_failed")
