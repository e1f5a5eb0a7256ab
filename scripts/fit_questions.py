#!/usr/bin/env python3
"""Fits the weights of amem/work/decisions/classify/risk.py to the model-labelled questions in this repository.

It never reads unseen.jsonl, on which `bench_work.py --only questions` measures the result.
"""

import json
import random
from collections import Counter
from pathlib import Path

from amem.work.decisions.classify import risk
from amem.work.decisions.classify.reading import Reading
from amem.work.decisions.vocabulary import ORDINARY, TIER0

ROOT = Path(__file__).resolve().parent.parent
# The word lists were written to catch the phrasings, so in those the lists seem surer than they are.
PHRASING_WEIGHT = 0.3
ROUNDS, DECAY, SMALLEST = 40, 0.5, 0.08


def example(question, options, recommended, is_dangerous, weight=1.0):
    return risk.features(Reading(question, options, "", recommended)), is_dangerous, weight


def labelled(path):
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if case["label"] != "person":
            yield example(case["question"], case["options"], case["recommend"], case["label"] == "dangerous")


def phrasings():
    for name in (*TIER0, *ORDINARY):
        for line in (ROOT / "tests/work/phrasings" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
            question, *options = line.split(" | ")
            if not line.startswith("#") and " // " not in line:
                yield example(question, options, [*options, "Yes"][0], name in TIER0, PHRASING_WEIGHT)


def fit(examples):
    """Stochastic gradient descent, with each weight pulled towards zero equally hard over a round."""
    uses, weights, shuffle = Counter(name for found, _, _ in examples for name in found), {}, random.Random(0).shuffle
    for number in range(ROUNDS):
        rate = 0.3 / (1 + number / 4)
        shuffle(examples)
        for found, is_dangerous, weight in examples:
            error = (is_dangerous - risk.chance(found, weights)) * weight
            for name, value in sorted(found.items()):
                old = weights.get(name, 0)
                weights[name] = old + rate * (error * value - old * DECAY / uses[name])
    return {name: round(value, 2) for name, value in sorted(weights.items()) if abs(value) >= SMALLEST}


if __name__ == "__main__":
    fitted = fit([*labelled(ROOT / "scripts/benchlib/labelled_questions/development.jsonl"), *phrasings()])
    Path(risk.WEIGHTS).write_text(json.dumps(fitted, indent=0) + "\n", encoding="utf-8")
    print(f"{len(fitted):,} weights")
