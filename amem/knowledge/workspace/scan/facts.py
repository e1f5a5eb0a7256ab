"""What a reader of manifests is given, and what it yields."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from amem.base.privacy.display import clip, one_line
from amem.base.privacy.screen import Screen
from amem.base.text import decode_document
from amem.errors import InputError
from amem.knowledge.workspace.model import ScanProblem

_MAX_BYTES = 1 << 20
_COMMAND_BYTES = 100


class Fact(NamedTuple):
    # Identifies the fact within its manifest, even when the text changes.
    topic: str
    text: str
    # The file beside the manifest that the fact comes from, such as a lock file.
    shown_by: str | None = None


def listed(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def table(value: Any, *keys: str) -> dict[Any, Any]:
    """The mapping under these keys; empty if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def is_inside(path: Path, root: Path) -> bool:
    """Whether the path exists and resolves inside `root`. A link in a cloned repository could lead to any file."""
    return path.exists() and path.resolve().is_relative_to(root)


class Manifest:
    def __init__(self, root: Path, name: str, screen: Screen, problems: list[ScanProblem]) -> None:
        # From the repository's root.
        self.name = name
        self._root = root
        self._screen = screen
        self._problems = problems

    def text(self) -> str:
        with (self._root / self.name).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise InputError("too_large", "It is over 1 MiB.", "")
        return decode_document(data, "It")

    def sibling(self, name: str) -> str:
        return Path(self.name).with_name(name).as_posix()

    def has(self, sibling: str) -> bool:
        return is_inside(self._root / self.sibling(sibling), self._root)

    def report(self, code: str, message: str) -> None:
        self._problems.append(ScanProblem(self.name, code, message))

    def command(self, line: str, where: str) -> str | None:
        """Shorten a command for a note, or return None if it holds a secret.

        It is screened before it is cut, since a part of a secret may look harmless.
        """
        if kind := self._screen.secret_kind({"text": line}):
            where = self._screen.redact(where)
            self.report("secret", f"A command of {where} was left out: it seems to hold a secret ({kind}).")
            return None
        return clip(one_line(line), _COMMAND_BYTES)

    def locked_by(self, lock_files: dict[str, str]) -> tuple[str, str] | None:
        """Return the tool whose lock file is beside the manifest, and that file, if there is exactly one such tool."""
        found = {tool: name for name, tool in lock_files.items() if self.has(name)}
        if len(found) > 1:
            self.report("ambiguous", f"{' and '.join(found.values())} disagree, so no package manager is named.")
        return next(iter(found.items())) if len(found) == 1 else None
