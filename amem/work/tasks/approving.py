"""The person's approval of a proposed task, of an acceptance command, and of more attempts."""

from amem.errors import RefusedError, invalid
from amem.storage.store import Draft, Store
from amem.work.tasks import approvals, dispatches, inputs, queries, rows
from amem.work.tasks.desk import Desk
from amem.work.tasks.fold import State
from amem.work.tasks.rows import label


def warn_of_shell_syntax(store: Store, argv: list[str]) -> None:
    if word := inputs.shell_syntax(argv):
        store.notify(f"The command runs without a shell, so {word} is a plain argument. For one: sh -c '...'")


def approval(desk: Desk, state: State, argv: list[str], *, own: bool) -> Draft:
    """`own` says that the task's synced row holds this argv."""
    payload = rows.ApprovalPayload(task=state["id"], seal=approvals.seal(desk.store.home, argv))
    if not state["project"]:
        payload["folder"] = desk.projects.cwd
    if not own:
        payload["accept"] = argv
    return desk.store.draft(rows.APPROVE, payload)


def _open(desk: Desk, state: State, argv: list[str] | None) -> None:
    store = desk.store
    payload = rows.TaskPayload(title=state["title"], task=state["id"])
    if state["project"]:
        payload["project"] = state["project"]
    if argv:
        payload["accept"] = argv
    # The local rows come first: should the last write be lost, the task is still a proposal.
    local = [approval(desk, state, argv, own=True)] if argv else []
    if dispatches.was_proposed_here(store.db(), state):
        local.append(store.draft(rows.DISPATCH, dispatches.leave(store.home, state)))
    store.append(*local, store.draft(rows.ADD, payload))


def approve(desk: Desk, task_id: str, argv: list[str] | None) -> None:
    store, name = desk.store, label(task_id)
    with store.writing():
        state = queries.by_prefix(store.db(), task_id)
        if state["status"] == "proposed":
            _open(desk, state, argv)
        elif argv and state["status"] in ("done", "cancelled"):
            raise RefusedError("not_open", f"{name} is {state['status']}.", "Add a new task with that command.")
        else:
            standing = approvals.find(store.db(), store.home, state)
            if not (command := argv or (standing["accept"] if standing else state["accept"])):
                hint = "Give one with --accept. Or once it is reported done, `amem task accept` finishes it."
                raise invalid(f"{name} has no acceptance command.", hint)
            store.append(approval(desk, state, command, own=command == state["accept"]))
    if argv:
        warn_of_shell_syntax(store, argv)


def retry(desk: Desk, task_id: str) -> None:
    store = desk.store
    with store.writing():
        board = desk.board()
        state = queries.by_prefix(board.db, task_id)
        if not board.handover(state):
            message = f"{label(task_id)} is not an open task that the executor gave up on."
            raise RefusedError("not_handed_over", message, f"See `amem task show {label(task_id)}`.")
        store.append(store.draft(rows.DISPATCH, dispatches.leave(store.home, state)))
