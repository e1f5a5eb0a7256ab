"""A stand-in for a model's HTTP API on the loopback address, for the settings `judge.*`."""

import json
from contextlib import contextmanager

from tests.support.servers import HOST, QuietHandler, serving

_KIND_BY_PATH = {"/api/chat": "ollama", "/v1/chat/completions": "openai", "/v1/messages": "anthropic"}


def reply_body(kind, text):
    """What this kind of API sends for a model that wrote the text, at a cost of 100 tokens in and 10 out."""
    return {
        "ollama": {"message": {"content": text}, "prompt_eval_count": 100, "eval_count": 10},
        "openai": {
            "choices": [{"message": {"content": text}}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        },
        "anthropic": {
            "content": [{"type": "thinking"}, {"type": "text", "text": text}],
            "usage": {"input_tokens": 100, "output_tokens": 10},
        },
    }[kind]


@contextmanager
def judge_model(memory, answer, kind="ollama"):
    """Make it the home's judge. `answer(path, request)` gives the model's JSON, an HTTP status, or None to hang up."""

    class Handler(QuietHandler):
        def do_POST(self):
            given = answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if given is None:
                return
            is_status = isinstance(given, int)
            self.send_response(given if is_status else 200)
            self.end_headers()
            if not is_status:
                self.wfile.write(json.dumps(reply_body(_KIND_BY_PATH[self.path], json.dumps(given))).encode())

    with serving(Handler) as port:
        for key, value in {"url": f"http://{HOST}:{port}", "model": "m", "kind": kind}.items():
            memory.config.set(f"judge.{key}", value)
        yield
