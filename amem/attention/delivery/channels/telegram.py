"""The Telegram channel: a Bot API client, the buttons under a message, and pairing with the user's chat.

The API is described at https://core.telegram.org/bots/api
"""

import hashlib
import json
import math
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from amem.attention.delivery.channels import post
from amem.attention.delivery.model import LEVELS, ChannelError, Message
from amem.attention.delivery.settings import TELEGRAM_CHAT, TELEGRAM_TOKEN, TELEGRAM_URL, TIMEOUT
from amem.base import http
from amem.base.privacy.display import clip, one_line, printable
from amem.base.settings import Settings

TEXT_UNITS = 4096
_TOAST_UNITS = 200
_BATCH = 20
_LONGEST_WAIT = 86_400

Keyboard = list[list[dict[str, str]]]


class RejectedError(ChannelError):
    """The Bot API refused the call, as opposed to being unreachable."""

    def __init__(self, status: int, reason: str, retry_after: float) -> None:
        super().__init__(reason, retry_after)
        self.status = status


class _OversizeError(ChannelError):
    def __init__(self, beginning: bytes) -> None:
        super().__init__("Telegram's answer is too large")
        self.beginning = beginning


def utf16_length(text: str) -> int:
    """The length as Telegram counts it."""
    return len(text.encode("utf-16-le")) // 2


