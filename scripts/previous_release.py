#!/usr/bin/env python3
"""Install an earlier amem into a folder. Run it from there with `PYTHONPATH=FOLDER python -m amem`."""

import argparse
import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The commit of each release, oldest first.
RELEASES = ["69d8289627930fc218e60e2e77a65efd5cab075b"]  # 0.1.0
STAND_IN = "stand-in"
STAND_IN_VERSION = "0.0.9"
# What makes a copy of this build an amem from before preferences: file, pattern, replacement.
_EDITS = [
    ("version.py", r'^VERSION = ".+"$', f'VERSION = "{STAND_IN_VERSION}"'),
    ("base/home.py", r"^INDEX_NUMBER = [1-9]\d*$", "INDEX_NUMBER = 0"),
    ("storage/floors.py", r'^NEW_CURATED_FLOOR = ".+"$', f'NEW_CURATED_FLOOR = "{STAND_IN_VERSION}"'),
    ("storage/floors.py", r'^NEW_HOME_FLOOR = ".+"$', f'NEW_HOME_FLOOR = "{STAND_IN_VERSION}"'),
    ("knowledge/notes/vocabulary.py", r'^(Kind = Literal\[.*), "preference"', r"\1"),
]


class InstallError(Exception):
    pass


def _stand_in(folder: Path, source: Path) -> None:
    edited = {}
    for name, pattern, replacement in _EDITS:
        text = edited.get(name) or (source / "amem" / name).read_text(encoding="utf-8")
        edited[name], matches = re.subn(pattern, replacement, text, flags=re.MULTILINE)
        if matches != 1:
            raise InstallError(f"{pattern} matches amem/{name} {matches} times. Correct _EDITS in {__file__}.")
    shutil.copytree(source / "amem", folder / "amem", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in edited.items():
        (folder / "amem" / name).write_text(text, encoding="utf-8")


def _commit(folder: Path, source: Path, commit: str) -> None:
    """Extract a commit's whole tree, since its contracts and docs say what the release promised."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", "--end-of-options", commit], cwd=source, capture_output=True
    )
    if archive.returncode:
        cause = archive.stderr.decode(errors="replace").strip()
        raise InstallError(f"git cannot export {commit} ({cause}). In a shallow clone, run `git fetch --unshallow`.")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)


def install(folder: Path, release: str, source: Path = ROOT) -> None:
    """Install a release into `folder`. It uses the running Python's dependencies, so nothing is downloaded."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InstallError(f"{folder} is in use. Name a new folder.")
    if release == STAND_IN:
        _stand_in(folder, source)
    else:
        _commit(folder, source, release)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "release", nargs="?", default=[STAND_IN, *RELEASES][-1], help=f"a commit, or {STAND_IN} (default: %(default)s)"
    )
    arguments = parser.parse_args()
    try:
        install(arguments.folder, arguments.release)
    except InstallError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
