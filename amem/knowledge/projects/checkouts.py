"""The home's record of each checkout, which lets a few stat calls tell its project without running git."""

from __future__ import annotations

import os

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from amem.base.git.repository import Repository
    from amem.base.home import Home

UNBORN = "local:"
ROOT_COMMIT = "commit:"
# Raised when keys are worked out differently, so that each checkout is identified once more.
_RULES = 2
_SHORT_KEY = 8


class Checkout:
    def __init__(self, key: str, previous: str | None = None, stamp: str = "") -> None:
        self.key = key
        # The key under an earlier origin URL, which only the user may link to the new one.
        self.previous = previous
        self.stamp = stamp
        # The key of the origin as it is spelled, if that is another. amem 0.1.0 stores notes under it.
        self.literal: str | None = None
        # The key of the remote `upstream`, if this is a fork.
        self.upstream: str | None = None
        # The user's git and ssh settings, if the key depends on them.
        self.watched: list[str] = []
        # The keys from before it had a commit or a remote.
        self.earlier: list[str] = []
        # Where it was when it was recorded.
        self.folder: str | None = None

    def is_current(self, repository: Repository) -> bool:
        return self.stamp == stamp_of(repository, self.key, self.watched)


def is_url_key(key: str) -> bool:
    return not key.startswith((UNBORN, ROOT_COMMIT))


def _signature(path: str) -> str:
    try:
        return files.signature(path)
    except (OSError, ValueError):
        return "unreadable"


def stamp_of(repository: Repository, key: str, watched: Sequence[str] = ()) -> str:
    """Return a value that changes when the key might: with git's config and, before the first commit, with HEAD."""
    stamp = " ".join([str(_RULES), files.signature(repository.config), *map(_signature, watched)])
    if key.startswith(UNBORN):
        reftable = files.signature(os.path.join(repository.common_dir, "reftable", "tables.list"))
        return f"{stamp} {repository.commit() is not None} {reftable}"
    return stamp


def _path(home: Home, repository: Repository) -> str:
    return os.path.join(home.checkouts, f"{repository.fingerprint()}.json")


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def load(home: Home, repository: Repository) -> Checkout | None:
    record = files.read_cache(_path(home, repository))
    if (key := _text(record.get("key"))) is None:
        return None
    checkout = Checkout(key, _text(record.get("previous")), str(record.get("stamp")))
    checkout.literal, checkout.upstream = _text(record.get("literal")), _text(record.get("upstream"))
    checkout.watched, checkout.earlier = _texts(record.get("watched")), _texts(record.get("earlier"))
    checkout.folder = _text(record.get("folder"))
    return checkout


def save(home: Home, repository: Repository, checkout: Checkout) -> None:
    record = {**vars(checkout), "folder": repository.root}
    # A random key is recorded nowhere else, so it must survive a power cut as its notes do.
    files.write_json(_path(home, repository), record, durable=checkout.key.startswith(UNBORN))


def folders(home: Home) -> list[str]:
    """Where the checkouts were when they were last identified, the latest first."""
    paths = [os.path.join(home.checkouts, name) for name in files.names_in(home.checkouts) if name.endswith(".json")]
    found = (files.read_cache(path).get("folder") for path in sorted(paths, key=os.path.getmtime, reverse=True))
    return [folder for folder in found if isinstance(folder, str)]


def short_key(key: str) -> str:
    return key if is_url_key(key) else key[: key.index(":") + 1 + _SHORT_KEY]


def folder_names(home: Home) -> dict[str, str]:
    """What to call the projects that have no remote: their folder's name, and the key's start if two share one."""
    records = [files.read_cache(os.path.join(home.checkouts, name)) for name in files.names_in(home.checkouts)]
    found = sorted(
        (folder, key, _texts(record.get("earlier")))
        for record in records
        if (folder := _text(record.get("folder"))) and (key := _text(record.get("key")))
    )
    owners: dict[str, set[str]] = {}
    for folder, key, _ in found:
        owners.setdefault(os.path.basename(folder), set()).update([] if is_url_key(key) else [key])
    names: dict[str, str] = {}
    for folder, key, earlier in found:
        name = os.fsencode(base := os.path.basename(folder)).decode(errors="replace")
        for each in (key, *earlier):
            if name and not is_url_key(each):
                names.setdefault(each, f"{name} ({short_key(key)})" if len(owners[base]) > 1 else name)
    return names


def shown_name(home: Home, key: str) -> str:
    """A project as people read it."""
    return key if is_url_key(key) else folder_names(home).get(key) or short_key(key)


def forget(home: Home, is_unwanted: Callable[[str], bool]) -> None:
    """Delete the records of the checkouts of these projects, and any mention of one as another remote."""
    for name in files.names_in(home.checkouts):
        record = files.read_cache(path := os.path.join(home.checkouts, name))
        if isinstance(key := record.get("key"), str) and is_unwanted(key):
            files.remove(path)
        elif fields := [f for f in ("previous", "upstream") if (other := _text(record.get(f))) and is_unwanted(other)]:
            files.write_json(path, {**record, **dict.fromkeys(fields)})


def key_once_at(home: Home, folder: str) -> str | None:
    """The project of the checkout that held this folder, which may since have been moved or deleted."""
    records = (files.read_cache(os.path.join(home.checkouts, name)) for name in files.names_in(home.checkouts))
    keys = {str(record.get("folder")): record.get("key") for record in records}
    key = keys.get(max((root for root in keys if (folder + os.sep).startswith(root + os.sep)), key=len, default=""))
    return key if isinstance(key, str) else None
