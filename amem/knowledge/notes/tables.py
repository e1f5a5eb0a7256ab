"""How rows about notes are indexed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from amem.base import times
from amem.knowledge.instructions.keys import source_in
from amem.knowledge.notes import rows
from amem.knowledge.notes.rows import equality_key, number
from amem.knowledge.notes.vocabulary import SHORT_TIER_DAYS
from amem.storage.index.projection import LEAVING, NeedsRebuildError, Projection
from amem.storage.index.terms import TOKENIZER, searchable
from amem.storage.log.rowtypes import LINK_FIELDS, ids_in

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_COUNT = """INSERT INTO note_counts VALUES ({})
    ON CONFLICT (project, status, kind) DO UPDATE SET number = number + excluded.number"""
_TABLES = (
    # Narrow on purpose, for fast filters and counts; the text is in rows.line. `project` is empty for
    # shared notes, `at` is when the note was last touched, and only short-tier notes have `expires`.
    """CREATE TABLE notes(
        seq INTEGER PRIMARY KEY, kind TEXT, project TEXT, status TEXT, at INT, clock INT, expires INT,
        key INT, origin INT, digest INT, session INT, confirmation INT)""",
    # Maintained so that a brief can say how many notes it left out without counting them.
    "CREATE TABLE note_counts(project TEXT, status TEXT, kind TEXT, number INT, PRIMARY KEY (project, status, kind))",
    f"""CREATE TRIGGER note_recount AFTER UPDATE OF status ON notes WHEN old.status != new.status BEGIN
        {_COUNT.format("old.project, old.status, old.kind, -1")};
        {_COUNT.format("new.project, new.status, new.kind, 1")};
    END""",
    "CREATE TABLE note_links(seq INT, src TEXT, dst TEXT)",
    "CREATE TABLE note_marks(seq INT, target TEXT)",
    "CREATE TABLE note_paths(seq INT, path TEXT, is_glob INT)",
    "CREATE TABLE note_candidates(seq INTEGER PRIMARY KEY, wording INT)",
    # The notes that a candidate would supersede. A proposed preference has no say until the user has reviewed it.
    "CREATE TABLE note_corrections(seq INT, target TEXT)",
    "CREATE TABLE note_causes(seq INT, because TEXT)",
    "CREATE TABLE note_routes(seq INTEGER PRIMARY KEY)",
    "CREATE TABLE note_profiles(seq INTEGER PRIMARY KEY, profile TEXT)",
    "CREATE TABLE note_tags(seq INT, tag TEXT)",
    "CREATE TABLE note_signatures(seq INTEGER PRIMARY KEY, signature TEXT)",
    "CREATE TABLE note_following(seq INTEGER PRIMARY KEY)",
    "CREATE TABLE note_learned(seq INTEGER PRIMARY KEY)",
    # The instruction files that notes came from: when each writer first imported one, and last replaced a note of it.
    """CREATE TABLE note_sources(project TEXT, source TEXT, writer TEXT, first INT, revised INT,
        PRIMARY KEY (project, source, writer)) WITHOUT ROWID""",
    f"""CREATE VIRTUAL TABLE note_words USING fts5(title, body, labels, content='', tokenize="{TOKENIZER}")""",
    "INSERT INTO note_words(note_words, rank) VALUES ('hashsize', 4000000)",
    "INSERT INTO note_words(note_words, rank) VALUES ('automerge', 8)",
)
_INDEXES = (
    "CREATE INDEX notes_by_project ON notes(project, status, kind, at, clock, expires)",
    "CREATE INDEX notes_expiring ON notes(expires) WHERE expires IS NOT NULL",
    "CREATE INDEX notes_by_key ON notes(key)",
    "CREATE INDEX notes_by_origin ON notes(origin, digest) WHERE origin IS NOT NULL",
    "CREATE INDEX notes_by_session ON notes(session, clock) WHERE session IS NOT NULL",
    "CREATE INDEX note_links_by_src ON note_links(src)",
    "CREATE INDEX note_links_by_dst ON note_links(dst)",
    "CREATE INDEX note_links_by_seq ON note_links(seq)",
    "CREATE INDEX note_marks_by_target ON note_marks(target)",
    "CREATE INDEX note_marks_by_seq ON note_marks(seq)",
    "CREATE INDEX note_paths_by_path ON note_paths(path, seq)",
    "CREATE INDEX note_paths_globbing ON note_paths(path, seq) WHERE is_glob",
    "CREATE INDEX note_candidates_by_wording ON note_candidates(wording)",
    "CREATE INDEX note_causes_by_cause ON note_causes(because)",
    "CREATE INDEX note_signatures_by_signature ON note_signatures(signature)",
    "CREATE INDEX note_tags_by_tag ON note_tags(tag, seq)",
)
# Zero stands for NULL, because sqlite3 binds None several times more slowly than a number.
_INSERT_NOTE = """INSERT INTO notes
    VALUES (?, ?, ?, 'active', ?, ?, nullif(?, 0), ?, nullif(?, 0), ?, nullif(?, 0), NULL)"""
_INSERT_SOURCE = """INSERT INTO note_sources VALUES (?, ?, ?, ?, ?) ON CONFLICT (project, source, writer)
    DO UPDATE SET first = min(first, excluded.first), revised = max(revised, excluded.revised)"""
_LINKING = frozenset({*LINK_FIELDS, "copy_of"})


def _link(db: sqlite3.Connection, seq: int, row_id: str, others: list[str]) -> None:
    db.executemany("INSERT INTO note_links VALUES (?, ?, ?)", [(seq, row_id, other) for other in others])


def _mark(db: sqlite3.Connection, seq: int, targets: list[str]) -> None:
    db.executemany("INSERT INTO note_marks VALUES (?, ?)", [(seq, target) for target in targets])


def index_marks(db: sqlite3.Connection, seq: int, targets: list[str]) -> None:
    """Index another package's row as a mark on these notes. Its projection must then call this one's `settle`."""
    _mark(db, seq, targets)


def _words(seq: int, payload: dict[str, Any]) -> tuple[int, str, str, str]:
    """A note's row in `note_words`. That table keeps no text, so deleting the row takes these same values."""
    labels = ""
    for label in (*payload.get("paths", ()), *payload.get("tags", ())):
        labels += f"{label} "
    if "topic" in payload:
        labels += payload["topic"]
    if "profile" in payload and payload["kind"] == "preference":
        labels += f" {payload['profile']}"
    title = payload.get("title", "")
    return seq, title and searchable(title), searchable(payload["text"]), labels and searchable(labels)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    notes, words = [], []
    paths: list[tuple[int, str, int]] = []
    tags: list[tuple[int, str]] = []
    for seq, row, at in entries:
        payload = row["payload"]
        if row["op"] == rows.CANDIDATE.op:
            db.execute("INSERT INTO note_candidates VALUES (?, ?)", (seq, rows.wording_key(payload["text"])))
            corrected = payload.get("would_supersede", ()) if payload["kind"] != "preference" else ()
            db.executemany("INSERT INTO note_corrections VALUES (?, ?)", [(seq, target) for target in corrected])
        elif row["op"] != rows.NOTE.op:
            kept = payload["keep"] if row["op"] == rows.RESOLVE.op else []
            _mark(db, seq, payload["targets"] + kept)
            if row["op"] in rows.ATTACHED:
                _link(db, seq, row["id"], payload["targets"])
            continue
        project = payload.get("project", "")
        origin, digest = rows.source_key(payload) if "origin" in payload else (0, 0)
        if origin and (source := source_in(payload["origin"])):
            writer = "" if "copy_of" in payload else row["writer"]
            db.execute("INSERT INTO note_following VALUES (?)", (seq,))
            revised = row["clock"] if "supersedes" in payload else 0
            db.execute(_INSERT_SOURCE, (project, source, writer, row["clock"], revised))
        notes.append((
            seq, payload["kind"], project, at, row["clock"],
            at + SHORT_TIER_DAYS * times.DAY if payload["tier"] == "short" else 0,
            equality_key(payload), origin, digest,
            number(f"{project} {payload['session']}") if "session" in payload else 0,
        ))  # fmt: skip
        for path in payload.get("paths", ()):
            paths.append((seq, path, int("*" in path or "?" in path)))
        for tag in payload.get("tags", ()):
            tags.append((seq, tag.casefold()))
        if "profile" in payload and payload["kind"] == "preference":
            db.execute("INSERT INTO note_profiles VALUES (?, ?)", (seq, payload["profile"]))
        words.append(_words(seq, payload))
        if "topic" in payload and "route" in payload and payload["kind"] == "preference":
            db.execute("INSERT INTO note_routes VALUES (?)", (seq,))
        if "learned" in payload and "signature" in payload["learned"]:
            db.execute("INSERT INTO note_signatures VALUES (?, ?)", (seq, payload["learned"]["signature"]))
        if "learned" in payload:
            db.execute("INSERT INTO note_learned VALUES (?)", (seq,))
        if "because" in payload:
            db.execute("INSERT INTO note_causes VALUES (?, ?)", (seq, payload["because"]))
        if not _LINKING.isdisjoint(payload):
            _link(db, seq, row["id"], ids_in(payload, *_LINKING))
    db.executemany(_INSERT_NOTE, notes)
    counts = Counter((note[2], note[1]) for note in notes)
    db.executemany(_COUNT.format("?, 'active', ?, ?"), [(*group, added) for group, added in counts.items()])
    db.executemany("INSERT INTO note_words(rowid, title, body, labels) VALUES (?, ?, ?, ?)", words)
    db.executemany("INSERT INTO note_paths VALUES (?, ?, ?)", paths)
    db.executemany("INSERT INTO note_tags VALUES (?, ?)", tags)


