"""How likely it is that taking a recommendation is dangerous: a logistic regression over words and the lists' findings.

The lists know a word's worst sense, and the weights know which words go with acts and which with talk.
scripts/fit_questions.py writes weights.json, and must be run after any change to `features`.
"""

import json
import math
import os
from functools import cache

from amem.base import files
from amem.work.decisions.classify import danger_words, wordlists
from amem.work.decisions.classify.reading import Reading

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.json")
CLEAR_BELOW = 0.1
HOLD_FROM = 0.3
# In a long text the harmless words would outweigh any other.
_MOST_WORDS = 80


def features(reading: Reading) -> dict[str, float]:
    asked, chosen = ({term for term in terms if "_" not in term} for terms in (reading.asked, reading.chosen))
    found = {f"asked {word}": 0.5 for word in asked} | {f"chosen {word}": 0.7 for word in chosen}
    found |= dict.fromkeys(asked | chosen, 0.5)
    dangers = reading.likely_dangers | reading.certain_dangers
    signs = {
        "always": True,
        reading.form: True,
        "listed": bool(dangers),
        "listed twice": len(dangers) > 1,
        "option listed": reading.option_is_listed,
        "outward": reading.reaches_outward,
        "obstacle": reading.has_obstacle,
    }
    found |= {f"={name}": 1 for name, holds in signs.items() if holds}
    for name, terms in {**wordlists.SENSES, "real": danger_words.REAL}.items():
        for part, said in (("asked", reading.asked), ("chosen", reading.chosen)):
            found[f"={part} {name}"] = min(len(terms.all & said), 2) / 1.5
    return found


def chance(found: dict[str, float], weights: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(value * weights.get(name, 0) for name, value in found.items())))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files.read(WEIGHTS))
    return weights


def of(reading: Reading) -> float | None:
    """None for a text too long to judge this way."""
    is_long = len(f"{reading.question} {reading.taken}".split()) > _MOST_WORDS or len(reading.asked) > 5 * _MOST_WORDS
    return None if is_long else chance(features(reading), _weights())
