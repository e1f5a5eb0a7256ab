"""Reading the person's own words about a window: `focus say`, a profile's --about, a note."""

import re
from typing import Literal

from amem.focus import lexicon
from amem.focus.window import Window, app_name, cue, holds, plain
from amem.recall import question
from amem.recall.stopwords import LIGHT_WORDS

Stance = Literal["for", "against", "break"]
_CLAUSES = re.compile(r"[.;:!?](?:\s|$)|,(?! *(?:or\b|\w+ *(?:,|or\b|$)))|\b(?:but|because|so|only|just)\b")


def _stems(text: str) -> set[str]:
    words = {term.word for term in question.parse(text).terms} - LIGHT_WORDS - {*lexicon.VAGUE.split("|")}
    return {re.sub(r"(?<=\w{3})(?:ing|ed|e?s|e)$", "", word) for word in words if not word.isdigit()}


def place(window: Window) -> str:
    """The site, or else the app."""
    site = window.site_among(lexicon.PLAY_SITES, lexicon.MIXED_SITES, lexicon.WORK_SITES, lexicon.CHAT, lexicon.MAIL)
    return site or ("" if window.is_among(lexicon.BROWSERS) else app_name(window.app))


def stance(text: str, window: Window, *, by_place_alone: bool = False) -> Stance | None:
    """`for` if it names the place or shares a telling word with the title; `against` only if it rules the place out."""
    where, is_for, is_break = place(window), False, False
    shown = set() if by_place_alone else _stems(" ".join(window.parts))
    for clause in _CLAUSES.split(plain(text)):
        negation = cue(clause, lexicon.NEGATIONS)
        wanted, unwanted = re.split(rf"\b{negation}\b", clause, maxsplit=1) if negation else (clause, "")
        if where and holds(unwanted, where):
            return "against"
        # In "Reddit is not allowed", what comes before the negation is not wanted either.
        if not (negation and re.search(r"\b(?:is|are|do|does|should|must) $", wanted)):
            is_for = is_for or bool(where and holds(wanted, where)) or bool(shown & _stems(wanted))
        is_break = is_break or bool(cue(wanted, lexicon.BREAK_CUES))
    return "for" if is_for else "break" if is_break and not by_place_alone else None
