"""`memory.sync`: setting up a git remote, syncing with it, and reporting how that went."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from amem.base import backoff, files, times
from amem.base.actor import require_person
from amem.base.core_settings import SYNC_AUTO, SYNC_REMOTE, SYNC_TIMEOUT
from amem.base.git import remote_urls
from amem.base.locks import Lock
from amem.base.privacy.display import clip, count, one_line
from amem.errors import AmemError, NotFoundError, RefusedError, SyncError, invalid
from amem.knowledge.notes.queries import count_by_status
from amem.storage import writer_id
from amem.storage.store import Capability, Store, operation
from amem.sync import auto
from amem.sync.model import Failure, HeldRow, SyncStatus, Writer
from amem.sync.state import State, count_unsent, load, trouble

if TYPE_CHECKING:
    from amem.sync.git_transport import Mirror

_LONGEST_BACKOFF = 15 * 60


class Sync(Capability):
    def __init__(self, store: Store, cwd: str, count_unsent_answers: Callable[[], int]) -> None:
        super().__init__(store)
        self._count_unsent_answers = count_unsent_answers
        self._cwd = cwd

    def lock(self) -> Lock:
        return Lock(self._store.home.lock("sync"), wait=self._store.settings[SYNC_TIMEOUT] + 30)

    def mirror(self, url: str, *, attended: bool = False) -> Mirror:
        from amem.sync.git_transport import Mirror

        store = self._store
        return Mirror(store.home.sync_git, url, store.env, None if attended else store.settings[SYNC_TIMEOUT])

    def _state(self, url: str) -> State:
        return load(self._store.home, url)

    @operation
    def init(self, url: str, *, confirmed: bool = False, attended: bool = False) -> SyncStatus:
        """Check a remote and sync with it from now on. A remote that has other branches must be `confirmed`."""
        from amem.sync.git_transport import DamagedMirrorError

        url = url.strip()
        if not url or url.startswith("-") or not url.isprintable():
            raise invalid("That is not a git URL.", "Give one such as git@github.com:you/memory.git, or a folder.")
        if (path := remote_urls.local_path(url)) is not None and not url.startswith("file://"):
            url = os.path.abspath(os.path.join(self._cwd, path))
        self._store.start_home()
        with self.lock():
            mirror = self.mirror(url, attended=attended)
            state = self._state(url)
            confirmed = confirmed or url == self._store.settings[SYNC_REMOTE]
            mirror.prepare()
            try:
                self._check_remote(mirror, state, confirmed)
            except DamagedMirrorError:
                mirror.reset()
                self._check_remote(mirror, state, confirmed)
            if os.path.exists(self._store.home.purge_unsynced):
                mirror.reset()
            state.failure, state.failures = {}, 0
            state.save(self._store.home)
            self._set_remote(url)
        return self.status()

    def _check_remote(self, mirror: Mirror, state: State, confirmed: bool) -> None:
        from amem.sync.git_transport import BRANCHES
        from amem.sync.remote import Remote

        self._check_branches([ref for ref in mirror.remote_branches() if not ref.startswith(BRANCHES)], confirmed)
        Remote(mirror, state)

    def _check_branches(self, refs: list[str], confirmed: bool) -> None:
        names = [clip(one_line(ref.removeprefix("refs/heads/")), 40) for ref in refs]
        if "amem" in names:
            raise RefusedError(
                "branch_clash",
                "The remote has a branch named `amem`, so git cannot make the branches amem/<writer> there.",
                "Rename that branch, or use another remote.",
            )
        if names and not confirmed:
            raise RefusedError(
                "confirmation_required",
                f"The remote has other branches ({', '.join(names[:5])}), so it may be a team's. "
                "Rows are not encrypted: whoever can read it will read the notes of all your projects.",
                "Use a private repository of your own, or confirm with --yes.",
            )

    def _set_remote(self, url: str | None) -> None:
        self._store.set(SYNC_REMOTE, url)

    @operation
    def off(self) -> SyncStatus:
        """Stop syncing. Every row stays, here and on the remote."""
        if self._store.settings[SYNC_REMOTE]:
            self._set_remote(None)
        return self.status()

    @operation
    def run(self, *, allow: str | Sequence[str] = (), attended: bool = False) -> SyncStatus:
        """Exchange rows with the remote. `allow` names held rows to publish after all.

        Unless `attended`, git never prompts, and gives up after the setting sync.timeout.
        """
        from amem.sync import round

        store = self._store
        if allow:
            require_person(store.actor, "publish a row that may hold a secret")
        url = store.settings[SYNC_REMOTE]
        if not url:
            raise SyncError("sync_not_set_up", "No remote is set.", "Run `amem sync init URL` with any git remote.")
        store.start_home()
        with self.lock():
            state = self._state(url)
            state.allowed += [self._held_id(state, typed) for typed in ([allow] if isinstance(allow, str) else allow)]
            state.last_attempt = float(store.now())
            try:
                try:
                    round.run(store, self.mirror(url, attended=attended), state)
                except OSError as error:
                    raise files.storage_error(error, store.home.root) from error
            except AmemError as error:
                state.failure = {"code": error.code, "message": error.message, "hint": error.hint}
                state.failures += 1
                raise
            else:
                state.failure, state.failures, state.last_success = {}, 0, float(store.now())
            finally:
                state.save(store.home)
                store.changed(everywhere=True)
        if state.received and (ahead := store.rows_far_ahead()):
            store.notify(f"The clock of {count(ahead, 'row')} is over a year ahead, and is ignored. See `amem doctor`.")
        return self.status()

    def _held_id(self, state: State, typed: str) -> str:
        matches = [row_id for row_id in state.held if typed and row_id.startswith(typed.lower())]
        if len(matches) != 1:
            raise NotFoundError(
                "not_found", f"{typed[:40]!r} is not the id of one held row.", "`amem sync status` lists them."
            )
        return matches[0]

    @operation
    def probe(self) -> None:
        """Check that the remote can be reached, raising what a background sync would. Changes no row."""
        with self.lock():
            mirror = self.mirror(self._store.settings[SYNC_REMOTE])
            mirror.prepare()
            mirror.remote_branches()

    @operation
    def is_due(self) -> bool:
        """Whether a background sync should run now: it is on, and no failure is being waited out."""
        return auto.is_on(self._store.settings) and not self.backoff()

    @operation
    def backoff(self) -> float:
        """Seconds until a background sync should try again; 0 unless the last ones failed."""
        state = self._state(self._store.settings[SYNC_REMOTE])
        wait = backoff.delay(state.failures, first=2, longest=_LONGEST_BACKOFF)
        return backoff.remaining(wait, since=state.last_attempt, now=self._store.now())

    @operation
    def status(self) -> SyncStatus:
        """The status as of the last sync. It never touches the network."""
        store = self._store
        url = store.settings[SYNC_REMOTE]
        state = self._state(url) if url else State()
        return SyncStatus(
            remote=state.remote or None,
            auto=store.settings[SYNC_AUTO],
            sent=state.sent,
            received=state.received,
            waiting=count_unsent(store.home, state) if url else 0,
            last_success=times.stamp(state.last_success) if state.last_success else None,
            last_attempt=times.stamp(state.last_attempt) if state.last_attempt else None,
            failure=Failure(**state.failure) if state.failure else None,
            trouble=trouble(store.home, state, store.now())[0] if url else None,
            held=[HeldRow(row_id, reason) for row_id, reason in sorted(state.held.items())],
            ignored=[f"{where} {what}" for where, what in sorted(state.ignored.items())],
            writers=self._writers(state),
            candidates=count_by_status(store.db(), store.now())["unreviewed"],
            answers=self._count_unsent_answers(),
        )

    def _writers(self, state: State) -> list[Writer]:
        from amem.sync.publish import own_writer_info

        home = self._store.home
        me = writer_id.recorded_writer(home)
        on_remote = {writer for writer, known in state.writers.items() if known.get("files")}
        writers = []
        for writer in sorted(on_remote.union(filter(writer_id.is_writer_id, files.names_in(home.log)))):
            known = state.writers.get(writer, {})
            info = own_writer_info(self._store) if writer == me else known.get("card", {})
            pushed = times.stamp(known["at"]) if known.get("at") else None
            writers.append(Writer(writer, info.get("name"), info.get("version"), pushed, writer == me))
        return writers
