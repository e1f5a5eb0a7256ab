"""Finding a checkout's manifests and CI files, and reading each apart from the others."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from amem.base.privacy.screen import Screen
from amem.errors import AmemError
from amem.knowledge.workspace import health
from amem.knowledge.workspace.model import ScanProblem
from amem.knowledge.workspace.scan import ci, ci_notes
from amem.knowledge.workspace.scan.facts import Manifest, is_inside
from amem.knowledge.workspace.scan.manifests import PARSE_ERRORS, READERS, Reader
from amem.knowledge.workspace.scan.purpose import Command

T = TypeVar("T")

FORMAT = "scan"
_WORKFLOWS = ".github/workflows"
_NOT_THE_PRODUCT = re.compile(
    r"(?i)\..*|docs?|examples?|samples?|tests?|testdata|fixtures|vendor|third.party|node_modules"
)
_MAX_FOLDERS = 4


class Finding(NamedTuple):
    origin: str
    text: str
    source: str


class Survey(NamedTuple):
    findings: list[Finding]
    problems: list[ScanProblem]
    # The origin prefixes of files that exist but could not be read. Their notes stay as they are.
    unread: list[str]


def _names(folder: Path, root: Path) -> list[str]:
    """List the folder's files. Testing each name would not do: some file systems take `makefile` for `Makefile`."""
    if not (is_inside(folder, root) and os.access(folder, os.R_OK) and folder.is_dir()):
        return []
    return sorted(name for name in os.listdir(folder) if (folder / name).is_file() and is_inside(folder / name, root))


def _top_folders(root: Path, env: Mapping[str, str]) -> list[str]:
    """Return the top folders in which git tracks a manifest. That leaves out what one machine installed or built."""
    patterns = [f":(glob)*/{name}" for names in READERS.values() for name in names]
    folders = {path.partition("/")[0] for path in health.tracked(str(root), env, *patterns)}
    return sorted(folder for folder in folders if not _NOT_THE_PRODUCT.fullmatch(folder))


def _manifests(root: Path, env: Mapping[str, str]) -> Iterator[tuple[str, Reader]]:
    at_root = _names(root, root)
    below = {f"{folder}/": _names(root / folder, root) for folder in _top_folders(root, env)}
    for reader, names in READERS.items():
        # A manifest at the root hides those of its kind in subfolders.
        for folders in ({"": at_root}, below):
            found = [folder + name for folder, held in folders.items() for name in [n for n in names if n in held][:1]]
            yield from ((name, reader) for name in found[:_MAX_FOLDERS])
            if found:
                break


def _ci_files(root: Path) -> Iterator[tuple[str, Callable[[Manifest], Iterator[Command]]]]:
    if ".gitlab-ci.yml" in _names(root, root):
        yield ".gitlab-ci.yml", ci.gitlab
    for name in _names(root / _WORKFLOWS, root):
        if name.endswith((".yml", ".yaml")) and not name.startswith("._"):
            yield f"{_WORKFLOWS}/{name}", ci.github


def _origin(name: str) -> str:
    return f"{FORMAT}:{name}#"


def _problem(name: str, error: Exception) -> ScanProblem:
    if isinstance(error, AmemError):
        return ScanProblem(name, error.code, error.message)
    if isinstance(error, OSError):
        return ScanProblem(name, "unreadable_file", f"It cannot be read: {error.strerror}.")
    # A parser's own message may quote the line, and that may hold a secret.
    line = re.search(r"line:? +(\d+)", str(error))
    return ScanProblem(name, "bad_manifest", f"It cannot be parsed{f' at line {line[1]}' if line else ''}.")


def survey(root: Path, env: Mapping[str, str], screen: Screen) -> Survey:
    result = Survey([], [], [])

    def read(name: str, reader: Callable[[Manifest], Iterator[T]]) -> list[T]:
        try:
            return list(reader(Manifest(root, name, screen, result.problems)))
        except (AmemError, OSError, *PARSE_ERRORS) as error:
            result.problems.append(_problem(os.fsencode(name).decode(errors="replace"), error))
            result.unread.append(_origin(name))
            return []

    for name, reader in _manifests(root, env):
        folder = name.rpartition("/")[0]
        for fact in read(name, reader):
            source = posixpath.join(folder, fact.shown_by) if fact.shown_by else name
            text = f"In {folder}/: {fact.text}" if folder else fact.text
            result.findings.append(Finding(_origin(name) + fact.topic, text, source))
    commands = {name: read(name, reader) for name, reader in _ci_files(root)}
    for name, fact in ci_notes.facts(commands, " ".join(finding.text for finding in result.findings)):
        result.findings.append(Finding(_origin(name) + fact.topic, fact.text, name))
    return result
