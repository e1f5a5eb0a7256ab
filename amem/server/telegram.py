"""Polling Telegram for what the person writes and taps.

Telegram keeps an update until a later poll acknowledges it, so it is the queue and nothing is kept here.
"""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from amem.attention.delivery.channels.telegram import Bot, RejectedError, chat_id
from amem.attention.delivery.model import ChannelError
from amem.attention.delivery.settings import CHANNELS
from amem.base.settings import Settings
from amem.errors import AmemError
from amem.memory import Memory
from amem.server.telegram_updates import Chat

T = TypeVar("T")

_TICK_SECONDS = 0.2
# After a stop, the batch has this long to finish, and then its acknowledgement has as long again.
_GRACE_SECONDS = 0.8


class Pace(NamedTuple):
    """In seconds."""

    poll: int = 50
    reread_settings: float = 2
    first_pause: float = 1
    longest_pause: float = 60


_USUAL_PACE = Pace()


def _started(work: Callable[[], T]) -> futures.Future[T]:
    """In a thread that can be left behind, since neither a long poll nor a wait for the home can be interrupted."""
    outcome: futures.Future[T] = futures.Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="telegram", daemon=True).start()
    return outcome


def _explained(error: Exception) -> str:
    if isinstance(error, RejectedError) and error.status == 409:
        return f"{error} (only one program can listen to a bot)"
    # The text of any other may quote a message or the token.
    return str(error) if isinstance(error, ChannelError | AmemError) else type(error).__name__


class _Listener:
    def __init__(
        self,
        open_memory: Callable[[], Memory],
        configured_chat: Callable[[], Chat | None],
        stop: threading.Event,
        report: Callable[[str], None],
        pace: Pace,
    ) -> None:
        self._open_memory = open_memory
        self._configured_chat = configured_chat
        self._stop = stop
        self._report = report
        self._pace = pace
        self._trouble = ""
        # One past the last update that is dealt with, until Telegram has been told.
        self._offset: int | None = None

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                chat = self._configured_chat()
            except Exception as error:
                self._complain(error)
                chat = None
            if chat:
                self._follow(chat)
                self._acknowledge(chat.bot)
            else:
                self._stop.wait(self._pace.reread_settings)

    def _complain(self, error: Exception) -> None:
        if (trouble := _explained(error)) != self._trouble:
            self._report(f"Telegram is on hold, and will be tried again: {trouble}")
        self._trouble = trouble

    def _follow(self, chat: Chat) -> None:
        """Until the stop, or until the settings name another bot or chat."""
        pause = self._pace.first_pause
        while self._is_current(chat):
            began = time.monotonic()
            try:
                poll = _started(partial(chat.bot.updates, self._offset, self._pace.poll))
                if not self._wait(chat, poll=poll):
                    return
                updates = poll.result()
                self._offset = None  # not kept: after a quiet week Telegram starts its ids anew, at random
                self._work_through(chat, updates)
            except Exception as error:
                self._complain(error)
                self._wait(chat, max(pause, error.retry_after if isinstance(error, ChannelError) else 0))
                pause = min(pause * 2, self._pace.longest_pause)
                continue
            if self._trouble:
                self._report("Telegram works again.")
            self._trouble, pause = "", self._pace.first_pause
            if not updates:  # a proxy may answer at once, and must not make this a busy loop
                self._wait(chat, began + pause - time.monotonic())

    def _is_current(self, chat: Chat) -> bool:
        try:
            return not self._stop.is_set() and self._configured_chat() == chat
        except Exception:
            return False

    def _wait(self, chat: Chat, seconds: float = float("inf"), poll: futures.Future[Any] | None = None) -> bool:
        """For that long, or for the poll to end. Whether the chat is still the one to obey."""
        deadline, next_look = time.monotonic() + seconds, time.monotonic() + self._pace.reread_settings
        while not (self._stop.is_set() or (poll and poll.done())) and (now := time.monotonic()) < deadline:
            if now >= next_look:
                if not self._is_current(chat):
                    return False
                next_look = now + self._pace.reread_settings
            if poll:
                futures.wait([poll], _TICK_SECONDS)
            else:
                self._stop.wait(min(deadline, next_look) - now)
        return self._is_current(chat)

    def _work_through(self, chat: Chat, updates: list[dict[str, Any]]) -> None:
        left_behind = threading.Event()

        def work() -> None:
            for update in updates:
                if not left_behind.is_set():
                    self._deal_with(chat, update)

        batch = _started(work)
        while not (batch.done() or self._stop.is_set()):
            futures.wait([batch], _TICK_SECONDS)
        futures.wait([batch], _GRACE_SECONDS)
        left_behind.set()
        if batch.done():
            batch.result()

    def _deal_with(self, chat: Chat, update: dict[str, Any]) -> None:
        try:
            replies = chat.obey(update, self._open_memory)
        except AmemError:
            raise  # unacknowledged, it comes again
        except Exception as error:
            self._report(f"Telegram's update {update['update_id']} was passed over: {_explained(error)}")
            replies = []
        self._offset = update["update_id"] + 1
        for reply in replies:
            try:
                reply()
            except ChannelError as error:
                if "message is not modified" not in str(error):  # a double tap
                    self._report(f"A reply did not reach Telegram: {error}")

    def _acknowledge(self, bot: Bot) -> None:
        offset, self._offset = self._offset, None
        if offset is not None:
            with suppress(ChannelError):  # they come again, and change nothing more
                bot._replace(seconds=_GRACE_SECONDS).acknowledge(offset)


def listen(
    open_memory: Callable[[], Memory],
    settings: Callable[[], Settings],
    env: Mapping[str, str],
    stop: threading.Event,
    report: Callable[[str], None],
    pace: Pace = _USUAL_PACE,
) -> None:
    """Obey the configured chat, whenever there is one, until `stop` is set. `open_memory` acts as the person."""

    def configured_chat() -> Chat | None:
        current = settings()
        if "telegram" not in current[CHANNELS]:
            return None
        return Chat(Bot.of(current, env), chat_id(current))

    _Listener(open_memory, configured_chat, stop, report, pace).run()
