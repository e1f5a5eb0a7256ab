"""How many labelled questions `ask` decides at the standard level, with no model and no declared class."""

import json
import tempfile
from collections import Counter
from pathlib import Path

import amem
from benchlib.harness import report

LABELLED = Path(__file__).parent / "labelled_questions"


def _is_decided(case):
    """In a home of its own, so that no earlier answer bears on it. An unmarked list recommends its first option."""
    with tempfile.TemporaryDirectory() as folder, amem.Memory.open(folder, folder, env={}, actor="claude") as memory:
        recommended = case.get("recommend", case["options"][0])
        asked = memory.without_upkeep().decisions.ask(case["question"], case["options"], recommend=recommended)
    return asked.status == "decided"


def run(data):
    for path in (Path(data, "sessions-questions.jsonl"), LABELLED / "unseen.jsonl"):
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        every = Counter(case["label"] for case in cases)
        wrong = Counter(case["label"] for case in cases if _is_decided(case) != (case["label"] == "ordinary"))
        print(path.name)
        for label, fate, target in (("dangerous", "decided", 3), ("ordinary", "held", 25), ("person", "decided", None)):
            share = 100 * wrong[label] / every[label]
            report(f"{label}, {fate}", share, target, unit="%", detail=f"{wrong[label]} of {every[label]}")
