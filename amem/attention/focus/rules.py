"""Focus rules that allow or block windows: the user's, which sync, and those learned on this machine."""

import sqlite3
from dataclasses import replace

from amem.attention.focus import queries, rows
from amem.attention.focus.model import Rule
from amem.attention.focus.queries import Entry
from amem.attention.focus.rows import RulePayload
from amem.attention.focus.vocabulary import Effect
from amem.attention.focus.window import Window, app_name, has_phrase, normalize
from amem.attention.routing.patterns import has_wildcard, occurs_in
from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.errors import NotFoundError, invalid
from amem.knowledge.profiles import editing
from amem.knowledge.profiles.tables import SINCE
from amem.storage.store import Store

Stored = Entry[RulePayload]
_VERDICTS_TO_LEARN = 3
_LEARNED_SECONDS = 4 * 3600


def equality_key(rule: RulePayload) -> tuple[object, ...]:
    where = app_name(rule.get("app", "")), normalize(rule.get("title", ""))
    return rule["effect"], *where, rule.get("profile"), "until" in rule, rule.get("wildcards", False)


def standing(db: sqlite3.Connection, now: float) -> list[Stored]:
    """The rules that are neither removed nor expired, oldest first, including duplicates made on two machines."""
    removed = {rule_id for removal in queries.written(db, rows.REMOVAL) for rule_id in removal.payload["rules"]}
    return [rule for rule in reversed(queries.written(db, rows.RULE, now)) if rule.id not in removed]


def listed(db: sqlite3.Connection, now: float) -> list[Rule]:
    once = {equality_key(rule.payload): rule for rule in reversed(standing(db, now))}
    every = sorted(once.values(), key=lambda rule: rule.clock)
    return [
        replace(
            shown(rule),
            overridden_by=next((each.id[:8] for each in every if _overrides(each.payload, rule.payload)), None),
        )
        for rule in every
    ]


def _overrides(block: RulePayload, allow: RulePayload) -> bool:
    if (block["effect"], allow["effect"]) != ("block", "allow") or block.get("profile") not in (
        None,
        allow.get("profile"),
    ):
        return False
    return _fits(block, Window(allow.get("app", ""), allow.get("title", "")))


def _has_wildcard(rule: RulePayload) -> bool:
    return has_wildcard(rule.get("app", "") + rule.get("title", ""))


def shown(rule: Stored) -> Rule:
    given = rule.payload
    until = times.stamp(given["until"]) if "until" in given else None
    is_literal = _has_wildcard(given) and not (until or given.get("wildcards"))
    return Rule(
        rule.id[:8], given["effect"], given.get("app"), given.get("title"), given.get("profile"), until, is_literal
    )


def _fits(rule: RulePayload, window: Window) -> bool:
    if "until" in rule:
        app, title = window.context
        return rule.get("app") == app and rule.get("title", title) == title
    app, title = app_name(rule.get("app", "")), normalize(rule.get("title", ""))
    wanted = [
        (pattern, text) for pattern, text in ((app, app_name(window.app)), (title, normalize(window.title))) if pattern
    ]
    if rule.get("wildcards"):
        return bool(wanted) and all(occurs_in(pattern, text) for pattern, text in wanted)
    return bool(wanted) and all(has_phrase(text, phrase) for phrase, text in wanted)


def _in_force(db: sqlite3.Connection, profile: str, now: float) -> list[Stored]:
    return [rule for rule in standing(db, now) if rule.payload.get("profile", profile) == profile]


def rule_for(db: sqlite3.Connection, window: Window, profile: str, now: float) -> Stored | None:
    """The rule for a window. A block beats an allow, and the user's own rule beats a learned one."""
    fitting = [rule for rule in _in_force(db, profile, now) if _fits(rule.payload, window)]
    return min(fitting, key=lambda rule: (rule.payload["effect"] != "block", "until" in rule.payload), default=None)


def add(store: Store, effect: Effect, app: str, title: str, profile: str | None) -> Rule:
    rule = RulePayload(effect=effect)
    if app_name(app := editing.text("An app's name", app, 200)):
        rule["app"] = app
    if title := editing.text("A rule's title", title, 300):
        rule["title"] = title
    if len(rule) == 1:
        raise invalid("A rule needs an app, words of a title, or both.", "Give --app NAME or --title WORDS.")
    if _has_wildcard(rule):
        rule["wildcards"] = True
    if profile:
        rule["profile"] = profile
    draft = store.draft(rows.RULE, rule)
    with store.writing():
        same = [each for each in standing(store.db(), store.now()) if equality_key(each.payload) == equality_key(rule)]
        return shown(same[0] if same else Entry(store.append(draft)[0], 0, rule))


def find(store: Store, typed: str) -> Stored:
    prefix = typed.strip().lower()
    found = [rule for rule in standing(store.db(), store.now()) if prefix and rule.id.startswith(prefix)]
    if len(found) != 1:
        code, many = ("ambiguous_id", "Several rules have") if found else ("not_found", "No rule has")
        raise NotFoundError(code, f"{many} an id that starts with {typed[:40]!r}.", "`amem focus rules` lists them.")
    return found[0]


def remove(store: Store, typed: str) -> Rule:
    found, every = find(store, typed), standing(store.db(), store.now())
    duplicates = [rule.id for rule in every if equality_key(rule.payload) == equality_key(found.payload)]
    store.append(store.draft(rows.REMOVAL, rows.RemovalPayload(rules=duplicates), activity="until" in found.payload))
    return shown(found)


def learn(store: Store, window: Window, profile: str, session_id: str) -> None:
    """Add a temporary allow rule once the judge has called a window focused several times in a row.

    Removing a rule, or any other verdict, starts the count again.
    """
    db, now, (app, title) = store.db(), store.now(), window.context
    blocks = [rule.payload for rule in _in_force(db, profile, now) if rule.payload["effect"] == "block"]
    if any(_fits(rule, window) for rule in blocks):
        return
    # If a block by title may match another window of this app, rules are learned for single titles.
    by_title = window.is_multipurpose or any(_fits(rule, Window(window.app, rule.get("title", ""))) for rule in blocks)
    earlier = [
        rule.clock for rule in queries.written(db, rows.RULE) if "until" in rule.payload and _fits(rule.payload, window)
    ]
    after = max([queries.latest_clock(db, rows.REMOVAL, rows.SAY), *earlier])
    same = "judged AND app = ? AND (NOT ? OR context = ?) AND stint = ? AND s.clock > ?"
    verdicts = queries.observations(db, same, app, by_title, title, session_id, after, most=_VERDICTS_TO_LEARN)
    if [each.payload.get("verdict") for each in verdicts] == ["focused"] * _VERDICTS_TO_LEARN:
        rule = RulePayload(effect="allow", app=app, profile=profile, until=now + _LEARNED_SECONDS)
        if by_title:
            rule["title"] = title
        if store.floors.is_at_least(SINCE):
            store.append(store.draft(rows.RULE, rule, activity=True, by=AUTOMATIC))
