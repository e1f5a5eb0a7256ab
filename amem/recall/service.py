"""`memory.recall`"""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from amem.base.arguments import several
from amem.base.core_settings import BRIEF_BYTES, RECALL_SEMANTIC
from amem.base.privacy.display import SHORT_ID, count, some_named
from amem.base.when import dates
from amem.errors import invalid
from amem.knowledge.notes import filters as filtering
from amem.knowledge.notes.filters import Filters
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.queries import projects_with_preferences
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.projects.service import Projects
from amem.recall.brief.notices import NEWS_BYTES, News, news, origin_changed, sync_trouble
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import summary

if TYPE_CHECKING:
    from amem.knowledge.notes.live_sources import LiveSources
    from amem.knowledge.search.hits import CheckpointHit, Hit
    from amem.knowledge.search.semantic.service import Semantic
    from amem.recall.brief.budget import BriefBudget
    from amem.recall.brief.cache import SessionStart
    from amem.recall.brief.model import Brief
    from amem.recall.brief.prebuild import Pace
    from amem.recall.brief.ranking import Focus
    from amem.recall.consolidation import Duplicates
    from amem.recall.reminders import Audience, Finder, Reminder
    from amem.work.decisions.related import Related

# Any other project gets its brief when a session starts there.
_MOST_PREBUILT = 8


