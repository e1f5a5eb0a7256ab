"""Whether two texts seem to conflict: one is for what the other is against, or they give one thing two values.

A false alarm costs attention, so a claim that could be an exception to the other, or about something else, is none.
"""

from collections.abc import Sequence
from itertools import product

from amem.knowledge.conflicts.alternatives import KIND_OF, naming
from amem.knowledge.conflicts.claims import MAKE, USE, Claim, Phrase
from amem.knowledge.conflicts.grammar import (
    CONDITION,
    EXCEPTION,
    LIBRARIES,
    MEANS,
    PLACE,
    PURPOSE,
    SUBJECT,
    TAKING_NUMBERS,
    THING,
    UNITS,
)

_LONGEST_VALUE = 3


def _does(pro: Claim, con: Claim, thing: Phrase) -> bool:
    """Whether `pro` does the thing that `con` is against, wherever that may be."""
    if pro.only_keeps and (con.verb == MAKE or not pro.stems(PLACE, CONDITION) <= con.words):
        return False
    wanted = con.action.union(thing)
    are_verbs_alike = USE in (pro.verb or USE, con.verb or USE) or (pro.verb == MAKE) == (con.verb == MAKE)
    if are_verbs_alike and any(wanted == pro.action.union(own) for own in pro.of(THING)):
        return True
    if con.verb not in (None, USE, MAKE, pro.verb) or not con.stems(SUBJECT) <= pro.words:
        return False
    if thing in pro.of(MEANS):
        return True
    if con.verb == MAKE or (pro.verb is None and not pro.has_copula) or (pro.stems(SUBJECT) and not con.is_choice):
        return pro.verb == USE and not pro.has_copula and thing in pro.of(THING)
    # Whatever is done with a named tool uses it. To do something with comments or URLs is not to favour them.
    is_rival = con.is_choice and not LIBRARIES.issuperset(thing)
    is_named = is_rival or con.names.issuperset(thing) or pro.names.issuperset(thing)
    if not (is_named or pro.verb in (None, USE, MAKE, "run", con.verb)):
        return False
    # A command starts with the name of its program.
    return any(
        own == thing or (own[: len(thing)] == thing and (pro.verb == "run" or pro.names.issuperset(own)))
        for own in pro.of(THING)
    )


def _reaches(con: Claim, pro: Claim) -> bool:
    """Whether `con` holds where `pro` does."""
    own_limits = pro.stems(PURPOSE, PLACE, CONDITION)
    if (con.stems(EXCEPTION) and own_limits) or pro.stems(EXCEPTION) & con.words:
        return False
    if pro.is_soft and pro.stems(PLACE, CONDITION, PURPOSE) - con.words:
        return False
    if con.is_soft and pro.stems(CONDITION) - con.words:
        return False
    if pro.is_always and not own_limits and not pro.stems(MEANS):
        return not con.stems(CONDITION, MEANS)
    words, purpose = pro.words | pro.label, con.stems(PURPOSE)
    if not con.stems(MEANS, PLACE, CONDITION) <= words:
        return False
    return purpose <= words or (con.is_choice and (not purpose.isdisjoint(words) or not own_limits))


def _opposes(pro: Claim, con: Claim) -> bool:
    return any(pro.words.issuperset(thing) and _does(pro, con, thing) for thing in con.of(THING)) and _reaches(con, pro)


def is_number(stem: str) -> bool:
    return stem.removeprefix("v")[:1].isdigit()


def _differ_in_kind(first: set[str], second: set[str]) -> bool:
    for one, other in product((first - second) & KIND_OF.keys(), (second - first) & KIND_OF.keys()):
        (kind, meaning), (other_kind, other_meaning) = KIND_OF[one], KIND_OF[other]
        if kind == other_kind and meaning != other_meaning:
            rest = (first ^ second) - naming(kind)
            if all(is_number(stem) or KIND_OF.get(stem, (-1,))[0] == kind for stem in rest):
                return True
    return False


