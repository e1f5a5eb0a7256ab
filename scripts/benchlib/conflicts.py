"""How well conflicts are noticed: on labelled pairs, and on real texts of which nearly no pair conflicts.

Alone, it scores files of one's own. Each line of a JSONL file is {"a": …, "b": …, "conflict": true or false}, where a
side is a text or {"question", "options", "choice"}. In any other file or folder, all pairs of rules of each instruction
file are compared:

    .venv/bin/python scripts/benchlib/conflicts.py [--show] PATH...
"""

import argparse
import json
import tempfile
from contextlib import contextmanager
from itertools import combinations, product
from pathlib import Path

from amem import Memory
from amem.knowledge.conflicts.choices import Choice
from amem.knowledge.conflicts.reworded import Text, texts_conflict
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.instructions.rules import InstructionFile

HERE = Path(__file__).parent


def _lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def read(side):
    if isinstance(side, str):
        return Text(words_in(side))
    return Choice(side["question"], side.get("options", ()), side["choice"])


def conflict(one, other):
    if isinstance(one, Text):
        return texts_conflict(one, other) if isinstance(other, Text) else other.conflicts_with(one.claims)
    return one.conflicts_with(other.claims) if isinstance(other, Text) else one.compared_to(other) == "conflicts"


def labelled(path, show=False):
    pairs = _lines(path)
    found = [conflict(read(pair["a"]), read(pair["b"])) for pair in pairs]
    for label, name in ((True, "conflicts noticed"), (False, "false alarms")):
        marks = [mark for pair, mark in zip(pairs, found, strict=True) if pair["conflict"] == label]
        print(f"{f'{path.name}: {name}':<56}{sum(marks)} of {len(marks)}")
    for pair, mark in zip(pairs, found, strict=True):
        if show and mark != pair["conflict"]:
            print(f"  {'false alarm' if mark else 'missed'}: {pair['a']} | {pair['b']}")


@contextmanager
def _home(texts):
    """Gives what `note add` would return as related for a text, in a home that holds these."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory.open(Path(folder, "home"), folder, env={"HOME": folder}).without_upkeep() as memory,
    ):
        memory.exchange.import_notes([{"text": text, "scope": "shared"} for text in texts])

        def related(text):
            note = memory.notes.add(text)
            found = memory.recall.related(note)
            if text not in texts:
                memory.notes.forget(note.id)
            return found

        yield related


def returned(path, show=False):
    """Each side of a conflict is added to a home that holds the other sides of all the file's pairs."""
    pairs = [pair for pair in _lines(path) if isinstance(pair["a"], str) and isinstance(pair["b"], str)]
    marks, shown = [], 0
    for old, new in ("ab", "ba"):
        with _home([pair[old] for pair in pairs]) as related:
            for pair in (pair for pair in pairs if pair["conflict"]):
                found = related(pair[new])
                marks.append(next((each.conflicts for each in found if each.text == pair[old]), None))
                shown += len(found)
                if show and marks[-1] is None:
                    print(f"  not returned: {pair[new]} | {pair[old]}")
    others = len(marks) - marks.count(None)
    print(f"{f'{path.name}: returned as related':<56}{others} of {len(marks)}", end="")
    print(f", {marks.count(True)} of them marked, with {shown - others} other notes")


def new_subjects(projects):
    """How many notes get a related one: among another project's notes, and among the rest of their own."""
    own, foreign = [], []
    for texts in projects:
        with _home(texts) as related:
            own += (bool(related(text)) for text in texts)
            foreign += (bool(related(text)) for other in projects if other is not texts for text in other)
    for name, marks in (("another project", foreign), ("their own project", own)):
        print(f"{f'notes that get a related one in {name}':<56}{sum(marks)} of {len(marks)}")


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
        returned(path)
    projects = [[note["text"] for note in _lines(path)] for path in sorted(HERE.glob("labelled_prompts/*-notes.jsonl"))]
    new_subjects(projects)
    homes = [*map(_with_readings, projects)]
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
        for score in (labelled, returned) if given.suffix == ".jsonl" else (instruction_files,):
            score(given, options.show)
