"""`space move`: copying rows into a space, with their ids, and then withdrawing them from where they were.

A kill at any point leaves each row in one space or in both, and the same command finishes the move.
"""

from collections.abc import Callable, Iterator
from functools import cache

from amem.admin.spaces.model import MoveReport
from amem.admin.spaces.move_plan import LogRow, MovePlan
from amem.base.home import Space
from amem.knowledge.notes import chains, queries
from amem.knowledge.notes.rows import CANDIDATE, FORGET, NOTE
from amem.knowledge.notes.set_status import mark_notes
from amem.storage import floors, merging, purge, writer_id
from amem.storage.log import copies, listing, segments
from amem.storage.log.rowtypes import RowType
from amem.storage.spaces import tables
from amem.storage.spaces.placement import Placement
from amem.storage.spaces.tables import ADMIT, SPACES_SINCE, WITHDRAW, MovePayload
from amem.storage.store import Draft, Store
from amem.sync import auto, report
from amem.sync.model import Writer

_IDS_PER_ROW = 1000


def _is_before_spaces(writer: Writer) -> bool:
    try:
        return floors.is_older(writer.version or "0", SPACES_SINCE) and not writer.this_machine
    except ValueError:
        return True


class Move:
    def __init__(self, store: Store, target: Space, keys: list[str] | None = None, *, named: bool = False) -> None:
        """Of the target's projects, only those with `keys` move, if given.

        `personal` takes the projects that no pattern matches only where the user has `named` it.
        """
        self._store = store
        self._target = target
        self._keys = keys
        self._named = named

    def _wanted(self) -> Callable[[str], bool]:
        placement = Placement(self._store)
        space_of = placement.of_project if self._named else placement.matched
        return cache(lambda key: space_of(key) == self._target.name and (self._keys is None or key in self._keys))

    def _plans(self, sources: set[str] | None = None) -> list[MovePlan]:
        store, is_wanted = self._store, self._wanted()
        others = [space for space in store.home.spaces() if space.name != self._target.name]
        return [MovePlan(store, s, self._target, is_wanted) for s in others if sources is None or s.name in sources]

    def count(self) -> int:
        """How many rows wait to move. The log is read only where the index shows a reason to."""
        db, is_wanted, name = self._store.db(), self._wanted(), self._target.name
        sources = {space for space, key in tables.projects(db) if space != name and is_wanted(key)}
        withdrawn = cache(lambda space: tables.ever_withdrawn(db, space))
        sources |= {space for space, target in tables.crossings(db) if space != name and target in withdrawn(space)}
        return sum(len(plan.leaving) + len(plan.copied) for plan in self._plans(sources))

    def preview(self) -> MoveReport:
        return self._report(self._plans(), moved=False)

    def _report(self, plans: list[MovePlan], *, moved: bool) -> MoveReport:
        store = self._store
        giving = [plan for plan in plans if plan.leaving or plan.copied]
        leaving = [row for plan in giving for row in plan.leaving.values()]
        notes = [row for row in leaving if row.op in (NOTE.op, CANDIDATE.op)]
        writers = [writer for plan in giving for writer in report.of_space(store, plan.source).writers]
        return MoveReport(
            space=self._target.name,
            moved=moved,
            sources=[plan.source.name for plan in giving],
            projects=sorted({row.project for row in leaving if row.project}),
            rows=len(leaving) + sum(len(plan.copied) for plan in giving),
            notes=len(notes),
            shared_notes=sum("project" not in row.payload for row in notes),
            staying=[row_id for plan in plans for row_id in plan.staying_notes()],
            old_writers=[writer for writer in writers if writer.last_push and _is_before_spaces(writer)],
            only_here=not auto.remote_of(self._target, store.settings),
        )

    def apply(self) -> MoveReport:
        """Write the move. The caller then finishes the purge that this begins."""
        home = self._store.home
        with self._store.writing():
            merging.merge(self._store, [copy for space in home.spaces() for copy in copies.of_segments(home, space)])
            plans = self._plans()
            result = self._report(plans, moved=True)
            if self._forget({row_id for plan in plans for row_id in plan.cut_off()}):
                plans = self._plans()
            for plan in plans:
                self._copy(plan)
                self._withdraw(plan)
        return result

    def _forget(self, cut_off: set[str]) -> bool:
        """Forget the old versions that would be live again once what replaced them is in another space."""
        store, db = self._store, self._store.db()
        versions = queries.by_ids(db, sorted(chains.connected(db, cut_off)), store.now())
        hidden = [stored for stored in versions if stored.status in ("superseded", "forgotten")]
        mark_notes(store, FORGET, hidden)
        return bool(hidden)

    def _records(self, row_type: RowType[MovePayload], ids: list[str], space: Space) -> Iterator[Draft]:
        admissions = list(tables.rows_of(self._store.db(), ADMIT, space.name)) if row_type is WITHDRAW else []
        for start in range(0, len(ids), _IDS_PER_ROW):
            payload = MovePayload(rows=ids[start : start + _IDS_PER_ROW])
            named = set(payload["rows"])
            if seen := [row["id"] for row in admissions if not named.isdisjoint(row["payload"]["rows"])]:
                payload["seen"] = seen
            yield self._store.draft(row_type, payload, space=space.name)

    def _copy(self, plan: MovePlan) -> None:
        store, target = self._store, self._target
        arriving = [*plan.leaving.values(), *plan.copied.values()]
        # First, or a withdrawal from an earlier move would erase the copies.
        store.append(*self._records(ADMIT, [row.id for row in arriving if not row.is_local], target))
        by_folder: dict[str, list[LogRow]] = {}
        synced = listing.writer_folder(target, writer_id.writer(store.home))
        for row in arriving:
            if row.id not in plan.arrived:
                by_folder.setdefault(listing.local_folder(target) if plan.stays_local(row) else synced, []).append(row)
        for folder, added in by_folder.items():
            segments.append_to_folder(store.home, folder, [row.line for row in added])
            store.changed(synced=True, everywhere=True)

    def _withdraw(self, plan: MovePlan) -> None:
        store = self._store
        if not plan.leaving:
            return
        purge.mark_pending(store.home)
        store.append(
            *self._records(WITHDRAW, [row.id for row in plan.leaving.values() if not row.is_local], plan.source)
        )
        unmerged = [copy.name for copy in copies.of_segments(store.home, plan.source)]
        for segment in [*sorted({row.segment for row in plan.leaving.values() if row.is_local}), *unmerged]:
            segments.drop(store.home, segment, plan.leaving)
