"""Which spaces sync, and whether amem syncs by itself. The session-start hook imports this, so it loads little."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.home import Home, Space
    from amem.base.settings import Settings


def remotes(home: Home, settings: Settings) -> list[tuple[Space, str]]:
    """Each space that has a remote, with its URL. `settings` are the home's."""
    found = [(space, remote_of(space, settings)) for space in home.spaces()]
    return [(space, url) for space, url in found if url]


def remote_of(space: Space, settings: Settings) -> str:
    from amem.base.core_settings import SYNC_REMOTE
    from amem.base.settings import Settings

    return (settings if space.is_personal else Settings.load(space.config))[SYNC_REMOTE]


def is_on(home: Home, settings: Settings) -> bool:
    from amem.base.core_settings import SYNC_AUTO

    return bool(remotes(home, settings) and settings[SYNC_AUTO])


def request(home: Home, env: Mapping[str, str], *, is_on: bool) -> None:
    """Start a sync in the background, if the settings and the environment allow it."""
    if is_on and env.get("AMEM_NO_AUTO_SYNC", "0") in ("", "0"):
        from amem.base import jobs

        jobs.request(home, env, "sync")
