"""A note as the index holds it. Hooks import this module, so it avoids the cost of importing dataclasses."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from amem.base.times import YEAR
from amem.knowledge.notes.vocabulary import CANDIDATE_OP, LIVE

if TYPE_CHECKING:
    from amem.knowledge.notes.model import Note
    from amem.knowledge.notes.rows import Evidence


class StoredNote:
    COLUMNS = """n.seq, n.key, n.status, n.expires, n.at, r.line, (SELECT line FROM rows WHERE seq = n.confirmation),
        r.space"""

    def __init__(self, columns: tuple[Any, ...], now: float) -> None:
        self.seq: int = columns[0]
        self.key: int = columns[1]
        expired = columns[2] in LIVE and columns[3] is not None and columns[3] <= now
        self.status: Any = "expired" if expired else columns[2]
        self.expires: int | None = columns[3]
        self.touched: int = columns[4]
        self.row: dict[str, Any] = json.loads(columns[5])
        self.id: str = self.row["id"]
        self.payload: dict[str, Any] = self.row["payload"]
        # The row of the latest `amem confirm`.
        self.confirmation: dict[str, Any] | None = columns[6] and json.loads(columns[6])
        self.space: str = columns[7]
        # Why it is stale, once amem.knowledge.notes.staleness has found it so.
        self.stale = ""

    @property
    def is_workflow_dump(self) -> bool:
        """Whether release 0.1.0's scan wrote it from a CI file. It may list any command, `git push --force` too."""
        origin: str = self.payload.get("origin", "")
        return origin.startswith("scan:") and str(self.payload["text"]).startswith("CI (")

    @property
    def evidence(self) -> Evidence:
        evidence: Evidence = (self.confirmation or self.row)["payload"].get("evidence", {})
        return evidence

    @property
    def anchored_in(self) -> str | None:
        """The key of the project whose files the note's paths name."""
        return self.payload.get("project") or self.evidence.get("project")

    @property
    def is_candidate(self) -> bool:
        return bool(self.row["op"] == CANDIDATE_OP)

    @property
    def is_local(self) -> bool:
        return self.expires is not None or self.is_candidate

    @property
    def dedup_key(self) -> object:
        """A value shared by notes that are shown as one. The sides of a dispute may differ in a title or tag alone."""
        return (self.key, self.status == "archived", self.status == "disputed" and labels_of(self.payload))

    def is_misdated(self, now: float) -> bool:
        return self.touched > now + YEAR

    def note(self) -> Note:
        from amem.knowledge.notes.model import Note

        payload = self.payload
        return Note(
            id=self.id,
            kind=payload["kind"],
            title=payload.get("title"),
            text=payload["text"],
            scope=payload["scope"],
            project=payload.get("project"),
            tier=payload["tier"],
            status=self.status,
            at=(self.confirmation or self.row)["at"],
            by=self.row["by"],
            paths=payload.get("paths", []),
            tags=payload.get("tags", []),
            ref=payload.get("ref"),
            topic=payload.get("topic"),
            route=payload.get("route"),
            profile=payload.get("profile"),
            stale=bool(self.stale),
            space=self.space,
        )


def labels_of(payload: dict[str, Any]) -> tuple[str, ...]:
    return (payload.get("title", ""), *sorted(payload.get("tags", ())))
