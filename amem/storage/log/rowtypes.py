"""How a capability declares a kind of row."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

P = TypeVar("P", bound=Mapping[str, Any])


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
        """`floor` gives the oldest amem that knows a payload, or None if every one does.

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