def _adopt(db: sqlite3.Connection, seq: int, row_id: str, payload: dict[str, Any]) -> None:
    """Index the links of a row that this amem cannot read, so that what it supersedes or has seen stays that way."""
    _link(db, seq, row_id, ids_in(payload, *LINK_FIELDS))
    _mark(db, seq, ids_in(payload, "targets"))


def _settle(db: sqlite3.Connection, first_seq: int) -> None:
    """Compute the statuses that new rows affect.

    Notes are inserted as active, so only candidates and chains with a link or a mark need the fold.
    """
    # Two imports of one source are linked as copies. Few homes have any, and a rebuild can tell that at once.
    repeated = "SELECT 1 FROM notes WHERE origin IS NOT NULL GROUP BY origin, digest HAVING count(*) > 1"
    if first_seq > 1 or db.execute(repeated).fetchone():
        db.execute(
            """INSERT INTO note_links
        SELECT n.seq, (SELECT id FROM rows WHERE seq = n.seq), (SELECT id FROM rows WHERE seq = o.seq)
        FROM notes n CROSS JOIN notes o INDEXED BY notes_by_origin
        WHERE n.seq >= ? AND o.origin = n.origin AND o.digest = n.digest AND o.seq < n.seq
            AND o.project = n.project""",
            (first_seq,),
        )
    changed = """SELECT src FROM note_links WHERE seq >= ?1 UNION SELECT target FROM note_marks WHERE seq >= ?1
        UNION SELECT target FROM purged WHERE seq >= ?1
        UNION SELECT id FROM note_candidates CROSS JOIN rows USING (seq) WHERE seq >= ?1"""
    if first_seq > 1:  # a note may arrive after the rows that name it
        changed += """ UNION SELECT id FROM rows r WHERE seq >= ?1 AND (
            EXISTS (SELECT 1 FROM note_links WHERE dst = r.id)
            OR EXISTS (SELECT 1 FROM note_marks WHERE target = r.id)
            OR EXISTS (SELECT 1 FROM purged WHERE target = r.id))"""
    _refold(db, {row_id for (row_id,) in db.execute(changed, (first_seq,))})


