"""Notes and questions for benchmarks: made up with Zipf's word frequencies, or put together from commit messages."""

import functools
import gzip
import itertools
import json
import random
import re
import time

_FUNCTION_WORDS = "the to of and a in is that for it on with as we be not this by when are from at or if"
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
_VOCABULARY = 30_000
_KINDS = ["finding"] * 6 + ["decision", "decision", "contract", "fail"]
_PREFERENCES = 10
_TWO_YEARS = 730 * 86_400
_SENTENCE_CHARACTERS = range(20, 240)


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

    def rule(self):
        return " ".join(self.words(6, 12))

    def note(self):
        rng = self._random
        note = {"text": self.text(), "kind": rng.choice(_KINDS), "at": int(time.time()) - rng.randrange(_TWO_YEARS)}
        if rng.random() < 0.3:
            note["paths"] = [self.path()]
        if rng.random() < 0.2:
            note["tags"] = self.words(1, 2)
        return note

    def write(self, path, count, preferences=_PREFERENCES):
        """Write an import file of `count` notes, the first of them preferences."""
        with open(path, "w", encoding="utf-8") as file:
            for number in range(count):
                rule = {"text": self.rule(), "kind": "preference"} if number < preferences else None
                file.write(json.dumps(rule or self.note()) + "\n")


def _is_refused(text):
    from amem.base.privacy import credentials

    return any(credentials.find(text))


@functools.cache
def _commits(folder):
    """Each commit's subject, the sentences of its body, and its paths."""
    commits = []
    for path in sorted(folder.glob("commits-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for commit in map(json.loads, file):
                subject, _, body = commit["text"].partition("\n")
                sentences = (" ".join(each.split()) for each in re.split(r"(?<=[.?!])\s+|\n\n", body))
                kept = [each for each in sentences if len(each) in _SENTENCE_CHARACTERS]
                if subject[:1].isalnum() and not _is_refused(" ".join([subject, *commit["paths"]])):
                    commits.append((subject, kept, commit["paths"]))
    if not commits:
        raise SystemExit(f"{folder} has no commits-*.jsonl.gz.")
    return commits


class CommitCorpus(Corpus):
    """Real text, from a folder of `commits-<project>.jsonl.gz` as benchlib.followups reads them.

    A question is a commit's subject. A note is a subject, a sentence of that commit and one of any other, so a few
    thousand commits give millions of different notes. Their vocabulary stays that of those commits.
    """

    def __init__(self, folder, seed=1):
        super().__init__(seed)
        self._commits = _commits(folder)
        self._sentences = [sentence for _, sentences, _ in self._commits for sentence in sentences]
        self._paths = [path for _, _, paths in self._commits for path in paths[:3]]
        self._made = set()

    def question(self):
        return self._random.choice(self._commits)[0]

    rule = question

    def path(self):
        return self._random.choice(self._paths)

    def text(self):
        rng = self._random
        while True:
            subject, own, _ = rng.choice(self._commits)
            text = " ".join(
                [f"{subject.rstrip('.')}.", *rng.sample(own, min(len(own), 1)), rng.choice(self._sentences)]
            )
            if (key := hash(text)) not in self._made and not _is_refused(text):
                self._made.add(key)
                return text
