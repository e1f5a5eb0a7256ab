"""Which spaces sync, and whether amem syncs by itself. The session-start hook imports this, so it loads little."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.home import Home, Space
    from amem.base.settings import Settings
    from amem.errors import AmemError


def remotes(home: Home, settings: Settings) -> list[tuple[Space, str]]:
    """Each space that has a remote, with its URL. `settings` are the home's.

    A space whose own settings cannot be read is left out, so that it stops no other. Report its `settings_error`.
    """
    found = [(space, readable_remote_of(space, settings)) for space in home.spaces()]
    return [(space, url) for space, url in found if url]


def settings_error(space: Space) -> AmemError | None:
    """Why an added space's settings cannot be read. Those of `personal` are the home's, which fail by themselves."""
    if space.is_personal:
        return None
    from amem.base.core_settings import SYNC_REMOTE
    from amem.base.settings import Settings
    from amem.errors import AmemError

    try:
        Settings.load(space.config)[SYNC_REMOTE]
    except AmemError as error:
        return error
    return None


def settings_trouble(space: Space) -> str | None:
    error = settings_error(space)
    return f"The space {space.name} cannot sync. {error.message}" if error else None


def remote_of(space: Space, settings: Settings) -> str:
    from amem.base.core_settings import SYNC_REMOTE
    from amem.base.settings import Settings

    return (settings if space.is_personal else Settings.load(space.config))[SYNC_REMOTE]


def readable_remote_of(space: Space, settings: Settings) -> str:
    """As `remote_of`, but empty for a space whose own settings cannot be read."""
    return "" if settings_error(space) else remote_of(space, settings)


def is_on(home: Home, settings: Settings) -> bool:
    from amem.base.core_settings import SYNC_AUTO

    return bool(remotes(home, settings) and settings[SYNC_AUTO])


def request(home: Home, env: Mapping[str, str], *, is_on: bool) -> None:
    """Start a sync in the background, if the settings and the environment allow it."""
    if is_on and env.get("AMEM_NO_AUTO_SYNC", "0") in ("", "0"):
        from amem.base import jobs

        jobs.request(home, env, "sync")
