"""A snapshot of the tasks and their leases: which paths overlap, what waits for what, and wait cycles."""

import posixpath
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import orjson

from amem.base import times
from amem.base.home import Home
from amem.knowledge.projects import links
from amem.knowledge.projects.paths import folders_of
from amem.work.tasks import dispatches, leases, queries
from amem.work.tasks.fold import State
from amem.work.tasks.leases import Lease
from amem.work.tasks.model import Task, TaskOutcome
from amem.work.tasks.rows import label

_WILDCARD = re.compile(r"[*?]|\[[^/]{1,200}?\]")


def looks_like_file(path: str) -> bool:
    """Whether the path has an extension.

    A folder with a dot in its name is stored with a final slash, so it has none.
    """
    return bool(posixpath.splitext(path.replace("*", "x"))[1])


def _contains(folder: str, path: str) -> bool:
    return folder == "." or f"{path}/".startswith(folder.rstrip("/") + "/")


def _glob_overlaps(glob: str, other: str) -> bool:
    """Whether a glob and another path or glob may match the same file. As in git's pathspecs, `*` crosses folders."""
    glob = glob.replace("**/", "*")
    ours, theirs = _WILDCARD.split(glob), _WILDCARD.split(other.replace("**/", "*"))
    if len(theirs) == 1:
        if looks_like_file(other):
            return any(fnmatchcase(part, glob.rstrip("/")) for part in folders_of(other))
        theirs = [other.rstrip("/") + "/", ""]
    if not (ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])):
        return False
    both_files = looks_like_file(glob) and looks_like_file(other) and ours[-1] and theirs[-1]
    return not both_files or ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1])


def _folded(path: str) -> str:
    """Many file systems ignore case and Unicode form."""
    return unicodedata.normalize("NFC", path).casefold()


def covers(paths: Iterable[str], file: str) -> bool:
    """Whether a task's paths name this file, whose own name is never a glob."""
    file = _folded(file)
    return any(
        _contains(path, file)
        or any(fnmatchcase(part, path.replace("**/", "*").rstrip("/")) for part in folders_of(file))
        for path in map(_folded, paths)
    )


def _paths_overlap(one: str, other: str) -> bool:
    one, other = _folded(one), _folded(other)
    if _contains(one, other) or _contains(other, one):
        return True
    return any(_WILDCARD.search(glob) and _glob_overlaps(glob, rest) for glob, rest in ((one, other), (other, one)))


def overlap(ours: Iterable[str], theirs: list[str]) -> bool:
    """Whether two tasks' paths may name the same file. When in doubt, the answer is yes."""
    return any(_paths_overlap(one, other) for one in ours for other in theirs)


