"""The tasks that cannot move on without the person."""

from amem.tasks.model import Task


def needs_person(task: Task) -> bool:
    """It is proposed, its acceptance command may not run here yet, or its result awaits their word."""
    has_unapproved_command = task.status in ("open", "claimed") and bool(task.accept) and not task.approved
    return task.status in ("proposed", "unverified", "conflict") or (has_unapproved_command and not task.elsewhere)
