"""Gemini CLI's private memory of a project, in `~/.gemini/tmp/PROJECT/memory`. It is laid out like Claude Code's."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from amem.base import files
from amem.errors import InputError
from amem.knowledge.exchange.formats import claude_memory
from amem.knowledge.exchange.formats.source import Item, Source


def owner_of(folder: Path) -> str:
    """The path of the project that a folder in `tmp` belongs to, by its marker or else by Gemini's list of projects."""
    with suppress(OSError, ValueError):
        if (marker := folder / ".project_root").is_file():
            return marker.read_text(encoding="utf-8-sig").strip()
    listed = files.read_cache(str(folder.parent.parent / "projects.json")).get("projects")
    return next((path for path, name in listed.items() if name == folder.name), "") if isinstance(listed, dict) else ""


def _memory_folder(source: Source) -> Path | None:
    for folder in source.path.parents[:-3]:
        is_placed = folder.name == "memory" and folder.parents[1].name == "tmp"
        if is_placed and (folder.parents[2].name == ".gemini" or (folder.parent / ".project_root").is_file()):
            return folder
    return None


def claims(source: Source) -> bool:
    return _memory_folder(source) is not None


def _project(source: Source, folder: Path | None) -> str | None:
    locator, owner = source.locator, owner_of(folder.parent) if folder else ""
    if owner and Path(owner).is_absolute() and Path(owner).is_dir():
        return locator.project_of(Path(owner))
    if project := owner and locator.project_named(PureWindowsPath(owner).name):
        return project
    if folder and not source.root.is_relative_to(folder):
        raise InputError(
            "no_project", "The folder that this memory is about is not on this machine.", claude_memory.ALONE
        )
    return locator.here


def read(source: Source) -> Iterator[Item]:
    folder = _memory_folder(source)
    if folder and source.path.parent != folder:  # skills, and patches that wait for the user's approval
        return
    project = _project(source, folder)
    yield from claude_memory.items(source, "gemini-memory", project, project or (folder.parent.name if folder else ""))