def _refold(db: sqlite3.Connection, pending: set[str]) -> None:
    if not pending:
        return
    from amem.knowledge.notes import chains

    for chain in chains.Loader(db).each(pending):
        db.executemany(
            """UPDATE notes SET status = ?, at = ?, confirmation = (SELECT seq FROM rows WHERE id = ?)
            WHERE seq = (SELECT seq FROM rows WHERE id = ?)""",
            [(status, chain.touched(i), chain.confirmation(i), i) for i, status in chain.status.items()],
        )


def _expired(db: sqlite3.Connection, now: float, _: object) -> Iterator[str]:
    """Yield the local rows of chains that have wholly expired.

    Dropping a later version alone would bring back an earlier one.
    """
    from amem.knowledge.notes import chains

    due = {i for (i,) in db.execute("SELECT id FROM notes CROSS JOIN rows USING (seq) WHERE expires <= ?", (now,))}
    loader = chains.Loader(db)
    ended: set[str] = set()
    marks: set[str] = set()
    for chain in loader.each(due):
        if due.issuperset(loader.local.intersection(chain.versions)):
            ended.update(chain.versions)
            marks.update(chain.marks)
    yield from loader.local & ended
    # A row that forgot several notes stays until the last of them goes.
    targets = """SELECT t.id FROM rows r CROSS JOIN note_marks m USING (seq) CROSS JOIN rows t ON t.id = m.target
        WHERE r.id = ?"""
    yield from (mark for mark in loader.local & marks if all(i in ended for (i,) in db.execute(targets, (mark,))))


