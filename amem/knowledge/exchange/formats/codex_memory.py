"""Codex's memories: a note for each bullet of MEMORY.md. Its other files are summaries or drafts of that one.

`memories_v2` has no MEMORY.md, so there the summary is read.
"""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.instructions.memories import without_task_numbers

_GROUP = re.compile(r"(?im)^#\s*task group:\s*")
_KINDS = {"user preferences": "preference", "reusable knowledge": "finding", "failures": "fail"}
# Its last section, "What's in Memory", only points to other files.
_SUMMARY_KINDS = {"user profile": "finding", "user preferences": "preference", "general tips": "finding"}


def claims(source: Source) -> bool:
    path = source.path
    if path.name in ("memory_summary.md", "raw_memories.md") or path.parent.name == "rollout_summaries":
        return True
    return _GROUP.search(source.text) is not None


def _project(source: Source, cwd: str) -> tuple[str | None, list[str]]:
    """The project, or a tag in its place when it is not known here."""
    name = PureWindowsPath(cwd).name  # takes either separator
    if not re.search(r"[/\\]", cwd) or re.fullmatch(r"(?i)(?:[a-z]:)?[/\\](?:home|users)[/\\][^/\\]+[/\\]?", cwd):
        return None, []
    project = source.locator.project_named(name, re.sub("^~", lambda _: str(source.locator.user_home), cwd))
    return project, [] if project else [name]


def _summary(source: Source) -> Iterator[Item]:
    name = "codex-memory:memory_summary.md"
    for line, headings, text in source.document.excerpts():
        if section := next((heading for heading in headings if heading.lower() in _SUMMARY_KINDS), None):
            kind = _SUMMARY_KINDS[section.lower()]
            yield source.unnamed_item(line, name, None, text=without_task_numbers(text), kind=kind, ref=name)


def read(source: Source) -> Iterator[Item]:
    folder = source.path.parent
    if source.path.name == "memory_summary.md" and (
        folder.name == "memories_v2" or not (folder / "MEMORY.md").exists()
    ):
        yield from _summary(source)
        return
    projects: dict[str, tuple[str | None, list[str]]] = {}
    for line, headings, text in source.document.excerpts():
        if not headings or not _GROUP.match(f"# {headings[0]}"):
            continue
        if len(headings) == 1 and (cwd := re.search(r"(?im)^[ \t]*applies_to:.*?cwd=[`\"']?([^;,`\"'\n]+)", text)):
            projects[headings[0]] = _project(source, cwd[1].strip())
        section = "".join(headings[1:2]).lower()
        if kind := next((kind for start, kind in _KINDS.items() if section.startswith(start)), None):
            project, tags = projects.get(headings[0], (None, []))
            yield source.unnamed_item(
                line, "codex-memory:MEMORY.md", project,
                text=without_task_numbers(text), kind=kind, tags=tags,
                title=headings[0].partition(":")[2].strip(), ref="codex-memory:MEMORY.md",
            )  # fmt: skip
