"""Where rows and settings are declared. Written by scripts/generate.py."""

from amem.index.projection import Catalog

CATALOG = Catalog(
    modules={
        "checkpoint": "amem.decisions.tables",
        "autonomy": "amem.decisions.tables",
        "handoff": "amem.handoffs.tables",
        "history": "amem.history.tables",
        "note": "amem.notes.tables",
        "purge": "amem.notes.tables",
        "project": "amem.projects.tables",
        "policy": "amem.routing.policy.tables",
        "event": "amem.routing.tables",
        "feedback": "amem.routing.tables",
        "pin": "amem.routing.tables",
        "task": "amem.tasks.tables",
    },
    layout="eaaef437dfaaea8e",
    settings=[
        "amem.delivery.settings",
        "amem.home.settings",
    ],
)