@contextmanager
def _removing(db: sqlite3.Connection) -> Iterator[None]:
    if db.execute(f"SELECT 1 FROM note_following WHERE {LEAVING}").fetchone():
        raise NeedsRebuildError  # `note_sources` does not say which note gave it which value
    ids = "(SELECT id FROM leaving)"
    neighbours = f"""SELECT dst FROM note_links WHERE {LEAVING} UNION SELECT src FROM note_links WHERE dst IN {ids}
        UNION SELECT target FROM note_marks WHERE {LEAVING} EXCEPT SELECT id FROM leaving"""
    affected = {row_id for (row_id,) in db.execute(neighbours)}
    # A link between two imports of one source is in neither row, and goes with either.
    db.execute(f"""DELETE FROM note_links WHERE dst IN {ids}
        AND NOT instr((SELECT CAST(line AS TEXT) FROM rows WHERE seq = note_links.seq), dst)""")
    counts = db.execute(f"SELECT project, status, kind, -count(*) FROM notes WHERE {LEAVING} GROUP BY 1, 2, 3")
    db.executemany(_COUNT.format("?, ?, ?, ?"), counts.fetchall())
    found = db.execute(f"SELECT seq, line FROM notes CROSS JOIN rows USING (seq) WHERE {LEAVING}")
    if words := [_words(seq, json.loads(line)["payload"]) for seq, line in found]:
        delete = "INSERT INTO note_words(note_words, rowid, title, body, labels) VALUES ('delete', ?, ?, ?, ?)"
        db.executemany(delete, words)
        db.execute("INSERT INTO note_words(note_words) VALUES ('optimize')")  # until then the words are only marked
    yield
    _refold(db, affected)


PROJECTION = Projection(
    types=(
        rows.NOTE,
        rows.CANDIDATE,
        rows.FORGET,
        rows.RESTORE,
        rows.ARCHIVE,
        rows.RESOLVE,
        rows.CONFIRM,
        rows.DISPUTE,
    ),
    tables=_TABLES,
    indexes=_INDEXES,
    insert=_insert,
    settle=_settle,
    adopt=_adopt,
    expired=_expired,
    removing=_removing,
)
