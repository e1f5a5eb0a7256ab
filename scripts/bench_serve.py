#!/usr/bin/env python3
"""Measures `amem serve`: under load, through crashes, and idle. It reads /proc, so it needs Linux.

Run it with a Python that has amem and its extra `serve`, such as .venv/bin/python. See docs/performance.md.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchlib.corpus import Corpus
from benchlib.harness import Site

CLIENTS, RATE, INTERRUPTS, KILLS = 8, 200, 1000, 10
WORDINGS = (
    "Build {n} failed: {words}",
    "Pull request {n} awaits your review: {words}",
    "New comment on issue {n}: {words}",
    "Version 2.{n} was released: {words}",
    "Mail about {words}",
)
FEED = b"<rss version='2.0'><channel><title>News</title><item><guid>1</guid><title>One</title></item></channel></rss>"
CALENDAR = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Standup\r\nRRULE:FREQ=DAILY\r\n"
    b"DTSTART;TZID=Europe/Berlin:20260105T093000\r\nDURATION:PT15M\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


class Server:
    """A home with 1,000 notes, and `amem serve` on it."""

    def __init__(self, folder):
        self.site = Site(folder, Path(sys.executable).parent)
        self.site.env["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
        corpus = Corpus()
        notes = "".join(json.dumps({"text": corpus.text(), "scope": "shared"}) + "\n" for _ in range(1000))
        self.site.amem("import", "-", stdin=notes.encode())
        self.port = 0

    def start(self):
        argv = [self.site.programs / "amem", "serve", "--json", "--port", str(self.port)]
        self.process = subprocess.Popen(argv, cwd=self.site.project, env=self.site.env, stdout=subprocess.PIPE)
        with self.process.stdout:
            address, _, self.token = json.loads(self.process.stdout.readline())["url"].partition("/#token=")
        self.port = int(address.rpartition(":")[2])

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def connection(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def push(self, connection, **event):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection.request("POST", "/v1/events", json.dumps({"source": "bench", **event}).encode(), headers)
        answer = connection.getresponse()
        body = json.loads(answer.read())
        if answer.status != 200:
            sys.exit(f"the server answered {body}")
        return body

    def megabytes(self):
        """The memory that the server and its child processes use."""
        pages = 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                pid, fields = int(path.parent.name), path.read_text().rpartition(")")[2].split()
                pages += int(fields[21]) * (self.process.pid in (pid, int(fields[1])))
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def stored_ids(self):
        lines = (line for path in self.site.home.glob("local/**/*.jsonl") for line in path.read_bytes().splitlines())
        return {f"E-{row['id'][:12]}" for row in map(json.loads, lines) if row["op"] == "event"}


@contextmanager
def mock_services(failing_share=0.0):
    """Serve a webhook receiver, a feed and a calendar. Yields the URL, and the ids received for each summary."""
    taken, chance = defaultdict(list), random.Random(1)

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body=b""):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.answer(200, CALENDAR if self.path.endswith(".ics") else FEED)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            message = json.loads(body or "null")
            if not message or (message["topic"] != "amem.test" and chance.random() < failing_share):
                return self.answer(503)
            taken[message["summary"]].append(self.headers["webhook-id"])
            return self.answer(200)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a sender that was killed
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", taken
        server.shutdown()


def events(client):
    corpus, chance = Corpus(seed=10 + client), random.Random(client)
    while True:
        kind = chance.randrange(len(WORDINGS))
        summary = WORDINGS[kind].format(n=chance.randrange(10**5), words=corpus.question())
        yield {"summary": summary, "topic": f"kind{kind}.part{chance.randrange(10)}"}


def send_at(server, rate, seconds, streams):
    """Push events at `rate` a second, or with no rate as fast as possible.

    Returns each response with how long after its planned time it came.
    """
    began = time.monotonic()

    def client(number):
        connection, answers = server.connection(), []
        for turn, event in enumerate(streams[number]):
            planned = began + (turn * CLIENTS + number) / rate if rate else time.monotonic()
            if planned >= began + seconds:
                return answers
            time.sleep(max(planned - time.monotonic(), 0))
            answers.append((server.push(connection, **event), time.monotonic() - planned))
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        running, sizes = [pool.submit(client, number) for number in range(CLIENTS)], []
        for sixth in range(1, 7):
            time.sleep(max(began + seconds * sixth / 6 - time.monotonic(), 0))
            sizes.append(server.megabytes())
        answers = [answer for each in running for answer in each.result()]
    return answers, time.monotonic() - began, sizes


def load(folder, seconds):
    streams = [events(client) for client in range(CLIENTS)]
    for stream in streams:
        next(stream)  # builds its corpus before the clock starts
    with mock_services() as (url, _):
        server = Server(folder)
        server.site.amem("connect", "webhook", "--url", url)
        with server:
            answers, took, sizes = send_at(server, RATE, seconds, streams)
            flat_out, flat_took, _ = send_at(server, None, seconds / 6, streams)
    lost = {answer["id"] for answer, _ in answers + flat_out} - server.stored_ids()
    waits = statistics.quantiles((wait * 1000 for _, wait in answers), n=100)
    print(f"{len(answers):,} events in {took:.1f} s, {len(lost)} lost:", dict(Counter(a["route"] for a, _ in answers)))
    print(f"  answered after {waits[49]:.0f} ms at the median, {waits[98]:.0f} ms at the 99th percentile")
    print("  MB at each sixth of the run:", ", ".join(f"{size:.0f}" for size in sizes))
    print(f"  flat out: {len(flat_out) / flat_took:.0f} a second")


def crashes(folder, _):
    chance, acknowledged = random.Random(2), []

    def client(numbers):
        for number in numbers:
            while True:
                try:
                    event = {"summary": f"Alarm {number}", "topic": "alarm", "key": str(number)}
                    acknowledged.append(server.push(server.connection(), **event))
                    break
                except (OSError, http.client.HTTPException, ValueError):
                    time.sleep(0.05)
            time.sleep(0.05)

    with mock_services(failing_share=1 / 3) as (url, taken):
        server = Server(folder)
        server.site.amem("connect", "webhook", "--url", url)
        server.site.amem("pins", "add", "alarm")
        with server, ThreadPoolExecutor(CLIENTS) as pool:
            began = time.monotonic()
            running = [pool.submit(client, range(first, INTERRUPTS, CLIENTS)) for first in range(CLIENTS)]
            for after in sorted(chance.sample(range(INTERRUPTS), KILLS)):
                while len(acknowledged) < after:
                    time.sleep(0.002)
                server.process.kill()
                server.process.wait()
                server.start()
            for each in running:
                each.result()
            while (waiting := json.loads(server.site.amem("outbox", "--json").output)["waiting"]) and (
                time.monotonic() < began + 900
            ):
                time.sleep(1)
    landed = [taken[f"Alarm {number}"] for number in range(INTERRUPTS)]
    print(f"{sum(map(bool, landed)):,} of {INTERRUPTS:,} interrupts delivered in {time.monotonic() - began:.0f} s")
    print(f"  {sum(len(ids) > 1 for ids in landed)} twice, {sum(len(set(ids)) > 1 for ids in landed)} under two ids")
    print(f"  {waiting} left in the outbox")


def idle(folder, seconds):
    with mock_services() as (url, _):
        server = Server(folder)
        server.site.amem("connect", "webhook", "--url", url)
        with server:
            server.site.amem("source", "add", "feed", f"{url}/feed.xml")
            server.site.amem("source", "add", "calendar", f"{url}/work.ics")
            server.push(server.connection(), summary="The deploy failed")
            time.sleep(5)
            before = server.cpu_seconds()
            time.sleep(seconds)
            share = (server.cpu_seconds() - before) / seconds
            print(f"idle: {server.megabytes():.0f} MB, {share:.2%} of a core")


if __name__ == "__main__":
    parts = {"load": load, "crashes": crashes, "idle": idle}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), arguments.seconds)
