"""Checks of each space's settings and key, and of rows that lie in the wrong space."""

import os
import stat
import sys
from collections.abc import Iterator
from functools import partial

from amem.admin.doctor.model import RUN_FIX, Symptom
from amem.admin.spaces.moving import Move
from amem.base.core_settings import SYNC_REMOTE
from amem.base.home import Space
from amem.base.privacy.display import count
from amem.base.settings import Settings
from amem.storage.store import Store
from amem.sync import auto


def _make_private(path: str) -> str:
    os.chmod(path, stat.S_IRUSR | stat.S_IWUSR)
    return "Only you have access now. If someone may have read it, move to a new, empty remote, which gets a new key."


def exposed_keys(store: Store) -> Iterator[Symptom]:
    for space in store.home.spaces() if sys.platform != "win32" else ():
        if os.path.isfile(space.key) and os.stat(space.key).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            yield Symptom(
                f"Other users have access to the key {space.key}.", RUN_FIX, partial(_make_private, space.key)
            )


def _settings(space: Space) -> Iterator[Symptom]:
    if error := auto.settings_error(space):
        yield Symptom(error.message, error.hint)
        return
    for key in sorted(Settings.load(space.config).given.keys() - {SYNC_REMOTE.key}):
        remedy = "A space's settings hold only its remote. Set any other with `amem config set`."
        yield Symptom(f"{key} is not read from {space.config}.", remedy, severity="warning")


def check(store: Store) -> Iterator[Symptom]:
    for space in store.home.added_spaces():
        yield from _settings(space)
    for space in store.home.spaces():
        # No fix: a move rewrites a remote, and has a preview of its own.
        if waiting := Move(store, space).count():
            yield Symptom(
                f"The space {space.name} lacks {count(waiting, 'row')} of its projects, which another space holds.",
                f"Run `amem space move {space.name}`.",
                severity="warning",
            )
