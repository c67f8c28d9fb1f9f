"""Routing, fallback and the threshold, over real engines with stand-ins behind them."""

import pytest

from memex_harness.errors import HarnessError
from memex_harness.judge.questions import Inquiry, Question
from memex_harness.judge.router import EngineRouter, engine_states
from memex_harness.judge.walk import Hearing, Walk, answers_to
from tests.judges import Agent, Response, about, judge_settings, system_one_reply
from tests.tiny_model import write_tiny_model

pytest_plugins = ["tests.judges"]

PASSAGE = "The ice crushed the landing stage, and the ferry stopped."
DOWN = Response("down", 500)


def says(*shares):
    return [lambda body, share=share: Response(system_one_reply(body, share)) for share in shares]


@pytest.fixture
def settings_for(server, other_server, tmp_path):
    """jev is `server`, laya is `other_server`, and the skill is the one remote engine."""

    def settings_for(*engines, twist="", **values):
        jev, laya = ({"url": place.url, "retries": 0} for place in (server, other_server))
        skill = {"command": Agent(tmp_path, twist).command}
        return judge_settings(engines=engines, jev=jev, laya=laya, skill=skill, **values)

    return settings_for


def judged(settings, inquiries):
    return answers_to(inquiries, EngineRouter(settings, private=False), settings)


def decide(settings, *, count=1, private=False, opinions=None):
    cases = [Hearing(about("Ice ended the ferry.", PASSAGE), dict(opinions or {})) for _ in range(count)]
    Walk(EngineRouter(settings, private=private), settings).decide(cases)
    return cases[-1]


@pytest.mark.parametrize(
    ("state", "question", "first"),
    [
        ("text", Question("noul", "Is it?"), "local"),
        ("中文", Question("noul", "是吗？"), "local"),
        ("text", Question("score", "How?", ["low", "high"]), "local"),
        ("text", Question("choice", "Which?", dict.fromkeys(map(str, range(20)))), "local"),
        ("text", Question("choice", "Which?", dict.fromkeys(map(str, range(21)))), "skill"),
        ({"text": "中文"}, Question("choice", "Which?", {"a": None, "b": None}), "skill"),
        ("text", Question("score", "How?", ["低", "高"]), "skill"),
    ],
)
def test_the_default_routes(settings_for, state, question, first):
    router = EngineRouter(settings_for("laya", "skill", "local"), private=False)
    assert router.chain(Inquiry.of("q", state, question))[0].name == first


def test_one_call_mixes_engines_by_the_operators_routes(settings_for):
    settings = settings_for("laya", routes=[{"types": ["choice"], "engine": "jev"}])
    questions = {"n": Question("noul", "Is it?"), "c": Question("choice", "Which?", {"a": None, "b": None})}
    answers = judged(settings, [Inquiry.of(name, "b", question) for name, question in questions.items()])
    assert {name: answer["_engine"] for name, answer in answers.items()} == {"n": "laya", "c": "jev"}
    assert all("_latency_ms" in answer and "_fallback" not in answer for answer in answers.values())


def test_a_failed_group_goes_to_the_other_engine(settings_for, server, other_server):
    server.always = DOWN
    queries = [Inquiry.of(name, "text", Question("noul", "Is it?")) for name in "ab"]
    answers = judged(settings_for("jev", "laya"), queries)
    assert [(answer["_engine"], answer["_fallback"]) for answer in answers.values()] == [("laya", "jev→laya")] * 2
    other_server.always = DOWN
    with pytest.raises(HarnessError, match=r"jev failed: HTTP 500.*laya failed: HTTP 500"):
        judged(settings_for("jev", "laya"), queries)


def test_a_key_in_the_environment_is_not_consent(server, monkeypatch, tmp_path):
    write_tiny_model(tmp_path)
    monkeypatch.setenv("TYPESAFE_API_KEY", "sk-0123456789")
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    query = Inquiry.of("q", "发票", Question("choice", "哪个部门？", {"技术": None, "账单": None}))
    answer = judged(judge_settings(local={"model_zh": str(tmp_path)}), [query])["q"]
    assert answer["waiting"]
    assert answer["reason"].endswith("no remote engine is named")
    assert server.requests == []


