"""What purging a note erases."""

import json
from functools import cache, partial

from amem.base.privacy.display import SHORT_ID, count
from amem.errors import NotFoundError
from amem.knowledge.notes import chains, queries, rows, versions
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.vocabulary import REVIEWED, STATUSES
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.spaces import tables as spaces
from amem.storage.store import Store


def _links_across_spaces(store: Store) -> list[set[str]]:
    """Each note that was taken out of a space, paired with a version that it left there.

    Taking it out forgets those. A note that merely names a live one of another space must not draw it into a purge.
    """
    db, now = store.db(), store.now()
    named = spaces.crossing_rows(db)
    status = {stored.id: stored.status for stored in queries.by_ids(db, {each for pair in named for each in pair}, now)}
    return [{row_id, target} for row_id, target in named if row_id in status and status.get(target) == "forgotten"]


def _versions(store: Store, row_id: str) -> set[str]:
    """Return every row that holds the note's text: its chain, separately added equals, and candidates worded alike."""
    db, now = store.db(), store.now()
    ids: set[str] = set()
    fresh, across = {row_id}, _links_across_spaces(store)
    family = cache(partial(versions.project_family, db))
    while fresh:
        linked = chains.connected(db, fresh) - ids
        ids |= linked
        fresh = {each for pair in across if pair & linked for each in pair}
        notes = queries.by_ids(db, linked, now)
        for key, project in {(stored.key, stored.payload.get("project")) for stored in notes}:
            fresh.update(equal.id for equal in queries.equals(db, key, family(project), now, (*STATUSES, *REVIEWED)))
        for wording in {rows.wording_key(stored.payload["text"]) for stored in notes}:
            fresh.update(candidate.id for candidate in queries.select(db, NoteWhere().proposed_as(wording), now))
        fresh -= ids
    return ids


def _name_other_notes(store: Store, purged: set[str], texts: list[str]) -> None:
    """Tell the user of notes with a purged text but another kind, project or tier. Those are not purged."""
    holding = """SELECT id FROM notes CROSS JOIN rows USING (seq)
        WHERE json_extract(CAST(line AS TEXT), '$.payload.text') IN (SELECT value FROM json_each(?))"""
    found = {row_id for (row_id,) in store.db().execute(holding, (json.dumps(texts, ensure_ascii=False),))}
    if others := sorted(found - purged):
        shown = ", ".join(row_id[:SHORT_ID] for row_id in others[:10])
        store.notify(f"The same text is still in {count(len(others), 'other note')}. Run `amem purge ID` for: {shown}")


def find(store: Store, typed: str) -> Purge | None:
    db, now = store.db(), store.now()
    try:
        mark = row_named(db, rows.ATTACHED, typed)
        ids = _versions(store, mark["id"] if mark else queries.any_row_id(db, typed, now))
    except NotFoundError as error:
        if error.code == "not_found":
            return None
        raise
    texts = sorted({stored.payload["text"] for stored in queries.by_ids(db, ids, now)})
    shown = ", ".join(sorted(row_id[:SHORT_ID] for row_id in ids)[:10])
    return Purge(
        ids,
        f"{count(len(ids), 'version')} ({shown}) on all your machines",
        "To only hide it, use `amem forget`.",
        texts,
        lambda: _name_other_notes(store, ids, texts),
    )


RULE = PurgeRule((rows.NOTE, rows.CANDIDATE, rows.CONFIRM, rows.DISPUTE), find, late_rows=chains.connected)
