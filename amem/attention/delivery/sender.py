"""Sending the outbox's messages, with retries: in the current command, a detached worker, or the server.

A sender holds the lock of the job `deliver`, so a message goes out twice only if the sender dies between sending it and
recording that.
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
_LONGEST_RETRY_AFTER = 3600


class Attempts(NamedTuple):
    """A message's failed attempts and its backoff. This is a cache: losing it only makes the retry come sooner."""

    failures: int = 0
    at: float = 0
    wait: float = 0
    error: str = ""

    def left(self, now: float) -> float:
        """Seconds until the next attempt. A clock that was set back does not prolong the wait."""
        return backoff.remaining(self.wait, since=self.at, now=now)

    def after_failure(self, error: str, now: float, retry_after: float) -> "Attempts":
        wait = backoff.delay(self.failures + 1, first=1, longest=LONGEST_BACKOFF)
        return Attempts(self.failures + 1, now, max(wait, min(retry_after, _LONGEST_RETRY_AFTER)), error)


def load_attempts(home: Home) -> dict[str, Attempts]:
    try:
        stored = files.read_cache(home.attempts).items()
        return {key: Attempts(int(n), float(at), float(wait), str(error)) for key, (n, at, wait, error) in stored}
    except (TypeError, ValueError, OverflowError):
        return {}


def save_attempts(home: Home, attempts: dict[str, Attempts]) -> bool:
    try:
        files.write_json(home.attempts, attempts)
    except OSError:
        return False
    return True


def channel_order(connected: Sequence[str], level: Level) -> list[str]:
    """The order in which to try channels: those that reach `level`, weakest first, then the rest, strongest first."""
    names = [name for name in REACH if name in connected]
    capable = [name for name in names if LEVELS.index(REACH[name]) >= LEVELS.index(level)]
    return capable + [name for name in reversed(names) if name not in capable]


def send(message: Message, names: Sequence[str], settings: Settings, env: Mapping[str, str], now: float) -> str:
    """Try the channels in turn, and return the name of the one that delivered the message."""
    failures: dict[str, ChannelError] = {}
    for name in channel_order(names, message.level):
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
# After this long a round records what was delivered and rereads the outbox, so that new messages go first.
_ROUND_SECONDS = 0.05
_MOST_IN_A_ROUND = 20
_INLINE_SECONDS = 2
# A channel's timeout while a command is waiting for it.
_HURRIED_TIMEOUT = 3
# A server that hands over may take this long to exit.
_HANDOVER_SECONDS = 2
_POLL_SECONDS = 0.1
_IDLE_SECONDS = 1
_AFTER_ERROR_SECONDS = 5
# A worker gives up on a home that it has not been able to use for about an hour.
_MAX_ERRORS = 720

# Waits up to so many seconds, and says whether to stop: `threading.Event.wait`.
Pause = Callable[[float], bool]


