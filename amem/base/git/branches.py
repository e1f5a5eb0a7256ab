"""The branch that a checkout is working on. The hooks' fast path imports this, so it loads little."""

from __future__ import annotations

import os

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.git.repository import Repository

DETACHED = ""
_PREFIX = "refs/heads/"


def _being_rebased(repository: Repository) -> str:
    """A rebase detaches HEAD, but the work is still that of its branch."""
    for folder in ("rebase-merge", "rebase-apply"):
        name = files.read(os.path.join(repository.git_dir, folder, "head-name")).decode(errors="replace").strip()
        if name.startswith(_PREFIX):
            return name[len(_PREFIX) :]
    return DETACHED


def from_files(repository: Repository) -> str | None:
    """The current branch, read without running git. None if only git can tell."""
    return None if repository.uses_reftable else repository.branch() or _being_rebased(repository)


def current(repository: Repository, env: Mapping[str, str]) -> str:
    if (branch := from_files(repository)) is not None:
        return branch
    from amem.base.git import command

    name = command.ask(repository.root, env, "symbolic-ref", "--quiet", "HEAD") or ""
    return name.removeprefix(_PREFIX) or _being_rebased(repository)
