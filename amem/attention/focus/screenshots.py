"""When a window may be shown to the judge as a screenshot."""

import re
import sqlite3
from collections.abc import Callable

from amem.attention.focus import queries, wordlists
from amem.attention.focus.settings import SEND_SCREENSHOTS
from amem.attention.focus.window import Window, cue, normalize
from amem.attention.routing.judge.settings import JUDGE_KIND
from amem.base.settings import Settings

# Returns a PNG of the window that is being observed, or None if it cannot be had alone.
Capture = Callable[[], bytes | None]

_FAILURES_TO_PAUSE = 3
_PAUSE_SECONDS = 5 * 60
_FAILURES_WITHIN = 3600
# Password managers, authenticators and password prompts, as an app's name or anywhere in a title.
_SECRET_KEEPERS = re.compile(
    r"pass(?:word|wort|phrase|key|code|bolt)|mot de passe|contraseña|senha|парол|パスワード|密码|密碼|비밀번호"
    r"|keepass|keeweb|(?:bit|vault|gold)warden|(?:last|nord|en|qt|go|less|proton|ask)[ .]?pass|dashlane|roboform"
    r"|keyring|keychain|kwallet|kleopatra|pinentry|polkit|policykit|authenticat|gcr.prompter|otpclient"
    r"|\b(?:vault|keeper|seahorse|secrets|buttercup|padloc|psono|pwsafe|authy|keysmith|revelation)\b"
)
_OTHER_BROWSERS = "falkon|konqueror|midori|thorium|helium|yandex|whale|nyxt|luakit|pale moon|seamonkey|icecat"
# These add words to their own name in a private window, in whatever language. Chrome and its kin add nothing.
_MARKING_BROWSERS = "firefox|navigator|librewolf|waterfox|floorp"
_ORDINARY_BROWSER_TITLE = re.compile(
    r"(?:^| [-–—] )(?:(?:mozilla )?firefox(?: developer edition| nightly| esr)?|librewolf|waterfox|(?:ablaze )?floorp)$"
)


def is_on(settings: Settings) -> bool:
    return settings[SEND_SCREENSHOTS] and settings[JUDGE_KIND] != "heuristic"


def may_show(window: Window) -> bool:
    """Whether the window is known to be neither private nor a keeper of passwords. Give it the title as it was read."""
    title = normalize(window.title)
    both = f"{normalize(window.app)} {title}"
    if window.app == "unknown" or cue(title, wordlists.PRIVATE_CUES) or _SECRET_KEEPERS.search(both):
        return False
    if window.is_among(wordlists.BROWSERS, _OTHER_BROWSERS):
        return window.is_among(_MARKING_BROWSERS) and bool(_ORDINARY_BROWSER_TITLE.search(title))
    return True


def is_paused(db: sqlite3.Connection, now: float) -> bool:
    """Whether the last few screenshots all went unanswered, the latest of them only minutes ago."""
    judged = queries.observations(db, "judged AND time BETWEEN ? AND ?", now - _FAILURES_WITHIN, now)
    latest = [each.payload for each in judged if "screenshot" in each.payload][:_FAILURES_TO_PAUSE]
    have_failed = [each["screenshot"] for each in latest] == ["failed"] * _FAILURES_TO_PAUSE
    return have_failed and now - latest[0]["time"] < _PAUSE_SECONDS