def test_a_private_wiki_never_goes_remote(settings_for, server, tmp_path):
    server.always = DOWN
    case = decide(settings_for("jev", "skill"), private=True)
    assert not case.decided
    assert "private" in case.reason
    assert Agent(tmp_path).calls == []
    for settings, first in [(settings_for("skill"), None), (settings_for("jev"), "skill")]:
        with pytest.raises(HarnessError, match="private"):
            EngineRouter(settings, private=True, first=first)


def test_an_engine_named_on_the_command_line_has_no_remote_one_behind_it(settings_for):
    router = EngineRouter(settings_for("skill", "laya"), private=False, first="jev")
    assert [engine.name for engine in router.engines] == ["jev", "laya"]


@pytest.mark.parametrize(
    ("shares", "outcome"),
    [([0.8], "cleared"), ([0.2], "confirmed"), ([0.7, 0.92], "cleared"), ([0.7, 0.85], None), ([0.7, 0.01], None)],
)
def test_acts_from_the_threshold_and_below_it_averages_two_answers(settings_for, server, shares, outcome):
    server.script = says(*shares)
    case = decide(settings_for("jev"))
    assert (case.decided and case.decided.leaning.direction) == outcome
    assert len(server.requests) == len(shares)


def test_a_deterministic_engine_is_asked_once_and_then_the_next(settings_for, other_server):
    other_server.script = says(0.7)
    case = decide(settings_for("laya", "skill"))
    assert (case.decided.engine, case.decided.fallback, len(other_server.requests)) == ("skill", "", 1)


def test_a_fallback_is_not_acted_on_alone_nor_paid_for_again(settings_for, server, other_server):
    other_server.script = [DOWN, *says(0.6)]
    case = decide(settings_for("laya", "jev"))
    assert not case.decided
    assert case.surest.fallback == "laya→jev"
    assert decide(settings_for("laya", "jev"), opinions=case.opinions).decided.engine == "jev"
    assert len(server.requests) == 1


@pytest.mark.parametrize(("fallback_says", "outcome"), [(0.95, "cleared"), (0.05, None)])
def test_a_fallback_counts_when_the_next_engine_agrees(settings_for, server, other_server, fallback_says, outcome):
    other_server.always, server.script = DOWN, says(fallback_says)
    case = decide(settings_for("laya", "jev", "skill"))
    assert (case.decided and case.decided.leaning.direction) == outcome


def test_one_odd_claim_does_not_put_an_engine_out_but_a_dead_server_does(settings_for, server):
    server.script = [Response("too long", 422)]
    assert decide(settings_for("jev"), count=2).decided
    server.always, server.requests = DOWN, []
    assert "jev failed" in decide(settings_for("jev"), count=50).reason
    assert len(server.requests) == 3


def test_states_say_how_to_mend_an_engine_and_send_nothing(settings_for, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "***")
    local, jev, skill = engine_states(settings_for("local", "jev", "skill"), private=True)
    assert local.usable
    assert "fetched on first use" in local.state
    assert (jev.usable, jev.mend) == (False, "paste the real key")
    assert "private" in skill.state
    assert "judge.chat.url" in engine_states(settings_for("chat"))[0].mend
    assert server.requests == []


def test_a_remembered_fallback_is_not_acted_on_when_the_budget_passes_over_the_first_engine(settings_for, other_server):
    other_server.always = DOWN
    settings = settings_for("laya", "jev")
    first = decide(settings)
    again = Hearing(first.inquiry, first.opinions)
    Walk(EngineRouter(settings, private=False), settings, is_wanted=lambda _: False).decide([again])
    assert first.surest.fallback == "laya→jev"
    assert (again.decided, again.is_deferred) == (None, True)
