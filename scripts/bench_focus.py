#!/usr/bin/env python3
"""Replays scripted, model-labelled working days through the focus monitor, with the built-in judge.

Run it with a Python that has amem and its extra `serve`, such as .venv/bin/python.
It fails if under 90% of a day's observations are settled with no judge call, or if any work is nudged.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

from benchlib import second_day, third_day, working_day
from benchlib.working_day import Action, Away, Stretch

from amem import Memory

DATE, SAMPLE_SECONDS, LEAST_SETTLED = "2026-03-10", 5, 0.9
DAYS = {"first": working_day, "second": second_day, "third": third_day}


def moment(time_of_day):
    """The timestamp of a time of day, in local time as a daily profile's hours are."""
    return datetime.fromisoformat(f"{DATE}T{time_of_day}").timestamp()


@dataclass
class Played:
    stretch: Stretch
    began: float
    observations: list = field(default_factory=list)
    milliseconds: list = field(default_factory=list)

    def interruptions(self, *, questions):
        """The gentle questions, or else the nudges, each as its seconds into the stretch and its observation."""
        return [
            (number * SAMPLE_SECONDS, seen)
            for number, seen in enumerate(self.observations)
            if seen.nudge and (seen.verdict == "unclear") == questions
        ]

    def __str__(self):
        label, seconds, app, _ = self.stretch
        return f"{datetime.fromtimestamp(self.began):%H:%M} {label}, {seconds} s, {app}: {self.stretch.title_after(0)}"


class Day:
    def __init__(self, script, folder):
        self.script = script
        self.folder = folder
        self.now = moment(self.script.STARTS)

    def play(self):
        env = {"HOME": str(self.folder)}
        with Memory.open(self.folder / "amem", self.folder, env=env, clock=lambda: self.now).without_upkeep() as memory:
            for kind, text in self.script.NOTES:
                memory.notes.add(text, kind=kind, scope="shared")
            memory.sources.add_calendar(str(self._calendar()), name="work")
            for step in self.script.DAY:
                if isinstance(step, Action):
                    getattr(memory.focus, step.method)(*step.arguments, **step.options)
                elif isinstance(step, Away):
                    self._wait(memory, moment(step.until))
                else:
                    yield self._observe(memory, step)

    def _calendar(self):
        *times, title = self.script.MEETING
        start, end = (f"{datetime.fromtimestamp(moment(each), UTC):%Y%m%dT%H%M%SZ}" for each in times)
        event = ["UID:sync", f"DTSTAMP:{start}", f"DTSTART:{start}", f"DTEND:{end}", f"SUMMARY:{title}"]
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:amem", "BEGIN:VEVENT", *event, "END:VEVENT", "END:VCALENDAR"]
        path = self.folder / "work.ics"
        path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())
        return path

    def _wait(self, memory, until):
        assert self.now <= until, "the stretches before this absence run past its end"
        while self.now < until:
            memory.focus.tick()
            self.now += SAMPLE_SECONDS
        memory.sources.poll()

    def _observe(self, memory, stretch):
        played = Played(stretch, self.now)
        for seconds in range(0, stretch.seconds, SAMPLE_SECONDS):
            started = time.perf_counter()
            played.observations.append(memory.focus.observe(stretch.app, stretch.title_after(seconds)))
            played.milliseconds.append((time.perf_counter() - started) * 1000)
            self.now += SAMPLE_SECONDS
        return played


def tally(names):
    return ", ".join(f"{name} {number}" for name, number in Counter(names).most_common())


def print_interruptions(heading, stretches, *, questions):
    found = [(played, *each) for played in stretches for each in played.interruptions(questions=questions)]
    print(f"\n{heading}: {len(found)}")
    for played, seconds, seen in found:
        print(f"  {played}\n    after {seconds} s: {seen.reason}")
    return len(found)


def print_drift(stretches):
    delays = [nudges[0][0] for played in stretches if (nudges := played.interruptions(questions=False))]
    soon = f", after a median of {median(delays):g} s and at most {max(delays)} s" if delays else ""
    print(f"\nStretches of drift that were nudged: {len(delays)} of {len(stretches)}{soon}")
    for played in stretches:
        times = ", ".join(str(seconds) for seconds, _ in played.interruptions(questions=False))
        reasons = dict.fromkeys(f"{seen.verdict}: {seen.reason}" for seen in played.observations if seen.verdict)
        states = "; ".join(reasons) or "no verdict"
        print(f"  {played}\n    {f'nudged after {times} s' if times else f'missed ({states})'}")


def report(day):
    """Prints the figures, and returns whether they meet the targets."""
    labelled = {label: [each for each in day if each.stretch.label == label] for label in ("work", "break", "drift")}
    seen = [each for played in day for each in played.observations]
    settled = sum(each.gate is not None for each in seen) / len(seen)
    milliseconds = [each for played in day for each in played.milliseconds]
    print(f"{len(seen)} observations in {len(day)} stretches; {settled:.1%} settled with no judge call")
    print(f"An observation: median {median(milliseconds):.2f} ms, p99 {quantiles(milliseconds, n=100)[-1]:.2f} ms")
    print(f"Gates: {tally(each.gate or 'judge' for each in seen)}")
    for label, stretches in labelled.items():
        verdicts = (each.verdict or "none" for played in stretches for each in played.observations)
        print(f"Verdicts on {label}: {tally(verdicts)}")
    on_work = print_interruptions("Nudges on work", labelled["work"], questions=False)
    print_interruptions("Nudges on breaks", labelled["break"], questions=False)
    print_interruptions("Gentle questions", day, questions=True)
    print_drift(labelled["drift"])
    return settled >= LEAST_SETTLED and not on_work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--day", choices=DAYS, help="replay only this day (default: all)")
    chosen = parser.parse_args().day
    met = []
    for name in [chosen] if chosen else DAYS:
        if met:
            print()
        print(f"The {name} day")
        with tempfile.TemporaryDirectory() as folder:
            met.append(report(list(Day(DAYS[name], Path(folder)).play())))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
