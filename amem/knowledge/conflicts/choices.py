"""Comparing what was chosen for a question with a note, and with what was chosen for another question."""

from collections.abc import Sequence
from typing import Literal

from amem.knowledge.conflicts.claims import USE, Claim, claims_in
from amem.knowledge.conflicts.compare import claims_conflict
from amem.knowledge.conflicts.grammar import (
    CONDITION,
    EXCEPTION,
    LIBRARIES,
    MAKING,
    MEANS,
    NEGATIONS,
    OPPOSING,
    PLACE,
    SYNONYMS,
    THING,
    USING,
)
from amem.knowledge.conflicts.words import STOP, Word, content, stem_of, words_in

Verdict = Literal["agrees", "conflicts", "unrelated"]

_YES = frozenset({"yes", "y", "yeah", "ok", "okay", "sure", "approve", "approved"})
_NO = frozenset({"no", "n", "nope"})
# Words with which any question may ask for a choice.
_ASKING = """
tool approach option way method kind type best better good handle recommended one new like get ready now still
project repo
"""
_GENERAL = LIBRARIES | USING | MAKING | frozenset(map(stem_of, _ASKING.split()))
_OPENERS = frozenset({"should", "shall", "can", "may", "do", "does", "is", "it", "ok", "okay", "to", "want", "me"})
_LONGEST_NAME = 3


def _stems(words: list[Word]) -> set[str]:
    return {SYNONYMS.get(word.stem, word.stem) for word in content(words)} - _GENERAL


def _named(option: str) -> frozenset[str]:
    """What an option stands for, without any remark in brackets or after a colon or a dash."""
    words = words_in(option)
    end = next((at for at, word in enumerate(words) if at and word.plain in ("(", ":", STOP)), len(words))
    is_negated = any(word.plain in NEGATIONS or word.stem in OPPOSING for word in words[:end])
    return frozenset(_stems(words[:end]) - OPPOSING | ({"not"} if is_negated else set()))


