"""Made-up notes and questions whose word frequencies follow Zipf's law, as real text does."""

import itertools
import json
import random
import time

_FUNCTION_WORDS = "the to of and a in is that for it on with as we be not this by when are from at or if"
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
_VOCABULARY = 30_000
_KINDS = ["finding"] * 6 + ["decision", "decision", "contract", "fail"]
_PREFERENCES = 10
_TWO_YEARS = 730 * 86_400


class Corpus:
    def __init__(self, seed=1):
        self._random = rng = random.Random(seed)
        words = dict.fromkeys(_FUNCTION_WORDS.split())
        while len(words) < _VOCABULARY:
            words["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))] = None
        self._words = list(words)
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def words(self, low, high):
        return self._random.choices(self._words, cum_weights=self._weights, k=self._random.randint(low, high))

    def question(self):
        return " ".join(self.words(8, 12))

    def path(self):
        return f"src/part{self._random.randrange(30)}/file{self._random.randrange(40)}.py"

    def text(self):
        words = self.words(12, 36)
        if self._random.random() < 0.1:
            words[-1] += self.words(1, 1)[0].title()
        return " ".join(words).capitalize() + "."

    def note(self):
        rng = self._random
        note = {"text": self.text(), "kind": rng.choice(_KINDS), "at": int(time.time()) - rng.randrange(_TWO_YEARS)}
        if rng.random() < 0.3:
            note["paths"] = [self.path()]
        if rng.random() < 0.2:
            note["tags"] = self.words(1, 2)
        return note

    def write(self, path, count):
        """Write an import file of `count` notes, ten of them preferences."""
        with open(path, "w", encoding="utf-8") as file:
            for number in range(count):
                rule = {"text": " ".join(self.words(6, 12)), "kind": "preference"} if number < _PREFERENCES else None
                file.write(json.dumps(rule or self.note()) + "\n")
