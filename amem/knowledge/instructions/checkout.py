"""Checking an imported note against the files of one checkout and its user. Hooks load this module."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from amem.errors import AmemError
from amem.knowledge.instructions import places
from amem.knowledge.instructions.contents import Contents, Reader
from amem.knowledge.instructions.hosts import CODEX_BYTES, HostFiles, Loaded
from amem.knowledge.instructions.keys import (
    CLAUDE_MEMORY,
    CODEX_MEMORY,
    INSTRUCTIONS,
    label_of,
    short_hash,
    source_in,
    without_topic,
    words_key,
)
from amem.knowledge.instructions.record import Record

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from amem.base.git.repository import Repository
    from amem.base.home import Home

_GIT_SECONDS = 1


def split_source(source: str) -> tuple[str, str]:
    """A source's format, with its colon, and its name."""
    format, colon, name = source.partition(":")
    return format + colon, name


class Imported:
    """What is needed of a note to find it in a file. `writer` imported it from the file itself."""

    def __init__(self, payload: Mapping[str, Any], writer: str | None) -> None:
        text, title = payload["text"], payload.get("title", "")
        self.source = source_in(payload["origin"]) or ""
        self.format, self.name = split_source(self.source)
        self.is_shared = "project" not in payload
        self.paths: list[str] = payload.get("paths", [])
        self.writer = writer
        self.text = words_key(text)
        self.core = words_key(without_topic(text, title))
        # amem 0.1.0 kept a rule's topic in its title alone.
        self._with_topic = words_key(f"{label_of(title)}: {text}")

    def is_in(self, contents: Contents) -> bool:
        """Whether the file says exactly this, under the same heading."""
        return self.text in contents.texts or self._with_topic in contents.with_topic

    def is_repeated_in(self, contents: Contents, scope: list[str]) -> bool:
        """Whether another file holds the same rule, for at least the same paths."""
        covers = not scope or (bool(self.paths) and set(self.paths) <= set(scope))
        return covers and (self.core in contents.cores or self.is_in(contents))


