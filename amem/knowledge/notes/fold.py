"""Computing the status of each version of a note, as a pure function of the rows about it in any order.

A chain is all the versions of one note. A mark is a row that acts on a version without replacing it, such as a forget
or a confirm. A row "has seen" the rows that it names in `seen` or acts on, and all that those have seen.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

Effect = Literal["forget", "keep", "archive", "purge", "confirm", "dispute"]


class Version(NamedTuple):
    id: str
    clock: int
    at: int
    parents: Sequence[str] = ()
    seen: Sequence[str] = ()
    retires: Sequence[str] = ()
    copy_of: str | None = None
    # Imports of one source into one project share this, and are one version.
    source: object = None
    # What the user would see. None for a row that this amem cannot read.
    content: object = None
    is_candidate: bool = False
    # The origin of what was learned. Each machine has a candidate of its own, and accepting one settles them all.
    lesson: str | None = None


class Mark(NamedTuple):
    id: str
    at: int
    effects: Mapping[str, Effect | None]
    seen: Sequence[str] = ()
    # Whether this mark ends the disputes that it has seen.
    settles: bool = False


def reach(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    """Return every node that is one or more steps away from `starts`."""
    found: set[str] = set()
    pending = list(starts)
    while pending:
        fresh = set(step(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


class Chain:
    """Versions that are linked to each other, and the marks on them.

    Copies of one version are folded as one, under the id in `main`. The others are `duplicate`.
    """

    def __init__(self, versions: Iterable[Version], marks: Iterable[Mark]) -> None:
        self.versions = {version.id: version for version in sorted(versions, key=lambda v: (v.clock, v.id))}
        self.marks = {mark.id: mark for mark in marks}
        self._main = self._join_copies()
        self._copies: dict[str, list[str]] = {}
        for version_id in self.versions:
            self._copies.setdefault(self.main(version_id), []).append(version_id)
        self._parents = self._link_parents()
        self._marks_on: dict[str, dict[str, Effect]] = {}
        for mark in self.marks.values():
            for target, effect in mark.effects.items():
                if effect:
                    self._marks_on.setdefault(self.main(target), {})[mark.id] = effect
        self.status = self._statuses()

    def main(self, version_id: str) -> str:
        return self._main.get(version_id, version_id)

    def ancestors(self, *ids: str) -> set[str]:
        return reach(ids, lambda version_id: self._parents.get(version_id, ()))

    def descendants(self, *ids: str) -> set[str]:
        """Return the later versions, including a long-term one that was promoted from this one."""
        return reach(ids, lambda parent: self._children.get(parent, ()))

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for version in self.versions.values():
            child = self.main(version.id)
            for parent in (*self._parents[child], *map(self.main, version.retires)):
                children.setdefault(parent, []).append(child)
        return children

    def touched(self, version_id: str) -> int:
        """Return when the version was written, or last restored or confirmed."""
        marks = self._marked(version_id, "keep", "confirm")
        return max([self.versions[version_id].at, *(self.marks[m].at for m in marks)])

    def confirmation(self, version_id: str) -> str | None:
        """Return the confirm mark whose evidence counts: the latest that no other confirm has seen."""
        return max(self._latest_marks(version_id, "confirm"), key=lambda m: (self.marks[m].at, m), default=None)

    def disputes(self, version_id: str) -> list[str]:
        """Return the open disputes of this version and its ancestors, oldest first. An edit ends no dispute."""
        raised = {m for version in (version_id, *self.ancestors(version_id)) for m in self._marked(version, "dispute")}
        return sorted(raised - self._settled, key=lambda m: (self.marks[m].at, m)) if raised else []

    @cached_property
    def _settled(self) -> set[str]:
        return reach([mark.id for mark in self.marks.values() if mark.settles], self._saw)

    def forgets(self, version_id: str) -> list[str]:
        """Return the version's forgets that no restore has seen, oldest first."""
        marks = self._latest_marks(version_id, "forget", "keep")
        return sorted((mark for mark in marks if marks[mark] == "forget"), key=lambda m: (self.marks[m].at, m))

    def _is_forgotten_before(self, version_id: str, other: str) -> bool:
        if not self.status.get(version_id) == self.status.get(other) == "forgotten":
            return False
        own = sum(self._bit[mark] for mark in self.forgets(version_id))
        return any(self._marks_seen[mark] & own == own for mark in self.forgets(other))

    def was_outdated(self, version_id: str) -> bool:
        """Whether a later version stood in this one's place when it was forgotten, or has done so since."""
        return not all(
            version_id in self._parents[child] and self._is_forgotten_before(child, version_id)
            for child in self._children.get(version_id, ())
        )

    def is_last_forgotten(self, version_id: str) -> bool:
        """Whether this forgotten version stands for the note: it is not outdated, nor an edit taken back earlier."""
        taken_back = any(self._is_forgotten_before(version_id, parent) for parent in self._parents[version_id])
        return not (taken_back or self.was_outdated(version_id))

    def latest(self, among: Callable[[str], bool]) -> list[str]:
        """Return the rows that no other row has seen, which a new row about this chain puts in `seen`."""
        ids = {row_id for row_id in (*self.versions, *self.marks) if among(row_id)}
        return sorted(ids.difference(*map(self._saw, ids)))

    def _join_copies(self) -> dict[str, str]:
        neighbours: dict[str, list[str]] = {}
        first_of_source: dict[object, str] = {}
        for version in self.versions.values():
            same_source = version.source and first_of_source.setdefault(version.source, version.id)
            for other in (version.copy_of, same_source):
                if isinstance(other, str) and other != version.id:
                    neighbours.setdefault(version.id, []).append(other)
                    neighbours.setdefault(other, []).append(version.id)
        main: dict[str, str] = {}
        # An original is preferred to its copies, and otherwise the earliest.
        for version in sorted(self.versions.values(), key=lambda v: v.copy_of is not None):
            if version.id in neighbours and version.id not in main:
                main.update(dict.fromkeys(reach([version.id], neighbours.__getitem__), version.id))
        return main

    def _link_parents(self) -> dict[str, set[str]]:
        parents: dict[str, set[str]] = {main: set() for main in self._copies}
        for version in reversed(self.versions.values()):
            child = self.main(version.id)
            for parent in map(self.main, version.parents):
                if parent in parents[child]:
                    continue
                # Ids are hashes, so only copies can form a cycle, which would supersede every version.
                if not self._main or child not in {parent, *reach([parent], lambda v: parents.get(v, ()))}:
                    parents[child].add(parent)
        return parents

    def _saw(self, row_id: str) -> Sequence[str]:
        if version := self.versions.get(row_id):
            return (*version.parents, *version.seen)
        return (*mark.effects, *mark.seen) if (mark := self.marks.get(row_id)) else ()

    @cached_property
    def _bit(self) -> dict[str, int]:
        return {mark: 1 << number for number, mark in enumerate(self.marks)}

    @cached_property
    def _marks_seen(self) -> dict[str, int]:
        """For each row, the marks that it has seen, as bits. One pass saves walking the chain for every version."""
        seen: dict[str, int] = {}
        pending = [(mark, False) for mark in self.marks]
        while pending:
            row_id, is_ready = pending.pop()
            if is_ready:
                for earlier in self._saw(row_id):
                    seen[row_id] |= seen[earlier] | self._bit.get(earlier, 0)
            elif row_id not in seen:
                seen[row_id] = 0
                pending += [(row_id, True), *((earlier, False) for earlier in self._saw(row_id))]
        return seen

    @cached_property
    def _seen_by(self) -> dict[str, list[str]]:
        later: dict[str, list[str]] = {}
        for row_id in (*self.versions, *self.marks):
            for earlier in self._saw(row_id):
                later.setdefault(earlier, []).append(row_id)
        return later

    def _marked(self, version_id: str, *effects: Effect) -> list[str]:
        return [mark for mark, effect in self._marks_on.get(version_id, {}).items() if effect in effects]

    def _latest_marks(self, version_id: str, *effects: Effect) -> dict[str, Effect]:
        """Return the version's marks with these effects, except any that another such mark has seen."""
        marks = {mark: effect for mark, effect in self._marks_on.get(version_id, {}).items() if effect in effects}
        if len(marks) < 2:
            return marks
        overruled = 0
        for mark in marks:
            overruled |= self._marks_seen[mark]
        return {mark: effect for mark, effect in marks.items() if not overruled & self._bit[mark]}

    def _statuses(self) -> dict[str, str]:
        if any("purge" in marks.values() for marks in self._marks_on.values()):
            return dict.fromkeys(self.versions, "purged")
        choices = {main: self._latest_marks(main, "forget", "keep") for main in self._copies}
        forgotten = {main for main, marks in choices.items() if set(marks.values()) == {"forget"}}
        remembered = self._copies.keys() - forgotten
        retired = {self.main(local) for version in self.versions.values() for local in version.retires}
        heads = remembered - retired - self.ancestors(*remembered, *retired)

        status = dict.fromkeys(self.versions, "duplicate")
        status.update(dict.fromkeys(remembered, "superseded"))
        status.update(dict.fromkeys(forgotten, "forgotten"))
        for head in heads:
            # Archiving is automatic, so a restore beats one that had not seen it.
            archived = set(self._latest_marks(head, "archive", "keep", "confirm").values()) == {"archive"}
            status[head] = "archived" if archived else "active"
        readable = {head: self.ancestors(head) for head in heads if self.versions[head].content is not None}
        for head, ancestors in readable.items():
            dropped = ancestors & forgotten
            in_order = self._in_order_with(head) if dropped else set()
            unseen = [version for version in dropped if not in_order.issuperset(choices[version])]
            has_rival = any(
                self.versions[other].content != self.versions[head].content and not ancestors.isdisjoint(theirs)
                for other, theirs in readable.items()
            )
            if unseen or has_rival or "forget" in choices[head].values() or self.disputes(head):
                # If a whole chain was forgotten, only its last version is in dispute with the edit.
                status.update(dict.fromkeys({head, *unseen} - self.ancestors(*unseen), "disputed"))
        stored = {version.lesson for version in self.versions.values() if version.lesson and not version.is_candidate}
        for version in self.versions.values():
            if not version.is_candidate:
                continue
            if version.id in retired or version.lesson in stored:
                status[version.id] = "accepted"
            elif status[version.id] != "archived":
                status[version.id] = "rejected" if version.id in forgotten else "unreviewed"
        return status

    def _in_order_with(self, edit: str) -> set[str]:
        """Return the rows that the edit has seen, and those that have seen it. Any other is concurrent with it."""
        known_to_edit = reach([*self._copies[edit], *self._marked(edit, "keep")], self._saw)
        return known_to_edit | reach(self._copies[edit], lambda row_id: self._seen_by.get(row_id, ()))
