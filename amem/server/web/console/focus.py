"""Console routes for focus profiles, the monitor's report of a day, and focus rules."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from amem.attention.focus.model import Allowable, Allowance, DayReport, FocusState, Profile, Rule, Stopped, Stretch
from amem.attention.focus.templates import TEMPLATES
from amem.attention.focus.vocabulary import COOLDOWNS, KEEP_DAYS, Effect, Verdict
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base import times
from amem.server.web.console.common import Done, Limit, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite

router = APIRouter(prefix="/focus")
# How many marks a lane of the drawing has room for.
_RESOLUTION = 300


@dataclass
class Mark:
    # A verdict, or `skipped`.
    lane: str
    since: str
    until: str


@dataclass
class Choices:
    scenes: list[str]
    cadences: list[str]
    templates: list[str]


@dataclass
class FocusOverview:
    state: FocusState
    profiles: list[Profile]
    rules: list[Rule]
    choices: Choices
    # The days whose activity is still kept, today first.
    days: list[str]
    # The report's timeline is newest first, and cut to the limit. `stretches` is its length before the cut.
    report: DayReport
    stretches: int
    # The whole day, to draw.
    marks: list[Mark]
    # The app of the state's observation, and the window that "This is fine" is about, which may be another.
    app_in_front: str | None
    allowable: Allowable | None


class NamedProfile(BaseModel):
    name: Text


class ProfileStart(NamedProfile):
    duration: Text | None = None


class ProfileDefinition(BaseModel):
    """A new profile, or changes to one. A field that is left out keeps its value."""

    name: Text | None = None
    about: Text | None = None
    scene: Text | None = None
    daily: Text | None = None
    cadence: Text | None = None
    template: Text | None = None
    # Refuse a name that is taken.
    only_new: bool = False


class Remark(BaseModel):
    text: Text = ""


class Correction(Remark):
    # The id of the overview's `allowable`, so that the window that was shown is the one allowed.
    window: Text | None = None


class Pause(BaseModel):
    duration: Text = "15m"


class NewFocusRule(BaseModel):
    effect: Effect
    app: Text = ""
    title: Text = ""
    # If empty, the rule applies in every profile.
    profile: Text = ""


def _lane(stretch: Stretch) -> str:
    return stretch.verdict or "skipped"


def _marks(timeline: list[Stretch]) -> list[Mark]:
    """The marks to draw. Stretches in a lane are joined where the gap is too small to see, which keeps drawing fast."""
    if not timeline:
        return []
    starts = [times.seconds_of(stretch.since) for stretch in timeline]
    invisible_gap = (max(starts) - min(starts)) / _RESOLUTION
    lanes: dict[str, list[Mark]] = {}
    for start, stretch in sorted(zip(starts, timeline, strict=True), key=lambda pair: pair[0]):
        marks = lanes.setdefault(_lane(stretch), [])
        if marks and start - times.seconds_of(marks[-1].until) <= invisible_gap:
            marks[-1].until = max(marks[-1].until, stretch.until)
        else:
            marks.append(Mark(_lane(stretch), stretch.since, stretch.until))
    return [mark for marks in lanes.values() for mark in marks]


@router.get("")
def get_focus(
    site: CurrentSite, day: Text = "", verdict: Verdict | Literal["skipped"] | None = None, limit: Limit = 50
) -> FocusOverview:
    """The present state, and one day. `verdict` and `limit` narrow its timeline, and not its totals or marks."""
    with open_in_project(site) as memory:
        focus, today = memory.focus, date.fromtimestamp(site.now())
        report = focus.report(day)
        listed = [stretch for stretch in reversed(report.timeline) if verdict in (None, _lane(stretch))]
        return FocusOverview(
            state=focus.state(),
            profiles=focus.list(),
            rules=focus.rules(),
            choices=Choices([*THRESHOLDS], [*COOLDOWNS], [*TEMPLATES]),
            days=[(today - timedelta(days=back)).isoformat() for back in range(KEEP_DAYS + 1)],
            report=replace(report, timeline=listed[:limit]),
            stretches=len(listed),
            marks=_marks(report.timeline),
            app_in_front=focus.app_in_front(),
            allowable=focus.allowable(),
        )


@router.get("/profiles")
def list_profiles(site: CurrentSite) -> list[Profile]:
    """List the profiles, with `everyday` first."""
    with open_in_project(site) as memory:
        return memory.focus.list()


@router.post("/profiles")
def define_profile(site: CurrentSite, given: ProfileDefinition) -> Done[Profile]:
    return run_action(site, lambda m: m.focus.add(**given.model_dump()))


@router.post("/profiles/remove")
def remove_profile(site: CurrentSite, given: NamedProfile) -> Done[list[Profile]]:
    return run_action(site, lambda m: m.focus.remove(given.name))


@router.post("/start")
def start_profile(site: CurrentSite, given: ProfileStart) -> Done[FocusState]:
    return run_action(site, lambda m: m.focus.start(given.name, duration=given.duration or None))


@router.post("/stop")
def stop_profile(site: CurrentSite) -> Done[Stopped]:
    return run_action(site, lambda m: m.focus.stop())


@router.post("/fine")
def allow_for_now(site: CurrentSite, given: Correction) -> Done[Allowance]:
    """Briefly allow the window that was last nudged or asked about, or else the last window that was seen."""
    return run_action(site, lambda m: m.focus.fine(given.text, window=given.window))


@router.post("/say")
def say_what_it_is(site: CurrentSite, given: Remark) -> Done[FocusState]:
    """Tell the monitor what the user is doing. An empty text clears it."""
    return run_action(site, lambda m: m.focus.say(given.text))


@router.post("/pause")
def pause_monitor(site: CurrentSite, given: Pause) -> Done[FocusState]:
    return run_action(site, lambda m: m.focus.pause(given.duration))


@router.post("/resume")
def resume_monitor(site: CurrentSite) -> Done[FocusState]:
    return run_action(site, lambda m: m.focus.resume())


@router.post("/rules")
def add_focus_rule(site: CurrentSite, given: NewFocusRule) -> Done[Rule]:
    fields = {**given.model_dump(exclude={"effect"}), "always": not given.profile}
    return run_action(site, lambda m: (m.focus.block if given.effect == "block" else m.focus.allow)(**fields))


@router.post("/rules/{id}/edit")
def edit_focus_rule(site: CurrentSite, id: Text, given: NewFocusRule) -> Done[Rule]:
    return run_action(site, lambda m: m.focus.edit_rule(id, **given.model_dump()))


@router.post("/rules/{id}/remove")
def remove_focus_rule(site: CurrentSite, id: Text) -> Done[Rule]:
    return run_action(site, lambda m: m.focus.remove_rule(id))
