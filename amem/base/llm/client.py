"""Asking a language model: instructions and a text in, text or a checked object out, with retries and token usage."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from amem.base import backoff, http
from amem.base.llm.errors import ModelError, RetryableError
from amem.base.llm.providers import OUT_OF_TOKENS, PROVIDERS, REFUSED, Provider, Task
from amem.base.privacy.display import clip, one_line

T = TypeVar("T")
A = TypeVar("A", bound=BaseModel)
_TRIES = 3
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 0.75
_MALFORMED_REPLY_ERRORS = (LookupError, TypeError, AttributeError)
_MAX_PLAUSIBLE_TOKENS = 10**8


class Reply(NamedTuple, Generic[T]):
    answer: T
    # Usage and cost are summed over all tries.
    tokens_in: int
    tokens_out: int
    cost: float


def _address(role: str, base: str, path: str) -> str:
    """The full request URL. The user may give a host, the base URL that their provider documents, or the full URL."""
    try:
        url = urlsplit(base.strip())
        is_valid = bool(url.hostname) and url.port != 0 and " " not in url.geturl()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ModelError(f"{role}.url has no valid host and port. Run `amem config set {role}.url URL`.")
    version, _, rest = path[1:].partition("/")
    given = url.path.rstrip("/")
    if not given.endswith(f"/{rest}"):
        has_version = given.endswith(f"/{version}") or (given and rest == "chat/completions")
        given += f"/{rest}" if has_version else path
    return url._replace(path=given, fragment="").geturl()


def _key(role: str, name: str, env: Mapping[str, str], *, is_default: bool) -> str:
    key = env.get(name, "").strip() if name else ""
    # A name that the user gave is not repeated: it may be a key, set there by mistake.
    variable = name if is_default else f"The variable that {role}.key_env names"
    if name and not key:
        raise ModelError(f"{variable} is not set. Export it where amem runs.")
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{variable} holds characters that no key has. Export the key alone.")
    return key


@dataclass(frozen=True)
class Endpoint:
    # What the model is for. Errors call it that, and point to the settings ROLE.url, ROLE.model and so on.
    role: str
    kind: str
    model: str
    url: str
    # Seconds, for all tries together.
    timeout: float
    # The price of a million input tokens, and of a million output tokens.
    prices: tuple[float, float]
    key: str = field(repr=False)
    proxy: str = field(repr=False)

    @classmethod
    def of(
        cls,
        role: str,
        env: Mapping[str, str],
        *,
        kind: str,
        model: str,
        timeout: float,
        url: str = "",
        key_env: str = "",
        prices: tuple[float, float] = (0, 0),
    ) -> "Endpoint":
        """`kind` is one of PROVIDERS. Raises ModelError if the model, URL or key cannot be used."""
        provider = PROVIDERS[kind]
        if not (model := model.strip()):
            raise ModelError(f"The {kind} {role} has no model. Run `amem config set {role}.model NAME`.")
        address = _address(role, url or provider.url, provider.path)
        # A provider's default key is never sent to a custom URL.
        key = _key(role, key_env or ("" if url else provider.key_env), env, is_default=not key_env)
        return cls(role, kind, model, address, timeout, prices, key, http.proxy_for(address, env))

    def shown(self, text: str | None) -> str:
        """The server's text on one line and without the API key, so that it is safe to store and print."""
        text = one_line(text or "")
        return (text.replace(self.key, "[key]") if self.key else text).strip()


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _asked_wait(response: http.Response) -> float:
    milliseconds = response.header("Retry-After-Ms")  # OpenAI's finer form
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", milliseconds):
        return float(milliseconds) / 1000
    return http.retry_after(response.header("Retry-After"), time.time())


def _status_error(endpoint: Endpoint, response: http.Response) -> ModelError:
    role, status = endpoint.role, response.status
    cause = f"The {role} answered HTTP {status}"
    if status in (401, 403):  # their bodies quote parts of the key
        return ModelError(f"{cause}. Check the key, and that {role}.key_env names its variable.")
    if 300 <= status < 400:
        return ModelError(f"{cause}, a redirect, which is never followed. Set {role}.url to the final address.")
    reply = _parsed(response.body)
    said = reply.get("error") if isinstance(reply, dict) else None
    is_out_of_credit = isinstance(said, dict) and "insufficient_quota" in (said.get("type"), said.get("code"))
    said = said.get("message") if isinstance(said, dict) else said
    if isinstance(said, str):
        cause += f": {clip(endpoint.shown(said), 200).rstrip('.')}"
    if is_out_of_credit or status == 402:  # OpenAI sends it as 429, but waiting does not help
        return ModelError(f"{cause}. Add credit to the account, or raise its spending limit.")
    if status in (408, 429) or status >= 500:
        wait = _asked_wait(response)
        return RetryableError(f"{cause}. If it lasts, check the service and your quota.", wait)
    return ModelError(f"{cause}. Check {role}.kind, {role}.url and {role}.model.")


