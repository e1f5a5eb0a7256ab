"""Console routes for the status of each machine, and for sync."""

from fastapi import APIRouter

from amem.admin.spaces.model import SpaceInfo
from amem.admin.status import Status
from amem.server.web.console.common import Done, open_in_project, run_action
from amem.server.web.site import CurrentSite
from amem.sync.model import SyncStatus

router = APIRouter()


@router.get("/status")
def get_status(site: CurrentSite) -> Status:
    """The output of `amem status`, with the writers as of the last sync."""
    with open_in_project(site) as memory:
        return memory.upkeep.status()


@router.get("/spaces")
def list_spaces(site: CurrentSite) -> list[SpaceInfo]:
    """The output of `amem space`. No route changes a space or shows a key."""
    with open_in_project(site) as memory:
        return memory.spaces.all()


@router.post("/sync")
def sync_now(site: CurrentSite) -> Done[SyncStatus]:
    return run_action(site, lambda m: m.sync.run())
