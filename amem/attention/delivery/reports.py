"""What delivery reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass


@dataclass
class Undelivered:
    id: str
    topic: str
    summary: str
    level: str
    at: str
    # How many attempts have failed, and why the last one did.
    failures: int
    error: str | None
    next_attempt: str | None


@dataclass
class DeliveryStatus:
    channels: list[str]
    waiting: int
    # The oldest undelivered messages.
    outbox: list[Undelivered]


@dataclass
class Connected:
    channel: str
    channels: list[str]
    # A webhook's signing secret, if amem has just made it.
    secret: str | None = None
