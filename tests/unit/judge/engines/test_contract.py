"""What every engine must do, whatever is behind it."""

import pytest

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.questions import Inquiry, Question
from tests.judges import Agent, Response, about, judge_settings
from tests.wikis import CHINESE, ENGLISH

pytest_plugins = ["tests.judges"]

REFUND = Question("noul", "Does the customer ask for a refund?", {"true": "refund", "false": "something else"})
TEAM = Question("choice", "What is this message about?", {"football": None, "invoice": None, "weather": None})
MOOD = Question("score", "How does the writer feel?", ["happy", "furious"])
COMPLAINT = "I am furious. You charged me twice on my last invoice, and I want a refund."
ENGINES = ["local", "jev", "laya", "skill", "chat"]


@pytest.fixture(params=[pytest.param(name, marks=[pytest.mark.models] * (name == "local")) for name in ENGINES])
def engine(request, server, tmp_path):
    at = {"url": server.url, "model": "m"}
    return make_engine(
        request.param, judge_settings(jev=at, laya=at, chat=at, skill={"command": Agent(tmp_path).command})
    )


def test_answers_each_type_of_question_in_order(engine):
    questions = {"refund": REFUND, "team": TEAM, "mood": MOOD}
    queries = [Inquiry.of(name, COMPLAINT, question) for name, question in questions.items()]
    queries.append(Inquiry.of("refund", "Thank you, the parcel came today and all is well.", REFUND))

    answers = engine.answer(queries)

    refund, team, mood, content = (a.to_wire(q.question) for a, q in zip(answers, queries, strict=True))
    assert refund["noul"] > 0.5 > content["noul"]
    assert team["choice"] == "invoice"
    assert mood["score"] > 0.5
    assert mood["legend"] == {"0": "happy", "1": "furious"}
    for answer, query in zip(answers, queries, strict=True):
        assert list(answer.probabilities) == list(query.question.options)
        assert sum(answer.probabilities.values()) == pytest.approx(1)
        assert 0 <= answer.to_wire(query.question)["confidence"] <= 1
        assert answer.model.startswith(f"{engine.name}:")


def test_tells_a_backed_claim_from_an_invented_one(engine):
    passage = ENGLISH["AB-001-004"]
    claims = [about("Ice destroyed the landing stage.", passage), about("A dragon ate the ferry.", passage)]
    backed, invented = engine.answer(claims)
    assert backed.probabilities["true"] > 0.5 > invented.probabilities["true"]


def test_takes_chinese_and_english_in_one_batch(engine):
    queries = [
        about("码头被浮冰撞坏了。", CHINESE["001-004"]),
        Inquiry.of("team", COMPLAINT, TEAM),
        Inquiry.of("team", "发票多收了钱", Question("choice", "哪个部门？", {"技术": None, "发票": None})),
    ]
    claim, english, chinese = engine.answer(queries)
    assert claim.probabilities
    assert english.to_wire(TEAM)["choice"] == "invoice"
    assert chinese.probabilities["发票"] > 0.5


def test_describing_itself_or_an_empty_batch_sends_nothing(engine, server, tmp_path):
    assert engine.describe()
    assert engine.answer([]) == []
    assert server.requests == Agent(tmp_path).calls == []
    assert engine.remote == (engine.name == "skill")


@pytest.mark.parametrize("name", ENGINES)
def test_a_broken_engine_raises_one_line(name, server, tmp_path):
    server.always = Response("first\nsecond", 500)
    at = {"url": server.url, "model": "m", "retries": 0}
    agent = Agent(tmp_path, "sys.exit('first\\nsecond')")
    settings = judge_settings(
        jev=at, laya=at, chat=at, skill={"command": agent.command}, local={"question_model": str(tmp_path)}
    )
    with pytest.raises(EngineError, match=r"\A[^\n]*(first second|not a model)[^\n]*\Z"):
        raise make_engine(name, settings).answer([Inquiry.of("refund", COMPLAINT, REFUND)])[0]
