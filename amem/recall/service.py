"""`memory.recall`"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from amem.errors import invalid
from amem.home import files
from amem.home.checkouts import Checkout
from amem.home.settings import BRIEF_BYTES, SYNC_AUTO, SYNC_REMOTE
from amem.notes import filters as filtering
from amem.notes import queries
from amem.notes.filters import Filters, several
from amem.notes.model import LIVE, PREFERENCES_SINCE, SHORT_ID, Note
from amem.privacy.display import count
from amem.projects.service import Project, Projects
from amem.store import Capability, Store, operation

if TYPE_CHECKING:
    from amem.recall.brief import Brief
    from amem.recall.search import Hit
    from amem.recall.sidecars import SessionStart


class Notices(NamedTuple):
    """What other capabilities have to say in a brief."""

    lines: Sequence[str] = ()
    # When this would read differently, even if nothing were written.
    until: float = float("inf")


class Recall(Capability):
    def __init__(self, store: Store, projects: Projects, notices: Callable[[], Notices]) -> None:
        super().__init__(store)
        self._projects = projects
        self._notices = notices

    @operation
    def search(self, query: str, *, limit: int = 10, **filters: Unpack[Filters]) -> list[Hit]:
        """Notes for a plain question, best first and archived ones last. A limit of 0 gives all."""
        from amem.recall.search import search

        now = self._store.now()
        where = filtering.where(filters, self._projects, now, (*LIVE, "archived"))
        return search(self._store.db(), query, where, now, filtering.check_limit(limit))

    @operation
    def brief(self, intent: str | None = None, *, paths: str | Sequence[str] = (), bytes: int | None = None) -> Brief:
        """What an agent should know here, ranked for an intent and the files at hand."""
        from amem.recall import brief, rules
        from amem.recall.selection import Focus

        if bytes is not None and not BRIEF_BYTES.accepts(bytes):
            raise invalid(f"A brief cannot be {bytes} bytes.", f"Give {BRIEF_BYTES.expects}.")
        project = self._projects.current()
        request = brief.Request(
            project.keys if project else [],
            bytes or self._store.settings[BRIEF_BYTES],
            rules.COMMAND_SHARE,
            Focus(intent or "", [self._projects.anchor(path) for path in several(paths)]),
            [*self._notices().lines, *self._moved_notice(project)],
        )
        db, now = self._store.db(), self._store.now()
        return brief.compose(db, rules.live(db, request.project_keys, now), request, now).brief

    @operation
    def fit_warning(self, note: Note) -> str | None:
        """Why a new preference will not be in the session brief, or which ones it pushes out."""
        from amem.recall import rules

        if note.kind != "preference":
            return None
        if rules.is_too_long(note.text):
            return (
                f"This rule is over {rules.RULE_BYTES} bytes, so it will not fit in a brief. "
                f"Shorten it: amem note edit {note.id[:SHORT_ID]}"
            )
        db, budget = self._store.db(), self._store.settings[BRIEF_BYTES]
        # A shared rule competes with the rules of every project.
        places = [note.project] if note.project else rules.projects(db)
        advice = "Forget or shorten a preference, or raise the setting brief.bytes."
        pushed: dict[str, None] = {}
        for keys in [self._projects.describe(key).keys for key in places] or [[]]:
            live = rules.live(db, keys, self._store.now())
            after = rules.fill(live, budget, budget * rules.SESSION_SHARE)
            before = rules.fill([rule for rule in live if rule.id != note.id], budget, budget * rules.SESSION_SHARE)
            if any(rule.id == note.id for rule in after.dropped):
                return f"This rule will not fit in the session brief. {advice}"
            pushed.update((rule.id[:SHORT_ID], None) for rule in after.dropped if rule in before.shown)
        if pushed:
            return f"This rule pushes {', '.join(pushed)} out of the session brief. {advice}"
        return None

    @operation
    def session_start(self) -> SessionStart:
        """The brief that the session-start hook serves here. Leaves it in the sidecars for next time."""
        return self._prebuild(self._projects.checkout())

    @operation
    def refresh(self, *, everywhere: bool = False) -> None:
        """Rebuild this project's sidecars, and with `everywhere` those of all that have them."""
        from amem.recall import sidecars

        others = sidecars.known_checkouts(self._store.home) if everywhere else []
        for checkout in {c and c.key: c for c in (*others, self._projects.checkout())}.values():
            self._prebuild(checkout)

    def _moved_notice(self, project: Project | None) -> list[str]:
        if not (project and project.previous):
            return []
        there = queries.Where().also("n.project = ?", project.previous).among("n.status", LIVE)
        if not any(queries.newest(self._store.db(), there, self._store.now(), limit=1)):
            return []
        return [f"This checkout's origin changed. `amem project link` brings along the notes of {project.previous}."]

    def _prebuild(self, checkout: Checkout | None) -> SessionStart:
        from amem.recall import brief, rules, selection, sidecars

        store = self._store
        bound_to = sidecars.binding(store.home, checkout)
        store.reload()
        settings, problem = store.settings_or_defaults(BRIEF_BYTES, SYNC_AUTO, SYNC_REMOTE)
        project = self._projects.describe(checkout.key, checkout.previous) if checkout else None
        keys = project.keys if project else []
        notices = Notices() if problem else self._notices()
        lines = [*notices.lines, *self._moved_notice(project)]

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
        curated: dict[str, Any] = {
            **common,
            "text": sections.curated,
            "with_preferences": with_preferences,
            "auto_sync": bool(settings[SYNC_AUTO] and settings[SYNC_REMOTE]),
            "messages": [f"{problem} Until then, the defaults apply."] if problem else [],
            "once": rules.announcements(live, sections.brief.preferences),
        }
        try:
            if with_preferences and store.home.started:
                sidecars.save(store.home, checkout, sidecars.PREFERENCES, preferences)
            else:
                files.remove(os.path.join(sidecars.folder(store.home, checkout), sidecars.PREFERENCES))
            if store.home.started:
                sidecars.save(store.home, checkout, sidecars.CURATED, curated)
        except OSError:
            pass  # a read-only home builds its brief each time
        return sidecars.SessionStart(curated, preferences)
