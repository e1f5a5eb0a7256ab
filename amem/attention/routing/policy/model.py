"""The policy as programs see it. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field

from amem.knowledge.notes.vocabulary import Route


@dataclass
class Override:
    """A rule that takes events from a pin or from another rule."""

    id: str
    topic: str
    route: Route
    project: str | None
    profile: str | None
    # False if it takes only some of the topics, or only in its project or profile.
    wholly: bool

    def __str__(self) -> str:
        where = "".join(f" in {name}" for name in (self.project, self.profile) if name)
        return (
            f"{'' if self.wholly else 'partly '}overridden by the rule that sends {self.topic} to {self.route}{where}"
        )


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
    # Filled in only where the whole policy is listed.
    overridden_by: list[Override] = field(default_factory=list)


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
