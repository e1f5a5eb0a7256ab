#!/usr/bin/env python3
"""Times whole processes of an installed amem, as ratios within one run. See docs/performance.md."""

import argparse
import json
import os
import platform
import statistics
import tempfile
from pathlib import Path

from benchlib import sync
from benchlib.corpus import Corpus
from benchlib.harness import Site, install, medians, report

BULK_SIZE = 100_000
BULK_ROUNDS = 5
CHECKPOINTS = 10_000
EVENTS = 100_000


def session_start(site):
    event = {"cwd": str(site.project), "hook_event_name": "SessionStart", "source": "startup"}
    run = site.amem("hook", "session-start", stdin=json.dumps(event).encode())
    assert b"## Preferences" in run.output, run.output
    return run


def mid_session(site, name, **fields):
    """In a new session each time, so that the hook always has something to say and to record."""
    event = {"cwd": str(site.project), "session_id": os.urandom(8).hex(), **fields}
    return site.amem("hook", name, stdin=json.dumps(event).encode())


def commands(site, corpus, size, rounds):
    reading = 10 if size > 10_000 else 8
    cases = {
        "note add": (8, lambda: site.amem("note", "add", corpus.text())),
        "hook session-start": (2.5, lambda: session_start(site)),
        "hook file": (
            3.5 if size <= 10_000 else None,
            lambda: mid_session(site, "file", tool_input={"file_path": corpus.path()}),
        ),
        "hook prompt": (5 if size <= 10_000 else None, lambda: mid_session(site, "prompt", prompt=corpus.question())),
        "search": (reading, lambda: site.amem("search", corpus.question())),
        "brief": (reading, lambda: site.amem("brief")),
        "brief --for --path": (
            reading,
            lambda: site.amem("brief", "--for", corpus.question(), "--path", corpus.path()),
        ),
    }
    timed = {name: case for name, (_, case) in cases.items()}
    seconds = medians({"python": lambda: site.python("-c", "pass"), **timed}, rounds)
    print(f"{size:,} notes; python -c pass takes {seconds['python'] * 1000:.1f} ms")
    for name, (target, _) in cases.items():
        report(name, seconds[name] / seconds["python"], target, detail=f"{seconds[name] * 1000:.0f} ms")


def asking(scratch, programs, rounds):
    site, corpus = Site(scratch / "checkpoints", programs), Corpus()
    corpus.write(scratch / "notes.jsonl", 1_000)
    site.amem("import", scratch / "notes.jsonl")
    site.start_syncing(scratch / "checkpoints.git")
    project = json.loads(site.amem("list", "--limit", "1", "--json").output)[0]["project"]
    site.python(Path(__file__).parent / "benchlib" / "many_checkpoints.py", site.home, project, str(CHECKPOINTS))
    assert len(json.loads(site.amem("decisions", "--limit", "0", "--json").output)) == CHECKPOINTS

    def ask():
        question = f"Which library should parse the dates in format {os.urandom(4).hex()}?"
        run = site.amem("ask", question, "--option", "dateutil", "--option", "arrow", "--recommend", "arrow")
        assert b"decided" in run.output, run.output
        return run

    def waiting():
        run = site.amem("ask", f"Which name should the release {os.urandom(4).hex()} have?", "--for-person", "--json")
        assert json.loads(run.output)["status"] == "asked", run.output
        return run

    cases = {"ask": ask, "ask that waits": waiting, "note add": lambda: site.amem("note", "add", corpus.text())}
    seconds = medians({"python": lambda: site.python("-c", "pass"), **cases}, rounds)
    print(f"{CHECKPOINTS:,} checkpoints and 1,000 notes; python -c pass takes {seconds['python'] * 1000:.1f} ms")
    for name, target in (("ask", 10), ("ask that waits", 10), ("note add", 8)):
        report(name, seconds[name] / seconds["python"], target, detail=f"{seconds[name] * 1000:.0f} ms")


def pushing(scratch, programs, rounds):
    site, corpus = Site(scratch / "events", programs), Corpus()
    corpus.write(scratch / "notes.jsonl", 1_000)
    site.amem("import", scratch / "notes.jsonl")
    site.start_syncing(scratch / "events.git")

    def push():
        run = site.amem("push", f"The build failed: {corpus.question()}", "--topic", "topic.1", "--json")
        assert json.loads(run.output)["stage"] == 5, run.output
        return run

    for signal in ("acted", "read", "timeout", "dismissed_fast") * 2:
        site.amem("feedback", json.loads(push().output)["id"], signal)
    site.python(Path(__file__).parent / "benchlib" / "many_events.py", site.home, str(EVENTS))
    cases = {
        "push": (12, push),
        "hook session-start": (2.5, lambda: session_start(site)),
        "note add": (8, lambda: site.amem("note", "add", corpus.text())),
    }
    seconds = medians({"python": lambda: site.python("-c", "pass"), **{n: c for n, (_, c) in cases.items()}}, rounds)
    print(f"{EVENTS:,} events and 1,000 notes; python -c pass takes {seconds['python'] * 1000:.1f} ms")
    for name, (target, _) in cases.items():
        report(name, seconds[name] / seconds["python"], target, detail=f"{seconds[name] * 1000:.0f} ms")
    site.amem("config", "set", "routing.keep_days", "28")
    report("sweep of a day's events", site.amem("sweep").seconds, unit=" s")
    session_start(site)


def bulk(scratch, programs):
    Corpus().write(notes := scratch / "bulk.jsonl", BULK_SIZE)
    runs = {"import": [], "bare": [], "reindex": []}
    for number in range(BULK_ROUNDS):
        site = Site(scratch / f"bulk-{number}", programs)
        runs["import"].append(site.amem("import", notes))
        bare_index = Path(__file__).parent / "benchlib" / "bare_index.py"
        runs["bare"].append(site.python(bare_index, site.home, site.project / "bare.db"))
        runs["reindex"].append(site.amem("reindex"))
    seconds = {name: statistics.median(run.seconds for run in each) for name, each in runs.items()}
    print(f"{BULK_SIZE:,} notes in bulk; a bare parse, hash and FTS5 insert takes {seconds['bare']:.2f} s")
    report("reindex / bare", seconds["reindex"] / seconds["bare"], 3, detail=f"{seconds['reindex']:.2f} s")
    report("reindex, peak memory", max(run.megabytes for run in runs["reindex"]), 200, unit=" MB")
    report("import / reindex", seconds["import"] / seconds["reindex"], 3, detail=f"{seconds['import']:.2f} s")


def main():
    parts = ["commands", "ask", "push", "bulk", "sync"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--venv", type=Path, help="install into this environment, and keep it for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="amem-bench-") as folder:
        scratch = Path(folder)
        programs = install((options.venv or scratch / "venv").resolve())
        print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
        for size in options.sizes if "commands" in options.only else ():
            site, corpus = Site(scratch / str(size), programs), Corpus()
            corpus.write(scratch / "notes.jsonl", size)
            site.amem("import", scratch / "notes.jsonl")
            site.start_syncing(scratch / f"{size}.git")
            commands(site, corpus, size, options.rounds)
        if "ask" in options.only:
            asking(scratch, programs, options.rounds)
        if "push" in options.only:
            pushing(scratch, programs, options.rounds)
        if "bulk" in options.only:
            bulk(scratch, programs)
        if "sync" in options.only:
            sync.scaling(scratch, programs, options.rounds)
            sync.growth(scratch, programs)


if __name__ == "__main__":
    main()
