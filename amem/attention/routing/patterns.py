"""How pins, routing rules and focus rules match: whole parts in any case, `*` for any text, `?` for one character."""

import re
from fnmatch import fnmatchcase


def covers(pattern: str, topic: str) -> bool:
    """Whether `pattern` matches the topic or one of its parents, as `ci` covers `ci.build` and not `circle`."""
    topic = topic.lower()
    return fnmatchcase(topic, pattern) or fnmatchcase(topic, f"{pattern}.*")


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def occurs_in(pattern: str, text: str) -> bool:
    """Whether `pattern` matches whole words of `text`. Both are in lower case.

    Brackets stand for themselves, as titles are full of them. Looking for each piece in turn needs no backtracking.
    """
    pieces = [re.escape(piece).replace(r"\?", ".") for piece in pattern.split("*")]
    pieces[0] = pieces[0] and rf"(?<![a-z0-9]){pieces[0]}"
    pieces[-1] = pieces[-1] and rf"{pieces[-1]}(?![a-z0-9])"
    position = 0
    for piece in pieces:
        if not (found := re.compile(piece).search(text, position)):
            return False
        position = found.end()
    return True
