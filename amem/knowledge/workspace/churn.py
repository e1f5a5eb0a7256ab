"""Which files git tracks, and which the recent commits changed."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from amem.base import files
from amem.base.git import command
from amem.base.git.repository import Repository
from amem.errors import SyncError
from amem.knowledge.workspace.model import HistoryRead

MAX_COMMITS = 5000
# The repository's settings must neither start a program nor change what is printed.
_LOG = (
    "-c", "log.showSignature=false", "-c", "log.showRoot=true", "-c", "core.fsmonitor=false", "log", "-z",
    "--no-merges", "--no-renames", "--no-color", "--name-only", "--ignore-missing", "--format=/%H",
)  # fmt: skip


class Churn(NamedTuple):
    # The paths of each commit.
    commits: list[list[str]]
    history: HistoryRead


def tracked(root: str, env: Mapping[str, str], *patterns: str) -> list[str]:
    listing = command.ask(root, env, "-c", "core.fsmonitor=false", "ls-files", "-z", "--", *patterns) or ""
    return [path for path in listing.split("\0") if path]


def read(repository: Repository, env: Mapping[str, str], since: int) -> Churn:
    period = [f"--max-age={since}"] if since > 0 else []
    arguments = [*_LOG, f"--max-count={MAX_COMMITS + 1}", *period, "HEAD", "--"]
    try:
        result = command.run(arguments, {**env, "GIT_NO_LAZY_FETCH": "1"}, cwd=repository.root)
    except SyncError:
        return Churn([], "unreadable")
    if not (result.stdout or repository.commit() or repository.uses_reftable):
        return Churn([], "none")
    if result.returncode:
        return Churn([], "unreadable")
    commits: dict[str, list[str]] = {}
    paths: list[str] = []
    for entry in result.stdout.decode(errors="replace").split("\0"):
        if entry.startswith("/"):  # as no path does
            paths = commits[entry[1:]] = []
        elif entry:
            paths.append(entry if paths else entry.removeprefix("\n"))
    if len(commits) > MAX_COMMITS:
        return Churn([*commits.values()][:MAX_COMMITS], "limited")
    # Where a shallow clone's history ends, a commit seems to add every file.
    cut = set(files.read(os.path.join(repository.common_dir, "shallow")).decode(errors="replace").split())
    kept = [paths for commit, paths in commits.items() if commit not in cut]
    return Churn(kept, "complete" if len(kept) == len(commits) else "shallow")
