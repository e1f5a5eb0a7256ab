"""`memory.upkeep`: status, purge, doctor, sweep and reindex."""

import os

from amem.admin import purge, sweep
from amem.admin.doctor import run as doctor
from amem.admin.doctor.model import Diagnosis
from amem.admin.purge import PurgeReport
from amem.admin.status import Status, StatusProviders, gather
from amem.admin.sweep import SweepReport
from amem.base import files
from amem.knowledge.projects.service import Projects
from amem.recall.service import Recall
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import ask
from amem.work.decisions.vocabulary import shown_id


class Upkeep(Capability):
    def __init__(self, store: Store, projects: Projects, recall: Recall, providers: StatusProviders) -> None:
        super().__init__(store)
        self._projects = projects
        self._recall = recall
        self._providers = providers
        self._sync = providers.sync

    @operation
    def status(self) -> Status:
        return gather(self._store, self._projects, self._providers)

    @operation
    def purge(self, id: str, *, confirmed: bool = False) -> PurgeReport:
        """Erase the text of every version of a note: here now, and elsewhere as each machine syncs."""
        return purge.run(self._store, self._sync, id, confirmed=confirmed)

    @operation
    def doctor(self, *, fix: bool = False) -> Diagnosis:
        """Check the home. With `fix`, repair what can be repaired without discarding a byte of the log."""
        diagnosis = doctor.diagnose(self._store, doctor.checks(self._store, self._projects, self._sync), fix=fix)
        if fix and diagnosis.ok:
            self.sweep(trust_clock=False)
        return diagnosis

    @operation
    def sweep(self, *, trust_clock: bool = True) -> SweepReport:
        """Drop expired local rows and unused files, shrink the index, and route waiting questions again.

        amem also runs this by itself once a day, without `trust_clock`: a jump of over a week is then believed
        only once it has lasted three days.
        """
        if os.path.exists(self._store.home.purge_pending):
            purge.finish(self._store, self._sync)
        report = sweep.run(self._store, trust_clock=trust_clock)
        report.decided = [shown_id(state.id) for state in ask.reroute(self._store, self._projects)]
        return report

    @operation
    def restore_swept(self) -> SweepReport:
        """Put back what the sweeps of the last 14 days removed. What has expired goes again at the next sweep."""
        return sweep.restore(self._store)

    @operation
    def reindex(self) -> Status:
        """Rebuild the index and the sidecars from the log, then embed the notes that have no vector.

        git's history is read anew when it is next needed.
        """
        files.remove_tree(self._store.home.commits)
        if self._store.home.started:
            with self._store.writing():
                self._store.index.discard()
            self._store.changed(everywhere=True)
            self._recall.embed()
        return self.status()
