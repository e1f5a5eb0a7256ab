"""The actions that change a note's status and leave its text alone: forget, restore, resolve and decay."""

from collections.abc import Sequence

from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.errors import RefusedError
from amem.knowledge.notes import chains, queries, rows, versions
from amem.knowledge.notes.changes import Writing, ineligible, short_id
from amem.knowledge.notes.model import LIVE, REVIEWED, Stored
from amem.knowledge.notes.note import Note
from amem.knowledge.notes.queries import Where
from amem.knowledge.notes.rows import MarkPayload, ResolvePayload
from amem.knowledge.notes.versions import CURRENT
from amem.storage.log.rowtypes import RowType

DECAY_DAYS = 90
_TARGETS_PER_ROW = 1000


class Marking(Writing):
    def _mark(self, row_type: RowType[MarkPayload], targets: Sequence[Stored], by: str = "") -> None:
        # A synced row says nothing of local notes, so a chain that was promoted takes one of each.
        for local in (False, True):
            if ids := [stored.id for stored in targets if stored.is_local == local]:
                payload = MarkPayload(targets=ids, seen=chains.seen(self._store.db(), ids, local=local))
                self._store.append(self._store.draft(row_type, payload, local=local, by=by))

    def forget(self, typed: str, *, whole_chain: bool) -> tuple[list[Note], list[Note]]:
        """The versions forgotten, and those that this brought back."""
        versions.named(self._store.db(), typed, self._now)
        with self._store.writing():
            db = self._store.db()
            named = versions.named(db, typed, self._now)
            ids = {named.id}
            if named.status in ("superseded", "accepted"):
                # An old id stands for the live version, and its own text must not come back in its place.
                ids |= chains.load(db, named.id).descendants(named.id)
            for stored in queries.by_ids(db, sorted(ids), self._now):
                if stored.status in CURRENT:
                    ids.update(equal.id for equal in versions.with_equals(db, stored, self._now))
            before = queries.by_ids(db, chains.load(db, *ids).versions, self._now)
            wanted = [stored for stored in before if whole_chain or stored.id in ids]
            targets = [stored for stored in wanted if stored.status not in ("forgotten", "duplicate", *REVIEWED)]
            self._mark(rows.FORGET, targets)
        superseded = [stored.id for stored in before if stored.status == "superseded"]
        released = [note for note in self._notes(superseded) if note.status in LIVE]
        return self._notes([stored.id for stored in targets]), released

    def restore(self, typed: str) -> Note:
        versions.named(self._store.db(), typed, self._now)
        with self._store.writing():
            stored = versions.current(self._store.db(), typed, self._now)
            if stored.status == "expired":
                raise ineligible(f"{short_id(stored)} has expired.", f"Keep it with `amem promote {short_id(stored)}`.")
            if stored.status in ("forgotten", "archived", "rejected"):
                self._mark(rows.RESTORE, [stored])
            else:
                self._store.notify(f"{short_id(stored)} is {stored.status}: there was nothing to restore.")
        return self._notes([stored.id])[0]

    def resolve(self, typed: str) -> Note:
        versions.named(self._store.db(), typed, self._now)
        with self._store.writing():
            db = self._store.db()
            kept = versions.named(db, typed, self._now)
            if kept.status != "disputed":
                raise RefusedError(
                    "not_disputed",
                    f"{short_id(kept)} is {kept.status}, not disputed.",
                    "`amem list --status disputed` shows the notes to choose between.",
                )
            chain = chains.load(db, kept.id)
            # `amem dispute` marks equals too, and those outside this chain are no rivals.
            keep = [kept.id, *(e.id for e in versions.with_equals(db, kept, self._now) if e.id not in chain.versions)]
            own_line = {kept.id, *chain.ancestors(kept.id)}
            # Whole branches go: forgetting only their tips would release the versions before them.
            rivals = set().union(*map(chain.descendants, own_line)) - own_line
            dropped = sorted(rival for rival in rivals if chain.status[rival] != "forgotten")
            seen = chains.seen(db, [*keep, *dropped], local=kept.is_local)
            payload = ResolvePayload(keep=keep, targets=dropped, seen=seen)
            self._store.append(self._store.draft(rows.RESOLVE, payload, local=kept.is_local))
        return self._notes([kept.id])[0]

    def decay(self, ids: Sequence[str], scope: Where, *, apply: bool) -> list[Note]:
        if not (apply and self._decayed(ids, scope)):
            return [stored.note() for stored in self._decayed(ids, scope)]
        with self._store.writing():
            due = self._decayed(ids, scope)
            for start in range(0, len(due), _TARGETS_PER_ROW):
                self._mark(rows.ARCHIVE, due[start : start + _TARGETS_PER_ROW], by=AUTOMATIC)
        return self._notes([stored.id for stored in due])

    def _decayed(self, ids: Sequence[str], scope: Where) -> list[Stored]:
        db, cutoff = self._store.db(), self._now - DECAY_DAYS * times.DAY
        if not ids:
            old = "n.status = 'active' AND n.kind != 'preference' AND n.expires IS NULL AND n.at <= ?"
            return queries.select(db, scope.also(old, cutoff), self._now)
        named = {stored.id: stored for stored in (versions.current(db, typed, self._now) for typed in ids)}
        for stored in named.values():
            if stored.payload["kind"] == "preference":
                raise ineligible(
                    f"{short_id(stored)} is a preference, and preferences never decay.",
                    f"To drop it, run `amem forget {short_id(stored)}`.",
                )
            if stored.status not in ("active", "archived") or stored.touched > cutoff:
                raise ineligible(
                    f"{short_id(stored)} is not an active note that went untouched for {DECAY_DAYS} days.",
                    "`amem decay` lists those that are; `amem forget` drops any note.",
                )
        return [stored for stored in named.values() if stored.status == "active"]
