"""What a file has of a note's names and values, and whether a later version of the file still has it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from amem.knowledge.anchors.source import MOST_PLACES, SWITCHES, Source, Use
from amem.knowledge.anchors.terms import NUMBER, WORD, Terms, stems

# A name or a phrase of a note that its file has. Or a value, and then the note's words that stand beside it there.
Claim = list[str]

_MOST_CLAIMS = 40
# A sentence that shares fewer words with a note may do so by chance.
_WORDS_OF_A_SENTENCE = 3


def _around(use: Use) -> set[str]:
    return stems(" ".join([use.clause, *use.outer]))


def _placed(value: str, uses: list[Use], note: Terms) -> Claim:
    """Tie a value to the place that the note means, by the words that they share. Empty if there is no such place."""
    own = stems(value)

    def near(use: Use) -> list[str]:
        # An item of a list or an argument has no words of its own, and goes by what holds it.
        return note.among(next(filter(None, (stems(text) - own for text in [use.clause, *use.outer])), set()))

    def wide(use: Use) -> list[str]:
        return note.among(_around(use) - own)

    def rank(use: Use) -> tuple[int, int]:
        return len(stems(" ".join(near(use)))), len(wide(use))

    if not uses:
        return []
    best = max(uses, key=rank)
    if words := near(best):
        # Headings change more often than keys, so they count only where they tell two places apart.
        has_twin = any(use is not best and stems(" ".join(words)) <= _around(use) for use in uses)
        return [value, *(wide(best) if has_twin else words)]
    # One digit is in any file by chance, unless it is in the very function that the note names.
    if named := [word for word in wide(best) if word in note.names]:
        return [value, *named]
    return [value] if len(value) > 1 and len(uses) == 1 else []


def _switch(uses: list[tuple[str, Use]], note: Terms, source: Source) -> Claim:
    """A key's `true` or `false`, which a note words as "on" or "never"."""
    if len({value for value, _ in uses}) == 1:
        return _placed(uses[0][0], [use for _, use in uses], note)
    if source.is_program:  # a variable that takes both
        return []
    return max(([value, *note.among(_around(use) - stems(value))] for value, use in uses), key=len)


def _settings(note: Terms, source: Source) -> Iterator[Claim]:
    """The values other than numbers that the note and the file both give to a key."""
    said = {word.lower(): word for word in note.words}
    values: dict[tuple[str, str], list[int]] = {}
    switches: dict[str, list[tuple[str, int]]] = {}
    for key, value, is_literal, start in source.settings(note.stems):
        key_stems = stems(key)
        if value.lower() in SWITCHES:
            if key in note.names or key_stems <= note.stems:
                switches.setdefault(key, []).append((value.lower(), start))
        elif is_literal or key in note.names:
            for part in WORD.finditer(value):
                if (word := said.get(part[0].lower())) and not stems(word) <= key_stems:
                    values.setdefault((key, word), []).append(start + part.start())
    for (_, word), starts in islice(values.items(), _MOST_CLAIMS):
        yield _placed(word, [source.use_at(start) for start in starts[:MOST_PLACES]], note)
    for places in islice(switches.values(), _MOST_CLAIMS):
        claim = _switch([(value, source.use_at(start)) for value, start in places[:MOST_PLACES]], note, source)
        yield claim if len(claim) > 1 else []


def _sentences(note: Terms, source: Source) -> Iterator[Claim]:
    """The sentences of a document that the note mostly repeats."""
    for sentence in source.sentences():
        own = stems(sentence)
        if len(shared := own & note.stems) >= _WORDS_OF_A_SENTENCE and 2 * len(shared) >= len(own):
            spelled = WORD.findall(sentence.lower())
            words = sorted(note.among(shared), key=lambda word: word.lower() not in spelled)
            if words and words[0].lower() in spelled:
                yield words


def names(note: Terms, source: Source) -> list[str]:
    """A word such as TIMEOUT or Proxy could be prose, and is a name where the file defines it."""
    return [word for word in note.words if word in note.names or (word[0].isupper() and source.definition(word))]


def claims(note: Terms, source: Source) -> list[Claim]:
    found = [
        *([term] for term in [*names(note, source), *note.phrases] if source.has(term)),
        *(_placed(value, source.uses(value), note) for value in note.numbers),
        *(_sentences(note, source) if source.is_prose else _settings(note, source)),
    ]
    return [[*claim] for claim in dict.fromkeys(map(tuple, found)) if claim][:_MOST_CLAIMS]


def still_said(recorded: Sequence[Claim], note: Terms) -> list[Claim]:
    """The recorded claims that the note still makes. Its text may have been edited where the file was not at hand."""
    said = {*note.words, *note.numbers, *note.phrases, *SWITCHES}
    return [claim for claim in recorded[:_MOST_CLAIMS] if claim and said.issuperset(claim)]


def _holds(claim: Claim, source: Source) -> bool:
    term, *beside = claim
    if not beside and not NUMBER.fullmatch(term):
        return source.has(term)
    uses, wanted = source.uses(term), stems(" ".join(beside))
    # A value with no words of its own, as in a row of a table, goes by its neighbours.
    places = (_around(use) | (set() if stems(use.clause) - stems(term) else stems(use.line)) for use in uses)
    return len(uses) == MOST_PLACES or any(wanted <= place for place in places)


def listed(items: Sequence[str]) -> str:
    return ", ".join(items[:3]) + f" and {len(items) - 3} more" * (len(items) > 3)


def lost(made: Sequence[Claim], now: Source) -> str:
    """Say which claims no longer hold, in words that follow the file's path. Empty if all do."""
    broken = [claim for claim in made if not _holds(claim, now)]
    alone = [f"`{claim[0]}`" for claim in broken if len(claim) == 1]
    values = [f"`{value}` with “{' '.join(beside)}”" for value, *beside in broken]
    return f"no longer has {listed(alone or values)}" if broken else ""
