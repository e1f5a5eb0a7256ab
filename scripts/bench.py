#!/usr/bin/env python3
"""Times whole processes of an installed amem, as ratios within one run. See docs/performance.md."""

import argparse
import fcntl
import json
import os
import platform
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import previous_release
from benchlib import cold_starts, long_chains, recurring_failure, sync
from benchlib.comparison import compare
from benchlib.corpus import CommitCorpus, Corpus
from benchlib.harness import CHECKOUT, Site, install, medians, report

BULK_SIZE = 100_000
BULK_ROUNDS = 5
CHECKPOINTS = 10_000
EVENTS = 100_000
MILLION = 1_000_000


class Build(NamedTuple):
    programs: Path
    # The build's source tree. Its own scripts fill its homes, since they import its modules.
    source: Path
    scratch: Path
    # Makes a source of notes and queries, from a seed if one is given.
    corpus: Callable

    def site(self, name, notes):
        """Create a scratch machine. Every build gets the same notes, and then the same queries."""
        site, corpus = Site(self.scratch / name, self.programs), self.corpus()
        corpus.write(self.scratch / "notes.jsonl", notes)
        site.amem("import", self.scratch / "notes.jsonl")
        site.start_syncing(self.scratch / f"{name}.git")
        return site, corpus

    def script(self, name):
        return self.source / "scripts" / "benchlib" / name


class HotPaths(NamedTuple):
    title: str
    site: Site
    # By name: the target as a multiple of `python -c pass`, and the call.
    cases: dict

    def calls(self):
        return {name: call for name, (_, call) in self.cases.items()}


def session_start(site):
    event = {"cwd": str(site.project), "hook_event_name": "SessionStart", "source": "startup"}
    run = site.amem("hook", "session-start", stdin=json.dumps(event).encode())
    assert b"## Preferences" in run.output, run.output
    return run


def mid_session(site, name, **fields):
    """Run a hook in a new session each time, so that it always has something to say and to record."""
    event = {"cwd": str(site.project), "session_id": os.urandom(8).hex(), **fields}
    return site.amem("hook", name, stdin=json.dumps(event).encode())


