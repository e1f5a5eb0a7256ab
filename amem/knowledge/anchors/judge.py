"""Deciding whether a change to a whole file touches what a note says of it.

The best knowledge of the old file is used: its content from git, or else the claims recorded with the note, or none.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from amem.knowledge.anchors import Anchor, basis, claims, content, doubts
from amem.knowledge.anchors.check import CHANGED, Cache, Place, Subject, TimeLimit, Verdict
from amem.knowledge.anchors.history import History
from amem.knowledge.anchors.source import Source
from amem.knowledge.anchors.terms import Terms

_MOST_NAMES_SOUGHT = 4


class Judge:
    """`learned` keeps what git has told, so that a later edit of the file is judged without git."""

    def __init__(self, root: str, history: History, time_limit: TimeLimit, learned: Cache, *, thorough: bool) -> None:
        self._root = root
        self._learned = learned
        self._thorough = thorough
        self._history = history
        self._time_limit = time_limit
        self._source = lru_cache(maxsize=16)(self._read)
        self._parsed = lru_cache(maxsize=16)(Source)
        self._is_settled = True

    def _read(self, path: str) -> Source | None:
        with suppress(OSError):
            if (found := content.read(self._root, path)) and found.has_lines:
                return Source(path, found.data)
        return None

    def _may_ask(self) -> bool:
        self._is_settled = self._is_settled and not self._time_limit.is_reached
        return self._is_settled

    def verdict(self, key: str, anchor: Anchor, note: Subject, found: Verdict) -> Verdict:
        """Judge a file that has changed or gone."""
        try:
            return self._verdict(key, dict(self._learned.get(key) or {}), anchor, note, found)
        except (AttributeError, LookupError, TypeError, ValueError):  # a damaged cache
            return self._verdict(key, {}, anchor, note, found)

    def _verdict(self, key: str, known: dict[str, Any], anchor: Anchor, note: Subject, found: Verdict) -> Verdict:
        self._is_settled, path = True, anchor["path"]
        if self._thorough and not known.get("basis"):  # git may have gained the content since
            known = {}
        if found.state == "gone":
            if not ("renamed" in known and self._source(known["renamed"])) and self._may_ask():
                known["renamed"] = self._history.renamed(path, note) or path
            path = known.get("renamed", path)
        if now := self._source(path):
            found = Verdict("changed", Place(path), self._objection(known, anchor, note, path, now))
        if self._history.has_timed_out:  # and so seemed to know nothing
            return found._replace(is_settled=False)
        self._learned.put(key, known)
        return found._replace(is_settled=self._is_settled)

    def _objection(self, known: dict[str, Any], anchor: Anchor, note: Subject, path: str, now: Source) -> str:
        terms = Terms(note.text)
        if "basis" not in known and self._may_ask():
            old = self._history.anchored(anchor, note)
            known["basis"] = old and basis.basis(terms, self._parsed(anchor["path"], old.data))
        if known.get("basis"):
            return basis.objection(known["basis"], now)
        if recorded := claims.still_said(anchor.get("claims", []), terms):
            return claims.lost(recorded, now)
        if "claims" not in anchor and (doubt := self._doubt(known, terms, path, now)):
            return doubt
        return CHANGED if doubts.is_unrelated(terms, now) else ""

    def _doubt(self, known: dict[str, Any], terms: Terms, path: str, now: Source) -> str:
        # A name that another file has was most likely never in this one.
        elsewhere = known["elsewhere"] = dict(known.get("elsewhere", {}))
        absent = doubts.absent_names(terms, now)[:_MOST_NAMES_SOUGHT]
        for name in absent:
            if name not in elsewhere and self._may_ask():
                elsewhere[name] = self._history.has_anywhere(name, path)
        if gone := [f"`{name}`" for name in absent if not elsewhere.get(name, True)]:
            return f"has changed, and does not have {claims.listed(gone)}"
        if keys := [f"`{key}`" for key in doubts.contradicted_keys(terms, now)]:
            return f"has changed, and gives another value to {claims.listed(keys)}"
        return ""
