"""Importing the instruction and memory files that amem goes on following.

Words that the user has reviewed are not queued again because their heading, their globs or the way that amem cuts the
file has changed. The same rule in two files is one note.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from amem.base import times
from amem.base.git.repository import Repository
from amem.knowledge.exchange.formats.source import Item
from amem.knowledge.exchange.import_files import EarlierImports, SourceImporter, content_digest, wording
from amem.knowledge.exchange.importer import PreparedNote
from amem.knowledge.exchange.model import ImportReport
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.instructions import head
from amem.knowledge.instructions.keys import INSTRUCTIONS, source_in, without_topic, words_key
from amem.knowledge.instructions.record import Record, offer_key
from amem.knowledge.instructions.wording import limits
from amem.knowledge.notes import origins, rows, versions
from amem.knowledge.notes.live_sources import LiveSources, source_of
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.storage import purge
from amem.storage.store import Store

FORMATS = ("instructions", "claude-memory", "codex-memory")


class Refresh(NamedTuple):
    """Marks an import that nobody asked for. Checkouts and machines differ, so it must not undo what another did."""

    # Whether a file has changed in this checkout, and is not merely being read here for the first time.
    saw_change: bool


def _core_key(payload: Mapping[str, Any]) -> str:
    title = payload.get("title", "")
    return words_key(payload["text"] if limits(title) else without_topic(payload["text"], title))


def _look(payload: Mapping[str, Any]) -> tuple[object, ...]:
    """What an agent is shown of a note. Where lines break does not matter, but where its head ends does."""
    return payload["text"].partition("\n\n")[0].split(), payload.get("title"), payload.get("paths")


class _KnownWords:
    """The latest note or candidate for each text that has been imported into a project, from any followed file."""

    def __init__(self, imports: list[EarlierImports]) -> None:
        self.by_text: dict[str, list[StoredNote]] = defaultdict(list)
        self.by_core: dict[str, list[StoredNote]] = defaultdict(list)
        for earlier in imports:
            for all in earlier.by_origin.values():
                # After a review that reworded it, the file's own words are in the candidate.
                if words := next(filter(source_of, reversed(all)), None):
                    self.by_text[words_key(words.payload["text"])].append(all[-1])
                    self.by_core[_core_key(words.payload)].append(all[-1])


class RuleImporter(SourceImporter):
    def __init__(
        self, store: Store, locator: SourceLocator, report: ImportReport, refresh: Refresh | None = None
    ) -> None:
        super().__init__(store, locator, report)
        self._refresh = refresh
        self._known: dict[str | None, _KnownWords] = {}
        self._groups_of: dict[tuple[object, ...], set[str]] = defaultdict(set)
        self._replaced_ids: set[str] = set()
        self._offers: dict[tuple[str, str], tuple[str | None, list[str]]] = {}

    @cached_property
    def _record(self) -> Record:
        return Record(self._store.home)

    @cached_property
    def _live(self) -> LiveSources:
        here = self._locator.here
        keys = versions.project_family(self._db, here) if here else []
        return LiveSources(self._store.home, lambda: (self._locator.repository, keys), self._store.env, "")

    def import_items(self, format: str, items: list[Item]) -> None:
        # A rule that a file repeats, or a file that two others import, counts once.
        distinct: dict[object, Item] = {}
        for item in items:
            fields = item.fields
            distinct.setdefault((fields["origin"], fields["project"]) if isinstance(fields, dict) else id(item), item)
        self._report.skipped += len(items) - len(distinct)
        super().import_items(format, [*distinct.values()])
        if self._offers and not self._report.dry_run:
            with self._store.writing():
                record = Record(self._store.home)
                for (project, source), (path, offered) in self._offers.items():
                    record.add(project, source, path, offered)
                record.save()

    def _known_in(self, project: str | None) -> _KnownWords:
        if project not in self._known:
            now = self._store.now()
            others = [
                EarlierImports(self._db, each, project, now, self._undone) for each in FORMATS if each != self._format
            ]
            self._known[project] = _KnownWords([self._earlier_in(project), *others])
        return self._known[project]

    def _row_to_write(self, item: Item, prepared: PreparedNote) -> PreparedNote | None:
        payload: Any = prepared.payload
        origin, project = payload["origin"], payload.get("project")
        if not (source := source_in(origin)) or origin in self._purged_origins:
            return super()._row_to_write(item, prepared)
        self._note_offer(item, source, payload)
        earlier = self._earlier_in(project)
        own = earlier.by_origin.get(origin, [])
        is_returning = any(content_digest(stored) == payload["digest"] for stored in own)
        may_return = not self._refresh or self._refresh.saw_change
        is_copy = self._repeats_this_import(item, payload)
        if own and earlier.last_import(own[-1]).payload["origin"] == origin:
            latest = own[-1]
            if is_returning and not may_return:
                return None
            if item.group or any(cut.text == latest.payload["text"] for cut in item.earlier_cuts):
                is_same = _look(latest.payload) == _look(payload) or content_digest(latest) == payload["digest"]
                return None if is_same else self._carry(prepared, [latest])
        elif (may_return or not own) and (forms := self._earlier_forms(item, payload)):
            return None if is_copy else self._carry(prepared, forms)
        elif own and self._refresh:
            # This checkout is behind, or on another branch. Each version is served where its words are.
            return self._carry(prepared, own[-1:])
        elif not own:
            if is_copy or self._is_elsewhere(item, payload) or self._may_have_been_purged(item, source, payload):
                return None
            earlier.wordings.discard(wording(payload))  # whatever else has these words no longer stands for them
        return super()._row_to_write(item, prepared)

    def _edited_into(self, item: Item, earlier: EarlierImports, text: str) -> StoredNote | None:
        """A note that another file still holds is not replaced by this file's edit of it."""
        before = super()._edited_into(item, earlier, text)
        if before and (before.id in self._replaced_ids or self._live.is_repeated(before)):
            return None
        self._replaced_ids.update([before.id] if before else ())
        return before

    def _note_offer(self, item: Item, source: str, payload: Mapping[str, Any]) -> None:
        key, path = (payload.get("project", ""), source), item.source.path
        if key not in self._offers:
            is_in_checkout = source.startswith(INSTRUCTIONS) and key[0] and Repository.find(str(path.parent))
            self._offers[key] = None if is_in_checkout else str(path), []
        self._offers[key][1].append(offer_key(item.core or payload["text"]))

    def _repeats_this_import(self, item: Item, payload: Mapping[str, Any]) -> bool:
        """Whether an earlier item had these words or, in another file, this rule under another topic."""
        place = payload.get("project"), *payload.get("paths", ())
        same_text = self._groups_of["text", words_key(payload["text"]), *place]
        same_core = self._groups_of["core", words_key(item.core or payload["text"]), *place]
        is_copy = bool(same_text or same_core - {item.group})
        for groups in () if is_copy else (same_text, same_core):
            groups.add(item.group)
        return is_copy

    def _alike(self, item: Item, payload: Mapping[str, Any], project: str | None) -> list[StoredNote]:
        """The notes with this item's words. In its own file, the same words under another topic are another rule."""
        known = self._known_in(project)
        by_core = known.by_core.get(words_key(item.core or payload["text"]), ())
        others = (stored for stored in by_core if stored.payload.get("ref") != payload["ref"])
        found = (*known.by_text.get(words_key(payload["text"]), ()), *others)
        return [stored for stored in found if stored.payload.get("paths") == payload.get("paths")]

    def _is_elsewhere(self, item: Item, payload: Mapping[str, Any]) -> bool:
        """Whether another note stands for these words, or the user has edited them or turned them down."""
        project = payload.get("project")
        for stored in self._alike(item, payload, project):
            if self._earlier_in(project).last_import(stored) is stored:
                is_standing = stored.status in (*LIVE, "unreviewed")
                if not (is_standing and self._live.has_left(stored)):
                    return True
        shared = self._alike(item, payload, None) if project else ()
        return any(stored.status in LIVE and not self._live.has_left(stored) for stored in shared)

    def _may_have_been_purged(self, item: Item, source: str, payload: Mapping[str, Any]) -> bool:
        """Whether a refresh must leave this item alone, since it is not new to the file and yet no note has it."""
        project = payload.get("project")
        if not self._refresh or self._alike(item, payload, project) or (project and self._alike(item, payload, None)):
            return False
        if not (purged_at := purge.last_clock(self._db)):
            return False
        family = versions.project_family(self._db, project)
        followed = [each for each in origins.followed(self._db, family) if each.is_shared == (not project)]
        # The rule may have moved here from another file.
        offered = [self._record.offered(family, each) for each in {source, *(each.source for each in followed)}]
        if any(offer_key(item.core or payload["text"]) in keys for keys in offered if keys):
            return True
        unrecorded = (each for each in followed if self._record.offered(family, each.source) is None)
        return any(each.first < purged_at for each in unrecorded)

    def _earlier_forms(self, item: Item, payload: Mapping[str, Any]) -> list[StoredNote]:
        """The notes that hold this item's words under another topic, or cut as amem 0.1.0 cut them."""
        project = payload.get("project")
        known, earlier = self._known_in(project), self._earlier_in(project)

        def is_gone(stored: StoredNote) -> bool:
            return stored.payload["origin"] not in self._present and stored.payload["origin"].startswith(item.group)

        moved = filter(is_gone, known.by_core.get(words_key(item.core or payload["text"]), ()))
        if found := [s for s in moved if earlier.last_import(s) is s and s.id not in self._replaced_ids]:
            return found[-1:]
        pieces = [(cut, known.by_text.get(words_key(cut.text), [])) for cut in item.earlier_cuts]
        if not all(notes for _, notes in pieces):
            return []
        return [
            stored
            for cut, notes in pieces
            for stored in notes
            if stored.payload.get("title", "") == cut.title
            and stored.payload["origin"] not in self._present
            and (is_gone(stored) or self._is_other_files_cut(stored, payload))
        ]

    def _is_other_files_cut(self, stored: StoredNote, payload: Mapping[str, Any]) -> bool:
        is_free = stored.id not in self._replaced_ids and stored.status != "superseded"
        return is_free and stored.payload.get("paths") == payload.get("paths")

    def _carry(self, prepared: PreparedNote, forms: list[StoredNote]) -> PreparedNote | None:
        """Give an item the standing of the notes that held its words, and replace those."""
        payload: Any = prepared.payload
        earlier = self._earlier_in(payload.get("project"))
        forms = [*{stored.id: stored for stored in forms if source_of(stored)}.values()]
        waiting = [stored for stored in forms if stored.status == "unreviewed"]
        kept = [s for s in forms if s.status in LIVE or (not s.is_candidate and earlier.last_import(s) is not s)]
        if not (kept or waiting):
            return None  # the user turned them down, or has their own version
        replaced = [s for s in (*kept, *waiting) if s.status != "superseded" and s.id not in self._replaced_ids]
        self._replaced_ids.update(stored.id for stored in replaced)
        self._make_digest_new(payload, earlier)
        accepted = [stored for stored in kept if stored.payload["kind"] == "preference"]
        model = (accepted or kept or waiting)[0]
        at, by = times.seconds_of(model.row["at"]), model.row["by"]
        if waiting and not accepted and payload["kind"] == "preference":
            names = (i for s in replaced for i in (s.payload.get("would_supersede", ()) if s in waiting else [s.id]))
            links = {"from": [s.id for s in replaced if s in waiting], "would_supersede": [*names]}
            payload.update({field: ids for field, ids in links.items() if ids})
            self._report.queued += 1
            return prepared._replace(draft=self._store.draft(rows.CANDIDATE, payload, at=at, by=by))
        if accepted:
            text = head.with_head(payload["text"])
            # Steps that are too long for a brief's preferences are of more use as a note.
            if payload["kind"] == "preference" or len(forms) == 1 or head.fits(text):
                payload.update(kind="preference", text=text, reviewed=True)
        elif kept:
            payload["kind"] = model.payload["kind"]
        versions.link(self._db, payload, replaced)
        self._report.imported += 1
        self._report.updated += bool(replaced)
        return prepared._replace(draft=self._store.draft(rows.NOTE, payload, at=at, by=by))
