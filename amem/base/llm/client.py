"""A model behind an endpoint as the judge: its settings, the retries, and what they cost."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPException
from ssl import SSLCertVerificationError
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from amem.base import http
from amem.base.llm import settings as keys
from amem.base.llm.providers import DIALECTS, Dialect, Task
from amem.base.privacy.display import clip, one_line
from amem.base.settings import Settings
from amem.errors import JudgeDownError
from amem.version import VERSION

A = TypeVar("A", bound=BaseModel)
# Seconds before the second try, and before the third.
_PAUSES = (0.25, 0.75)
_MISSHAPEN = (LookupError, TypeError, AttributeError)
_MAX_TOKENS_BELIEVED = 10**8


class _PassingError(JudgeDownError):
    """Another try may go better, after `wait` seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def _address(base: str, path: str) -> str:
    """People give the host, the base that their provider documents, or the whole address."""
    try:
        url = urlsplit(base.strip())
        is_valid = bool(url.hostname) and url.port != 0 and " " not in url.geturl()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise JudgeDownError("judge.url has no valid host and port. Run `amem config set judge.url URL`.")
    version, _, rest = path[1:].partition("/")
    given = url.path.rstrip("/")
    if not given.endswith(f"/{rest}"):
        has_version = given.endswith(f"/{version}") or (given and rest == "chat/completions")
        given += f"/{rest}" if has_version else path
    return url._replace(path=given, fragment="").geturl()


def _key(name: str, env: Mapping[str, str], *, is_usual: bool) -> str:
    key = env.get(name, "").strip() if name else ""
    # A name that the person gave is not repeated: it may be a key, set there by mistake.
    variable = name if is_usual else "The variable that judge.key_env names"
    if name and not key:
        raise JudgeDownError(f"{variable} is not set. Export it where amem runs.")
    if not (key.isascii() and key.isprintable()):
        raise JudgeDownError(f"{variable} holds characters that no key has. Export the key alone.")
    return key


@dataclass(frozen=True)
class Endpoint:
    kind: str
    model: str
    url: str
    timeout: int
    prices: tuple[float, float]
    key: str = field(repr=False)
    proxy: str = field(repr=False)

    @classmethod
    def of(cls, settings: Settings, env: Mapping[str, str]) -> "Endpoint":
        kind, url, key_env = settings[keys.JUDGE_KIND], settings[keys.JUDGE_URL], settings[keys.JUDGE_KEY_ENV]
        dialect = DIALECTS[kind]
        if not (model := settings[keys.JUDGE_MODEL].strip()):
            raise JudgeDownError(f"The {kind} judge has no model. Run `amem config set judge.model NAME`.")
        return cls(
            kind,
            model,
            _address(url or dialect.url, dialect.path),
            settings[keys.JUDGE_TIMEOUT],
            (settings[keys.JUDGE_PRICE_IN], settings[keys.JUDGE_PRICE_OUT]),
            # A provider's usual key goes to that provider alone.
            _key(key_env or ("" if url else dialect.key_env), env, is_usual=not key_env),
            http.proxy_in(env),
        )

    def shown(self, text: str | None) -> str:
        """What the server wrote, fit to be stored and printed."""
        text = one_line(text or "")
        return (text.replace(self.key, "[key]") if self.key else text).strip()


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _refusal(endpoint: Endpoint, response: http.Response) -> JudgeDownError:
    status = response.status
    cause = f"The judge answered HTTP {status}"
    if status in (401, 403):  # their bodies quote parts of the key
        return JudgeDownError(f"{cause}. Check the key, and that judge.key_env names its variable.")
    if 300 <= status < 400:
        return JudgeDownError(f"{cause}, a redirect, which is never followed. Set judge.url to the final address.")
    reply = _parsed(response.body)
    said = reply.get("error") if isinstance(reply, dict) else None
    said = said.get("message") if isinstance(said, dict) else said
    if isinstance(said, str):
        cause += f": {clip(endpoint.shown(said), 200).rstrip('.')}"
    if status in (408, 429) or status >= 500:
        wait = float(response.retry_after) if response.retry_after.isdecimal() else 0
        return _PassingError(f"{cause}. If it lasts, check the service and your quota.", wait)
    return JudgeDownError(f"{cause}. Check judge.kind, judge.url and judge.model.")


def _reply(endpoint: Endpoint, body: bytes, deadline: float) -> Any:
    headers = {"Content-Type": "application/json", "User-Agent": f"amem/{VERSION}", **DIALECTS[endpoint.kind].headers}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    try:
        response = http.post(endpoint.url, headers, body, endpoint.proxy, deadline)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", None) or error
        if isinstance(cause, TimeoutError):
            raise JudgeDownError(
                f"The judge gave no verdict in {endpoint.timeout} s. Raise judge.timeout, or use a faster model."
            ) from None
        # Only the system's own words: other errors quote the request or the reply.
        why = getattr(cause, "strerror", None) or type(cause).__name__
        is_lasting = isinstance(cause, ConnectionRefusedError | SSLCertVerificationError | ValueError)
        raise (JudgeDownError if is_lasting else _PassingError)(
            f"The judge at {urlsplit(endpoint.url).netloc} cannot be reached: {why}. Start it, or check judge.url."
        ) from None
    if response.status != 200:
        raise _refusal(endpoint, response)
    if len(response.body) > http.MAX_BYTES:
        raise _PassingError("The judge's reply is too large. Check judge.url and judge.model.")
    return _parsed(response.body)


def _tokens(dialect: Dialect, reply: Any) -> list[int]:
    try:
        return [n if type(n) is int and 0 <= n < _MAX_TOKENS_BELIEVED else 0 for n in dialect.tokens(reply)]
    except _MISSHAPEN:
        return [0, 0]


def _answer(dialect: Dialect, reply: Any, shape: type[A]) -> A:
    """Reasoning before the object and a fence around it are allowed. Other prose is not: it may quote the event."""
    try:
        text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", dialect.text(reply)).strip()
        fenced = re.fullmatch(r"(?si)```(?:json)?(.*)```", text)
        return shape.model_validate_json(fenced[1] if fenced else text)
    except _MISSHAPEN:
        raise _PassingError("The judge's reply holds no answer. Check judge.kind and judge.url.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        what = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise _PassingError(f"The judge's answer is not valid ({what}). Try another judge.model.") from None


def ask(endpoint: Endpoint, task: Task, message: str, shape: type[A]) -> tuple[A, int, int]:
    """The answer, with the tokens read and written over all tries."""
    deadline = time.monotonic() + endpoint.timeout
    dialect = DIALECTS[endpoint.kind]
    body = json.dumps({"model": endpoint.model, **dialect.request(task, message)}).encode()
    pauses = list(_PAUSES)
    tokens_in = tokens_out = 0
    while True:
        try:
            reply = _reply(endpoint, body, deadline)
            read, written = _tokens(dialect, reply)
            tokens_in += read
            tokens_out += written
            return _answer(dialect, reply, shape), tokens_in, tokens_out
        except _PassingError as error:
            if not pauses or time.monotonic() + (pause := max(pauses.pop(0), error.wait)) >= deadline:
                raise JudgeDownError(str(error)) from None
            time.sleep(pause)
