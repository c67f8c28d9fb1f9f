"""What hosted services are known to do, replayed on loopback. Each needs only an address, a model and a key."""

import json
import socketserver
import threading

import pytest

from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import EngineError, QuestionError, SetupError
from tests.judges import Response, about, chat_reply, judge_settings, system_one_reply

pytest_plugins = ["tests.judges"]

CLAIM = about("It grew colder.", "It grew colder, and the ice crushed the landing stage.")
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
    assert not cut.probabilities
    assert "judge.laya.extra.max_len" in cut.reason
    assert long.answer([CLAIM])[0].probabilities["true"] == 0.95
    assert long.identity != short.identity, "or the abstention would be remembered"


def usage(**counts):
    return Response(chat_reply(ANSWERS) | {"usage": counts})


def test_gemini_refuses_a_key_with_400_and_gives_its_delay_in_the_body(server):
    said = {"code": 400, "message": "API key not valid. Please pass a valid API key.", "status": "INVALID_ARGUMENT"}
    server.script = [Response([{"error": said}], 400)]
    with pytest.raises(SetupError, match="check the key"):
        engine_at(server).answer([CLAIM])
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "75s"}]
    server.script = [Response([{"error": {"code": 429, "details": details}}], 429)]
    with pytest.raises(EngineError, match="a pause of 75 s"):
        engine_at(server).answer([CLAIM])


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ({"error": {"code": 502, "message": "Provider returned error"}}, EngineError, "502.*Provider returned"),
        ({"error": {"code": 402, "message": "Insufficient credits"}}, SetupError, "out of credit"),
        ({"error": {"code": 400, "message": "Flagged by moderation"}}, QuestionError, "moderation"),
        (chat_reply(ANSWERS, finish_reason="error"), EngineError, "502"),
    ],
)
def test_openrouter_reports_a_failure_inside_a_success(server, body, kind, message):
    server.always = Response(body)
    with pytest.raises(EngineError, match=message) as failure:
        engine_at(server, retries=0).answer([CLAIM])
    assert isinstance(failure.value, kind)
    assert isinstance(failure.value, QuestionError) == (kind is QuestionError)


def test_a_header_that_anthropic_asks_for_is_named_and_can_be_set(server):
    def anthropic(_):
        has_it = server.requests[-1]["headers"]["anthropic-workspace-id"] == "w1"
        return ANSWERED if has_it else error("anthropic-workspace-id is required with this key")

    server.always = anthropic
    with pytest.raises(SetupError, match=r"judge\.chat\.headers"):
        engine_at(server).answer([CLAIM])
    assert engine_at(server, headers={"anthropic-workspace-id": "w1"}).answer([CLAIM])[0].support == 0.9


def test_a_model_that_has_been_retired_is_the_operators_to_mend(server):
    server.always = error("The model m does not exist", 404)
    with pytest.raises(SetupError, match=r"judge\.chat\.model"):
        engine_at(server).answer([CLAIM])


def test_ollamas_small_context_is_assumed_and_a_request_that_it_cut_is_not_believed(server):
    server.always = usage(prompt_tokens=4096, completion_tokens=30)
    long = about("It grew colder.", "It grew colder. " + "The river ran on to the sea. " * 2000)
    assert engine_at(server).context_tokens == 4096
    with pytest.raises(QuestionError, match="read only 4,096"):
        engine_at(server, context_tokens=32_000).answer([long])


@pytest.mark.parametrize(
    ("reported", "tokens", "cost"),
    [
        ({"prompt_tokens": 1000, "completion_tokens": 100}, 1100, 0.003),
        ({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1500}, 1500, 0.007),
        ({"prompt_tokens": 1000, "completion_tokens": 100, "cost": 0.5}, 1100, 0.5),
        ({"prompt_tokens": "many", "cost": -1}, 0, 0),
    ],
)
def test_the_meter_counts_what_the_service_reports(server, reported, tokens, cost):
    server.always, engine = usage(**reported), engine_at(server, input_price=2, output_price=10)
    engine.answer([CLAIM])
    assert (engine.meter.tokens, engine.meter.cost) == (tokens, pytest.approx(cost))


def test_the_answers_before_a_reply_was_cut_off_are_kept(server):
    server.always = says(json.dumps(ANSWERS).removesuffix("]}") + ', {"id": "q2", "evid', "length")
    first, second = engine_at(server).answer([CLAIM, CLAIM])
    assert (first.support, type(second)) == (0.9, QuestionError)


def test_a_socks_proxy_is_used(server, monkeypatch):
    class Socks5(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            ports.append(int.from_bytes(self.rfile.read(10)[-2:]))
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            server.finish_request(self.request, self.client_address)

    ports = []
    with socketserver.TCPServer(("127.0.0.1", 0), Socks5) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setattr("memex_harness.judge.engines.server.is_loopback", lambda _: False)
        assert engine_at(server).answer([CLAIM])[0].support == 0.95
    assert ports == [server.server_port]
