"""What hosted services are known to do, replayed on loopback. Each needs only an address, a model and a key."""

import json

import pytest

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import QuestionError, SetupError
from memex_harness.judge.questions import Abstention, CitedClaim
from tests.judges import Response, chat_reply, judge_settings, system_one_reply

pytest_plugins = ["tests.judges"]

CLAIM = CitedClaim("The temperature fell.", "It grew colder, and the ice crushed the landing stage.").query()
ANSWERS = {"answers": [{"id": "q1", "evidence": "grew colder", "reason": "r", "answer": "cleared", "confidence": 0.9}]}
ANSWERED = Response(chat_reply(ANSWERS))


def error(message, status=400):
    return Response({"error": {"message": message, "type": "invalid_request_error"}}, status)


def says(content, finish_reason="stop", **message):
    return Response({"choices": [{"message": {"content": content} | message, "finish_reason": finish_reason}]})


def deepseek(body):
    if body["response_format"]["type"] != "json_object":
        return error("This response_format type is unavailable now")
    return (
        ANSWERED if "json" in body["messages"][0]["content"].lower() else error("Prompt must contain the word 'json'")
    )


def openai_reasoning(body):
    if "max_tokens" in body:
        return error("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if "temperature" in body:
        return error("Unsupported value: 'temperature' does not support 0 with this model.")
    if "logprobs" in body:
        return error("You are not allowed to request logprobs from this model", 403)
    return ANSWERED if body["max_completion_tokens"] > 3000 else says("", "length")


def gemini(body):
    refusal = [
        {"error": {"code": 400, "message": "Logprobs is not enabled for models/m", "status": "INVALID_ARGUMENT"}}
    ]
    return Response(refusal, 400) if "logprobs" in body else ANSWERED


def dashscope(body):
    if body.get("enable_thinking") is False:
        return ANSWERED
    return error("parameter.enable_thinking must be set to false for non-streaming calls")


def ollama(body):
    return ANSWERED if body["max_tokens"] > 3000 else says("", "length", reasoning="Let me see")


def thinking_aloud(_):
    return says(f'<think>Is it {{"answer": "confirmed"}}? No {{.</think>\n```json\n{json.dumps(ANSWERS)}\n```')


def engine_at(server, name="chat", **settings):
    return make_engine(name, judge_settings(**{name: {"url": server.url, "model": "m"} | settings}))


@pytest.mark.parametrize("service", [deepseek, openai_reasoning, gemini, dashscope, ollama, thinking_aloud])
def test_a_service_answers_and_its_ways_are_learnt_once(server, service):
    server.always, engine = service, engine_at(server)
    assert engine.answer([CLAIM])[0].probabilities["true"] == 0.9
    learning = len(server.requests)
    assert engine.answer([CLAIM])[0].probabilities["true"] == 0.9
    assert len(server.requests) == learning + 1
    assert engine.deterministic == (service is not openai_reasoning)


@pytest.mark.parametrize(
    "refusal",
    [
        Response({"error": {"code": "data_inspection_failed", "message": "Inappropriate content."}}, 400),
        error("Your input was flagged", 403),
        error(f"Invalid input: {CLAIM.claim.text}", 422),
        says(None, refusal="I cannot help with that."),
        says(None, "content_filter"),
        says("<think>And then", "length"),
        says("I would rather not."),
    ],
)
def test_a_refusal_is_about_one_claim_and_is_no_opinion(server, refusal):
    engine = engine_at(server)
    engine.answer([CLAIM])
    server.always = refusal
    with pytest.raises(QuestionError):
        engine.answer([CLAIM])
    server.always = None
    engine.answer([CLAIM])
    assert server.requests[-1]["body"] == server.requests[0]["body"]


def test_a_key_that_is_forbidden_from_the_start_is_the_operators_to_mend(server):
    server.always = error("This key is disabled", 403)
    with pytest.raises(SetupError, match="check the key"):
        engine_at(server).answer([CLAIM])


@pytest.mark.parametrize("cap", ["max_tokens", "max_completion_tokens"])
def test_extra_fields_are_sent_and_their_cap_is_kept_to(server, cap):
    server.always = says("", "length")
    with pytest.raises(QuestionError, match=r"judge\.chat\.extra"):
        engine_at(server, extra={cap: 50, "reasoning": {"effort": "low"}}).answer([CLAIM])
    (body,) = (request["body"] for request in server.requests)
    assert {name: value for name, value in body.items() if name.startswith("max_")} == {cap: 50}
    assert body["reasoning"] == {"effort": "low"}


def test_an_answer_about_a_passage_that_laya_cut_is_not_used(server):
    server.always = lambda body: Response(system_one_reply(body) | {"usage": {"truncated": "max_len" not in body}})
    short, long = engine_at(server, "laya"), engine_at(server, "laya", extra={"max_len": 2048})
    (cut,) = short.answer([CLAIM])
    assert isinstance(cut, Abstention)
    assert "judge.laya.extra.max_len" in cut.reason
    assert long.answer([CLAIM])[0].probabilities["true"] == 0.95
    assert long.identity != short.identity, "or the abstention would be remembered"
