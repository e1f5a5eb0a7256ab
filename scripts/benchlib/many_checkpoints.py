"""Fills a home with questions, as another machine's rows: `many_checkpoints.py HOME PROJECT COUNT`."""

import sys
import time
from pathlib import Path

from corpus import Corpus

from amem.base import times
from amem.storage.log import rows

_ROWS_PER_SEGMENT = 2000


def checkpoints(project, count):
    """Yield the rows of a question every ten minutes. Of each ten, one waits, one was answered and one has a cost."""
    corpus, now = Corpus(seed=2), time.time()
    for number in range(count):
        at = now - (count - number) * 600
        options, held = corpus.words(3, 3), number % 10 < 2
        payload = {"question": corpus.question(), "options": options, "recommend": options[0], "project": project}
        payload |= {"classes": ["other"], "holds": ["level"]} if held else {"classes": ["tech"], "holds": []}
        payload |= {} if held else {"choice": options[0], "cost": 0.01 * (number % 10 == 2)}
        yield (asked := rows.encode("checkpoint", times.stamp(at), int(at * 1000), "other", "claude", payload))
        if number % 10 == 1:
            answer = {"checkpoint": rows.claimed_id(asked), "choice": options[1]}
            yield rows.encode("checkpoint.answer", times.stamp(at), int(at * 1000) + 1, "other", "person", answer)


if __name__ == "__main__":
    folder, lines = Path(sys.argv[1], "log", "other"), list(checkpoints(sys.argv[2], int(sys.argv[3])))
    folder.mkdir()
    for number, start in enumerate(range(0, len(lines), _ROWS_PER_SEGMENT), 1):
        (folder / f"{number:06}.jsonl").write_bytes(b"\n".join(lines[start : start + _ROWS_PER_SEGMENT]) + b"\n")
