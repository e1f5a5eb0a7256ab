"""The kinds, scopes, tiers and statuses of notes."""

from typing import Literal, get_args

Kind = Literal["finding", "decision", "contract", "fail", "preference"]
Scope = Literal["project", "shared"]
Tier = Literal["long", "short"]
# Where an event can go, and so where a routing rule may send it.
Route = Literal["interrupt", "digest", "dispatch", "curate", "drop"]
Status = Literal[
    "active", "disputed", "archived", "superseded", "forgotten", "expired", "unreviewed", "accepted", "rejected"
]

KINDS: tuple[Kind, ...] = get_args(Kind)
SCOPES: tuple[Scope, ...] = get_args(Scope)
TIERS: tuple[Tier, ...] = get_args(Tier)
# A candidate is unreviewed, then accepted or rejected. After its review it is no longer listed.
REVIEWED: tuple[Status, ...] = ("accepted", "rejected")
STATUSES: tuple[Status, ...] = tuple(status for status in get_args(Status) if status not in REVIEWED)
LIVE: tuple[Status, ...] = ("active", "disputed")
# What briefs and hooks draw on.
SERVED: tuple[Status, ...] = (*LIVE, "unreviewed")
ROUTES: tuple[Route, ...] = get_args(Route)

CANDIDATE_OP = "note.candidate"
PREFERENCES_SINCE = "0.1.0"
SHORT_TIER_DAYS = 14

# A rule with one of these paths applies everywhere.
EVERY_FILE = frozenset({".", "*", "**", "**/*"})
# What an imported note's `digest` is a hash of. Stored digests depend on this order.
DIGESTED_FIELDS = ("text", "kind", "title", "tier", "session", "ref", "paths", "tags")
