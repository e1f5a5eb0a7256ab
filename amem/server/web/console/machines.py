"""The writers, and sync."""

from fastapi import APIRouter

from amem.admin.status import Status
from amem.server.web.console.common import Done, act, seen_from
from amem.server.web.site import Here
from amem.sync.model import SyncStatus

router = APIRouter()


@router.get("/status")
def get_status(site: Here) -> Status:
    """As `amem status` gives it, with the writers as of the last sync."""
    with seen_from(site) as memory:
        return memory.upkeep.status()


@router.post("/sync")
def sync_now(site: Here) -> Done[SyncStatus]:
    return act(site, lambda m: m.sync.run())
