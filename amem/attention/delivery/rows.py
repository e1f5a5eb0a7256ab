"""The rows of the outbox. An event that interrupts needs none to get in: its own row has a `level`."""

from typing import NotRequired, TypedDict

from amem.storage.log.rowtypes import RowType


class MessagePayload(TypedDict):
    """Something to tell the person that is no event: a digest, a nudge, a task that needs them."""

    topic: str
    summary: str
    plan: str
    level: str
    # Past this Unix time it is no longer worth sending.
    until: NotRequired[float]


class EndPayload(TypedDict):
    """The row `message` has left the outbox."""

    message: str
    # The channel through which it landed, or else `dropped` or `moot`.
    how: str


MESSAGE = RowType("delivery.message", MessagePayload, activity=True)
END = RowType("delivery.end", EndPayload, activity=True)
