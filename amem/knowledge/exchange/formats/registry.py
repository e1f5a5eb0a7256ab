"""Telling the formats apart, and finding the files of a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from amem.errors import AmemError
from amem.knowledge.exchange.formats import (
    adr,
    amem_markdown,
    basic_memory,
    beads,
    claude_mem,
    claude_memory,
    codex_memory,
    engram,
    gemini_memory,
    instructions,
    markdown,
    mem0,
    memory_bank,
    server_memory,
)
from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.exchange.inputs import is_beads, is_jsonl, is_markdown, is_other_markup, is_sqlite, opening_keys
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.instructions.places import is_instruction_file

# A file has the first format here whose `claims` accepts it.
_MARKDOWN = {
    "amem-markdown": amem_markdown,
    "instructions": instructions,
    "codex-memory": codex_memory,
    "gemini-memory": gemini_memory,
    "claude-memory": claude_memory,
    "adr": adr,
    "memory-bank": memory_bank,
    "basic-memory": basic_memory,
    "markdown": markdown,
}
_JSON = {"engram": engram, "server-memory": server_memory, "mem0": mem0}
_AGENT_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".github", ".cline", ".clinerules", ".copilot")
_READERS = _MARKDOWN | _JSON | {"beads": beads, "claude-mem": claude_mem}
_WHY_EMPTY = {
    "instructions": "it holds only headings, comments, links or what a tool generated",
    "codex-memory": "Codex's notes are the bullets of MEMORY.md, or of the summary in memories_v2, and there are none",
    "claude-memory": "it is only an index. Import the folder that holds the topic files",
    "gemini-memory": "it is only an index. Import the folder that holds the topic files",
    "adr": "it holds only templates and index pages",
    "memory-bank": "it holds only the template's headings and placeholders",
    "engram": "it has no observations, or only deleted ones. Sessions and prompts are not imported",
    "claude-mem": "it has no observations. Prompts and session summaries are not imported",
    "mem0": "it has no memories, or only deleted ones",
    "server-memory": "it has no entities or relations",
    "beads": "it has no issues, or only deleted and temporary ones",
}
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "vendor", "plugins", "worktrees")


def why_empty(found: dict[str, list[Source]]) -> str:
    """Why these files gave no items."""
    format, sources = next(iter(found.items()))
    if format != "claude-mem" and not any(source.text.strip() for source in sources):
        return "It is empty."
    return f"Read as {format}, {_WHY_EMPTY.get(format, 'it has no text besides headings, front matter and comments')}."


def json_format(data: bytes) -> str:
    if is_sqlite(data):
        return "claude-mem"
    if is_beads(data):
        return "beads"
    keys = set() if is_jsonl(data) else opening_keys(data)
    return next((name for name, module in _JSON.items() if not keys.isdisjoint(module.IDENTIFYING_KEYS)), "jsonl")


def detect(source: Source) -> str:
    if is_other_markup(source.path):
        return "adr" if _is_readable(source) and adr.claims(source) else "markdown"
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


def _json_files(paths: Iterator[Path], folder: Path, format: str, locator: SourceLocator) -> list[Source]:
    sources = (Source(path, folder, locator) for path in paths if path.suffix in (".json", ".jsonl"))
    return [source for source in sources if detect(source) == format]


def _in_folder(folder: Path, format: str | None, locator: SourceLocator) -> dict[str, list[Source]]:
    paths = _files(folder, locator)
    if format and format in (*_JSON, "beads"):
        return {format: found_json} if (found_json := _json_files(paths, folder, format, locator)) else {}
    sources = [Source(path, folder, locator) for path in paths if is_markdown(path) or is_other_markup(path)]
    # Of reStructuredText and AsciiDoc, a folder gives only its decision records: the rest is a manual.
    sources = [source for source in sources if is_markdown(source.path) or detect(source) == "adr"]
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
        return {} if format in ("jsonl", "claude-mem") else _in_folder(path, format, locator)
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
        yield from _READERS[format].read(source)
    except AmemError as error:
        yield Item(source, 1, error)
