"""Granting a lease."""

from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.errors import NotFoundError, RefusedError
from amem.work.tasks import leases, queries, rows
from amem.work.tasks.board import Board
from amem.work.tasks.desk import Desk, require_project
from amem.work.tasks.fold import State
from amem.work.tasks.model import Task
from amem.work.tasks.rows import label

_TRY_ANOTHER = "Claim another task, or try again later."


def _obstacle(board: Board, state: State, *, take: bool) -> RefusedError | None:
    name = label(state["id"])
    if state["status"] == "proposed":
        return RefusedError(
            "not_open", f"{name} waits for approval.", f"The person can run `amem task approve {name}`."
        )
    if state["status"] != "open":
        return RefusedError("not_open", f"The status of {name} is {state['status']}.", "Claim another task.")
    if lease := board.live.get(state["id"]):
        message = (
            f"{lease.row['holder']} holds {name} until {times.local_clock(times.stamp(lease.row['until'] / 1000))}."
        )
        return RefusedError("already_claimed", message, f"{_TRY_ANOTHER} If they are gone: `amem task override`.")
    if state["owner"] != board.writer and not take:
        hint = "If no agent works on it there, claim it with --take."
        return RefusedError("other_machine", f"{name} belongs to another machine.", hint)
    if before := board.unfinished_before(state):
        other = queries.by_id(board.db, before[0])
        status = other["status"] if other else "not synced here yet"
        hint = "Cancel it too, or add it anew without that." if status == "cancelled" else _TRY_ANOTHER
        return RefusedError("blocked", f"{name} comes after {label(before[0])} ({status}).", hint)
    for lease in board.overlapping(state, board.live):
        message = f"The paths of {name} overlap those of {label(lease.state['id'])}, held by {lease.row['holder']}."
        return RefusedError("paths_leased", message, _TRY_ANOTHER)
    return None


def _nothing_free() -> NotFoundError:
    return NotFoundError("no_task", "No task here is free to claim.", "`amem task list` shows what each waits for.")


def _first_free(board: Board, keys: list[str], *, take: bool) -> State:
    """This machine's own come first."""
    for taking in (False, True) if take else (False,):
        for state in queries.select(board.db, "status = 'open'"):
            if state["project"] in keys and not (_obstacle(board, state, take=taking) or board.handover(state)):
                return state
    raise _nothing_free()


def _record_wait(desk: Desk, board: Board, state: State, holder: str) -> None:
    """Only one who holds something can be part of a cycle. Asking again and again writes one row for each renewal."""
    drafts = []
    for lease in board.live.values():
        wait = rows.WaitPayload(task=state["id"], token=lease.row["token"], until=lease.row["until"])
        if lease.row["holder"] == holder and wait not in leases.waits(board.db, lease):
            drafts.append(desk.store.draft(rows.WAIT, wait))
    if drafts:
        desk.store.append(*drafts)


def claim(desk: Desk, typed: str | None, holder: str, seconds: int, *, take: bool) -> Task:
    store, keys = desk.store, desk.project_keys()
    store.screen.check({"holder": holder})
    if typed is not None:
        require_project(queries.by_prefix(store.db(), typed), keys)
    elif not store.home.started:
        raise _nothing_free()
    with desk.locked():
        board = desk.board()
        state = _first_free(board, keys, take=take) if typed is None else queries.by_prefix(board.db, typed)
        if refusal := _obstacle(board, state, take=take):
            if refusal.code in ("already_claimed", "blocked", "paths_leased"):
                _record_wait(desk, board, state, holder)
            raise refusal
        lease = rows.LeasePayload(
            task=state["id"],
            token=leases.next_token(board.db, board.now),
            holder=holder,
            until=int((board.now + seconds) * 1000),
            seconds=seconds,
            basis=state["latest"],
        )
        if head := desk.head(state):
            lease["head"] = head
        # Expired leases on these paths are ended for good, or a clock set back would revive them.
        lapsed = [
            rows.LeaseEndPayload(task=old.row["task"], token=old.row["token"], why="expired")
            for old in board.overlapping(state, board.unended)
        ]
        board.live[state["id"]] = leases.Lease(state, lease)
        task = board.view(state)
        if task.elsewhere:
            moved = rows.TaskMarkPayload(task=state["id"], seen=state["latest"])
            store.append(store.draft(rows.TAKE, moved))
            lease["basis"] = queries.by_prefix(store.db(), state["id"])["latest"]
            task.elsewhere = False
        endings = [store.draft(rows.RELEASE, ending, by=AUTOMATIC) for ending in lapsed]
        store.append(*endings, store.draft(rows.LEASE, lease))
    return task
