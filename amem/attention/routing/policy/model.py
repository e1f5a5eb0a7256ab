"""The policy as programs see it. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field

from amem.knowledge.notes.vocabulary import Route


@dataclass
class RoutingRule:
    id: str
    topic: str
    route: Route
    text: str
    # None for a shared rule.
    project: str | None
    disputed: bool
    # If set, the rule applies only while this focus profile is active.
    profile: str | None = None


@dataclass
class PolicyReport:
    # The rules of every project.
    rules: list[RoutingRule]
    quiet_hours: list[str]
    whitelist: list[str]
    thresholds: dict[str, float]
    learned: list[str]
    # The whole policy as a POLICY.md.
    markdown: str


@dataclass
class PolicyChange:
    added: list[RoutingRule] = field(default_factory=list)
    # Removed rules are forgotten notes, so `amem restore` brings one back.
    removed: list[RoutingRule] = field(default_factory=list)
    # The new values, or None where nothing changed.
    quiet_hours: list[str] | None = None
    whitelist: list[str] | None = None
    # Only the thresholds that changed.
    thresholds: dict[str, float] = field(default_factory=dict)
