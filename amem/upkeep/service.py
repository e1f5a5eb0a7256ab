"""`memory.upkeep`"""

from dataclasses import dataclass

from amem.home import machine
from amem.home.floors import Floor
from amem.notes.model import STATUSES
from amem.notes.queries import Where
from amem.projects.service import Project, Projects
from amem.store import Capability, Store, operation
from amem.sync.model import SyncStatus
from amem.sync.service import Sync
from amem.version import VERSION


@dataclass
class Status:
    version: str
    home: str
    writer: str | None
    project: Project | None
    # By status, over all projects.
    notes: dict[str, int]
    rows: int
    # Rows that this amem keeps and syncs but cannot read.
    unknown_rows: int
    damaged_lines: int
    floors: list[Floor]
    sync: SyncStatus


class Upkeep(Capability):
    def __init__(self, store: Store, projects: Projects, sync: Sync) -> None:
        super().__init__(store)
        self._projects = projects
        self._sync = sync

    def _count(self, source: str, where: Where = Where()) -> int:  # noqa: B008 (a tuple)
        number: int = (
            self._store.db().execute(f"SELECT count(*) FROM {source} WHERE {where.sql}", where.values).fetchone()[0]
        )
        return number

    @operation
    def status(self) -> Status:
        store, now = self._store, self._store.now()
        project = self._projects.current()
        return Status(
            version=VERSION,
            home=store.home.root,
            writer=machine.recorded_writer(store.home),
            project=project,
            notes={status: self._count("notes n", Where().with_status([status], now)) for status in STATUSES},
            rows=self._count("rows"),
            unknown_rows=self._count("rows", Where("inert")),
            damaged_lines=store.db().execute("SELECT coalesce(sum(damaged + torn), 0) FROM segments").fetchone()[0],
            floors=list(store.floors.highest.values()),
            sync=self._sync.status(),
        )

    @operation
    def reindex(self) -> Status:
        """Throw the index and the sidecars away, and build them from the log."""
        if self._store.home.started:
            with self._store.writing():
                self._store.index.discard()
            self._store.changed(everywhere=True)
        return self.status()
