"""`memory.sync`: setting up a git remote, syncing with it, and reporting how that went."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING

from amem.base import backoff, files, settings
from amem.base.actor import require_person
from amem.base.core_settings import SYNC_REMOTE, SYNC_TIMEOUT
from amem.base.git import remote_urls
from amem.base.home import PERSONAL, Space
from amem.base.locks import Lock
from amem.base.privacy.display import clip, count, one_line
from amem.errors import AmemError, NotFoundError, RefusedError, SyncError, invalid
from amem.knowledge.notes.queries import count_by_status
from amem.storage.log import listing
from amem.storage.spaces.tables import last_admission
from amem.storage.store import Capability, Store, operation
from amem.sync import auto, report
from amem.sync.model import SyncStatus
from amem.sync.state import State, has_unsent, load, trouble

if TYPE_CHECKING:
    from amem.sync.encrypting import Encryption
    from amem.sync.git_transport import Mirror
    from amem.sync.keys import Key

_LONGEST_BACKOFF = 15 * 60


class Sync(Capability):
    def __init__(
        self, store: Store, cwd: str, count_unsent_answers: Callable[[], int], prepare: Callable[[], None]
    ) -> None:
        super().__init__(store)
        self._count_unsent_answers = count_unsent_answers
        self._cwd = cwd
        self._prepare = prepare

    def lock(self) -> Lock:
        return Lock(self._store.home.lock("sync"), wait=self._store.settings[SYNC_TIMEOUT] + 30)

    def mirror(self, url: str, *, attended: bool = False, space: str = PERSONAL) -> Mirror:
        from amem.sync.git_transport import Mirror

        store = self._store
        return Mirror(
            store.home.space(space).sync_git, url, store.env, None if attended else store.settings[SYNC_TIMEOUT]
        )

    def _remotes(self, only: str | None = None) -> list[tuple[Space, str]]:
        store = self._store
        wanted = store.space(only).name if only else None
        return [(space, url) for space, url in auto.remotes(store.home, store.settings) if wanted in (None, space.name)]

    @operation
    def init(
        self,
        url: str,
        *,
        confirmed: bool = False,
        attended: bool = False,
        space: str = PERSONAL,
        encrypt: bool = False,
        key: str | None = None,
    ) -> SyncStatus:
        """Check a remote and sync with it from now on. A remote that has other branches must be `confirmed`.

        `encrypt` makes a new key for an empty remote. An encrypted remote is joined with `key`, or with one that is
        stored or in AMEM_KEY. A space that is encrypted stays so, and keeps its key unless `encrypt` is given.
        """
        from amem.sync import keys
        from amem.sync.encrypting import Encryption
        from amem.sync.git_transport import DamagedMirrorError

        store, target = self._store, self._space_to_change(space)
        url = url.strip()
        if not url or url.startswith("-") or not url.isprintable() or url.lower().startswith(keys.PREFIX):
            raise invalid("That is not a git URL.", "Give one such as git@github.com:you/memory.git, or a folder.")
        if (path := remote_urls.local_path(url)) is not None and not url.startswith("file://"):
            url = os.path.abspath(os.path.join(self._cwd, path))
        self._check_unshared(target, url)
        store.start_home()
        with self.lock():
            mirror = self.mirror(url, attended=attended, space=space)
            confirmed = confirmed or url == auto.remote_of(target, store.settings)
            encryption = Encryption(store, target, encrypt=encrypt, key=key)
            mirror.prepare()
            try:
                state, chosen = self._check_remote(target, url, mirror, encryption, confirmed)
            except DamagedMirrorError:
                mirror.reset()
                state, chosen = self._check_remote(target, url, mirror, encryption, confirmed)
            if os.path.exists(target.purge_unsynced):
                mirror.reset()
            if chosen:
                encryption.adopt(chosen)  # before the URL is saved, so that a crash cannot lead to a plain push
            state.failure, state.failures = {}, 0
            state.save(target)
            self._set_remote(target, url)
        return self.status()

    def _space_to_change(self, name: str) -> Space:
        space = self._store.space(name)
        if not space.is_personal:
            require_person(self._store.actor, "change a space's remote")
        return space

    def _check_unshared(self, space: Space, url: str) -> None:
        for other, theirs in self._remotes():
            if (
                other.name != space.name
                and len({remote_urls.project_key(each, self._cwd) for each in (url, theirs)}) == 1
            ):
                raise RefusedError(
                    "wrong_space",
                    f"That is the remote of the space {other.name}, and two spaces cannot share one.",
                    "Make a new, empty repository, and give its URL.",
                )

    def _check_remote(
        self, space: Space, url: str, mirror: Mirror, encryption: Encryption, confirmed: bool
    ) -> tuple[State, Key | None]:
        """What is known of the remote, and its key if it is encrypted."""
        from amem.sync import keys
        from amem.sync.cipher import Cipher
        from amem.sync.remote import Remote

        key = encryption.choose(mirror, partial(_check_branches, confirmed=confirmed))
        state = load(space, url)
        if key:
            mirror = mirror.as_encrypted()
            if key.check != keys.expected_check(space):
                state = state.for_new_remote(state.remote)  # even at the same URL
        remote = Remote(mirror, space, state, mirror.fetch(), Cipher(key) if key else None)
        if not confirmed:
            cards = [state.writers[writer].get("card", {}) for writer in remote.tips if remote.files(writer)]
            self._check_same_space(space, cards)
        return state, key

    def _check_same_space(self, space: Space, cards: list[dict[str, str]]) -> None:
        """Ask before two spaces are mixed, which cannot be undone. Each machine's card names its space."""
        home = self._store.home
        names = {card["space"] for card in cards if "space" in card} or {PERSONAL}
        # Machines may call one space by different names.
        is_other = space.is_personal or not names.isdisjoint(each.name for each in home.spaces())
        if not cards or space.name in names or not is_other:
            return
        found = f"That remote holds the space {min(names)}"
        joining = "`amem sync init URL`" if names == {PERSONAL} else f"`amem space add {min(names)} --remote URL`"
        if space.is_personal and not listing.synced_segments(home, space):
            self._store.notify(f"{found}, so every note written here goes there. To keep them apart, use {joining}.")
            return
        raise RefusedError(
            "confirmation_required",
            f"{found}. Its rows and those of {space.name} would be mixed for good.",
            f"Join it with {joining}, or confirm with --yes.",
        )

    def _set_remote(self, space: Space, url: str | None) -> None:
        if space.is_personal:
            self._store.set(SYNC_REMOTE, url)
        else:
            from amem.storage.setting_notices import announce

            old = auto.readable_remote_of(space, self._store.settings)
            settings.save(space.config, SYNC_REMOTE.key, url, [SYNC_REMOTE.key])
            announce(self._store, space, SYNC_REMOTE, old, url or "")
            self._store.changed()

    @operation
    def off(self, *, space: str = PERSONAL) -> SyncStatus:
        """Stop syncing a space. Every row stays, here and on the remote."""
        if self._remotes(space):
            self._set_remote(self._space_to_change(space), None)
        return self.status()

    @operation
    def run(
        self,
        *,
        allow: str | Sequence[str] = (),
        attended: bool = False,
        space: str | None = None,
        only_due: bool = False,
    ) -> SyncStatus:
        """Exchange rows with the remote of one space, or of each. `allow` names held rows to publish after all.

        A space that fails does not stop the others, and its error is raised at the end. `only_due` skips those that
        wait out a failure or a burst of pushes. Unless `attended`, git never prompts, and gives up after the setting
        sync.timeout.
        """
        store = self._store
        if allow:
            require_person(store.actor, "publish a row that may hold a secret")
        chosen = [store.space(space)] if space else store.home.spaces()
        failed = {each.name: broken for each in chosen if (broken := auto.settings_error(each))}
        if not (failed or self._remotes(space)):
            step = _set_remote_command(space or PERSONAL)
            raise SyncError("sync_not_set_up", "No remote is set.", f"Run `{step}` with any git remote.")
        store.start_home()
        with suppress(AmemError, OSError):  # what stops a write must not stop the exchange
            self._prepare()
        with self.lock():
            store.reload()  # a space may have gone, or changed its remote, during the wait
            remotes = [(each, url, load(each, url)) for each, url in self._remotes(space)]
            held = {row_id for _, _, state in remotes for row_id in state.held}
            allowed = [_held_id(held, typed) for typed in ([allow] if isinstance(allow, str) else allow)]
            due = [
                (each, url, state)
                for each, url, state in remotes
                if not (only_due and (self._backoff(state) or self._pause(each, state)))
            ]
            if len(due) > 1:  # moved rows should reach their new remote before they leave the old one
                due.sort(key=lambda remote: -last_admission(store.db(), remote[0].name))
            for each, url, state in due:
                state.allowed += [row_id for row_id in allowed if row_id in state.held]
                try:
                    self._run_space(each, self.mirror(url, attended=attended, space=each.name), state, paced=only_due)
                except AmemError as error:
                    failed[each.name] = error
        if failed:
            raise _named_failure(failed, [*dict.fromkeys([*failed, *(each.name for each, _, _ in due)])])
        if any(state.received for _, _, state in due) and (ahead := store.rows_far_ahead()):
            store.notify(f"The clock of {count(ahead, 'row')} is over a year ahead, and is ignored. See `amem doctor`.")
        return self.status()

    def _run_space(self, space: Space, mirror: Mirror, state: State, *, paced: bool) -> None:
        from amem.sync import pattern_notices, round, stray_notices

        store = self._store
        state.last_attempt = float(store.now())
        stamp, warning = listing.current_stamp(store.home), trouble(store.home, space, state, store.now())
        try:
            try:
                # The patterns that a first sync brings are what the user joined for.
                is_watched = state.last_success and store.home.added_spaces()
                with (
                    pattern_notices.watching(store, space, self._cwd) if is_watched else nullcontext(),
                    stray_notices.watching(store) if is_watched and space.is_personal else nullcontext(),
                ):
                    round.run(store, space, mirror, state)
            except OSError as error:
                raise files.storage_error(error, store.home.root) from error
        except AmemError as error:
            if error.code == "sync_no_remote":
                error.hint += f" `{_set_remote_command(space.name)}` changes it."
            state.failure = {"code": error.code, "message": error.message, "hint": error.hint}
            state.failures += 1
            raise
        else:
            state.failure, state.failures, state.last_success = {}, 0, float(store.now())
            if paced and state.sent:
                state.note_background_push(store.now())
        finally:
            state.save(space)
            if warning != trouble(store.home, space, state, store.now()):
                files.replace(space.sync_news, b"")
                store.changed(everywhere=True)
            # A sync that changed nothing leaves every brief as it is.
            is_changed = stamp != listing.current_stamp(store.home)
            store.changed(everywhere=is_changed, briefs=is_changed)

    @operation
    def probe(self, *, space: str | None = None) -> None:
        """Check that each remote can be reached, raising what a background sync would. Changes no row."""
        from amem.sync import keys

        with self.lock():
            for each, url in self._remotes(space):
                mirror = self.mirror(url, space=each.name)
                mirror.prepare()
                mirror.remote_branches()
                if (check := keys.expected_check(each)) is not None:
                    keys.Keyring(each, self._store.env).find(check)

    @operation
    def is_due(self) -> bool:
        """Whether a background sync should run now: it is on, and some space is waiting out no failure."""
        return auto.is_on(self._store.home, self._store.settings) and not self.backoff()

    @operation
    def backoff(self) -> float:
        """Seconds until a background sync should try again; 0 unless the last ones failed."""
        return min((self._backoff(load(space, url)) for space, url in self._remotes()), default=0.0)

    def _backoff(self, state: State) -> float:
        wait = backoff.delay(state.failures, first=2, longest=_LONGEST_BACKOFF)
        return backoff.remaining(wait, since=state.last_attempt, now=self._store.now())

    @operation
    def pause(self) -> float:
        """Seconds until a remote that has just had a burst of background pushes may have the next; else 0."""
        return min(filter(None, (self._pause(space, load(space, url)) for space, url in self._remotes())), default=0.0)

    @operation
    def can_send(self) -> bool:
        """Whether a background sync would send rows now."""
        states = [(space, load(space, url)) for space, url in self._remotes()]
        return any(
            has_unsent(self._store.home, space, state) and not (self._backoff(state) or self._pause(space, state))
            for space, state in states
        )

    def _pause(self, space: Space, state: State) -> float:
        pause = state.pause(self._store.now())
        # Moved rows do not wait, or they could leave their old remote first.
        if pause and last_admission(self._store.db(), space.name) >= int(state.last_attempt * 1000):
            return pause * (not has_unsent(self._store.home, space, state))
        return pause

    @operation
    def status(self) -> SyncStatus:
        """The status as of the last sync. It never touches the network."""
        store = self._store
        spaces = [report.of_space(store, space) for space in store.home.spaces()]
        candidates = count_by_status(store.db(), store.now())["unreviewed"]
        return report.combined(spaces, candidates, self._count_unsent_answers())

    @operation
    def machine_names(self) -> dict[str, str]:
        """Each known writer's machine, as people read it."""
        return report.machine_names(self._store)


