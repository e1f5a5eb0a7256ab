"""The OpenClaw channel: a file in its outbox, which OpenClaw sends on through the user's chat app."""

from collections.abc import Mapping

from amem.attention.delivery.model import ChannelError, Message
from amem.attention.delivery.openclaw_files import MESSAGE, MessageFile, SharedFolder, location
from amem.base import times
from amem.base.settings import Settings


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    folder = SharedFolder(location(settings, env))
    content = MessageFile(
        event_id=message.id, topic=message.topic, summary=message.summary, plan=message.plan or None,
        level=message.level, sent_at=times.stamp(now),
    )  # fmt: skip
    try:
        folder.publish(folder.outbox, f"{MESSAGE}{message.id}.json", content)
        folder.sweep()
    except OSError as error:
        raise ChannelError(f"{folder.root} cannot be written: {error.strerror}") from None
