"""`deep`, `review`, `journal` and `skill`, through the real command."""

import json
import os
import pty
import select
import signal
import subprocess
import termios
import threading
import time

import pytest

from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from memex_harness.store.deep_pending import claims_left_for_a_person
from tests.judges import Agent, Response, system_one_reply
from tests.wikis import ENGLISH, HARNESS, Wiki

pytest_plugins = ["tests.judges"]

GOOD = "Ice ruined the landing stage, so the ferry stopped (AB-001-004)."
BAD = "A dragon paid for the stone bridge (AB-001-005)."


@pytest.fixture
def configure(private_home, server):
    """Every claim that is not word for word is uncertain, and jev is the stand-in on loopback."""

    def configure(text='engines = ["jev"]'):
        path = private_home / "config/memex-harness/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            '[scan]\nrule = "coverage"\ncoverage_certain_below = 0\ncoverage_fine_from = 1\n'
            f'[judge]\njev = {{url = "{server.url}", retries = 0, cost_per_question = 0.25}}\n{text}\n'
        )

    configure()
    return configure


@pytest.fixture
def wiki(tmp_path, configure):
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("ferry", f"{GOOD}\n\n{BAD}")
    return wiki


def printed(wiki, *arguments, form="json", **options):
    done = wiki.run(*arguments, "--format", form, **options)
    assert done.returncode == 0, done.stderr
    values = [json.loads(line) for line in done.stdout.splitlines()]
    return values[0] if form == "json" else values


def lines(wiki, name):
    path = wiki.root / "logs" / name
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def open_issues(wiki):
    return [issue for issue in lines(wiki, "butler/citation_issues.jsonl") if issue["status"] == "open"]


def files_of(wiki):
    return {path: path.is_file() and path.read_bytes() for path in wiki.root.rglob("*")}


def by_claim(items):
    return sorted(items, key=lambda item: item["claim"])


def unsure(body):
    return Response(system_one_reply(body, 0.6))


def test_confirmed_becomes_a_task_and_nothing_is_paid_for_twice(wiki, server):
    report = printed(wiki, "deep")

    assert [report[name] for name in ("confirmed", "cleared", "tasks_written", "cost")] == [1, 1, 1, 0.5]
    (issue,) = open_issues(wiki)
    assert (issue["issue_type"], issue["cited_pn"]) == ("NOT_IN_CORPUS", "AB-001-005")
    assert "- [ ] P2 FIX9-quote-attribution-audit | ferry |" in (wiki.root / "logs/butler/queue.md").read_text()
    assert lines(wiki, "harness/hallucin_deep_pending.jsonl") == []
    assert server.requests[0]["body"]["state"]["title"] == "ferry"

    wiki.write("ferry", f"# A new first line\n\n{GOOD}")
    assert printed(wiki, "deep")["asked"] == 0
    assert (len(server.requests), open_issues(wiki)) == (2, [])
    jev = printed(wiki, "journal")["engines"]["jev"]
    assert (jev["questions"], jev["share"], jev["acted"], jev["mean_confidence"]) == (2, 1, 2, 0.95)


def test_a_tick_can_review_too(wiki):
    report = printed(wiki, "tick", "--deep")
    assert (report["deep"]["confirmed"], report["tasks_written"]) == (1, 1)


def test_a_chinese_claim_becomes_a_chinese_issue(tmp_path, configure):
    wiki = Wiki.create(tmp_path / "wiki", "zh")
    wiki.write("渡口", "石桥是一条龙出钱修建的（001-005）。")
    printed(wiki, "deep")
    assert "经复核" in open_issues(wiki)[0]["detail"]


def test_a_verdict_on_text_that_changed_meanwhile_is_dropped(wiki, server):
    def edit_and_tick(body):
        wiki.write("ferry", "The villagers paid for the stone bridge (AB-001-005).")
        assert wiki.run("tick").returncode == 0, "a tick does not wait for an engine"
        assert "another deep review" in wiki.run("deep").stderr
        return Response(system_one_reply(body))

    server.script = [edit_and_tick]
    assert printed(wiki, "deep")["dropped"] == 2
    assert open_issues(wiki) == lines(wiki, "harness/journal.jsonl") == []
    assert len(lines(wiki, "harness/hallucin_deep_pending.jsonl")) == 1


