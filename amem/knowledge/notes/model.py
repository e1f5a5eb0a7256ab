"""A note as programs see it. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field

from amem.base.home import PERSONAL
from amem.knowledge.notes.vocabulary import Kind, Scope, Status, Tier


@dataclass
class Note:
    """One version of a note."""

    id: str
    kind: Kind
    title: str | None
    text: str
    scope: Scope
    project: str | None
    tier: Tier
    status: Status
    at: str
    by: str
    paths: list[str]
    tags: list[str]
    ref: str | None
    # Only a routing rule has these: a glob of topics, and where their events go.
    topic: str | None = field(default=None, kw_only=True)
    route: str | None = field(default=None, kw_only=True)
    # If set, the preference applies only while this focus profile is active.
    profile: str | None = field(default=None, kw_only=True)
    # Whether content that it is anchored to has changed or gone in this checkout.
    stale: bool = field(default=False, kw_only=True)
    space: str = field(default=PERSONAL, kw_only=True)
