"""Changing a note's list of files. Adding or removing one says nothing about the others, so they keep their anchors."""

import copy
from collections.abc import Sequence
from typing import Any

from amem.knowledge.anchors import Anchor
from amem.knowledge.anchors.check import Place
from amem.knowledge.notes.set_status import reanchor
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.write import EvidenceCollector
from amem.knowledge.projects.paths import split_span
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


def _place(projects: Projects, typed: str) -> str:
    """A typed path as `Place` prints it. The file may have shrunk or gone, so its span is not checked."""
    repository = projects.repository
    span = split_span(typed, projects.cwd, repository.root if repository else None)[1]
    if span is None:
        return projects.anchor(typed)
    start, _, end = span.replace("L", "").partition("-")
    return f"{projects.anchor(typed)}:{start}-{end or start}"


def _reanchored(store: Store, projects: Projects, old: StoredNote, kept: list[Anchor]) -> dict[str, Any]:
    """What rewording the note would make of these anchors."""
    part = copy.copy(old)
    evidence = {**old.evidence, "hashes": kept}
    part.payload = {**old.payload, "paths": [*dict.fromkeys(anchor["path"] for anchor in kept)], "evidence": evidence}
    part.row, part.confirmation = {**old.row, "payload": part.payload}, None
    found, gone, remarks = reanchor(store, projects, part)
    for remark in (*remarks, *(f"{place} is gone, and no longer makes the note stale." for place in gone)):
        store.notify(remark)
    return found


def fields(store: Store, projects: Projects, old: StoredNote, typed: Sequence[str], text: str | None) -> dict[str, Any]:
    """The new `paths` and `evidence`. Giving exactly the files that the note has anchors it to them afresh."""
    collector, anchors = EvidenceCollector(store, projects), old.evidence.get("hashes", [])
    places = {each: _place(projects, each) for each in typed if each}
    old_paths = set(old.payload.get("paths", ()))
    old_places = {str(Place.of(anchor)) for anchor in anchors} | old_paths - {anchor["path"] for anchor in anchors}
    is_elsewhere = collector.repository and not collector.is_in(old.anchored_in)
    if is_elsewhere or (collector.repository and set(places.values()) == old_places):
        return collector.fields(typed)

    # Lists show paths without their spans, so in a changed list a bare path stands for those too.
    has_other_files = {projects.anchor(each) for each in places} != old_paths
    kept, new = [], []
    for each, place in places.items():
        named = [anchor for anchor in anchors if str(Place.of(anchor)) == place]
        if not named and has_other_files and (named := [anchor for anchor in anchors if anchor["path"] == place]):
            spans = ", ".join(str(Place.of(anchor)) for anchor in named)
            store.notify(f"It stays anchored to {spans}. For the whole file, edit it again with the same files.")
        kept += [anchor for anchor in named if anchor not in kept]
        new += [] if named else [each]
    added = collector.fields(new)
    paths = [projects.anchor(each) for each in places]
    # Old content is looked up in the old commit. A new file's anchor records what it needs by itself.
    evidence = {**(old.evidence if kept else added["evidence"])}
    is_reworded = text is not None and text.strip() != old.payload["text"].strip()
    if kept and is_reworded and (followed := _reanchored(store, projects, old, kept)):
        moved = {anchor["path"] for anchor in kept}.difference(followed["paths"])
        paths = [*(path for path in paths if path not in moved), *followed["paths"]]
        evidence, kept = followed["evidence"], followed["evidence"].get("hashes", [])
    evidence["hashes"] = [*kept, *added["evidence"].get("hashes", ())]
    return {"paths": paths, "evidence": {field: value for field, value in evidence.items() if value}}
