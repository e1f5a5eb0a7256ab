"""Judging a note by its file as it is now, when nothing tells what the file held before."""

import re

from amem.knowledge.anchors.source import Source
from amem.knowledge.anchors.terms import NUMBER, Terms, looks_like_a_name, number, stems

# "Never call `legacy_pay`" and "it replaced `old_pay`" expect the name to be absent.
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|without|instead|rather|avoid\w*|replac\w+|remov\w+|renam\w+|was)\b|n't\b")
_DENIAL_REACH = 30
# Between what a note says and what a file holds: percent, milliseconds, minutes, hours, days, KiB and MiB.
_UNITS = (1, 100, 1000, 60, 60_000, 3600, 86_400, 1 << 10, 1 << 20, 1_000_000)


def absent_names(note: Terms, now: Source) -> list[str]:
    """The note's unmistakable names that are not even a part of a name in the file."""
    code = now.code.lower()

    def is_denied(name: str) -> bool:
        at = note.text.find(name)
        return bool(_DENIAL.search(re.split(r"[.;:,] ", note.text[max(at - _DENIAL_REACH, 0) : at])[-1]))

    return [name for name in note.names if looks_like_a_name(name) and name.lower() not in code and not is_denied(name)]


def _agree(said: str, held: str) -> bool:
    if f"{held}.".startswith(f"{said}."):
        return True
    try:
        low, high = sorted([float(said), float(held)])
    except ValueError:  # a version
        return False
    return any(abs(low * unit - high) < 1e-6 for unit in _UNITS)


def contradicted_keys(note: Terms, now: Source) -> list[str]:
    """The keys that the note names and the file sets to a figure, if no figure of the note is on any of their lines."""
    keys: dict[str, None] = {}
    for key, value, _, start in now.settings(note.stems) if note.numbers else ():
        if value[0].isdigit() and (key in note.names or (stems(key) and stems(key) <= note.stems)):
            keys[key] = None
            held = map(number, NUMBER.findall(now.use_at(start).clause))
            if any(_agree(said, figure) for figure in held for said in note.numbers):
                return []
    return [key for key in keys if key in note.names or not any(map(now.uses, note.numbers))]


def is_unrelated(note: Terms, now: Source) -> bool:
    return not any(map(now.has_stem, note.stems)) and not any(map(now.uses, note.numbers))
