"""The brief's section on the open tasks, and who holds which."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from amem.base import times
from amem.base.privacy.display import clip, count
from amem.recall.brief.lines import quoted, size
from amem.work.tasks import queries

if TYPE_CHECKING:
    from amem.storage.store import Store
    from amem.work.tasks.board import Board
    from amem.work.tasks.fold import State
    from amem.work.tasks.leases import Lease

_HEADING = "## Open tasks\n"
_MOST = 5
_TITLE_BYTES = 80
_HOLDER_BYTES = 40
_PATHS_BYTES = 80


class OpenTasks(NamedTuple):
    # Of the first few: those that are held, then the oldest.
    lines: Sequence[str] = ()
    total: int = 0
    # When the first lease runs out, which no row records.
    until: float = float("inf")

    def section(self, room: int) -> str:
        for kept in range(len(self.lines), -1, -1) if self.total else ():
            rest = count(self.total - kept, "more task" if kept else "task")
            text = _HEADING + "".join(self.lines[:kept]) + f"{rest}: `amem task list`.\n" * (kept < self.total)
            if size(text) <= room:
                return text
        return ""


def held_by(lease: "Lease") -> str:
    until = times.local_clock(times.stamp(lease.row["until"] / 1000))
    return f"held by {clip(quoted(lease.row['holder']), _HOLDER_BYTES)} until {until}"


def title_of(state: "State") -> str:
    return f'"{clip(quoted(state["title"]), _TITLE_BYTES)}"'


def _line(board: "Board", state: "State") -> str:
    from amem.work.tasks.rows import label

    if lease := board.live.get(state["id"]):
        status = held_by(lease)
    elif state["owner"] != board.writer:
        status = "on another machine"
    elif waits_for := board.waits_for(state):
        status = f"waits for {label(waits_for[0])}"
    else:
        status = "waits for the user" if board.handover(state) else "free"
    paths = f" in {clip(quoted(', '.join(state['paths'])), _PATHS_BYTES)}" if state["paths"] else ""
    return f"- [{label(state['id'])}, {status}] {title_of(state)}{paths}\n"


def open_tasks(store: "Store", project_keys: Sequence[str]) -> OpenTasks:
    if not (states := queries.open_in(store.db(), project_keys)):
        return OpenTasks()
    from amem.storage import writer_id
    from amem.work.tasks.board import Board

    board = Board(store.db(), store.home, writer_id.writer_here(store.home), store.now())
    states.sort(key=lambda state: state["id"] not in board.live)
    until = min((lease.row["until"] / 1000 for lease in board.live.values()), default=float("inf"))
    return OpenTasks([_line(board, state) for state in states[:_MOST]], len(states), until)
