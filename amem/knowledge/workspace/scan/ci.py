"""The commands with which CI builds, tests and checks a change."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

import yaml

from amem.base.yaml_loader import Loader
from amem.knowledge.workspace.scan import purpose
from amem.knowledge.workspace.scan.facts import Manifest, table
from amem.knowledge.workspace.scan.purpose import Command

_SCRIPT_DEPTH = 3
_CHECKING_EVENTS = ("push", "pull_request", "pull_request_target", "merge_group", "workflow_call")
# Scripts with control flow are skipped: one of their lines means nothing, or misleads, without the others.
_CONTROL_FLOW = re.compile(r"(?m)^[ \t]*(?:if|for|foreach|while|until|case|function)\b|<<|\{$")
# A comment, or where the output goes.
_TAIL = re.compile(r" (?:#|\||\d?>)")
_VARIABLE = re.compile(r"\$\{\{ ?([\w.-]+) ?\}\}|\$\{(\w+)\}|\$(\w+)")
_PLAIN_FOLDER = re.compile(r"(?!/|\.\.)[\w./-]*")
_MAX_LINE = 1000


def _document(manifest: Manifest) -> dict[str, Any]:
    try:
        documents = [document for document in yaml.load_all(manifest.text(), Loader) if document]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else "") from None
    if documents and not isinstance(documents[-1], dict):
        raise ValueError("not a mapping")
    return documents[-1] if documents else {}  # GitLab allows a header before it


def _text(mapping: dict[str, Any], key: str) -> str:
    return value if isinstance(value := mapping.get(key), str) else ""


def _filled_in(line: str, values: dict[str, Any]) -> str:
    def value_of(match: re.Match[str]) -> str:
        value = values.get(match[1] or f"env.{match[2] or match[3]}")
        return value if isinstance(value, str) and len(value) < _MAX_LINE else match[0]

    return " ".join(_VARIABLE.sub(value_of, line).split())


def _commands(manifest: Manifest, job: str, script: str, values: dict[str, Any], folder: str = "") -> Iterator[Command]:
    if _CONTROL_FLOW.search(script):
        return
    folder = _filled_in(folder, values)
    for given in script.replace("\\\n", " ").split("\n"):
        line = _filled_in(given, values) if len(given) < _MAX_LINE else ""
        if not (line and manifest.command(line, f"the job {job}")):
            continue
        for part in map(str.strip, _TAIL.split(line)[0].split("&&")):
            if part.startswith(("cd ", "pushd ", "(cd ")):
                folder = posixpath.join(folder, part.partition(" ")[2])
            elif _PLAIN_FOLDER.fullmatch(place := posixpath.normpath(folder)) and (command := purpose.classify(part)):
                moved = command._replace(text=f"cd {place} && {part}", task=(place, *command.task))
                yield command if place == "." else moved


def _values(*scopes: dict[str, Any]) -> dict[str, Any]:
    """The variables of a workflow, its job and its step, and those of the job's first run in a matrix."""
    values = {f"env.{name}": value for scope in scopes for name, value in table(scope, "env").items()}
    for scope in scopes:
        for name, choices in table(scope, "strategy", "matrix").items():
            values[f"matrix.{name}"] = choices[0] if isinstance(choices, list) and choices else None
    return values


def _github_job(manifest: Manifest, workflow: dict[str, Any], name: str, job: dict[str, Any]) -> Iterator[Command]:
    if "environment" in job or purpose.names_shipping(f"{name} {_text(job, 'name')}"):
        return
    steps = [table(step) for step in job["steps"]] if isinstance(job.get("steps"), list) else []
    # Whatever such a job is called, what it builds is what it ships.
    is_shipping = any(
        purpose.ships(_text(step, "run")) or purpose.names_shipping(_text(step, "uses").partition("@")[0])
        for step in steps
        if "if" not in step
    )
    for given in steps:
        step = {**table(workflow, "defaults", "run"), **table(job, "defaults", "run"), **given}
        is_shell = not _text(step, "shell").startswith(("python", "node"))
        if is_shell and not purpose.names_shipping(_text(step, "name")):
            folder = _text(step, "working-directory")
            commands = _commands(manifest, name, _text(step, "run"), _values(workflow, job, step), folder)
            yield from (command for command in commands if not (is_shipping and command.purpose == "build"))


def github(manifest: Manifest) -> Iterator[Command]:
    """Read a GitHub Actions workflow, if it checks changes. Workflows that release or tidy up are skipped."""
    workflow = _document(manifest)
    given = workflow.get("on", [])
    events = {event for event in ([given] if isinstance(given, str) else given) if isinstance(event, str)}
    if "tags" in table(given, "push") and not {"branches", "branches-ignore"} & set(table(given, "push")):
        events.discard("push")
    title = f"{posixpath.basename(manifest.name)} {_text(workflow, 'name')}"
    is_other_work = purpose.names_other_work(title) and purpose.of_name(title) not in ("test", "check")
    if not (is_other_work or events.isdisjoint(_CHECKING_EVENTS)):
        for name, job in table(workflow, "jobs").items():
            yield from _github_job(manifest, workflow, name, table(job))


def _lines(script: object, depth: int = _SCRIPT_DEPTH) -> list[str]:
    if isinstance(script, str):
        return [script]
    if not (isinstance(script, list) and depth):
        return []
    return list(dict.fromkeys(line for part in script for line in _lines(part, depth - 1)))


def gitlab(manifest: Manifest) -> Iterator[Command]:
    """Read the jobs of a GitLab CI file, except templates, and jobs that ship or are started by hand."""
    document = _document(manifest)
    for name, given in document.items():
        job = {**table(given, "<<"), **table(given)}
        is_shipping = {"environment", "release"} & set(job) or purpose.names_shipping(f"{name} {_text(job, 'stage')}")
        if not (is_shipping or name.startswith(".") or name == "variables" or job.get("when") == "manual"):
            variables = {"env": {**table(document, "variables"), **table(job, "variables")}}
            scripts = [script for script in _lines(job.get("script")) if not _CONTROL_FLOW.search(script)]
            yield from _commands(manifest, name, "\n".join(scripts), _values(variables))
