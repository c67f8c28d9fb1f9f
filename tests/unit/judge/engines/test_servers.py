"""The engines that are servers, against ones that stall, rate-limit and talk nonsense."""

import email.utils
import json
import math
import time

import pytest

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import EngineError, SetupError
from memex_harness.judge.engines.secrets import read_key
from memex_harness.judge.engines.server import is_loopback
from memex_harness.judge.questions import Inquiry, Question
from tests.judges import Response, about, chat_reply, judge_settings

pytest_plugins = ["tests.judges"]

KEY = "sk-test-0123456789abcdef"
CLAIM = about("The ice broke the stage.", "The ice crushed the landing stage, and the ferry stopped.")
CHOICE = Inquiry.of("supported", "text", Question("choice", "Which?", {"a": None, "b": None}))


def engine_at(server, name="jev", **settings):
    return make_engine(name, judge_settings(**{name: {"url": server.url, "model": "m"} | settings}))


def test_jev_needs_only_the_variables_of_its_sdk(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_BASE_URL", f"{server.url}/")
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    state = {"text": "a"}
    queries = [Inquiry.of("n", state, Question("noul", "Is it?")), Inquiry.of("c", state, CHOICE.question)]

    make_engine("jev", judge_settings()).answer(queries)

    (request,) = server.requests
    assert (request["path"], request["headers"]["Authorization"]) == ("/v1/systemone", f"Bearer {KEY}")
    assert request["body"] == {
        "model": "jev-latest",
        "state": state,
        "questions": {
            "n": {"type": "noul", "instructions": "Is it?", "criteria": {"true": "yes", "false": "no"}},
            "c": {"type": "choice", "instructions": "Which?", "criteria": {"a": None, "b": None}},
        },
    }


@pytest.mark.parametrize("header", ["Retry-After", "retry-after-ms", "date"])
def test_waits_as_long_as_the_server_asks(server, header):
    not_before = math.ceil(time.time() + 0.7)
    headers = {
        "Retry-After": {"Retry-After": "0.8"},
        "retry-after-ms": {"retry-after-ms": "800", "Retry-After": "3600"},
        "date": {"Retry-After": email.utils.formatdate(not_before, usegmt=True)},
    }
    server.script = [Response("slow down", 429, headers[header])]
    assert engine_at(server).answer([CLAIM])[0].probabilities["true"] == 0.95
    first, second = server.requests
    assert second["at"] >= (not_before if header == "date" else first["at"] + 0.8)


@pytest.mark.parametrize(
    ("response", "requests", "message"),
    [
        (Response("busy", 503, {"Retry-After": "0"}), 3, "HTTP 503"),
        (Response("later", 429, {"Retry-After": "3600"}), 1, "a pause of 3600 s"),
        (Response("no such path", 404), 1, "no such path"),
        (Response("too long", 422), 1, "too long"),
        (Response("x" * 9 * 2**20), 1, "over 8 MiB"),
    ],
)
def test_retries_only_what_may_pass(server, response, requests, message):
    server.always = response
    with pytest.raises(EngineError, match=message):
        engine_at(server).answer([CLAIM])
    assert len(server.requests) == requests


@pytest.mark.parametrize("seconds_a_byte", [30, 0.05])
def test_a_stalled_or_trickling_reply_times_out(server, seconds_a_byte):
    server.always = Response(" " * 1000, seconds_a_byte=seconds_a_byte)
    with pytest.raises(EngineError, match=r"no reply from .* in 0.2 s|timed out"):
        engine_at(server, timeout_seconds=0.2, retries=0).answer([CLAIM])


@pytest.mark.parametrize("name", ["jev", "chat"])
@pytest.mark.parametrize("body", ["<html>", "", [], None, {"answers": {}}, {"answers": []}, {"choices": [{}]}])
def test_nonsense_is_a_failure(server, name, body):
    server.always = Response(body)
    with pytest.raises(EngineError, match="reply"):
        engine_at(server, name).answer([CLAIM])


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        *((CLAIM, {"type": "noul", "noul": value}) for value in (1.5, -1, "0.9", True, None)),
        (CLAIM, {"type": "choice", "noul": 0.9}),
        (CHOICE, {"choice": "c", "confidence": 0.9, "probabilities": {"a": 0.9, "b": 0.1}}),
        (CHOICE, {"choice": "a", "confidence": 0.9, "probabilities": {"a": 0.9, "b": 0.9}}),
        (CHOICE, {"choice": "a", "confidence": 9, "probabilities": {"a": 0.9, "b": 0.1}}),
    ],
)
def test_an_impossible_answer_is_a_failure(server, query, answer):
    server.always = Response({"answers": {"supported": answer}})
    with pytest.raises(EngineError, match="does not answer"):
        engine_at(server).answer([query])


def test_a_key_that_the_server_echoes_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    server.always = Response(f"{'x' * 145} {KEY}", 401)
    with pytest.raises(SetupError, match="check the key in TYPESAFE_API_KEY") as failure:
        engine_at(server).answer([CLAIM])
    assert KEY[:7] not in str(failure.value)