def test_a_cleared_claim_is_judged_again_when_its_passage_changes(wiki):
    printed(wiki, "deep")
    chapter = wiki.path("chAB-001")
    chapter.write_text(chapter.read_text().replace("for good", "for a week"))
    assert printed(wiki, "deep")["asked"] == 1


def test_a_dry_run_shows_the_cost_and_does_nothing(wiki, server):
    before = files_of(wiki)
    plan = printed(wiki, "deep", "--dry-run")
    assert (plan["to_ask"], plan["least_cost"], plan["most_cost"]) == (2, 0.5, 1.0)
    assert "$0.50 to $1.00" in wiki.run("deep", "--dry-run").stdout
    assert (files_of(wiki), server.requests) == (before, [])


@pytest.mark.parametrize(
    ("limit", "asked_next"),
    [("claims_per_run = 1", 1), ("cost_per_run = 0.3", 1), ("claims_per_day = 1", 0), ("cost_per_day = 0.3", 0)],
)
def test_the_budget_leaves_the_rest_for_later(wiki, configure, limit, asked_next):
    configure(f'engines = ["jev"]\nbudget.{limit}')
    first = printed(wiki, "deep")
    assert (first["asked"], first["deferred"]) == (1, 1)
    assert printed(wiki, "deep")["asked"] == asked_next


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_loses_no_claim_and_no_answer(wiki, server, number):
    reached = threading.Event()
    stall = Response("{}", seconds_a_byte=600)
    server.script = [None, lambda _: reached.set() or stall]
    with subprocess.Popen(
        [*HARNESS, "deep", "--wiki", wiki.root], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert reached.wait(120)
        process.send_signal(number)
    assert printed(wiki, "deep")["asked"] == 1
    assert (len(open_issues(wiki)), lines(wiki, "harness/hallucin_deep_pending.jsonl")) == (1, [])


def test_a_dead_engine_is_an_error_and_its_key_is_stored_nowhere(wiki, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "sk-0123456789")
    server.script = [Response("sk-0123456789 is wrong", 401)]
    done = wiki.run("deep")
    assert done.returncode == 2
    assert "check the key in TYPESAFE_API_KEY" in done.stderr
    assert "sk-0123456789" not in done.stdout + done.stderr + str(files_of(wiki))
    assert printed(wiki, "deep")["asked"] == 2


def test_a_scan_whose_engine_fails_is_not_a_clean_result(wiki, server):
    server.script = [Response("no key", 401)]
    done = wiki.run("scan", "--deep")
    assert (done.returncode, "jev" in done.stderr) == (2, True)


def test_scan_settles_claims_without_writing_in_the_wiki(wiki, server):
    before = files_of(wiki)
    for _ in range(2):
        assert [(found["issue_type"], found["confidence"]) for found in wiki.scan("--deep")] == [
            ("NOT_IN_CORPUS", 0.95)
        ]
    assert files_of(wiki) == before
    assert (printed(wiki, "deep")["confirmed"], len(server.requests)) == (1, 2)


def test_a_person_decides_what_the_engines_could_not_and_can_change_their_mind(wiki, server):
    server.always = unsure
    assert printed(wiki, "deep")["reasons"] == {"jev is not sure enough; no remote engine is named": 2}
    assert (printed(wiki, "deep")["waiting"], len(server.requests)) == (2, 4)
    assert claims_left_for_a_person(find_layout(wiki.root, Settings())) == 2
    bad, good = by_claim(printed(wiki, "review", form="jsonl"))
    assert bad["passage"] == ENGLISH["AB-001-005"]
    assert bad["id"] in wiki.run("review").stdout
    assert wiki.run("review", "--confirm", "nonsense").returncode == 2

    printed(wiki, "review", "--clear", good["id"], "--confirm", bad["id"], "--note", "No dragon.", form="jsonl")

    assert open_issues(wiki)[0]["detail"].endswith("No dragon.")
    assert printed(wiki, "review", form="jsonl") == []
    assert printed(wiki, "journal")["engines"]["jev"]["leanings_agreement"] == 1
    printed(wiki, "review", "--clear", bad["id"], form="jsonl")
    assert open_issues(wiki) == []


def test_review_takes_a_key_for_each_claim(wiki, server):
    server.always = unsure
    printed(wiki, "deep")
    ours, theirs = pty.openpty()
    shown = b""
    deadline = time.time() + 120
    process = subprocess.Popen([*HARNESS, "review", "--wiki", wiki.root], stdin=theirs, stdout=theirs)
    try:
        for count, key in enumerate("ybny", 1):
            # A key that is typed before the terminal turns raw is thrown away.
            while shown.count(b"[q] quit") < count or termios.tcgetattr(theirs)[3] & termios.ICANON:
                assert time.time() < deadline, shown
                shown += os.read(ours, 4096) if select.select([ours], [], [], 0.01)[0] else b""
            os.write(ours, key.encode())
        assert process.wait(120) == 0
    finally:
        process.kill()
    os.close(ours)
    os.close(theirs)
    assert any(b"dragon" in line and b"villagers" in line for line in shown.splitlines())
    assert [issue["cited_pn"] for issue in open_issues(wiki)] == ["AB-001-005"]


def test_reviewed_decisions_become_precedents(wiki, server, configure):
    configure('engines = ["jev"]\njournal.precedents_from_reviews = 2')
    printed(wiki, "deep")
    bad, good = by_claim(printed(wiki, "review", "--show", "settled", form="jsonl"))
    printed(wiki, "review", "--clear", good["id"], "--confirm", bad["id"], form="jsonl")
    assert "100% of 2" in wiki.run("journal").stdout

    wiki.write("bridge", "A dragon built the stone bridge (AB-001-005).")
    printed(wiki, "deep")

    assert server.requests[-1]["body"]["state"]["precedents"][0]["verdict"] == "confirmed"
    record = printed(wiki, "journal", "--last", "1")[0]
    assert wiki.run("journal", "--delete", record["id"]).returncode == 0
    assert record["id"] not in wiki.run("journal", "--last", "9").stdout


def test_the_skill_judges_a_batch_unless_the_wiki_is_private(wiki, configure, tmp_path):
    agent = Agent(tmp_path)
    configure(f'engines = ["skill"]\nskill.command = {json.dumps(agent.command)}')
    for command in (["deep"], ["scan", "--deep"], ["skill", "claims"]):
        assert "private" in wiki.run(*command, "--set", "wiki.private=true").stderr
    assert agent.calls == []
    assert (printed(wiki, "deep")["confirmed"], len(agent.calls)) == (1, 1)
    assert open_issues(wiki)[0]["detail"].endswith("As the passage has it.")


def test_the_skill_can_be_installed_and_run_by_hand(wiki):
    path = wiki.root / ".claude/skills/hallucin-sweep/SKILL.md"
    assert wiki.run("skill", "install").returncode == 0
    assert path.read_text() == wiki.run("skill", "show").stdout
    path.write_text("mine")
    assert (wiki.run("skill", "install").returncode, path.read_text()) == (2, "mine")

    first = json.loads(wiki.run("skill", "claims", "--limit", 1).stdout)
    items = json.loads(wiki.run("skill", "claims").stdout)["items"]
    assert (len(first["items"]), first["remaining"]) == (1, 1)
    bad, good = by_claim(items)
    answers = [
        {"id": good["id"], "answer": "cleared", "confidence": 0.9, "evidence": "the ice crushed the landing stagf"},
        {"id": bad["id"], "answer": "confirmed", "confidence": 0.9},
        {"id": "q7"},
    ]

    done = wiki.run("skill", "answer", input=json.dumps({"answers": answers}))

    assert (done.returncode, len(open_issues(wiki))) == (2, 1)
    assert f"{good['id']}: the evidence “the ice crushed the landing stagf” is not in the passage" in done.stderr
    assert "\nharness: q7: no claim has this id" in done.stderr
    assert json.loads(wiki.run("skill", "claims").stdout)["items"] == [good]
    answers[0]["evidence"] = "the ice crushed the landing stage"
    done = wiki.run("skill", "answer", input=json.dumps({"answers": answers[:2]}))
    assert (done.returncode, done.stdout) == (0, "2 claims judged: 1 confirmed, 1 cleared.\n")
    assert json.loads(wiki.run("skill", "claims").stdout)["items"] == []


def test_a_note_that_is_not_utf8_loses_no_review(wiki):
    wiki.run("tick")
    first = json.loads(wiki.run("review", "--show", "unasked", "--format", "jsonl").stdout.splitlines()[0])
    assert wiki.run("review", "--confirm", first["id"], "--note", "caf\udce9").returncode == 0
    assert "caf\ufffd" in wiki.run("review", "--show", "settled", "--format", "jsonl").stdout
