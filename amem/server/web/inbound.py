"""The route for inbound webhooks: events that other services sign and send."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from amem.attention.delivery.standard_webhooks import verified_id
from amem.attention.routing.model import Event, Routed
from amem.attention.sources.webhook_payloads import event_of
from amem.base.settings import Settings
from amem.errors import AmemError
from amem.server.web.settings import INBOUND_SECRETS
from amem.server.web.site import CurrentSite, Site

router = APIRouter(tags=["events"])

_HEADERS = {
    "webhook-id": "The same in each attempt, so that retries count once.",
    "webhook-timestamp": "The time of this attempt in Unix seconds, within 5 minutes of now.",
    "webhook-signature": "`v1,` and the base64 HMAC-SHA256 of `id.timestamp.body`. Of several, spaced, one must match.",
}
_BODY = {
    "type": "object",
    "description": "Any object. Its `type` is the topic, and `data` says what happened. "
    "Composio's triggers (V1, V2 and V3) and amem's own outbound webhook are recognised.",
    "examples": [{"type": "deploy.failed", "data": {"summary": "The API did not start", "urgency": "high"}}],
}
# Described by hand: declared as arguments, they would be parsed, and refused with 422, ahead of the signature.
_REQUEST = {
    "parameters": [
        {"name": name, "in": "header", "required": True, "description": about, "schema": {"type": "string"}}
        for name, about in _HEADERS.items()
    ],
    "requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}},
}


def _secrets(site: Site) -> list[str]:
    try:
        return Settings.load(site.home.config)[INBOUND_SECRETS]
    except (AmemError, OSError):
        return []  # an unauthenticated sender is not told what is wrong with the home


async def _body(request: Request) -> bytes:
    return await request.body()


def _signed_event(request: Request, site: CurrentSite, body: Annotated[bytes, Depends(_body)]) -> Event:
    return event_of(verified_id(_secrets(site), request.headers, body, site.now()), body)


@router.post("/webhooks", openapi_extra=_REQUEST)
async def receive_webhook(event: Annotated[Event, Depends(_signed_event)], site: CurrentSite) -> Routed:
    """Route an event that is signed as Standard Webhooks, with a secret in `inbound.secrets`. No token is needed."""
    return await site.intake.push(
        event.summary, source=event.source, topic=event.topic, detail=event.detail, urgency=event.urgency, key=event.key
    )