def _check_branches(refs: list[str], is_encrypted: bool, *, confirmed: bool) -> None:
    from amem.sync.git_transport import BRANCHES, MARKER_BRANCH, SEALED_BRANCHES

    others = [ref for ref in refs if ref != MARKER_BRANCH and not ref.startswith((BRANCHES, SEALED_BRANCHES))]
    if others and not confirmed:
        names = [clip(one_line(ref.removeprefix("refs/heads/")), 40) for ref in others[:5]]
        exposed = " Rows are not encrypted: whoever can read it will read the notes of all your projects."
        raise RefusedError(
            "confirmation_required",
            f"The remote has other branches ({', '.join(names)}), so it may be a team's.{exposed * (not is_encrypted)}",
            "Use a private repository of your own, or confirm with --yes.",
        )


def _held_id(held: set[str], typed: str) -> str:
    matches = [row_id for row_id in held if typed and row_id.startswith(typed.lower())]
    if len(matches) != 1:
        raise NotFoundError(
            "not_found", f"{typed[:40]!r} is not the id of one held row.", "`amem sync status` lists them."
        )
    return matches[0]


def _set_remote_command(space: str) -> str:
    return "amem sync init URL" if space == PERSONAL else f"amem space set {space} --remote URL"


def _named_failure(failed: dict[str, AmemError], tried: list[str]) -> AmemError:
    """The first failure. Unless `personal` is all there is, it says which spaces failed and which did not."""
    name, first = next(iter(failed.items()))
    if tried == [PERSONAL]:
        return first
    others = [f"{other} {'failed too' if other in failed else 'was synced'}" for other in tried if other != name]
    rest = f" ({', '.join(others)})" * bool(others)
    first.message = f"The space {name} was not synced{rest}. {first.message}"
    return first
