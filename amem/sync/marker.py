"""The branch `amem`, which marks a remote as encrypted and names its key."""

import re
from itertools import islice

import orjson

from amem.base.home import Space
from amem.errors import RefusedError, SyncError
from amem.sync.git_transport import BRANCHES, MARKER_BRANCH, PLACEHOLDER_BRANCH, SEALED_BRANCHES, Mirror
from amem.sync.keys import Key, init_command

_FILE = "encryption.json"
_FORMAT = 1


def read_check(mirror: Mirror) -> str | None:
    """The key check that the last fetch found, if there was a marker."""
    blob = dict(mirror.tree(mirror.marker_tip)).get(_FILE) if mirror.marker_tip else None
    if not blob:
        return None
    [data] = (b"".join(islice(lines, 20)) for lines in mirror.read([blob]))
    try:
        marker = orjson.loads(data)
        is_newer, check = marker["format"] > _FORMAT, marker.get("key_check")
    except (ValueError, TypeError, KeyError):
        return None
    if is_newer:
        raise SyncError("remote_too_new", "A newer amem encrypted the remote.", "Upgrade amem on this machine.")
    return check if isinstance(check, str) and re.fullmatch("[0-9a-f]{64}", check) else None


def push(mirror: Mirror, key: Key, now: float) -> None:
    """Push the marker by itself, so that a new remote makes it the default branch."""
    data = orjson.dumps({"format": _FORMAT, "key_check": key.check}) + b"\n"
    mirror.push_branch(MARKER_BRANCH, {_FILE: data}, now, parent=mirror.marker_tip)


def has_plain_rows(branches: list[str]) -> bool:
    return any(ref.startswith(BRANCHES) for ref in branches)


def has_sealed_rows(branches: list[str]) -> bool:
    return any(ref.startswith(SEALED_BRANCHES) for ref in branches)


def branch_clash() -> RefusedError:
    return RefusedError(
        "branch_clash",
        "The remote has a branch named `amem` that is not amem's, and that name is needed.",
        "Rename that branch, or use another remote.",
    )


def plain_remote(space: Space) -> RefusedError:
    return RefusedError(
        "remote_not_encrypted",
        "The remote holds rows in plain text, and this machine sends only encrypted ones. Nothing was sent.",
        f"Use a new, empty remote. To stop encrypting instead, move {space.key} and {space.key_check} away.",
    )


def verify(mirror: Mirror, space: Space, key: Key, now: float) -> bool:
    """Check the fetched marker against the key, and put it back if it is gone. Returns whether it was gone."""
    check = read_check(mirror)
    if check == key.check:
        return False
    if check:
        raise SyncError(
            "wrong_key",
            "The remote's marker names another key than this machine's. Nothing was sent.",
            f"If you gave it a new key, run {init_command(space)} with that key. If not, someone changed the "
            "marker: delete the remote's branch `amem`, and the next sync puts it back.",
        )
    branches = mirror.remote_branches()
    if has_plain_rows(branches):
        raise plain_remote(space)
    if mirror.marker_tip and not has_sealed_rows(branches):
        raise branch_clash()
    push(mirror, key, now)
    return True


def prepare_plain(mirror: Mirror, space: Space, *, will_push: bool) -> None:
    """For a plain sync that found no writer's branch: stop if the remote is encrypted, and start it if it is new."""
    branches = mirror.remote_branches()
    if has_sealed_rows(branches) or (MARKER_BRANCH in branches and _has_marker(mirror)):
        raise SyncError(
            "key_required",
            "The remote is now encrypted, and this machine was set up for plain text. Nothing was sent.",
            f"Run {init_command(space)} again, and give it the key.",
        )
    if MARKER_BRANCH in branches:
        raise branch_clash()
    if will_push and not branches:
        # GitLab protects the first branch from forced pushes, which a purge needs. To amem 0.1.0 this one is a writer
        # with no files. Its time is fixed, so that machines which race push the same commit.
        mirror.push_branch(PLACEHOLDER_BRANCH, {}, now=0)


def _has_marker(mirror: Mirror) -> bool:
    sealed = mirror.as_encrypted()
    sealed.fetch()
    return read_check(sealed) is not None
