"""One sync: a fetch, and at most one push unless another machine got there first."""

import os
import random
import time

from amem.base import files
from amem.base.home import Space
from amem.errors import SyncError
from amem.storage import merging, purge
from amem.storage.log import listing
from amem.storage.store import Store
from amem.sync import git_errors, keys, marker, pull
from amem.sync.cipher import Cipher
from amem.sync.git_transport import DamagedMirrorError, Mirror
from amem.sync.publish import Publication
from amem.sync.remote import Remote
from amem.sync.state import State

_ATTEMPTS = 5


def _verify_marker(store: Store, space: Space, mirror: Mirror, state: State, key: keys.Key) -> None:
    fetched = f"{mirror.marker_tip} {key.check}"
    if fetched == state.marker:
        return
    if marker.verify(mirror, space, key, store.now()):
        state.note_repair("the branch amem", "has lost its encryption marker", store.now())
    else:
        state.marker = fetched


def _round(store: Store, space: Space, mirror: Mirror, state: State, cipher: Cipher | None) -> None:
    tips = mirror.fetch()
    if cipher:
        _verify_marker(store, space, mirror, state, cipher.key)
    remote = Remote(mirror, space, state, tips, cipher)
    unsettled = remote.unsettled(listing.synced_segments(store.home, space))
    state.received += pull.add_rows(store, space, remote, unsettled)
    erased = purge.Erased(store.db(), space.name)
    state.received += pull.add_returned(store, remote, unsettled, erased.explained - erased.ids)
    purge.finish(store)
    if remote.with_stubs and pull.add_stubs(store, remote, purge.Erased(store.db(), space.name).explained):
        purge.finish(store)  # a stub names its origin, and this machine may have learned from the same one
    with mirror.staging() as staged:
        publication = Publication(store, space, remote, state, staged)
        state.held.update(publication.held)
        if publication.removes_text:
            files.replace(space.purge_unsynced, b"", durable=True)
        updates = publication.updates()
        if not (cipher or tips):
            marker.prepare_plain(mirror, space, will_push=bool(updates))
        if updates:
            mirror.push(staged, updates, store.now())
    publication.record()
    state.sent = publication.sent


def run(store: Store, space: Space, mirror: Mirror, state: State) -> None:
    """Sync with the remote, and record in `state` how many rows were sent and received."""
    state.sent = state.received = 0
    purge.finish(store)
    merging.merge_synced(store, space.name)
    check = keys.expected_check(space)
    cipher = None if check is None else Cipher(keys.Keyring(space, store.env).find(check))
    if cipher:
        mirror = mirror.as_encrypted()
    try:
        mirror.prepare()
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _round(store, space, mirror, state, cipher)
                break
            except DamagedMirrorError:
                if attempt > 1:
                    raise
                mirror.reset()
            except SyncError as error:
                if error.code not in (git_errors.RACE, "sync_locked") or attempt == _ATTEMPTS:
                    raise
                time.sleep(random.uniform(0, 0.1 * attempt))
    finally:
        # The fetch may have brought purged text back, and an empty repository is the surest way to be rid of it.
        if os.path.exists(space.purge_unsynced):
            mirror.reset()
    files.remove(space.purge_unsynced)
    try:
        mirror.repack_if_due()
    except DamagedMirrorError:
        mirror.reset()
