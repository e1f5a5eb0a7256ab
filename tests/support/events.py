"""Pushing events with a given verdict, and seeing where they went."""

from itertools import count

import pytest

from amem.attention.routing.model import Verdict
from amem.attention.routing.vocabulary import DIMENSIONS

_serial = count()


def scoring(score, **verdict):
    return lambda event, notes: Verdict(dict.fromkeys(DIMENSIONS, score), judge="fixed", **verdict)


def never_asked(event, notes):
    pytest.fail("the judge was asked")


def push(machine, summary=None, score=0.42, topic="ci", judge=None, **fields):
    """Without a summary, one that is like no other."""
    words = [f"w{chr(97 + (number := next(_serial)) % 26)}{chr(97 + number // 26 % 26)}x" for _ in range(4)]
    with machine.open() as memory:
        return memory.routing.push(summary or " ".join(words), topic=topic, judge=judge or scoring(score), **fields)


def feedback(machine, routed, signal):
    with machine.open() as memory:
        return memory.attention.feedback(routed.id, signal)


def went(routed):
    return routed.route, routed.stage
