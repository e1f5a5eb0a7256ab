"""What a sync costs as the log grows, and what sync.git weighs after many."""

import json
import os
from pathlib import Path

from benchlib.corpus import Corpus
from benchlib.harness import Site, medians, report

SMALL, LARGE = 1_000, 100_000
WRITERS = 3
MANY_SYNCS = 1_000


def _writers(folder, programs, size):
    """Set up machines that share `size` notes. Returns them, and the seconds that the very first push took."""
    sites, pushes = [Site(folder / str(number), programs) for number in range(WRITERS)], []
    for number, site in enumerate(sites):
        Corpus(seed=number).write(folder / "notes.jsonl", (size + number) // WRITERS)
        site.amem("import", folder / "notes.jsonl")
        pushes.append(site.start_syncing(folder / "remote.git").seconds)
    for site in sites[:-1]:
        site.amem("sync")
    return sites, pushes[0]


def _sync(site, *, sent=0, received=0):
    run = site.amem("--json", "sync")
    status = json.loads(run.output)
    assert (status["sent"], status["received"]) == (sent, received), status
    return run


def _cases(size, sender, receiver):
    corpus = Corpus(seed=WRITERS)

    def send():
        sender.amem("note", "add", corpus.text())
        return _sync(sender, sent=1)

    return {
        ("sending one note", size): send,
        ("receiving one note", size): lambda: _sync(receiver, received=1),
        ("nothing to do", size): lambda: _sync(receiver),
    }


def scaling(scratch, programs, rounds):
    cases = {}
    for size in (SMALL, LARGE):
        (sender, receiver, _), first_push = _writers(scratch / f"sync-{size}", programs, size)
        cases |= _cases(size, sender, receiver)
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


def growth(scratch, programs):
    site = Site(scratch / "sync-growth", programs)
    site.start_syncing(scratch / "sync-growth.git")
    site.env["PYTHONPATH"] = os.fspath(Path(__file__).parents[1])
    sizes = json.loads(site.python("-m", "benchlib.many_syncs", str(MANY_SYNCS)).output)
    print(f"sync.git on disk over {MANY_SYNCS:,} one-note syncs; the log ends at {sizes['log'] / 1e6:.2f} MB")
    for name in ("final", "peak"):
        report(name, sizes[name] / 1e6, round(max(3 * sizes["log"] / 1e6, 2), 2), unit=" MB")
