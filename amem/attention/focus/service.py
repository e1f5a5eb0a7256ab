"""`memory.focus`: profiles, focus sessions, focus rules and the monitor."""

import builtins
from collections.abc import Callable
from math import inf
from typing import Any

from amem.attention.delivery.service import Delivery
from amem.attention.delivery.settings import CHANNELS
from amem.attention.focus import queries, report, rows, rules
from amem.attention.focus.judge.model import FocusJudge
from amem.attention.focus.model import Allowable, Allowance, DayReport, FocusState, Observation, Profile, Rule, Stopped
from amem.attention.focus.templates import TEMPLATES
from amem.attention.focus.timer import Timer
from amem.attention.focus.vocabulary import COOLDOWNS, Effect
from amem.attention.routing import digests, scene
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base import jobs, times
from amem.base.actor import require_person
from amem.base.when import dates, spans
from amem.errors import NotFoundError, invalid, one_of
from amem.knowledge.notes.service import Notes
from amem.knowledge.profiles import EVERYDAY, active, editing, sessions
from amem.knowledge.profiles.sessions import Definition, FocusSession, key_of
from amem.knowledge.profiles.tables import ProfilePayload
from amem.storage.store import Capability, Store, operation

_ALLOWANCE_SECONDS = 15 * 60
# How far back `fine` looks for the nudge or unclear verdict that it replies to.
_ANSWERED_WITHIN = 15 * 60


