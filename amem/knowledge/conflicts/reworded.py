"""Whether two texts seem to conflict although they are worded apart.

`compare` wants the same words in the same parts of two claims. Here a word may play any part, and the texts must show
otherwise that they are about one thing. That is too weak a sign to make a question wait, or to be repeated in briefs.
"""

from collections.abc import Iterator
from itertools import pairwise, product

from amem.knowledge.conflicts.alternatives import KIND_OF
from amem.knowledge.conflicts.claims import MAKE, USE, Claim, Phrase, claims_in
from amem.knowledge.conflicts.compare import claims_conflict, is_number
from amem.knowledge.conflicts.grammar import (
    CONDITION,
    EXCEPTION,
    MEANS,
    NUMBERS,
    PLACE,
    PURPOSE,
    TAKING_NUMBERS,
    THING,
    UNITS,
    VERBS,
)
from amem.knowledge.conflicts.words import Word, content, parts_of

# A longer text has several subjects, and two of its words need not belong together.
_MOST_WORDS = 12


def _labels(words: list[Word]) -> set[str]:
    """The numbers that say which thing is meant, as in "step 2" or "issue 12"."""
    labels = set()
    for at, (before, word) in enumerate(pairwise(words)):
        if word.stem.isdigit() and any(content([before])) and before.stem not in VERBS:
            has_unit = any(after.stem in UNITS for after in words[at + 2 : at + 3])
            if not (has_unit or (at and before.stem in TAKING_NUMBERS)):
                labels.add(word.stem)
    return labels


class Text:
    """A text's claims, and its words apart from the parts that they play."""

    def __init__(self, words: list[Word]) -> None:
        self.claims = claims_in(words)
        said = [word for word in content(words) if word.is_name or word.stem not in VERBS]
        self.order = [NUMBERS.get(word.plain, word.stem) for word in said]
        self.stems = {*self.order, *(part.stem for word in said for part in parts_of(word))}
        self.values = {stem for stem in self.order if is_number(stem) or stem in KIND_OF} - _labels(words)
        self.names = {word.stem for word in said if word.is_name} - self.values
        self.topic = [stem for stem in self.order if stem not in self.values]
        # The word before each, which tells an access token from a refresh token.
        self.qualifiers = {b.stem: a.stem for a, b in pairwise(words) if a in said and a.stem in self.topic}

    def sided(self, *, is_for: bool) -> Iterator[Claim]:
        """The claims on one side that leave no room for exceptions."""
        firm = (c for c in self.claims if not (c.is_soft or c.only_keeps or c.stems(EXCEPTION)))
        return (claim for claim in firm if claim.is_for == is_for)

    def is_against(self, stems: set[str]) -> bool:
        return any(not claim.is_for and not stems.isdisjoint(claim.words) for claim in self.claims)


def _with_parts(stems: set[str]) -> set[str]:
    return stems | {part.stem for stem in stems for part in parts_of(Word("", stem))}


def _are_siblings(first: Text, second: Text) -> bool:
    """Whether they are about two things of one sort, as the billing service and the search service are."""
    return any(
        first.qualifiers[stem] not in second.stems and second.qualifiers[stem] not in first.stems
        for stem in first.qualifiers.keys() & second.qualifiers.keys() & {*first.topic}
    )


def _bans(doer: Text, banner: Text) -> Iterator[tuple[Claim, Claim, Phrase]]:
    """Each claim of one, with each of the other's that is against a thing, unless their texts agree on that thing."""
    for pro, con in product(doer.sided(is_for=True), banner.sided(is_for=False)):
        for thing in con.of(THING):
            banned = con.action.union(thing)
            if not (doer.is_against(banned) or any(banned <= own.words for own in banner.claims if own.is_for)):
                yield pro, con, thing


def _breaks_a_total_ban(doer: Text, banner: Text) -> bool:
    """One does somewhere what the other is against anywhere."""
    for pro, con, thing in _bans(doer, banner):
        if con.is_universal and not con.stems(CONDITION):
            banned = con.action.union(thing)
            is_used = pro.verb == USE and not con.action and any(own[0] == thing[0] for own in pro.of(THING))
            if is_used or (len(banned) > 1 and banned <= _with_parts(pro.words)):
                return True
    return False


