"""The pairs of preferences that seem to conflict."""

from collections.abc import Iterator, Sequence

from amem.knowledge.conflicts.claims import claims_in
from amem.knowledge.conflicts.compare import claims_conflict, meeting_points
from amem.knowledge.conflicts.scope import reach_of
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.notes.stored import StoredNote

# A rule is compared with this many earlier ones for each of its words, which keeps thousands of rules cheap.
_MOST_PER_WORD = 40


def conflicting(rules: Sequence[StoredNote]) -> Iterator[tuple[StoredNote, StoredNote]]:
    """A rule's reason, which follows a blank line, is not compared. The sides of a dispute are marked already."""
    read = [claims_in(words_in(rule.payload["text"].strip().partition("\n\n")[0])) for rule in rules]
    earlier: dict[tuple[object, str], list[int]] = {}
    for place, rule in enumerate(rules):
        reach, others = reach_of(rule.payload), set[int]()
        for point in meeting_points(read[place]):
            sharing = earlier.setdefault((reach, point), [])
            others.update(sharing[:_MOST_PER_WORD])
            sharing.append(place)
        for other in sorted(others):
            if not rule.status == rules[other].status == "disputed" and claims_conflict(read[other], read[place]):
                yield rules[other], rule