def _amounts(claim: Claim) -> set[str]:
    """The numbers that say how much or which version. Others say which thing is meant, as in "step 2" or "issue 12"."""
    amounts = set()
    for role, phrase in claim.phrases:
        for before, stem, after in zip(["", *phrase], phrase, [*phrase[1:], ""], strict=False):
            if not is_number(stem) or role in (SUBJECT, CONDITION, EXCEPTION) or stem in claim.about:
                continue
            is_object = not before and (role != THING or claim.has_copula or claim.verb == USE)
            is_version = "." in stem or (before in claim.names and not is_number(before))
            if is_object or is_version or before in TAKING_NUMBERS or after in UNITS:
                amounts.add(stem)
    return amounts


def _differ_in_number(first: Claim, second: Claim) -> bool:
    differing, shared = first.words ^ second.words, first.words & second.words
    if not (shared and any(map(is_number, differing))):
        return False
    ones, others = _amounts(first) - shared, _amounts(second) - shared
    if not (ones and others):
        return False
    rest = differing - ones - others - UNITS
    rest -= {word for stem in shared & KIND_OF.keys() for word in naming(KIND_OF[stem][0])}
    # The wording may differ by a verb, if enough else is the same.
    return not rest or (len(shared) > 1 and rest <= {first.verb, second.verb} and len(rest) == 1)


def _value(claim: Claim, differing: set[str]) -> Phrase | None:
    """The phrase that `differing` makes up, if it fills a slot that takes one value: the tool for a job, say."""
    is_statement = bool(claim.stems(SUBJECT) or claim.about) or claim.verb is None
    slots = [MEANS]
    if claim.verb == USE and (claim.stems(PURPOSE, SUBJECT) or claim.stems(MEANS)):
        slots.append(THING)
    if is_statement:
        slots += [THING] * (claim.has_copula and not claim.about) + [PLACE]
    for role in slots:
        if len(phrases := claim.of(role)) == 1 and set(phrases[0]) == differing:
            return phrases[0]
    return None


def _differ_in_value(first: Claim, second: Claim) -> bool:
    ones, others = first.words - second.words, second.words - first.words
    if not (0 < len(ones) <= _LONGEST_VALUE and 0 < len(others) <= _LONGEST_VALUE):
        return False
    if _differ_in_kind(first.words, second.words) or _differ_in_number(first, second):
        return True
    one, other = _value(first, ones), _value(second, others)
    if not (one and other and first.words & second.words) or one[0].startswith(other[0]) or other[0].startswith(one[0]):
        return False
    # Two names for one slot exclude each other. Two descriptions, such as "fast" and "safe", need not.
    if first.names.issuperset(one) and second.names.issuperset(other):
        return True
    is_described = any(claim.has_copula and not claim.stems(MEANS) for claim in (first, second))
    is_one_of_a_kind = "default" in first.words or (not is_described and len(first.words & second.words) > 1)
    return len(one) == len(other) == 1 and is_one_of_a_kind


def clash(first: Claim, second: Claim) -> bool:
    if first.label and second.label and first.label.isdisjoint(second.label):
        return False
    if first.is_for != second.is_for:
        return _opposes(first, second) if first.is_for else _opposes(second, first)
    return first.is_for and _differ_in_value(first, second)


def _is_swap(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    """Whether each chooses what the other turns down, in the same place. Their purposes may then be worded anyhow."""

    def chosen(claims: Sequence[Claim], *, is_for: bool) -> set[tuple[Phrase, frozenset[str]]]:
        sides = (claim for claim in claims if claim.is_choice and claim.is_for == is_for)
        return {(thing, frozenset(c.stems(PLACE, CONDITION) | c.label)) for c in sides for thing in c.of(THING)}

    has_purposes = all(any(claim.stems(PURPOSE) for claim in claims) for claims in (first, second))
    return not has_purposes and all(
        chosen(first, is_for=side) & chosen(second, is_for=not side) for side in (True, False)
    )


def meeting_points(claim: Claim) -> set[str]:
    """Two claims that share none of these cannot clash."""
    return claim.words | {f"kind {KIND_OF[stem][0]}" for stem in claim.words & KIND_OF.keys()}


def claims_conflict(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    for one, other in product(first, second):
        # A text that says both things itself draws a distinction that was not understood.
        if (
            clash(one, other)
            and not any(clash(one, own) for own in first)
            and not any(clash(other, own) for own in second)
        ):
            return True
    return _is_swap(first, second)