def fit(text: str, limit: int) -> str:
    text = printable(text)
    if utf16_length(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"


def field(value: object, *path: str) -> Any:
    """The value at `path` in a nested reply, or None if it is missing or the reply has another shape."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _retry_after(reply: object, response: http.Response) -> float:
    for given in (field(reply, "parameters", "retry_after"), response.header("Retry-After")):
        if re.fullmatch("[0-9]{1,9}", str(given)):
            return min(int(given), _LONGEST_WAIT)
    return 0


class Bot(NamedTuple):
    """A Bot API client. Every call raises ChannelError unless Telegram accepted it."""

    url: str
    token: str
    seconds: float
    env: Mapping[str, str]

    @classmethod
    def of(cls, settings: Settings, env: Mapping[str, str]) -> "Bot":
        if not (token := settings[TELEGRAM_TOKEN]):
            raise ChannelError("no bot's token is set: run `amem connect telegram`")
        return cls(settings[TELEGRAM_URL].rstrip("/"), token, settings[TIMEOUT], env)

    def __repr__(self) -> str:
        return f"Bot({self.id})"

    @property
    def id(self) -> str:
        """The part of the token that is public."""
        return self.token.rpartition(":")[0]

    def _call(self, method: str, long_poll_seconds: int = 0, /, **arguments: object) -> Any:
        body = post.encode({name: value for name, value in arguments.items() if value is not None})
        response = post.post_json(
            f"{self.url}/bot{self.token}/{method}", body, {}, self.env, self.seconds + long_poll_seconds
        )
        try:
            reply = json.loads(response.body)
        except (ValueError, RecursionError):
            if len(response.body) > http.MAX_BYTES:
                raise _OversizeError(response.body[:200]) from None
            reply = None
        if response.status == 200 and field(reply, "ok") is True:
            return field(reply, "result")
        wait, description = _retry_after(reply, response), field(reply, "description")
        if not isinstance(description, str):
            raise ChannelError(f"the answer (HTTP {response.status}) is not the Bot API's", wait)
        if response.status in (401, 404):
            description = "the bot's token is not accepted; run `amem connect telegram`"
        elif type(moved_to := field(reply, "parameters", "migrate_to_chat_id")) is int:
            description = f"the group has become a supergroup; run `amem connect telegram --chat={moved_to}`"
        elif response.status == 403:
            description = f"{description}; unblock the bot and press Start, or add it to the group again"
        description = clip(one_line(description).replace(self.token.rpartition(":")[2], "…"), 200)
        raise RejectedError(response.status, f"HTTP {response.status}: {description}", wait)

    def name(self) -> str:
        name = field(self._call("getMe"), "username")
        if not isinstance(name, str):
            raise ChannelError("the answer names no bot")
        return one_line(name)

    def say(
        self, chat: int, text: str, *, quiet: bool, keyboard: Keyboard | None = None, reply_to: int | None = None
    ) -> None:
        self._call(
            "sendMessage",
            chat_id=chat,
            text=fit(text, TEXT_UNITS),
            link_preview_options={"is_disabled": True},
            disable_notification=quiet,
            reply_markup={"inline_keyboard": keyboard} if keyboard else None,
            reply_parameters={"message_id": reply_to, "allow_sending_without_reply": True} if reply_to else None,
        )

    def answer_tap(self, tap: str, text: str) -> None:
        self._call("answerCallbackQuery", callback_query_id=tap, text=fit(text, _TOAST_UNITS))

    def set_keyboard(self, chat: int, message: int, keyboard: Keyboard) -> None:
        self._call(
            "editMessageReplyMarkup", chat_id=chat, message_id=message, reply_markup={"inline_keyboard": keyboard}
        )

    def updates(self, offset: int | None, wait: int, limit: int = _BATCH) -> list[dict[str, Any]]:
        """Acknowledge the updates below `offset`, and wait up to `wait` seconds for more. Each has an `update_id`."""
        kinds = ["message", "callback_query"]
        try:
            found = self._call("getUpdates", wait, offset=offset, timeout=wait, limit=limit, allowed_updates=kinds)
        except _OversizeError as error:
            if limit > 1:
                return self.updates(offset, 0, 1)
            if not (first := re.search(rb'"update_id":\s*([0-9]{1,18})', error.beginning)):
                raise
            return [{"update_id": int(first[1])}]  # unreadable, but it must not hold up the rest
        if not isinstance(found, list):
            raise ChannelError("the answer holds no list of updates")
        return [update for update in found if type(field(update, "update_id")) is int]

    def acknowledge(self, offset: int) -> None:
        self.updates(offset, 0, 1)


FEEDBACK, ANSWER, CONFIRM = "f", "a", "c"
# The value of the button that declines to confirm.
DECLINE = "no"
SIGNALS = {"acted": "Acted on it", "read": "Seen", "should_not_interrupt": "Not worth it", "muted": "Mute topic"}
_LABEL_UNITS = 60


class Tap(NamedTuple):
    """What a button means. It is stored in the button's `callback_data`, which is limited to 64 bytes."""

    kind: str
    # An event's id and a feedback signal, or a question's id and the hash of an option.
    target: str
    value: str

    @classmethod
    def read(cls, data: object) -> "Tap | None":
        parts = data.split(":") if isinstance(data, str) else []
        return cls(*parts) if len(parts) == len(cls._fields) else None

    def button(self, label: str) -> dict[str, str]:
        return {"text": label, "callback_data": ":".join(self)}


def _option_hash(option: str) -> str:
    # A hash instead of the option's position, because a sync can insert another machine's options ahead of it.
    return hashlib.sha256(option.encode(errors="replace")).hexdigest()[:24]


def option_with_hash(digest: str, options: Iterable[str]) -> str | None:
    return next((option for option in options if _option_hash(option) == digest), None)


def _labels(options: tuple[str, ...]) -> list[str]:
    labels = [fit(one_line(option), _LABEL_UNITS) for option in options]
    if all(labels) and len(set(labels)) == len(labels):
        return labels
    return [f"{number}. {label}" for number, label in enumerate(labels, 1)]


def inline_keyboard(message: Message) -> Keyboard:
    rows: Keyboard = []
    if message.question:
        labelled = zip(message.options, _labels(message.options), strict=True)
        rows += [[Tap(ANSWER, message.question, _option_hash(option)).button(label)] for option, label in labelled]
    if message.id.startswith("E-"):
        # All questions share one topic, which a slip of the thumb should not mute.
        signals = [signal for signal in SIGNALS if not (message.question and signal == "muted")]
        feedback = [Tap(FEEDBACK, message.id, signal).button(SIGNALS[signal]) for signal in signals]
        rows += [feedback[:2], feedback[2:]]
    return rows


def confirmation_keyboard(answer: Tap) -> Keyboard:
    """Declining comes last, since the bottom of the chat is where a second tap would land."""
    confirm = answer._replace(kind=CONFIRM)
    return [[confirm.button("Confirm answer")], [confirm._replace(value=DECLINE).button("Cancel")]]


def without_buttons(kind: str, shown: Keyboard) -> Keyboard:
    """The keyboard without the buttons of one kind, for after one of them was used."""
    return [row for row in shown if not any(str(field(each, "callback_data")).startswith(f"{kind}:") for each in row)]


_POLL_SECONDS = 10
_PAUSE_SECONDS = 0.5


def _text(message: Message) -> str:
    footer = "\n\n" + " · ".join(filter(None, (fit(one_line(message.topic), 200), message.question, message.id)))
    return fit(f"{message.summary}\n\n{message.plan}".strip(), TEXT_UNITS - utf16_length(footer)) + footer


def chat_id(settings: Settings) -> int:
    if not (chat := settings[TELEGRAM_CHAT]):
        raise ChannelError("no chat is set: run `amem connect telegram`")
    return chat


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    quiet = LEVELS.index(message.level) <= LEVELS.index("silent")
    Bot.of(settings, env).say(chat_id(settings), _text(message), quiet=quiet, keyboard=inline_keyboard(message))


def bot_name(settings: Settings, env: Mapping[str, str]) -> str:
    """The bot's user name, without the @. Getting it proves the token."""
    return Bot.of(settings, env).name()


def _chat_that_sent(code: str, update: object) -> int | None:
    chat, words = field(update, "message", "chat"), str(field(update, "message", "text") or "").split()
    has_code = field(chat, "type") == "private" and words in ([code], ["/start", code])
    return chat["id"] if has_code and type(chat.get("id")) is int else None


def wait_for_chat(settings: Settings, env: Mapping[str, str], code: str, seconds: float) -> int | None:
    """The id of the private chat that sends `code` within `seconds`, or None.

    The message with the code and all earlier ones are acknowledged.
    """
    bot, deadline = Bot.of(settings, env), time.monotonic() + seconds
    offset: int | None = None
    failure: ChannelError | None = None
    while (left := deadline - time.monotonic()) > 0:
        try:
            updates, failure = bot.updates(offset, min(math.ceil(left), _POLL_SECONDS)), None
        except ChannelError as error:
            if isinstance(error, RejectedError) and (error.status in (401, 404) or "webhook" in str(error)):
                raise  # waiting would not help
            updates, failure = [], error
        for update in updates:
            offset = update["update_id"] + 1
            if chat := _chat_that_sent(code, update):
                with suppress(ChannelError):  # the chat is known, which is what the user waited for
                    bot.acknowledge(offset)
                return chat
        if not updates:
            pause = max(failure.retry_after if failure else 0, _PAUSE_SECONDS)
            time.sleep(max(min(pause, deadline - time.monotonic()), 0))
    if failure:
        raise failure
    return None