class CheckoutFiles:
    def __init__(
        self, home: Home, repository: Repository | None, project_keys: Sequence[str], env: Mapping[str, str]
    ) -> None:
        self._home = home
        self._repository = repository
        self._env = env
        self._user = places.UserFolders(env)
        self.project_keys = project_keys
        self.root = repository.root if repository else None
        self.reader = Reader(home)
        self.files = HostFiles(self.reader, self._user, self.root)
        self._loaded: dict[tuple[str | None, str | None], list[Loaded]] = {}
        self._travels: dict[str, bool] = {}

    @cached_property
    def record(self) -> Record:
        self.reader.signature(self._home.imported)
        return Record(self._home)

    @cached_property
    def writer(self) -> str | None:
        from amem.storage.writer_id import writer_here

        return writer_here(self._home)

    @cached_property
    def _claude_memory(self) -> str | None:
        return self.files.claude_memory(places.main_checkout(self._repository) if self._repository else None)

    def _recorded_path(self, source: str, is_shared: bool) -> str | None:
        return self.record.path([""] if is_shared else self.project_keys, source)

    def path_of(self, source: str, is_shared: bool) -> str | None:
        """Where the file is, or would be. None if that cannot be told on this machine."""
        format, name = split_source(source)
        if recorded := self._recorded_path(source, is_shared):
            return recorded
        if format == CODEX_MEMORY:
            place = "memories_v2/memory_summary.md" if name == "memory_summary.md" else "memories/MEMORY.md"
            return self._user.path_of(f"~/.codex/{place}")
        if format == CLAUDE_MEMORY:
            owner, _, name = name.rpartition("/")
            is_here = not owner or owner in map(short_hash, self.project_keys)
            return os.path.join(self._claude_memory, name) if is_here and self._claude_memory else None
        if ".." in name.replace("\\", "/").split("/") or os.path.isabs(name):  # an imported line may name any origin
            return None
        if name.startswith("~/"):
            return self._user.path_of(name) if is_shared else None
        if is_shared or not self.root:
            return None
        path = os.path.normpath(os.path.join(self.root, name))
        return path if not os.path.islink(path) or places.is_inside(path, self.root) else None

    def is_in_checkout(self, source: str, is_shared: bool) -> bool:
        return source.startswith(INSTRUCTIONS) and not is_shared and not self._recorded_path(source, is_shared)

    def was_imported(self, source: str, is_shared: bool) -> bool:
        """Whether this machine has imported the file, even if that made no note."""
        return self.record.offered([""] if is_shared else self.project_keys, source) is not None

    def is_followed_here(self, source: str, is_shared: bool) -> bool:
        """Whether the file here is the one that was imported, and not this machine's own of the same name."""
        if self.was_imported(source, is_shared):
            return True
        name = split_source(source)[1]
        return self.is_in_checkout(source, is_shared) and self._travels_with_git(name, places.is_instruction_file(name))

    def folders_for(self, source: str, is_shared: bool) -> list[str | None]:
        """The folders whose files may hold the same rules as this one: the user's, the root, and its own."""
        own = places.folder_covered(split_source(source)[1]) if self.is_in_checkout(source, is_shared) else ""
        return [None, "", own] if own and ".." not in own.split("/") else [None, ""]

    def survey(self, sources: Iterable[tuple[str, bool]]) -> None:
        """Look at every path on which a refresh of these sources depends, so that `reader.watched` has it."""
        for source, is_shared in sources:
            if path := self.path_of(source, is_shared):
                self.reader.signature(path)
            if source.startswith(INSTRUCTIONS):
                for folder in self.folders_for(source, is_shared):
                    self._files(None, folder)

    def _files(self, host: str | None, folder: str | None) -> list[Loaded]:
        """What a host loads from a folder or, for None, what any host does."""
        if (host, folder) not in self._loaded:
            files = self.files
            found = files.loaded_by(host, folder) if host else files.with_imports(files.of_any_host(folder), folder)
            self._loaded[host, folder] = found
        return self._loaded[host, folder]

    def _around(self, note: Imported, host: str | None) -> Iterator[Loaded]:
        return (each for folder in self.folders_for(note.source, note.is_shared) for each in self._files(host, folder))

    def is_loaded(self, note: Imported, host: str) -> bool:
        if not host:
            return False
        own = self.path_of(note.source, note.is_shared)
        memory = self._memory_folder(host, note.format)
        if own and memory and places.is_inside(own, memory):
            return note.is_in(self.reader.contents(own, note.format))
        for path, scope in self._around(note, host):
            contents = self.reader.contents(path)
            is_cut_off = host == "codex" and contents.cores.get(note.core, 0) > CODEX_BYTES
            if not is_cut_off and note.is_repeated_in(contents, [] if path == own else scope):
                return True
        return False

    def _memory_folder(self, host: str, format: str) -> str | None:
        if (host, format) == ("codex", CODEX_MEMORY):
            return self._user.path_of("~/.codex/memories")
        return self._claude_memory if (host, format) == ("claude", CLAUDE_MEMORY) else None

    def is_repeated(self, note: Imported) -> bool:
        """Whether an instruction file other than the note's own holds its rule."""
        own = os.path.realpath(self.path_of(note.source, note.is_shared) or "")
        return any(
            note.is_repeated_in(self.reader.contents(path), scope) and os.path.realpath(path) != own
            for path, scope in self._around(note, None)
        )

    def has_lost(self, note: Imported) -> bool:
        """Whether the note's words were in its file here, and no instruction file has them now."""
        if not (own := self.path_of(note.source, note.is_shared)):
            return False
        contents = self.reader.contents(own, note.format)
        if note.is_in(contents) or not contents.is_readable or self.is_repeated(note):
            return False
        if self.is_in_checkout(note.source, note.is_shared):
            return self._has_left_checkout(note, contents)
        # Each machine has a file of its own under this name. A copy that went with its folder was only imported once.
        was_here = note.text in contents.ever or note.writer == self.writer
        return was_here and (contents.exists or bool(self.reader.signature(os.path.dirname(own))))

    def _has_left_checkout(self, note: Imported, contents: Contents) -> bool:
        if not self._repository:
            return False
        if note.text in contents.ever or self._travels_with_git(note.name, self._has_usual_place(note)):
            return True
        # Git does not bring this file, so it may be in another checkout, or on another machine.
        from amem.knowledge.projects import checkouts

        for folder in dict.fromkeys([places.main_checkout(self._repository), *checkouts.folders(self._home)]):
            path = os.path.join(folder, note.name)
            if os.path.isfile(path) and note.is_in(self.reader.contents(path)):
                return False
        folder = os.path.dirname(os.path.join(self._repository.root, note.name))
        return note.writer == self.writer and (self._has_usual_place(note) or os.path.isdir(folder))

    def _has_usual_place(self, note: Imported) -> bool:
        """A file from outside any repository is named `folder/CLAUDE.md` too, but its notes have no paths."""
        return places.is_instruction_file(note.name) and bool(note.paths or not places.folder_covered(note.name))

    def _travels_with_git(self, name: str, has_usual_place: bool) -> bool:
        """Whether every checkout has the same file, unless a commit has changed or removed it."""
        key = f"git {has_usual_place} {self.root} {name}"
        if key not in self._travels:
            stamp = self.reader.signature(os.path.join(self.root or "", ".gitignore"))
            cached = self.reader.cached(key)
            if cached.get("stamp") != stamp:
                cached = {"stamp": stamp, "travels": self._ask_git(name, has_usual_place)}
                self.reader.save(key, cached)
            self._travels[key] = bool(cached.get("travels"))
        return self._travels[key]

    def _ask_git(self, name: str, has_usual_place: bool) -> bool:
        from amem.base.git import command

        def says(*arguments: str) -> bool:
            return bool(command.run([*arguments, "--", name], self._env, cwd=self.root, timeout=_GIT_SECONDS).stdout)

        try:
            if has_usual_place:
                return ".local." not in name and not says("check-ignore")
            return says("rev-list", "-1", "HEAD")
        except (AmemError, OSError, ValueError):
            return False
