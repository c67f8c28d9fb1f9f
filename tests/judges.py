"""Judges for tests: servers on loopback, and an agent in a child process.

A test module gets the fixtures by naming this in `pytest_plugins`. PYTEST_DONT_REWRITE
"""

import inspect
import json
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.judge.questions import Inquiry
from memex_harness.settings.judge import JudgeSettings


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds_a_byte: float = 0


def about(text, passage, **details):
    """The question whether a passage backs a claim."""
    return Inquiry.about(
        CheckedClaim(**{"slug": "page", "title": "", "preceding": ""} | details, text=text, passage=passage)
    )


def pick(state, question):
    """A stand-in's rule: the option whose name or meaning the state mentions, else the last."""
    text = json.dumps(state, ensure_ascii=False)
    return next((name for name, meaning in question.items() if (meaning or name) in text), list(question)[-1])


def is_backed(state):
    """A stand-in's rule: a claim is bad if it brings in a dragon."""
    return not any(word in state["claim"] for word in ("dragon", "龙"))


def worksheet_reply(request, confidence=0.95):
    def answer(item):
        if "claim" not in item:
            return {"answer": pick(item["state"], item["options"]), "evidence": ""}
        if is_backed(item):
            return {"answer": "cleared", "evidence": request["passages"][item["places"][0]]}
        return {"answer": "confirmed", "evidence": ""}

    shared = {"reason": "As the passage has it.", "confidence": confidence}
    return {"answers": [{"id": item["id"], **shared, **answer(item)} for item in request["items"]]}


def system_one_reply(body, sure=0.95):
    def answer(question):
        criteria, kind = question["criteria"], question["type"]
        options = {str(level): name for level, name in enumerate(criteria)} if kind == "score" else criteria
        if kind == "noul":
            yes = is_backed(body["state"]) if "claim" in body["state"] else pick(body["state"], options) == "true"
            return {"type": kind, "noul": sure if yes else 1 - sure}
        chosen = pick(body["state"], options)
        shares = {name: sure if name == chosen else (1 - sure) / (len(options) - 1) for name in options}
        return {"type": kind, "choice": chosen, "confidence": sure, "probabilities": shares}

    return {"model": "m", "answers": {name: answer(question) for name, question in body["questions"].items()}}


def chat_reply(content, **choice):
    return {"choices": [{"message": {"content": json.dumps(content)}, "finish_reason": "stop"} | choice]}


class JudgeServer(ThreadingHTTPServer):
    """Speaks System One and chat. Each item of `script`, a Response or a function of the body, serves one request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script, self.always = [], [], None

    def respond(self, path, body):
        step = self.script.pop(0) if self.script else self.always
        if step:
            return step(body) if callable(step) else step
        if path.endswith("/v1/systemone"):
            return Response(system_one_reply(body))
        return Response(chat_reply(worksheet_reply(json.loads(body["messages"][-1]["content"]))))

    def handle_error(self, request, client_address):
        """A client that has timed out has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body, "at": time.time()})
        response = self.server.respond(self.path, body)
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in (response.headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [bytes([byte]) for byte in data] if response.seconds_a_byte else [data]:
            time.sleep(response.seconds_a_byte)
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


def _serving():
    with JudgeServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server():
    yield from _serving()


@pytest.fixture
def other_server():
    yield from _serving()


_AGENT = """
import json, os, sys
{helpers}
prompt = sys.stdin.read()
request = json.loads(prompt[prompt.rindex('\\n{{\\n'):])
with open({calls!r}, "a") as calls:
    seen = dict(prompt=prompt, arguments=sys.argv[1:], beside=os.listdir())
    print(json.dumps(seen | dict(no_hooks=os.environ.get("MEMEX_HARNESS_NO_HOOKS"))), file=calls)
reply = worksheet_reply(request)
{twist}
print(json.dumps({{"type": "result", "structured_output": reply}}))
"""


class Agent:
    """A program that answers as `claude -p` does. `twist` is code that may change `reply` first."""

    def __init__(self, folder, twist=""):
        self.program, self._calls = folder / "agent.py", folder / "agent-calls.jsonl"
        helpers = "\n".join(map(inspect.getsource, (pick, is_backed, worksheet_reply)))
        self.program.write_text(_AGENT.format(helpers=helpers, calls=str(self._calls), twist=twist), "utf-8")
        self.command = [sys.executable, str(self.program)]

    @property
    def calls(self):
        return [json.loads(line) for line in self._calls.read_text().splitlines()] if self._calls.exists() else []


def judge_settings(**values):
    return JudgeSettings.model_validate(values)
