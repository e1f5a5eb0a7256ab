"""What holds a question. With nothing, it is decided."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from amem.base.times import DAY
from amem.work.decisions import queries
from amem.work.decisions.policy import PROJECT_CAP_DAYS, Policy
from amem.work.decisions.vocabulary import DECIDED_AT, STRUCTURAL, TIER0


def _is_over_budget(db: sqlite3.Connection, policy: Policy, cost: float, projects: Sequence[str], now: float) -> bool:
    if not cost:
        return False
    today = queries.spent(db, now - DAY)
    in_project = queries.spent(db, now - PROJECT_CAP_DAYS * DAY, projects)
    return today + cost > policy.cap("daily_cap", projects) or in_project + cost > policy.cap("project_cap", projects)


def holds(
    db: sqlite3.Connection, policy: Policy, inputs: Mapping[str, Any], projects: Sequence[str], now: float
) -> list[str]:
    """`inputs` is an ask's payload, and `projects` the keys of its project."""
    classes, given = inputs["classes"], inputs.get("paths", [])
    named = policy.paths_named_in(" ".join([inputs["question"], *inputs["options"], inputs.get("why", "")]))
    # A path that is only mentioned can hold a question, and never clear it.
    readings = [given, [*given, *named]] if named else [given]
    by_level = [name for name in classes if name not in (*TIER0, STRUCTURAL)]
    reasons = {
        "tier0": not set(classes).isdisjoint(TIER0),
        "never": STRUCTURAL in classes,
        "irreversible": inputs.get("irreversible"),
        "to_person": inputs.get("for_person"),
        "no_option": "recommend" not in inputs,
        "budget": _is_over_budget(db, policy, inputs.get("cost", 0), projects, now),
        "level": any(name not in DECIDED_AT[policy.level(projects, paths)] for name in by_level for paths in readings),
        "owner": any(policy.is_reserved(name, projects, paths) for name in classes for paths in readings),
    }
    return [hold for hold, applies in reasons.items() if applies]
