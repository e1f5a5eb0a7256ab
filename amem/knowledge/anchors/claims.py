"""What a note rests on in a file, and whether a later version of the file still bears it out."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypedDict

from amem.knowledge.anchors.check import CHANGED
from amem.knowledge.anchors.source import MOST_PLACES, SWITCHES, Source, Use
from amem.knowledge.anchors.terms import NUMBER, WORD, Terms, numbers, stems, tokens

# A name or a phrase of a note that its file has. Or a value, and then the note's words that stand beside it there.
Claim = list[str]


class Basis(TypedDict):
    """What a note rested on when it was written. It holds the note's words and checksums, and no text of the file."""

    claims: list[Claim]
    # Pairs of the note's names, where the first is used in the definition of the second.
    uses: list[tuple[str, str]]
    # The note's plain words that are code in those definitions or, if it has no claims, anywhere in the file.
    words: list[str]
    # A sample of the words in a name's definition, or under "" in the whole file.
    sketches: list[tuple[str, list[int]]]


# A string with a space in it is written for people, and any word may be in it by chance.
_STRING = re.compile(r""""[^"\n]*+"?|'[^'\n]*+'?""")
_MOST_CLAIMS = 40
_SKETCH_SIZE = 64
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
    for key, value, is_literal, start in source.settings():
        if not (key_stems := stems(key)) & note.stems:
            continue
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


def claims(note: Terms, source: Source) -> list[Claim]:
    found = [
        *([term] for term in [*note.names, *note.phrases] if source.has(term)),
        *(_placed(value, source.uses(value), note) for value in note.numbers),
        *(_sentences(note, source) if source.is_prose else _settings(note, source)),
    ]
    return [[*claim] for claim in dict.fromkeys(map(tuple, found)) if claim][:_MOST_CLAIMS]


def _checksums(words: set[str]) -> set[int]:
    return {zlib.crc32(word.encode()) & 0xFFFF for word in words}


def _without_messages(code: str) -> str:
    return _STRING.sub(lambda string: "" if " " in string[0] else string[0], code)


def basis(note: Terms, source: Source) -> Basis:
    found = claims(note, source)
    bodies = {name: only[0] for name in note.names if len(only := source.definitions(name)) == 1}
    held = {name: tokens(body) for name, body in bodies.items()}
    samples = [*held.items()] if found else [("", tokens(source.code))]
    if set(note.numbers) - {claim[0] for claim in found}:
        # The note gives a figure in other units, such as 3% for 0.03, so the definition's own figures stand for it.
        samples += [(name, figures) for name, body in bodies.items() if 0 < len(figures := numbers(body)) <= 2]
    code = "\n".join(bodies.values()) if found else source.code
    words = note.among(stems(_without_messages(code) if source.is_program else code))
    return Basis(
        claims=found,
        uses=[(name, user) for user in held for name in note.names if name != user and name in held[user]],
        words=[word for word in words if word not in note.names],
        sketches=[(name, sorted(_checksums(sample))[:_SKETCH_SIZE]) for name, sample in samples],
    )


def still_said(recorded: Sequence[Claim], note: Terms) -> list[Claim]:
    """The recorded claims that the note still makes. Its text may have been edited where the file was not at hand."""
    said = {*note.words, *note.numbers, *note.phrases, *SWITCHES}
    return [claim for claim in recorded[:_MOST_CLAIMS] if claim and said.issuperset(claim)]


def _holds(claim: Claim, source: Source) -> bool:
    term, *beside = claim
    if not beside and not NUMBER.fullmatch(term):
        return source.has(term)
    uses, wanted = source.uses(term), stems(" ".join(beside))
    return len(uses) == MOST_PLACES or any(wanted <= _around(use) for use in uses)


def _is_rewritten(sketch: list[int], text: str) -> bool:
    return 2 * len(set(sketch) - _checksums(tokens(text))) > len(sketch)


def listed(items: Sequence[str]) -> str:
    return ", ".join(items[:3]) + f" and {len(items) - 3} more" * (len(items) > 3)


def lost(made: Sequence[Claim], now: Source) -> str:
    """Say which claims no longer hold, in words that follow the file's path. Empty if all do."""
    broken = [claim for claim in made if not _holds(claim, now)]
    names = [f"`{claim[0]}`" for claim in broken if len(claim) == 1]
    values = [f"`{value}` with “{' '.join(beside)}”" for value, *beside in broken]
    return f"no longer has {listed(names or values)}" if broken else ""


def _has_dropped(user: str, name: str, now: Source) -> bool:
    """Whether a definition has stopped using a name, and has not just left that to a helper in the same file."""
    used = tokens("\n".join(now.definitions(user)))
    if not used or name in used:
        return False
    holders = {word for use in now.uses(name) for text in [use.clause, *use.outer] for word in WORD.findall(text)}
    return not any(name in tokens(body) for helper in used & holders for body in now.definitions(helper))


def objection(was: Basis, now: Source) -> str:
    """As `lost`, with what else the old content has shown."""
    if reason := lost(was["claims"], now):
        return reason
    for name, user in was["uses"]:
        if _has_dropped(user, name, now):
            return f"no longer has `{name}` in `{user}`"
    for name, sketch in was["sketches"]:
        texts = now.definitions(name) if name else [now.code]
        if texts and all(_is_rewritten(sketch, text) for text in texts):
            return f"has another definition of `{name}`" if name else CHANGED
    # One plain word may go with a renamed variable. It counts only where the note has little else to rest on.
    gone = [f"`{word}`" for word in was["words"] if not stems(word) <= now.stems]
    if len(gone) > 1 or (gone and not was["claims"] and len(was["words"]) <= 2):
        return f"no longer has {listed(gone)}"
    return ""
