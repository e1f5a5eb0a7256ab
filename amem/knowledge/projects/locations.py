"""Where a project's files are on this machine: in clones, in their worktrees, and in folders that were renamed."""

import os
from collections.abc import Iterator
from contextlib import suppress

from amem.base import files
from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.knowledge.projects import checkouts


def worktrees(repository: Repository) -> list[str]:
    """This checkout's folder, followed by those of the other worktrees of its repository."""
    linked = os.path.join(repository.common_dir, "worktrees")
    folders = [repository.root, os.path.dirname(repository.common_dir)]
    for name in sorted(files.names_in(linked)):
        with suppress(OSError, ValueError):
            pointer = os.fsdecode(files.read(os.path.join(linked, name, "gitdir"))).strip()
            folders.append(os.path.dirname(os.path.realpath(os.path.join(linked, name, pointer))))
    return [f for f in dict.fromkeys(folders) if (at := Repository.at(f)) and at.common_dir == repository.common_dir]


def renamed(home: Home) -> Iterator[Repository]:
    """The recorded checkouts that now have another name in the same parent folder."""
    lost = {folder for folder in checkouts.folders(home) if not Repository.at(folder)}
    for parent in {os.path.dirname(folder) for folder in lost}:
        with suppress(OSError):
            for name in files.names_in(parent):
                folder = os.path.join(parent, name)
                repository = Repository.at(folder) if os.path.exists(os.path.join(folder, ".git")) else None
                if repository and (known := checkouts.load(home, repository)) and known.folder in lost:
                    yield repository
