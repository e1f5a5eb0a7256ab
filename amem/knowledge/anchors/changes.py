"""The lines that have changed under an anchor, as a unified diff that is short enough to read."""

from difflib import SequenceMatcher
from typing import NamedTuple

from amem.knowledge.anchors import Anchor
from amem.knowledge.anchors.content import Content
from amem.knowledge.anchors.spans import MOST_LINES_COMPARED
from amem.knowledge.anchors.terms import Terms, tokens

_MOST_LINES = 60
_MOST_OF_A_SIDE = 15
_WIDEST = 200


class Diff(NamedTuple):
    lines: list[str]
    # How many more lines were removed or added.
    omitted: int


class _Line(NamedTuple):
    # The numbers that it has, or would have, in the old file and the new.
    old: int
    new: int
    sign: str
    text: str


def _hunks(anchor: Anchor, old: Content, now: Content) -> list[list[_Line]]:
    was = old.find(anchor, anchor["path"])
    low, high = (was.start - 1, was.end) if was and was.start else (-1, len(old.lines) + 1)
    hunks = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old.lines, now.lines).get_opcodes():
        if change != "equal" and first < high and last > low:
            if last - first == new_last - new_first:  # line for line, so those outside a span can be left out
                new_first, new_last = new_first + max(low - first, 0), new_last - max(last - high, 0)
            first, last = max(first, low), min(last, high)
            removed = [(at, new_first, "-", old.lines[at]) for at in range(first, last)]
            added = [(last, at, "+", now.lines[at]) for at in range(new_first, new_last)]
            hunks.append(
                [_Line(a + 1, b + 1, sign, text.decode(errors="replace")) for a, b, sign, text in removed + added]
            )
    return hunks


def _header(lines: list[_Line]) -> str:
    removed, added = ([line for line in lines if line.sign == sign] for sign in "-+")
    old, new = removed[0].old if removed else lines[0].old - 1, added[0].new if added else lines[0].new - 1
    return f"@@ -{old},{len(removed)} +{new},{len(added)} @@"


def diff(anchor: Anchor, old: Content, now: Content, note: str, reason: str) -> Diff | None:
    """A long diff is cut to the changes that hold what `reason` names, or else what the note does."""
    if not (old.has_lines and now.has_lines) or max(len(old.lines), len(now.lines)) > MOST_LINES_COMPARED:
        return None
    terms = Terms(note)
    blamed = tokens(" ".join(reason.split("`")[1::2]))
    # A name that is all over the file says little about which change is meant.
    rarity = {term: 1 / (old.data.count(term.encode()) or 1) for term in [*terms.names, *terms.numbers]}

    def weight(lines: list[_Line]) -> tuple[int, float]:
        words = tokens("\n".join(line.text for line in lines))
        return len(words & blamed), max((rarity.get(word, 0) for word in words), default=0)

    def shortened(hunk: list[_Line], sign: str) -> list[_Line]:
        side = [line for line in hunk if line.sign == sign]
        best = max(range(len(side)), key=lambda at: weight([side[at]]), default=0)
        start = max(min(best - 2, len(side) - _MOST_OF_A_SIDE), 0)
        return side[start : start + _MOST_OF_A_SIDE]

    hunks = shown = _hunks(anchor, old, now)
    if sum(map(len, hunks)) > _MOST_LINES:
        ranked = sorted(hunks, key=weight, reverse=True)
        shown, room = [], _MOST_LINES
        to_blame = [hunk for hunk in ranked if weight(hunk)[0]]
        for hunk in to_blame or [hunk for hunk in ranked if weight(hunk)[1]] or ranked:
            part = shortened(hunk, "-") + shortened(hunk, "+")
            if (room := room - len(part)) < 0:
                break
            shown.append(part)
    lines = [
        text for hunk in sorted(shown) for text in [_header(hunk), *(one.sign + one.text[:_WIDEST] for one in hunk)]
    ]
    return Diff(lines, sum(map(len, hunks)) - sum(map(len, shown)))
