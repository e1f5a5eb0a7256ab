"""Links between project keys, which make several keys count as one project."""

import sqlite3
from typing import NamedTuple

from amem.base.actor import AUTOMATIC
from amem.knowledge.projects.checkouts import is_url_key


class LinkRow(NamedTuple):
    id: str
    joins: bool
    by: str
    old: str
    new: str
    seen: str


def latest(db: sqlite3.Connection) -> dict[frozenset[str], list[LinkRow]]:
    """Return, for each pair of keys, the rows about it that no other row has seen."""
    every = [LinkRow(*row) for row in db.execute("SELECT * FROM project_links ORDER BY id")]
    seen = {row_id for row in every for row_id in row.seen.split()}
    by_pair: dict[frozenset[str], list[LinkRow]] = {}
    for row in every:
        if row.id not in seen:
            by_pair.setdefault(frozenset((row.old, row.new)), []).append(row)
    return by_pair


def in_force(db: sqlite3.Connection) -> list[LinkRow]:
    """Return the links that apply. If a link and an unlink were concurrent, the unlink wins, since it shares less."""
    return [row for rows in latest(db).values() if all(row.joins for row in rows) for row in rows]


def unpublished(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """The automatic links from one spelling of a remote to another that only this machine has."""
    query = "SELECT id FROM project_links CROSS JOIN rows USING (id) WHERE NOT local"
    synced = {row_id for (row_id,) in db.execute(query)}
    return [
        (rows[0].old, rows[0].new)
        for rows in latest(db).values()
        if all(row.joins and row.by == AUTOMATIC and is_url_key(row.old) and row.id not in synced for row in rows)
    ]


def family(links: list[LinkRow], key: str) -> list[str]:
    """Return the key, followed by the linked keys whose notes it sees.

    An automatic link leads from a key without a remote, or from an alias, to its successor. Forks share a root commit
    and machines may give an alias two meanings, so it is followed forward only while there is a single successor.
    """
    keys = [key]
    for known in keys:
        successors = {link.new for link in links if link.by == AUTOMATIC and link.old == known}
        related = successors if len(successors) == 1 else set()
        related |= {link.old for link in links if link.new == known}
        related |= {link.new for link in links if link.old == known and link.by != AUTOMATIC}
        keys += sorted(related.difference(keys))
    return keys
