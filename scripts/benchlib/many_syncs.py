"""Adds and syncs COUNT notes one at a time, and prints sizes in bytes. Run by the installed amem's Python."""

import json
import sys
from pathlib import Path

import amem
from benchlib.corpus import Corpus
from benchlib.harness import on_disk


def main(count):
    corpus, sizes = Corpus(), []
    with amem.Memory.open() as memory:
        home = Path(memory.home)
        for _ in range(count):
            memory.notes.add(corpus.text())
            assert memory.sync.run().sent == 1
            sizes.append(on_disk(home / "sync.git"))
    log = sum(path.stat().st_size for path in home.glob("log/*/*"))
    print(json.dumps({"log": log, "final": sizes[-1], "peak": max(sizes)}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
