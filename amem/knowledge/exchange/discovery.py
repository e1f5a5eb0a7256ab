"""Where agents and projects usually keep their memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from amem.base import files
from amem.knowledge.exchange.formats import adr, gemini_memory, memory_bank
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.instructions import places


def _possible_places(locator: SourceLocator) -> Iterator[tuple[Path, str]]:
    codex_rules = locator.codex / "AGENTS.override.md"
    yield locator.claude / "CLAUDE.md", "instructions"
    yield locator.claude / "rules", "instructions"
    yield codex_rules if os.path.exists(codex_rules) else locator.codex / "AGENTS.md", "instructions"
    yield locator.gemini / "GEMINI.md", "instructions"
    yield locator.codex / "memories" / "MEMORY.md", "codex-memory"
    yield locator.codex / "memories_v2" / "memory_summary.md", "codex-memory"
    yield locator.copilot / "copilot-instructions.md", "instructions"
    for name in places.CLINE_USER_FOLDERS:
        yield locator.user_home / name, "instructions"
    yield locator.user_home / ".claude-mem" / "claude-mem.db", "claude-mem"
    moved = files.read_cache(str(locator.claude / "settings.json")).get("autoMemoryDirectory")
    if isinstance(moved, str) and moved:
        yield locator.user_home / moved.removeprefix("~/"), "claude-memory"
    slug = places.slug_of(locator.main_checkout() or locator.cwd)
    for folder in sorted((locator.claude / "projects").glob(slug if len(slug) <= 200 else f"{slug[:200]}*")):
        yield folder / "memory", "claude-memory"
    here = {str(locator.cwd), str(locator.main_checkout()), locator.repository and locator.repository.root}
    for folder in sorted((locator.gemini / "tmp").glob("*/memory")):
        if gemini_memory.owner_of(folder.parent) in here:
            yield folder, "gemini-memory"
    if not locator.repository:
        return
    root = Path(locator.repository.root)
    overridden = "AGENTS.md" if os.path.exists(root / "AGENTS.override.md") else ""
    rules = [*places.NAMES, ".claude/CLAUDE.md", places.COPILOT_FILE, *places.RULE_FOLDERS]
    formats = {"instructions": rules, "adr": adr.FOLDERS, "memory-bank": memory_bank.FOLDERS}
    for name, format in ((name, format) for format, names in formats.items() for name in names):
        # A link in a cloned repository could lead to any of the user's files.
        if name != overridden and Path(os.path.realpath(root / name)).is_relative_to(root):
            yield root / name, format


def usual_places(locator: SourceLocator) -> list[tuple[Path, str]]:
    """Return the usual memory files and folders that exist, with their formats. A file with two names counts once."""
    found: dict[object, tuple[Path, str]] = {}
    for path, format in _possible_places(locator):
        if os.path.isfile(path) or os.path.isdir(path):
            found.setdefault(os.stat(path)[1:3], (path, format))  # its inode and device
    return list(found.values())
