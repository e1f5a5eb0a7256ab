"""How a capability declares the rows that it indexes and their tables, and the catalog of those declarations."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from amem.base.settings import Setting

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from amem.base.settings import Settings
    from amem.storage.log.rows import Row
    from amem.storage.log.rowtypes import RowType
    from amem.storage.purge import PurgeRule

    # A row that is understood: its `seq` in the table `rows`, the row, and its `at` in Unix seconds.
    Entry = tuple[int, Row, int]

# While a sweep removes rows, the table `leaving` has the `seq` and `id` of each. This condition selects them.
LEAVING = "seq IN (SELECT seq FROM leaving)"


class NeedsRebuildError(Exception):
    """A row cannot be taken out of the index by itself."""


class Projection(NamedTuple):
    types: Sequence[RowType[Any]]
    tables: Sequence[str]
    # A rebuild creates these after inserting the rows, which is faster than updating them row by row.
    indexes: Sequence[str]
    insert: Callable[[sqlite3.Connection, list[Entry]], None]
    # Brings derived state up to date, once every row from this `seq` on is inserted.
    settle: Callable[[sqlite3.Connection, int], None] | None = None
    # Called with the id and payload of every row, of any op, that this version cannot read.
    adopt: Callable[[sqlite3.Connection, int, str, dict[str, Any]], None] | None = None

    # The ids of the local rows that no longer matter at this time, for the sweep.
    expired: Callable[[sqlite3.Connection, float, Settings], Iterable[str]] | None = None
    # Surrounds the deletion of expired rows from every table that has a `seq`, and takes back their other effects.
    removing: Callable[[sqlite3.Connection], AbstractContextManager[None]] | None = None
    # Whether expired rows lie in the trash for a while before they are gone.
    recoverable: bool = True
    # Increase this when the same rows give different contents in unchanged tables. Every index is then rebuilt.
    revision: int = 0
    # The ops that may name the rows of any capability. After such a row, every projection settles.
    reaching_others: Sequence[str] = ()


class Catalog:
    """The projections, each loaded only when one of its rows turns up."""

    def __init__(self, modules: Mapping[str, str], layout: str, settings: Sequence[str], purges: Sequence[str]) -> None:
        """`modules` maps an op's first word to the module whose PROJECTION folds it.

        The modules in `settings` declare settings, and each in `purges` has a RULE.
        """
        self._purges = purges
        self._modules = modules
        self._settings = settings
        # An index that was built for another layout is rebuilt.
        self.layout = layout

    def settings(self) -> dict[str, Setting[Any]]:
        declared = (value for module in self._settings for value in vars(import_module(module)).values())
        return dict(sorted({value.key: value for value in declared if isinstance(value, Setting)}.items()))

    def purge_rules(self) -> list[PurgeRule]:
        return [import_module(module).RULE for module in self._purges]

    def all(self) -> list[Projection]:
        return [import_module(module).PROJECTION for module in dict.fromkeys(self._modules.values())]

    def find(self, op: str) -> tuple[Projection, RowType[Any]] | None:
        if module := self._modules.get(op.partition(".")[0]):
            projection: Projection = import_module(module).PROJECTION
            for row_type in projection.types:
                if row_type.op == op:
                    return projection, row_type
        return None
