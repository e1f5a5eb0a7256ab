"""The routes for logging in to the console, and for long-polling the home for changes."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel

from amem.base import files
from amem.errors import RefusedError
from amem.server.web.site import CurrentSite, Site, user_token
from amem.storage.log import listing

router = APIRouter(tags=["console"])
_POLL_SECONDS = 0.3


class Code(BaseModel):
    code: str


@dataclass
class Login:
    token: str


@dataclass
class State:
    stamp: str


@router.post("/login")
async def log_in(given: Code, site: CurrentSite) -> Login:
    """Trade the one-time code of `amem serve --open` for the user's token."""
    if not (token := site.tokens.redeem(given.code)):
        raise RefusedError("unauthorized", "That link has been used, or is too old.", "Run `amem serve --open` again.")
    return Login(token)


def _stamp(site: Site) -> str:
    of_spaces = [path for space in site.home.spaces() for path in (space.sync_state, space.config)]
    others = {path: files.signature(path) for path in (*of_spaces, site.home.attempts)}
    return listing.digest(listing.segments(site.home) | others)


@router.get("/changes", dependencies=[Depends(user_token)])
async def wait_for_changes(
    request: Request, site: CurrentSite, since: str = "", wait: Annotated[int, Query(ge=0, le=60)] = 25
) -> State:
    """Respond when the home's stamp differs from `since`, or after `wait` seconds."""
    deadline = time.monotonic() + wait
    while (stamp := _stamp(site)) == since and time.monotonic() < deadline:
        if site.stopping.is_set() or await request.is_disconnected():
            break
        await asyncio.sleep(_POLL_SECONDS)
    return State(stamp)
