"""`memory.policy`: reading and changing the routing policy."""

from collections.abc import Sequence
from dataclasses import replace

from amem.attention.routing import learning, vocabulary
from amem.attention.routing.policy import current, markdown, overrides
from amem.attention.routing.policy.current import Policy, QuietHours, Rule
from amem.attention.routing.policy.markdown import Document, Entry
from amem.attention.routing.policy.model import PolicyChange, PolicyReport, RoutingRule
from amem.attention.routing.policy.tables import POLICY, PolicyPayload
from amem.base.actor import require_person
from amem.base.privacy.display import count
from amem.errors import AmemError, NotFoundError
from amem.knowledge.notes import rows, write
from amem.knowledge.notes.filters import split_commas
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.routing_rules import glob, literal
from amem.knowledge.notes.service import Notes
from amem.knowledge.profiles import EVERYDAY, sessions
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Draft, Store, operation


def _shown(rule: Rule) -> RoutingRule:
    return RoutingRule(
        rule.id, rule.glob, rule.route, rule.text, rule.project or None, bool(rule.dispute), rule.profile or None
    )


def _wording(topic: str, route: str) -> str:
    return f"Mute {topic}" if route == "drop" else f"Route {topic} to {route}"


def _muting(topic: str) -> Entry:
    return Entry(glob(literal(topic)), "drop")


