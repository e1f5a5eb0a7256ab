"""The tasks that cannot move on without the person."""

from amem.tasks.model import Task


def needs_person(task: Task) -> bool:
    """It is proposed or handed over, its acceptance command may not run here yet, or its result awaits their word."""
    has_unapproved_command = task.status in ("open", "claimed") and bool(task.accept) and not task.approved
    return task.needs_person or (has_unapproved_command and not task.elsewhere)
