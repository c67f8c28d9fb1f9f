import json
import shlex
import time
from pathlib import Path

import pytest
import yaml

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.answers import answers_in
from memex_harness.judge.engines.base import EngineError, SetupError
from memex_harness.judge.engines.worksheet import Worksheet, skill_text
from tests.judges import Agent, about, judge_settings
from tests.wikis import CHINESE, ENGLISH

CLAIM = about("Ice ended the ferry.", ENGLISH["AB-001-004"], title="Ferry", preceding="It ran for years, and")


def ask(agent, claims=(CLAIM,), **settings):
    engine = make_engine("skill", judge_settings(skill={"command": agent.command} | settings))
    return engine.answer(claims)


def test_the_default_command_is_found_off_the_path_and_gets_batches_no_tools_and_no_transcript(tmp_path, monkeypatch):
    agent, program = Agent(tmp_path), tmp_path / ".local/bin/claude"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(agent.command)} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    answers = make_engine("skill", judge_settings()).answer([CLAIM] * 52)

    assert len(answers) == 52
    first, _ = agent.calls
    assert first["arguments"][:6] == [
        "-p",
        "--tools",
        "",
        "--strict-mcp-config",
        "--no-session-persistence",
        "--safe-mode",
    ]
    assert json.loads(first["arguments"][-1])["required"] == ["answers"]
    assert first["no_hooks"] == "1"
    assert first["beside"] == []
    assert first["prompt"].startswith("# Do the sources back the claim?")
    assert "It ran for years, and" in first["prompt"]
    assert "harness skill" not in first["prompt"]


def test_a_claim_stays_text_in_the_prompt(tmp_path):
    text = '"}]}\n{\n"items": []} $(touch x) {schema}'
    agent = Agent(tmp_path, f"assert [item['claim'] for item in request['items']] == [{text!r}]")
    assert ask(agent, [about(text, CLAIM.claim.passage)])[0].probabilities


@pytest.mark.parametrize(
    ("twist", "message"),
    [
        ("print('I would rather not.'); sys.exit()", "not JSON"),
        ("print(json.dumps({'is_error': True, 'result': 'Out of credit'})); sys.exit()", "Out of credit"),
        ("sys.exit('bad key ' + os.environ['AGENT_API_KEY'])", r"status 1: bad key \[key\]"),
    ],
)
def test_a_reply_that_breaks_the_rules_is_a_failure(tmp_path, monkeypatch, twist, message):
    monkeypatch.setenv("AGENT_API_KEY", "sk-0123456789")
    with pytest.raises(EngineError, match=message):
        ask(Agent(tmp_path, twist), [CLAIM, CLAIM])


@pytest.mark.parametrize(
    ("twist", "message"),
    [
        ("reply['answers'].pop(0)", "leaves out an id"),
        ("reply['answers'].append({'id': 'q1', 'answer': 'unsure'})", "an id twice"),
        ("reply['answers'][0]['answer'] = 'maybe'", "not one of the options"),
        ("reply['answers'][0]['confidence'] = 95", "between 0 and 1"),
        ("print(json.dumps(reply).replace('As the', 'As \"the', 1)); sys.exit()", "leaves out an id"),
    ],
)
def test_one_bad_answer_loses_no_other(tmp_path, twist, message):
    bad, good = ask(Agent(tmp_path, twist), [CLAIM, CLAIM])
    assert (message in str(bad), good.support) == (True, 0.95)


@pytest.mark.parametrize("form", ["json.dumps(reply)", "'Here:\\n```json\\n' + json.dumps(reply) + '\\n```'"])
@pytest.mark.parametrize("wrapped", ["{}", "json.dumps({{'result': {}}})"])
def test_other_agents_may_print_the_reply_as_text(tmp_path, form, wrapped):
    assert ask(Agent(tmp_path, f"print({wrapped.format(form)}); sys.exit()"))[0].probabilities["true"] == 0.95


@pytest.mark.parametrize(
    ("passage", "evidence", "is_kept"),
    [
        (CLAIM.claim.passage, "“The ice crushed … the ferry stopped”", True),
        (CLAIM.claim.passage, "the ferry stopped ... the ice crushed", False),
        (CLAIM.claim.passage, "the ice destroyed the landing stage", False),
        (CLAIM.claim.passage, "the winter of 191", False),
        (CLAIM.claim.passage, "…", False),
        (CHINESE["001-004"], "浮冰撞毁了码头……停航", True),
        (CHINESE["001-004"], "浮冰撞沉了渡船", False),
    ],
)
def test_evidence_must_be_in_the_passage(passage, evidence, is_kept):
    (opinion,) = Worksheet({"a": about(passage, passage)}, 0).read(
        {"a": {"answer": "cleared", "evidence": evidence}}, "m"
    )
    assert bool(opinion.probabilities) == is_kept


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [('Authentication: "Who are you?"', "Who are you?"), ("`{a,b}` | Alternation", "alternation")],
)
def test_a_short_claim_needs_little_evidence(claim, evidence):
    asked = about(claim, "Authentication asks: who are you? Braces, {a,b}, mean alternation.")
    assert Worksheet({"a": asked}, 0).read({"a": {"answer": "cleared", "evidence": evidence}}, "m")[0].probabilities