class Focus(Capability):
    """Profiles and the user's focus rules sync. The active profile and all observations stay on this machine."""

    def __init__(self, store: Store, notes: Notes, delivery: Delivery) -> None:
        super().__init__(store)
        self._notes = notes
        self._delivery = delivery
        self._timer = Timer(store, delivery)

    def _session(self) -> FocusSession | None:
        return active.session(self._store.db(), self._store.now())

    def _shown(self, profile: Definition) -> Profile:
        is_active = active.key(self._store.db(), self._store.now()) == profile.key
        return Profile(
            profile.name, profile.about or None, profile.scene, profile.daily or None, profile.cadence, is_active
        )

    @operation
    def add(
        self,
        name: str | None = None,
        *,
        about: str | None = None,
        scene: str | None = None,
        daily: str | None = None,
        cadence: str | None = None,
        template: str | None = None,
        only_new: bool = False,
    ) -> Profile:
        """Define a profile, or change the given fields of an existing one. An empty `about` or `daily` clears it.

        With `only_new`, a name that is taken is an error.
        """
        store = self._store
        require_person(store.actor, "define a profile")
        model = TEMPLATES[one_of("template", template, tuple(TEMPLATES))] if template else None
        name = editing.name(name or template or "")
        known = sessions.all_profiles(store.db()).get(key_of(name))
        if known and only_new:
            raise invalid(f"There is already a profile named {known.name}.", "Choose another name, or edit that one.")
        old = known or Definition(name, scene=model.scene if model else sessions.DEFAULT_SCENE)
        payload = ProfilePayload(
            name=name,
            about=old.about if about is None else editing.text("What a profile is about", about, 500),
            scene=one_of("scene", scene, tuple(THRESHOLDS)) if scene else old.scene,
            daily=old.daily if daily is None else daily.strip() and editing.hours(daily),
            cadence=one_of("cadence", cadence, tuple(COOLDOWNS)) if cadence else old.cadence,
        )
        if not old.clock or [*payload.values()] != [*old[:-1]]:
            editing.define(store, payload)
        for text in reversed(model.preferences if model else ()):  # a brief has the newest first
            self._notes.add(text, kind="preference", scope="shared", profile=name)
        self._timer.tick()
        return self._shown(sessions.profile_named(store.db(), name))

    @operation
    def remove(self, name: str) -> builtins.list[Profile]:
        """Remove a profile. Its preferences and rules are kept, and apply again if a profile of that name is added."""
        require_person(self._store.actor, "remove a profile")
        known = sessions.profile_named(self._store.db(), editing.name(name))
        if (session := self._session()) and session.profile.key == known.key:
            self.stop()
        editing.define(self._store, ProfilePayload(name=known.name, removed=True))
        return self.list()

    @operation
    def list(self) -> builtins.list[Profile]:
        db = self._store.db()
        every = [
            sessions.profile_named(db, EVERYDAY),
            *sorted(sessions.all_profiles(db).values(), key=lambda each: each.key),
        ]
        return [self._shown(profile) for profile in every]

    @operation
    def start(self, name: str, *, duration: str | None = None) -> FocusState:
        """Activate a profile for a duration such as 50m, or until it is stopped. Any active profile ends."""
        store = self._store
        require_person(store.actor, "switch profiles")
        seconds = inf if duration is None else spans.parse(duration)
        profile = sessions.profile_named(store.db(), name)
        if profile.key == EVERYDAY:
            self.stop()
            return self.state()
        with store.writing():
            editing.switch(store, FocusSession(profile, now := store.now(), now + seconds))
        state = self.state()
        if duration and store.settings_or_defaults(CHANNELS)[0][CHANNELS]:
            jobs.request(store.home, store.env, "focus")
        return state

    @operation
    def stop(self) -> Stopped:
        """Return to `everyday`. The events that were held back are sent as one digest, and returned."""
        store = self._store
        require_person(store.actor, "switch profiles")
        self._timer.tick()
        if not (session := self._session()):
            return Stopped(None, 0, [])
        with store.writing():
            editing.switch(store, None)
        self._timer.tick()
        minutes = max(round((store.now() - session.since) / 60), 0)
        return Stopped(session.profile.name, minutes, digests.held_since(store.db(), session.since, store.now()))

    @operation
    def tick(self) -> float | None:
        """Warn, extend or send the digest, if due. In a timed session, returns the seconds until the next step."""
        self._timer.tick()
        return self._timer.seconds_to_wait()

    @operation
    def state(self) -> FocusState:
        self._timer.tick()
        db, now, session = self._store.db(), self._store.now(), self._session()
        said, paused = queries.said(db, session.id if session else EVERYDAY, now), queries.paused_until(db, now)
        seen: dict[str, Any] = dict(queries.recent(db, now) or {})
        return FocusState(
            profile=session.profile.name if session else EVERYDAY,
            about=(session.profile.about or None) if session else None,
            scene=scene.current(db, now).name,
            since=times.stamp(session.since) if session else None,
            until=times.stamp(session.until) if session and session.until < inf else None,
            extended=bool(session and session.extended),
            paused_until=times.stamp(paused) if paused else None,
            said=said["text"] if said else None,
            observation=Observation(seen.get("verdict"), seen.get("gate"), seen["reason"], seen.get("nudge"))
            if seen
            else None,
        )

    @operation
    def observe(
        self,
        app: str,
        title: str = "",
        *,
        still_in_front: Callable[[], bool] | None = None,
        judge: FocusJudge | None = None,
        capture: Callable[[], bytes | None] | None = None,
    ) -> Observation:
        """Judge the window that is in front now. `still_in_front` is asked before any nudge.

        `capture` returns a PNG of that window. It is called only if the user's settings let the judge see one.
        """
        from amem.attention.focus.monitor import Monitor

        self._timer.tick()
        monitor = Monitor(self._store, self._delivery)
        return monitor.observe(app, title, judge, still_in_front or (lambda: True), capture)

    def _add_rule(self, effect: Effect, app: str, title: str, profile: str | None, always: bool) -> Rule:
        require_person(self._store.actor, "change focus rules")
        if profile and always:
            raise invalid("A rule is for one profile, or for all.", "Give --profile or --always, and not both.")
        session = None if always else self._session()
        key = sessions.profile_named(self._store.db(), profile).key if profile else session and session.profile.key
        return rules.add(self._store, effect, app, title, key)

    @operation
    def allow(self, *, app: str = "", title: str = "", profile: str | None = None, always: bool = False) -> Rule:
        """Add an allow rule for `profile`, or else the active one. With none active, or `always`, it is for all."""
        return self._add_rule("allow", app, title, profile, always)

    @operation
    def block(self, *, app: str = "", title: str = "", profile: str | None = None, always: bool = False) -> Rule:
        return self._add_rule("block", app, title, profile, always)

    @operation
    def rules(self) -> builtins.list[Rule]:
        return rules.listed(self._store.db(), self._store.now())

    @operation
    def edit_rule(self, id: str, effect: Effect, *, app: str = "", title: str = "", profile: str | None = None) -> Rule:
        """Put a rule in the place of another. Without a profile it is for all."""
        old = rules.find(self._store, id)
        new = self._add_rule(effect, app, title, profile, always=not profile)
        if rules.equality_key(rules.find(self._store, new.id).payload) != rules.equality_key(old.payload):
            rules.remove(self._store, old.id)
        return new

    @operation
    def remove_rule(self, id: str) -> Rule:
        require_person(self._store.actor, "change focus rules")
        return rules.remove(self._store, id)

    def _remark(self, seconds: float, text: str | None = None) -> rows.RemarkPayload:
        require_person(self._store.actor, "answer the focus monitor")
        session, now = self._session(), self._store.now()
        remark = rows.RemarkPayload(since=now, until=now + seconds, stint=session.id if session else EVERYDAY)
        return {**remark, "text": tidied} if (tidied := editing.text("What you say", text or "", 500)) else remark

    @operation
    def say(self, text: str, *, duration: str = "1h") -> FocusState:
        """State what the user is doing. This outranks all other evidence until it expires or the profile ends.

        An empty text withdraws the statement.
        """
        self._store.append(self._store.draft(rows.SAY, self._remark(spans.parse(duration), text)))
        return self.state()

    @operation
    def pause(self, duration: str = "15m") -> FocusState:
        """Stop the monitor from judging and recording for a while. The profile stays active."""
        self._store.append(self._store.draft(rows.PAUSE, self._remark(spans.parse(duration))))
        return self.state()

    @operation
    def resume(self) -> FocusState:
        self._store.append(self._store.draft(rows.PAUSE, self._remark(0)))
        return self.state()

    def _allowable(self, observation: queries.ObservationEntry) -> Allowable:
        db, now, seen = self._store.db(), self._store.now(), observation.payload
        window = queries.window_of(seen)
        # A block by title shows that this app is used for several things, like a browser.
        rule = rules.rule_for(db, window, active.key(db, now), now)
        by_title = window.is_multipurpose or (rule and "title" in rule.payload)
        is_answered = observation.clock < queries.latest_clock(db, rows.FINE, rows.SAY)
        nudge = None if is_answered else seen.get("nudge")
        return Allowable(
            observation.id, window.app, window.title if by_title else None, nudge, times.stamp(seen["time"])
        )

    @operation
    def allowable(self) -> Allowable | None:
        """The window that was last nudged or found unclear, or else the last window that was seen."""
        db, since = self._store.db(), self._store.now() - _ANSWERED_WITHIN
        unanswered = "time > ? AND s.clock > ? AND "
        answered = queries.latest_clock(db, rows.FINE)
        # By now the user is in a terminal or the console, which is not what they mean.
        candidates = [
            *queries.observations(db, unanswered + "nudged", since, answered, most=1),
            *queries.observations(db, unanswered + "verdict IN ('unclear', 'tolerated')", since, answered, most=1),
            *queries.observations(db, "time > ? AND app != ''", since, most=20),
        ]
        return next((self._allowable(each) for each in candidates if not queries.window_of(each.payload).is_own), None)

    @operation
    def app_in_front(self) -> str | None:
        """The app that the observation in `state` is about."""
        seen = queries.recent(self._store.db(), self._store.now())
        return (seen["app"] or None) if seen else None

    @operation
    def fine(self, reason: str | None = None, *, window: str | None = None) -> Allowance:
        """Briefly allow the window that `allowable` gives now, or the one that it gave with the id `window`."""
        store, remark = self._store, self._remark(_ALLOWANCE_SECONDS, reason)
        if window:
            seen = queries.last(store.db(), "rows.id = ? AND app != ''", window)
            allowed = self._allowable(seen) if seen else None
        else:
            allowed = self.allowable()
        if not allowed:
            raise NotFoundError(
                "nothing_observed",
                "The monitor has seen no window in the last 15 minutes.",
                "To allow one ahead of time, use `amem focus allow` or `amem focus say`.",
            )
        remark["app"] = allowed.app
        if allowed.title is not None:
            remark["title"] = allowed.title
        store.append(store.draft(rows.FINE, remark))
        return Allowance(allowed.app, allowed.title, times.stamp(remark["until"]))

    @operation
    def report(self, day: str | None = None) -> DayReport:
        """The timeline of `day`: today, yesterday or a date, in this machine's local time."""
        now = self._store.now()
        return report.of_day(self._store.db(), dates.parse_day(day or "today", now), now)
