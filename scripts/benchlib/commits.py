"""git's history through real repositories: follow-ups found, how often the file hook would warn, and speed.

The data is that of followups.py. See docs/performance.md.
"""

import gzip
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import amem
from amem.knowledge.commits import file_warnings
from amem.knowledge.commits.cache import StoredCommit
from benchlib import repositories
from benchlib.followups import HITS, MEASURED, TARGETS
from benchlib.harness import environment

MANY = 40_000


def _seconds(commit):
    return int(datetime.fromisoformat(commit["at"]).timestamp())


def hits(commits, asked):
    """For the commit at each place, whether a search from its parent finds one that it follows."""
    with tempfile.TemporaryDirectory(prefix="amem-commits-") as folder:
        project, now = Path(folder, "project"), 0
        hashes = repositories.build(project, commits)
        refs = {name: commit["ref"] for name, commit in zip(hashes, commits, strict=True)}
        with amem.Memory.open(Path(folder, "home"), project, env=environment(), clock=lambda: now) as memory:
            for place in asked:
                commit, now = commits[place], _seconds(commits[place])
                subprocess.run(["git", "-C", project, "update-ref", "HEAD", hashes[place - 1]], check=True)
                found = memory.commits.search(commit["text"].partition("\n")[0], paths=commit["paths"], limit=HITS)
                yield any(refs[hit.ref] in commit["follows"] for hit in found)


def warnings(commits):
    """For each file of each commit: the warning, or None, that its author would have had on opening it."""
    changes = defaultdict(list)
    for key, commit in enumerate(commits):
        at, paths = _seconds(commit), commit["paths"]
        yield [(path, file_warnings.of_file(path, changes[path][:10], at)) for path in paths]
        for path in paths:
            changes[path].insert(0, StoredCommit(key, commit["ref"], at, False, len(paths), "", commit["text"], paths))


def speed(commits):
    """Of the commits repeated to make a long history."""
    dates = (datetime.fromtimestamp(time.time() - 7000 * left, UTC).isoformat() for left in range(MANY, 0, -1))
    many = [{**commits[place % len(commits)], "at": at} for place, at in enumerate(dates)]
    with tempfile.TemporaryDirectory(prefix="amem-commits-") as folder:
        project, home = Path(folder, "project"), Path(folder, "home")
        repositories.build(project, many)
        subprocess.run(["git", "-C", project, "remote", "add", "origin", "https://example.com/app.git"], check=True)

        def timed(*command):
            start, env = time.perf_counter(), environment(AMEM_HOME=home)
            subprocess.run(command, cwd=project, env=env, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - start

        def search(commit):
            paths = [f"--path={path}" for path in commit["paths"][:3]]
            return timed(
                sys.executable, "-m", "amem", "search", "--commits", *paths, "--", commit["text"].split("\n")[0]
            )

        def indexing():
            shutil.rmtree(home, ignore_errors=True)
            return search(many[0]) / timed("git", "log", "--name-only")

        print(f"{MANY:,} commits indexed: {statistics.median(indexing() for _ in range(3)):.2f}x git log (target 2)")
        ratios = [search(commit) / timed(sys.executable, "-c", "pass") for commit in many[::1000]]
        print(f"and searched: {statistics.median(ratios):.1f}x python -c pass (target 10)")


def run(data_folder, report, which=MEASURED):
    everything = []
    for path in sorted(Path(data_folder).glob("commits-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            commits = [json.loads(line) for line in lines]
        name = path.name.removeprefix("commits-").removesuffix(".jsonl.gz")
        if asked := [place for place, commit in enumerate(commits) if commit.get("follows")][which]:
            report(f"commits: follow-up hit@{HITS}, {name}", [*hits(commits, asked)], TARGETS.get(name))
        warned = [[warning is not None for _, warning in files] for files in warnings(commits)]
        report(f"commits: files with a warning, {name}", [each for files in warned for each in files], None)
        report(f"commits: changes with a warning, {name}", [*map(any, warned)], None)
        everything += commits
    speed(everything)
