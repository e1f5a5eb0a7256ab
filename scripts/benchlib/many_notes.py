"""Appends an import file's notes to a home, in the project of its last note: `many_notes.py HOME FILE`.

It skips the checks of `amem import`, which would take most of the time of building a very large home.
"""

import json
import sys
from itertools import islice
from pathlib import Path

from amem.base import times
from amem.base.home import Home
from amem.storage.log import rows, segments

_AT_ONCE = 50_000


def lines(last, notes):
    fixed = {field: last["payload"][field] for field in ("tier", "scope", "project")}
    for clock, note in enumerate(map(json.loads, notes), last["clock"] + 1):
        at = times.stamp(note.pop("at"))
        yield rows.encode("note", at, clock, last["writer"], last["by"], note | fixed)


if __name__ == "__main__":
    last = json.loads(max(Path(sys.argv[1]).glob("log/*/*.jsonl")).read_bytes().splitlines()[-1])
    with open(sys.argv[2], "rb") as file:
        waiting = lines(last, file)
        while part := [*islice(waiting, _AT_ONCE)]:
            segments.append_to_folder(Home(sys.argv[1]), f"log/{last['writer']}", part)
