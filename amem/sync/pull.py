"""Adding the remote's rows to the log. Rows are copied as bytes, and none is ever removed from the home."""

from collections.abc import Collection, Iterable, Sequence

from amem.base import files
from amem.base.home import Space
from amem.storage import writer_id
from amem.storage.log import listing, segments
from amem.storage.log.segments import Contents
from amem.storage.store import Store
from amem.sync.remote import Remote


def _is_fork(ours: Contents, theirs: Contents) -> bool:
    """Whether two homes wrote this segment: each copy has rows that the other lacks, and damage does not explain it."""
    only_ours, only_theirs = ours.lines.keys() - theirs.lines.keys(), theirs.lines.keys() - ours.lines.keys()
    # Anyone can make up a stub, so it is no sign of another home.
    return bool(only_ours) and len(only_theirs - theirs.stubs) > len(ours.damaged)


def _heal_fork(store: Store, space: Space, writer: str, copies: Iterable[tuple[str, Contents]]) -> None:
    """Separate two homes that wrote under one writer id, by moving the rows that only we hold to our own folder."""
    home = store.home
    me = writer_id.writer(home)
    if me == writer:
        me = writer_id.writer(home, renew=True)
        store.notify(f"Another home writes as {writer}, so this one is now {me}. Nothing was lost.")
    for segment, theirs in copies:
        ours = segments.read(home, segment)
        moving = [line for row_id, line in ours.lines.items() if row_id not in theirs.lines]
        if not moving:
            continue
        # In this order, a crash leaves the rows in both places, where they count once.
        segments.append_to_folder(home, listing.writer_folder(space, me), moving)
        staying = [line for row_id, line in ours.lines.items() if row_id in theirs.lines]
        if staying or ours.damaged:
            segments.rewrite(home, segment, [*staying, *(line for _, line in ours.damaged)])
        else:
            files.remove(home.path(segment))
        store.changed()


def add_rows(store: Store, space: Space, remote: Remote, names: Sequence[str]) -> int:
    """Append the remote's rows, except stubs, to the log. Returns how many were new to their segments."""
    received = 0
    for name, theirs in remote.read(names):
        if not theirs.lines:
            continue
        with store.writing():
            ours = segments.read(store.home, name)
            if (writer := listing.writer_of(name)) and _is_fork(ours, theirs):
                _heal_fork(store, space, writer, remote.read([n for n in names if listing.writer_of(n) == writer]))
            received += _append(store, name, theirs, theirs.lines.keys() - ours.lines.keys() - theirs.stubs)
            if not (ours.lines or ours.damaged or theirs.stubs or theirs.damaged):
                remote.copied[name] = files.signature(store.home.path(name))
    return received


def add_returned(store: Store, remote: Remote, names: Sequence[str], returned: Collection[str]) -> int:
    """Append the rows that were moved out of the space and back in, where this home has only their stubs."""
    added = 0
    for name, theirs in remote.read(names) if returned else ():
        with store.writing():
            stubs = segments.read(store.home, name).stubs
            added += _append(store, name, theirs, (stubs & theirs.lines.keys() - theirs.stubs).intersection(returned))
    return added


def add_stubs(store: Store, remote: Remote, erased: Collection[str]) -> int:
    """Append the stubs of purged and moved rows, and return how many were new.

    Call this after `add_rows`, since a stub counts only if a purge or a withdrawal names it.
    """
    added = 0
    for name, theirs in remote.read(sorted(remote.with_stubs)):
        if counted := theirs.stubs.intersection(erased):
            with store.writing():
                added += _append(store, name, theirs, counted - segments.read(store.home, name).lines.keys())
    return added


def _append(store: Store, segment: str, theirs: Contents, ids: Collection[str]) -> int:
    if ids:
        segments.append(store.home, segment, [line for row_id, line in theirs.lines.items() if row_id in ids])
        store.changed()
    return len(ids)
