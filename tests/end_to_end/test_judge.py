"""`judge` and `eval`, through the real command."""

import json

import pytest

from tests.judges import Response
from tests.wikis import Wiki, harness

pytest_plugins = ["tests.judges"]

QUESTIONS = {
    "refund": {"type": "noul", "instructions": "Does the customer ask for a refund?"},
    "team": {"type": "choice", "instructions": "哪个部门？", "criteria": {"billing": "refund", "技术": None}},
}


@pytest.fixture
def files(tmp_path, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "sk-0123456789")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "state.json").write_text('\ufeff{"message": "I want a refund now."}\r\n', "utf-8")
    (tmp_path / "questions.json").write_text(json.dumps(QUESTIONS))
    return tmp_path / "state.json", tmp_path / "questions.json"


@pytest.mark.models
def test_one_call_mixes_the_local_model_and_a_server(files, server):
    done = harness("judge", *files, "--set", 'judge.engines=["local", "jev"]')
    refund, team = json.loads(done.stdout).values()
    assert (refund["_engine"], team["_engine"], team["choice"]) == ("local", "jev", "billing")
    assert refund["noul"] > 0.8
    assert "_fallback" not in done.stdout
    assert list(server.requests[0]["body"]["questions"]) == ["team"]


def test_repeats_are_merged_in_the_journal(files, tmp_path):
    wiki = Wiki.create(tmp_path / "wiki")
    for flags in ([], ["--log-journal"], ["--log-journal"]):
        assert wiki.run("judge", *files, "--engine", "jev", *flags).returncode == 0
    (line,) = (wiki.root / "logs/harness/journal.jsonl").read_text().splitlines()
    assert json.loads(line)["repeats"] == 2


def test_a_masked_key_is_named(files, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "***")
    done = harness("judge", *files, "--engine", "jev")
    assert (done.returncode, server.requests) == (2, [])
    assert "***" in done.stderr


def test_the_files_of_a_private_wiki_stay_here_wherever_the_command_is_run(files, tmp_path):
    listed = f'wikis=[{{path = "{tmp_path}", private = true}}]'
    done = harness(
        "judge", *files, "--engine", "skill", "--set", 'judge.skill.command=["false"]', "--set", listed, cwd="/"
    )
    assert "private" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not usable JSON"),
        ("[" * 500 + "]" * 500, "not usable JSON"),
        ("[]", "questions by id"),
        ('{"q": {"type": "yesno"}}', "q: expected"),
        ('{"q": {"type": "choice", "options": ["a", "b"]}}', 'unknown field "options"'),
        ('{"q": {"type": "choice", "criteria": ["a", "b"]}}', "name: description"),
        ('{"q": {"type": "score", "criteria": ["only"]}}', "2 to 10"),
    ],
    ids=range(7),
)
def test_bad_questions_are_refused_in_one_line(files, text, cause):
    files[1].write_text(text)
    done = harness("judge", *files, "--engine", "jev")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "questions.json" in line
    assert cause in line


def test_calibration_stops_an_engine_in_the_direction_that_it_gets_wrong(files, server, tmp_path):
    # It is right when it says yes, and wrong half of the time when it says no.
    server.always = lambda body: Response({"answers": {"supported": {"noul": float(body["state"]["claim"])}}})
    rows = ["0.95,p,supported,0.5", "0.05,p,Unsupported,0.5", "0.05,p,supported,0.5"] * 20
    labelled = tmp_path / "labelled.csv"
    labelled.write_text("\ufeffClaim,passage,label,support\r\n" + "\r\n".join([*rows, "", "0.5,p,partial,"]), "utf-8")

    def figures(*flags):
        done = harness("eval", labelled, "--engine", "jev", "--format", "json", *flags)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["languages"]["en"]

    before = figures("--save")
    assert before["now"] == {"cleared": 20, "cleared_rightly": 20, "confirmed": 40, "confirmed_rightly": 20}
    assert figures()["now"] == before["calibrated"] == before["now"] | {"confirmed": 0, "confirmed_rightly": 0}


def test_eval_scores_claims_that_come_without_support_and_names_a_bad_line(files, tmp_path):
    labelled = tmp_path / "labelled.jsonl"
    row = {"claim": "桥是龙修的。", "passage": "村民修了桥。", "label": False}
    labelled.write_text(json.dumps(row) + "\n")
    assert "jev, zh: 1 claims" in harness("eval", labelled, "--engine", "jev").stdout
    labelled.write_text(json.dumps(row) + "\n\n" + json.dumps(row | {"label": "perhaps"}))
    assert "labelled.jsonl:3: the label 'perhaps'" in harness("eval", labelled, "--engine", "jev").stderr


def test_naming_another_wiki_does_not_lift_the_privacy_of_the_current_one(files, tmp_path):
    secret, other = (Wiki.create(tmp_path / name).root for name in ("secret", "other"))
    flags = ["--set", 'judge.skill.command=["false"]', "--set", f'wikis=[{{path = "{secret}", private = true}}]']
    done = harness("judge", *files, "--engine", "skill", "--wiki", other, *flags, cwd=secret)
    assert "wiki is private" in done.stderr