def _post(endpoint: Endpoint, task: Task, body: bytes, deadline: float) -> Any:
    role, url = endpoint.role, endpoint.url
    headers = {"Content-Type": "application/json", **PROVIDERS[endpoint.kind].headers}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    try:
        response = http.request("POST", url, headers=headers, body=body, proxy=endpoint.proxy, deadline=deadline)
    except http.RequestError as error:
        if error.is_timeout:
            raise ModelError(
                f"The {role} gave no {task.name} in {endpoint.timeout:g} s. "
                f"Raise {role}.timeout, or use a faster model."
            ) from None
        raise (ModelError if error.is_permanent else RetryableError)(
            f"The {role} at {urlsplit(url).netloc} cannot be reached: {error}. Start it, or check {role}.url."
        ) from None
    if response.status != 200:
        raise _status_error(endpoint, response)
    if len(response.body) > http.MAX_BYTES:
        raise RetryableError(f"The {role}'s reply is too large. Check {role}.url and {role}.model.")
    return _parsed(response.body)


def _tokens(provider: Provider, reply: Any) -> list[int]:
    try:
        return [n if type(n) is int and 0 <= n < _MAX_PLAUSIBLE_TOKENS else 0 for n in provider.tokens(reply)]
    except _MALFORMED_REPLY_ERRORS:
        return [0, 0]


def _text(endpoint: Endpoint, task: Task, reply: Any) -> str:
    """The reply's text, without the <think> block that some models put first."""
    role = endpoint.role
    try:
        ending = PROVIDERS[endpoint.kind].ending(reply)
        if ending in OUT_OF_TOKENS:
            raise ModelError(
                f"The {role} ran out of tokens ({task.max_tokens:,} at most) before its {task.name} was complete. "
                f"Set {role}.model to one that reasons less."
            )
        if ending in REFUSED:
            raise ModelError(f"The {role} declined to answer about this text. If it lasts, try another {role}.model.")
        return re.sub(r"(?s)\A\s*<think>.*?</think>", "", PROVIDERS[endpoint.kind].text(reply)).strip()
    except _MALFORMED_REPLY_ERRORS:
        raise RetryableError(f"The {role}'s reply holds no answer. Check {role}.kind and {role}.url.") from None


def _parse_object(role: str, text: str, shape: type[A]) -> A:
    """Parse the answer as JSON. A code fence around it is allowed, but prose is not: it may quote the message."""
    fenced = re.fullmatch(r"(?si)```(?:json)?(.*)```", text)
    try:
        return shape.model_validate_json(fenced[1] if fenced else text)
    except ValidationError as error:
        fault = error.errors()[0]
        what = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise RetryableError(f"The {role}'s answer is not valid ({what}). Try another {role}.model.") from None


def _ask(endpoint: Endpoint, task: Task, message: str, parse: Callable[[str], T]) -> Reply[T]:
    deadline = time.monotonic() + endpoint.timeout
    provider = PROVIDERS[endpoint.kind]
    json_format = {} if task.schema is None else provider.json_format(task)
    request = provider.request(task, message, endpoint.model)
    body = json.dumps({"model": endpoint.model, **request, **json_format}).encode()
    tokens_in = tokens_out = failures = 0
    while True:
        try:
            reply = _post(endpoint, task, body, deadline)
            read, written = _tokens(provider, reply)
            tokens_in += read
            tokens_out += written
            cost = (tokens_in * endpoint.prices[0] + tokens_out * endpoint.prices[1]) / 1_000_000
            return Reply(parse(_text(endpoint, task, reply)), tokens_in, tokens_out, cost)
        except RetryableError as error:
            failures += 1
            pause = max(backoff.delay(failures, first=_FIRST_PAUSE, longest=_LONGEST_PAUSE, factor=3), error.wait)
            if failures == _TRIES or time.monotonic() + pause >= deadline:
                raise ModelError(str(error)) from None
            time.sleep(pause)


def ask_text(endpoint: Endpoint, task: Task, message: str) -> Reply[str]:
    """Raises ModelError. The answer is untrusted: pass it through `endpoint.shown` before storing or printing it."""
    return _ask(endpoint, task, message, str)


def ask_json(endpoint: Endpoint, task: Task, message: str, shape: type[A]) -> Reply[A]:
    """Like `ask_text`, but parse the answer as `shape`. An answer that does not fit is asked for again."""
    return _ask(endpoint, task, message, lambda text: _parse_object(endpoint.role, text, shape))
