"""Reading what a text is for and what it is against.

Each clause gives a claim, and a contrast such as "X, not Y" gives two. There is no dictionary of verbs and nouns: the
small words mark off phrases, and an order is taken to start with its verb.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from amem.knowledge.conflicts import grammar as g
from amem.knowledge.conflicts.grammar import CONDITION, EXCEPTION, MEANS, PLACE, PURPOSE, SUBJECT, THING
from amem.knowledge.conflicts.words import COLON, COMMA, FUNCTION_WORDS, STOP, Word

Phrase = tuple[str, ...]
USE, MAKE = "", "+"
_LONGEST_LABEL = 5
_LONGEST_ITEM = 3
_MOST_CLAIMS = 40
_CONTRASTS = {("instead", "of"), ("rather", "than"), ("opposed", "to"), ("place", "of"), ("preference", "to")}


class Claim:
    """That something is to be done or is so, or with `is_for` false, the opposite."""

    def __init__(self, *, is_for: bool = True) -> None:
        self.is_for = is_for
        # A stem, or USE or MAKE for any verb of those groups. None where the clause has no verb that can be told.
        self.verb: str | None = None
        self.phrases: list[tuple[str, list[str]]] = []
        self.names: set[str] = set()
        # Its subject, where that is all it has and so stands as its thing.
        self.about: set[str] = set()
        # The heading before a colon, as in "Backend: use uv".
        self.label: frozenset[str] = frozenset()
        self.is_always = False
        # It says "every" or "anywhere", or it says "only".
        self.is_universal = self.is_exclusive = False
        # It leaves room for exceptions, as "avoid" and "prefer" do, or is one, as "only when" is.
        self.is_soft = False
        # It turns down an alternative, as "instead of" and "rejected" do, and so its purpose need not match in full.
        self.is_choice = False
        # It is for a thing only in being against its removal, as "never delete comments" is.
        self.only_keeps = False
        self.has_copula = False
        self.takes_side = True

    def of(self, *roles: str) -> list[Phrase]:
        return [tuple(words) for role, words in self.phrases if role in roles and words]

    def stems(self, *roles: str) -> set[str]:
        return {stem for role, words in self.phrases if role in roles for stem in words}

    @property
    def action(self) -> set[str]:
        """The subject and the verb, where they say something."""
        return self.stems(SUBJECT) | ({self.verb} if self.verb and self.verb != MAKE else set())

    @cached_property
    def words(self) -> set[str]:
        return self.action | self.stems(THING, MEANS, PURPOSE, PLACE, CONDITION)

    def add_purpose(self, stems: set[str]) -> None:
        self.phrases.append((PURPOSE, [*stems]))
        self.words |= stems


class _Clause:
    """Reads one clause from left to right."""

    def __init__(self, words: Sequence[Word], earlier: Claim | None) -> None:
        self._earlier = earlier
        self.claims = [Claim()]
        self._role = THING
        # The stem of the verb as it was written, which decides what "over", "to" and "with" mean.
        self._said = ""
        # Whether the next word of substance is the verb.
        self._verb_is_due = len(words) > 1 and not any(word.plain in g.COPULAS for word in words[1:4])
        self._words = words
        for at, word in enumerate(words):
            if word.plain in g.REASONS and (word.plain != "like" or self._claim.phrases):
                break
            self._read(word, words[at - 1].plain if at else "", words[at + 1].plain if at + 1 < len(words) else "")
        for claim in self.claims:
            self._finish(claim)

    @property
    def _claim(self) -> Claim:
        return self.claims[-1]

    def _open(self, role: str) -> None:
        self._role = role
        self._claim.phrases.append((role, []))

    def _add(self, word: Word) -> None:
        claim = self._claim
        if not claim.phrases or claim.phrases[-1][0] != self._role:
            self._open(self._role)
        claim.phrases[-1][1].append(stem := g.SYNONYMS.get(word.stem, word.stem))
        if word.is_name:
            claim.names.add(stem)

    def _contrast(self, *, is_for: bool) -> None:
        first, second = self._claim, Claim(is_for=is_for)
        second.verb, second.is_choice, second.is_soft = first.verb, True, self._said in g.PREFERRING
        first.is_choice = True
        self.claims.append(second)
        self._role, self._verb_is_due, self._said = THING, False, ""

    def _make_subject(self) -> None:
        """What was read so far turns out to be the subject, since its verb comes only now."""
        claim = self._claim
        if claim.stems(SUBJECT):
            return
        verb = [claim.verb] if claim.verb and claim.verb != MAKE else []
        things = claim.of(THING) or [()]
        others = [phrase for phrase in claim.phrases if phrase[0] != THING]
        claim.phrases = [(SUBJECT, [*verb, *thing]) for thing in things] + others
        claim.verb, self._role = None, THING

    def _read(self, word: Word, before: str, after: str) -> None:
        claim, plain = self._claim, word.plain
        has_thing = bool(claim.stems(THING))
        if self._role not in (CONDITION, EXCEPTION):
            claim.is_universal |= plain in g.UNIVERSALS
            claim.is_exclusive |= plain == "only" and before != "not"
        if (before, plain) in _CONTRASTS or (plain, after) == ("not", "only") or plain == "as" == after:
            return
        if (plain, after) in _CONTRASTS:
            self._contrast(is_for=False)
        elif self._role in (CONDITION, EXCEPTION):
            if plain in g.NEGATIONS or (word.stem and plain not in FUNCTION_WORDS):
                self._add(word)
        elif self._turns(plain, before, has_thing=has_thing):
            pass
        elif plain in g.NEGATIONS:
            self._negate(plain, before, has_thing=has_thing)
        elif plain == "do" and before in g.NEGATIONS:  # "we do not do X"
            claim.verb, self._verb_is_due = USE, False
        elif plain in g.AUXILIARIES:
            self._make_subject()
            claim.has_copula |= plain in g.COPULAS
            self._verb_is_due = plain not in g.COPULAS
        elif plain in g.ALWAYS:
            claim.is_always = True
        elif plain in ("and", "or", "nor", COMMA):
            self._open(self._role)
        elif plain and word.stem in g.VERBS and self._takes_verb(word, has_thing=has_thing):
            self._light_verb(word)
        elif plain in g.OPENS:
            self._preposition(plain, after, has_thing=has_thing)
        elif plain in g.PRONOUNS and self._earlier and not has_thing:
            meant = (self._earlier.has_copula and self._earlier.of(SUBJECT)) or self._earlier.of(THING)
            claim.phrases += [(THING, [*thing]) for thing in meant]
        elif plain in g.ARTICLES:
            self._verb_is_due = False
        elif plain in g.FILLERS or plain in FUNCTION_WORDS or not word.stem:
            claim.is_soft |= plain == "only" and after in g.OPENS
        elif plain.endswith("ly") and len(plain) > 6 and not word.is_name:
            claim.phrases.insert(0, (PLACE, [word.stem]))
        elif self._verb_is_due and self._role == THING and not word.is_name and not _is_plural(plain):
            claim.verb, self._verb_is_due = g.SYNONYMS.get(word.stem, word.stem), False
        else:
            self._verb_is_due = False
            self._add(word)

    def _turns(self, plain: str, before: str, *, has_thing: bool) -> bool:
        """Handles a word that divides the winner from the loser: prefer X over Y, replace X with Y, from X to Y."""
        claim, said = self._claim, self._said
        if plain in ("favor", "favour") and before == "in":
            claim.is_for = False
            self._contrast(is_for=True)
        elif has_thing and (
            (plain == "over" and said in g.USING) or (plain == "to" and said == "prefer" and self._role == THING)
        ):
            self._contrast(is_for=not claim.is_for)
        elif said in g.SWITCHING and plain in ("from", "off") and not has_thing:
            claim.is_for, claim.is_choice, self._said = not claim.is_for, True, "replac"
        elif said in g.SWITCHING and plain == "from" and claim.is_choice:
            self._contrast(is_for=False)
        elif said in g.SWITCHING and plain == "to" and not has_thing:
            claim.is_choice = True
        elif said in g.REPLACING and plain in ("with", "by", "to", "for") and claim.stems(THING, SUBJECT):
            was_for = claim.is_for or claim.is_choice
            claim.is_for = not was_for
            self._contrast(is_for=was_for)
        else:
            return False
        return True

    def _negate(self, plain: str, before: str, *, has_thing: bool) -> None:
        claim = self._claim
        if has_thing and claim.is_for and (claim.verb is not None or claim.has_copula):
            self._contrast(is_for=False)
            self._claim.is_always = plain == "never"
            return
        if has_thing and claim.is_for:
            self._make_subject()
        elif has_thing:  # "no X, no Y"
            self._open(THING)
            return
        claim.is_for = not claim.is_for
        self._role = THING
        is_order = plain != "no" and (plain != "not" or before in g.AUXILIARIES)
        self._verb_is_due = is_order and claim.verb is None and not claim.has_copula

    def _takes_verb(self, word: Word, *, has_thing: bool) -> bool:
        """Whether a word that could be a verb is one here, and not a noun or an adjective."""
        claim = self._claim
        if self._role != THING:
            return not (has_thing or claim.action) and claim.verb is None
        if has_thing:
            return claim.verb is None and (word.plain.endswith("ed") or word.plain == "uses")
        return claim.verb is None or (claim.verb == USE and not word.is_name)

    def _light_verb(self, word: Word) -> None:
        claim, stem = self._claim, word.stem
        if claim.stems(THING):
            self._make_subject()
        self._role, self._said, self._verb_is_due = THING, stem, False
        claim.takes_side = stem not in g.WEIGHING
        if stem in g.OPPOSING:
            claim.is_for = not claim.is_for
            claim.only_keeps = claim.is_for
            claim.is_choice |= stem in g.VERDICTS
            claim.is_soft |= stem in g.DISCOURAGING
        if not claim.verb:
            claim.verb = MAKE if stem in g.MAKING else stem if stem == "run" else USE

    def _preposition(self, plain: str, after: str, *, has_thing: bool) -> None:
        claim = self._claim
        if claim.verb == USE and not has_thing and plain in ("to", "with", "on", "against", "from", "of", "at", "that"):
            # It belongs to the verb: "decided against X", "go with X", "need to run X".
            claim.is_for ^= plain == "against"
            claim.is_choice |= plain == "against"
            self._verb_is_due = plain == "to" and not claim.stems(SUBJECT)
        elif plain == "for" and self._said in g.VERDICTS and after not in ("the", "our", "this"):
            self._open("reason")
        elif plain == "under" and after[:1].isdigit():
            self._add(Word("max", "max"))
        elif not (plain == "at" and after in ("most", "least")):
            self._open(g.OPENS[plain])
            if plain in ("without", "before", "after", "outside"):
                claim.phrases[-1][1].append(plain)

    def _finish(self, claim: Claim) -> None:
        claim.phrases = [(role, words) for role, words in claim.phrases if role == THING or set(words) - g.WHOLE]
        for _, words in claim.phrases:
            if len(words) > 1 and words[-1] in g.LIBRARIES:  # "the arrow library" is arrow
                words.pop()
        if claim.stems(THING):
            return
        if claim.verb and claim.verb != MAKE:
            claim.phrases.append((THING, [claim.verb]))
            claim.verb = USE
        else:  # "X is banned"
            claim.about = claim.stems(SUBJECT)
            claim.phrases = [(THING if role == SUBJECT else role, words) for role, words in claim.phrases]


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss")


def _without_asides(words: Sequence[Word]) -> Iterator[Word]:
    """What stands in brackets is left out, unless it turns something down or makes an exception."""
    depth = 0
    for at, word in enumerate(words):
        if word.plain == "(":
            first = words[at + 1].plain if at + 1 < len(words) else ""
            depth += bool(depth) or not (first in g.NEGATIONS or first in ("instead", "unless", "except", "if", "when"))
        elif word.plain == ")":
            depth = max(depth - 1, 0)
        elif not depth:
            yield word


def _split(words: Sequence[Word], *marks: str) -> list[list[Word]]:
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.plain in marks:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]


def _starts_clause(words: Sequence[Word]) -> bool:
    first = words[0].plain
    is_verb = bool(first) and words[0].stem in g.VERBS
    return is_verb or first in g.AUXILIARIES or first in g.PERSONS or first in g.ALWAYS or first in g.PRONOUNS


def _continues(part: Sequence[Word], rest: Sequence[Sequence[Word]]) -> bool:
    """Whether what follows a comma belongs to the clause before it, as a contrast, a limit or an item of a list."""
    first = part[0].plain
    if first in g.NEGATIONS:
        return first != "never" or len(part) < 3 or part[1].is_name
    if first in g.OPENS or first in g.REASONS or first in ("instead", "rather", "or", "nor", "and"):
        return first != "instead" or (len(part) > 1 and part[1].plain == "of")
    ends_list = any(word.plain in ("and", "or") for later in (part, *rest) for word in later[: _LONGEST_ITEM + 1])
    return ends_list and not _starts_clause(part)


def _clauses(sentence: Sequence[Word]) -> Iterator[list[Word]]:
    parts, joined = _split(sentence, COMMA), list[list[Word]]()
    for at, part in enumerate(parts):
        is_opening = len(joined) == 1 and _is_opening(joined[0])
        if joined and not is_opening and _continues(part, parts[at + 1 : at + 8]):
            joined[-1] += [Word(COMMA, ""), *part]
        else:
            joined.append(part)
    for clause in joined:
        start = 0
        for at, word in enumerate(clause[:-1]):
            following = clause[at + 1 : at + 3]
            is_new = _starts_clause(following) or following[0].plain == "never"
            is_new |= len(following) > 1 and following[1].plain in g.ARTICLES and following[0].plain not in g.OPENS
            if (word.plain == "and" and is_new) or (word.plain in ("but", "so") and following[0].plain != "not"):
                yield clause[start:at]
                start = at + 1
        yield clause[start:]


def _is_opening(clause: Sequence[Word]) -> bool:
    """Whether it only says where the rest holds, as in "When it fails, ask"."""
    return clause[0].plain in g.OPENS and clause[0].plain != "using"


def _share_context(claims: Sequence[Claim]) -> None:
    """The halves of a contrast hold in the same place: "in tests, X and not Y", or "X instead of Y in tests"."""
    first, last = claims[0], claims[-1]
    limits = (PURPOSE, PLACE, CONDITION, EXCEPTION)
    if not first.stems(*limits):
        first.phrases += [phrase for phrase in last.phrases if phrase[0] in limits]
    elif not last.stems(*limits):
        # "Never" goes beyond the purpose at hand.
        last.phrases += [
            (r, words) for r, words in first.phrases if r in limits and not (r == PURPOSE and last.is_always)
        ]
    if first.stems(MEANS) and not last.stems(MEANS):  # "store X as A, not B" is against B for X
        last.verb = USE
        last.phrases.append((PURPOSE, [*first.action, *first.stems(THING)]))
    elif not last.stems(SUBJECT):
        last.phrases += [phrase for phrase in first.phrases if phrase[0] == SUBJECT]


def _implied_by_without(claim: Claim) -> Iterator[Claim]:
    """To do a thing without asking is to be against asking, and never to do so is to be for it."""
    for phrase in claim.of(CONDITION):
        if phrase[0] == "without" and phrase[1:]:
            implied = Claim(is_for=not claim.is_for)
            implied.verb = USE
            implied.phrases = [(THING, [*phrase[1:]]), (PLACE, [*claim.action, *claim.stems(THING)])]
            yield implied


def _sentence(words: Sequence[Word], earlier: list[Claim]) -> None:
    """Adds the sentence's claims to `earlier`."""
    parts, label = _split(words, COLON), set[str]()
    while len(parts) > 1 and len(parts[0]) <= _LONGEST_LABEL:
        head = _Clause(parts[0], None).claims[0]
        if not head.is_for and not head.stems(THING):  # "Never: X"
            parts[:2] = [parts[0] + [Word("or", "or") if word.plain == COMMA else word for word in parts[1]]]
        elif len(parts) == 2 and len(parts[1]) == 1 and parts[1][0].stem in g.OPPOSING:  # "X: rejected"
            parts[:2] = [[*parts[0], Word("is", "is"), *parts[1]]]
        elif head.stems(THING) and (not head.is_for or head.is_choice or "use" in (w.plain for w in parts[0][:2])):
            break
        else:
            label |= head.words - g.EMPTY_LABELS
            del parts[0]
    opening: list[tuple[str, list[str]]] = []
    for clause in (clause for part in parts for clause in _clauses(part) if clause):
        claims = _Clause(clause, earlier[-1] if earlier else None).claims
        if _is_opening(clause) and not claims[0].stems(THING):
            opening += claims[0].phrases
            continue
        if len(claims) > 1:
            _share_context(claims)
        elif earlier and not earlier[-1].takes_side and not claims[0].stems(THING):  # "X was tried and rejected"
            claims[0].phrases += [(THING, [*thing]) for thing in earlier[-1].of(THING)]
        for claim in claims:
            claim.phrases += opening
            claim.label = frozenset(label)
            earlier += [*_implied_by_without(claim), claim]


def _is_fragment(claim: Claim) -> bool:
    """Whether it only names things, as a heading or an item of a list does."""
    is_statement = claim.verb is not None or claim.has_copula or claim.is_choice or claim.is_always or not claim.is_for
    return not is_statement and claim.words == claim.stems(THING)


def claims_in(words: Sequence[Word]) -> list[Claim]:
    claims: list[Claim] = []
    for sentence in _split([*_without_asides(words)], STOP):
        _sentence(sentence, claims)
    # A heading or a condition at the start holds for the sentences that follow it.
    for claim in claims[1:]:
        claim.label = claim.label or claims[0].label
    claims = [claim for claim in claims if claim.takes_side and claim.stems(THING)]
    return [claim for claim in claims if len(claims) == 1 or not _is_fragment(claim)][:_MOST_CLAIMS]
