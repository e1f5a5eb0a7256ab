"""What routing reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass

from amem.knowledge.notes.vocabulary import Route


@dataclass
class Routed:
    id: str
    route: Route
    # 1 hard rules, 2 pins, 3 likeness, 4 the judge being down, 5 its score against the threshold.
    stage: int
    # None unless it was judged.
    score: float | None
    reason: str
