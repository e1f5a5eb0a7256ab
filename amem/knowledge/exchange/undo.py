"""Taking an import back.

Each row of an import names it in `batch`. Undoing forgets those rows, which releases what they replaced. The mark says
`undone`, so an import on purpose does not take it for the user's verdict on the words. A refresh does.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path

from amem.base import times
from amem.errors import NotFoundError
from amem.knowledge.exchange.model import UndoReport
from amem.knowledge.instructions.keys import short_hash, source_in
from amem.knowledge.notes import chains, origins, queries, rows, versions
from amem.knowledge.notes.fold import Chain
from amem.knowledge.notes.live_sources import was_reworded_in_review
from amem.knowledge.notes.set_status import mark_notes
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.storage.store import Store
from amem.storage.writer_id import writer_here

_STANDING = (*versions.CURRENT, "unreviewed", "expired")


def batch_prefix(path: Path) -> str:
    return f"{short_hash(str(path))[:8]}."


def new_batch(path: Path) -> str:
    """A name for one import. Its start tells the file, even after that is deleted."""
    return batch_prefix(path) + os.urandom(4).hex()


def _source(stored: StoredNote) -> tuple[str | None, str | None]:
    return source_in(stored.payload["origin"]), stored.payload.get("project")


class _Plan:
    """What undoing these imported rows would forget, and the later versions that it must leave."""

    def __init__(self, db: sqlite3.Connection, imported: Iterable[StoredNote], now: float) -> None:
        own: dict[str, StoredNote] = {}
        copies: list[StoredNote] = []
        for each in imported:
            stored = versions.named(db, each.id, now) if each.status == "duplicate" else each
            # The original of a copy came by sync, and not by this import.
            if stored.id != each.payload.get("copy_of") and not was_reworded_in_review(stored.payload):
                own[stored.id] = stored
                copies += [each] * (each is not stored)
        self.at = min((stored.row["clock"] for stored in own.values()), default=0)
        self.targets: list[StoredNote] = []
        self.kept: dict[str, StoredNote] = {}
        self.replaced: list[str] = []
        for chain in chains.Loader(db).each(own):
            others = {i for i, status in chain.status.items() if i not in own and status in _STANDING}
            for stored in (own[i] for i in chain.versions if i in own):
                later = chain.descendants(stored.id)
                if edits := others & later:
                    self.kept.update((edit.id, edit) for edit in queries.by_ids(db, sorted(edits), now))
                elif any(chain.status.get(i) in _STANDING for i in (stored.id, *later)):
                    self.targets += [stored] * (stored.status != "forgotten")
            self.replaced += _released(chain, {stored.id for stored in self.targets[-len(chain.versions) :]})
        # A copy is marked too, or it would pass for an import that still stands.
        taken = {stored.id for stored in self.targets}
        self.targets += [copy for copy in copies if versions.named(db, copy.id, now).id in taken]


def _released(chain: Chain, targets: set[str]) -> list[str]:
    """The superseded versions that nothing else supersedes once the targets are forgotten."""
    left = {i for i, status in chain.status.items() if status in (*_STANDING, "superseded") and i not in targets}
    return sorted((left & chain.ancestors(*targets)) - chain.ancestors(*left))


class Undoing:
    def __init__(self, store: Store) -> None:
        self._store = store

    def _with_refreshes(self, batch: list[StoredNote]) -> list[StoredNote]:
        """Add what amem has read from the same files by itself since then."""
        db, now = self._store.db(), self._store.now()
        sources, start = {_source(stored) for stored in batch}, batch[0].row["clock"]
        later = origins.from_live_sources(db, queries.NoteWhere().written_after(start), now)
        added = {stored.id: stored for stored in batch}
        for stored in later:
            payload = stored.payload
            # A rule that was queued before this import, and only accepted after it, is not its own.
            is_older = "from" in payload and "reviewed" in payload and added.keys().isdisjoint(payload["from"])
            if "batch" not in payload and _source(stored) in sources and not is_older:
                added[stored.id] = stored
        return [*added.values()]

    def of_last_import(self) -> _Plan:
        db, now = self._store.db(), self._store.now()
        undone = origins.undone(db)
        for name in origins.batches(db, writer_here(self._store.home)):
            batch = origins.in_batch(db, name, now)
            plan = _Plan(db, self._with_refreshes(batch), now)
            if plan.targets or not (undone & {stored.id for stored in batch} or all(map(_is_gone, batch))):
                return plan
        hint = "For an import on another machine, or by amem 0.1.0, name its file: amem import --undo PATH"
        raise NotFoundError("not_found", "This machine has no import left to take back.", hint)

    def of_file(self, path: Path, name: str, by_content: list[StoredNote]) -> _Plan:
        """The file's last import that has anything left. Rows that name no import count as one, the earliest."""
        db, now = self._store.db(), self._store.now()
        found = {stored.id: stored for stored in (*origins.in_batch(db, batch_prefix(path), now), *by_content)}
        batches: dict[str, list[StoredNote]] = {}
        for stored in sorted(found.values(), key=lambda stored: stored.row["clock"]):
            batches.setdefault(stored.payload.get("batch", ""), []).append(stored)
        unnamed = batches.pop("", [])
        plan = _Plan(db, [], now)
        for batch in (*map(self._with_refreshes, reversed(batches.values())), *filter(None, [unnamed])):
            if (plan := _Plan(db, batch, now)).targets:
                break
        if not (plan.targets or plan.kept):
            hint = "Run this where you imported it. Without a path, --undo takes back the last import."
            raise NotFoundError("not_found", f"Nothing that was imported from {name} is left.", hint)
        return plan

    def run(self, find: Callable[[], _Plan], *, dry_run: bool) -> UndoReport:
        store = self._store
        plan = find()  # it may fail, which must not make a home
        if plan.targets and not dry_run:
            with store.writing():
                plan = find()
                mark_notes(store, rows.FORGET, plan.targets, undone=True)
        taken = [stored for stored in plan.targets if stored.status in _STANDING]
        return UndoReport(
            imported_at=times.stamp(min(plan.at / 1000, store.now())),
            forgotten=[stored.note() for stored in taken if not stored.is_candidate],
            unqueued=[stored.note() for stored in taken if stored.is_candidate],
            restored=[stored.note() for stored in queries.by_ids(store.db(), plan.replaced, store.now())],
            kept=[stored.note() for stored in plan.kept.values()],
            dry_run=dry_run,
        )


def _is_gone(stored: StoredNote) -> bool:
    return stored.status in ("forgotten", "rejected", "duplicate")


def abandoned_sources(db: sqlite3.Connection, project_keys: list[str], now: float) -> set[tuple[str | None, bool]]:
    """The followed files whose import was taken back whole, each with whether it is shared. No refresh reads them."""
    if not (undone := origins.undone(db)):
        return set()
    left: dict[bool, set[tuple[str | None, bool]]] = {True: set(), False: set()}
    for stored in origins.from_live_sources(db, queries.visible_from(project_keys), now):
        is_standing = stored.status in (*LIVE, "unreviewed") and not was_reworded_in_review(stored.payload)
        if stored.id in undone or is_standing:
            left[stored.id in undone].add((_source(stored)[0], "project" not in stored.payload))
    return left[True] - left[False]