def spread_over_spaces(site, corpus, notes):
    """The project's notes move to an encrypted space. Another space, and `personal`, each get half as many."""
    for name, pattern, options in (("work", "example.com/you/*", ["--encrypt"]), ("client", "example.org/*", [])):
        site.run("git", "init", "--quiet", "--bare", remote := site.home.parent / f"{name}.git")
        site.amem("space", "add", name, "--match", pattern, "--remote", remote, *options)
    site.amem("space", "move", "work", "--yes")
    for origin in ("https://example.org/client/app.git", "https://example.net/me/app.git"):
        site.run("git", "init", "--quiet", checkout := site.home.parent / origin.split("/")[-2])
        site.run("git", "-C", checkout, "remote", "add", "origin", origin)
        corpus.write(more := site.home.parent / "more.jsonl", notes // 2)
        site.run("env", "--chdir", checkout, site.programs / "amem", "import", more)
    site.amem("sync")
    assert all(space["projects"] for space in json.loads(site.amem("space", "--json").output))


def everyday(site, queries, notes):
    return {
        "note add": lambda: site.amem("note", "add", notes.text()),
        "hook session-start": lambda: session_start(site),
        "hook file": lambda: mid_session(site, "file", tool_input={"file_path": queries.path()}),
        "hook prompt": lambda: mid_session(site, "prompt", prompt=queries.question()),
        "search": lambda: site.amem("search", queries.question()),
        "brief": lambda: site.amem("brief"),
        "brief --for --path": lambda: site.amem("brief", "--for", queries.question(), "--path", queries.path()),
    }


def with_targets(calls, targets):
    return {name: (targets.get(name), call) for name, call in calls.items()}


def commands(build, size, spaces=False):
    site, corpus = build.site(f"{size}{'-spaces' * spaces}", size // 2 if spaces else size)
    if spaces:
        spread_over_spaces(site, corpus, size // 2)
    reading = 10 if size > 10_000 else 8
    targets = {"note add": 8, "hook session-start": 2.5}
    targets |= dict.fromkeys(("search", "brief", "brief --for --path"), reading)
    if size <= 10_000:
        targets |= {"hook file": 3.5, "hook prompt": 5}
    cases = with_targets(everyday(site, corpus, corpus), targets)
    return HotPaths(f"{size:,} notes{' in three spaces' * spaces}", site, cases)


def million(build, kept):
    """A home in the folder `kept` is built once, which takes minutes, and is then used again."""
    folder = kept or build.scratch / "million"
    site, built = Site(folder, build.programs), folder / "built"
    if not built.exists():
        if site.home.exists():
            sys.exit(f"{folder} holds an unfinished home. Delete the folder, and run this again.")
        corpus, notes = build.corpus(), folder / "notes.jsonl"
        corpus.write(notes, 1_000)
        site.amem("import", notes)
        corpus.write(notes, MILLION - 1_000, preferences=0)
        site.python(build.script("many_notes.py"), site.home, notes)
        notes.unlink()
        site.start_syncing(folder / "remote.git")
        built.touch()
    site.amem("brief")  # which rebuilds the index if its layout has changed
    site.amem("sweep")  # or one would be due, and run beside the timed commands
    segments = len([*site.home.glob("log/*/*.jsonl")])
    # A new seed, since a note that an earlier run added would not be stored again.
    cases = everyday(site, build.corpus(), build.corpus(seed=time.time_ns()))
    cases |= {"list": lambda: site.amem("list"), "status": lambda: site.amem("status")}
    targets = {"hook session-start": 2.2, "note add": 7, "search": 8}
    return HotPaths(f"{MILLION:,} notes in {segments} segments", site, with_targets(cases, targets))


def starting_cold(build, size):
    site, corpus = build.site("cold", size - cold_starts.ANCHORS)
    cold_starts.build(site, corpus)
    site.amem("sync")
    other = Site(build.scratch / "cold-other", build.programs)
    other.amem("sync", "init", build.scratch / "cold.git")
    other.amem("sync")

    def after(event, *arguments):
        def timed():
            event(site, *arguments)
            run = session_start(site)
            cold_starts.wait_for_background(site)
            return run

        return 8, timed

    cases = {
        "session after switching to main": after(cold_starts.switch_to, "main"),
        "the same, to a branch of 55 files": after(cold_starts.switch_to, "feature"),
        "session after a sync with rows": after(cold_starts.bring_a_row, other, corpus),
        "session after a day": after(cold_starts.pass_a_day),
    }
    return HotPaths(f"{size:,} notes, {cold_starts.ANCHORS:,} of them anchored", site, cases)


def failing(build, size):
    site, _ = build.site(f"failures-{size}", size)
    recurring_failure.write(transcripts := site.home.parent / "transcripts", site.project)
    site.amem("learn", "on", "--auto")
    site.amem("learn", "from", transcripts)

    def known():
        run = mid_session(site, "failure", error=recurring_failure.output(7))
        assert b"It was overcome" in run.output, run.output
        return run

    def stop():
        """With no job at work, so that it has to start one."""
        turn = {"transcript_path": str(next(transcripts.glob("*.jsonl"))), "last_assistant_message": "Done."}
        run = mid_session(site, "stop", **turn)
        while any((site.home / "to-learn").iterdir()):
            time.sleep(0.05)
        with open(site.home / "locks" / "learn.worker") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
        time.sleep(0.1)  # for the job to exit
        return run

    cases = {
        "hook stop": (3.5, stop),
        "hook failure": (5, known),
        "hook failure, unknown": (5, lambda: mid_session(site, "failure", error="fatal: not a git repository")),
        "hook failure, a success": (None, lambda: mid_session(site, "failure", tool_response={"llmContent": "ok"})),
    }
    return HotPaths(f"{size:,} notes and {recurring_failure.FAILURES} on failures", site, cases)


def asking(build, count):
    site, corpus = build.site("checkpoints", 1_000)
    project = json.loads(site.amem("list", "--limit", "1", "--json").output)[0]["project"]
    site.python(build.script("many_checkpoints.py"), site.home, project, str(count))
    assert len(json.loads(site.amem("decisions", "--limit", "0", "--json").output)) == count

    def ask():
        question = f"Which library should parse the dates in format {os.urandom(4).hex()}?"
        run = site.amem("ask", question, "--option", "dateutil", "--option", "arrow", "--recommend", "arrow")
        assert b"decided" in run.output, run.output
        return run

    def waiting():
        run = site.amem("ask", f"Which name should the release {os.urandom(4).hex()} have?", "--for-person", "--json")
        assert json.loads(run.output)["status"] == "asked", run.output
        return run

    cases = {
        "ask": (10, ask),
        "ask that waits": (10, waiting),
        "note add": (8, lambda: site.amem("note", "add", corpus.text())),
    }
    return HotPaths(f"{count:,} checkpoints and 1,000 notes", site, cases)


def pushing(build, count):
    site, corpus = build.site("events", 1_000)

    def push():
        run = site.amem("push", f"The build failed: {corpus.question()}", "--topic", "topic.1", "--json")
        assert json.loads(run.output)["stage"] == 5, run.output
        return run

    for signal in ("acted", "read", "timeout", "dismissed_fast") * 2:
        site.amem("feedback", json.loads(push().output)["id"], signal)
    site.python(build.script("many_events.py"), site.home, str(count))
    cases = {
        "push": (12, push),
        "hook session-start": (2.5, lambda: session_start(site)),
        "note add": (8, lambda: site.amem("note", "add", corpus.text())),
    }
    return HotPaths(f"{count:,} events and 1,000 notes", site, cases)


def against_targets(paths, rounds):
    seconds = medians({"python": lambda: paths.site.python("-c", "pass"), **paths.calls()}, rounds)
    print(f"{paths.title}; python -c pass takes {seconds['python'] * 1000:.1f} ms")
    for name, (target, _) in paths.cases.items():
        report(name, seconds[name] / seconds["python"], target, detail=f"{seconds[name] * 1000:.0f} ms")


def against_release(scratch, setups, rounds, corpus):
    """Compare this checkout with the last release.

    Both are installed afresh, under paths of the same length, so that only the code differs.
    """
    commit = previous_release.RELEASES[-1]
    try:
        previous_release.install(scratch / "release", commit)
    except previous_release.InstallError as error:
        sys.exit(str(error))
    builds = [
        Build(install(scratch / name / "venv", source=source), source, scratch / name, corpus)
        for name, source in (("old", scratch / "release"), ("new", CHECKOUT))
    ]
    print(f"The checkout against the release at {commit[:7]}")
    slower = []
    for setup in setups:
        old, new = map(setup, builds)
        print(new.title)
        slower += [f"{name} ({new.title})" for name in compare(old.calls(), new.calls(), rounds)]
    if slower:
        sys.exit(f"Slower than the release: {', '.join(slower)}")


def sweeping(site):
    site.amem("config", "set", "routing.keep_days", "28")
    report("sweep of a day's events", site.amem("sweep").seconds, unit=" s")
    session_start(site)


def bulk(scratch, programs, corpus):
    corpus().write(notes := scratch / "bulk.jsonl", BULK_SIZE)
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
    parts = ["commands", "spaces", "cold", "failure", "ask", "push", "bulk", "chain", "sync", "encryption"]
    parts += ["writers", "first-sync"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--checkpoints", type=int, default=CHECKPOINTS)
    parser.add_argument("--first-sync-notes", type=int, default=sync.FIRST_SYNC_NOTES)
    parser.add_argument("--events", type=int, default=EVENTS)
    parser.add_argument("--text", type=Path, metavar="FOLDER", help="take real text from its commits-*.jsonl.gz")
    parser.add_argument(
        "--million",
        nargs="?",
        const="",
        metavar="FOLDER",
        help="time commands at a million notes, and no other part unless --only names it; keep that home in FOLDER",
    )
    builds = parser.add_mutually_exclusive_group()
    builds.add_argument("--venv", type=Path, help="install into this environment, and keep it for the next run")
    builds.add_argument(
        "--against-release",
        action="store_true",
        help="time commands, ask and push in turns with the last release, and fail if one is slower",
    )
    options = parser.parse_args()
    options.only = options.only or (parts if options.million is None else [])
    corpus = partial(CommitCorpus, options.text) if options.text else Corpus
    setups = [partial(commands, size=size) for size in options.sizes if "commands" in options.only]
    setups += [partial(asking, count=options.checkpoints)] * ("ask" in options.only)
    setups += [partial(pushing, count=options.events)] * ("push" in options.only)
    if options.against_release and not setups:
        parser.error("--against-release compares only commands, ask and push")
    if "failure" in options.only and not options.against_release:  # release 0.1.0 has no such hook
        setups += [partial(failing, size=size) for size in options.sizes]
    if "cold" in options.only and not options.against_release:
        setups.append(partial(starting_cold, size=max(*options.sizes, 2 * cold_starts.ANCHORS)))
    if "spaces" in options.only and not options.against_release:
        setups += [partial(commands, size=size, spaces=True) for size in options.sizes]
    if options.million is not None and not options.against_release:
        setups.append(partial(million, kept=options.million and Path(options.million).resolve()))
    with tempfile.TemporaryDirectory(prefix="amem-bench-") as folder:
        scratch = Path(folder)
        print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
        if options.against_release:
            against_release(scratch, setups, options.rounds, corpus)
            return
        programs = install((options.venv or scratch / "venv").resolve())
        for setup in setups:
            against_targets(paths := setup(Build(programs, CHECKOUT, scratch, corpus)), options.rounds)
            if setup.func is pushing:
                sweeping(paths.site)
        if "bulk" in options.only:
            bulk(scratch, programs, corpus)
        if "chain" in options.only:
            long_chains.scaling(scratch, programs)
        if "sync" in options.only:
            sync.scaling(scratch, programs, options.rounds, corpus)
            sync.growth(scratch, programs)
        if "encryption" in options.only:
            sync.encryption(scratch, programs, options.rounds, corpus)
            sync.growth(scratch, programs, encrypted=True)
        for encrypted in (False, True) if "writers" in options.only else ():
            sync.many_writers(scratch, programs, options.rounds, corpus, encrypted=encrypted)
        if "first-sync" in options.only:
            sync.first_syncs(scratch, programs, corpus, options.first_sync_notes)


if __name__ == "__main__":
    main()
