"""A note as programs see it. The attributes are the keys of `--json`."""

import json
from dataclasses import dataclass
from typing import Any, Literal, get_args

from amem.home.times import YEAR

Kind = Literal["finding", "decision", "contract", "fail", "preference"]
Scope = Literal["project", "shared"]
Tier = Literal["long", "short"]
Status = Literal["active", "disputed", "archived", "superseded", "forgotten", "expired"]

KINDS: tuple[Kind, ...] = get_args(Kind)
SCOPES: tuple[Scope, ...] = get_args(Scope)
TIERS: tuple[Tier, ...] = get_args(Tier)
STATUSES: tuple[Status, ...] = get_args(Status)
LIVE: tuple[Status, ...] = ("active", "disputed")

PREFERENCES_SINCE = "0.1.0"
SHORT_TIER_DAYS = 14
SHORT_ID = 8


@dataclass
class Note:
    id: str
    kind: Kind
    title: str | None
    text: str
    scope: Scope
    project: str | None
    tier: Tier
    status: Status
    at: str
    by: str
    paths: list[str]
    tags: list[str]
    ref: str | None


@dataclass
class NoteWithChain(Note):
    # Every version, oldest first, this one included.
    chain: list[Note]


class Stored:
    """A note as the index holds it, parsed only when needed."""

    COLUMNS = "n.seq, n.key, n.status, n.expires, n.at, r.line"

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

    @property
    def is_local(self) -> bool:
        return self.expires is not None

    @property
    def sameness(self) -> object:
        """Equal for notes that are shown once. The sides of a dispute may differ in a title or tag alone."""
        return (self.key, self.status == "archived", self.status == "disputed" and labels_of(self.payload))

    def is_misdated(self, now: float) -> bool:
        return self.touched > now + YEAR

    def note(self) -> Note:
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
            at=self.row["at"],
            by=self.row["by"],
            paths=payload.get("paths", []),
            tags=payload.get("tags", []),
            ref=payload.get("ref"),
        )


def labels_of(payload: dict[str, Any]) -> tuple[str, ...]:
    return (payload.get("title", ""), *sorted(payload.get("tags", ())))
