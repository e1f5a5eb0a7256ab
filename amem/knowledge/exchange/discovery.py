"""Where agents and projects usually keep their memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from amem.base import files
from amem.knowledge.exchange.formats import adr, instructions
from amem.knowledge.exchange.source_project import Places, slug_of


def _candidates(places: Places) -> Iterator[tuple[Path, str]]:
    codex_rules = places.codex / "AGENTS.override.md"
    yield places.claude / "CLAUDE.md", "instructions"
    yield places.claude / "rules", "instructions"
    yield codex_rules if os.path.exists(codex_rules) else places.codex / "AGENTS.md", "instructions"
    yield places.gemini / "GEMINI.md", "instructions"
    yield places.codex / "memories" / "MEMORY.md", "codex-memory"
    moved = files.read_cache(str(places.claude / "settings.json")).get("autoMemoryDirectory")
    if isinstance(moved, str) and moved:
        yield places.user_home / moved.removeprefix("~/"), "claude-memory"
    slug = slug_of(places.main_checkout() or places.cwd)
    for folder in sorted((places.claude / "projects").glob(slug if len(slug) <= 200 else f"{slug[:200]}*")):
        yield folder / "memory", "claude-memory"
    if not places.repository:
        return
    root = Path(places.repository.root)
    overridden = "AGENTS.md" if os.path.exists(root / "AGENTS.override.md") else ""
    rules = [*instructions.NAMES, ".claude/CLAUDE.md", ".claude/rules", ".cursor/rules"]
    for name, format in (*((name, "instructions") for name in rules), *((name, "adr") for name in adr.FOLDERS)):
        # A link in a cloned repository could lead to any of the person's files.
        if name != overridden and Path(os.path.realpath(root / name)).is_relative_to(root):
            yield root / name, format


def usual_places(places: Places) -> list[tuple[Path, str]]:
    """Those that exist, with their format. A file that is linked under two names counts once."""
    found: dict[str, tuple[Path, str]] = {}
    for path, format in _candidates(places):
        if os.path.isfile(path) or os.path.isdir(path):
            found.setdefault(os.path.realpath(path), (path, format))
    return list(found.values())
