"""What purging a note erases."""

import orjson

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
    while fresh:
        linked = chains.connected(db, fresh) - ids
        ids |= linked
        fresh = {each for pair in across if pair & linked for each in pair}
        for stored in queries.by_ids(db, linked, now):
            family = versions.project_family(db, stored.payload.get("project"))
            fresh.update(equal.id for equal in queries.equals(db, stored.key, family, now, (*STATUSES, *REVIEWED)))
            proposed = NoteWhere().proposed_as(rows.wording_key(stored.payload["text"]))
            fresh.update(candidate.id for candidate in queries.select(db, proposed, now))
        fresh -= ids
    return ids


def _name_other_notes(store: Store, purged: set[str], texts: list[str]) -> None:
    """Tell the user of notes with a purged text but another kind, project or tier. Those are not purged."""
    found: set[str] = set()
    for text in texts:
        holding = queries.select(store.db(), NoteWhere().mentioning(orjson.dumps(text).decode()), store.now())
        found.update(other.id for other in holding if other.payload["text"] == text)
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
