"""Whether amem syncs by itself. The session-start hook imports this, so it loads little."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.home import Home
    from amem.base.settings import Settings


def is_on(settings: Settings) -> bool:
    from amem.base.core_settings import SYNC_AUTO, SYNC_REMOTE

    return bool(settings[SYNC_REMOTE] and settings[SYNC_AUTO])


def request(home: Home, env: Mapping[str, str], *, is_on: bool) -> None:
    """Start a sync in the background, if the settings and the environment allow it."""
    if is_on and env.get("AMEM_NO_AUTO_SYNC", "0") in ("", "0"):
        from amem.base import jobs

        jobs.request(home, env, "sync")
