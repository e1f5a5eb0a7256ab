"""The buttons under a Telegram message, and what a tap on one means."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from amem.attention.delivery.channels.bot_api import Keyboard, field, fit
from amem.attention.delivery.model import Message
from amem.base.privacy.display import one_line

FEEDBACK, ANSWER = "f", "a"
SIGNALS = {"acted": "Acted on it", "read": "Seen", "should_not_interrupt": "Not worth it", "muted": "Mute topic"}
_LABEL_UNITS = 60


class Tap(NamedTuple):
    """A button's `callback_data`, which holds 64 bytes."""

    kind: str
    # An event's id with a signal, or a question's id with the mark of an option.
    target: str
    value: str

    @classmethod
    def read(cls, data: object) -> "Tap | None":
        parts = data.split(":") if isinstance(data, str) else []
        return cls(*parts) if len(parts) == len(cls._fields) else None

    def button(self, label: str) -> dict[str, str]:
        return {"text": label, "callback_data": ":".join(self)}


def _mark(option: str) -> str:
    # Not its number: a sync can bring in another machine's options ahead of it.
    return hashlib.sha256(option.encode(errors="replace")).hexdigest()[:24]


def option_marked(mark: str, options: Iterable[str]) -> str | None:
    return next((option for option in options if _mark(option) == mark), None)


def _labels(options: tuple[str, ...]) -> list[str]:
    labels = [fit(one_line(option), _LABEL_UNITS) for option in options]
    if all(labels) and len(set(labels)) == len(labels):
        return labels
    return [f"{number}. {label}" for number, label in enumerate(labels, 1)]


def keyboard(message: Message) -> Keyboard:
    rows: Keyboard = []
    if message.question:
        labelled = zip(message.options, _labels(message.options), strict=True)
        rows += [[Tap(ANSWER, message.question, _mark(option)).button(label)] for option, label in labelled]
    if message.id.startswith("E-"):
        # All questions share one topic, which a slip of the thumb should not mute.
        signals = [signal for signal in SIGNALS if not (message.question and signal == "muted")]
        feedback = [Tap(FEEDBACK, message.id, signal).button(SIGNALS[signal]) for signal in signals]
        rows += [feedback[:2], feedback[2:]]
    return rows


def without(kind: str, shown: Keyboard) -> Keyboard:
    """The rows that are left once the buttons of one kind are spent."""
    return [row for row in shown if not any(str(field(each, "callback_data")).startswith(f"{kind}:") for each in row)]
