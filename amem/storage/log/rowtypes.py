"""How a capability declares a kind of row, and the payload fields that mean the same in every kind."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

P = TypeVar("P", bound=Mapping[str, Any])

# The payload fields that name the versions that a row replaces.
LINK_FIELDS = ("supersedes", "earlier", "from")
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
    ) -> None:
        """`floor` gives the minimum amem version that understands a payload, or None if every version does.

        A `local` type never syncs. Rows of other types do, unless they are drafted as local.
        A `quiet` type is local, and no brief shows it, so writing one refreshes none and starts no background work.
        An `activity` type is local, and has a folder that briefs ignore, so every prebuilt one stays current.
        """
        self.op = op
        self.payload = payload
        self.floor = floor
        self.local = local or quiet or activity
        self.quiet = quiet
        self.activity = activity


def ids_in(payload: Mapping[str, Any], *fields: str) -> list[str]:
    """The ids in these fields. Values of any other type are skipped, since the payload's shape may be unknown."""
    found: list[str] = []
    for field in fields:
        value = payload.get(field, ())
        found += [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
    return found
