"""The webhook channel: a POST that is signed according to Standard Webhooks."""

from collections.abc import Mapping

from amem.attention.delivery import standard_webhooks
from amem.attention.delivery.channels import post
from amem.attention.delivery.model import ChannelError, Message
from amem.attention.delivery.settings import TIMEOUT, WEBHOOK_SECRET, WEBHOOK_URL
from amem.base import http, times
from amem.base.settings import Settings


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    url, key = settings[WEBHOOK_URL], standard_webhooks.key_of(settings[WEBHOOK_SECRET])
    if not (url and key):
        raise ChannelError("it is not set up: run `amem connect webhook --url URL`")
    body = post.encode({
        "event_id": message.id, "topic": message.topic, "summary": message.summary,
        "plan": message.plan or None, "level": message.level, "sent_at": times.stamp(now),
    })  # fmt: skip
    headers = {
        "webhook-id": message.id,
        "webhook-timestamp": (timestamp := str(int(now))),
        "webhook-signature": standard_webhooks.sign(key, message.id, timestamp, body),
    }
    answer = post.post_json(url, body, headers, env, settings[TIMEOUT])
    if not 200 <= answer.status < 300:
        raise ChannelError(
            f"the receiver answered {answer.status}", http.retry_after(answer.header("Retry-After"), now)
        )