def _breaks_a_ban(doer: Text, banner: Text) -> bool:
    """One is for all that the other is against, and they share a word besides."""
    for pro, con, thing in _bans(doer, banner):
        banned, done = con.action.union(thing), _with_parts(pro.words)
        is_met = banned <= done or (pro.is_universal and not done.isdisjoint(con.names.intersection(thing)))
        holds_there = con.stems(MEANS, PURPOSE, PLACE, CONDITION) <= doer.stems and pro.stems(CONDITION) <= banner.stems
        if is_met and holds_there and (doer.stems & banner.stems) - banned:
            return True
    return False


def _sort_of(value: str) -> object:
    """Values of one sort can take each other's place: two weekdays, two versions, two sizes in one unit."""
    return KIND_OF[value][0] if value in KIND_OF else ("." in value, value.lstrip("0123456789."))


def _only_values(text: Text) -> dict[object, object]:
    """What the text is for, by sort. Two values of a sort are a list or a range, which may take in a third."""
    by_sort: dict[object, set[object]] = {}
    for value in text.values:
        if not text.is_against({value}):
            by_sort.setdefault(_sort_of(value), set()).add(KIND_OF.get(value, value))
    return {sort: values.pop() for sort, values in by_sort.items() if len(values) == 1}


def _gives_another_value(first: Text, second: Text) -> bool:
    """They are for different values of one sort, and half of what else one of them says is in the other."""
    if first.names - second.stems and second.names - first.stems:
        return False
    ours, theirs = _only_values(first), _only_values(second)
    if not (sorts := ours.keys() & theirs.keys()) or any(ours[sort] == theirs[sort] for sort in sorts):
        return False
    shared = {*first.topic} & {*second.topic}
    if not shared or 2 * len(shared) < min(len({*text.topic}) for text in (first, second)):
        return False
    # A text opens with what it is about, and "the API server" is not "the API's metrics".
    is_about_it = any(shared.issuperset(text.topic[:2]) for text in (first, second))
    return is_about_it or (len(shared) > 1 and first.topic[0] != second.topic[0])


def _breaks_a_monopoly(other: Text, ruler: Text) -> bool:
    """One gives a job to a thing alone or everywhere, and the other gives it to something else."""
    for rule, pro in product(ruler.sided(is_for=True), other.sided(is_for=True)):
        if not (rule.is_universal or rule.is_exclusive):
            continue
        role = MEANS if rule.stems(MEANS) else THING
        holder, job = rule.stems(role), rule.words - rule.stems(role)
        if holder <= other.stems or not job <= _with_parts(pro.words) or (role == THING and rule.verb != USE):
            continue
        if not job:
            # "Named exports everywhere" has a rival in another sort of export, and pnpm in another of its kind.
            kinds = {KIND_OF[stem][0] for stem in holder & KIND_OF.keys()}
            is_rival = any(KIND_OF[stem][0] in kinds for stem in other.values & pro.words & KIND_OF.keys())
            heads = {thing[-1] for thing in rule.of(THING) if len(thing) > 1}
            if is_rival or any(len(thing) > 1 and thing[-1] in heads for thing in pro.of(THING)):
                return True
        elif holder.isdisjoint(other.stems) and pro.verb in (None, USE, MAKE, rule.verb):
            has_rival = bool(holder & rule.names and pro.names - ruler.stems)
            if has_rival and (rule.is_exclusive or pro.stems(MEANS, PLACE) & pro.names):
                return True
    return False


def texts_conflict(first: Text, second: Text) -> bool:
    if claims_conflict(first.claims, second.claims):
        return True
    if max(len(first.order), len(second.order)) > _MOST_WORDS or first.stems == second.stems:
        return False
    headings = [text.claims[0].label for text in (first, second) if text.claims]
    if len(headings) < 2 or (all(headings) and headings[0].isdisjoint(headings[1])):
        return False
    orders = ((first, second), (second, first))
    if any(_breaks_a_monopoly(*pair) or _breaks_a_total_ban(*pair) for pair in orders):
        return True
    if _are_siblings(first, second):
        return False
    return _gives_another_value(first, second) or any(_breaks_a_ban(*pair) for pair in orders)
