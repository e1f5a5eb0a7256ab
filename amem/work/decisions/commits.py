"""The commits that a change of direction touches. Git is only ever read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from amem.base.git import command
from amem.work.decisions.fold import State
from amem.work.decisions.vocabulary import PREFIX

_MOST = 50


@dataclass
class Commit:
    id: str
    subject: str
    # `revert`: recorded as following from the checkpoint. `check`: made since, in the files that it is about.
    action: Literal["revert", "check"]


def _log(root: str, env: Mapping[str, str], *arguments: str) -> dict[str, str]:
    options = ("--literal-pathspecs", "log", "--no-show-signature", "--no-merges", f"-{_MOST}", "--format=%H %s")
    lines = (command.ask(root, env, *options, *arguments) or "").split("\n")
    return {commit: subject for commit, _, subject in (line.partition(" ") for line in lines if line)}


def following(root: str, env: Mapping[str, str], states: Sequence[State], refs: Sequence[str]) -> list[Commit]:
    """`states` are the checkpoint and those that followed from it; `refs` come from their notes and tasks."""
    named = [f"--grep={PREFIX}{ask_id[:8]}" for state in states for ask_id in state.ask_ids]
    reverts = _log(root, env, "--branches", "HEAD", "--fixed-strings", "--regexp-ignore-case", *named, "--")
    for ref in sorted({ref for ref in refs if re.fullmatch("[0-9a-f]{7,64}", ref)})[:_MOST]:
        reverts |= _log(root, env, "--no-walk", ref, "--")
    inputs, asked_at = states[0].inputs, states[0].asks[0]["at"]
    start = inputs.get("commit", "")
    is_here = re.fullmatch("[0-9a-f]{40,64}", start) and command.ask(root, env, "cat-file", "-t", start) == "commit"
    since = [f"{start}..HEAD"] if is_here else [f"--since={asked_at}", "HEAD"]
    paths = [path for path in inputs.get("paths", []) if path.isprintable() and not path.startswith(("/", ".."))]
    checks = _log(root, env, *since, "--", *paths)
    return [
        *(Commit(commit, subject, "revert") for commit, subject in reverts.items()),
        *(Commit(commit, subject, "check") for commit, subject in checks.items() if commit not in reverts),
    ]
