"""Fills a home with events, as copies of the real ones in it under new words: `many_events.py HOME COUNT`."""

import json
import sys
import time
from pathlib import Path

from corpus import Corpus

from amem.base import times
from amem.base.home import Home
from amem.storage.log import listing, rows, segments

_TOPICS = 50


def events(real, count):
    """Generate `count` events, spread evenly over the last 29 days."""
    corpus, now = Corpus(seed=3), time.time()
    for number in range(count):
        at, row = now - (count - number) * 29 * times.DAY / count, real[number % len(real)]
        payload = {**row["payload"], "summary": corpus.question(), "topic": f"topic.{number % _TOPICS}"}
        yield rows.encode("event", times.stamp(at), int(at * 1000), row["writer"], row["by"], payload)


if __name__ == "__main__":
    real = [*map(json.loads, Path(sys.argv[1], listing.ACTIVITY, "000001.jsonl").read_bytes().splitlines())]
    lines = list(events([row for row in real if row["op"] == "event"], int(sys.argv[2])))
    segments.append_to_folder(Home(sys.argv[1]), listing.ACTIVITY, lines)
