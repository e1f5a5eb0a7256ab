"""The pairs of preferences that seem to conflict."""

from collections.abc import Iterator, Sequence

from amem.knowledge.conflicts.claims import Claim, claims_in
from amem.knowledge.conflicts.compare import claims_conflict, clash, meeting_points
from amem.knowledge.conflicts.scope import reach_of
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.notes.stored import StoredNote

# A claim is compared with this many earlier ones for each of its words, which keeps thousands of rules cheap.
_MOST_PER_WORD = 24


def _may_conflict(one: Claim, other: Claim) -> bool:
    return (one.is_choice and other.is_choice and one.is_for != other.is_for) or clash(one, other)


def conflicting(rules: Sequence[StoredNote]) -> Iterator[tuple[StoredNote, StoredNote]]:
    """A rule's reason, which follows a blank line, is not compared. The sides of a dispute are marked already."""
    read = [claims_in(words_in(rule.payload["text"].strip().partition("\n\n")[0])) for rule in rules]
    earlier: dict[tuple[object, str], list[tuple[int, Claim]]] = {}
    for place, rule in enumerate(rules):
        reach, others = reach_of(rule.payload), set[int]()
        for claim in read[place]:
            met: set[tuple[int, Claim]] = set()
            for point in meeting_points(claim):
                met.update(sharing := earlier.setdefault((reach, point), []))
                if len(sharing) < _MOST_PER_WORD:
                    sharing.append((place, claim))
            others.update(other for other, theirs in met if _may_conflict(claim, theirs))
        for other in sorted(others - {place}):
            if not rule.status == rules[other].status == "disputed" and claims_conflict(read[other], read[place]):
                yield rules[other], rule
