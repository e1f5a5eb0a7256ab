"""What a sync costs as the log grows, what encryption adds, and what the repositories weigh after many."""

import json
import os
import shutil
from functools import partial
from pathlib import Path

from benchlib.harness import Site, medians, on_disk, report

SMALL, LARGE = 1_000, 100_000
WRITERS = 3
MANY_SYNCS = 1_000
PULL_ROUNDS = 3


def _key(site):
    return site.amem("space", "key", "personal").output


def _writers(folder, programs, size, corpus, *, encrypted=False):
    """Set up machines that share `size` notes. Returns them, and the seconds that the very first push took."""
    sites, pushes = [Site(folder / str(number), programs) for number in range(WRITERS)], []
    for number, site in enumerate(sites):
        corpus(seed=number).write(folder / "notes.jsonl", (size + number) // WRITERS)
        site.amem("import", folder / "notes.jsonl")
        key = _key(sites[0]) if encrypted and number else b""
        pushes.append(site.start_syncing(folder / "remote.git", *["--encrypt"] * encrypted, stdin=key).seconds)
    for site in sites[:-1]:
        site.amem("sync")
    return sites, pushes[0]


def _sync(site, *, sent=0, received=0):
    run = site.amem("--json", "sync")
    status = json.loads(run.output)
    assert (status["sent"], status["received"]) == (sent, received), status
    return run


def _cases(label, sender, receiver, corpus):
    def send():
        sender.amem("note", "add", corpus.text())
        return _sync(sender, sent=1)

    return {
        ("sending one note", label): send,
        ("receiving one note", label): lambda: _sync(receiver, received=1),
        ("nothing to do", label): lambda: _sync(receiver),
    }


def scaling(scratch, programs, rounds, corpus):
    cases = {}
    for size in (SMALL, LARGE):
        (sender, receiver, _), first_push = _writers(scratch / f"sync-{size}", programs, size, corpus)
        cases |= _cases(size, sender, receiver, corpus(seed=WRITERS))
        writer = json.loads((sender.home / "machine.json").read_text())["writer"]
        open_segment = max((sender.home / "log" / writer).iterdir()).stat().st_size
        print(
            f"{size:,} notes over {WRITERS} writers: one's first push takes {first_push:.2f} s, "
            f"and its open segment is {open_segment / 1e3:.0f} kB"
        )
    seconds = medians(cases, rounds)
    print(f"A sync at {LARGE:,} notes / at {SMALL:,}")
    for name in ("nothing to do", "sending one note", "receiving one note"):
        large, small = seconds[name, LARGE], seconds[name, SMALL]
        report(name, large / small, 1.5, detail=f"{large * 1000:.0f} / {small * 1000:.0f} ms")


def _first_pull(folder, programs, key):
    shutil.rmtree(folder / "new", ignore_errors=True)
    site = Site(folder / "new", programs)
    joined = site.amem("sync", "init", folder / "remote.git", stdin=key)  # which does the fetch
    pulled = _sync(site, received=LARGE)
    return pulled._replace(seconds=joined.seconds + pulled.seconds)


def encryption(scratch, programs, rounds, corpus):
    cases, pulls = {}, {}
    for encrypted in (False, True):
        folder = scratch / f"sync-{'encrypted' if encrypted else 'plain'}"
        (sender, receiver, _), _ = _writers(folder, programs, LARGE, corpus, encrypted=encrypted)
        cases |= _cases(encrypted, sender, receiver, corpus(seed=WRITERS))
        pulls["first pull", encrypted] = partial(_first_pull, folder, programs, _key(sender) if encrypted else b"")
    seconds = medians(pulls, min(rounds, PULL_ROUNDS)) | medians(cases, rounds)
    print(f"An encrypted sync / a plain one, at {LARGE:,} notes")
    for name in ("nothing to do", "sending one note", "receiving one note", "first pull"):
        sealed, plain = seconds[name, True], seconds[name, False]
        report(name, sealed / plain, 1.5, detail=f"{sealed * 1000:.0f} / {plain * 1000:.0f} ms")


def growth(scratch, programs, *, encrypted=False):
    kind = "encrypted" if encrypted else "plain"
    site, remote = Site(scratch / f"growth-{kind}", programs), scratch / f"growth-{kind}.git"
    site.start_syncing(remote, *["--encrypt"] * encrypted)
    site.env["PYTHONPATH"] = os.fspath(Path(__file__).parents[1])
    sizes = json.loads(site.python("-m", "benchlib.many_syncs", str(MANY_SYNCS)).output)
    print(f"On disk over {MANY_SYNCS:,} {kind} one-note syncs; the log ends at {sizes['log'] / 1e6:.2f} MB")
    target = 3 if encrypted else round(max(3 * sizes["log"] / 1e6, 2), 2)
    for name in ("final", "peak"):
        report(f"sync.git, {name}", sizes[name] / 1e6, target, unit=" MB")
    report("the remote, as pushed", on_disk(remote) / 1e6, unit=" MB")
    site.run("git", "-C", remote, "gc", "--quiet", "--prune=now")
    report("the remote, after git gc", on_disk(remote) / 1e6, target, unit=" MB")
