"""Messages to one Telegram chat, and finding out which chat that is."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress

from amem.attention.delivery.channels import buttons
from amem.attention.delivery.channels.bot_api import TEXT_UNITS, Bot, RejectedError, field, fit, units
from amem.attention.delivery.model import LEVELS, ChannelError, Message
from amem.attention.delivery.settings import TELEGRAM_CHAT
from amem.base.privacy.display import one_line
from amem.base.settings import Settings

_POLL_SECONDS = 10
_PAUSE_SECONDS = 0.5


def _text(message: Message) -> str:
    footer = "\n\n" + " · ".join(filter(None, (fit(one_line(message.topic), 200), message.question, message.id)))
    return fit(f"{message.summary}\n\n{message.plan}".strip(), TEXT_UNITS - units(footer)) + footer


def chat_id(settings: Settings) -> int:
    if not (chat := settings[TELEGRAM_CHAT]):
        raise ChannelError("no chat is set: run `amem connect telegram`")
    return chat


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    quiet = LEVELS.index(message.level) <= LEVELS.index("silent")
    Bot.of(settings, env).say(chat_id(settings), _text(message), quiet=quiet, keyboard=buttons.keyboard(message))


def bot_name(settings: Settings, env: Mapping[str, str]) -> str:
    """The bot's user name, without the @. Getting it proves the token."""
    return Bot.of(settings, env).name()


def _chat_that_sent(code: str, update: object) -> int | None:
    chat, words = field(update, "message", "chat"), str(field(update, "message", "text") or "").split()
    is_it = field(chat, "type") == "private" and words in ([code], ["/start", code])
    return chat["id"] if is_it and type(chat.get("id")) is int else None


def wait_for_chat(settings: Settings, env: Mapping[str, str], code: str, seconds: float) -> int | None:
    """The private chat that sends the code in that time. Its message, and all before it, are acknowledged."""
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
                with suppress(ChannelError):  # the chat is known, which is what the person waited for
                    bot.acknowledge(offset)
                return chat
        if not updates:
            pause = max(failure.retry_after if failure else 0, _PAUSE_SECONDS)
            time.sleep(max(min(pause, deadline - time.monotonic()), 0))
    if failure:
        raise failure
    return None
