"""A web server on the loopback address for sources to poll, and the documents that it serves."""

import json
from contextlib import contextmanager, suppress

from tests.support.servers import HOST, QuietHandler, serving


class Origin:
    def __init__(self):
        self.url = ""
        self.pages = {}
        self.requests = []

    def put(self, path, body=b"", status=200, **headers):
        """`body` may be a function that is given the handler. Returns the URL."""
        headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        self.pages[path] = (status, headers, body.encode() if isinstance(body, str) else body)
        return self.url + path


@contextmanager
def origin():
    site = Origin()

    class Handler(QuietHandler):
        def do_GET(self):
            site.requests.append(self.headers)
            status, headers, body = site.pages.get(self.path, (404, {}, b""))
            conditions = (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
            if any(given in headers and headers[given] == self.headers[asked] for given, asked in conditions):
                status, body = 304, b""
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                body(self) if callable(body) else self.wfile.write(body)

    with serving(Handler) as port:
        site.url = f"http://{HOST}:{port}"
        yield site


def item(title=None, **tags):
    tags = {"title": title, **tags}
    return "<item>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags.items() if text) + "</item>"


def rss(*items):
    return f'<rss version="2.0"><channel><title>Blog</title>{"".join(items)}</channel></rss>'


def ics(*events, head=""):
    blocks = "".join(f"BEGIN:VEVENT\n{event.strip()}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{head}{blocks}END:VCALENDAR\n".replace("\n", "\r\n")


def events(machine):
    rows = [
        json.loads(line)
        for path in sorted(machine.home.glob("local/**/*.jsonl"))
        for line in path.read_bytes().splitlines()
    ]
    return [row["payload"] for row in rows if row["op"] == "event"]
