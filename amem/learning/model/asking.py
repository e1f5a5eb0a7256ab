"""Asking the model about the sessions that wait, within the budget. A session waits until its lessons are stored."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from amem.base.home import is_switched_off
from amem.base.llm.errors import ModelError
from amem.base.locks import Lock
from amem.knowledge.learned import mode
from amem.learning.model import backlog, hosts, reply, request, unread
from amem.learning.model.backlog import Failures
from amem.learning.model.hosts import NotAskedError
from amem.learning.model.instructions import TASK
from amem.learning.model.request import Turn
from amem.learning.model.settings import CALLS_PER_DAY, MODEL, TIMEOUT
from amem.learning.run import Run, read_session
from amem.learning.session import IDLE_SECONDS, Session
from amem.storage.store import Store

if TYPE_CHECKING:
    from amem.base.llm.client import Endpoint

# Gives the judge's endpoint, or raises ModelError.
Judge = Callable[[], "Endpoint"]


def _is_wanted(store: Store) -> bool:
    """Asked anew around each call, since the user may change their mind while calls take minutes."""
    store.reload()
    return bool(store.settings[MODEL]) and mode.current(store.db()) != "off" and not is_switched_off(store.env)


def _answer(store: Store, judge: Judge, text: str) -> str:
    store.index.release()
    if store.settings[MODEL] != "judge":
        return hosts.ask(store, store.settings[MODEL], TASK, text)
    from amem.base.llm import client  # pydantic and ssl are slow to import

    try:
        endpoint = judge()
    except ModelError as error:
        raise NotAskedError(str(error)) from None
    endpoint = replace(endpoint, timeout=max(endpoint.timeout, store.settings[TIMEOUT]))
    return client.ask_text(endpoint, TASK, text).answer


def _learn(run: Run, judge: Judge, path: str, session: Session, turns: list[Turn]) -> bool:
    """Whether the session is done with. The call is counted first, so that a crash cannot beat the budget."""
    store = run.store
    asked = request.build(store, session, turns)
    with backlog.changing(store) as waiting:
        waiting.calls.append(store.now())
    try:
        claimed = reply.parse(_answer(store, judge, asked.text))
    except ModelError as error:
        with backlog.changing(store) as waiting:
            waiting.problem = store.screen.redact(str(error))
            waiting.failures.add(store.now())
            if isinstance(error, NotAskedError):
                del waiting.calls[-1:]
            elif path in waiting.sessions:
                waiting.sessions[path].failures.add(store.now())
        return False
    if not _is_wanted(store):
        return False
    for lesson in reply.lessons(claimed, asked, session):
        run.keep(session, lesson)
    unread.mark_read(store, turns)
    with backlog.changing(store) as waiting:
        waiting.failures, waiting.problem = Failures(), ""
    return True


def ask_next(run: Run, judge: Judge) -> bool:
    """Deal with the next session that is due. False if there is none, or a call failed or may not be made."""
    store = run.store
    lock = Lock(store.home.lock("model-call"), wait=0)
    if not (_is_wanted(store) and lock.acquire()):
        return False
    try:
        before = backlog.load(store)
        if len(before.calls) >= store.settings[CALLS_PER_DAY] or not (due := before.due(store.now())):
            return False
        path, entry = due[0], before.sessions[due[0]]
        # Read anew, by a run that knows which projects are off by now.
        session = read_session(Run(store, is_live=run.is_live), path, has_ended=entry.has_ended)
        if session and not session.has_ended and session.steps[-1].at <= store.now():  # it is in a long turn
            with backlog.changing(store) as waiting:
                waiting.sessions[path].finished_at = session.steps[-1].at + IDLE_SECONDS
            return True
        if session and (turns := unread.Unread(store).turns(session)) and not _learn(run, judge, path, session, turns):
            return False
        with backlog.changing(store) as waiting:
            if waiting.sessions.get(path) == entry:  # else it was resumed meanwhile
                del waiting.sessions[path]
        return True
    finally:
        lock.release()


def ask_all(run: Run, judge: Judge) -> None:
    """For a user who is waiting, and may just have mended what made calls fail."""
    if not _is_wanted(run.store):
        return
    with backlog.changing(run.store) as waiting:
        waiting.retry_at_once()
    if backlog.load(run.store).finished(run.store.now()):
        run.store.notify(f"Asking {run.store.settings[MODEL]} for lessons, which may take a minute for each session.")
    while ask_next(run, judge):
        pass
    run.report.model = backlog.state(run.store)
