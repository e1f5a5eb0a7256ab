"""Comparing the commands of a session: which part of a line failed, and whether another is a new try at it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from amem.base import shell

# One simple command, as its words.
Call = tuple[str, ...]

# These change nothing, so they overcome nothing. `sed` may, but then it is an edit that we cannot see into.
_LOOKING = """
[ awk cat cut date diff du echo env exit false file find grep head jq less ls lsof nl printenv printf ps pwd rg sed
sleep sort stat tail tee test tr tree true type uniq wc whereis which xargs
"""
_LOOKING_PROGRAMS = frozenset(_LOOKING.split())
_ASKING = "--help --version -h blame diff doc help info list log ls ls-files ps rev-parse show status version view"
_ASKING_WORDS = frozenset(_ASKING.split())
_SELECTING_FLAGS = frozenset({"-k", "-run", "-t", "--deselect", "--filter", "--grep", "--ignore", "-skip"})
_SHORTEST_MISSPELT = 5


def calls_in(line: str) -> list[Call]:
    return [tuple(words) for words, _ in shell.commands(re.sub(r"\d?>&\d|[\d&]?> ?/dev/null", " ", line), "")]


def _names(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text))


def is_filter(call: Call) -> bool:
    return call[0].rpartition("/")[2] in _LOOKING_PROGRAMS


def only_looks(call: Call) -> bool:
    return is_filter(call) or not _ASKING_WORDS.isdisjoint(call[1:3])


def culprit(calls: Sequence[Call], error: str, output: str) -> Call:
    """The call that the error names. Or else the last that left a trace in the output, since those before it passed."""
    in_error, in_output = _names(error), _names(output)

    def evidence(call: Call) -> tuple[bool, bool, bool]:
        own = _names(" ".join(call)) - _names(" ".join(word for other in calls if other != call for word in other))
        is_named = any(word == call[0] or word[:1] == "-" for word in (own & in_error).intersection(call))
        return is_named, not is_filter(call), not own.isdisjoint(in_output)

    return max(reversed(calls), key=evidence)


def _head(call: Call) -> Call:
    """The program and its subcommands."""
    return (call[0], *takewhile(re.compile(r"[a-z][a-z:-]*").fullmatch, call[1:3]))


def is_variant(failed: Call, other: Call, error: str) -> bool:
    """Whether `other` tries the same thing in another way. What the error names is expected to differ."""
    if only_looks(other) and not only_looks(failed):
        return False
    blamed, theirs = _names(error), _names(" ".join(other))
    if other[0] == failed[0]:
        pairs = zip(_head(failed)[1:], (*_head(other)[1:], "", ""), strict=False)
        if any(own not in theirs and (own not in blamed or not new) for own, new in pairs):
            return False
        # With a path on both sides, it may be the same subcommand on something else.
        if _head(failed)[1:] and not all("/" in " ".join(call) for call in (failed, other)):
            return True
    rest = _names(" ".join(failed[1:]))
    rest = rest - blamed or rest
    return 2 * len(rest & theirs) >= len(rest) if rest else failed[0].rpartition("/")[2] in " ".join(other)


def has_other_target(failed: Call, other: Call, error: str) -> bool:
    """Whether an operand changed that the error does not name, as after a bare "Not Found".

    The same error will next be about something else, which this says nothing of.
    """
    dropped = [word for word in failed if word not in other]
    is_named = not _names(error).isdisjoint(_names(" ".join(dropped)) - _names(" ".join(other)))
    return failed[0] == other[0] and not is_named and any(word[:1] != "-" for word in dropped)


def narrows(failed: Call, other: Call) -> bool:
    """Whether `other` checks other tests or files, and so may pass with nothing overcome."""
    arguments = other[other.index(failed[0]) :] if failed[0] in other else other[1:]
    changed = {word.partition("=")[0] for word in {*arguments} ^ {*failed}} - {failed[0]}
    selects = not _SELECTING_FLAGS.isdisjoint(arguments) and arguments != failed
    return selects or any(
        word in _SELECTING_FLAGS or (word[:1] != "-" and re.search(r"[/.:]", word)) for word in changed
    )


def is_typo(failed: Call, other: Call) -> bool:
    """Two letters swapped, or one wrong in a long word. `npm` for `pnpm` and `python` for `python3` are not slips."""
    changed = [pair for pair in zip(failed, other, strict=False) if pair[0] != pair[1]]
    if len(failed) != len(other) or len(changed) != 1:
        return False
    wrong, right = changed[0]
    is_long = max(len(wrong), len(right)) >= _SHORTEST_MISSPELT
    for end in (0, -1):
        while wrong and right and wrong[end] == right[end]:
            wrong, right = (wrong[:-1], right[:-1]) if end else (wrong[1:], right[1:])
    is_swap = len(wrong) == 2 and wrong == right[::-1]
    return (wrong + right).isalpha() and (is_swap or (is_long and len(wrong) <= 1 and len(right) <= 1))
