"""The settings of the judge."""

from amem.base.settings import Setting, Span, is_web_url


def _price(key: str, about: str) -> Setting[float]:
    return Setting(key, 0.0, about, "a number from 0 to 100000, such as 0.15", lambda price: 0 <= price <= 100_000)


JUDGE_KIND: Setting[str] = Setting(
    "judge.kind",
    "heuristic",
    "What scores events. Any but the built-in heuristic is sent their text, matching notes, and agents' questions.",
    "heuristic, ollama, openai or anthropic",
    lambda kind: kind in ("heuristic", "ollama", "openai", "anthropic"),
)
JUDGE_URL: Setting[str] = Setting(
    "judge.url",
    "",
    "The judge's base URL; the usual one of its kind if empty.",
    "an http:// or https:// URL with no user name or password",
    lambda url: not url or is_web_url(url),
)
JUDGE_MODEL = Setting("judge.model", "", "The model that judges, as its endpoint names it.", "text")
JUDGE_KEY_ENV: Setting[str] = Setting(
    "judge.key_env",
    "",
    "The name of the environment variable that holds the judge's key.",
    "the name of an environment variable in capitals, such as OPENAI_API_KEY, and never the key itself",
    lambda name: not name or (name.isascii() and name.isidentifier() and name.isupper()),
)
JUDGE_TIMEOUT = Span("judge.timeout", 20, "Seconds that judging one event may take, with its retries.", 1, 600)
JUDGE_PRICE_IN = _price("judge.price_in", "The price of a million tokens sent to the judge.")
JUDGE_PRICE_OUT = _price("judge.price_out", "The price of a million tokens that the judge writes.")
