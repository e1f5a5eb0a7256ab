"""The calls that amem makes to Telegram's Bot API: https://core.telegram.org/bots/api"""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from amem.attention.delivery.channels import posting
from amem.attention.delivery.model import ChannelError
from amem.attention.delivery.settings import TELEGRAM_TOKEN, TELEGRAM_URL, TIMEOUT
from amem.base import http
from amem.base.privacy.display import clip, one_line, printable
from amem.base.settings import Settings

TEXT_UNITS = 4096
_TOAST_UNITS = 200
_BATCH = 20
_LONGEST_WAIT = 86_400

Keyboard = list[list[dict[str, str]]]


class RejectedError(ChannelError):
    """The Bot API itself said no."""

    def __init__(self, status: int, reason: str, retry_after: float) -> None:
        super().__init__(reason, retry_after)
        self.status = status


class _OversizeError(ChannelError):
    def __init__(self, beginning: bytes) -> None:
        super().__init__("Telegram's answer is too large")
        self.beginning = beginning


def units(text: str) -> int:
    """The length as Telegram counts it."""
    return len(text.encode("utf-16-le")) // 2


def fit(text: str, limit: int) -> str:
    text = printable(text)
    if units(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"


def field(value: object, *path: str) -> Any:
    """None where a reply lacks it, whatever its shape."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _wait_asked(reply: object, response: http.Response) -> float:
    for given in (field(reply, "parameters", "retry_after"), response.retry_after):
        if re.fullmatch("[0-9]{1,9}", str(given)):
            return min(int(given), _LONGEST_WAIT)
    return 0


class Bot(NamedTuple):
    """Every call raises ChannelError unless Telegram took it."""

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

    def _call(self, method: str, held_for: int = 0, /, **arguments: object) -> Any:
        body = posting.encode({name: value for name, value in arguments.items() if value is not None})
        response = posting.post_json(
            f"{self.url}/bot{self.token}/{method}", body, {}, self.env, self.seconds + held_for
        )
        try:
            reply = json.loads(response.body)
        except (ValueError, RecursionError):
            if len(response.body) > http.MAX_BYTES:
                raise _OversizeError(response.body[:200]) from None
            reply = None
        if response.status == 200 and field(reply, "ok") is True:
            return field(reply, "result")
        wait, said = _wait_asked(reply, response), field(reply, "description")
        if not isinstance(said, str):
            raise ChannelError(f"the answer (HTTP {response.status}) is not the Bot API's", wait)
        if response.status in (401, 404):
            said = "the bot's token is not accepted; run `amem connect telegram`"
        said = clip(one_line(said).replace(self.token.rpartition(":")[2], "…"), 200)
        raise RejectedError(response.status, f"HTTP {response.status}: {said}", wait)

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
        """Acknowledges those below `offset`, and waits that many seconds for more. Each has an `update_id`."""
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
