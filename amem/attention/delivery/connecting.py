"""Setting a channel up. Settings are saved only after a test message is delivered, so a typo breaks nothing."""

import os
import secrets
from collections.abc import Callable
from typing import Any

from amem.attention.delivery import sender, standard_webhooks
from amem.attention.delivery import settings as keys
from amem.attention.delivery.model import REACH, ChannelError, Message
from amem.base.settings import Setting, Value
from amem.errors import AmemError, invalid
from amem.storage.store import Store

Values = dict[Setting[Any], Value]
_PAIRING_SECONDS = 300
# What `connect` takes for each channel.
OPTIONS: dict[str, dict[str, Setting[Any]]] = {
    "terminal": {},
    "desktop": {},
    "webhook": {"url": keys.WEBHOOK_URL, "secret": keys.WEBHOOK_SECRET},
    "telegram": {"url": keys.TELEGRAM_URL, "token": keys.TELEGRAM_TOKEN, "chat": keys.TELEGRAM_CHAT},
    "openclaw": {"folder": keys.OPENCLAW_FOLDER},
}


def validate_options(channel: str, given: dict[str, Value | None]) -> Values:
    options = {name: value for name, value in given.items() if value is not None}
    if stray := options.keys() - OPTIONS[channel].keys():
        takes = ", ".join(f"--{name}" for name in OPTIONS[channel]) or "no options"
        raise invalid(f"--{min(stray)} does not apply to the channel {channel}.", f"It takes {takes}.")
    for name, value in options.items():
        if value == "":
            raise invalid(f"--{name} is empty.", "Give it a value, or leave it out to keep what is saved.")
        try:
            options[name] = OPTIONS[channel][name].read(value)
        except AmemError:
            raise invalid(
                f"--{name} must be {OPTIONS[channel][name].expects}.",
                f"Correct it, and run `amem connect {channel}` again.",
            ) from None
    return {OPTIONS[channel][name]: value for name, value in options.items()}


def _prepare_terminal(values: Values) -> None:
    if os.isatty(2) and hasattr(os, "ttyname"):
        values[keys.TERMINAL_DEVICE] = os.ttyname(2)


def _prepare_webhook(store: Store, values: Values) -> str | None:
    settings = store.settings.with_values(values)
    if not settings[keys.WEBHOOK_URL]:
        raise invalid("A webhook needs the address of its receiver.", "Give it with --url.")
    if settings[keys.WEBHOOK_SECRET]:
        return None
    # Saved even if the test fails, because a receiver that checks signatures needs the secret before it can pass.
    store.set(keys.WEBHOOK_SECRET, secret := standard_webhooks.new_secret())
    return secret


def _prepare_telegram(store: Store, values: Values, prompt: Callable[[str], None]) -> None:
    from amem.attention.delivery.channels import telegram

    settings = store.settings.with_values(values)
    if not settings[keys.TELEGRAM_TOKEN]:
        raise invalid("Telegram needs the token of a bot.", "Make a bot with @BotFather, and give it with --token -.")
    name = telegram.bot_name(settings, store.env)
    if settings[keys.TELEGRAM_CHAT]:
        return
    # Anyone can write to a bot. The code shows which chat is the user's.
    code = secrets.token_hex(8)
    prompt(f"Open https://t.me/{name}?start={code} and press Start, or send {code} to @{name}. Waiting...")
    if not (chat := telegram.wait_for_chat(settings, store.env, code, _PAIRING_SECONDS)):
        raise ChannelError("nobody sent the code to the bot")
    values[keys.TELEGRAM_CHAT] = chat


def connect(store: Store, channel: str, values: Values, prompt: Callable[[str], None]) -> str | None:
    """Send a test message and save the settings. Returns the webhook's secret if one was just generated."""
    secret = None
    test = Message(f"M-{secrets.token_hex(6)}", "amem.test", "amem can reach you here.", "", REACH[channel])
    try:
        if channel == "terminal":
            _prepare_terminal(values)
        elif channel == "webhook":
            secret = _prepare_webhook(store, values)
        elif channel == "telegram":
            _prepare_telegram(store, values, prompt)
        elif channel == "openclaw":
            from amem.attention.delivery.openclaw_files import location

            # Saved, since a server may not have the variables that name OpenClaw's profile.
            values[keys.OPENCLAW_FOLDER] = location(store.settings.with_values(values), store.env)
        sender.send(test, [channel], store.settings.with_values(values), store.env, store.now())
    except ChannelError as error:
        hint = f"Fix that, and run `amem connect {channel}` again."
        hint += f" If the receiver checks signatures, give it this secret first: {secret}" if secret else ""
        raise AmemError("channel_failed", f"The test message was not delivered ({error}).", hint) from None
    for setting, value in values.items():
        store.set(setting, value)
    return secret
