"""A git checkout, read from its files so that no hot path has to start git."""

from __future__ import annotations

import os

from amem.base import files

_HEX = frozenset("0123456789abcdef")


def _first_line(path: str) -> str:
    if not os.path.isfile(path):  # opening a pipe would block
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).replace("\0", "").strip(" \t\r\n")
    except (OSError, UnicodeError):
        return ""


def _is_commit(text: str) -> bool:
    return len(text) in (40, 64) and _HEX.issuperset(text)


class Repository:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        # Worktrees share one common folder, and with it one project.
        self.common_dir = os.path.normpath(os.path.join(git_dir, _first_line(os.path.join(git_dir, "commondir"))))
        self.config = os.path.join(self.common_dir, "config")

    @classmethod
    def find(cls, cwd: str) -> Repository | None:
        folder = os.path.realpath(cwd)
        while True:
            git_dir = os.path.join(folder, ".git")
            if (pointer := _first_line(git_dir)).startswith("gitdir:"):
                git_dir = os.path.realpath(os.path.join(folder, pointer[7:].strip()))
            if os.path.isfile(os.path.join(git_dir, "HEAD")):
                return cls(folder, git_dir)
            parent = os.path.dirname(folder)
            if parent == folder:
                return None
            folder = parent

    @classmethod
    def at(cls, folder: str) -> Repository | None:
        """The repository whose root is exactly this folder."""
        repository = cls.find(folder) if os.path.isdir(folder) else None
        return repository if repository and repository.root == folder else None

    @property
    def uses_reftable(self) -> bool:
        """Whether refs are in git's binary reftable format, in which case only git can tell the branch and commit."""
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def fingerprint(self) -> str:
        """An id that stays the same when the checkout is renamed, and differs for a new checkout at the same path."""
        # Inodes are reused, so take the time too, of something that git makes once and leaves alone.
        for name in ("description", "hooks", "branches"):
            try:
                stat = os.stat(os.path.join(self.common_dir, name))
            except OSError:
                continue
            return f"{stat.st_ino:x}-{stat.st_mtime_ns:x}"
        import zlib

        return f"{os.stat(self.common_dir).st_ino:x}-{zlib.crc32(os.fsencode(self.common_dir)):x}"

    def branch(self) -> str | None:
        head = _first_line(os.path.join(self.git_dir, "HEAD"))
        prefix = "ref: refs/heads/"
        if not head.startswith(prefix) or self.uses_reftable:
            return None
        return os.fsencode(head[len(prefix) :]).decode(errors="replace")

    def commit(self, ref: str = "") -> str | None:
        """That of a full ref name, or else of HEAD. Where refs are in a reftable, the files do not tell."""
        value = f"ref: {ref}" if ref else _first_line(os.path.join(self.git_dir, "HEAD"))
        for _ in range(5):  # a ref may name another
            if not value.startswith("ref: refs/"):
                break
            ref = value[5:]
            value = _first_line(os.path.join(self.common_dir, ref)) or self._packed(ref)
        return value if _is_commit(value) else None

    def _packed(self, ref: str) -> str:
        try:
            packed = files.read(os.path.join(self.common_dir, "packed-refs")).replace(b"\r", b"")
        except OSError:
            return ""
        end = packed.find(b" " + os.fsencode(ref) + b"\n")
        return packed[packed.rfind(b"\n", 0, end) + 1 : end].decode(errors="replace") if end > 0 else ""
