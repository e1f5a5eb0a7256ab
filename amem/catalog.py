"""Every family of rows, and the module that declares and folds it."""

from amem.index.projection import Catalog

# Between releases, raise `revision` when tables or folds change, and every index is rebuilt. A release
# that changes them raises INDEX_NUMBER too, so that versions installed side by side keep a file each.
CATALOG = Catalog(
    {
        "handoff": "amem.handoffs.tables",
        "history": "amem.history.tables",
        "note": "amem.notes.tables",
        "purge": "amem.notes.tables",
        "checkpoint": "amem.decisions.tables",
        "autonomy": "amem.decisions.tables",
        "policy": "amem.routing.policy.tables",
        "event": "amem.routing.tables",
        "feedback": "amem.routing.tables",
        "pin": "amem.routing.tables",
        "project": "amem.projects.tables",
        "task": "amem.tasks.tables",
    },
    revision=12,
)
