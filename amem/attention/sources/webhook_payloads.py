"""Turning a signed webhook's body into an event. It may be amem's, one of Composio's three versions, or any object."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from amem.attention.routing.model import Event
from amem.attention.routing.push import SUMMARY_CHARACTERS
from amem.attention.routing.vocabulary import URGENCIES
from amem.base.privacy.display import one_line, printable
from amem.errors import invalid

_TOPIC_BYTES = 120
_VALUE_BYTES = 2000
_DETAIL_BYTES = 8000
_MOST_VALUES = 500
_MOST_LEVELS = 8
# The fields that say what happened, the best first.
_HEADLINES = ("summary", "title", "subject", "message", "text", "description", "name")
_COMPOSIO_V2_IDS = ("connection_id", "connection_nano_id", "trigger_nano_id", "trigger_id", "user_id")


class _Parts(NamedTuple):
    source: str
    topic: str
    data: object


def _text(value: object) -> str:
    return printable(value).strip() if isinstance(value, str) else ""


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _cut(text: str, most_bytes: int) -> str:
    """Shorten text, but never within an ASCII word, because half a credential would not be recognized and redacted."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    return data[:most_bytes].rstrip(bytes(range(0x21, 0x7F))).decode(errors="ignore").rstrip() + "…"


def _trigger(slug: str, data: object, toolkit: str = "") -> _Parts:
    """GMAIL_NEW_GMAIL_MESSAGE becomes gmail.new_gmail_message."""
    slug = slug.lower()
    toolkit = toolkit.lower() if slug.startswith(f"{toolkit.lower()}_") else slug.partition("_")[0]
    what = re.sub("_(event|trigger)$", "", slug[len(toolkit) + 1 :])
    return _Parts("composio", f"{toolkit}.{what}".strip("."), data)


def _parts(payload: dict[str, Any]) -> _Parts:
    kind, data, metadata = _text(payload.get("type")), payload.get("data"), _object(payload.get("metadata"))
    if kind == "composio.trigger.message" and (slug := _text(metadata.get("trigger_slug"))):
        return _trigger(slug, data, _text(metadata.get("toolkit_slug")))
    if kind.startswith("composio."):
        # About the account itself, whose `state` and `data` hold its credentials.
        account = _object(data)
        told = {name: account[name] for name in ("toolkit", "id", "status", "status_reason") if name in account}
        return _Parts("composio", kind, told if kind.startswith("composio.connected_account.") else data)
    if kind and "log_id" in payload and "trigger_id" in _object(data):
        return _trigger(kind, {name: value for name, value in _object(data).items() if name not in _COMPOSIO_V2_IDS})
    if (slug := _text(payload.get("trigger_name"))) and "payload" in payload:
        return _trigger(slug, payload["payload"])
    rest = {name: value for name, value in payload.items() if name not in ("type", "timestamp", "data")}
    return _Parts("webhook", kind, {**rest, **(data if isinstance(data, dict) else {"data": data})})


def _values(data: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each scalar with its path. An object's own values come before those nested in it."""
    if not isinstance(data, dict | list):
        if text := _text(data) if data is None or isinstance(data, str) else json.dumps(data):
            yield path, text
    elif len(path) < _MOST_LEVELS:
        children = data.items() if isinstance(data, dict) else enumerate(data)
        for name, child in sorted(children, key=lambda item: isinstance(item[1], dict | list)):
            yield from _values(child, (*path, _cut(one_line(str(name)), 80)))


def _described(parts: _Parts) -> Event:
    values = list(islice(_values(parts.data), _MOST_VALUES))
    lines = [": ".join(filter(None, (".".join(path), _cut(text, _VALUE_BYTES)))) for path, text in values]
    headlines = [
        (path[-1] == "name", len(path), _HEADLINES.index(path[-1]), text)
        for path, text in values
        if path and path[-1] in _HEADLINES
    ]
    headline = min(headlines, key=lambda found: found[:3])[3] if headlines else ", ".join(lines[:3])
    label = " ".join(re.split("[._]", parts.topic)).strip()[:_TOPIC_BYTES]
    summary = ": ".join(filter(None, (label, headline))) or "An empty webhook came"
    urgency = _text(_object(parts.data).get("urgency")).lower()
    detail = _cut("\n".join(lines), _DETAIL_BYTES)
    return Event(
        _cut(summary, SUMMARY_CHARACTERS * 3), parts.topic, parts.source, detail, urgency * (urgency in URGENCIES)
    )


def _from_another_amem(payload: dict[str, Any]) -> Event | None:
    if not ("event_id" in payload and "sent_at" in payload and (summary := _text(payload.get("summary")))):
        return None
    plan = _cut(_text(payload.get("plan")), _DETAIL_BYTES)
    urgency = "high" if payload.get("level") in ("vibrate", "ring") else ""
    return Event(_cut(summary, _VALUE_BYTES), _text(payload.get("topic")), "amem", plan, urgency)


def event_of(id: str, body: bytes) -> Event:
    """The event for a webhook. `id` is the sender's message id, which is the same in each retry."""
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise invalid("The body is not a JSON object.", 'Send one such as {"type": "deploy.failed", "data": {}}.')
    event = _from_another_amem(payload) or _described(_parts(payload))
    topic = event.topic.encode()[:_TOPIC_BYTES].decode(errors="ignore") or "webhook"
    # Hashed, since ids may be long or look like secrets. The topic is included, since two senders may both count from
    # 1.
    return event._replace(topic=topic, key="webhook/" + hashlib.sha256(f"{topic} {id}".encode()).hexdigest()[:32])
