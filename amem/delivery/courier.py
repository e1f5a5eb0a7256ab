"""Emptying the outbox: at once, in a detached worker, or for as long as a server runs.

Whoever sends holds the lock of the job `deliver`, so a message goes out twice only if its sender dies
between sending it and writing that down.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from amem.delivery import attempts, outbox, rows, sending
from amem.delivery.attempts import Attempts
from amem.delivery.model import ChannelError
from amem.delivery.settings import CHANNELS
from amem.errors import AmemError
from amem.home import detach, files
from amem.home.actor import AUTOMATIC
from amem.store import Store

JOB = "deliver"
# After so many seconds of sending, the outbox is read again, and what is new goes first.
_ROUND_SECONDS = 1
_LOOK_SECONDS = 0.1
_AFTER_TROUBLE_SECONDS = 5

# Waits up to so many seconds, and says whether to stop: `threading.Event.wait`.
Pause = Callable[[float], bool]


class Courier:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = detach.worker_lock(store.home, JOB)
        self._wanted = detach.wanted_flag(store.home, JOB)

    def end(self, row_ids: list[str], how: str, by: str = AUTOMATIC) -> None:
        store = self._store
        store.append(*(store.draft(rows.END, rows.EndPayload(message=i, how=how), by=by) for i in row_ids))

    def _attempt(self, row_id: str) -> None:
        store = self._store
        if not (entry := outbox.row(store.db(), row_id)):
            return
        message = outbox.message(store.db(), entry, store.now())
        store.index.release()
        names = store.settings[CHANNELS]
        self.end([row_id], sending.send(message, names, store.settings, store.env, store.now()) if message else "moot")

    def _waiting(self) -> list[str]:
        store = self._store
        if not (waiting := outbox.ids(store.db())) and os.path.exists(store.home.undelivered):
            with store.writing():
                if not (waiting := outbox.ids(store.db())):
                    files.remove(store.home.undelivered)
        return waiting if waiting and store.settings[CHANNELS] else []

    def _round(self) -> float | None:
        """Try what is due. Returns the seconds until more is, or None if there is nothing to wait for."""
        store = self._store
        files.remove(self._wanted)  # a request from here on asks for another round
        known, began = attempts.load(store.home), time.monotonic()
        tried = {row_id: known.get(row_id, Attempts()) for row_id in store.operate(self._waiting)}
        due = [row_id for row_id in tried if not tried[row_id].left(store.now())]
        for row_id in sorted(due, key=lambda row_id: tried[row_id].failures):
            if time.monotonic() - began > _ROUND_SECONDS:
                break
            try:
                store.operate(partial(self._attempt, row_id))
                del tried[row_id]
            except ChannelError as error:
                tried[row_id] = tried[row_id].after_failure(str(error), store.now(), error.retry_after)
            except AmemError as error:
                tried[row_id] = tried[row_id].after_failure(error.message, store.now(), 0)
        if due:
            attempts.save(store.home, {row_id: each for row_id, each in tried.items() if each.failures})
            if not tried and store.operate(self._waiting):
                return 0
        return min((each.left(store.now()) for each in tried.values()), default=None)

    def send_now(self, *, everything: bool = False) -> None:
        """One round in this process, unless another is sending. A worker takes on whatever is left.

        Without `everything`, only a message that waits alone: behind others it would keep its sender waiting too.
        """
        store = self._store
        if everything:
            attempts.save(store.home, {key: each._replace(wait=0) for key, each in attempts.load(store.home).items()})
        elif len(outbox.ids(store.db())) > 1:
            return detach.request(store.home, store.env, JOB)
        if not self._lock.acquire():
            return detach.request(store.home, store.env, JOB)
        try:
            wait = self._round()
        finally:
            self._lock.release()
        if wait is not None or os.path.exists(self._wanted):
            detach.start(store.home, store.env, JOB)
        return None

    def until_empty(self) -> None:
        """The lock is free during a backoff, so a server, or a worker outside a sandbox, can take over."""
        home = self._store.home
        while home.started and self._lock.acquire():
            try:
                wait = self._round()
            finally:
                self._lock.release()
            if os.path.exists(self._wanted):
                continue
            if wait is None:
                return
            mine = files.signature(home.attempts)
            time.sleep(wait)
            if files.signature(home.attempts) != mine:
                return

    def until_stopped(self, pause: Pause) -> None:
        while not self._lock.acquire():
            if pause(_LOOK_SECONDS):
                return
        try:
            while not pause(0):
                wait: float | None = _AFTER_TROUBLE_SECONDS
                with suppress(AmemError):  # `status` names a home that cannot be read
                    wait = self._round()
                # Even an empty outbox is read now and then, since a writer may have died before it could ask.
                until = time.monotonic() + min(30 if wait is None else wait, 30)
                while time.monotonic() < until and not os.path.exists(self._wanted) and not pause(_LOOK_SECONDS):
                    pass
        finally:
            self._lock.release()