class OutboxSender:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = jobs.worker_lock(store.home, JOB)
        self._wanted = jobs.wanted_flag(store.home, JOB)
        # This flag file exists while the latest attempt was slow, so that commands leave sending to a worker.
        self._slow = store.home.lock(f"{JOB}.slow")
        # Results that a full disk kept us from recording. Without them, messages would be sent again and again.
        self._unrecorded: dict[str, str] = {}
        self._unsaved: dict[str, Attempts] = {}

    def _record_ends(self, outcomes: Mapping[str, str], by: str = AUTOMATIC) -> None:
        store = self._store
        with store.batch():
            store.append(*(store.draft(rows.END, rows.EndPayload(message=i, how=outcomes[i]), by=by) for i in outcomes))

    def drop(self, ids: list[str]) -> None:
        store = self._store
        with store.writing():
            self._record_ends(dict.fromkeys(ids, "dropped"), by=store.actor)
            if not outbox.ids(store.db()):
                files.remove(store.home.undelivered)  # this ends a sleeping worker

    def _read_outbox(self) -> tuple[dict[str, Attempts], dict[str, Message | None]]:
        """The attempts of every waiting message, and the messages that are due, fewest failures first."""
        store = self._store
        if not (os.path.exists(store.home.undelivered) or outbox.ids(store.db())):
            return {}, {}
        with store.batch():
            db, now, known = store.db(), store.now(), load_attempts(store.home) | self._unsaved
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

    def _round(self, *, hurried: bool = False, recheck_after: float = 0) -> float | None:
        """Send the messages that are due. Returns the seconds until the next is due, or None if none is waiting."""
        store = self._store
        files.remove(self._wanted)  # a request from here on asks for another round
        waiting, due = store.operate(self._read_outbox)
        began = time.monotonic()
        for row_id, message in due.items():
            try:
                self._unrecorded[row_id] = self._send(message, hurried=hurried) if message else "moot"
                del waiting[row_id]
            except ChannelError as error:
                waiting[row_id] = waiting[row_id].after_failure(str(error), store.now(), error.retry_after)
                if error.retry_after:  # every channel asked for a pause, which holds for the other messages too
                    paused = Attempts().after_failure(str(error), store.now(), error.retry_after)
                    due_too = {i: each.failures for i, each in waiting.items() if not each.left(store.now())}
                    waiting |= {i: paused._replace(failures=failures or 1) for i, failures in due_too.items()}
                    break
            if time.monotonic() - began > _ROUND_SECONDS:
                break
        waits = [each.left(store.now()) for each in waiting.values()]
        if self._unrecorded:
            try:
                store.operate(partial(self._record_ends, self._unrecorded))
                self._unrecorded = {}
                waits.append(recheck_after)  # the next read of the empty outbox clears its flag
            except AmemError:
                waits.append(_AFTER_ERROR_SECONDS)
        if due:
            failed = {i: each for i, each in waiting.items() if each.failures}
            self._unsaved = {} if failed == load_attempts(store.home) or save_attempts(store.home, failed) else failed
        return min(waits, default=None)

    def send_now(self, *, everything: bool = False) -> None:
        """Send briefly in this process, unless another process is sending, and leave the rest to a worker.

        Without `everything`, this process sends only if a single message waits and the last attempt was quick.
        """
        store = self._store
        if everything:
            save_attempts(store.home, {key: each._replace(wait=0) for key, each in load_attempts(store.home).items()})
            self._unsaved = {}
        # Checked before taking the lock, because its holder must run a round for every process that found it held.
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
            if time.monotonic() > until or pause(_POLL_SECONDS):
                return False
        return True

    def _wait_for_takeover(self, seconds: float, own_signature: str, pause: Pause) -> bool:
        """Wait out a backoff, or until the outbox is emptied. True if another sender took over or `pause` says stop."""
        store = self._store
        store.index.close()
        began, was_flagged = store.now(), os.path.exists(store.home.undelivered)
        while 0 <= (waited := store.now() - began) < seconds:
            if pause(min(seconds - waited, _IDLE_SECONDS)) or files.signature(store.home.attempts) != own_signature:
                return True
            if was_flagged and not os.path.exists(store.home.undelivered):
                break
        return False

    def until_empty(self, pause: Pause | None = None) -> None:
        """Send until the outbox is empty.

        The lock is free during a backoff, so that a server, or a worker outside a sandbox, can take over.
        """
        home, errors, pause = self._store.home, 0, pause or threading.Event().wait
        while errors < _MAX_ERRORS and home.started and self._take_lock(pause, _HANDOVER_SECONDS):
            try:
                wait, errors = self._round(), 0
                if wait and not self._unsaved:  # rewriting the file tells sleeping workers of the takeover
                    save_attempts(home, load_attempts(home))
            except AmemError:  # a busy home, or an error in config.toml that may soon be fixed
                wait, errors = _AFTER_ERROR_SECONDS, errors + 1
            finally:
                own_signature = files.signature(home.attempts)
                self._lock.release()
            if not os.path.exists(self._wanted) and (
                wait is None or self._wait_for_takeover(wait, own_signature, pause)
            ):
                return

    def until_stopped(self, pause: Pause) -> None:
        if not self._take_lock(pause, float("inf")):
            return
        try:
            while not pause(0):
                wait: float | None = _AFTER_ERROR_SECONDS
                with suppress(AmemError):  # `status` names a home that cannot be read
                    # Recheck after a delay, or under load each message would get its own round and lock twice.
                    wait = self._round(recheck_after=_POLL_SECONDS)
                # Even an empty outbox is read now and then, since a writer may have died before it could ask.
                began, wait = time.monotonic(), min(30 if wait is None else wait, 30)
                while (waited := time.monotonic() - began) < wait and not pause(_POLL_SECONDS):
                    if os.path.exists(self._wanted):
                        break
                    if waited > _IDLE_SECONDS:
                        self._store.index.close()
        finally:
            self._lock.release()
