"""How well conflicts are noticed: on labelled pairs, and on real texts of which nearly no pair conflicts.

Alone, it scores files of one's own. Each line of a JSONL file is {"a": …, "b": …, "conflict": true or false}, where a
side is a text or {"question", "options", "choice"}. In any other file or folder, all pairs of rules of each instruction
file are compared:

    .venv/bin/python scripts/benchlib/conflicts.py [--show] PATH...
"""

import argparse
import json
from itertools import combinations, product
from pathlib import Path

from amem.knowledge.conflicts.choices import Choice
from amem.knowledge.conflicts.claims import claims_in
from amem.knowledge.conflicts.compare import claims_conflict
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.instructions.rules import InstructionFile

HERE = Path(__file__).parent


def _lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def read(side):
    if isinstance(side, str):
        return claims_in(words_in(side))
    return Choice(side["question"], side.get("options", ()), side["choice"])


def conflict(one, other):
    if isinstance(one, Choice):
        return one.compared_to(other) == "conflicts" if isinstance(other, Choice) else one.conflicts_with(other)
    return other.conflicts_with(one) if isinstance(other, Choice) else claims_conflict(one, other)


def labelled(path, show=False):
    pairs = _lines(path)
    found = [conflict(read(pair["a"]), read(pair["b"])) for pair in pairs]
    for label, name in ((True, "conflicts noticed"), (False, "false alarms")):
        marks = [mark for pair, mark in zip(pairs, found, strict=True) if pair["conflict"] == label]
        print(f"{f'{path.name}: {name}':<56}{sum(marks)} of {len(marks)}")
    for pair, mark in zip(pairs, found, strict=True):
        if show and mark != pair["conflict"]:
            print(f"  {'false alarm' if mark else 'missed'}: {pair['a']} | {pair['b']}")


def _alarms(name, pairs, show):
    """Each side of a pair is what was written, and what was read from it."""
    total, alarms = 0, {}
    for (a, one), (b, other) in pairs:
        total += 1
        if conflict(one, other):
            alarms[f"  {str(a)[:400]!r}\n    {str(b)[:400]!r}"] = None
    print(f"{f'{name}: alarms':<56}{len(alarms)} of {total}", *(alarms if show else ()), sep="\n")


def _with_readings(sides):
    return [(side, read(side)) for side in sides]


def instruction_files(path, show=False):
    files = [path] if path.is_file() else sorted(each for each in path.rglob("*.md*") if each.is_file())
    texts = dict.fromkeys(file.read_text(encoding="utf-8", errors="replace") for file in files)
    rules = [[rule.text for rule in InstructionFile(text).rules() if rule.is_order] for text in texts]
    pairs = (pair for each in rules for pair in combinations(_with_readings(each), 2))
    _alarms(f"{sum(map(len, rules))} rules in {len(texts)} files", pairs, show)


def run(data, show=False):
    for path in sorted((HERE / "labelled_pairs").glob("*.jsonl")):
        labelled(path)
    homes = [
        _with_readings(note["text"] for note in _lines(path)) for path in HERE.glob("labelled_prompts/*-notes.jsonl")
    ]
    _alarms("notes of one project", (pair for notes in homes for pair in combinations(notes, 2)), show)
    asked = _lines(data / "sessions-questions.jsonl")
    every = _with_readings({**each, "choice": option} for each in asked for option in each["options"])
    _alarms("each option of real questions, and notes", product(every, (n for notes in homes for n in notes)), show)
    first = _with_readings({**each, "choice": each["options"][0]} for each in asked)
    _alarms("real questions, each with its first option", combinations(first, 2), show)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    parser.add_argument("--show", action="store_true", help="print each miss and each false alarm")
    options = parser.parse_args()
    for given in options.paths:
        if not given.exists():
            parser.error(f"{given} does not exist")
        (labelled if given.suffix == ".jsonl" else instruction_files)(given, options.show)
