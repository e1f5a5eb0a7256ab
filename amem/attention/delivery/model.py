"""A message to deliver, the delivery levels, and the interface of a channel."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, get_args

if TYPE_CHECKING:
    from amem.base.settings import Settings

# From the least intrusive to the most.
Level = Literal["terminal", "desktop", "silent", "vibrate", "ring"]
LEVELS: tuple[Level, ...] = get_args(Level)
# The strongest level of each channel, the weakest channel first.
REACH: dict[str, Level] = {
    "terminal": "terminal",
    "desktop": "desktop",
    "webhook": "ring",
    "telegram": "ring",
    "openclaw": "ring",
}


class Message(NamedTuple):
    # The same in every attempt: E-… for an event, which takes feedback, and M-… for anything else.
    id: str
    topic: str
    summary: str
    # The body: a question's options, what an executor tried, a digest's lines, or an event's detail.
    plan: str
    level: Level
    # For a waiting question: its id and its options.
    question: str = ""
    options: tuple[str, ...] = ()


class ChannelError(Exception):
    """A message was not delivered. The error's text says why, and contains no secret."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Channel(Protocol):
    """The interface of each module in `amem.attention.delivery.channels`."""

    def send(self, message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
        """Deliver the message within `delivery.timeout`, or raise ChannelError."""
