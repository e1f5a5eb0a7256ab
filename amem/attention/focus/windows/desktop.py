"""Choosing the source of windows for the user's desktop, and detecting a locked screen."""

import importlib
import subprocess
import sys
import time
from collections.abc import Mapping

from amem.attention.focus import screenshots
from amem.attention.focus.settings import SEND_SCREENSHOTS
from amem.attention.focus.windows.activitywatch import ActivityWatch
from amem.attention.focus.windows.model import SOURCES, Source
from amem.attention.focus.windows.settings import ACTIVITYWATCH_KEY, ACTIVITYWATCH_URL, IDLE_SECONDS
from amem.base.environment import without_keys
from amem.base.extras import requiring_extra
from amem.base.settings import Settings
from amem.errors import invalid, one_of


def usual_source(env: Mapping[str, str], platform: str = sys.platform) -> str:
    """The default source. XWayland, XQuartz and Windows X servers set DISPLAY too, but see only some windows."""
    wayland = env.get("WAYLAND_DISPLAY") or env.get("XDG_SESSION_TYPE") == "wayland"
    return "x11" if env.get("DISPLAY") and not wayland and platform not in ("darwin", "win32") else "activitywatch"


def open_source(name: str | None, env: Mapping[str, str], settings: Settings) -> Source:
    if one_of("source of windows", name or usual_source(env), SOURCES) == "activitywatch":
        return ActivityWatch(
            settings[ACTIVITYWATCH_URL], settings[IDLE_SECONDS], time.time, settings[ACTIVITYWATCH_KEY]
        )
    if not env.get("DISPLAY"):
        raise invalid("DISPLAY is not set.", "Run it on your X11 desktop, or use --source activitywatch.")
    with requiring_extra("serve", "Watching X11"):
        from amem.attention.focus.windows.x11 import X11
    if screenshots.is_on(settings):
        with requiring_extra("screenshots", "The setting focus.send_screenshots"):
            importlib.import_module("PIL.Image")
    return X11(env["DISPLAY"], settings[IDLE_SECONDS])


def screenshot_notice(source: Source, settings: Settings) -> str:
    """What to tell a user who has turned screenshots on, when watching begins."""
    if not settings[SEND_SCREENSHOTS]:
        return ""
    if not screenshots.is_on(settings):
        return "No screenshots are taken, since the built-in judge cannot see. Set judge.kind and judge.model."
    if isinstance(source, ActivityWatch):
        return "No screenshots are taken, since they need --source x11."
    return "The judge is sent a screenshot of unclear windows. To stop that: amem config unset focus.send_screenshots"


def is_locked(env: Mapping[str, str]) -> bool:
    """Ask logind whether the screen is locked. GNOME's lock screen is not a window, but like KDE's it tells logind."""
    if env.get("XDG_SESSION_TYPE") not in ("x11", "wayland"):
        return False
    asking = ["loginctl", "show-session", "--property=LockedHint", "--", env.get("XDG_SESSION_ID") or "auto"]
    try:
        answer = subprocess.run(asking, env=without_keys(env), stdin=subprocess.DEVNULL, capture_output=True, timeout=1)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.stdout.strip() == b"LockedHint=yes"
