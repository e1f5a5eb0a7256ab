"""Setting a long rule's head apart from its reason, so that a brief can show the head alone."""

import re
from collections.abc import Iterator
from itertools import pairwise

from amem.knowledge.instructions.wording import reads_as_rule

HEAD_BYTES = 240
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
# Code is matched first so that nothing is found inside it. A sentence ends at a stop, or at a line that opens a block.
_BREAK = re.compile(
    r"`[^`\n]*`|\b(?:e\.g|i\.e|etc|vs|cf)\.|^[ \t]{0,8}\d{1,3}\."
    r"|(?P<stop>[.!?][*_)\"”]{0,3}(?=\s+[^\sa-z])|[。！？]|(?=\n[ \t]{0,8}(?:\n|[-*+] |```|\*\*)))"
    r"|(?P<reason>(?= (?:because|since|so that|—|–|--) ))",
    re.M,
)
_OPENS_EXCEPTION = re.compile(
    r"(?i)(?:^|[.!?]\s|\n)\W{0,9}(?:but|however|unless|except|(?:the |one |only ){0,2}exceptions?"
    r"|(?:this |that |it )?(?:is only|holds|applies|only applies|does not apply))\b"
)
_HOLDS_EXCEPTION = re.compile(
    r"(?i)(?:^|[.!?;:—–]\s)\W{0,9}(?:but|however|only)\b"
    r"|\b(?:unless|except|exceptions?|exempt|(?:only|not|n['’]t) appl(?:y|ies)|applies only"
    r"|(?:is|are) (?:fine|ok|okay|allowed|acceptable|permitted))\b"
)
_CONDITION = re.compile(r"(?i)\b(?:if|when|only|until|but)\b")
_LIST = re.compile(r"\n\s{0,16}(?:[-*+]|\d{1,3}[.)])\s")
_FEWEST_WORDS = 4


def fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= HEAD_BYTES


def _is_whole(head: str) -> bool:
    """Whether the text can stand alone: it is no mere label, announces nothing, and leaves nothing open."""
    is_closed = head.count("(") <= head.count(")") and head.count("**") % 2 == 0 and "```" not in head
    says_enough = len(head.rpartition(": ")[2].split()) >= _FEWEST_WORDS or not head.isascii()
    return is_closed and says_enough and not head.rstrip("*_").endswith((":", "："))


def _ends(text: str, group: str) -> Iterator[int]:
    """Yield the places, of one kind, at which a head could end."""
    for found in _BREAK.finditer(text, 0, 2 * HEAD_BYTES):
        head = text[: found.end()].rstrip()
        # A list that has begun would read as complete, so a head holds none and leads into none.
        is_in_list = _LIST.search(head) or _LIST.match(text, found.end())
        if found[group] is not None and fits(head) and _is_whole(head) and not is_in_list:
            yield found.end()


def _split(text: str) -> tuple[str, str] | None:
    stops = [*_ends(text, "stop")]
    # The author's own first paragraph is the best head. Otherwise it ends with the last order or condition that fits.
    paragraphs = [end for end in stops if _BLANK_LINES.match(text, end)]
    sentences = ((end, text[start:end].strip()) for start, end in pairwise(stops))
    needed = max((end for end, each in sentences if reads_as_rule(each) or _CONDITION.search(each)), default=0)
    clauses = [end for end in _ends(text, "reason") if not _CONDITION.search(text[end:].partition(". ")[0])]
    for end in (*paragraphs[:1], *(end for end in stops if end >= needed), *clauses):
        head, reason = text[:end].rstrip(), text[end:].lstrip(" ").lstrip("\n")
        # What the author set apart is taken as the reason, unless a sentence of it opens as an exception.
        rest_of_paragraph = text[end:].partition("\n\n")[0]
        is_qualified = _OPENS_EXCEPTION.search(reason) or _HOLDS_EXCEPTION.search(rest_of_paragraph)
        if reason and not is_qualified and (reads_as_rule(head) or not reads_as_rule(text)):
            return head, reason
    return None


def with_head(text: str, summary: str = "") -> str:
    """Lay a long rule out so that its first paragraph is a head that holds by itself.

    Only white space changes, unless the rule has no such head and the author's `summary` of it must serve. Where an
    exception comes too late for the head, the first paragraph is made too long to be shown in the rule's place.
    """
    if fits(text):
        return text
    if parts := _split(text):
        return _BLANK_LINES.sub("\n", parts[0]) + "\n\n" + parts[1]
    if summary and fits(summary) and not _OPENS_EXCEPTION.search(text):
        return f"{summary}\n\n{text}"
    while fits(text.partition("\n\n")[0]) and "\n\n" in text:
        text = text.replace("\n\n", "\n", 1)
    return text
