"""The files that this branch has changed, for ranking. git is asked again only when one that matters may differ."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from amem.base import files
from amem.base.git.repository import Repository
from amem.knowledge.notes import queries
from amem.knowledge.projects.paths import signature

_CACHE = "changed-files.cache"
_ANCHORS_WATCHED = 48
_MOST_FILES = 500


class Changed(NamedTuple):
    paths: Sequence[str] = ()
    # By path, the signatures that this answer holds for.
    watched: Mapping[str, str] = {}


def changed(
    db: sqlite3.Connection, keys: Sequence[str], repository: Repository | None, env: Mapping[str, str], folder: str
) -> Changed:
    """`folder` is the project's among the sidecars."""
    if not repository or not (anchors := queries.newest_anchors(db, keys, _ANCHORS_WATCHED)):
        return Changed()
    root = repository.root
    # Every commit, switch and reset appends to the reflog. An edit that is not committed shows only in its file.
    moves = [os.path.join(repository.git_dir, *name) for name in (["HEAD"], ["logs", "HEAD"], ["reftable"])]
    anchored = [path for path in anchors if os.path.isfile(os.path.join(root, path))]
    watched = {path: signature(root, path) for path in (*moves, *anchored)}
    if not (repository.uses_reftable or repository.commit()):
        return Changed((), watched)
    known = files.read_cache(cache := os.path.join(folder, _CACHE))
    if known.get("watched") != watched or not isinstance(known.get("paths"), list):
        from amem.base.git import branches, changes

        known = {
            "watched": watched,
            "paths": changes.on_branch(repository, env, branches.current(repository, env))[:_MOST_FILES],
        }
        try:
            files.write_json(cache, known)
        except OSError:
            pass  # a read-only home asks git each time
    return Changed(known["paths"], watched)
