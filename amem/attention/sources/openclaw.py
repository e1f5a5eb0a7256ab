"""Routing the events that OpenClaw leaves in its outbox, such as what the user wrote to it for amem."""

import os
from contextlib import suppress

from amem.attention.delivery.openclaw_files import EVENT, REASON, SharedFolder, UnusableFileError, location, parse
from amem.attention.routing import queries
from amem.attention.routing.jsonl import EventLine
from amem.attention.routing.service import Routing
from amem.attention.routing.tables import duplicate_key
from amem.attention.sources.state import mark
from amem.base import files
from amem.base.locks import Lock
from amem.base.privacy.display import count
from amem.errors import InputError
from amem.storage.store import Store


def _folder(store: Store) -> SharedFolder:
    return SharedFolder(location(store.settings, store.env), store.notify)


def _route(store: Store, routing: Routing, folder: SharedFolder, name: str, *, is_left_over: bool) -> None:
    path = folder.own(name)
    try:
        event = parse(path, EventLine)
        key = f"openclaw-{mark(event.key or name)}"
        if not (is_left_over and queries.ever_pushed(store.db(), duplicate_key(key, "", "", ""))):
            topic = event.topic or "openclaw.message"
            routing.push(
                event.summary, topic=topic, source="openclaw", urgency=event.urgency, detail=event.detail, key=key
            )
    except UnusableFileError as error:
        folder.set_aside(path, str(error))
    except InputError as error:
        if error.code in ("bad_config", "bad_setting"):  # no fault of the file's, so it waits
            raise
        folder.set_aside(path, f"it cannot be routed ({store.screen.redact(error.message).rstrip('.')})")
    files.remove(path)


def collect(store: Store, routing: Routing) -> None:
    """Route each waiting event once. It is first moved under a new name, which is its key if amem is killed."""
    folder, lock = _folder(store), Lock(store.home.lock("openclaw"), wait=0)
    if not (os.path.isdir(folder.outbox) and lock.acquire()):
        return
    try:
        folder.prepare()
        for name in folder.own_names(EVENT):
            _route(store, routing, folder, name, is_left_over=True)
        for name in folder.waiting(EVENT):
            with suppress(UnusableFileError):  # it has been reported
                if folder.take(name, EventLine, taken := f"{EVENT}{os.urandom(8).hex()}.json"):
                    _route(store, routing, folder, taken, is_left_over=False)
        folder.sweep()
    finally:
        lock.release()


def trouble(store: Store) -> str | None:
    folder = _folder(store)
    if not (names := [name for name in files.names_in(folder.rejected) if not name.endswith(REASON)]):
        return None
    return f"{count(len(names), 'file')} from OpenClaw could not be used. Read and empty {folder.rejected}"
