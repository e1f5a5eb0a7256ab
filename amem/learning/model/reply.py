"""Reading the model's reply. Nothing in it is trusted: a lesson stands only on words that were really said."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from amem.base import times
from amem.base.actor import PERSON
from amem.base.llm.errors import ModelError
from amem.base.privacy.display import one_line
from amem.knowledge.history.transcripts import Record, string
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import KINDS
from amem.learning.lessons import Lesson
from amem.learning.model.instructions import MOST_LESSONS
from amem.learning.model.request import Request, Turn
from amem.learning.session import Prompt, Session

HOW = "model"
# A shorter quote, such as "yes, do it", is found almost anywhere and shows nothing.
_SHORTEST_QUOTE_BYTES = 12
_LONGEST_TEXT = 600
_MOST_PATHS = 5
_MOST_OBJECTS = 20
_CLOCK_SKEW_SECONDS = 300
_OPENING = re.compile(r'\{\s*"lessons"\s*:')
# What models change when they copy: spacing, the shape of quotation marks, and Markdown's emphasis.
_IGNORED = frozenset("`*\"'\u2018\u2019\u201c\u201d")


def parse(answer: str) -> list[Record]:
    """The lessons that it claims. Hosts enforce no format, so prose or a fence may surround them. Raises ModelError."""
    for opening in reversed([*_OPENING.finditer(answer)][-_MOST_OBJECTS:]):
        with suppress(ValueError, RecursionError):
            claimed = json.JSONDecoder(strict=False).raw_decode(answer, opening.start())[0]["lessons"]
            if isinstance(claimed, list) and all(isinstance(each, dict) for each in claimed):
                return claimed
    raise ModelError("The model's reply holds no list of lessons. If that lasts, use a stronger model.")


def _letters(text: str) -> tuple[str, list[int]]:
    """The text as it is compared, and where each of its characters came from."""
    kept = [
        (letter, place)
        for place, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if not (letter.isspace() or letter in _IGNORED)
    ]
    return "".join(letter for letter, _ in kept), [place for _, place in kept]


def _source(quote: str, turns: Sequence[Turn]) -> tuple[Turn, str] | None:
    """The turn that holds the quote, the user's if possible, and the quote as it stands there."""
    wanted = _letters(quote)[0].strip(".,…")
    if len(wanted.encode(errors="replace")) < _SHORTEST_QUOTE_BYTES:
        return None
    for turn in sorted(turns, key=lambda turn: not isinstance(turn, Prompt)):
        letters, places = _letters(turn.text)
        if (start := letters.find(wanted)) >= 0:
            return turn, turn.text[places[start] : places[start + len(wanted) - 1] + 1]
    return None


def _paths(given: Any, root: str | None) -> list[str]:
    """Those that are in the checkout. A note with a wrong anchor would be stale at once."""
    if not (root and isinstance(given, list)):
        return []
    whole = (os.path.normpath(os.path.join(root, path)) for path in given if isinstance(path, str))
    inside = (path for path in whole if path.startswith(root + os.sep) and os.path.exists(path))
    return [*dict.fromkeys(os.path.relpath(path, root).replace(os.sep, "/") for path in inside)][:_MOST_PATHS]


def identity(turn: Turn, number: int) -> str:
    """By its place, since a model words and quotes it differently each time. What was rejected then stays so."""
    return f"{turn.identity} {number}"


def _dated(note: StoredNote) -> float:
    return times.seconds_of(note.payload.get("learned", note.row)["at"])


def lessons(claimed: Sequence[Record], request: Request, session: Session) -> Iterator[Lesson]:
    taught: Counter[str] = Counter()
    for claim in claimed[:MOST_LESSONS]:
        kind, text = string(claim, "kind").lower(), one_line(string(claim, "text"))
        source = _source(string(claim, "quote"), request.turns)
        if not (source and kind in KINDS and 0 < len(text) <= _LONGEST_TEXT):
            continue
        turn, quote = source
        is_users = isinstance(turn, Prompt)
        if kind == "preference" and not is_users:
            continue
        old = request.notes.get(string(claim, "replaces"))
        if old and _dated(old) > session.steps[-1].at + _CLOCK_SKEW_SECONDS:  # then it is the lesson that is outdated
            continue
        # An agent may be repeating a web page, so its words do not overrule the user's.
        may_replace = old and (is_users or (old.row["by"] != PERSON and old.payload["kind"] != "preference"))
        yield Lesson(
            how=HOW,
            identity=identity(turn, taught[turn.identity]),
            kind=kind,
            text=text,
            quote=quote if is_users else f"The agent: {quote}",
            steps=[turn],
            paths=[] if kind == "preference" else _paths(claim.get("paths"), session.root),
            replaces=old.id if old and may_replace else "",
        )
        taught[turn.identity] += 1
