"""The settings of delivery, most of which `amem connect` sets."""

import os

from amem.attention.delivery.model import REACH
from amem.base.settings import Setting, Span, is_web_url


def _is_signing_secret(secret: str) -> bool:
    from amem.attention.delivery import standard_webhooks

    return not secret or bool(standard_webhooks.key_of(secret))


CHANNELS: Setting[list[str]] = Setting(
    "delivery.channels",
    [],
    "The channels that interrupts go out through. Set by `amem connect`.",
    f"a list among {', '.join(REACH)}",
    set(REACH).issuperset,
    guarded=True,
)
TIMEOUT = Span("delivery.timeout", 10, "Seconds that a channel has to take one message.", 1, 120)
OPENCLAW_FOLDER: Setting[str] = Setting(
    "openclaw.folder",
    "",
    "The folder of files shared with OpenClaw. If empty, amem in OpenClaw's default workspace.",
    "an absolute path",
    lambda path: not path or (path.isprintable() and os.path.isabs(os.path.expanduser(path))),
    guarded=True,
)
TELEGRAM_URL: Setting[str] = Setting(
    "telegram.url",
    "https://api.telegram.org",
    "The base URL of the Bot API.",
    "an http:// or https:// URL",
    is_web_url,
    guarded=True,
)
TELEGRAM_TOKEN: Setting[str] = Setting(
    "telegram.token",
    "",
    "The bot's token, from @BotFather.",
    "a bot's token: digits, a colon and letters",
    lambda token: token.isascii() and all(c.isalnum() or c in ":_-" for c in token),
    secret=True,
)
TELEGRAM_CHAT = Setting(
    "telegram.chat", 0, "The id of the only chat that is written to and obeyed.", "a whole number", guarded=True
)
TERMINAL_DEVICE = Setting(
    "terminal.device", "", "The terminal that `amem connect terminal` was run in.", "a path", guarded=True
)
WEBHOOK_URL: Setting[str] = Setting(
    "webhook.url",
    "",
    "Where the webhook channel posts.",
    "an http:// or https:// URL with no user name or password",
    lambda url: not url or is_web_url(url),
    secret=True,
)
WEBHOOK_SECRET: Setting[str] = Setting(
    "webhook.secret",
    "",
    "What the webhook channel signs with.",
    "whsec_ and then base64",
    _is_signing_secret,
    secret=True,
)
