"""One sync: a fetch, and at most one push unless another machine got there first."""

import os
import random
import time

from amem.base import files
from amem.errors import SyncError
from amem.storage import purge
from amem.storage.log import listing
from amem.storage.store import Store
from amem.sync import git_transport, pull
from amem.sync.git_transport import DamagedMirrorError, Mirror
from amem.sync.publish import Publication
from amem.sync.remote import Remote
from amem.sync.state import State

_ATTEMPTS = 5


def _round(store: Store, mirror: Mirror, state: State) -> None:
    remote = Remote(mirror, state)
    copies = remote.read(remote.unsettled(listing.segments(store.home)))
    state.received += pull.add_rows(store, copies)
    purge.finish(store)
    if pull.add_stubs(store, copies, purge.purged_ids(store.db())):
        purge.finish(store)  # a stub names its origin, and this machine may have learned from the same one
    publication = Publication(store, remote, state, purge.purged_ids(store.db()))
    state.held.update(publication.held)
    if publication.removes_text:
        files.replace(store.home.purge_unsynced, b"", durable=True)
    if updates := publication.updates():
        mirror.push(updates, store.now())
    publication.record()
    state.sent = publication.sent


def run(store: Store, mirror: Mirror, state: State) -> None:
    """Sync with the remote, and record in `state` how many rows were sent and received."""
    state.sent = state.received = 0
    home = store.home
    purge.finish(store)
    try:
        mirror.prepare()
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _round(store, mirror, state)
                break
            except DamagedMirrorError:
                if attempt > 1:
                    raise
                mirror.reset()
            except SyncError as error:
                if error.code not in (git_transport.RACE, "sync_locked") or attempt == _ATTEMPTS:
                    raise
                time.sleep(random.uniform(0, 0.1 * attempt))
    finally:
        # The fetch may have brought purged text back, and an empty repository is the surest way to be rid of it.
        if os.path.exists(home.purge_unsynced):
            mirror.reset()
    files.remove(home.purge_unsynced)
    try:
        mirror.repack_if_due()
    except DamagedMirrorError:
        mirror.reset()
