"""Emptying the outbox: at once, in a detached worker, or for as long as a server runs.

Whoever sends holds the lock of the job `deliver`, so a message goes out twice only if its sender dies
between sending it and writing that down.

One attempt at one message, through as many channels as it takes.

How often each waiting message has failed, and when it is next tried. Losing this only brings that forward.
"""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from amem.attention.delivery import outbox, rows
from amem.attention.delivery.model import LEVELS, REACH, Channel, ChannelError, Level, Message
from amem.attention.delivery.settings import CHANNELS, TIMEOUT
from amem.base import backoff, files, jobs
from amem.base.actor import AUTOMATIC
from amem.base.home import Home
from amem.base.privacy.display import clip, one_line
from amem.base.settings import Settings
from amem.errors import AmemError
from amem.storage.store import Store

LONGEST_BACKOFF = 300
_LONGEST_ASKED_FOR = 3600


class Attempts(NamedTuple):
    failures: int = 0
    at: float = 0
    wait: float = 0
    error: str = ""

    def left(self, now: float) -> float:
        """Seconds until the next attempt. A clock that was set back does not prolong the wait."""
        return backoff.remaining(self.wait, since=self.at, now=now)

    def after_failure(self, error: str, now: float, asked_for: float) -> "Attempts":
        wait = backoff.delay(self.failures + 1, first=1, longest=LONGEST_BACKOFF)
        return Attempts(self.failures + 1, now, max(wait, min(asked_for, _LONGEST_ASKED_FOR)), error)


def load(home: Home) -> dict[str, Attempts]:
    try:
        stored = files.read_cache(home.attempts).items()
        return {key: Attempts(int(n), float(at), float(wait), str(error)) for key, (n, at, wait, error) in stored}
    except (TypeError, ValueError, OverflowError):
        return {}


def save(home: Home, attempts: dict[str, Attempts]) -> bool:
    try:
        files.write_json(home.attempts, attempts)
    except OSError:
        return False
    return True


def order(connected: Sequence[str], level: Level) -> list[str]:
    """Those that reach the level, the weakest first; then the others, the strongest first."""
    names = [name for name in REACH if name in connected]
    capable = [name for name in names if LEVELS.index(REACH[name]) >= LEVELS.index(level)]
    return capable + [name for name in reversed(names) if name not in capable]


def send(message: Message, names: Sequence[str], settings: Settings, env: Mapping[str, str], now: float) -> str:
    """The channel through which it landed."""
    failures: dict[str, ChannelError] = {}
    for name in order(names, message.level):
        channel: Channel = import_module(f"amem.attention.delivery.channels.{name}")
        try:
            channel.send(message, settings, env, now)
            return name
        except ChannelError as error:
            failures[name] = error
        except AmemError as error:  # a bad setting of this channel must not stop the others
            failures[name] = ChannelError(error.message)
        except OSError as error:
            failures[name] = ChannelError(files.storage_error(error, "a file").message)
        except Exception as error:  # its text might quote a secret
            failures[name] = ChannelError(f"unexpected {type(error).__name__}: run `amem connect {name}` again")
    reasons = "; ".join(f"{name}: {clip(one_line(str(error)), 300)}" for name, error in failures.items())
    soonest = min((error.retry_after for error in failures.values()), default=0)
    raise ChannelError(reasons or "no channel is connected", soonest)


JOB = "deliver"
# After so long, what has landed is written down, and the outbox is read again so that what is new goes first.
_ROUND_SECONDS = 0.05
_MOST_IN_A_ROUND = 20
_INLINE_SECONDS = 2
# What a channel gets while a command waits for it.
_HURRIED_TIMEOUT = 3
# A server that hands over may take this long to exit.
_HANDOVER_SECONDS = 2
_LOOK_SECONDS = 0.1
_IDLE_SECONDS = 1
_AFTER_TROUBLE_SECONDS = 5
# A worker gives up on a home that it has not been able to use for about an hour.
_MOST_TROUBLES = 720

# Waits up to so many seconds, and says whether to stop: `threading.Event.wait`.
Pause = Callable[[float], bool]


