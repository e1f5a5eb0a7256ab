"""Building the session brief, and leaving it in the sidecars."""

import os
import sqlite3
from collections.abc import Callable
from typing import Any

from amem.home import files
from amem.home.checkouts import Checkout
from amem.home.layout import Home
from amem.home.settings import BRIEF_BYTES, PROJECTS_OFF, SYNC_AUTO, SYNC_REMOTE
from amem.notes.model import PREFERENCES_SINCE, SHORT_ID
from amem.privacy.display import count
from amem.projects.service import Projects
from amem.recall import brief, rules, selection, sidecars
from amem.recall.notices import Notices, origin_changed
from amem.store import Store


def _review_reminder(db: sqlite3.Connection) -> list[str]:
    waiting = db.execute("SELECT sum(number) FROM note_counts WHERE status = 'unreviewed'").fetchone()[0]
    return [f"{count(waiting, 'candidate')} waiting for review. Run `amem review`."] if waiting else []


def _save(home: Home, checkout: Checkout | None, curated: dict[str, Any], preferences: dict[str, Any]) -> None:
    try:
        if curated["with_preferences"]:
            sidecars.save(home, checkout, sidecars.PREFERENCES, preferences)
        else:
            files.remove(os.path.join(sidecars.folder(home, checkout), sidecars.PREFERENCES))
        sidecars.save(home, checkout, sidecars.CURATED, curated)
    except OSError:
        pass  # a read-only home builds its brief each time


def run(
    store: Store, projects: Projects, checkout: Checkout | None, gather_notices: Callable[[], Notices]
) -> sidecars.SessionStart:
    bound_to = sidecars.binding(store.home, checkout)
    store.reload()
    settings, problem = store.settings_or_defaults(BRIEF_BYTES, SYNC_AUTO, SYNC_REMOTE, PROJECTS_OFF)
    project = projects.describe(checkout.key, checkout.previous) if checkout else None
    keys = project.keys if project else []
    notices = Notices() if problem else gather_notices()
    lines = [*notices.lines, *origin_changed(store, project)]

    db, now = store.db(), store.now()
    live = rules.live(db, keys, now)
    with_preferences = store.floors.reach(PREFERENCES_SINCE)
    if live and not with_preferences:
        lines.append(
            f"The format floor withholds {count(len(live), 'preference')}. "
            f"The user can run `amem formats raise curated {PREFERENCES_SINCE}`."
        )
        live = []
    request = brief.Request(keys, settings[BRIEF_BYTES], rules.SESSION_SHARE, notices=lines)
    sections = brief.compose(db, live, request, now)

    common = {
        "bound_to": {**bound_to, "log": store.index.log_stamp},
        "built": now,
        "expires": min(now + sidecars.GOOD_FOR_SECONDS, selection.next_expiry(db, now), notices.until),
    }
    preferences = {**common, "text": sections.preferences}
    curated = {
        **common,
        "text": sections.curated,
        "with_preferences": with_preferences,
        "auto_sync": bool(settings[SYNC_AUTO] and settings[SYNC_REMOTE]),
        "off": not set(keys).isdisjoint(settings[PROJECTS_OFF]),
        "keys": keys,
        "shown": [row_id[:SHORT_ID] for row_id in (*sections.brief.preferences, *sections.brief.notes)],
        "messages": ([f"{problem} Until then, the defaults apply."] if problem else []) + _review_reminder(db),
        "once": rules.announcements(live, sections.brief.preferences),
    }
    if store.home.started:
        _save(store.home, checkout, curated, preferences)
    return sidecars.SessionStart(curated, preferences)
