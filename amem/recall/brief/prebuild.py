"""Building the session brief, and leaving it in the sidecars."""

import os
import sqlite3
from typing import Any

from amem.base import files, times
from amem.base.core_settings import BRIEF_BYTES, PROJECTS_OFF, SYNC_AUTO, SYNC_REMOTE
from amem.base.home import Home
from amem.base.privacy.display import SHORT_ID, count
from amem.knowledge.handoffs.queries import for_briefs
from amem.knowledge.notes import queries
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import PREFERENCES_SINCE
from amem.knowledge.profiles import active
from amem.knowledge.projects.checkouts import Checkout
from amem.knowledge.projects.service import Projects
from amem.recall.brief import assemble, cache
from amem.recall.brief import preferences as rules
from amem.recall.brief.notices import News, Notices, origin_changed, question_reminders, sync_trouble
from amem.storage.store import Store
from amem.sync import auto

# Each prebuilt branch is one more file to save at every write. Other branches get theirs at their first session.
_BRANCHES_PREBUILT = 8


def _review_reminder(db: sqlite3.Connection, now: float) -> list[str]:
    waiting = queries.count_by_status(db, now)["unreviewed"]
    return [f"{count(waiting, 'candidate')} waiting for review. Run `amem review`."] if waiting else []


def _content(sections: assemble.Sections, news: News) -> dict[str, Any]:
    shown = (*sections.brief.preferences, *sections.brief.notes)
    return {"text": sections.curated, "shown": [*(row_id[:SHORT_ID] for row_id in shown), *news.ids]}


def _save_branches(home: Home, checkout: Checkout | None, curated: dict[str, Any], built: dict[str, Any]) -> None:
    folder = cache.folder(home, checkout)
    wanted = {cache.branch_name(branch) for branch in curated["handoffs"]}
    for name in files.names_in(folder):
        if name.startswith(cache.BRANCH_PREFIX) and name.endswith(".json") and name not in wanted:
            files.remove(os.path.join(folder, name))
    for branch, section in built.items():
        cache.save(home, checkout, cache.branch_name(branch), section)


def _save(
    home: Home,
    checkout: Checkout | None,
    curated: dict[str, Any],
    preferences: dict[str, Any],
    by_branch: dict[str, Any],
) -> None:
    try:
        _save_branches(home, checkout, curated, by_branch)
        if curated["with_preferences"]:
            cache.save(home, checkout, cache.PREFERENCES, preferences)
        else:
            files.remove(os.path.join(cache.folder(home, checkout), cache.PREFERENCES))
        cache.save(home, checkout, cache.CURATED, curated)
    except OSError:
        pass  # a read-only home builds its brief each time


def run(store: Store, projects: Projects, checkout: Checkout | None, *, is_here: bool) -> cache.SessionStart:
    bound_to = cache.binding(store.home, checkout)
    store.reload()
    settings, problem = store.settings_or_defaults(BRIEF_BYTES, SYNC_AUTO, SYNC_REMOTE, PROJECTS_OFF)
    project = projects.describe(checkout.key, checkout.previous) if checkout else None
    keys = project.keys if project else []
    notices = Notices() if problem else sync_trouble(store)
    lines = [*notices.lines, *origin_changed(store, project)]

    db, now = store.db(), store.now()
    profile = active.key(db, now)
    live = rules.live(db, keys, now, profile)
    with_preferences = store.floors.is_at_least(PREFERENCES_SINCE)
    if live and not with_preferences:
        lines.append(
            f"This brief withholds {count(len(live), 'preference')} until this home's minimum amem version is raised. "
            f"The user can run `amem formats raise curated {PREFERENCES_SINCE}`."
        )
        live = []
    request = assemble.Request(keys, settings[BRIEF_BYTES], rules.SESSION_SHARE, notices=lines)
    # Another project's checkout is not at hand, so its first session finds out what is stale.
    repository = projects.repository if checkout and is_here else None
    with Freshness(store.home, lambda: (repository, keys)) as freshness:
        parts = assemble.gather(db, live, request, now, freshness)
    checked = cache.checked(repository.root if repository else "", freshness.watched)
    sections = assemble.assemble(parts, now)
    handoffs = for_briefs(db, keys, now)

    common = {
        "bound_to": {**bound_to, "log": store.index.log_stamp},
        "built": now,
        "expires": min(
            now + cache.GOOD_FOR_SECONDS,
            times.next_midnight(now),  # ages are in local days
            queries.next_expiry(db, now),
            notices.until,
            parts.news.until,
            active.next_change(db, now),
        ),
    }
    preferences = {
        **common,
        "text": sections.preferences,
        "mode_length": len(parts.slot.mode),
        "mode_shown": [rule.id[:SHORT_ID] for rule in parts.slot.shown if "profile" in rule.payload],
    }
    curated: dict[str, Any] = {
        **common,
        **_content(sections, parts.news),
        "handoffs": [*handoffs],
        "with_preferences": with_preferences,
        "auto_sync": auto.is_on(settings),
        "off": not set(keys).isdisjoint(settings[PROJECTS_OFF]),
        "keys": keys,
        "profile": profile,
        "checked": checked if freshness.needed_checkout else None,
        "once": rules.announcements(live, sections.brief.preferences)
        | rules.announcements(rules.outside_slot(db, keys, now, profile), ()),
        "messages": ([f"{problem} Until then, the defaults apply."] if problem else [])
        + _review_reminder(db, now)
        + question_reminders(db, keys),
    }
    here = projects.branch() if handoffs else ""
    by_branch = {
        branch: {
            **curated,
            **_content(assemble.assemble(parts, now, left), parts.news),
            "branch": branch,
            "expires": min(curated["expires"], *(handoff.expires for handoff in left)),
        }
        for place, (branch, left) in enumerate(handoffs.items())
        if place < _BRANCHES_PREBUILT or branch == here
    }
    if store.home.started:
        _save(store.home, checkout, curated, preferences, by_branch)
    return cache.SessionStart(by_branch.get(here, curated), preferences)