class Recall(Capability):
    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    @cached_property
    def _semantic(self) -> Semantic:
        from amem.knowledge.search.semantic.service import Semantic

        return Semantic(self._store)

    def _uses_meaning(self) -> bool:
        settings, problem = self._store.settings_or_defaults(RECALL_SEMANTIC)
        if problem:
            self._store.notify(f"{problem} Until then, search is by words only.")
        return settings[RECALL_SEMANTIC] and self._store.home.started

    @operation
    def embed(self) -> None:
        """With recall.semantic on, download the model if need be and embed the notes that wait. Part of reindex."""
        if self._uses_meaning():
            self._semantic.fill()

    @operation
    def consolidate(self, *, apply: bool = False, all_projects: bool = False) -> list[Duplicates]:
        """Groups of notes that say the same. With `apply`, one version with the newest's words replaces each."""
        from amem.recall import consolidation

        scope = filtering.where({"all_projects": all_projects}, self._projects, self._store.now(), ("active",))
        return consolidation.run(self._store, scope, apply=apply)

    @operation
    def search(self, query: str, *, limit: int = 10, **filters: Unpack[Filters]) -> list[Hit]:
        """Notes for a plain question, best first and archived ones last. A limit of 0 gives all."""
        from amem.knowledge.search.hits import search

        now = self._store.now()
        where = filtering.where(filters, self._projects, now, (*LIVE, "unreviewed", "archived"))
        where = filtering.one_per_forgotten_note(self._store.db(), where, filters)
        wanted = filtering.check_limit(limit)
        similarity = self._semantic.similarity(query, where) if self._uses_meaning() else None
        with Freshness.here(self._store.home, self._projects) as freshness:
            return search(self._store.db(), query, where, now, wanted, similarity, freshness)

    @operation
    def search_checkpoints(self, query: str, *, limit: int = 10, **filters: Unpack[Filters]) -> list[CheckpointHit]:
        """By their text, options, reasons and answers. A filter that only notes have excludes every question."""
        db, since, wanted = self._store.db(), filters.get("since"), filtering.check_limit(limit)
        space = self._projects.space_named(name) if (name := filters.get("space")) else None
        for_notes = any(value for name, value in filters.items() if name not in ("since", "all_projects", "space"))
        if for_notes or not summary.any_asked(db):
            return []
        from amem.recall import decision_hits

        keys = None if space or filters.get("all_projects") else self._projects.keys_here()
        start = dates.parse(since, self._store.now()) if since else None
        return decision_hits.search(self._store.db(), query, keys, start, wanted, space)

    @operation
    def search_all(self, query: str, *, limit: int = 10, **filters: Unpack[Filters]) -> list[Hit | CheckpointHit]:
        """Notes, then questions, since their scores do not compare. Questions displace at most a third of the notes."""
        notes = self.search(query, limit=limit, **filters)
        checkpoints = self.search_checkpoints(query, limit=limit, **filters)
        if limit:
            checkpoints = checkpoints[: max(limit - len(notes), limit // 3)]
            notes = notes[: limit - len(checkpoints)]
        return [*notes, *checkpoints]

    @operation
    def related(self, note: Note) -> list[Related]:
        """The few other notes and settled questions that bear on a note, first those that seem to conflict with it."""
        from amem.knowledge.notes import queries
        from amem.work.decisions.neighbours import Neighbours

        stored = queries.by_prefix(self._store.db(), note.id, self._store.now())
        if note.route or not (near := Neighbours(self._store, self._projects, note.project).of_note(stored)):
            return []
        from amem.work.decisions.related import Finder

        return Finder(self._store, self._projects, note.project).for_note(near)

    @operation
    def news(self, told: Collection[str] = ()) -> News:
        """This project's answers and changes of the last week, less those whose ids are in `told`."""
        keys = self._projects.keys_here()
        return news(self._store.db(), keys, self._store.now(), NEWS_BYTES, told)

    @operation
    def mode(self) -> str:
        """The section of the session's brief that holds the active profile's rules. Empty if it has none here."""
        from amem.recall.brief import preferences

        store, keys = self._store, self._projects.keys_here()
        budget = store.settings_or_defaults(BRIEF_BYTES)[0][BRIEF_BYTES]
        return preferences.mode_section(store.db(), keys, budget, store.now())

    def _refresh_sources(self) -> None:
        from amem.knowledge.exchange.refresh import refresh

        refresh(self._store, self._projects)

    def _sources(self) -> LiveSources:
        """For the agent that is asking, if one is."""
        from amem.knowledge.notes.live_sources import LiveSources

        store, projects = self._store, self._projects
        return LiveSources(store.home, lambda: (projects.repository, projects.keys_here()), store.env, store.actor)

    def _focus(self, intent: str = "", paths: Sequence[str] = ()) -> Focus:
        from amem.recall.brief import branch, cache
        from amem.recall.brief.ranking import Focus

        store, projects = self._store, self._projects
        if intent or paths or not store.home.started:
            return Focus(intent, [projects.anchor(path) for path in paths])
        folder = cache.folder(store.home, projects.checkout())
        return Focus(
            changed=branch.changed(store.db(), projects.keys_here(), projects.repository, store.env, folder).paths
        )

    @operation
    def brief(self, intent: str | None = None, *, paths: str | Sequence[str] = (), bytes: int | None = None) -> Brief:
        """What an agent should know here, ranked for an intent and the files at hand."""
        from amem.base.privacy import agent_frame
        from amem.knowledge.handoffs.queries import for_briefs
        from amem.recall.brief import assemble, cache, preferences, tasks
        from amem.recall.brief.model import Brief

        if bytes is not None and not BRIEF_BYTES.accepts(bytes):
            raise invalid(f"A brief cannot be {count(bytes, 'byte')}.", f"Give {BRIEF_BYTES.expects}.")
        filtering.check_labels(*several(paths))
        self._refresh_sources()
        project = self._projects.current()
        request = assemble.Request(
            project.keys if project else [],
            bytes or self._store.settings[BRIEF_BYTES],
            preferences.COMMAND_SHARE,
            self._focus(intent or "", several(paths)),
            [*sync_trouble(self._store).lines, *origin_changed(self._store, project)],
            cache.folder(self._store.home, self._projects.checkout()) if self._store.home.started else None,
            tasks.open_tasks(self._store, project.keys if project else []),
        )
        db, now = self._store.db(), self._store.now()
        with Freshness.here(self._store.home, self._projects) as freshness:
            live = preferences.live(db, request.project_keys, now)
            parts = assemble.gather(db, live, request, now, freshness, self._sources())
        handoffs = for_briefs(db, self._store.home, request.project_keys, now)
        branch = self._projects.branch() if handoffs else ""
        slot, curated, rule_ids, note_ids, was_cut, omitted = assemble.assemble(parts, now, handoffs.get(branch, ()))
        return Brief(agent_frame.framed(slot, curated), rule_ids, note_ids, bool(omitted) or was_cut, omitted)

    @operation
    def budget(self, intent: str | None = None) -> BriefBudget:
        """The session's brief or, for an intent, `brief`'s: where its bytes go, and what it leaves out."""
        from amem.recall.brief import budget, preferences
        from amem.recall.brief.ranking import Pool

        if intent:
            brief = self.brief(intent)
            text, shown = brief.text, [*brief.preferences, *brief.notes]
        else:
            session = self.session_start()
            text, shown = session.text, session.shown
        store, keys = self._store, self._projects.keys_here()
        with Freshness.here(store.home, self._projects) as freshness:
            db, now, sources = store.db(), store.now(), self._sources()
            live = [rule for rule in preferences.live(db, keys, now) if not sources.withholds(rule)]
            pool = Pool(db, keys, now, freshness, sources)
            left_out, omitted = budget.left_out(pool, self._focus(intent or ""), live, shown)
        is_off = not intent and self._projects.is_off()
        return budget.BriefBudget(text, store.settings[BRIEF_BYTES], budget.sections(text), left_out, omitted, is_off)

    @operation
    def fit_warning(self, note: Note) -> str | None:
        """Why a new preference will not be in the session brief, or which ones it pushes out."""
        from amem.recall.brief import lines, preferences

        if note.kind != "preference" or note.route or note.paths:
            return None
        if not lines.rule_text(note.text):
            return (
                f"This rule is over {lines.RULE_BYTES} bytes, so it will not fit in a brief. "
                f"Shorten it, or put its reason after a blank line: amem note edit {note.id[:SHORT_ID]}"
            )
        db, budget = self._store.db(), self._store.settings[BRIEF_BYTES]
        # A shared rule competes with the rules of every project.
        places = [note.project] if note.project else projects_with_preferences(db)
        advice = "Forget or shorten a preference, or raise the setting brief.bytes."
        pushed: dict[str, str] = {}
        for keys in [self._projects.describe(key).keys for key in places] or [[]]:
            live = preferences.live(db, keys, self._store.now(), note.profile)
            after = preferences.fill(live, budget, budget * preferences.SESSION_SHARE)
            before = preferences.fill(
                [rule for rule in live if rule.id != note.id], budget, budget * preferences.SESSION_SHARE
            )
            if any(rule.id == note.id for rule in after.dropped):
                return f"This rule will not fit in the session brief. {advice}"
            pushed.update((rule.id, rule.payload["text"]) for rule in after.dropped if rule in before.shown)
        if pushed:
            return f"This rule pushes {some_named([*pushed.items()])} out of the session brief. {advice}"
        return None

    @operation
    def session_start(self, host: str = "", *, pace: Pace = "usual") -> SessionStart:
        """The brief that the session-start hook serves here. Leaves it in the sidecars for next time."""
        from amem.recall.brief import prebuild

        start = prebuild.run(self._store, self._projects, pace=pace)
        return prebuild.run(self._store, self._projects, host, pace) if host and start.by_host else start

    @operation
    def read_sources(self, host: str = "") -> SessionStart:
        """Pick up what is new in this project's instruction files, and return the session's brief with it."""
        self._refresh_sources()
        return self.session_start(host, pace="hurried")

    @operation
    def remind(self, find: Finder, audience: Audience) -> Reminder:
        """For hooks whose warm path found the index behind the log. See amem.recall.reminders."""
        return find(self._store.db(), audience)

    @operation
    def has_left_its_file(self, id: str) -> bool:
        """Whether a note came from an instruction file that no longer holds its words."""
        from amem.knowledge.notes import queries

        return self._sources().has_left(queries.by_prefix(self._store.db(), id, self._store.now()))

    @operation
    def refresh(self, *, everywhere: bool = False, pace: Pace = "hurried") -> None:
        """Rebuild this project's sidecars, and with `everywhere` those of the projects that had the last sessions."""
        from amem.recall.brief import cache, prebuild

        store = self._store
        roots = cache.latest_roots(store.home, _MOST_PREBUILT) if everywhere else []
        others = [Projects(store, root) if root else Projects.nowhere(store) for root in roots]
        at_hand = [each for each, root in zip(others, roots, strict=True) if not root or os.path.isdir(root)]
        for projects in {each.key_here(): each for each in (*at_hand, self._projects)}.values():
            if prebuild.run(store, projects, pace=pace).by_host:
                for host in cache.known_hosts(store.home, projects.checkout()):
                    prebuild.run(store, projects, host, pace)
