"""Recognising credentials by their shape."""

import re
from collections.abc import Iterator

_EDGE = r"(?<![A-Za-z0-9])"
_NAMES = (
    r"(?i:(?:password|passwd|passphrase|_pass|_pwd|secret|token|api[ _-]?key|access[_-]?key|private[_-]?key|accountkey)"
    r"(?:[_-]?key(?:_base)?)?)"
)
# Between a name and its value, in code, settings, Markdown or a sentence.
_ASSIGNS = r"""["'`*\]]{0,2}(?:[ \t]{0,32}(?::=|=>|[:=])(?:\*\*)?[ \t]{0,32}| is:? )"""
_VALUE = r"""["'`]?(?P<value>[^\s"'`,;]{8,})"""

# (kind, lower-case triggers, pattern). A pattern is compiled only when a trigger occurs, which keeps
# ordinary notes fast. Where a pattern has a group `value`, the value must also look like a secret.
_SHAPES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z0-9 ]{0,50}-----|\Z)",
    ),
    ("private key", ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("private key", ("amem-key-",), r"(?i:amem-key-[a-z0-9]{40,})"),
    ("AWS access key", ("akia", "asia"), _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    ),
    ("GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    ("Slack token", ("xox", "xapp-"), _EDGE + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w+/B\w+/\w{16,}"),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}"),
    ("API key", ("sk-",), _EDGE + r"sk-(?:[a-z0-9]{2,10}-){0,3}(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]{20,}"),
    ("Stripe key", ("k_live_", "k_test_"), _EDGE + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("webhook secret", ("whsec_",), r"whsec_[A-Za-z0-9+/=]{24,}"),
    ("Google key", ("aiza", "gocspx-", "ya29."), r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}"),
    ("npm token", ("npm_",), _EDGE + r"npm_[A-Za-z0-9]{36}"),
    ("PyPI token", ("pypi-age",), r"pypi-AgE[\w-]{40,}"),
    ("Hugging Face token", ("hf_",), _EDGE + r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", ("sg.",), _EDGE + r"SG\.[\w-]{20,}\.[\w-]{30,}"),
    ("Telegram bot token", (":aa",), r"(?<!\d)\d{8,12}:AA[\w-]{30,}"),
    ("JSON web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    ("URL with a password", ("://",), r"://[^\s/:@]{0,200}:(?P<password>[^\s/@]{1,500})@[\w\[]"),
    ("bearer token", ("bearer ",), r"(?i:bearer) +(?P<value>[\w.~+/=-]{20,})"),
    ("HTTP password", ("basic ",), r"(?i:authorization: *basic) +(?![A-Z]?[a-z]+\b)[A-Za-z0-9+/]{12,}={0,2}"),
    ("password or key", ("pass", "_pwd", "secret", "token", "key"), _NAMES + _ASSIGNS + _VALUE),
    ("password or key", ("--pass", "--secret", "--token", "--api"), rf"--{_NAMES} (?!-){_VALUE}"),
)

_PLACEHOLDER = r"(?i)[$<{\[]|%(?:\w+%|s$|\()|\*+$|x+$|\.+$|(?:my|your)?[_-]?(?:pass|passwd|password|pwd|token|secret)$"
_CODE_OR_NAME = (
    r"[\w.]+[(\[]|[~.]{0,2}/[a-z._]|\w+://"  # a call, a lookup, a path or a URL
    r"|(?:[a-z]+\d{0,4}|\d{1,4}[a-z]{0,4})(?:[._/-](?:[a-z]+\d{0,4}|\d{1,4}[a-z]{0,4}))+$"  # lower-case words
    r"|[A-Z]+\d{0,3}(?:[._-][A-Z]*\d{0,3})+$"  # a constant's name
    r"|(?:self|this|config|settings|options|args|env|process)\.[\w.]+$"  # an attribute
    r"|[\w-]{2,20}-[a-z]{2,}ed$|\d+(?:characters|chars|digits|bytes|bits|tokens)$"  # a description: SHA-256-hashed
    r"|(?i:1password|argon2i?d?|(?:hmac)?sha\d{3}|base\d\d(?:url)?)$"
)


def _is_secret_value(value: str) -> bool:
    value = value.rstrip(".)!?")
    if re.match(_PLACEHOLDER, value) or re.match(_CODE_OR_NAME, value) or not value.isascii():
        return False
    if re.search(r"\d", value):
        return re.search("[A-Za-z]", value) is not None
    # No digits: random letters change case far more often than a camelCase name does.
    return len(value) >= 20 and len(re.findall("[a-z][A-Z]", value)) * 5 > len(value)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind and span of each credential in the text."""
    lowered = text.lower()
    for kind, triggers, pattern in _SHAPES:
        for trigger in triggers:
            if trigger in lowered:
                break
        else:
            continue
        for match in re.finditer(pattern, text):
            groups = match.groupdict()
            if "value" in groups and not _is_secret_value(groups["value"]):
                continue
            if "password" in groups and re.match(_PLACEHOLDER, groups["password"]):
                continue
            yield kind, *match.span(next(iter(groups), 0))
