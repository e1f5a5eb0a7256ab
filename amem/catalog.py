"""Where rows and settings are declared. Written by scripts/generate.py."""

from amem.index.projection import Catalog

CATALOG = Catalog(
    modules={
        "checkpoint": "amem.decisions.tables",
        "autonomy": "amem.decisions.tables",
        "delivery": "amem.delivery.tables",
        "focus": "amem.focus.tables",
        "handoff": "amem.handoffs.tables",
        "history": "amem.history.tables",
        "note": "amem.notes.tables",
        "purge": "amem.notes.tables",
        "profile": "amem.profiles.tables",
        "project": "amem.projects.tables",
        "policy": "amem.routing.policy.tables",
        "event": "amem.routing.tables",
        "feedback": "amem.routing.tables",
        "pin": "amem.routing.tables",
        "task": "amem.tasks.tables",
        "dispatch": "amem.tasks.tables",
    },
    layout="ce5a3e4bf1c99df4",
    settings=[
        "amem.delivery.settings",
        "amem.executor.settings",
        "amem.focus.settings",
        "amem.focus.windows.settings",
        "amem.history.settings",
        "amem.home.settings",
        "amem.recall.semantic.settings",
        "amem.review.settings",
        "amem.routing.judges.settings",
        "amem.serve.settings",
        "amem.web.settings",
    ],
)
