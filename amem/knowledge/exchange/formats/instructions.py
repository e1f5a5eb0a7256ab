"""CLAUDE.md, AGENTS.md, GEMINI.md and rule files: an item for each bullet or paragraph."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from amem.base.git.repository import Repository
from amem.errors import AmemError
from amem.knowledge.exchange.formats.source import Item, Source, kind_of

NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursorrules")
_DEEPEST_IMPORT = 4
_IMPORT = re.compile(r"```.*?```|`[^`]*`|(?<!\S)@((?:\\ |\S)+?)[.,;:)]*(?!\S)", re.S)
_FORBIDDING = re.compile(r"(?i)^\W*(?:never|don['’]?ts?|do not|avoid|forbidden)\b|\b(?:not to do|to avoid)\W*$")
_RULE_HEADING = re.compile(r"(?i)\b(?:rules|preferences|conventions|guidelines|style)\b")


def claims(source: Source) -> bool:
    in_rules = re.search(r"(?:^|/)\.(?:claude|cursor)/rules/", source.name)
    return source.path.name.lower() in map(str.lower, NAMES) or source.path.suffix == ".mdc" or bool(in_rules)


def read(source: Source) -> Iterator[Item]:
    locator, folder = source.locator, source.path.parent
    if source.path.name == "AGENTS.md" and any(s.path == folder / "AGENTS.override.md" for s in source.siblings):
        return
    repository = Repository.find(str(folder))
    if locator.agent_folder(source.path) or folder == locator.user_home.resolve():
        project, within, below = None, locator.user_home, ""
    else:
        project, within = source.own_project, Path(repository.root) if repository else source.root
        below = re.sub(r"(?:^|/)\.(?:claude|cursor)(?:/.*)?$", "", source.name.rpartition("/")[0]) if repository else ""
    globs = [glob.lstrip("/") for given in source.document.values("paths", "globs") for glob in _expanded(given)]
    paths = [f"{below}/{glob}" if below else glob for glob in globs] or ([below] if below else [])
    seen = {sibling.path.resolve() for sibling in source.siblings}
    yield from _items(source, project, paths, [within.resolve(), source.root.resolve()], seen, 0)


def _expanded(glob: str) -> list[str]:
    """Expand braces, which anchors do not support: `*.{ts,tsx}` becomes two globs."""
    found = re.search(r"{([^{}]*)}", glob)
    if not found or glob.count("{") > 4:
        return [glob]
    return [full for part in found[1].split(",") for full in _expanded(glob.replace(found[0], part.strip(), 1))]


def _items(
    source: Source, project: str | None, paths: list[str], within: list[Path], seen: set[Path], depth: int
) -> Iterator[Item]:
    for line, headings, text in source.document.excerpts():
        targets = [found[1] for found in _IMPORT.finditer(text) if found[1]]
        if not all(word.startswith("@") for word in text.split()):
            heading = headings[-1] if headings else ""
            # Under "Never", a bullet by itself would say the opposite.
            said = f"{heading.rstrip(':')}: {text}" if _FORBIDDING.search(heading) else text
            is_rule = _RULE_HEADING.search(heading) or said != text
            yield source.unnamed_item(
                line, f"instructions:{source.name}", project,
                text=said, kind="preference" if is_rule else kind_of(text=text), paths=paths,
                title="" if heading.lower().endswith(".md") else heading,
            )  # fmt: skip
        for target in targets if depth < _DEEPEST_IMPORT else ():
            if imported := _followed(source, target, within, seen):
                try:
                    yield from _items(imported, project, paths, within, seen, depth + 1)
                except AmemError as error:
                    yield Item(imported, 1, error)


def _followed(source: Source, target: str, within: list[Path], seen: set[Path]) -> Source | None:
    """Resolve an `@path` import.

    A cloned repository is untrusted, so only Markdown and text files inside `within` are followed.
    """
    target = target.replace("\\ ", " ")
    path = source.locator.user_home / target[2:] if target.startswith("~/") else source.path.parent / target
    if not os.path.isfile(path) or (real := path.resolve()) in seen:
        return None
    seen.add(real)
    if real.suffix.lower() not in (".md", ".markdown", ".mdc", ".txt") or not any(map(real.is_relative_to, within)):
        source.locator.notify_once(
            f"{source.name}: @{target} was not followed, as it is not Markdown or lies elsewhere."
        )
        return None
    return Source(Path(os.path.normpath(path)), source.root, source.locator)
