"""The home's record of each checkout, which lets a few stat calls tell its project without running git."""

from __future__ import annotations

import os

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from amem.base.git.repository import Repository
    from amem.base.home import Home

UNBORN = "local:"
ROOT_COMMIT = "commit:"


class Checkout:
    def __init__(self, key: str, previous: str | None = None, stamp: str = "") -> None:
        self.key = key
        # The key under an earlier origin URL, which only the user may link to the new one.
        self.previous = previous
        self.stamp = stamp

    def is_current(self, repository: Repository) -> bool:
        return self.stamp == stamp_of(repository, self.key)


def is_url_key(key: str) -> bool:
    return not key.startswith((UNBORN, ROOT_COMMIT))


def stamp_of(repository: Repository, key: str) -> str:
    """Return a value that changes when the key might: with git's config and, before the first commit, with HEAD."""
    stamp = files.signature(repository.config)
    if key.startswith(UNBORN):
        reftable = files.signature(os.path.join(repository.common_dir, "reftable", "tables.list"))
        return f"{stamp} {repository.commit() is not None} {reftable}"
    return stamp


def _path(home: Home, repository: Repository) -> str:
    return os.path.join(home.checkouts, f"{repository.fingerprint()}.json")


def load(home: Home, repository: Repository) -> Checkout | None:
    record = files.read_cache(_path(home, repository))
    key, previous = record.get("key"), record.get("previous")
    if not isinstance(key, str):
        return None
    return Checkout(key, previous if isinstance(previous, str) else None, str(record.get("stamp")))


def save(home: Home, repository: Repository, checkout: Checkout) -> None:
    record = {**vars(checkout), "folder": repository.root}
    # A random key is recorded nowhere else, so it must survive a power cut as its notes do.
    files.write_json(_path(home, repository), record, durable=checkout.key.startswith(UNBORN))


def folders(home: Home) -> list[str]:
    """Where the checkouts were when they were last identified, the latest first."""
    paths = [os.path.join(home.checkouts, name) for name in files.names_in(home.checkouts) if name.endswith(".json")]
    found = (files.read_cache(path).get("folder") for path in sorted(paths, key=os.path.getmtime, reverse=True))
    return [folder for folder in found if isinstance(folder, str)]


def forget(home: Home, is_unwanted: Callable[[str], bool]) -> None:
    """Delete the records of the checkouts of these projects, and any mention of one as an earlier origin."""
    for name in files.names_in(home.checkouts):
        record = files.read_cache(path := os.path.join(home.checkouts, name))
        if isinstance(key := record.get("key"), str) and is_unwanted(key):
            files.remove(path)
        elif isinstance(previous := record.get("previous"), str) and is_unwanted(previous):
            files.write_json(path, {**record, "previous": None})


def key_once_at(home: Home, folder: str) -> str | None:
    """The project of the checkout that held this folder, which may since have been moved or deleted."""
    records = (files.read_cache(os.path.join(home.checkouts, name)) for name in files.names_in(home.checkouts))
    keys = {str(record.get("folder")): record.get("key") for record in records}
    key = keys.get(max((root for root in keys if (folder + os.sep).startswith(root + os.sep)), key=len, default=""))
    return key if isinstance(key, str) else None