class Board:
    def __init__(self, db: sqlite3.Connection, home: Home, writer: str | None, now: float) -> None:
        self.db = db
        self.writer = writer
        self.now = now
        self._home = home
        self._links = links.in_force(db)
        self.unended = leases.unended(db)
        self.live = {task_id: lease for task_id, lease in self.unended.items() if lease.is_live(now)}

    def unfinished_before(self, state: State) -> list[str]:
        """The tasks in `after` that are not `done`. An unverified task is unfinished, and a purged one is ignored."""
        is_done = """SELECT 1 FROM tasks WHERE id = ?1 AND status = 'done' UNION ALL
            SELECT 1 FROM purged WHERE target = ?1 AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = ?1)"""
        return [other for other in state["after"] if not self.db.execute(is_done, (other,)).fetchone()]

    def overlapping(self, state: State, among: dict[str, Lease]) -> list[Lease]:
        return [
            lease
            for task_id, lease in among.items()
            if task_id != state["id"]
            and overlap(state["paths"], lease.state["paths"])
            and self._same_project(state["project"], lease.state["project"])
        ]

    def _same_project(self, one: str, other: str) -> bool:
        return other in links.family(self._links, one) or one in links.family(self._links, other)

    def waits_for(self, state: State) -> list[str]:
        if state["status"] != "open" or state["id"] in self.live:
            return []
        in_the_way = [lease.state["id"] for lease in self.overlapping(state, self.live)]
        return list(dict.fromkeys([*self.unfinished_before(state), *in_the_way]))

    def _requested_repeatedly(self, lease: Lease) -> set[str]:
        """The tasks that the lease's holder was refused, and asked for again after renewing the lease."""
        asked = leases.waits(self.db, lease)
        recent = [wait for wait in asked if wait["until"] > self.now * 1000]
        return {w["task"] for w in recent for first in asked if first["task"] == w["task"] and first != w}

    def _wait_chains(self, lease: Lease) -> Iterator[list[str]]:
        """Each chain of waiting tasks from this lease to another holder's."""
        chains = [[task_id] for task_id in sorted(self._requested_repeatedly(lease))]
        visited = {chain[0] for chain in chains}
        for chain in chains:
            if held := self.live.get(chain[-1]):
                if held.row["holder"] != lease.row["holder"]:
                    yield chain
            elif state := queries.by_id(self.db, chain[-1]):
                further = [task_id for task_id in self.waits_for(state) if task_id not in visited]
                visited.update(further)
                chains += [[*chain, task_id] for task_id in further]

    def cycles(self) -> dict[str, list[str]]:
        """For each task in a wait cycle, that cycle. Ids are hashes, so `after` alone cannot close one."""
        graph = {
            task_id: {chain[-1]: chain for chain in self._wait_chains(lease)} for task_id, lease in self.live.items()
        }
        found: dict[str, list[str]] = {}
        while True:
            try:
                TopologicalSorter(graph).prepare()
            except CycleError as error:
                steps = list(pairwise(reversed(error.args[1])))
                cycle = [task_id for waiter, held in steps for task_id in graph[waiter][held]]
                found = {**dict.fromkeys(cycle, cycle), **found}
                del graph[steps[0][0]][steps[0][1]]
            else:
                return found

    def handover(self, state: State) -> str | None:
        """Why the executor handed the task over to the user. None if it did not, or the task is no longer free."""
        is_free = state["status"] == "open" and state["id"] not in self.live and state["owner"] == self.writer
        dispatch = dispatches.find(self.db, self._home, state) if is_free else None
        return dispatch.handover if dispatch else None

    def view(self, state: State, cycle: list[str] | None = None) -> Task:
        lease = self.live.get(state["id"])
        approval = leases.find_approval(self.db, self._home, state)
        dispatch = dispatches.find(self.db, self._home, state)
        attempts = dispatch.attempts if dispatch else {}
        if dispatch and lease and lease.row["token"] == dispatch.unfinished:
            attempts[lease.row["token"]].status = "running"
        handover = self.handover(state) if dispatch else None
        is_own = state["owner"] == self.writer
        is_unapproved = state["status"] == "open" and is_own and bool(state["accept"]) and not approval
        return Task(
            id=label(state["id"]),
            title=state["title"],
            status="claimed" if lease else state["status"],
            project=state["project"] or None,
            at=state["at"],
            by=state["by"],
            after=[*map(label, state["after"])],
            paths=state["paths"],
            accept=approval["accept"] if approval else state["accept"],
            approved=approval is not None,
            because=f"K-{state['because'][:8]}" if state["because"] else None,
            elsewhere=not is_own,
            holder=lease.row["holder"] if lease else None,
            token=lease.row["token"] if lease else None,
            expires=times.stamp(lease.row["until"] / 1000) if lease else None,
            waits_for=[*map(label, self.waits_for(state))],
            cycle=[*map(label, cycle or ())],
            commit=state["commit"],
            outcomes=[TaskOutcome(**verdict) for verdict in state["verdicts"]],
            needs_person=bool(handover) or is_unapproved or state["status"] in ("proposed", "unverified", "conflict"),
            dispatched=dispatch is not None,
            attempts=[*attempts.values()],
            handover=handover,
        )


class Follower(NamedTuple):
    id: str
    title: str
    status: str
    holder: str | None
    commit: str | None
    # What a new row about the task puts in `seen`.
    latest: list[str]


def followers_of(db: sqlite3.Connection, question_ids: Iterable[str], now: float) -> list[Follower]:
    """The tasks that followed from these questions, oldest first, without the cancelled ones."""
    condition = "because IN (SELECT value FROM json_each(?)) AND status != 'cancelled'"
    found = []
    for state in queries.select(db, condition, orjson.dumps([*question_ids]).decode()):
        lease = leases.live(db, state["id"], now)
        status, holder = ("claimed", lease.row["holder"]) if lease else (state["status"], None)
        found.append(Follower(state["id"], state["title"], status, holder, state["commit"], state["latest"]))
    return found
