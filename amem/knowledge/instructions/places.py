"""Where instruction and memory files are, and which files they cover. Hooks load this module."""

from __future__ import annotations

import os
import posixpath
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from amem.base.git.repository import Repository

NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursorrules")
COPILOT_FILE = ".github/copilot-instructions.md"
# Cline's may be one file or a folder.
CLINE_RULES = ".clinerules"
CLINE_USER_FOLDERS = ("Documents/Cline/Rules", "Cline/Rules")
RULE_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions", CLINE_RULES, ".cline/rules")
DEEPEST_IMPORT = 4
_AGENT_FOLDERS = (".claude", ".cursor", ".github", CLINE_RULES, ".cline")
_EVERY_FILE = ("*", "**", "**/*", "**/*.*", "*.*", ".")


def slug_of(path: os.PathLike[str] | str) -> str:
    """Claude Code's name for a project's folder. JavaScript counts a character beyond U+FFFF as two."""
    return re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", str(path))


def main_checkout(repository: Repository) -> str:
    parent, name = os.path.split(repository.common_dir)
    return parent if name == ".git" else repository.root


def is_instruction_file(name: str) -> bool:
    """Whether a host would load a file of this name, which is a path with forward slashes."""
    base = posixpath.basename(name).lower()
    if base in (posixpath.basename(COPILOT_FILE), CLINE_RULES, *map(str.lower, NAMES)):
        return True
    if any(f"/{CLINE_RULES}/{folder}/" in f"/{name}" for folder in ("workflows", "hooks", "skills")):
        return False
    folders = (*RULE_FOLDERS, *CLINE_USER_FOLDERS)
    return base.endswith((".mdc", ".instructions.md")) or any(f"/{folder}/" in f"/{name}" for folder in folders)


def folder_covered(name: str) -> str:
    """The folder that a file in a repository gives instructions for; empty for the root."""
    parts = name.split("/")[:-1]
    if ".github" in parts and not name.endswith("instructions.md"):  # an AGENTS.md there is about the workflows
        return "/".join(parts)
    return "/".join(parts[: next((i for i, part in enumerate(parts) if part in _AGENT_FOLDERS), None)])


def scope_of(folder: str, globs: Sequence[str]) -> list[str]:
    """The paths of the notes from a file that covers this folder and has these globs."""
    tidy = [posixpath.normpath(glob.lstrip("/")) for glob in globs if not glob.startswith("!")]
    if not tidy or any(glob in _EVERY_FILE for glob in tidy):
        return [folder] if folder else []
    return [*dict.fromkeys(posixpath.join(folder, glob) for glob in tidy)]


def is_inside(path: str, folder: str) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def may_be_imported(path: str, within: Sequence[str]) -> bool:
    """A cloned repository is untrusted, so `@path` leads only to Markdown and text files inside `within`."""
    is_text = os.path.realpath(path).lower().endswith((".md", ".markdown", ".mdc", ".txt"))
    return is_text and any(is_inside(path, folder) for folder in within)


class UserFolders:
    """The user's home, and each agent's folder in it."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.home = env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~")
        self.claude = env.get("CLAUDE_CONFIG_DIR") or os.path.join(self.home, ".claude")
        self.codex = env.get("CODEX_HOME") or os.path.join(self.home, ".codex")
        self.gemini = os.path.join(env.get("GEMINI_CLI_HOME") or self.home, ".gemini")
        self.copilot = env.get("COPILOT_HOME") or os.path.join(self.home, ".copilot")
        self.opencode = os.path.join(env.get("XDG_CONFIG_HOME") or os.path.join(self.home, ".config"), "opencode")

    def path_of(self, name: str) -> str:
        """Where a name that starts with `~/` is on this machine."""
        top, _, rest = name[2:].partition("/")
        moved = {".claude": self.claude, ".codex": self.codex, ".gemini": self.gemini, ".copilot": self.copilot}.get(
            top
        )
        return os.path.abspath(os.path.join(moved, rest) if moved else os.path.join(self.home, name[2:]))

    def import_target(self, importer: str, target: str) -> str:
        folder, rest = (self.home, target[2:]) if target.startswith("~/") else (os.path.dirname(importer), target)
        return os.path.abspath(os.path.join(folder, rest))