def _is_same(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and ("not" in one) == ("not" in other) and (one <= other or other <= one)


class Choice:
    """A question, and the option that was taken or is recommended."""

    def __init__(self, question: str, options: Sequence[str], choice: str) -> None:
        self._question = asked = words_in(question)
        self._said = said = words_in(choice)
        first, is_alone = said[0].plain if said else "", len(said) < 2 or not said[1].stem
        # For a question that is answered yes or no, which of them.
        self.is_yes = True if first in _YES else False if first in _NO and is_alone else None
        self.taken = _named(choice)
        others = (_named(option) for option in options if option != choice)
        self.passed_over = [other for other in others if other != self.taken] if self.is_yes is None else []
        self.topic = (
            _stems(asked) if self.is_yes is not None else _stems(asked).difference(self.taken, *self.passed_over)
        )
        self.wording = [word.stem for word in asked if word.stem]
        # As in "which library should we drop?", where to choose a thing is to be against it.
        self._asks_what_goes = bool(self.wording) and self.wording[-1] in OPPOSING
        self.claims = self._proposal() if self.is_yes is not None else self._selection()

    def _proposal(self) -> list[Claim]:
        """The question "Should we use X?" is read as "use X", or as its opposite if the answer is no."""
        words = self._question
        starts = (at for at in range(len(words)) if not at or words[at - 1].plain == STOP)
        words = words[next((at for at in starts if words[at].plain in _OPENERS), 0) :]  # past any background
        while words and words[0].plain in _OPENERS | {"you", "we", "i"}:
            words = words[1:]
        claims = claims_in(words)
        if not self.is_yes:
            claims = claims[:1]
            for claim in claims:
                claim.is_for = not claim.is_for
        return claims + self._for_the_topic([claim for claim in claims_in(self._said[1:]) if claim.is_for])

    def _selection(self) -> list[Claim]:
        """The choice is read as "use it for what the question is about"."""
        if self._asks_what_goes:
            return []
        is_name = 0 < len(self.taken) <= _LONGEST_NAME and "not" not in self.taken
        claims = claims_in([Word("use", "use"), *self._said]) if is_name else []
        for claim in claims:
            claim.names |= claim.stems(THING)
        return self._for_the_topic(claims + claims_in(self._said))

    def _for_the_topic(self, claims: list[Claim]) -> list[Claim]:
        for claim in claims:
            claim.verb = claim.verb or USE
            claim.add_purpose(self.topic)
        return claims

    def _takes_the_loser(self, claims: Sequence[Claim]) -> bool:
        """Whether a note turned the choice down, in words that the question does not use for its purpose.

        That counts if the question also offers the note's winner, or is on a library, which serves a whole project.
        """
        sides = [c for c in claims if c.is_choice and not c.stems(PLACE, CONDITION, EXCEPTION) - self.topic]
        winners, losers = (
            {frozenset(t) for c in sides if c.is_for == side for t in c.of(THING)} for side in (True, False)
        )
        is_wide = not LIBRARIES.isdisjoint(self.wording) or not winners.isdisjoint(self.passed_over)
        return is_wide and self.taken in losers - winners

    def conflicts_with(self, claims: Sequence[Claim]) -> bool:
        """Whether a note turns the choice down, or picks for the same purpose an option that was passed over."""
        if claims_conflict(self.claims, claims):
            return True
        if self.is_yes is not None or self._asks_what_goes:
            return False
        if any(claim.is_for and self.taken <= claim.words for claim in claims):
            return False
        return self._takes_the_loser(claims) or any(
            claim.is_for and self._picks(claim, other) for claim in claims for other in self.passed_over
        )

    def agrees_with(self, claims: Sequence[Claim]) -> bool:
        """Whether a note makes the same choice for the same purpose."""
        return not self._asks_what_goes and any(claim.is_for and self._picks(claim, self.taken) for claim in claims)

    def _picks(self, claim: Claim, option: frozenset[str]) -> bool:
        """A claim that names no purpose, such as "use pnpm", is about any question that offers its choice."""
        if option not in map(frozenset, claim.of(THING, MEANS, PLACE)):
            return False
        if not (purpose := claim.words - option - _GENERAL):
            return claim.verb == USE
        return 2 * len(purpose & self.topic) > min(len(purpose), len(self.topic)) > 0

    def _asks_the_same(self, other: "Choice", shared_options: int) -> bool:
        ours, theirs = self.topic - other.topic, other.topic - self.topic
        shared = len(self.topic & other.topic)
        if not (ours or theirs):
            return bool(shared or shared_options)
        # Rewording changes a question's frame. The same frame around another word asks about something else.
        differing = {*self.wording} ^ {*other.wording}
        if ours and theirs and differing <= ours | theirs:
            return False
        if shared_options > 1:
            # The same libraries are rivals for one job, whatever it is called.
            is_on_libraries = not LIBRARIES.isdisjoint((*self.wording, *other.wording))
            return bool(shared) or is_on_libraries or not (self.topic and other.topic)
        if shared_options:
            return shared >= max(min(len(ours), len(theirs)), 1)
        return shared > 1 and shared >= 2 * (len(ours) + len(theirs))

    def compared_to(self, other: "Choice") -> Verdict:
        if self.is_yes is not None and other.is_yes is not None and self.claims and other.claims:
            if claims_conflict(self.claims, other.claims):
                return "conflicts"
            one, two = self.claims[0], other.claims[0]
            turned = OPPOSING | NEGATIONS
            if (self.topic - turned) != (other.topic - turned) and not self._asks_the_same(other, 0):
                return "unrelated"
            return "agrees" if one.is_for == two.is_for else "conflicts"
        if self.is_yes is not None or other.is_yes is not None:
            proposal, selection = (self, other) if self.is_yes is not None else (other, self)
            return "conflicts" if selection.conflicts_with(proposal.claims) else "unrelated"
        ours, theirs = [self.taken, *self.passed_over], [other.taken, *other.passed_over]
        if not self._asks_the_same(other, sum(any(_is_same(one, two) for two in theirs) for one in ours)):
            return "unrelated"
        is_passed_over = self.taken in other.passed_over or other.taken in self.passed_over
        if _is_same(self.taken, other.taken) and not is_passed_over:
            return "agrees"
        is_passed_over |= any(_is_same(a.taken, o) for a, b in ((self, other), (other, self)) for o in b.passed_over)
        # Two sentences that share no option may say the same in other words. Two names do not.
        are_names = all(0 < len(each.taken) < _LONGEST_NAME for each in (self, other))
        return "conflicts" if is_passed_over or (are_names and self.taken.isdisjoint(other.taken)) else "unrelated"
