"""Where rows, settings and purge rules are declared. Written by scripts/generate.py."""

from amem.storage.index.projection import Catalog

CATALOG = Catalog(
    modules={
        "delivery": "amem.attention.delivery.tables",
        "focus": "amem.attention.focus.tables",
        "policy": "amem.attention.routing.policy.tables",
        "event": "amem.attention.routing.tables",
        "feedback": "amem.attention.routing.tables",
        "pin": "amem.attention.routing.tables",
        "handoff": "amem.knowledge.handoffs.tables",
        "history": "amem.knowledge.history.tables",
        "note": "amem.knowledge.notes.tables",
        "profile": "amem.knowledge.profiles.tables",
        "project": "amem.knowledge.projects.tables",
        "purge": "amem.storage.tables",
        "checkpoint": "amem.work.decisions.tables",
        "autonomy": "amem.work.decisions.tables",
        "task": "amem.work.tasks.tables",
        "dispatch": "amem.work.tasks.tables",
    },
    layout="14042c09283960ab",
    settings=[
        "amem.attention.delivery.settings",
        "amem.attention.executor.settings",
        "amem.attention.focus.settings",
        "amem.attention.focus.windows.settings",
        "amem.attention.routing.judge.settings",
        "amem.base.core_settings",
        "amem.knowledge.history.settings",
        "amem.knowledge.search.semantic.settings",
        "amem.server.settings",
        "amem.server.web.settings",
        "amem.work.review.settings",
    ],
    purges=[
        "amem.attention.delivery.purge",
        "amem.attention.focus.purge",
        "amem.attention.routing.purge",
        "amem.knowledge.handoffs.purge",
        "amem.knowledge.history.purge",
        "amem.knowledge.notes.purge",
        "amem.knowledge.profiles.purge",
        "amem.work.decisions.purge",
        "amem.work.tasks.purge",
    ],
)
