"""A receiver of webhooks on the loopback address."""

import json
import time
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.servers import HOST, QuietHandler, serving


@contextmanager
def receiver():
    """Answers with `status`. `seen` has each request's headers and body, and `taken` the messages that it accepted."""
    state = SimpleNamespace(status=200, hangs=False, retry_after="", seen=[], taken=[])

    class Handler(QuietHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), state.status
            state.seen.append((self.headers, body))
            while state.hangs:
                time.sleep(0.02)
            if status == 200 and (message := json.loads(body))["topic"] != "amem.test":
                state.taken.append(message)
            self.send_response(status)
            self.send_header("Retry-After", state.retry_after)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with serving(Handler) as port:
        state.url = f"http://{HOST}:{port}/hook"
        try:
            yield state
        finally:
            state.hangs = False
