"""How a capability declares a kind of row, and the payload fields that mean the same in every kind."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from amem.base.actor import PERSON

if TYPE_CHECKING:
    import sqlite3

P = TypeVar("P", bound=Mapping[str, Any])

# The payload fields that name the versions that a row replaces.
LINK_FIELDS = ("supersedes", "earlier", "from")
# The fields that name what a row is about, the most telling first. A row goes to the space of the first that exists.
SUBJECT_FIELDS = ("checkpoint", "task", "event", "supersedes", "keep", "targets", "from", "seen")
# Every field by which a row acts on others. None of them reaches into another space.
ACTING_FIELDS = (*SUBJECT_FIELDS, "earlier", "copy_of", "of", "undoes", "reopens", "cancels", "rules")
# The prefix of an `origin` derived from the row's own text, when its source gave none. A purge must not keep it.
TEXT_ORIGIN = "text:"


class RowType(Generic[P]):
    def __init__(
        self,
        op: str,
        payload: type[P],
        *,
        floor: Callable[[P], str | None] = lambda _: None,
        local: bool = False,
        quiet: bool = False,
        activity: bool = False,
        personal: Callable[[P], bool] | bool = False,
        divisible: str = "",
        subjects: "Callable[[sqlite3.Connection, P], list[str]]" = lambda _db, _payload: [],
    ) -> None:
        """`floor` gives the minimum amem version that understands a payload, or None if every version does.

        A `local` type never syncs. Rows of other types do, unless they are drafted as local.
        A `quiet` type is local, and no brief shows it, so writing one refreshes none and starts no background work.
        An `activity` type is local, and has a folder that briefs ignore, so every prebuilt one stays current.

        A `personal` row is about the user and no project. It goes to `personal`, and counts in no other space.
        `divisible` names a list of ids. If those lie in several spaces, each gets a row with its own part of the list.
        `subjects` finds the rows that this one is about, where the id that it names need not be a row's.
        """
        self.op = op
        self.payload = payload
        self.floor = floor
        self.local = local or quiet or activity
        self.quiet = quiet
        self.activity = activity
        self.is_personal = personal if callable(personal) else lambda _: personal
        self.divisible = divisible
        self.subjects = subjects


def ids_in(payload: Mapping[str, Any], *fields: str) -> list[str]:
    """The ids in these fields. Values of any other type are skipped, since the payload's shape may be unknown."""
    found: list[str] = []
    for field in fields:
        value = payload.get(field, ())
        found += [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
    return found


def project_of(row: Mapping[str, Any]) -> str:
    """The key of the project that a readable row is about, or in which an agent wrote it. Empty if there is none."""
    payload = row["payload"]
    key = payload.get("project")
    if not key and row["by"] != PERSON and isinstance(evidence := payload.get("evidence"), dict):
        key = evidence.get("project") if "text" in payload else None
    return key if isinstance(key, str) else ""
