"""Which instruction files each host loads by itself. Hooks load this module.

Where a host's versions or editions differ, a file is not counted: to repeat a rule costs less than to lose it.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from amem.base import files
from amem.knowledge.instructions import places

if TYPE_CHECKING:
    from collections.abc import Iterator

    from amem.knowledge.instructions.contents import Reader

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
_FOLLOW_IMPORTS = ("claude", "gemini")
# Codex's default for `project_doc_max_bytes`.
CODEX_BYTES = 32 * 1024
_DEEPEST_FOLDER = 6


class Loaded(NamedTuple):
    path: str
    # The paths that its rules are about; none if they always apply.
    scope: list[str]


class HostFiles:
    """The instruction files of one user and one checkout."""

    def __init__(self, reader: Reader, user: places.UserFolders, root: str | None) -> None:
        self._reader = reader
        self._user = user
        self._root = root

    def _existing(self, folder: str, *names: str) -> list[str]:
        paths = (os.path.abspath(os.path.join(folder, name)) for name in names)
        return [path for path in paths if self._reader.signature(path)]

    def _below(self, folder: str, name: str, ending: str, depth: int = 0) -> Iterator[str]:
        for path in self._existing(folder, name):
            if os.path.isdir(path) and depth < _DEEPEST_FOLDER:
                for child in files.names_in(path) if os.access(path, os.R_OK) else ():
                    yield from self._below(path, child, ending, depth + 1)
            elif path.endswith(ending):
                yield path

    def _setting(self, folder: str, name: str, key: str) -> object:
        return next((files.read_cache(path).get(key) for path in self._existing(folder, name)), None)

    def _gemini_names(self) -> list[str]:
        for folder in (*([os.path.join(self._root, ".gemini")] if self._root else ()), self._user.gemini):
            context = self._setting(folder, "settings.json", "context")
            if isinstance(context, dict) and (names := context.get("fileName")):
                return [name for name in (names if isinstance(names, list) else [names]) if isinstance(name, str)]
        return ["GEMINI.md"]

    def of_user(self, host: str) -> list[str]:
        user, existing = self._user, self._existing
        match host:
            case "claude":
                return [*existing(user.claude, "CLAUDE.md"), *self._below(user.claude, "rules", ".md")]
            case "codex":
                return existing(user.codex, "AGENTS.override.md", "AGENTS.md")[:1]
            case "gemini":
                return existing(user.gemini, *self._gemini_names())
            case "copilot":
                return existing(user.copilot, "copilot-instructions.md")
            case "opencode":
                return existing(user.opencode, "AGENTS.md") or existing(user.claude, "CLAUDE.md")
        return []

    def of_folder(self, host: str, folder: str) -> list[str]:
        existing = self._existing
        match host:
            case "claude":
                named = existing(folder, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
                return [*named, *self._below(folder, ".claude/rules", ".md")]
            case "codex":
                return existing(folder, "AGENTS.override.md", "AGENTS.md")[:1]
            case "gemini":
                return existing(folder, *self._gemini_names())
            case "cursor":
                return [*existing(folder, "AGENTS.md", ".cursorrules"), *self._below(folder, ".cursor/rules", ".mdc")]
            case "copilot":
                scoped = self._below(folder, ".github/instructions", ".instructions.md")
                return [*existing(folder, "AGENTS.md", places.COPILOT_FILE), *scoped]
            case "opencode":
                return existing(folder, "AGENTS.md", "CLAUDE.md")[:1]
        return []

    def of_any_host(self, folder: str | None) -> list[str]:
        """The files that some host loads in this folder of the checkout or, for None, from the user's folders."""
        if folder is None:
            return [*dict.fromkeys(path for host in HOSTS for path in self.of_user(host))]
        full = os.path.join(self._root, folder) if self._root else None
        found = dict.fromkeys(path for host in HOSTS for path in (self.of_folder(host, full) if full else ()))
        # A link in a cloned repository could lead to any of the user's files.
        return [path for path in found if self._root and places.is_inside(path, self._root)]

    def with_imports(self, paths: list[str], folder: str | None, *, follow: bool = True) -> list[Loaded]:
        """These files of a folder, or of the user, and the files that they import."""
        within = [self._user.home, *map(os.path.dirname, paths), *filter(None, [self._root])]
        found: dict[str, Loaded] = {}
        pending = [Loaded(path, places.scope_of(folder or "", self._reader.contents(path).globs)) for path in paths]
        for _ in range(1 + follow * places.DEEPEST_IMPORT):
            fresh = [found.setdefault(each.path, each) for each in pending if each.path not in found]
            pending = [
                Loaded(path, each.scope)
                for each in fresh
                for path in (self._user.import_target(each.path, to) for to in self._reader.contents(each.path).imports)
                if follow and places.may_be_imported(path, within) and self._reader.signature(path)
            ]
        return [*found.values()]

    def loaded_by(self, host: str, folder: str | None) -> list[Loaded]:
        """What the host loads from this folder of the checkout or, for None, from outside the checkout."""
        if folder is None:
            paths = self.of_user(host) + (self._above_checkout() if host == "claude" else [])
        elif not self._root or (folder and host in ("codex", "copilot", "opencode")):
            return []  # these load a nested file only if they were started in its folder
        else:
            paths = self.of_folder(host, os.path.join(self._root, folder))
        paths = [path for path in paths if not self._reader.contents(path).is_on_request or host != "cursor"]
        return self.with_imports(paths, folder, follow=host in _FOLLOW_IMPORTS)

    def _above_checkout(self) -> list[str]:
        found, folder = [], self._root
        while folder and folder != (folder := os.path.dirname(folder)):
            found += self._existing(folder, "CLAUDE.md")
        return found

    def claude_memory(self, main_checkout: str | None) -> str | None:
        """The folder of Claude Code's auto-memory for the project that is checked out there."""
        moved = self._setting(self._user.claude, "settings.json", "autoMemoryDirectory")
        if isinstance(moved, str) and moved:
            return os.path.join(self._user.home, moved.removeprefix("~/"))
        if not main_checkout:
            return None
        projects, slug = os.path.join(self._user.claude, "projects"), places.slug_of(main_checkout)
        if len(slug) > 200:  # it is then cut, and given a hash
            slug = next((name for name in files.names_in(projects) if name.startswith(slug[:200])), slug[:200])
        return os.path.abspath(os.path.join(projects, slug, "memory"))
