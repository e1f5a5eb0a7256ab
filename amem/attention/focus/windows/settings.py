"""The settings of `amem focus watch`."""

from amem.base.settings import Setting, Span, is_web_url


def _is_on_this_machine(url: str) -> bool:
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        plain = is_web_url(url) and url.isascii() and parts.scheme == "http" and not (parts.query or parts.fragment)
        return (
            plain
            and parts.port != 0
            and (parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback)
        )
    except ValueError:
        return False


ACTIVITYWATCH_URL: Setting[str] = Setting(
    "activitywatch.url",
    "http://127.0.0.1:5600",
    "Where `amem focus watch` finds ActivityWatch.",
    "an http:// URL on this machine (localhost, 127.0.0.1 or [::1])",
    _is_on_this_machine,
    guarded=True,
)
ACTIVITYWATCH_KEY: Setting[str] = Setting(
    "activitywatch.key",
    "",
    "ActivityWatch's API key, if its server asks for one.",
    "the api_key in the server's config.toml",
    lambda key: key.isascii() and key.isprintable(),
    secret=True,
)
IDLE_SECONDS = Span(
    "focus.idle_seconds", 180, "Seconds without keyboard or mouse after which you count as away.", 30, 7200
)
