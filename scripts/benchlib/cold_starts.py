"""A home with anchored notes in a real repository, and the everyday events that leave its prebuilt brief outdated."""

import fcntl
import json
import random
import time

ANCHORS = 5_000
_FOLDERS, _FILES_EACH, _FUNCTIONS = 30, 40, 40
_EDITED, _DELETED, _RENAMED = 40, 10, 5


def _git(site, *arguments):
    site.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments)


def _source(corpus):
    bodies = (corpus.words(4, 4) for _ in range(_FUNCTIONS))
    return "".join(f"def {a}_{b}({c}):\n    return {d}({c}, {n})\n\n\n" for n, (a, b, c, d) in enumerate(bodies))


def build(site, corpus):
    """Commit 1,200 files, anchor notes to them, half by span, and edit, delete and rename some on a branch."""
    rng = random.Random(1)
    paths = [f"app/part{folder}/file{file}.py" for folder in range(_FOLDERS) for file in range(_FILES_EACH)]
    for path in paths:
        (site.project / path).parent.mkdir(parents=True, exist_ok=True)
        (site.project / path).write_text(_source(corpus))
    _git(site, "switch", "--quiet", "--create", "main")
    _git(site, "add", ".")
    _git(site, "commit", "--quiet", "--message", "Start")
    notes = [{"text": corpus.text(), "paths": [rng.choice(paths) + ":5-10" * (n % 2)]} for n in range(ANCHORS)]
    adding = """import amem, json, sys
with amem.Memory.open().without_upkeep() as memory:
    for note in json.load(sys.stdin):
        memory.notes.add(**note)"""
    site.run(site.programs / "python", "-c", adding, stdin=json.dumps(notes).encode())
    _git(site, "switch", "--quiet", "--create", "feature")
    changed = [site.project / path for path in rng.sample(paths, _EDITED + _DELETED + _RENAMED)]
    for path in changed[:_EDITED]:
        path.write_text(path.read_text().replace(", 1)", ", 100)") + _source(corpus))
    for path in changed[_EDITED:-_RENAMED]:
        path.unlink()
    for path in changed[-_RENAMED:]:
        path.rename(path.with_stem(f"{path.stem}_renamed"))
    _git(site, "add", "--all")
    _git(site, "commit", "--quiet", "--message", "Change")


def wait_for_background(site):
    locks = site.home / "locks"
    while any(locks.glob("*.wanted")):
        time.sleep(0.05)
    for path in locks.glob("*.worker"):
        with open(path) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
    time.sleep(0.1)  # for the job to exit


def switch_to(site, branch):
    """By way of the other branch, with a session there."""
    _git(site, "switch", "--quiet", "main" if branch == "feature" else "feature")
    site.amem("hook", "session-start", stdin=json.dumps({"cwd": str(site.project)}).encode())
    wait_for_background(site)
    _git(site, "switch", "--quiet", branch)


def bring_a_row(site, other, corpus):
    """The sync runs outside the checkout, as the background job does."""
    other.amem("note", "add", corpus.text())
    other.amem("sync")
    site.run("env", "--chdir", site.home, site.programs / "amem", "sync")


def pass_a_day(site):
    for path in site.home.glob("briefs/*/brief-*.json"):
        path.write_text(json.dumps({**json.loads(path.read_text()), "expires": time.time()}))
