"""An open home. Capabilities read the index and write the log only through its Store."""

from __future__ import annotations

import functools
import operator
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from amem.base import files, settings, times
from amem.base.actor import require_person
from amem.base.core_settings import PRIVACY_DENY
from amem.base.home import PERSONAL, Home, Space
from amem.base.locks import Lock
from amem.base.settings import Setting, Settings, Value
from amem.errors import AmemError, InputError, NotFoundError, StorageError, invalid, out_of_memory
from amem.storage import floors, writer_id
from amem.storage.index import connection
from amem.storage.index.database import Index
from amem.storage.log import listing

if TYPE_CHECKING:
    from amem.base.privacy.screen import Screen
    from amem.storage.index.projection import Catalog
    from amem.storage.log.rowtypes import P, RowType
    from amem.storage.spaces.placement import Placement

_WRITE_LOCK_SECONDS = 30
# The end of the year 9999. No row follows a higher clock, so clocks cannot be made to overflow.
_LAST_CLOCK = 253_402_300_800_000


class Draft(NamedTuple):
    """A row that has passed the minimum version check and the secret screen. Made only by `Store.draft`."""

    row_type: RowType[Any]
    payload: Mapping[str, Any]
    at: float | None
    by: str
    local: bool
    activity: bool
    # Empty unless the caller has chosen the space, which is otherwise chosen at the write.
    space: str
    # The clock of a row that this one must be ordered after, however far ahead that is.
    after: int = 0

    @property
    def op(self) -> str:
        return self.row_type.op


class Change(NamedTuple):
    synced: bool = False  # there are new rows to publish
    everywhere: bool = False  # the briefs of other projects are worth rebuilding now too
    briefs: bool = False  # a brief may differ
    outgoing: bool = False  # there is something new in the outbox


class _Clocks:
    """Gives new rows their clocks.

    A clock over a year ahead is not followed, so that it does not spread to other machines. But a row that is ordered
    before the one that it replaces has no effect. So a type that never syncs follows any clock, and so does a draft
    that names one in `after`.
    """

    def __init__(self, db: sqlite3.Connection, now: float) -> None:
        query = "SELECT coalesce(max(clock), 0) FROM rows WHERE clock <= ?"
        self._plausible: int = db.execute(query, (int((now + times.YEAR) * 1000),)).fetchone()[0]
        self._highest: int = db.execute(query, (_LAST_CLOCK,)).fetchone()[0]

    def next(self, draft: Draft, now: float) -> int:
        clock = self._plausible = max(int(now * 1000), self._plausible + 1)
        if draft.activity or draft.row_type.local or clock <= draft.after <= _LAST_CLOCK:
            clock = max(clock, self._highest + 1)
        self._highest = max(self._highest, clock)
        return clock


class _Batch:
    def __init__(self, writer: str, clocks: _Clocks) -> None:
        self.writer = writer
        self.clocks = clocks
        self.unflushed: set[str] = set()