@pytest.mark.parametrize(
    "text", [f"{KEY}\n", f"\ufeff{KEY}\r\n\r\n", f'# ours\nOTHER=x\nexport MY_KEY="{KEY}"\n', f"MY_KEY = {KEY}"]
)
def test_reads_a_key_file_as_people_write_it(tmp_path, text):
    (tmp_path / "key").write_text(text, "utf-8")
    assert read_key("MY_KEY", tmp_path / "key") == KEY


@pytest.mark.parametrize(
    ("key", "message"), [("***", r"masked.*\*\*\*"), ("sk-ab***ef", "masked"), ("sk 密钥", "character")]
)
def test_a_mangled_key_is_named_and_not_sent(server, monkeypatch, key, message):
    monkeypatch.setenv("TYPESAFE_API_KEY", key)
    with pytest.raises(SetupError, match=message):
        engine_at(server).answer([CLAIM])
    assert server.requests == []


def test_text_for_this_host_follows_no_proxy_or_redirect(server, other_server, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other_server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server.always = Response("", 307, {"Location": f"{other_server.url}/v1/systemone"})
    with pytest.raises(EngineError, match="HTTP 307"):
        engine_at(server).answer([CLAIM])
    assert (len(server.requests), other_server.requests) == (1, [])


@pytest.mark.parametrize("bypass", [False, True])
def test_a_remote_server_is_reached_through_the_proxy_unless_bypassed(server, other_server, monkeypatch, bypass):
    monkeypatch.setenv("http_proxy", other_server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("memex_harness.judge.engines.server.is_loopback", lambda _: False)
    engine_at(server, "laya", bypass_proxy=bypass).answer([CLAIM])
    assert (len(server.requests), len(other_server.requests)) == ((1, 0) if bypass else (0, 1))


def test_only_loopback_counts_as_this_host():
    assert all(
        map(is_loopback, ["http://localhost:8000", "http://127.0.0.1/v1", "HTTP://[::1]:80", "http://LOCALHOST"])
    )
    others = ["http://localhost.example", "http://127.0.0.1@a.example", "http://a.example\\@localhost", "", "http://["]
    assert not any(map(is_loopback, others))


def test_chat_asks_for_the_nested_schema_and_is_no_surer_than_its_tokens(server):
    content = {"answers": [{"id": "q1", "evidence": "the ice", "reason": "r", "answer": "cleared", "confidence": 0.99}]}
    before, after = json.dumps(content).split("cleared")
    tokens = [(before, 0.1), ("cle", 0.7), ("ared", 1), (after, 0.1)]
    logprobs = {"content": [{"token": token, "logprob": math.log(share)} for token, share in tokens]}
    server.script = [Response(chat_reply(content, logprobs=logprobs)), Response(chat_reply(content, logprobs=None))]

    measured, stated = engine_at(server, "chat", batch_size=1).answer([CLAIM, CLAIM])

    assert (measured.support, stated.support) == (pytest.approx(0.7), 0.99)
    assert server.requests[0]["body"]["response_format"]["json_schema"]["schema"]["required"] == ["answers"]


def test_chat_drops_an_option_that_the_model_refuses(server):
    server.script = [Response({"error": {"message": "logprobs is not supported with this model"}}, 400)]
    engine_at(server, "chat", batch_size=1).answer([CLAIM, CLAIM])
    assert ["logprobs" in request["body"] for request in server.requests] == [True, False, False]


def test_a_choice_and_a_score_are_those_that_the_server_names(server):
    score = Inquiry.of("s", CHOICE.state, Question("score", "How?", ["low", "high"]))
    choice = {"choice": "b", "confidence": 0.1, "probabilities": {"a": 0.5, "b": 0.5}}
    level = {"score": 0.667, "confidence": 0.3, "probabilities": {"0": 0.33, "1": 0.67}}
    server.script = [Response({"answers": {"supported": choice, "s": level}})]
    chosen, scored = engine_at(server).answer([CHOICE, score])
    assert (chosen.to_wire(CHOICE.question)["choice"], scored.to_wire(score.question)["score"]) == ("b", 0.667)


@pytest.mark.parametrize("name", ["jev", "chat"])
@pytest.mark.parametrize("passage", ["Treated at the clinic.\nZygomycosis, they said.", "她在县医院治过毛霉病。"])
def test_an_error_that_echoes_the_request_shows_neither_its_text_nor_an_escaped_key(server, monkeypatch, name, passage):
    monkeypatch.setenv("THE_KEY", "sk-0123/4567")
    said = json.dumps({"msg": "Too long for sk-0123/4567", "input": passage}).replace("/", "\\/")
    server.always = Response(said, 422)
    with pytest.raises(EngineError) as failure:
        engine_at(server, name, key_env="THE_KEY").answer([about("She was ill.", passage)])
    assert str(failure.value).rstrip(".。") == f"HTTP 422 from {server.url}: Too long for [key]; […]"
