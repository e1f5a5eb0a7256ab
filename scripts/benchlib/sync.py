"""What a sync costs as the log grows, what encryption adds, and what the repositories weigh after many."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchlib.harness import Site, medians, on_disk, report

SMALL, LARGE = 1_000, 100_000
WRITERS = 3
MANY_SYNCS = 1_000
PULL_ROUNDS = 3
MANY_PROJECTS, MANY_WRITERS = 300, 500
FIRST_SYNC_NOTES = 300_000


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


def _script(site, *arguments):
    site.env["PYTHONPATH"] = os.fspath(Path(__file__).parents[1])
    try:
        return site.python("-m", *map(str, arguments))
    finally:
        del site.env["PYTHONPATH"]


def _crowded(folder, programs, corpus, projects, writers, *, encrypted):
    """Two machines that have joined a remote with this many writers. The second has worked in all its projects."""
    first, sender, receiver = (Site(folder / name, programs) for name in ("first", "sender", "receiver"))
    corpus().write(notes := folder / "notes.jsonl", 4 * MANY_WRITERS)
    first.run("git", "init", "--quiet", "--bare", remote := folder / "remote.git")
    first.amem("sync", "init", remote, *["--encrypt"] * encrypted)
    _script(first, "benchlib.many_writers", "write", projects, writers, notes)
    key = _key(first) if encrypted else b""
    sender.amem("sync", "init", remote, stdin=key)
    sender.amem("sync")
    joining = receiver.amem("sync", "init", remote, stdin=key).seconds + receiver.amem("sync").seconds
    _script(receiver, "benchlib.many_writers", "visit", projects)
    return sender, receiver, joining


def many_writers(scratch, programs, rounds, corpus, *, encrypted=False):
    kind, cases, joining = "encrypted" if encrypted else "plain", {}, {}
    texts = corpus(seed=WRITERS + 1)
    for projects, writers in ((1, 1), (MANY_PROJECTS, MANY_WRITERS)):
        folder = scratch / f"writers-{writers}-{kind}"
        sender, receiver, joining[writers] = _crowded(folder, programs, corpus, projects, writers, encrypted=encrypted)
        event = json.dumps({"cwd": str(receiver.project), "source": "startup"}).encode()
        cases |= _cases(writers, sender, receiver, corpus(seed=WRITERS))
        cases["hook session-start", writers] = partial(receiver.amem, "hook", "session-start", stdin=event)
        writer = Site(folder / "writer", programs)  # a third, whose notes are never sent
        writer.amem("sync", "init", folder / "remote.git", stdin=_key(sender) if encrypted else b"")
        writer.amem("sync")
        cases["note add", writers] = lambda site=writer: site.amem("note", "add", texts.text())
    seconds = medians(cases, rounds) | {("joining", writers): took for writers, took in joining.items()}
    print(f"With {MANY_PROJECTS} projects and {MANY_WRITERS} writers / with one of each, {kind}")
    for name in dict.fromkeys(name for name, _ in seconds):
        many, one = seconds[name, MANY_WRITERS], seconds[name, 1]
        report(
            name, many / one, 3 if name == "nothing to do" else None, detail=f"{many * 1000:.0f} / {one * 1000:.0f} ms"
        )


def _descendants_megabytes(process):
    """The resident memory of a process's children and theirs, added up. 0 where there is no /proc."""
    total = 0
    for children in Path(f"/proc/{process}/task").glob("*/children"):
        for child in children.read_text().split():
            pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
            total += pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + _descendants_megabytes(child)
    return total


def _with_peak_of_all(call):
    """Run a command. Its megabytes become those of amem and git together, sampled, if that is more."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while wait([running], timeout=0.02).not_done:
            with suppress(OSError):  # one of them has just ended
                peak = max(peak, _descendants_megabytes(os.getpid()))
    return running.result()._replace(megabytes=max(peak, running.result().megabytes))


def first_syncs(scratch, programs, corpus, size):
    site = Site(scratch / f"first-{size}", programs)
    corpus().write(notes := scratch / "first.jsonl", size)
    site.amem("import", notes)
    print(f"Peak memory of amem and git together, at {size:,} notes")
    for kind, options in (("plain", []), ("encrypted", ["--encrypt"])):
        shutil.rmtree(site.home / "sync.git", ignore_errors=True)
        site.run("git", "init", "--quiet", "--bare", remote := scratch / f"first-{size}-{kind}.git")
        site.amem("sync", "init", remote, *options)
        push = _with_peak_of_all(partial(site.amem, "--json", "sync"))
        report(f"first push, {kind}", push.megabytes, 200, unit=" MB", detail=f"{push.seconds:.1f} s")
        new, key = Site(scratch / "first-new", programs), _key(site) if options else b""
        fetch = _with_peak_of_all(partial(new.amem, "sync", "init", remote, stdin=key))
        pull = _with_peak_of_all(partial(_sync, new, received=json.loads(push.output)["sent"]))
        seconds = fetch.seconds + pull.seconds
        report(f"first pull, {kind}", max(fetch.megabytes, pull.megabytes), unit=" MB", detail=f"{seconds:.1f} s")
        shutil.rmtree(scratch / "first-new")


def growth(scratch, programs, *, encrypted=False):
    kind = "encrypted" if encrypted else "plain"
    site, remote = Site(scratch / f"growth-{kind}", programs), scratch / f"growth-{kind}.git"
    site.start_syncing(remote, *["--encrypt"] * encrypted)
    sizes = json.loads(_script(site, "benchlib.many_syncs", MANY_SYNCS).output)
    print(f"On disk over {MANY_SYNCS:,} {kind} one-note syncs; the log ends at {sizes['log'] / 1e6:.2f} MB")
    target = 3 if encrypted else round(max(3 * sizes["log"] / 1e6, 2), 2)
    for name in ("final", "peak"):
        report(f"sync.git, {name}", sizes[name] / 1e6, target, unit=" MB")
    report("the remote, as pushed", on_disk(remote) / 1e6, unit=" MB")
    site.run("git", "-C", remote, "gc", "--quiet", "--prune=now")
    report("the remote, after git gc", on_disk(remote) / 1e6, target, unit=" MB")
