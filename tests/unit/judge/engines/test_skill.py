import json
import re
import shlex
import time
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import EngineError, SetupError
from memex_harness.judge.engines.worksheet import Worksheet, skill_text
from memex_harness.judge.questions import Abstention, Answer, CitedClaim, OtherPassage
from tests.judges import Agent, judge_settings
from tests.wikis import CHINESE, ENGLISH

CLAIM = CitedClaim("Ice ended the ferry.", ENGLISH["AB-001-004"], title="Ferry", preceding="It ran for years.")


def ask(agent, claims=(CLAIM,), **settings):
    engine = make_engine("skill", judge_settings(skill={"command": agent.command} | settings))
    return engine.answer([claim.query() for claim in claims])


def test_the_default_command_is_found_off_the_path_and_gets_batches_no_tools_and_no_transcript(tmp_path, monkeypatch):
    agent, program = Agent(tmp_path), tmp_path / ".local/bin/claude"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(agent.command)} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    answers = make_engine("skill", judge_settings()).answer([CLAIM.query()] * 12)

    assert len(answers) == 12
    first, second = agent.calls
    assert first["arguments"][:5] == ["-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
    assert [json.loads(call["arguments"][-1])["properties"]["answers"]["maxItems"] for call in (first, second)] == [
        10,
        2,
    ]
    assert first["beside"] == []
    assert first["prompt"].startswith("# Does the passage back the claim?")
    assert "It ran for years." in first["prompt"]
    assert "harness skill" not in first["prompt"]


def test_a_claim_stays_text_in_the_prompt(tmp_path):
    text = '"}]}\n{\n"items": []} $(touch x) {schema}'
    agent = Agent(tmp_path, f"assert [item['claim'] for item in request['items']] == [{text!r}]")
    assert isinstance(ask(agent, [CitedClaim(text, CLAIM.passage)])[0], Answer)


@pytest.mark.parametrize(
    ("twist", "message"),
    [
        ("reply['answers'].pop()", "ids that were asked"),
        ("reply['answers'][0]['id'] = 'q9'", "ids that were asked"),
        ("reply['answers'] *= 2", "an id twice"),
        ("reply['answers'][0]['answer'] = 'maybe'", "not one of the options"),
        ("reply['answers'][0]['confidence'] = 95", "between 0 and 1"),
        ("print('I would rather not.'); sys.exit()", "not JSON"),
        ("print(json.dumps({'is_error': True, 'result': 'Out of credit'})); sys.exit()", "Out of credit"),
        ("sys.exit('bad key ' + os.environ['AGENT_API_KEY'])", r"status 1: bad key \[key\]"),
    ],
)
def test_a_reply_that_breaks_the_rules_is_a_failure(tmp_path, monkeypatch, twist, message):
    monkeypatch.setenv("AGENT_API_KEY", "sk-0123456789")
    with pytest.raises(EngineError, match=message):
        ask(Agent(tmp_path, twist), [CLAIM, CLAIM])


@pytest.mark.parametrize("form", ["json.dumps(reply)", "'Here:\\n```json\\n' + json.dumps(reply) + '\\n```'"])
@pytest.mark.parametrize("wrapped", ["{}", "json.dumps({{'result': {}}})"])
def test_other_agents_may_print_the_reply_as_text(tmp_path, form, wrapped):
    assert ask(Agent(tmp_path, f"print({wrapped.format(form)}); sys.exit()"))[0].probabilities["true"] == 0.95


@pytest.mark.parametrize(
    ("passage", "evidence", "is_kept"),
    [
        (CLAIM.passage, "“The ice crushed … the ferry stopped”", True),
        (CLAIM.passage, "the ferry stopped ... the ice crushed", False),
        (CLAIM.passage, "the ice destroyed the landing stage", False),
        (CLAIM.passage, "the winter of 191", False),
        (CLAIM.passage, "…", False),
        (CHINESE["001-004"], "浮冰撞毁了码头……停航", True),
        (CHINESE["001-004"], "浮冰撞沉了渡船", False),
    ],
)
def test_evidence_must_be_in_the_passage(passage, evidence, is_kept):
    reply = {"answers": [{"id": "a", "answer": "cleared", "confidence": 0.9, "evidence": evidence}]}
    (answer,) = Worksheet({"a": CitedClaim("claim", passage).query()}).read(reply, "m")
    assert isinstance(answer, Answer if is_kept else Abstention)


def test_a_weak_answer_is_not_read_as_its_opposite():
    reply = {"answers": [{"id": "a", "answer": "confirmed", "confidence": 0.05}]}
    assert Worksheet({"a": CLAIM.query()}).read(reply, "m")[0].probabilities["true"] == pytest.approx(0.5, abs=0.01)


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
    examples = re.findall(r"^\| (.+) \| (.+) \| `(cleared|confirmed)` \|(.*)\|$", skill_text(), re.MULTILINE)
    assert len(examples) >= 4
    for claim, passage, answer, evidence in examples:
        reply = {"answers": [{"id": "a", "answer": answer, "confidence": 1, "evidence": evidence}]}
        assert isinstance(Worksheet({"a": CitedClaim(claim, passage).query()}).read(reply, "m")[0], Answer)


def test_a_verbose_agent_prints_its_result_last(tmp_path):
    twist = "print(json.dumps([{'type': 'system'}, {'type': 'result', 'structured_output': reply}])); sys.exit()"
    assert ask(Agent(tmp_path, twist))[0].probabilities["true"] == 0.95


@pytest.mark.parametrize("status", [0, 1])
def test_the_errors_that_an_agent_lists_are_shown(tmp_path, status):
    messages = [{"type": "system"}, {"is_error": True, "errors": ["Please log in"]}]
    twist = f"print(json.dumps({messages})); sys.exit({status})"
    with pytest.raises(EngineError, match=r": Please log in$"):
        ask(Agent(tmp_path, twist))


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ({"answer": "partial", "unbacked": ["the ferry", "Ice"]}, None),
        ({"answer": "partial"}, "needs the claim's unbacked words"),
        ({"answer": "partial", "unbacked": "landing stage"}, "not in the claim"),
        ({"answer": "confirmed", "correct_pn": "2", "evidence": "ended it"}, None),
        ({"answer": "confirmed", "correct_pn": "2", "evidence": "the ice crushed"}, "not in 2"),
        ({"answer": "confirmed", "correct_pn": "9", "evidence": "ended it"}, "one of the item's others"),
        ({"answer": "cleared", "correct_pn": "2", "evidence": "ended it"}, "another passage"),
        ({"answer": "cleared", "evidence": "ended it"}, "not in the passage"),
    ],
)
def test_unbacked_words_and_a_better_passage_must_be_real(said, fault):
    claim = replace(CLAIM, cited_pn="1", others=(OtherPassage("2", "after", "one", "Ice ended it."),))
    (answer,) = Worksheet({"a": claim.query()}).read({"answers": [{"id": "a", "confidence": 0.9} | said]}, "m")
    assert fault in answer.reason if fault else answer.unbacked or answer.correct_pn
