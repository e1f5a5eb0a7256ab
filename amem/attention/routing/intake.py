"""From what a sender gave to an event."""

from amem.attention.routing.event import Event
from amem.attention.routing.vocabulary import URGENCIES
from amem.base.privacy.display import one_line
from amem.base.privacy.screen import Screen
from amem.errors import InputError, one_of

SUMMARY_CHARACTERS = 200
_MAX_TEXT_BYTES = 64 * 1024
_MAX_LABEL_CHARACTERS = 200


def _clean(screen: Screen, what: str, text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) > most_bytes:
        limit = "64 KiB" if most_bytes == _MAX_TEXT_BYTES else f"{most_bytes} bytes"
        raise InputError("too_large", f"An event's {what} is limited to {limit}.", "Shorten it.")
    # Nobody is there to correct an alert that quotes a secret, and refusing it would lose the alert.
    return screen.redact(data.decode()).strip()


def topic_of(text: str) -> str:
    return "_".join(one_line(text).lower().split())


def event(screen: Screen, summary: str, **given: str | None) -> Event:
    whole = _clean(screen, "summary", summary, _MAX_TEXT_BYTES)
    if not whole:
        raise InputError("empty_text", "The event has no summary.", "Say in one line what happened.")
    detail = _clean(screen, "detail", given.get("detail") or "", _MAX_TEXT_BYTES)
    line = " ".join(whole.split())
    if len(line) > SUMMARY_CHARACTERS:
        line, detail = line[: SUMMARY_CHARACTERS - 1] + "…", f"{whole}\n\n{detail}".strip()
    labels = {
        name: _clean(screen, name, given.get(name) or "", _MAX_LABEL_CHARACTERS) for name in ("topic", "source", "key")
    }
    urgency = given.get("urgency")
    return Event(
        summary=line,
        topic=topic_of(labels["topic"]) or "general",
        source=labels["source"],
        detail=detail,
        urgency=one_of("level of urgency", urgency.strip().lower(), URGENCIES) if urgency else "",
        key=labels["key"],
        question=given.get("question") or "",
    )
