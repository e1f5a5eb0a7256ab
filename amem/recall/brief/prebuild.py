"""Building the session brief, and leaving it in the sidecars."""

import os
import sqlite3
from collections.abc import Sequence
from typing import Any, Literal

from amem.base import files, jobs, times
from amem.base.core_settings import BRIEF_BYTES, PROJECTS_OFF, SYNC_AUTO, SYNC_REMOTE
from amem.base.git.repository import Repository
from amem.base.privacy.display import SHORT_ID, count
from amem.knowledge.exchange import refresh
from amem.knowledge.handoffs.queries import for_briefs
from amem.knowledge.learned import mode
from amem.knowledge.notes import live_sources, origins, queries
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.staleness import QUICK_SECONDS, THOROUGH_SECONDS, Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import PREFERENCES_SINCE
from amem.knowledge.profiles import active
from amem.knowledge.projects.paths import signature
from amem.knowledge.projects.service import Projects
from amem.recall.brief import assemble, branch, cache, conflicts
from amem.recall.brief import preferences as rules
from amem.recall.brief.notices import News, Notices, fork_offer, origin_changed, question_reminders, sync_trouble
from amem.recall.brief.ranking import Focus
from amem.recall.brief.tasks import open_tasks
from amem.storage.store import Store
from amem.sync import auto

# Each prebuilt branch is one more file to save at every write. Other branches get theirs at their first session.
_BRANCHES_PREBUILT = 8
# How long to spend on notes whose files have changed or gone. Only `patient` work, in the background, leaves none out.
Pace = Literal["hurried", "usual", "patient"]
_SECONDS: dict[Pace, float] = {"hurried": 0, "usual": QUICK_SECONDS, "patient": THOROUGH_SECONDS}
# An edit or two leaves so few to look into that even a hurried brief does.
_FEW_UNSETTLED = 6


def _review_reminder(db: sqlite3.Connection) -> list[str]:
    waiting = queries.count_to_review(db)
    return [f"{count(waiting, 'candidate')} waiting for review. Run `amem review`."] if waiting else []


def _content(sections: assemble.Sections, news: News) -> dict[str, Any]:
    shown = (*sections.rule_ids, *sections.note_ids)
    return {"text": sections.curated, "shown": [*(row_id[:SHORT_ID] for row_id in shown), *news.ids]}


def _save_branches(folder: str, curated: dict[str, Any], built: dict[str, Any]) -> None:
    wanted = set(map(cache.branch_name, curated["handoffs"]))
    for name in files.names_in(folder):
        if name.startswith(cache.BRANCH_PREFIX) and name.endswith(".json") and name not in wanted:
            files.remove(os.path.join(folder, name))
    for name, section in built.items():
        cache.save(folder, cache.branch_name(name), section)


def _save(folder: str, curated: dict[str, Any], preferences: dict[str, Any], by_branch: dict[str, Any]) -> None:
    try:
        _save_branches(folder, curated, by_branch)
        if curated["with_preferences"]:
            cache.save(folder, cache.PREFERENCES, preferences)
        else:
            files.remove(os.path.join(folder, cache.PREFERENCES))
        cache.save(folder, cache.CURATED, curated)
    except OSError:
        pass  # a read-only home builds its brief each time


def _source_signatures(store: Store, keys: Sequence[str], repository: Repository | None) -> dict[str, str]:
    paths = live_sources.imported_files(store.db(), keys, repository, store.env, store.home)
    return {path: signature("", path) for path in paths}


def _gather(
    store: Store,
    repository: Repository | None,
    live: Sequence[StoredNote],
    request: assemble.Request,
    sources: LiveSources,
    pace: Pace,
) -> tuple[assemble.Parts, Freshness]:
    """Notes that could not be checked keep their room, for when they follow."""
    located = repository, request.project_keys
    with Freshness(store.home, lambda: located, env=store.env, seconds=_SECONDS[pace]) as freshness:
        parts = assemble.gather(store.db(), live, request, store.now(), freshness, sources)
    if pace == "hurried" and 0 < len(freshness.unsettled) <= _FEW_UNSETTLED:
        return _gather(store, repository, live, request, sources, "usual")
    if pace != "patient":
        parts = parts._replace(notes=[each for each in parts.notes if each[0].id not in freshness.unsettled])
    return parts, freshness


def run(store: Store, projects: Projects, host: str = "", pace: Pace = "usual") -> cache.SessionStart:
    checkout = projects.checkout()
    bound_to = cache.binding(store.home, checkout)
    store.reload()
    settings, problem = store.settings_or_defaults(BRIEF_BYTES, SYNC_AUTO, SYNC_REMOTE, PROJECTS_OFF)
    project = projects.describe(checkout.key, checkout.previous, checkout.upstream) if checkout else None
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
    repository = projects.repository
    folder = cache.folder(store.home, checkout)
    changed = branch.changed(db, keys, repository, store.env, folder) if store.home.started else branch.Changed()
    focus = Focus(changed=changed.paths)
    request = assemble.Request(
        keys,
        settings[BRIEF_BYTES],
        rules.SESSION_SHARE,
        focus,
        lines,
        folder if store.home.started else None,
        open_tasks(store, keys),
    )
    source_files = _source_signatures(store, keys, repository)
    sources = LiveSources(store.home, lambda: (repository, keys), store.env, host)
    parts, freshness = _gather(store, repository, live, request, sources, pace)
    is_partial = bool(freshness.unsettled) and pace != "patient"
    by_host = origins.any_from_live_sources(db, keys)
    watched = {**changed.watched, **source_files, **sources.watched, **freshness.watched}
    checked = cache.checked(repository.root if repository else "", watched)
    needs_checkout = freshness.needed_checkout or watched or by_host or queries.newest_anchors(db, keys, 1)
    sections = assemble.assemble(parts, now)
    handoffs = for_briefs(db, store.home, keys, now)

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
    preferences = {**common, **rules.sidecar_fields(parts.slot)}
    curated: dict[str, Any] = {
        **common,
        **_content(sections, parts.news),
        "handoffs": [*handoffs],
        "with_preferences": with_preferences,
        "auto_sync": auto.is_on(store.home, settings),
        "off": not set(keys).isdisjoint(settings[PROJECTS_OFF]),
        "learns": mode.current(db) != "off",
        "keys": keys,
        "profile": profile,
        "checked": checked if needs_checkout else None,
        "root": repository.root if repository else "",
        "is_partial": is_partial,
        "by_host": by_host,
        "has_unread_sources": refresh.is_due(store, repository, keys),
        "once": rules.announcements(live, sections.rule_ids)
        | rules.announcements(rules.outside_slot(db, keys, now, profile), ())
        | conflicts.announcements(parts.conflicts)
        | fork_offer(store, project),
        "upstream": checkout.upstream if checkout else None,
        "messages": ([f"{problem} Until then, the defaults apply."] if problem else [])
        + _review_reminder(db)
        + question_reminders(db, keys),
    }
    here = projects.branch() if handoffs else ""
    by_branch = {
        name: {
            **curated,
            **_content(assemble.assemble(parts, now, left), parts.news),
            "branch": name,
            "expires": min(curated["expires"], *(handoff.expires for handoff in left)),
        }
        for place, (name, left) in enumerate(handoffs.items())
        if place < _BRANCHES_PREBUILT or name == here
    }
    if store.home.started:
        _save(cache.folder(store.home, checkout, host * by_host), curated, preferences, by_branch)
        if is_partial:
            jobs.request(store.home, store.env, "index")
    return cache.SessionStart(by_branch.get(here, curated), preferences)
