"""Finding the project that an imported file belongs to, and a name for the file that is the same on every machine."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any

from amem.base.git.repository import Repository
from amem.knowledge.instructions.places import CLINE_USER_FOLDERS, UserFolders, main_checkout, slug_of
from amem.knowledge.notes import queries
from amem.knowledge.notes.write import EvidenceCollector
from amem.knowledge.projects import checkouts, identity
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store

_ENDING, _MOST_ALIKE = 25, 3

_SESSIONS_READ, _SESSION_START_BYTES = 50, 64 << 10


def _folders_named(slug: str, under: Path) -> Iterator[Path]:
    """Search the disk for the folders that a slug may stand for. It has only their ASCII letters and digits."""
    try:
        children = sorted(child for child in under.iterdir() if f"{slug}-".startswith(f"{slug_of(child)}-"))
    except OSError:
        return
    for child in children:
        if slug_of(child) != slug:
            yield from _folders_named(slug, child)
        elif child.is_dir():
            yield child


def _session_folders(project_folder: Path) -> set[str]:
    """The folders in which the sessions were started that Claude Code keeps beside a memory."""
    found = set()
    for path in islice(filter(Path.is_file, project_folder.glob("*.jsonl")), _SESSIONS_READ):
        with suppress(OSError, ValueError), path.open("rb") as file:
            if cwd := re.search(rb'"cwd": ?("(?:[^"\\]|\\.){1,4096}+")', file.read(_SESSION_START_BYTES)):
                found.add(json.loads(cwd[1]))
    return {folder for folder in found if slug_of(folder)[:200] == project_folder.name[:200]}


class SourceLocator:
    """Locates the files of one import. A project is given as its key, and None stands for shared."""

    def __init__(
        self, store: Store, projects: Projects, *, dry_run: bool, is_quiet: bool = False, batch: str = ""
    ) -> None:
        # The name of the import. A refresh has none.
        self.batch = batch
        self._is_quiet = is_quiet
        self._store = store
        self._projects = projects
        self._dry_run = dry_run
        self._keys: dict[str, str] = {}
        self._used: list[Repository] = []
        self._slugs: dict[Path, list[Path]] = {}
        self._notified: set[str] = set()
        self._alike: dict[str, list[str]] = {}
        self.cwd = Path(projects.cwd)
        self.user = user = UserFolders(store.env)
        self.user_home = Path(user.home)
        self.claude, self.codex, self.gemini = Path(user.claude), Path(user.codex), Path(user.gemini)
        self.copilot = Path(user.copilot)
        self.repository = projects.repository
        self.here = self.project_of(self.cwd)

    def notify_once(self, message: str) -> None:
        if message not in self._notified and not self._is_quiet:
            self._notified.add(message)
            # Messages of one kind start with their file, and end in the same words.
            alike = self._alike.setdefault(message[-_ENDING:], [])
            alike.append(message)
            if len(alike) <= _MOST_ALIKE:
                self._store.notify(message)

    def sum_up(self) -> None:
        """Count the messages that were held back because several like them had been given."""
        for alike in self._alike.values():
            if len(alike) > _MOST_ALIKE:
                self._store.notify(
                    f"{alike[-1]} That makes {len(alike):,} like this, not all shown."
                    if len(alike) > _MOST_ALIKE + 1
                    else alike[-1]
                )

    def notify_unplaced(self, counts: Counter[str]) -> None:
        """Say how many notes go to shared because their projects, counted here by name, are not known."""
        if counts:
            names = ", ".join(self._store.screen.redact(name)[:40] for name, _ in counts.most_common(5))
            self.notify_once(
                f"Notes of projects that amem does not know are shared, and tagged with the name ({counts.total():,}: "
                f"{names}{', ...' if len(counts) > 5 else ''}). "
                "Importing again inside a repository moves its notes there."
            )

    def anchor_to(self, path: Path) -> dict[str, Any]:
        """The fields that anchor a note to this file, if it is in the current checkout."""
        is_here = self.repository and self.project_of(path.parent) == self.here
        if self._dry_run or not (self.repository and is_here and path.resolve().is_relative_to(self.repository.root)):
            return {}
        return EvidenceCollector(self._store, self._projects).fields([str(path)])

    def project_of(self, folder: Path) -> str | None:
        repository = Repository.find(str(folder))
        if not repository:
            return None
        if repository.root not in self._keys:
            self._used.append(repository)
            checkout = None if self._dry_run else self._projects.checkout(repository)
            if not checkout:  # the same answer, without recording it
                known = checkouts.load(self._store.home, repository)
                checkout = identity.identify(repository, known, self._store.env)
            self._keys[repository.root] = checkout.key
        return self._keys[repository.root]

    def record(self) -> None:
        """Once the home exists, record which checkouts the notes are of."""
        for repository in self._used:
            self._projects.checkout(repository)

    def project_named(self, name: str, folder: str = "") -> str | None:
        """The project that another tool knows by its name or folder, which may be another machine's."""
        if folder and Path(folder).is_absolute() and Path(folder).is_dir():
            return self.project_of(Path(folder))
        ending = f"/{name.casefold()}"
        if self.repository and any(f"/{n}".casefold().endswith(ending) for n in (self.here, self.main_checkout())):
            return self.here
        known = [key for key in queries.project_keys(self._store.db()) if f"/{key}".casefold().endswith(ending)]
        return known[0] if len(known) == 1 else None

    def main_checkout(self) -> Path | None:
        return Path(main_checkout(self.repository)) if self.repository else None

    def folders_of_slug(self, project_folder: Path) -> list[Path]:
        """The folders that one of Claude Code's project folders may stand for. Several mean that it is ambiguous."""
        if project_folder not in self._slugs:
            self._slugs[project_folder] = self._find_slug(project_folder.name, _session_folders(project_folder))
        return self._slugs[project_folder]

    def _find_slug(self, slug: str, used: set[str]) -> list[Path]:
        main = self.main_checkout()
        found = {folder.resolve() for folder in _folders_named(slug, Path(self.cwd.anchor))}
        if main and len(slug) > 200 and slug[:200] == slug_of(main)[:200]:  # a long slug is cut, and given a hash
            found.add(main)
        if used:
            found &= {Path(folder).resolve() for folder in used}
        if found or not main:
            return sorted(found)
        # It is from another machine, or the checkout has moved. Only a name that the slug kept can be recognised.
        if used:
            return [main] if {PureWindowsPath(folder).name for folder in used} == {main.name} else []
        return [main] if main.name.isascii() and slug.endswith(f"-{slug_of(main.name)}") else []

    def agent_folder(self, path: Path) -> tuple[str, Path] | None:
        """The usual name and the real place of the user-level folder that holds this file."""
        folders = {
            "~/.claude": self.claude,
            "~/.codex": self.codex,
            "~/.gemini": self.gemini,
            "~/.copilot": self.copilot,
        }
        folders |= {f"~/{name}": self.user_home / name for name in CLINE_USER_FOLDERS}
        for name, folder in folders.items():
            for spelling in (folder, folder.resolve()):
                if path.is_relative_to(spelling):
                    return name, spelling
        return None

    def name_of(self, path: Path, root: Path) -> str:
        """Return the file's path in its agent's folder, its repository or the imported folder. It is never absolute."""
        if agent := self.agent_folder(path):
            return f"{agent[0]}/{path.relative_to(agent[1]).as_posix()}"
        return self._name_by_place(path, root)

    def first_name_of(self, path: Path, root: Path) -> str:
        """The name that amem 0.1.0 gave the file. It knew fewer agents' folders."""
        agent = self.agent_folder(path)
        is_known = agent and agent[1] in (self.claude, self.codex, self.gemini)
        return self.name_of(path, root) if is_known else self._name_by_place(path, root)

    def _name_by_place(self, path: Path, root: Path) -> str:
        if repository := Repository.find(str(path.parent)):
            return (path.parent.resolve() / path.name).relative_to(repository.root).as_posix()
        if not path.is_relative_to(root):
            root = path.parent
        if self.user_home.resolve().is_relative_to(root) and path.is_relative_to(self.user_home.resolve()):
            return f"~/{path.relative_to(self.user_home.resolve()).as_posix()}"
        return path.relative_to(root.parent).as_posix()