class Store:
    def __init__(
        self,
        home: Home,
        catalog: Catalog,
        *,
        env: Mapping[str, str],
        clock: Callable[[], float],
        actor: str,
        notify: Callable[[str], None],
        max_backlog: int | None = None,
    ) -> None:
        self.home = home
        self.catalog = catalog
        self.env = env
        self.now = clock
        self.actor = actor
        # Called with remarks for the user about an action that succeeded.
        self.notify = notify
        self.index = Index(home, catalog, max_backlog)
        # Called when an operation that changed something ends.
        self.after_change: Callable[[Change], None] = lambda _: None
        # For placing rows: the key of the project being worked in, and the keys that a project goes by.
        self.project_here: Callable[[], str | None] = lambda: None
        self.names_of_project: Callable[[str], list[str]] = lambda key: [key]
        self._write_lock = Lock(home.lock("write"), wait=_WRITE_LOCK_SECONDS)
        self._depth = 0
        self._is_first_read = False
        self._change: Change | None = None
        self._batch: _Batch | None = None

    @functools.cached_property
    def settings(self) -> Settings:
        return Settings.load(self.home.config)

    @functools.cached_property
    def floors(self) -> floors.Floors:
        return floors.load(self.home, self.now())

    @functools.cached_property
    def screen(self) -> Screen:
        from amem.base.privacy.screen import Screen

        return Screen(self.settings[PRIVACY_DENY])

    def settings_or_defaults(self, *needed: Setting[Any]) -> tuple[Settings, InputError | None]:
        """The settings, or the defaults and the error if a needed one is invalid.

        Hooks must serve a brief whatever state config.toml is in.
        """
        try:
            for setting in needed:
                self.settings[setting]
        except InputError as problem:
            return Settings({}, self.home.config), problem
        return self.settings, None

    def reload(self) -> None:
        """Read settings and floors anew when next needed: another process may have changed them."""
        for name in ("settings", "floors", "screen"):
            vars(self).pop(name, None)

    def set(self, setting: Setting[Any], value: Value | None) -> None:
        """Save a value that `setting.read` has checked, or with None return to the default."""
        from amem.storage.setting_notices import announce

        if setting.guarded:
            require_person(self.actor, f"change {setting.key}")
        config = self.home.config
        # Secrets and denied words must not be copied into the cache of config.toml.
        cacheable = {key for key, each in self.catalog.settings().items() if not each.secret} - {PRIVACY_DENY.key}
        with self.writing():
            is_misplaced = setting.secret and setting.key in Settings.load(config).given
            self.reload()
            old = self.settings_or_defaults(setting)[0][setting]
            settings.save(setting.file(config), setting.key, value, cacheable)
            if is_misplaced:
                settings.save(config, setting.key, None, cacheable)
            announce(self, self.home.personal, setting, old, setting.default if value is None else value)
        self.reload()
        self.changed()

    def db(self) -> sqlite3.Connection:
        db = self.index.current()
        if self._is_first_read:  # later in an operation, a caller may hold a connection that erasing would close
            self._is_first_read = False
            if listing.copies_among(self.index.held):
                from amem.storage.merging import erase_returned

                with suppress(OSError):  # a read-only home, where the purge row still hides what it names
                    erase_returned(self)
                return self.index.current()
        return db

    def draft(
        self,
        row_type: RowType[P],
        payload: P,
        *,
        local: bool = False,
        activity: bool = False,
        at: float | None = None,
        by: str = "",
        space: str = "",
        after: int = 0,
    ) -> Draft:
        """Check a row against the minimum version and the secret screen.

        Writes nothing, so a refusal leaves no trace.
        """
        self.floors.require(row_type.floor(payload), f"a {payload.get('kind', row_type.op)}")
        self.screen.check(payload)
        activity = activity or row_type.activity
        local = local or activity or row_type.local
        return Draft(row_type, payload, at, by or self.actor, local, activity, space, after)

    def space(self, name: str) -> Space:
        """The space of that name, which must be on this machine."""
        spaces = {space.name: space for space in self.home.spaces()}
        if name not in spaces:
            hint = f"This machine has: {', '.join(sorted(spaces))}. `amem space add` makes or joins another."
            raise NotFoundError("unknown_space", f"There is no space {name[:40]!r}.", hint)
        return spaces[name]

    def placement(self) -> Placement | None:
        """None in a home with only `personal`, whose writes then pay nothing for spaces."""
        if not self.home.added_spaces():
            return None
        from amem.storage.spaces.placement import Placement

        return Placement(self)

    def space_of_project(self, key: str | None) -> str:
        return placement.of_project(key) if key and (placement := self.placement()) else PERSONAL

    def writing(self) -> Lock:
        """The write lock, after creating the home if needed.

        Hold it from a check until the write that depends on it.
        """
        self.index.release()
        if not self._batch:
            self.start_home()
        return self._write_lock

    def start_home(self) -> None:
        if self.home.started:
            return
        files.make_folder(self.home.root, durable=True)
        if not files.names_in(self.home.root):  # a folder with other things in it is not ours to change
            os.chmod(self.home.root, 0o700)
        with self._write_lock:
            # Floors come first: beside an existing log, a missing file would mean that there are none.
            if not self.home.started and not os.path.lexists(self.home.formats):
                floors.load(self.home, self.now()).save()
            files.make_folder(self.home.log, durable=True)

    def append(self, *drafts: Draft) -> list[str]:
        """Write rows, each in the space where it belongs, and return an id for each draft once they are on disk."""
        from amem.storage.log import rows, segments

        with self.writing():
            now, batch = self.now(), self._batch
            writer = batch.writer if batch else writer_id.writer(self.home)
            clocks = batch.clocks if batch else _Clocks(self.db(), now)
            by_folder: dict[str, list[bytes]] = {}
            ids, is_quiet = [], all(draft.row_type.quiet for draft in drafts)
            placement = None if all(draft.activity for draft in drafts) else self.placement()
            folder_for = functools.cache(functools.partial(self._folder, writer))
            for draft in drafts:
                clock = clocks.next(draft, now)
                at = times.stamp(now if draft.at is None else draft.at)
                parts = [(draft.space or PERSONAL, draft.payload)]
                if placement and not draft.activity:
                    parts = placement.parts(draft)
                for space, payload in parts:
                    try:
                        line = rows.encode(draft.op, at, clock, writer, draft.by, payload)
                    except TypeError as error:
                        raise invalid("The text is not valid Unicode.", "Pass it as UTF-8.") from error
                    folder = listing.ACTIVITY if draft.activity else folder_for(space, draft.local)
                    by_folder.setdefault(folder, []).append(line)
                ids.append(rows.claimed_id(line))
            for folder, lines in by_folder.items():
                can_wait = batch is not None and folder == listing.ACTIVITY
                grown = segments.append_to_folder(self.home, folder, lines, flushed=not can_wait)
                if batch:
                    batch.unflushed.update(grown * can_wait)
                    self.index.appended_to(grown)
                if not is_quiet:
                    self.changed(synced=listing.writer_of(folder) is not None, briefs=folder != listing.ACTIVITY)
        return ids

    def _folder(self, writer: str, name: str, local: bool) -> str:
        space = self.home.personal if name == PERSONAL else self.space(name)
        return listing.local_folder(space) if local else listing.writer_folder(space, writer)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Hold the write lock for many quick appends. Nothing else may change the log inside the block.

        Activity rows are flushed to disk only when the block ends, so do not acknowledge them before that.
        """
        from amem.storage.log import segments

        self._is_first_read = False  # it may erase, and a batch only appends
        with self.writing(), self.index.only_appending():
            self._batch = batch = _Batch(writer_id.writer(self.home), _Clocks(self.db(), self.now()))
            try:
                yield
            finally:
                self._batch = None
                for segment in batch.unflushed:
                    segments.flush(self.home, segment)

    def rows_far_ahead(self) -> int:
        ahead = "SELECT count(*) FROM rows WHERE clock > ? AND NOT local"
        number: int = self.db().execute(ahead, (int((self.now() + times.YEAR) * 1000),)).fetchone()[0]
        return number

    def changed(
        self, *, synced: bool = False, everywhere: bool = False, briefs: bool = True, outgoing: bool = False
    ) -> None:
        self._change = Change(*map(operator.or_, self._change or Change(), (synced, everywhere, briefs, outgoing)))

    def operate(self, work: Callable[[], R]) -> R:
        """Run one public operation: floors checked, a damaged index healed, disk errors explained."""
        if self._depth:
            return work()
        self._depth, self._is_first_read = 1, True
        try:
            self.reload()
            self.floors.check_reader()
            return self.healing(work)
        except OSError as error:
            raise files.storage_error(error, self.home.root) from error
        except MemoryError:
            raise out_of_memory() from None
        except sqlite3.Error as error:
            raise StorageError("index", f"The index failed: {error}.", "Run `amem reindex`.") from error
        finally:
            self._finish()

    def healing(self, work: Callable[[], R]) -> R:
        """Run `work`. If it fails because the index is damaged, discard the index and run it once more."""
        try:
            return work()
        except sqlite3.Error as error:
            if not connection.is_damage(error):
                raise
        except (ValueError, LookupError, TypeError):  # what parsing a garbled value raises
            if not self.index.is_garbled():
                raise
        self.index.heal()
        # Running it again is safe: an operation that finds its own row changes nothing more.
        return work()

    def _finish(self) -> None:
        try:
            if self._change is not None:
                self.healing(functools.partial(self.after_change, self._change))
        except (AmemError, OSError, sqlite3.Error):
            pass  # only caches and background work follow a write, and the write stands without them
        finally:
            self._change = None
            self._depth = 0
            with suppress(OSError):
                self.index.rest()


class Capability:
    def __init__(self, store: Store) -> None:
        self._store = store


R = TypeVar("R")
C = TypeVar("C", bound=Capability)
Arguments = ParamSpec("Arguments")


def operation(method: Callable[Concatenate[C, Arguments], R]) -> Callable[Concatenate[C, Arguments], R]:
    """Marks a capability's public method. See `Store.operate`."""

    @functools.wraps(method)
    def run(self: C, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> R:
        return self._store.operate(lambda: method(self, *args, **kwargs))

    return run
