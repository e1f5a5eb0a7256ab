"""The slot for preferences at the top of a brief."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.knowledge.notes import queries
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.profiles import active
from amem.recall.brief.lines import RULE_BYTES, mode_name, rule_line, rule_text, size
from amem.recall.brief.rules import holds_everywhere, in_order

HEADING = "## Preferences\n"
SESSION_SHARE = 0.4
COMMAND_SHARE = 0.5
_DROPPED_ANNOUNCED = 10


class Slot(NamedTuple):
    text: str
    shown: list[StoredNote]
    dropped: list[StoredNote]
    # The start of `text` that holds the active profile's rules.
    mode: str


def outside_slot(db: sqlite3.Connection, project_keys: Sequence[str], now: float, profile: str) -> list[StoredNote]:
    """The routing rules and those of other profiles, newest first."""
    where = queries.NoteWhere().never_shown_in(profile).in_projects([queries.SHARED, *project_keys], by_index=False)
    return [*queries.without_equals(db, queries.newest(db, where.stored_as(LIVE, by_index=False), now))]


def live(
    db: sqlite3.Connection, project_keys: Sequence[str], now: float, profile: str | None = None
) -> list[StoredNote]:
    """The preferences in force, in the order in which they get a place. The profile is by default the active one."""
    where = queries.visible_from(project_keys).stored_as(LIVE).of_kinds(["preference"])
    where = where.for_agents().without_other_profiles(profile or active.key(db, now))
    rules = queries.without_equals(db, queries.newest(db, where, now))
    return in_order(rules, now)


def _heading(rule: StoredNote) -> str:
    return f"## Overriding preferences in {mode_name(rule)}\n" if "profile" in rule.payload else HEADING


def fill(rules: Sequence[StoredNote], budget: int, room: float) -> Slot:
    """One rule for each 240 bytes of the budget, within `room` bytes, and each whole or not at all.

    A rule for certain files takes no part: it waits for them.
    """
    text = mode = heading = ""
    shown: list[StoredNote] = []
    dropped = []
    for rule in filter(holds_everywhere, rules):
        has_place = len(shown) < budget // RULE_BYTES and rule_text(rule.payload["text"]) is not None
        its_heading = _heading(rule)
        if has_place and size(longer := text + its_heading * (its_heading != heading) + rule_line(rule)) <= room:
            text, heading = longer, its_heading
            mode = mode if heading == HEADING else text
            shown.append(rule)
        else:
            dropped.append(rule)
    return Slot(text, shown, dropped, mode)


def sidecar_fields(slot: Slot) -> dict[str, object]:
    in_mode = [rule.id[:SHORT_ID] for rule in slot.shown if "profile" in rule.payload]
    return {"text": slot.text, "mode_length": len(slot.mode), "mode_shown": in_mode}


def mode_section(db: sqlite3.Connection, project_keys: Sequence[str], budget: int, now: float) -> str:
    """The active profile's rules, as a session's brief has them."""
    if not queries.has_profile_rules(db):
        return ""
    return fill(live(db, project_keys, now), budget, budget * SESSION_SHARE).mode


def _called(rule: StoredNote) -> str:
    """What to call a rule when announcing it. A routing rule is named by its effect, which its text may not state."""
    topic, route = rule.payload.get("topic"), rule.payload.get("route")
    what = f"routing rule ({clip(one_line(f'{topic} -> {route}'), 220)})" if topic and route else "preference"
    return f"{what} for the profile {clip(one_line(profile), 60)}" if (profile := rule.payload.get("profile")) else what


def announcements(rules: Sequence[StoredNote], shown: Sequence[str]) -> dict[str, str]:
    """By id, what to tell the person of the rules that agents wrote: all that are shown, and the newest others."""
    by_agents = [rule for rule in rules if rule.row["by"] != PERSON and not rule.payload.get("reviewed")]
    dropped = [rule for rule in by_agents if rule.id not in shown]
    return {
        rule.id: f"{clip(one_line(rule.row['by']), 20)} wrote a {_called(rule)}: "
        f'"{clip(one_line(rule.payload["text"]), 120)}". To drop it: amem forget {rule.id[:SHORT_ID]}'
        for rule in [rule for rule in by_agents if rule.id in shown] + dropped[:_DROPPED_ANNOUNCED]
    }