class RoutingPolicy(Capability):
    """Rules, quiet hours and thresholds. All of them sync."""

    def __init__(self, store: Store, projects: Projects, notes: Notes) -> None:
        super().__init__(store)
        self._projects = projects
        self._notes = notes

    def _whole(self) -> Policy:
        return current.load(self._store.db(), None, self._store.now())

    @operation
    def get(self) -> PolicyReport:
        policy, learned = self._whole(), learning.in_words(self._store.db(), self._store.now())
        rules = [replace(_shown(rule), overridden_by=overrides.of_rule(policy, rule)) for rule in policy.rules]
        remarks = {rule.id: str(other) for rule in rules for other in rule.overridden_by if other.wholly}
        return PolicyReport(
            rules=rules,
            quiet_hours=[*policy.quiet.hours],
            whitelist=[*policy.quiet.whitelist],
            thresholds=dict(policy.thresholds),
            learned=learned,
            markdown=markdown.markdown(policy, learned, remarks),
        )

    @operation
    def rule_for(self, topic: str) -> RoutingRule | None:
        """The rule that holds for a topic in this project."""
        keys = self._projects.keys_here()
        rule = current.load(self._store.db(), keys, self._store.now()).rule_for(topic)
        return _shown(rule) if rule else None

    @operation
    def mute(self, topic: str, space: str | None = None) -> Note:
        """Add a shared rule that drops this topic and its subtopics. A `*` in `topic` is not a wildcard."""
        wanted = _muting(topic)
        if known := self._rules_like(wanted):
            return self._notes.get(known[0].id)
        text = _wording(wanted.glob, "drop")
        return self._notes.add(text, kind="preference", scope="shared", topic=wanted.glob, route="drop", space=space)

    def _rules_like(self, entry: Entry) -> list[Rule]:
        return [rule for rule in self._whole().rules if Entry.of(rule) == entry]

    @operation
    def unmute(self, topic: str) -> None:
        """Remove the rule that `mute` added, if it is still there."""
        with self._store.writing():
            self._remove(self._rules_like(_muting(topic)))

    @operation
    def set_rule(self, topic: str, route: str, *, profile: str = "", id: str | None = None) -> PolicyChange:
        """Add a shared rule, or change the one with this id. It replaces any with its topic, project and profile."""
        require_person(self._store.actor, "change the routing policy")
        topic, rules = glob(topic), self._whole().rules
        edited = [rule for rule in rules if rule.id == id]
        if id and not edited:
            raise NotFoundError("not_found", "That rule was changed or removed meanwhile.", "Look at the rules again.")
        place = (topic, edited[0].project if edited else "", profile and sessions.key_of(profile))
        same = [rule for rule in rules if (rule.glob, rule.project, rule.profile) == place and rule.id != id]
        if not (replaced := [*edited, *same]):
            text = _wording(topic, route)
            note = self._notes.add(text, kind="preference", scope="shared", topic=topic, route=route, profile=profile)
        elif [(rule.glob, rule.route, rule.profile) for rule in replaced] == [(topic, route, place[2])]:
            return PolicyChange()
        else:
            old, *others = replaced
            # Words of the user's own stay, while amem's would now be untrue.
            is_generated = old.text in (_wording(old.glob, old.route), f"Route {old.glob} to {old.route}")
            note = self._notes.edit(
                old.id,
                _wording(topic, route) if is_generated else None,
                topic=topic,
                route=route,
                profile=None if place[2] == old.profile else profile,
                supersedes=[rule.id for rule in others],
            )
        added = [_shown(rule) for rule in self._whole().rules if rule.id == note.id]
        return PolicyChange(added, [*map(_shown, replaced)])

    @operation
    def set_quiet_hours(self, hours: str | None, whitelist: str | Sequence[str] = ()) -> PolicyChange:
        """`hours` is like "23:00-08:00", in local time, or None for no quiet hours."""
        require_person(self._store.actor, "set quiet hours")
        allowed = tuple(sorted(set(map(glob, split_commas(whitelist)))))
        quiet = QuietHours(() if hours is None else (markdown.hours(hours),), allowed)
        if not self._quiet_drafts(quiet, PolicyChange()):  # a refusal must come before the lock is made
            return PolicyChange()
        with self._store.writing():
            self._store.append(*self._quiet_drafts(quiet, change := PolicyChange()))
        return change

    @operation
    def import_text(self, text: str, *, edited_from: str | None = None) -> PolicyChange:
        """Replace each section of the policy that the POLICY.md text contains. If any line is bad, nothing changes.

        `edited_from` is the text that the user started with. If it is given, only their edits are applied, so changes
        that another process or a sync has made since are kept.
        """
        require_person(self._store.actor, "change the routing policy")
        wanted, start = Document(text), None if edited_from is None else Document(edited_from)
        # A refusal must come before the lock is made.
        drafts = self._rule_drafts(wanted, start) + self._setting_drafts(wanted, start, PolicyChange())
        self._warn_about_profiles(wanted, start)
        if not (drafts or self._rules_to_remove(wanted, start)):
            return PolicyChange()
        with self._store.writing():
            change, unwanted = PolicyChange(), self._rules_to_remove(wanted, start)
            ids = self._store.append(*self._rule_drafts(wanted, start), *self._setting_drafts(wanted, start, change))
            self._remove(unwanted)
            change.added = [_shown(rule) for rule in self._whole().rules if rule.id in ids]
            change.removed = [*map(_shown, unwanted)]
        return change

    def _rule_drafts(self, wanted: Document, start: Document | None) -> list[Draft]:
        known = {*map(Entry.of, self._whole().rules), *(start.entries if start else ())}
        drafts, problems = [], []
        for entry, number in wanted.entries.items():
            if entry in known:
                continue
            fields = {
                "text": _wording(entry.glob, entry.route), "kind": "preference", "tier": "long",
                "scope": "project" if entry.project else "shared", "project": entry.project,
                "topic": entry.glob, "route": entry.route, "profile": entry.profile,
            }  # fmt: skip
            self._store.floors.require(vocabulary.SINCE, "a routing rule")  # no fault of the line
            try:
                drafts.append(self._store.draft(rows.NOTE, write.build_payload(fields)))
            except AmemError as error:
                problems.append(f"Line {number}: {error.message}")
        if problems:
            raise markdown.bad_lines_error(problems)
        return drafts

    def _warn_about_profiles(self, wanted: Document, start: Document | None) -> None:
        held = {*map(Entry.of, self._whole().rules)}
        known = {"", EVERYDAY, *sessions.all_profiles(self._store.db())}
        for name in sorted({entry.profile for entry in wanted.entries if entry not in held} - known):
            self._store.notify(f"There is no profile {name[:60]!r}, so its rules wait until `amem focus add` makes it.")
        if spared := len(self._missing(wanted, start)) - len(self._rules_to_remove(wanted, start)):
            self._store.notify(f"Kept {count(spared, 'rule')} with a profile, since this text names no profile.")

    def _rules_to_remove(self, wanted: Document, start: Document | None) -> list[Rule]:
        """The rules missing from the file. If the file names no profile, rules with a profile are kept."""
        covers_profiles = start is not None or any(entry.profile for entry in wanted.entries)
        return [rule for rule in self._missing(wanted, start) if covers_profiles or not rule.profile]

    def _missing(self, wanted: Document, start: Document | None) -> list[Rule]:
        return [
            rule
            for rule in self._whole().rules
            if (entry := Entry.of(rule)).section in wanted.sections
            and entry not in wanted.entries
            and (start is None or entry in start.entries)
        ]

    def _remove(self, unwanted: Sequence[Rule]) -> None:
        """Forget each rule with its earlier versions, or one of those would apply in its place."""
        for rule in unwanted:
            live = self._whole().rules
            if not any(other.id == rule.id for other in live):  # already removed with a duplicate or a disputing rule
                continue
            gone = {other.id for other in unwanted}
            kept = [other for other in live if rule.dispute and other.dispute == rule.dispute and other.id not in gone]
            if len(kept) == 1:
                self._notes.resolve(kept[0].id)
            else:
                self._notes.forget(rule.id, chain=not kept)

    def _quiet_drafts(self, quiet: QuietHours, change: PolicyChange) -> list[Draft]:
        if quiet == self._whole().quiet:
            return []
        change.quiet_hours, change.whitelist = [*quiet.hours], [*quiet.whitelist]
        seen = sorted(current.latest(self._store.db(), "quiet_hours"))
        payload = PolicyPayload(setting="quiet_hours", hours=[*quiet.hours], whitelist=[*quiet.whitelist], seen=seen)
        return [self._store.draft(POLICY, payload)]

    def _setting_drafts(self, wanted: Document, start: Document | None, change: PolicyChange) -> list[Draft]:
        drafts = []
        if markdown.QUIET in wanted.sections and not (start and start.quiet == wanted.quiet):
            drafts += self._quiet_drafts(wanted.quiet, change)
        if markdown.SCENE_THRESHOLDS not in wanted.sections:
            return drafts
        held, latest = self._whole().thresholds, current.latest(self._store.db(), "threshold")
        for scene, usual in vocabulary.THRESHOLDS.items():
            value = wanted.thresholds.get(scene, usual)
            if value != held[scene] and not (start and start.thresholds.get(scene) == value):
                change.thresholds[scene] = value
                seen = sorted(row_id for row_id, side in latest.items() if side.get("scene") == scene)
                payload = PolicyPayload(setting="threshold", scene=scene, threshold=value, seen=seen)
                drafts.append(self._store.draft(POLICY, payload))
        return drafts
