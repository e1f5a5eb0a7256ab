"""Interpreting what the user's own words say about a window: `focus say`, a profile's --about, or a note."""

import re
from collections import Counter
from typing import Literal

from amem.attention.focus import wordlists
from amem.attention.focus.window import Window, app_name, cue, has_phrase, normalize
from amem.knowledge.search import query_terms
from amem.knowledge.search.words import LIGHT_WORDS

# `mention` is a place in a negative sentence that forbids nothing, such as "no sound on Twitch".
Stance = Literal["for", "against", "break", "mention"]
_CLAUSES = re.compile(
    r"[.;:!?](?:\s|$)|[()]| [-–—] |,(?! *(?:or\b|[\w.+]+ *(?:,|or\b|and\b|$)))|\b(?:but|because|so|only|just)\b"
)
_OPENING = r"(?:^|\band |, ?) *(?:please |i (?:must|should|want to|need to|will) |absolutely )?"
_FORBIDDING = re.compile(
    rf"{_OPENING}(?:no(?: more)?|avoid(?:ing)?|(?:stay(?:ing)?|keep(?:ing)?(?: me)?) (?:off|away from|out of)"
    r"|(?:never|don'?t|do not|not)(?: let me)? "
    r"(?:open|watch|browse|visit|play|(?:want to )?(?:go|be) (?:on|to))) (?P<places>.+)"
    r"|^(?P<subjects>.+?) (?:is|are) (?:not allowed|off[ -]limits|banned|forbidden|(?:a )?distractions?)\b"
)
_LEAVING_OUT = re.compile(r"\b(?:not|never|except|without)(?: on)? (.+)")
_RECURRING = 2
_ITEMS = re.compile(r",|/|\b(?:or|and|nor)\b")
_ASIDES = re.compile(
    r"^no |\.com\b| (?:videos|streams|today|tonight|please|now|at all)\b"
    r"| (?:until|till|for|this|while|before|during) .*"
)


def _stems(text: str) -> set[str]:
    words = {term.word for term in query_terms.parse(text).terms} - LIGHT_WORDS - {*wordlists.VAGUE.split("|")}
    return {re.sub(r"(?<=\w{3})(?:ing|ed|e?s|e)$", "", word) for word in words if not word.isdigit()}


def place(window: Window) -> str:
    """The window's "place": its site, or else its app."""
    site = window.site_among(
        wordlists.PLAY_SITES, wordlists.MIXED_SITES, wordlists.WORK_SITES, wordlists.CHAT, wordlists.MAIL
    )
    if site or window.is_among(wordlists.BROWSERS):
        return site
    return window.product if window.is_for_play else app_name(window.app)


def _lists(places: str, where: str) -> bool:
    """Whether `where` is a whole item of `places`: "Slack or mail" lists Slack, and "Slack alerts arrive" does not."""
    return bool(where) and _ASIDES.sub("", where) in (_ASIDES.sub("", each.strip()) for each in _ITEMS.split(places))


def explains(text: str) -> bool:
    """Whether a statement says more than which places to avoid."""
    return any(clause.strip() and not _FORBIDDING.match(clause) for clause in _CLAUSES.split(normalize(text)))


def recurs_in(work: list[Window], window: Window) -> bool:
    """Whether the window's title has a word, such as the project's name, that several `work` windows have too."""
    words = _stems(window.page) - _stems(f"{place(window)} {window.app}")
    counts = Counter(word for each in work for word in words & _stems(each.page))
    return max(counts.values(), default=0) >= _RECURRING


def shares_a_word(text: str, window: Window) -> bool:
    """Whether `text` shares a word with the window's title, other than the name of the site or app."""
    return bool((_stems(window.page) - _stems(place(window))) & _stems(text))


def stance(text: str, window: Window, *, by_place_alone: bool = False) -> Stance | None:
    """What `text` says about a window.

    The result is `for` if the text names the site or app, or shares a distinctive word with the title. It is `against`
    only if the text forbids the site or app.
    """
    where = place(window)
    found: set[Stance] = set()
    for clause in _CLAUSES.split(normalize(text)):
        forbidding = _FORBIDDING.search(clause)
        if forbidding and _lists(forbidding["places"] or forbidding["subjects"], where):
            # "No code" and "no Docker" say how the work is to be done.
            if window.is_among(wordlists.TOOLS) and not window.is_multipurpose:
                continue
            return "against"
        if (left_out := _LEAVING_OUT.search(clause)) and _lists(left_out[1], where):
            continue
        negation = cue(clause, wordlists.NEGATIONS)
        wanted = re.split(rf"\b{negation}\b", clause, maxsplit=1)[0] if negation else clause
        if where and has_phrase(clause, where):
            is_plain = has_phrase(wanted, where) and not re.search(r"\b(?:is|are|do|does|should|must) $", wanted)
            found.add("for" if is_plain else "mention")
        if not by_place_alone and shares_a_word(wanted, window):
            found.add("for")
        if not by_place_alone and (wanted.strip() == "break" or cue(wanted, wordlists.BREAK_CUES)):
            found.add("break")
    ranked: tuple[Stance, ...] = ("for", "break", "mention")
    return next((each for each in ranked if each in found), None)
