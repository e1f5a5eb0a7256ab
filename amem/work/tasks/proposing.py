"""Proposing a task. It is apart from the service, which is too slow to import for `amem push`."""

from amem.base.actor import AUTOMATIC
from amem.storage.store import Store
from amem.work.tasks import inputs, rows


def propose(store: Store, title: str, project: str | None) -> str:
    """Add a task that stays on this machine, and cannot be claimed, until the user approves it. Returns its id."""
    payload = rows.TaskPayload(title=inputs.text("title", title, required=True), proposed=True)
    if project:
        payload["project"] = project
    return rows.label(store.append(store.draft(rows.ADD, payload, activity=True, by=AUTOMATIC))[0])
