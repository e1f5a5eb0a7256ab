"""Emptying the outbox: at once, in a detached worker, or for as long as a server runs.

Whoever sends holds the lock of the job `deliver`, so a message goes out twice only if its sender dies
between sending it and writing that down.
"""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from amem.delivery import attempts, outbox, rows, sending
from amem.delivery.attempts import Attempts
from amem.delivery.model import ChannelError, Message
from amem.delivery.settings import CHANNELS
from amem.errors import AmemError
from amem.home import detach, files
from amem.home.actor import AUTOMATIC
from amem.store import Store

JOB = "deliver"
# After so long, what has landed is written down, and the outbox is read again so that what is new goes first.
_ROUND_SECONDS = 0.05
_MOST_IN_A_ROUND = 20
_INLINE_SECONDS = 2
_LOOK_SECONDS = 0.1
_IDLE_SECONDS = 1
_AFTER_TROUBLE_SECONDS = 5

# Waits up to so many seconds, and says whether to stop: `threading.Event.wait`.
Pause = Callable[[float], bool]


class Courier:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = detach.worker_lock(store.home, JOB)
        self._wanted = detach.wanted_flag(store.home, JOB)

    def end(self, hows: Mapping[str, str], by: str = AUTOMATIC) -> None:
        store = self._store
        with store.batch():
            store.append(*(store.draft(rows.END, rows.EndPayload(message=i, how=hows[i]), by=by) for i in hows))

    def _look(self) -> tuple[dict[str, Attempts], dict[str, Message | None]]:
        """All that waits, and the messages that are due, with those first that have failed least."""
        store = self._store
        if not (os.path.exists(store.home.undelivered) or outbox.ids(store.db())):
            return {}, {}
        with store.batch():
            db, now, known = store.db(), store.now(), attempts.load(store.home)
            if not (waiting := {row_id: known.get(row_id, Attempts()) for row_id in outbox.ids(db)}):
                files.remove(store.home.undelivered)
            if not store.settings[CHANNELS]:
                return {}, {}
            due = sorted((i for i in waiting if not waiting[i].left(now)), key=lambda i: waiting[i].failures)
            return waiting, {i: outbox.message(db, outbox.row(db, i), now) for i in due[:_MOST_IN_A_ROUND]}

    def _round(self) -> float | None:
        """Try what is due. Returns the seconds until more is, or None if there is nothing to wait for."""
        store = self._store
        files.remove(self._wanted)  # a request from here on asks for another round
        waiting, due = store.operate(self._look)
        ended, began = {}, time.monotonic()
        for row_id, message in due.items():
            try:
                ended[row_id] = (
                    sending.send(message, store.settings[CHANNELS], store.settings, store.env, store.now())
                    if message
                    else "moot"
                )
            except ChannelError as error:
                waiting[row_id] = waiting[row_id].after_failure(str(error), store.now(), error.retry_after)
            if time.monotonic() - began > _ROUND_SECONDS:
                break
        try:
            if ended:
                store.operate(partial(self.end, ended))
        except AmemError as error:  # they will go out again, but not at once
            waiting |= {
                i: waiting[i].after_failure(error.message, store.now(), attempts.LONGEST_BACKOFF) for i in ended
            }
        else:
            waiting = {i: each for i, each in waiting.items() if i not in ended}
        if due and (failed := {i: each for i, each in waiting.items() if each.failures}) != attempts.load(store.home):
            attempts.save(store.home, failed)
        # After the last one, a look at the empty outbox takes its flag down.
        return min((each.left(store.now()) for each in waiting.values()), default=0 if ended else None)

    def send_now(self, *, everything: bool = False) -> None:
        """For a moment in this process, unless another is sending. A worker takes on whatever is left.

        Without `everything`, only a message that waits alone: behind others it would keep its sender waiting too.
        """
        store = self._store
        if everything:
            attempts.save(store.home, {key: each._replace(wait=0) for key, each in attempts.load(store.home).items()})
        if not self._lock.acquire():
            return detach.request(store.home, store.env, JOB)
        if not everything and len(outbox.ids(store.db())) > 1:
            self._lock.release()
            return detach.request(store.home, store.env, JOB)
        try:
            until = time.monotonic() + _INLINE_SECONDS
            while (wait := self._round()) == 0 and time.monotonic() < until:
                pass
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
            self._store.index.close()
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
                began, wait = time.monotonic(), min(30 if wait is None else wait, 30)
                while (waited := time.monotonic() - began) < wait and not pause(_LOOK_SECONDS):
                    if os.path.exists(self._wanted):
                        break
                    if waited > _IDLE_SECONDS:
                        self._store.index.close()
        finally:
            self._lock.release()
