"""`memory.upkeep`"""

import os
from collections.abc import Callable
from dataclasses import dataclass

from amem.decisions import asking
from amem.decisions.vocabulary import shown_id
from amem.delivery.reports import DeliveryStatus
from amem.delivery.service import Delivery
from amem.home import machine
from amem.home.floors import Floor
from amem.hosts.service import Hosts
from amem.notes.model import STATUSES
from amem.notes.queries import Where
from amem.profiles import active
from amem.projects.service import Project, Projects
from amem.recall.notices import checkpoint_counts
from amem.routing.service import Routing
from amem.sources.service import Sources
from amem.store import Capability, Store, operation
from amem.sync.model import SyncStatus
from amem.sync.service import Sync
from amem.tasks.service import Tasks
from amem.upkeep import purging, sweep
from amem.upkeep.doctor import run as doctor
from amem.upkeep.doctor.model import Diagnosis
from amem.upkeep.purging import PurgeReport
from amem.upkeep.sweep import SweepReport
from amem.version import VERSION


@dataclass
class Status:
    version: str
    home: str
    writer: str | None
    project: Project | None
    # By status, over all projects.
    notes: dict[str, int]
    # Over all projects: checkpoints decided since the person looked, and those that wait for them.
    decisions_new: int
    decisions_asked: int
    rows: int
    # Rows that this amem keeps and syncs but cannot read.
    unknown_rows: int
    damaged_lines: int
    floors: list[Floor]
    sync: SyncStatus
    # One line, while the judge of events is down.
    judge_trouble: str | None
    delivery: DeliveryStatus
    # One line, while a feed, GitHub or a calendar cannot be polled.
    source_trouble: str | None
    # The hosts whose settings, the person's or this project's, have amem's hooks.
    agents: list[str]
    # Over all projects, the tasks that need the person.
    tasks_waiting: int
    # The active focus profile, if there is one.
    profile: str | None


class Upkeep(Capability):
    def __init__(
        self,
        store: Store,
        projects: Projects,
        routing: Routing,
        delivery: Delivery,
        tasks: Tasks,
        sync: Sync,
        embed: Callable[[], None],
    ) -> None:
        super().__init__(store)
        self._projects = projects
        self._sync = sync
        self._routing = routing
        self._delivery = delivery
        self._tasks = tasks
        self._embed = embed

    def _number(self, query: str, *values: object) -> int:
        number: int | None = self._store.db().execute(query, values).fetchone()[0]
        return number or 0

    def _notes_by_status(self) -> dict[str, int]:
        counted = "SELECT sum(number) FROM note_counts WHERE status = ?"
        notes: dict[str, int] = {status: self._number(counted, status) for status in STATUSES}
        expired = "SELECT count(*) FROM notes INDEXED BY notes_expiring WHERE expires <= ? AND status = 'active'"
        notes["expired"] = self._number(expired, self._store.now())
        notes["active"] -= notes["expired"]
        return notes

    @operation
    def status(self) -> Status:
        store = self._store
        project = self._projects.current()
        new, asked = checkpoint_counts(store.db(), Where())
        return Status(
            version=VERSION,
            home=store.home.root,
            writer=machine.recorded_writer(store.home),
            project=project,
            notes=self._notes_by_status(),
            decisions_new=new,
            decisions_asked=asked,
            rows=self._number("SELECT count(*) FROM rows"),
            unknown_rows=self._number("SELECT count(*) FROM rows WHERE inert"),
            damaged_lines=self._number("SELECT sum(damaged + torn) FROM segments"),
            floors=list(store.floors.highest.values()),
            sync=self._sync.status(),
            judge_trouble=self._routing.trouble(),
            delivery=self._delivery.status(),
            source_trouble=Sources(store).trouble(),
            agents=Hosts(store, self._projects).connected(),
            tasks_waiting=sum(task.needs_person for task in self._tasks.list(all_projects=True)),
            profile=stint.profile.name if (stint := active.stint(store.db(), store.now())) else None,
        )

    @operation
    def purge(self, id: str, *, confirmed: bool = False) -> PurgeReport:
        """Erase the text of every version of a note: here now, and elsewhere as each machine syncs."""
        return purging.run(self._store, self._sync, id, confirmed=confirmed)

    @operation
    def doctor(self, *, fix: bool = False) -> Diagnosis:
        """Check the home. With `fix`, repair what can be repaired without discarding a byte of the log."""
        diagnosis = doctor.diagnose(self._store, doctor.checks(self._store, self._projects, self._sync), fix=fix)
        if fix and diagnosis.ok:
            self.sweep()
        return diagnosis

    @operation
    def sweep(self) -> SweepReport:
        """Drop expired local rows and unused files, and shrink the index, and route waiting questions again.

        It runs by itself once a day.
        """
        if os.path.exists(self._store.home.purge_pending):
            purging.finish(self._store, self._sync)
        report = sweep.run(self._store)
        report.decided = [shown_id(state.id) for state in asking.reroute(self._store)]
        return report

    @operation
    def reindex(self) -> Status:
        """Throw the index and the sidecars away, and build them from the log. Then embed what waits."""
        if self._store.home.started:
            with self._store.writing():
                self._store.index.discard()
            self._store.changed(everywhere=True)
            self._embed()
        return self.status()
