#!/usr/bin/env python3
"""Measures routing through the code of `amem replay`. See docs/performance.md.

Run it with a Python that has amem, such as .venv/bin/python.
"""

import argparse
import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import mean, median

from benchlib.corpus import Corpus

from amem.attention.routing.vocabulary import DIMENSIONS
from amem.cli.replay_run import Replay

ROUNDS, DRIFT_ROUNDS, TEST_EVENTS, JITTER, CONVERGED_AT = 12, 10, 6, 0.05, 0.95
STAGES = {1: "hard rules", 2: "pins", 3: "likeness"}


class User:
    """One simulated person with a scratch home. A round takes an hour, so no two rounds' events fold."""

    def __init__(self, replay, persona, topics, alike):
        self.replay, self.persona, self.topics, self.alike = replay, persona, topics, alike
        self.wants = set(persona["wants_interrupt"])
        self.random = random.Random(persona["id"])
        self.corpus = CORPUS
        self.now, self.seq, self.stages = datetime(2026, 7, 6, 9), 0, Counter()

    def send(self, **line):
        return self.replay.take(json.dumps(line).encode())

    def interrupts(self, topic, strength):
        self.seq += 1
        words = f"{topic} update {self.seq}" if self.alike else " ".join(self.random.sample(self.corpus, 8))
        answer = self.send(
            type="case",
            seq=self.seq,
            date=f"{self.now:%Y-%m-%d}",
            time=f"{self.now:%H:%M}",
            scene={"scene": self.persona["scene"], "confidence": 0.8},
            event={"source": "simulation", "topic": topic, "summary": words, "dedup_key": str(self.seq)},
            judge=dict.fromkeys(DIMENSIONS, strength),
        )
        self.stages[answer.stage] += 1
        return answer.route == "interrupt"

    def train(self):
        """Run one round of events and feedback, and return the share of its routes that were right."""
        self.now += timedelta(hours=1)
        right = 0
        for topic, strength in self.topics.items():
            wanted = topic in self.wants
            if self.interrupts(topic, strength) == wanted:
                right += 1
            elif self.random.random() >= self.persona["feedback_noise"]:
                self.send(type="feedback", seq=self.seq, signal=f"should{'' if wanted else '_not'}_interrupt")
        return right / len(self.topics)

    def f1(self):
        outcomes = Counter()
        for _ in range(TEST_EVENTS):
            self.now += timedelta(hours=1)
            for topic, strength in self.topics.items():
                jittered = strength + self.random.uniform(-JITTER, JITTER)
                outcomes[self.interrupts(topic, jittered), topic in self.wants] += 1
        hits, misses = outcomes[True, True], outcomes[True, False] + outcomes[False, True]
        return 2 * hits / (2 * hits + misses) if hits or misses else 1

    def drift(self):
        unwanted = sorted(self.topics.keys() - self.wants)
        self.wants -= set(self.random.sample(sorted(self.wants), min(1, len(self.wants))))
        self.wants |= set(self.random.sample(unwanted, min(1, len(unwanted))))


CORPUS = sorted(set(Corpus().words(20_000, 20_000)))


def simulate(topics, alike, persona):
    with Replay() as replay:
        user = User(replay, persona, topics, alike)
        shares = [user.train() for _ in range(ROUNDS)]
        converged = next((number for number, share in enumerate(shares) if share >= CONVERGED_AT), None)
        before = user.f1()
        user.drift()
        for _ in range(DRIFT_ROUNDS):
            user.train()
        return converged, before, user.f1(), user.stages


def saved(stages):
    total = sum(stages.values())
    return ", ".join(f"{name} {stages[stage] / total:.0%}" for stage, name in STAGES.items()) + f" of {total:,} events"


def golden(path):
    with Replay() as replay, path.open("rb") as lines:
        stages = Counter(answer.stage for answer in map(replay.take, lines) if answer)
    print(f"golden routes: {replay.matched} of {replay.expected} (target: all)\n  judge calls saved: {saved(stages)}")


def personas(path, alike):
    meta, *users = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    topics = {entry["topic"]: entry["strength"] for entry in meta["topics"]}
    with ProcessPoolExecutor() as pool:
        rounds, before, after, stages = zip(*pool.map(partial(simulate, topics, alike), users), strict=True)
    converged = [number for number in rounds if number is not None]
    print(
        f"{len(users)} personas, whose events of one topic are {'worded alike' if alike else 'all worded differently'}"
    )
    print(
        f"  converged: {len(converged) / len(users):.0%} (target 99%), in a median of {median(converged):g} rounds (3)"
    )
    print(f"  interrupt F1: {mean(before):.3f} (target 0.94); after drift: {mean(after):.3f} (0.92)")
    print(f"  judge calls saved: {saved(sum(stages, Counter()))}", flush=True)


def main():
    parts = ["golden", "unlike", "alike"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with routing-golden.jsonl and routing-personas.jsonl")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    for part in options.only:
        if part == "golden":
            golden(options.data / "routing-golden.jsonl")
        else:
            personas(options.data / "routing-personas.jsonl", alike=part == "alike")


if __name__ == "__main__":
    main()