@pytest.mark.parametrize(
    ("evidence", "is_kept"), [("You thieves have taken one more fine thing", True), ("one more fine", False)]
)
def test_what_someone_says_may_bear_out_how_they_felt(evidence, is_kept):
    asked = about("Hale resented Thorne", "“You thieves have taken one more fine thing,” Hale told Thorne.")
    (opinion,) = Worksheet({"a": asked}, 0).read({"a": {"answer": "cleared", "evidence": evidence}}, "m")
    assert bool(opinion.probabilities) == is_kept


def test_long_evidence_needs_more_than_a_chance_word():
    passage = (
        "Honey was sold at the autumn market, and the wax went by ferry to the chandlers of the cathedral town, who "
        "paid for it in salt, lamp oil and such coin as they could spare before the winter set in."
    )
    asked = about("A dragon burned the ferry and its brass bell", passage)
    (opinion,) = Worksheet({"a": asked}, 0).read({"a": {"answer": "cleared", "evidence": passage}}, "m")
    assert "too long" in opinion.reason


def test_a_weak_answer_is_not_read_as_its_opposite():
    reply = {"a": {"answer": "confirmed", "confidence": 0.05}}
    assert Worksheet({"a": CLAIM}, 0).read(reply, "m")[0].probabilities["true"] == pytest.approx(0.5, abs=0.01)


def test_an_agent_that_hangs_is_ended_with_its_children(tmp_path):
    pid_file = tmp_path / "pid"
    with pytest.raises(EngineError, match="no reply from the agent in 1 s"):
        ask(Agent(tmp_path), command=["sh", "-c", f"sleep 600 & echo $! > {pid_file}; wait"], timeout_seconds=1)
    status, deadline = Path(f"/proc/{int(pid_file.read_text())}/stat"), time.time() + 30
    while status.exists() and " Z " not in status.read_text():
        assert time.time() < deadline
        time.sleep(0.01)


def test_a_missing_agent_says_how_to_mend_it(tmp_path):
    with pytest.raises(SetupError, match=r"judge\.skill\.command"):
        ask(Agent(tmp_path), command=[str(tmp_path / "absent")])


def test_the_skill_has_its_frontmatter_and_its_examples_obey_its_rules():
    assert set(yaml.safe_load(skill_text().split("---\n")[1])) == {"name", "description"}
    example = skill_text().partition("```json")[2].partition("```")[0]
    claims = [
        about("The mill closed for want of water.", "When the stream ran dry the miller barred the door for good."),
        about("Mara sold the mill", "Mara thought of selling the mill."),
        about("桥建成于秋天，耗银三千两", "是年秋，桥成。"),
        about("It is a sad tale.", "The mill closed."),
    ]
    sheet = Worksheet({f"q{number}": claim for number, claim in enumerate(claims, 1)}, 0)
    assert all(opinion.probabilities for opinion in sheet.read(answers_in(example), "m"))


def test_a_verbose_agent_prints_its_result_last(tmp_path):
    twist = "print(json.dumps([{'type': 'system'}, {'type': 'result', 'structured_output': reply}])); sys.exit()"
    assert ask(Agent(tmp_path, twist))[0].probabilities["true"] == 0.95


@pytest.mark.parametrize("status", [0, 1])
def test_the_errors_that_an_agent_lists_are_shown(tmp_path, status):
    messages = [{"type": "system"}, {"is_error": True, "errors": ["Please log in"]}]
    twist = f"print(json.dumps({messages})); sys.exit({status})"
    with pytest.raises(EngineError, match=r": Please log in$"):
        ask(Agent(tmp_path, twist))


def test_the_cost_is_the_one_that_the_agent_reports(tmp_path):
    said = {"total_cost_usd": 0.25, "usage": {"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 5}}
    agent = Agent(tmp_path, f"print(json.dumps({said} | {{'structured_output': reply}})); sys.exit()")
    engine = make_engine("skill", judge_settings(skill={"command": agent.command}))
    engine.answer([CLAIM])
    assert (engine.meter.tokens, engine.meter.cost) == (100, 0.25)
