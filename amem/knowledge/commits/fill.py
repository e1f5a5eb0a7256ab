"""Bringing the cache up to a checkout's HEAD."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cache as memoized

from amem.base.privacy.screen import Screen
from amem.knowledge.commits import cache
from amem.knowledge.commits.cache import CUT, Outgrown, Tip, View
from amem.knowledge.commits.git_log import Commit, GitLog
from amem.storage.index.terms import searchable

_MOST_CHARACTERS = 20_000
_LISTED_PATHS = 500
# The names of a wider change say nothing of what it is about.
_PATHS_AS_WORDS = 50
_FEW_UNREACHED = 1000
# Such as Signed-off-by and Change-Id, which would match a search for any name or for "review".
_TRAILER = re.compile(r"\n[A-Za-z-]{2,30}-(?:[Bb]y|I[Dd]): [^\n]*")
_ADD_TO_PATH = """INSERT INTO commit_paths VALUES (?, ?, ?)
    ON CONFLICT (path) DO UPDATE SET latest = excluded.latest, ids = ids || excluded.ids"""


class TooMany(Exception):
    """More commits are unread than the caller can wait for."""


def _words(text: str, paths: list[str], is_merge: bool) -> tuple[str, str, str]:
    if "-by: " in text or "-By: " in text or "-Id: " in text:
        text = _TRAILER.sub("", text)
    if is_merge and text.startswith("Merge ") and "\n" not in text:  # git wrote it
        return "", "", ""
    return "", searchable(text), searchable(" ".join(paths[:_PATHS_AS_WORDS]))


def _shortened(text: str) -> str:
    """Cut between words, since half a credential is not recognised."""
    return text if len(text) <= _MOST_CHARACTERS else "".join(text[:_MOST_CHARACTERS].rsplit(None, 1)[:-1]) + " …"


def _store(db: sqlite3.Connection, batches: Iterable[list[Commit]], tip: Tip, screen: Screen) -> range:
    """Returns the new ids. Only redacted text is kept, so that not even a search can confirm the rest."""
    first = key = cache.size(db) + 1
    label = memoized(screen.redact)
    by_path: defaultdict[str, list[int]] = defaultdict(list)
    for batch in batches:
        rows, words = [], []
        for commit, at, is_merge, author, message, changed in batch:
            text = screen.redact(_shortened(message))
            # git takes the edge of a shallow clone to have added every file.
            paths = [] if commit in tip.shallow else [*map(label, changed)]
            for path in paths:
                by_path[path].append(key)
            listed = "\0".join(paths[:_LISTED_PATHS]).encode()
            rows.append((key, tip.name_of(commit), at, is_merge, len(paths), label(author), text, listed))
            words.append((key, *_words(text, paths, is_merge)))
            key += 1
        db.executemany("INSERT INTO commit_texts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.executemany("INSERT INTO commit_words(rowid, title, body, labels) VALUES (?, ?, ?, ?)", words)
    db.executemany(_ADD_TO_PATH, ((p, ids[-1], " ".join(map(str, ids)) + " ") for p, ids in sorted(by_path.items())))
    return range(first, key)


def _extend(db: sqlite3.Connection, log: GitLog, tip: Tip, screen: Screen, most: int | None) -> View:
    if not cache.size(db) and most is None:  # listing the commits first would walk the history twice
        return b"\0" + b"\1" * len(_store(db, log.up_to(tip.head), tip, screen))
    if cache.count_unreached(db) > max(_FEW_UNREACHED, cache.size(db) // 2):
        raise Outgrown
    earlier = cache.latest_view(db, tip.edge)
    added = log.added(earlier[0], tip.head) if earlier else None
    kept, wanted = (earlier[1], added) if earlier and added is not None else (b"", log.reachable(tip.head))
    known = cache.ids_by_name(db)
    unread = [commit for commit in wanted if tip.name_of(commit) not in known]
    if most is not None and len(unread) > most:
        raise TooMany
    if any(commit + CUT in known for commit in unread):  # a deepened clone: its old commits would get the newest ids
        raise Outgrown
    new = _store(db, log.named(unread), tip, screen)
    view = bytearray(kept.ljust(new.start, b"\0") + b"\1" * len(new))
    for commit in wanted:
        if key := known.get(tip.name_of(commit)):
            view[key] = 1
    return bytes(view)


def up_to(db: sqlite3.Connection, log: GitLog, tip: Tip, screen: Screen, most: int | None) -> View:
    """Read what is missing, all or nothing, unless that is more than `most` commits."""
    db.execute("PRAGMA cache_size = -32000")
    db.execute("BEGIN IMMEDIATE")
    with db:
        view = _extend(db, log, tip, screen, most)
        cache.save_view(db, tip, view)
    return view
