"""The Telegram listener: it polls for the user's messages and button taps, acts on them, and replies.

Telegram keeps an update until a later poll acknowledges it, so Telegram is the queue and nothing is stored here.
"""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from amem.attention.delivery.channels import telegram
from amem.attention.delivery.channels.telegram import Bot, RejectedError, chat_id, field
from amem.attention.delivery.model import ChannelError
from amem.attention.delivery.settings import CHANNELS
from amem.base import backoff
from amem.base.deadline import BackgroundCall
from amem.base.settings import Settings
from amem.errors import AmemError, StorageError
from amem.memory import Memory
from amem.work.decisions.vocabulary import WAITING

Reply = Callable[[], None]

_HELP = "Write to me, and amem routes it as an event. The buttons under my messages give feedback and answer questions."
_UNKNOWN_BUTTON = "This amem does not know that button."
_ROUTES = {
    "interrupt": "Routed as an interrupt",
    "digest": "Kept for the digest",
    "dispatch": "Proposed as a task",
    "curate": "Kept as a note",
    "drop": "Dropped",
}


class _Outcome(NamedTuple):
    text: str
    # Whether to remove the message's buttons of the kind that was tapped.
    remove_buttons: bool = False
    # Whether to post the text in the chat too, since a toast fades.
    post_to_chat: bool = False
    # The buttons under that post.
    keyboard: telegram.Keyboard | None = None


def _is_home_failure(error: AmemError) -> bool:
    """Whether the fault lies with the home and not with the update, so that the update may succeed later."""
    return isinstance(error, StorageError) or error.code in ("bad_config", "bad_setting", "format_floor")


def _give_feedback(memory: Memory, tap: telegram.Tap) -> _Outcome:
    given = memory.attention.feedback(tap.target, tap.value)
    if given.topic is None:
        return _Outcome(
            "Recorded, but this machine no longer has that event, so nothing is learned.", remove_buttons=True
        )
    if given.effects:
        undo = f"`amem feedback {given.id} {given.signal} --undo` takes that back."
        return _Outcome(" ".join([*given.effects, undo]), remove_buttons=True, post_to_chat=True)
    return _Outcome(f"Recorded for {given.topic}: {telegram.SIGNALS[given.signal].lower()}.", remove_buttons=True)


def _answer(memory: Memory, tap: telegram.Tap) -> _Outcome:
    asked = memory.decisions.get(tap.target)
    if asked.status not in WAITING:
        return _Outcome(f"{asked.id} was already {asked.status}: {asked.choice}", remove_buttons=True)
    if tap.value == telegram.DECLINE:
        return _Outcome(f"{asked.id} still waits.", remove_buttons=True)
    if (option := telegram.option_with_hash(tap.value, asked.options)) is None:
        return _Outcome(f"That is not an option of {asked.id} now. Answer it with `amem answer`.")
    if tap.kind != telegram.CONFIRM and (risks := memory.decisions.risks(asked.id, option)):
        text = f"Not answered yet. Take care: {'; '.join(risks)}.\n\nYour answer: {telegram.fit(option, 1000)}"
        return _Outcome(f"{text}\n\n{asked.question}", post_to_chat=True, keyboard=telegram.confirmation_keyboard(tap))
    answered = memory.decisions.answer(asked.id, option)
    return _Outcome(f"Answered {answered.id}: {answered.choice}", remove_buttons=True, post_to_chat=True)


def _push(memory: Memory, text: str, key: str) -> _Outcome:
    memory.projects.visit(None)  # the home may lie inside a repository, such as one of dotfiles
    routed = memory.routing.push(text, source="telegram", topic="telegram.message", key=key)
    if routed.route == "drop" and memory.routing.why(routed.id).steps[-1].check == "duplicate":
        return _Outcome("Already received.")
    return _Outcome(f"{_ROUTES[routed.route]} ({routed.id}): {routed.reason}.")


