"""The outbox's row types. An interrupting event needs none of them: the `level` in its own row queues it."""

from typing import NotRequired, TypedDict

from amem.storage.log.rowtypes import RowType


class MessagePayload(TypedDict):
    """A message to the user that is not an event: a digest, a nudge, or a task that needs them."""

    topic: str
    summary: str
    plan: str
    level: str
    # Past this Unix time it is no longer worth sending.
    until: NotRequired[float]


class EndPayload(TypedDict):
    """Removes the row whose id is `message` from the outbox."""

    message: str
    # The channel that delivered it, or `dropped` (by the user), or `moot` (no longer worth sending).
    how: str


MESSAGE = RowType("delivery.message", MessagePayload, activity=True)
END = RowType("delivery.end", EndPayload, activity=True)
