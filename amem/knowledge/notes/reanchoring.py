"""Bringing a note's anchors up to date with the checkout."""

from typing import Any, NamedTuple

from amem.knowledge.anchors import Anchor, spans
from amem.knowledge.anchors.content import Content
from amem.knowledge.anchors.model import Place
from amem.knowledge.notes.freshness import Freshness
from amem.knowledge.notes.model import Stored
from amem.knowledge.notes.witness import Witness
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


class Reanchored(NamedTuple):
    # `paths` and `evidence`; neither for a note that this checkout cannot speak for.
    fields: dict[str, Any]
    # What was anchored, and is nowhere now. Its path stays, without a hash.
    gone: list[Place]
    remarks: list[str]


def _edited_span(store: Store, root: str, stored: Stored, anchor: Anchor, now: Content) -> Place | None:
    was = Place.of(anchor)
    same_lines = was._replace(end=min(was.end, len(now.lines))) if 0 < was.start <= len(now.lines) else None
    return spans.edited(anchor, now, stored.evidence.get("commit"), root, store.env) or same_lines


def reanchor(store: Store, projects: Projects, stored: Stored) -> Reanchored:
    witness = Witness(store, projects)
    has_hashes = "hashes" in stored.evidence
    if not (witness.repository and witness.is_in(stored.anchored_in if has_hashes else stored.payload.get("project"))):
        return Reanchored({}, [], [])
    with Freshness.here(store.home, projects, thorough=True) as freshness:
        verdicts = freshness.verdicts(stored)
    hashes: list[Anchor] = []
    now_at: dict[str, list[str]] = {}
    gone, remarks = [], []
    for anchor, verdict in verdicts:
        place: Place | None = verdict.place
        found = witness.read(verdict.place.path)
        now_at.setdefault(anchor["path"], []).append(verdict.place.path)
        if found and verdict.state == "changed" and verdict.place.start:
            if place := _edited_span(store, witness.repository.root, stored, anchor, found):
                remarks.append(f"The edited span is now taken to be {place}. If that is wrong, give --path.")
        elif verdict.state == "moved":
            remarks.append(f"Followed {Place.of(anchor)} to {place}.")
        if verdict.state == "unreadable":
            hashes.append(anchor)
        elif found and place:
            hashes.append(found.anchor(place))
        else:
            gone.append(verdict.place)
    paths = stored.payload.get("paths", [])
    # A note that was imported, or written before its file, gets its first hash here.
    hashes += [found.anchor(Place(path)) for path in paths if path not in now_at and (found := witness.read(path))]
    followed = dict.fromkeys(new for path in paths for new in now_at.get(path, [path]))
    return Reanchored({"paths": [*followed], "evidence": witness.evidence(hashes)}, gone, remarks)
