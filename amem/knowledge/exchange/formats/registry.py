"""Telling the formats apart, and finding the files of a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from amem.errors import AmemError
from amem.knowledge.exchange.formats import (
    adr,
    amem_markdown,
    basic_memory,
    claude_memory,
    codex_memory,
    engram,
    instructions,
    markdown,
    mem0,
    server_memory,
)
from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.exchange.inputs import is_jsonl, is_markdown, opening_keys
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.instructions.places import is_instruction_file

# A file has the first format here whose `claims` accepts it.
_MARKDOWN = {
    "amem-markdown": amem_markdown,
    "instructions": instructions,
    "codex-memory": codex_memory,
    "claude-memory": claude_memory,
    "adr": adr,
    "basic-memory": basic_memory,
    "markdown": markdown,
}
_JSON = {"engram": engram, "server-memory": server_memory, "mem0": mem0}
_AGENT_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".github")
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "vendor", "plugins", "worktrees")


def json_format(data: bytes) -> str:
    keys = set() if is_jsonl(data) else opening_keys(data)
    return next((name for name, module in _JSON.items() if not keys.isdisjoint(module.IDENTIFYING_KEYS)), "jsonl")


def detect(source: Source) -> str:
    if not is_markdown(source.path):
        return json_format(source.data)
    try:
        return next(name for name, module in _MARKDOWN.items() if module.claims(source))
    except AmemError:
        return "markdown"  # reading it reports the cause


def _files(folder: Path, locator: SourceLocator) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        is_hidden = {name for name in folders if name.startswith(".") and name not in _AGENT_FOLDERS}
        folders[:] = sorted(set(folders) - is_hidden - set(_SKIPPED_FOLDERS))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith("._")):
            if ".github" in path.relative_to(folder).parts and not is_instruction_file(path.as_posix()):
                continue
            # A link in a cloned repository could lead to any of the user's files.
            if path.is_file() and (path.resolve().is_relative_to(folder.resolve()) or locator.agent_folder(path)):
                yield path


def _in_folder(folder: Path, format: str | None, locator: SourceLocator) -> dict[str, list[Source]]:
    paths = _files(folder, locator)
    wanted = (p for p in paths if (p.suffix in (".json", ".jsonl") if format in _JSON else is_markdown(p)))
    sources = [Source(path, folder, locator) for path in wanted]
    if format == "markdown":
        return {format: sources} if sources else {}
    found: dict[str, list[Source]] = {}
    for source in sources:
        found.setdefault(detect(source), []).append(source)
    if format:
        # An ADR or a basic-memory note need not look like one, but a CLAUDE.md beside it is still left out.
        unclaimed = found.get("markdown", []) if format != "instructions" or format not in found else []
        chosen = sorted([*found.get(format, []), *unclaimed], key=lambda source: source.path)
        return {format: chosen} if chosen else {}
    is_code_checkout = (folder / ".git").exists() and not (folder / ".obsidian").exists()
    is_adr_folder = any(source.path.parent == folder for source in found.get("adr", ()))
    if (is_code_checkout or is_adr_folder or locator.agent_folder(folder) or "codex-memory" in found) and len(
        found
    ) > 1:
        readable = [source for source in found.get("markdown", []) if _is_readable(source)]
        if readable:
            locator.notify_once(
                f"Plain Markdown files were left out ({len(readable)}). `--from markdown` takes every file."
            )
            found["markdown"] = [source for source in found["markdown"] if source not in readable]
    return {name: sources for name, sources in found.items() if sources}


def sources_at(path: Path, data: bytes | None, format: str | None, locator: SourceLocator) -> dict[str, list[Source]]:
    """Group the sources by format: the one file with this data or, if `data` is None, the files of a folder."""
    if data is None:
        return {} if format == "jsonl" else _in_folder(path, format, locator)
    source = Source(path, path.parent, locator)
    source.data = data
    return {format or detect(source): [source]}


def _is_readable(source: Source) -> bool:
    try:
        return source.document is not None
    except AmemError:
        return False


def read(format: str, sources: list[Source]) -> Iterator[Item]:
    """Yield the items of these files. A file that cannot be read yields one error, and the others are still read."""
    for source in sources:
        source.siblings = sources
        yield from read_one(format, source)


def read_one(format: str, source: Source) -> Iterator[Item]:
    try:
        yield from (_MARKDOWN | _JSON)[format].read(source)
    except AmemError as error:
        yield Item(source, 1, error)
