"""`amem replay`: running recorded events through the real routing pipeline, in a scratch home. See docs/routing.md."""

import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Self

from amem.attention.routing import jsonl
from amem.attention.routing.jsonl import Case, FeedbackLine, Meta, Typed
from amem.attention.routing.model import Event, NoVerdictError, Verdict
from amem.attention.routing.scene import Scene
from amem.attention.routing.vocabulary import DIMENSIONS, THRESHOLDS
from amem.base.actor import PERSON
from amem.base.when import dates, hours
from amem.errors import InputError, invalid, one_of
from amem.knowledge.notes.vocabulary import Route
from amem.memory import Memory


@dataclass
class Answer:
    seq: int | str
    route: Route
    stage: int
    score: float | None
    reason: str


def _moment(date: str, time_of_day: str) -> float:
    """The timestamp of a date and time of day, read in this machine's time zone as quiet hours are."""
    day = dates.parse_day(date, time.time())
    if (minutes := hours.read(time_of_day)) is not None:
        time_of_day = hours.written(minutes)
    if time_of_day.strip()[:1].isdigit():  # a word alone would pass for a remark on the date
        with suppress(InputError):
            return dates.parse(f"{day}T{time_of_day.strip()}")
    raise invalid(f"{time_of_day[:20]!r} is not a time of day.", "Write it as HH:MM.")


def _recorded(case: Case) -> Verdict:
    given = case.judge
    if not given:
        raise NoVerdictError("the case records no verdict")
    goal = (given.dispatch_goal or case.event.summary) if given.dispatchable else None
    scores = {name: getattr(given, name) for name in DIMENSIONS}
    return Verdict(scores, given.reason or "", goal, given.memorize, judge="recorded")


class Replay:
    def __init__(self) -> None:
        self._scratch = ExitStack()
        self._memory: Memory | None = None
        self._date = time.strftime("%Y-%m-%d")
        self._now = time.time()
        self._ids: dict[int | str, str] = {}
        # How many cases named an expected route, and how many of them were routed that way.
        self.expected = self.matched = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.close()

    def take(self, raw: bytes) -> Answer | None:
        """Process one line of the replay file. Returns an Answer for a `case` line, and None for any other."""
        if (value := jsonl.parse(raw)) is None:
            return None
        kind = jsonl.checked(Typed, value).type
        if kind == "meta":
            self._start(jsonl.checked(Meta, value))
            return None
        memory = self._memory or self._start(Meta())
        if kind == "case":
            return self._route(memory, jsonl.checked(Case, value))
        given = jsonl.checked(FeedbackLine, value)
        memory.attention.feedback(self._ids.get(given.seq, "unknown"), given.signal)
        return None

    def _start(self, meta: Meta) -> Memory:
        self._scratch.close()
        self._memory, self._ids = None, {}
        self._date = meta.date or time.strftime("%Y-%m-%d")
        self._now = _moment(self._date, "00:00")
        folder = self._scratch.enter_context(tempfile.TemporaryDirectory(prefix="amem-replay-"))
        opened = Memory.open(os.path.join(folder, "home"), os.sep, env={}, clock=lambda: self._now, actor=PERSON)
        memory = self._memory = self._scratch.enter_context(opened.without_upkeep())
        if meta.policy:
            memory.policy.import_text(meta.policy)
        if meta.quiet_hours:
            memory.policy.set_quiet_hours(meta.quiet_hours, meta.night_whitelist or [])
        return memory

    def _route(self, memory: Memory, case: Case) -> Answer:
        def judge(_: Event, __: Sequence[str]) -> Verdict:
            return _recorded(case)

        self._now = _moment(case.date or self._date, case.time)
        scene = Scene(one_of("scene", case.scene.scene, tuple(THRESHOLDS)), case.scene.confidence)
        routed = memory.routing.push(**case.event.model_dump(), judge=judge, scene=scene)
        self._ids[case.seq] = routed.id
        if case.expected_route:
            self.expected += 1
            self.matched += case.expected_route == routed.route
        return Answer(case.seq, routed.route, routed.stage, routed.score, routed.reason)
