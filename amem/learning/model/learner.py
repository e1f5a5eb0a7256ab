"""The learner that puts sessions in line for the model. It makes no call, so no other learning waits for one."""

from amem.base import jobs
from amem.learning.model import backlog
from amem.learning.model.backlog import Entry
from amem.learning.model.settings import CALLS_PER_DAY
from amem.learning.model.unread import Unread
from amem.learning.session import IDLE_SECONDS, Session
from amem.storage.store import Store

JOB = "learn-model"


class ModelLearner:
    def __init__(self, store: Store, *, is_live: bool) -> None:
        self._store, self._is_live = store, is_live
        self._unread = Unread(store)
        self._entries: dict[str, Entry] = {}

    def read(self, session: Session) -> None:
        if self._unread.turns(session):
            last = min(session.steps[-1].at, self._store.now())
            # What the user hands over is a past session, however recent.
            self._entries[session.transcript] = Entry(last + IDLE_SECONDS, session.has_ended or not self._is_live)

    def finish(self) -> None:
        """Any session's turn also starts what has become due: a killed session's call, or a retry."""
        store = self._store
        with backlog.changing(store) as waiting:
            for path, entry in self._entries.items():
                if known := waiting.sessions.get(path):
                    entry.failures = known.failures
                    entry.has_ended |= known.has_ended and known.finished_at == entry.finished_at
                waiting.sessions[path] = entry
        if self._is_live and waiting.due(store.now()) and len(waiting.calls) < store.settings[CALLS_PER_DAY]:
            jobs.request(store.home, store.env, JOB)
