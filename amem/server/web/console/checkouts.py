"""Which of a project's checkouts the console looks at. A request names one by an id, so it can name no other folder."""

import os
from dataclasses import dataclass
from hashlib import sha256

from amem.base.git.repository import Repository
from amem.errors import NotFoundError
from amem.memory import Memory
from amem.server.web.site import Site


@dataclass
class CheckoutFolder:
    id: str
    folder: str
    branch: str | None


def _id_of(folder: str) -> str:
    return sha256(os.fsencode(folder)).hexdigest()[:12]


def _described(folder: str) -> CheckoutFolder:
    repository = Repository.at(folder)
    return CheckoutFolder(
        _id_of(folder), os.fsencode(folder).decode(errors="replace"), repository.branch() if repository else None
    )


class Checkouts:
    """This machine's checkouts. For each project the first is used: the user's choice, or else the server's own."""

    def __init__(self, site: Site, memory: Memory, chosen: str = "") -> None:
        self._projects = memory.projects
        ids = chosen.split(",")
        self.folders = {
            key: sorted(folders, key=lambda folder: (_id_of(folder) not in ids, folder != site.started_in))
            for key, folders in memory.projects.all_folders().items()
        }

    def of(self, key: str | None) -> list[CheckoutFolder]:
        return [*map(_described, self.folders.get(key or "", ()))]

    def visit(self, key: str | None, exactly: str = "") -> None:
        """`exactly` is the id of the checkout that the user was shown, for an action that must use no other."""
        folders = [folder for folder in self.folders.get(key or "", ()) if exactly in ("", _id_of(folder))]
        if exactly and not folders:
            raise NotFoundError("not_found", "That checkout has been moved or deleted.", "Look at the note again.")
        self._projects.visit(key, next(iter(folders), None))
