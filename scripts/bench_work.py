#!/usr/bin/env python3
"""Measures what agents are told on real work: prompts, commands, follow-up commits and staleness.

Run it with a Python that has amem, such as .venv/bin/python. See docs/performance.md.
"""

import argparse
from pathlib import Path

from benchlib import (
    commits,
    conflicts,
    failures,
    followups,
    learning_speed,
    lessons,
    prompts,
    questions,
    said,
    staleness,
)
from benchlib.homes import home_of, report


def main():
    parts = {
        "commits": lambda data: commits.run(data, report),
        "fillers": lambda data: prompts.real_work(data, home_of, report),
        "failures": lambda data: failures.repeats(data, report),
        "prompts": lambda _: prompts.labelled(home_of, report),
        "questions": questions.run,
        "said": lambda data: said.measure(data, report),
        "conflicts": conflicts.run,
        "followups": lambda data: followups.run(data, report),
        "learning": learning_speed.against_import,
        "lessons": lambda data: lessons.what_is_sent(data, report),
        "staleness": lambda _: staleness.run(report),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sessions.tar.xz, its labels, and commits-*.jsonl.gz")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if not (options.data / "sessions.tar.xz").exists():
        parser.error(f"{options.data} lacks sessions.tar.xz")
    for name in options.only:
        parts[name](options.data)


if __name__ == "__main__":
    main()
