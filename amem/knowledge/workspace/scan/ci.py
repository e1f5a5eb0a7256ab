"""The commands that CI runs."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from amem.knowledge.workspace.scan.facts import Fact, Manifest, listed, table

_SHOWN = 8
_SCRIPT_DEPTH = 3
_CHECKING_EVENTS = ("push", "pull_request", "pull_request_target", "merge_group", "workflow_call")
_PLUMBING = re.compile(r"(?:echo|printf|export|set|mkdir|cat|ls|sudo|apt|apt-get|apk|git config)\b|#")
# Scripts with control flow are skipped: one of their lines means nothing, or misleads, without the others.
_CONTROL_FLOW = re.compile(r"(?m)^\s*(?:if|for|foreach|while|until|case|function)\b|<<|\{\s*$")


class _Loader(yaml.BaseLoader):
    """A YAML loader that builds only strings, lists and mappings, whatever the tags, and keeps `on` a string."""


_Loader.add_constructor("!reference", lambda *_: [])


def _document(manifest: Manifest) -> dict[str, Any]:
    try:
        documents = [document for document in yaml.load_all(manifest.text(), _Loader) if document]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else "") from None
    if documents and not isinstance(documents[-1], dict):
        raise ValueError("not a mapping")
    return documents[-1] if documents else {}  # GitLab allows a header before it


def _commands(manifest: Manifest, job: str, script: str, folder: object = None) -> Iterator[str]:
    if _CONTROL_FLOW.search(script):
        return
    place = f"cd {folder} && " if isinstance(folder, str) and folder.strip("./") else ""
    for line in map(str.strip, script.replace("\\\n", " ").split("\n")):
        command = line and manifest.command(place + line, f"the job {job}")
        if command and not _PLUMBING.match(line):
            yield command


def _fact(subject: str, commands: Iterable[str]) -> Iterator[Fact]:
    if distinct := list(dict.fromkeys(commands)):
        more = " and more" if len(distinct) > _SHOWN else ""
        yield Fact("commands", f"{subject} runs {listed(distinct[:_SHOWN])}{more}.")


def _steps(manifest: Manifest, workflow: dict[str, Any]) -> Iterator[str]:
    for name, job in table(workflow, "jobs").items():
        steps = table(job).get("steps")
        for given in steps if isinstance(steps, list) else ():
            step = {**table(workflow, "defaults", "run"), **table(job, "defaults", "run"), **table(given)}
            if isinstance(step.get("run"), str) and not str(step.get("shell")).startswith(("python", "node")):
                yield from _commands(manifest, name, step["run"], step.get("working-directory"))


def github(manifest: Manifest) -> Iterator[Fact]:
    """Read a GitHub Actions workflow, if it checks changes. Workflows that release or tidy up are skipped."""
    workflow = _document(manifest)
    given = workflow.get("on", [])
    events = {str(event) for event in ([given] if isinstance(given, str) else given)}
    if set(table(given, "push")) == {"tags"}:
        events.discard("push")
    if not events.isdisjoint(_CHECKING_EVENTS):
        yield from _fact(f"CI (GitHub Actions, {manifest.name.rpartition('/')[2]})", _steps(manifest, workflow))


def _lines(script: object, depth: int = _SCRIPT_DEPTH) -> list[str]:
    if isinstance(script, str):
        return [script]
    if not (isinstance(script, list) and depth):
        return []
    return list(dict.fromkeys(line for part in script for line in _lines(part, depth - 1)))


def gitlab(manifest: Manifest) -> Iterator[Fact]:
    """Read the jobs of a GitLab CI file, except templates and jobs that deploy."""
    jobs = {
        name: {**table(job, "<<"), **table(job)}
        for name, job in _document(manifest).items()
        if not name.startswith(".")
    }
    scripts = [
        (name, script)
        for name, job in jobs.items()
        if job.get("stage") != "deploy" and "environment" not in job and name != "variables"
        for script in _lines(job.get("script"))
    ]
    yield from _fact("CI (GitLab)", (line for name, script in scripts for line in _commands(manifest, name, script)))
