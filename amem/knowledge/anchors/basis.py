"""What the old content of a file shows a note to rest on, beyond its claims, and whether that has changed."""

import re
import zlib
from typing import TypedDict

from amem.knowledge.anchors import claims
from amem.knowledge.anchors.check import CHANGED
from amem.knowledge.anchors.claims import Claim, listed
from amem.knowledge.anchors.source import Source
from amem.knowledge.anchors.terms import WORD, Terms, numbers, stems, tokens

# A string with a space in it is written for people, and any word may be in it by chance.
_STRING = r""""[^"\n]*+"?|'[^'\n]*+'?"""
_SKETCH_SIZE = 64
# A definition with fewer words, such as `pass` or `{}`, is a placeholder, which is expected to grow.
_FEWEST_WORDS = 4


class Definition(TypedDict):
    """The definition of a name that the note has."""

    name: str
    # False for a key in quotes.
    is_code: bool
    # How many different words it has, and a sample of them.
    size: int
    sketch: list[int]
    # Its figures, if they stand for one that the note gives in other units, such as 3% for 0.03.
    figures: list[int]
    # The note's other names that it has, and the note's plain words that it does not.
    uses: list[str]
    lacks: list[str]


class Basis(TypedDict):
    """What a note rested on when it was written. It holds the note's words and checksums, and no text of the file."""

    claims: list[Claim]
    definitions: list[Definition]
    # The lists of which the note gives every member.
    lists: list[list[str]]
    # The note's plain words that are code in those definitions or, if it has no claims, anywhere in the file.
    words: list[str]
    # If it has no claims, a sample of the file's words.
    sketch: list[int]


def _checksums(words: set[str]) -> list[int]:
    return sorted({zlib.crc32(word.encode()) & 0xFFFF for word in words})


def _share_kept(sketch: list[int], words: set[str]) -> float:
    return len(set(sketch).intersection(_checksums(words))) / len(sketch) if sketch else 1


def _code(text: str, source: Source) -> str:
    return re.sub(_STRING, lambda string: "" if " " in string[0] else string[0], text) if source.is_program else text


def basis(note: Terms, source: Source) -> Basis:
    found, names = claims.claims(note, source), claims.names(note, source)
    bodies = {name: body for name in names if (body := source.definition(name))}
    has_other_units = bool(set(note.numbers) - {claim[0] for claim in found})

    def described(name: str, body: str) -> Definition:
        words, figures, held = tokens(_code(body, source)), numbers(body), stems(f"{name} {body}")
        return Definition(
            name=name,
            is_code=source.has_outside_strings(name),
            size=len(words),
            sketch=_checksums(words - {"pass"})[:_SKETCH_SIZE],
            figures=_checksums(figures) if has_other_units and len(figures) <= 2 else [],
            uses=[other for other in note.names if other != name and other in words],
            lacks=[word for word in note.among(note.stems) if word not in names and not stems(word) <= held],
        )

    said = {*WORD.findall(note.text.lower())}
    words = note.among(stems(_code("\n".join(bodies.values()) if found else source.code, source)))
    return Basis(
        claims=found,
        definitions=[described(name, body) for name, body in bodies.items()],
        lists=[members for members in source.lists if len(members) > 1 and said.issuperset(" ".join(members).split())],
        words=[word for word in words if word not in names],
        sketch=[] if found else _checksums(tokens(source.code))[:_SKETCH_SIZE],
    )


def _is_left_to_a_helper(name: str, words: set[str], now: Source) -> bool:
    """Whether one of these words is defined in the same file, and has the name."""
    holders = {word for use in now.uses(name) for text in [use.clause, *use.outer] for word in WORD.findall(text)}
    return any(name in tokens(now.definition(helper)) for helper in words & holders)


def _redefined(was: Definition, now: Source) -> str:
    name = was["name"]
    if not (body := now.definition(name)):
        # If code still has the name, it is imported or inherited. A string may only say that it is gone.
        return f"no longer defines `{name}`" if was["is_code"] and not now.has_outside_strings(name) else ""
    words = tokens(code := _code(body, now))
    for used in was["uses"]:
        if used not in words and not _is_left_to_a_helper(used, words, now):
            return f"no longer has `{used}` in `{name}`"
    kept = _share_kept(was["sketch"], words)
    is_mostly_new = was["size"] >= _FEWEST_WORDS and 2 * kept * was["size"] < len(words)
    if kept < 0.5 or is_mostly_new or _share_kept(was["figures"], numbers(body)) < 0.5:
        return f"has another definition of `{name}`"
    # What a note says of a definition without being in it is often what it does not do.
    held = stems(code)
    if gained := [f"`{word}`" for word in was["lacks"] if stems(word) <= held]:
        return f"now has {listed(gained)} in `{name}`"
    return ""


def objection(was: Basis, now: Source) -> str:
    """Say why the file no longer bears the note out, in words that follow its path. Empty if it does."""
    if reason := claims.lost(was["claims"], now):
        return reason
    for members in was["lists"]:
        if members not in now.lists and any(2 * len({*members} & {*other}) >= len(members) for other in now.lists):
            return f"has changed the list of {listed([f'`{member}`' for member in members])}"
    for definition in was["definitions"]:
        if reason := _redefined(definition, now):
            return reason
    if was["sketch"] and _share_kept(was["sketch"], tokens(now.code)) < 0.5:
        return CHANGED
    # One plain word may go with a renamed variable. It counts only where the note has little else to rest on.
    gone = [f"`{word}`" for word in was["words"] if not all(map(now.has_stem, stems(word)))]
    if len(gone) > 1 or (gone and not was["claims"] and len(was["words"]) <= 2):
        return f"no longer has {listed(gone)}"
    return ""