class Chat(NamedTuple):
    """The one chat whose messages and taps amem acts on."""

    bot: Bot
    id: int

    def handle(self, update: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        """Act on an update, and return the replies to send. After an AmemError, the caller should retry the update."""
        if field(update, "callback_query", "message", "chat", "id") == self.id:
            return self._on_tap(update["callback_query"], open_memory)
        if field(update, "message", "chat", "id") == self.id:
            return self._on_message(update["message"], open_memory)
        return []

    def _on_message(self, message: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        text, number = (message.get("text") or message.get("caption") or "").strip(), message["message_id"]
        if not text:
            said = "amem reads only text, so nothing was stored."
        elif text.split()[0].partition("@")[0] in ("/start", "/help"):
            said = _HELP
        else:
            key = f"telegram/{self.bot.id}/{self.id}/{number}"
            said = _attempt(open_memory, lambda memory: _push(memory, text, key)).text
        return [partial(self.bot.say, self.id, said, quiet=True, reply_to=number)]

    def _on_tap(self, query: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        tap, number = telegram.Tap.read(query.get("data")), query["message"]["message_id"]
        if tap and tap.kind in (telegram.ANSWER, telegram.CONFIRM):
            outcome = _attempt(open_memory, partial(_answer, tap=tap))
        elif tap and tap.kind == telegram.FEEDBACK and tap.value in telegram.SIGNALS:
            outcome = _attempt(open_memory, partial(_give_feedback, tap=tap))
        else:
            outcome = _Outcome(_UNKNOWN_BUTTON)
        replies: list[Reply] = [partial(self._report_outcome, query["id"], number, outcome)]
        if tap and outcome.remove_buttons and (shown := field(query, "message", "reply_markup", "inline_keyboard")):
            replies.append(partial(self.bot.set_keyboard, self.id, number, telegram.without_buttons(tap.kind, shown)))
        return replies

    def _report_outcome(self, tap: str, message: int, outcome: _Outcome) -> None:
        try:
            self.bot.answer_tap(tap, outcome.text)
            was_told = True
        except ChannelError:  # a tap that waited for the server to start is too old for a toast
            was_told = False
        if outcome.post_to_chat or not was_told:
            self.bot.say(self.id, outcome.text, quiet=True, keyboard=outcome.keyboard, reply_to=message)


def _attempt(open_memory: Callable[[], Memory], work: Callable[[Memory], _Outcome]) -> _Outcome:
    with open_memory() as memory:
        try:
            return work(memory)
        except AmemError as error:
            if _is_home_failure(error):
                raise
            return _Outcome(str(error))


_TICK_SECONDS = 0.2
_LONGEST_REPLY_WAIT = 60
# After a stop, the batch has this long to finish, and then its acknowledgement has as long again.
_GRACE_SECONDS = 0.8


class Timing(NamedTuple):
    """The listener's intervals, in seconds."""

    poll: int = 50
    reread_settings: float = 2
    first_pause: float = 1
    longest_pause: float = 60


_DEFAULT_TIMING = Timing()


def _safe_message(error: Exception) -> str:
    if isinstance(error, RejectedError) and error.status == 409 and "webhook" not in str(error):
        return f"{error} (only one program can listen to a bot)"
    # The text of any other exception may quote a message or the token.
    return str(error) if isinstance(error, ChannelError | AmemError) else type(error).__name__


class _Listener:
    def __init__(
        self,
        open_memory: Callable[[], Memory],
        configured_chat: Callable[[], Chat | None],
        stop: threading.Event,
        report: Callable[[str], None],
        timing: Timing,
    ) -> None:
        self._open_memory = open_memory
        self._configured_chat = configured_chat
        self._stop = stop
        self._report = report
        self._timing = timing
        self._trouble = ""
        # One past the last update that is dealt with, until Telegram has been told.
        self._offset: int | None = None

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                chat = self._configured_chat()
            except Exception as error:
                self._report_failure(error)
                chat = None
            if chat:
                self._poll_chat(chat)
                self._acknowledge(chat.bot)
            else:
                self._stop.wait(self._timing.reread_settings)

    def _report_failure(self, error: Exception) -> None:
        if (trouble := _safe_message(error)) != self._trouble:
            self._report(f"Telegram is on hold, and will be tried again: {trouble}")
        self._trouble = trouble

    def _poll_chat(self, chat: Chat) -> None:
        """Poll and handle updates until the server stops, or the settings name another bot or chat."""
        failures = 0
        while self._is_current(chat):
            began = time.monotonic()
            try:
                # A long poll cannot be interrupted, so a stop abandons its thread.
                poll = BackgroundCall(partial(chat.bot.updates, self._offset, self._timing.poll))
                if not self._wait(chat, poll=poll):
                    return
                updates = poll.result()
                self._offset = None  # not kept: after a quiet week Telegram starts its ids anew, at random
                self._handle_batch(chat, updates)
            except Exception as error:
                self._report_failure(error)
                failures += 1
                pause = backoff.delay(failures, first=self._timing.first_pause, longest=self._timing.longest_pause)
                self._wait(chat, max(pause, error.retry_after if isinstance(error, ChannelError) else 0))
                continue
            if self._trouble:
                self._report("Telegram works again.")
            self._trouble, failures = "", 0
            if not updates:  # a proxy may answer at once, and must not make this a busy loop
                self._wait(chat, began + self._timing.first_pause - time.monotonic())

    def _is_current(self, chat: Chat) -> bool:
        try:
            return not self._stop.is_set() and self._configured_chat() == chat
        except Exception:
            return False

    def _wait(self, chat: Chat, seconds: float = float("inf"), poll: BackgroundCall[Any] | None = None) -> bool:
        """Wait for `seconds`, or until `poll` ends. Returns whether `chat` is still the one to listen to."""
        deadline, next_check = time.monotonic() + seconds, time.monotonic() + self._timing.reread_settings
        while not (self._stop.is_set() or (poll and poll.done())) and (now := time.monotonic()) < deadline:
            if now >= next_check:
                if not self._is_current(chat):
                    return False
                next_check = now + self._timing.reread_settings
            if poll:
                poll.wait(_TICK_SECONDS)
            else:
                self._stop.wait(min(deadline, next_check) - now)
        return self._is_current(chat)

    def _handle_batch(self, chat: Chat, updates: list[dict[str, Any]]) -> None:
        abandoned = threading.Event()

        def work() -> None:
            for update in updates:
                if not abandoned.is_set():
                    self._handle_update(chat, update)

        batch = BackgroundCall(work)  # a wait for the home cannot be interrupted
        while not (batch.done() or self._stop.is_set()):
            batch.wait(_TICK_SECONDS)
        batch.wait(_GRACE_SECONDS)
        abandoned.set()
        if batch.done():
            batch.result()

    def _handle_update(self, chat: Chat, update: dict[str, Any]) -> None:
        try:
            replies = chat.handle(update, self._open_memory)
        except AmemError:
            raise  # unacknowledged, it comes again
        except Exception as error:
            self._report(f"Telegram's update {update['update_id']} was passed over: {_safe_message(error)}")
            replies = []
        self._offset = update["update_id"] + 1
        for reply in replies:
            try:
                self._send(reply)
            except ChannelError as error:
                if "message is not modified" not in str(error):  # a double tap
                    self._report(f"A reply did not reach Telegram: {error}")

    def _send(self, reply: Reply) -> None:
        """Telegram takes about one message a second in a chat, which the replies to a backlog exceed."""
        try:
            reply()
        except ChannelError as error:
            if not 0 < error.retry_after <= _LONGEST_REPLY_WAIT or self._stop.wait(error.retry_after):
                raise
            reply()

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
    timing: Timing = _DEFAULT_TIMING,
) -> None:
    """Listen to the configured chat, whenever there is one, until `stop` is set. `open_memory` acts as the user."""

    def configured_chat() -> Chat | None:
        current = settings()
        if "telegram" not in current[CHANNELS]:
            return None
        return Chat(Bot.of(current, env), chat_id(current))

    _Listener(open_memory, configured_chat, stop, report, timing).run()