class OutboxSender:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = jobs.worker_lock(store.home, JOB)
        self._wanted = jobs.wanted_flag(store.home, JOB)
        # Raised while the latest attempt was slow, so that commands leave theirs to a worker.
        self._slow = store.home.lock(f"{JOB}.slow")
        # What a full disk kept us from writing down. Without it, messages would go out again and again.
        self._unrecorded: dict[str, str] = {}
        self._unsaved: dict[str, Attempts] = {}

    def _end(self, hows: Mapping[str, str], by: str = AUTOMATIC) -> None:
        store = self._store
        with store.batch():
            store.append(*(store.draft(rows.END, rows.EndPayload(message=i, how=hows[i]), by=by) for i in hows))

    def drop(self, ids: list[str]) -> None:
        store = self._store
        with store.writing():
            self._end(dict.fromkeys(ids, "dropped"), by=store.actor)
            if not outbox.ids(store.db()):
                files.remove(store.home.undelivered)  # which ends a worker that sleeps

    def _look(self) -> tuple[dict[str, Attempts], dict[str, Message | None]]:
        """All that waits, and the messages that are due, with those first that have failed least."""
        store = self._store
        if not (os.path.exists(store.home.undelivered) or outbox.ids(store.db())):
            return {}, {}
        with store.batch():
            db, now, known = store.db(), store.now(), load(store.home) | self._unsaved
            if not (waiting := {row_id: known.get(row_id, Attempts()) for row_id in outbox.ids(db)}):
                files.remove(store.home.undelivered)
            if not store.settings[CHANNELS]:
                return {}, {}
            waiting = {i: each for i, each in waiting.items() if i not in self._unrecorded}
            due = sorted((i for i in waiting if not waiting[i].left(now)), key=lambda i: waiting[i].failures)
            return waiting, {i: outbox.message(db, outbox.row(db, i), now) for i in due[:_MOST_IN_A_ROUND]}

    def _send(self, message: Message, *, hurried: bool) -> str:
        store, began = self._store, time.monotonic()
        timeout = store.settings_or_defaults(TIMEOUT)[0][TIMEOUT]
        settings = store.settings.with_values({TIMEOUT: min(timeout, _HURRIED_TIMEOUT) if hurried else timeout})
        try:
            return send(message, settings[CHANNELS], settings, store.env, store.now())
        finally:
            with suppress(OSError):
                (files.touch if time.monotonic() - began > _INLINE_SECONDS else files.remove)(self._slow)

    def _round(self, *, hurried: bool = False, look_again: float = 0) -> float | None:
        """Try what is due. Returns the seconds until more is, or None if there is nothing to wait for."""
        store = self._store
        files.remove(self._wanted)  # a request from here on asks for another round
        waiting, due = store.operate(self._look)
        began = time.monotonic()
        for row_id, message in due.items():
            try:
                self._unrecorded[row_id] = self._send(message, hurried=hurried) if message else "moot"
                del waiting[row_id]
            except ChannelError as error:
                waiting[row_id] = waiting[row_id].after_failure(str(error), store.now(), error.retry_after)
            if time.monotonic() - began > _ROUND_SECONDS:
                break
        waits = [each.left(store.now()) for each in waiting.values()]
        if self._unrecorded:
            try:
                store.operate(partial(self._end, self._unrecorded))
                self._unrecorded = {}
                waits.append(look_again)  # a look at the empty outbox takes its flag down
            except AmemError:
                waits.append(_AFTER_TROUBLE_SECONDS)
        if due:
            failed = {i: each for i, each in waiting.items() if each.failures}
            self._unsaved = {} if failed == load(store.home) or save(store.home, failed) else failed
        return min(waits, default=None)

    def send_now(self, *, everything: bool = False) -> None:
        """For a moment in this process, unless another is sending. A worker takes on whatever is left.

        Without `everything`, only a message that waits alone, for a receiver that was quick last time.
        """
        store = self._store
        if everything:
            save(store.home, {key: each._replace(wait=0) for key, each in load(store.home).items()})
            self._unsaved = {}
        # Asked before the lock is taken: whoever holds that owes a round to those who found it held.
        would_be_slow = not everything and (os.path.exists(self._slow) or len(outbox.ids(store.db())) > 1)
        if would_be_slow or not self._lock.acquire():
            return jobs.request(store.home, store.env, JOB)
        wait: float | None = 0
        try:
            until = time.monotonic() + _INLINE_SECONDS
            while (wait := self._round(hurried=not everything)) == 0 and time.monotonic() < until:
                pass
        finally:  # after Ctrl-C or an error too
            self._lock.release()
            if wait is not None or os.path.exists(self._wanted):
                jobs.start(store.home, store.env, JOB)
        return None

    def _take_lock(self, pause: Pause, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while not self._lock.acquire():
            if time.monotonic() > until or pause(_LOOK_SECONDS):
                return False
        return True

    def _is_relieved(self, seconds: float, mine: str, pause: Pause) -> bool:
        """Wait out a backoff, unless another sender takes over, or the outbox is emptied."""
        store = self._store
        store.index.close()
        began, was_flagged = store.now(), os.path.exists(store.home.undelivered)
        while 0 <= (waited := store.now() - began) < seconds:
            if pause(min(seconds - waited, _IDLE_SECONDS)) or files.signature(store.home.attempts) != mine:
                return True
            if was_flagged and not os.path.exists(store.home.undelivered):
                break
        return False

    def until_empty(self, pause: Pause | None = None) -> None:
        """The lock is free during a backoff, so a server, or a worker outside a sandbox, can take over."""
        home, troubles, pause = self._store.home, 0, pause or threading.Event().wait
        while troubles < _MOST_TROUBLES and home.started and self._take_lock(pause, _HANDOVER_SECONDS):
            try:
                wait, troubles = self._round(), 0
                if wait and not self._unsaved:  # which tells the workers that sleep that this one has taken over
                    save(home, load(home))
            except AmemError:  # a busy home, or a slip in config.toml that is about to be mended
                wait, troubles = _AFTER_TROUBLE_SECONDS, troubles + 1
            finally:
                mine = files.signature(home.attempts)
                self._lock.release()
            if not os.path.exists(self._wanted) and (wait is None or self._is_relieved(wait, mine, pause)):
                return

    def until_stopped(self, pause: Pause) -> None:
        if not self._take_lock(pause, float("inf")):
            return
        try:
            while not pause(0):
                wait: float | None = _AFTER_TROUBLE_SECONDS
                with suppress(AmemError):  # `status` names a home that cannot be read
                    # Not at once: under load each message would get a round, and the write lock twice.
                    wait = self._round(look_again=_LOOK_SECONDS)
                # Even an empty outbox is read now and then, since a writer may have died before it could ask.
                began, wait = time.monotonic(), min(30 if wait is None else wait, 30)
                while (waited := time.monotonic() - began) < wait and not pause(_LOOK_SECONDS):
                    if os.path.exists(self._wanted):
                        break
                    if waited > _IDLE_SECONDS:
                        self._store.index.close()
        finally:
            self._lock.release()
