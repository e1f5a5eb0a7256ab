"""`memory.autonomy`: reading and setting which questions may be decided without the user."""

import math
from dataclasses import dataclass
from typing import Any

from amem.base.actor import require_person
from amem.errors import RefusedError, invalid, one_of
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import ask, rows
from amem.work.decisions.policy import Policy, RuleKey
from amem.work.decisions.vocabulary import CLASSES, DECIDED_AT, LEVELS, STRUCTURAL, TIER0, shown_id

CAPS = ("daily", "project")


@dataclass
class Rule:
    setting: str
    value: str
    of_class: str | None
    # No project means everywhere, and no path means the whole project.
    project: str | None
    path: str | None


@dataclass
class AutonomyReport:
    # The values that apply in this project, outside any path with a rule of its own.
    level: str
    decides: list[str]
    reserved: list[str]
    daily_cap: float
    project_cap: float
    # Everything that the user has set, anywhere.
    rules: list[Rule]


class Autonomy(Capability):
    """A rule applies everywhere, or with `project` to this project, or with `path` to that part of this project.

    Only the user may set a rule. It syncs, and waiting questions are checked against the policy again.
    """

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    @operation
    def get(self, *, path: str | None = None) -> AutonomyReport:
        keys, policy = self._projects.keys_here(), Policy(self._store.db())
        paths = [self._projects.anchor(path)] if path else []
        level = policy.level(keys, paths)
        reserved = [name for name in CLASSES if policy.is_reserved(name, keys, paths)]
        return AutonomyReport(
            level=level,
            decides=[name for name in DECIDED_AT[level] if name not in reserved],
            reserved=reserved,
            daily_cap=policy.cap("daily_cap", keys),
            project_cap=policy.cap("project_cap", keys),
            rules=[
                Rule(
                    rule_key.setting, value, rule_key.of_class or None, rule_key.project or None, rule_key.path or None
                )
                for rule_key, value in sorted(policy.rules.items())
            ],
        )

    @operation
    def set_level(self, level: str, *, project: bool = False, path: str | None = None) -> AutonomyReport:
        return self._set({"setting": "level", "value": one_of("level", level, LEVELS)}, project, path)

    @operation
    def reserve(self, of_class: str, *, project: bool = False, path: str | None = None) -> AutonomyReport:
        """Make questions of this class wait for the user."""
        rule = {"setting": "owner", "value": "reserve", "of_class": one_of("class", of_class, CLASSES)}
        return self._set(rule, project, path)

    @operation
    def allow(self, of_class: str, *, project: bool = False, path: str | None = None) -> AutonomyReport:
        """Lift a reservation. The level still says which classes are decided."""
        if one_of("class", of_class, CLASSES) in (*TIER0, STRUCTURAL, "other"):
            raise RefusedError(
                "ineligible",
                f"Questions of class {of_class} always wait for you: no setting changes that.",
                "Answer them with `amem answer`.",
            )
        report = self._set({"setting": "owner", "value": "allow", "of_class": of_class}, project, path)
        if of_class not in report.decides:
            self._store.notify(f"{of_class} is not reserved now, but the level {report.level} does not decide it.")
        return report

    @operation
    def set_cap(self, which: str, amount: float, *, project: bool = False) -> AutonomyReport:
        """The most that agents may commit to, by the `cost` they give, in 24 hours or in a project's 30 days."""
        if not (math.isfinite(amount) and amount >= 0):
            raise invalid("A cap must be a number, and not negative.", "With 0, every question that has a cost waits.")
        return self._set({"setting": f"{one_of('cap', which, CAPS)}_cap", "value": repr(float(amount))}, project, None)

    def _set(self, rule: Any, project: bool, path: str | None) -> AutonomyReport:
        store = self._store
        require_person(store.actor, "set autonomy")
        if path:
            rule["path"] = self._projects.anchor(path)
        if project or path:
            self._projects.required()
        store.draft(rows.AUTONOMY, rule)
        with store.writing():
            here = self._projects.current() if project or path else None
            if here:
                rule["project"] = here.key
            rule_key, latest = RuleKey.of(rule), Policy(store.db()).latest
            # Also replace the rule under any linked project key, which would otherwise still apply.
            rule["seen"] = [
                i for key in (here.keys if here else [""]) for i in latest.get(rule_key._replace(project=key), [])
            ]
            store.append(store.draft(rows.AUTONOMY, rule))
            for state in ask.reroute(store, self._projects):
                store.notify(f"{shown_id(state.id)} was waiting, and is now decided.")
        return self.get(path=path)
