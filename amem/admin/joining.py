"""`memory.machine`: bringing a new machine or container to a remote, whichever space that holds."""

import os
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from amem.admin.spaces.model import SpaceInfo
from amem.admin.spaces.service import Spaces
from amem.base.git import remote_urls
from amem.base.home import PERSONAL, Home
from amem.errors import RefusedError
from amem.storage.store import Capability, Store, operation
from amem.sync import auto, state
from amem.sync.service import Sync


class _OpenHome(Protocol):
    @property
    def sync(self) -> Sync: ...


class Machine(Capability):
    def __init__(
        self,
        store: Store,
        cwd: str,
        sync: Sync,
        spaces: Spaces,
        open_home: Callable[[str], AbstractContextManager[_OpenHome]],
    ) -> None:
        super().__init__(store)
        self._cwd = cwd
        self._sync = sync
        self._spaces = spaces
        self._open_home = open_home

    @operation
    def join(self, url: str, *, key: str | None = None, confirmed: bool = False, attended: bool = False) -> SpaceInfo:
        """Join the remote as the space that it holds, and sync it. An empty remote becomes that of `personal`.

        Replacing a remote, or publishing a space that has stayed on this machine, must be `confirmed`.
        """
        store, url = self._store, url.strip()
        remotes = {space.name: theirs for space, theirs in auto.remotes(store.home, store.settings)}
        wanted = remote_urls.project_key(url, self._cwd)
        name = next((n for n, theirs in remotes.items() if remote_urls.project_key(theirs, self._cwd) == wanted), None)
        if name is None:
            name = self._space_at(url, key, attended)
            if not confirmed:
                self._check_unused(name, remotes.get(name))
        if name == PERSONAL:
            self._sync.init(url, key=key, confirmed=confirmed, attended=attended)
            self._sync.run(space=name, attended=attended)
            return self._spaces.get(name)
        connect = self._spaces.set if name in remotes else self._spaces.add
        return connect(name, remote=url, key=key, confirmed=confirmed, attended=attended)

    def _space_at(self, url: str, key: str | None, attended: bool) -> str:
        """Look from a throwaway home: the remote's rows and key must not touch a space that they are not of."""
        with tempfile.TemporaryDirectory(prefix="amem-", ignore_cleanup_errors=True) as folder:
            with self._open_home(folder) as scratch:
                scratch.sync.init(url, key=key, confirmed=True, attended=attended)
            space = Home(folder).personal
            if (path := remote_urls.local_path(url)) is not None and not url.startswith("file://"):
                url = os.path.abspath(os.path.join(self._cwd, path))
            cards = [writer.get("card", {}) for writer in state.load(space, url).writers.values()]
        return min((card["space"] for card in cards if "space" in card), default=PERSONAL)

    def _check_unused(self, name: str, remote: str | None) -> None:
        if remote:
            found = f"already syncs with {remote_urls.without_credentials(remote)}"
        elif name in (space.name for space in self._store.home.added_spaces()):
            found = "has no remote"
        else:
            return
        whose = "This machine" if name == PERSONAL else f"This machine's space {name}"
        raise RefusedError(
            "confirmation_required",
            f"{whose} {found}, and all its notes would go to the new one.",
            "Check the URL, and confirm with --yes.",
        )
