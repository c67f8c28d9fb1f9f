"""A stand-in on loopback for the APIs of Anthropic, OpenAI and Google, which plays a model from a script."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(step, number):
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["name"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(step, number):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif "input" in step:
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **step}
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{number}",
            **step,
            "arguments": json.dumps(step["arguments"]),
        }
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}"}},
    ]


def _google(step, _):
    part = (
        {"text": step} if isinstance(step, str) else {"functionCall": {"name": step["name"], "args": step["arguments"]}}
    )
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_DIALECTS = {"/v1/messages?": _anthropic, "/v1/responses": _openai, ":streamGenerateContent": _google}


class _Handler(BaseHTTPRequestHandler):
    """As a proxy it refuses everything, so an agent that is pointed at it reaches nothing else."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next((dialect for path, dialect in _DIALECTS.items() if path in self.path), None)
        if not dialect or not self.path.startswith("/"):
            self.send_error(404)
            return
        # A request with no tools is a side job, such as naming the session.
        requests, step = self.server.requests, "Done."
        if body.get("tools"):
            step = next(self.server.script, step)
            requests.append(json.dumps(body, ensure_ascii=False))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(step, len(requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def scripted_model(script):
    """A step is words, or a tool's call. Yields the address, and the list of what the model is then sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests = iter(script), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.shutdown()
