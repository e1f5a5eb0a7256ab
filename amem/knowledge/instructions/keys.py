"""How an imported note names its file, and how its words are recognised. Hooks load this module."""

import re

from amem.base.hashing import blake2b, sha256_hex
from amem.storage.log.rowtypes import TEXT_ORIGIN

INSTRUCTIONS, CLAUDE_MEMORY, CODEX_MEMORY = "instructions:", "claude-memory:", "codex-memory:"
_FORMATS = (INSTRUCTIONS, CLAUDE_MEMORY, CODEX_MEMORY)
_ORIGINS = (CLAUDE_MEMORY, *(TEXT_ORIGIN + format for format in _FORMATS))


def source_in(origin: str) -> str | None:
    """The format and name of the file in a note's origin, as in `instructions:CLAUDE.md`, if amem follows that file."""
    if not origin.startswith(_ORIGINS):
        return None
    source = origin[len(TEXT_ORIGIN) :].rpartition("#")[0] if origin.startswith(TEXT_ORIGIN) else origin
    return None if source.endswith((":stdin", "/stdin")) else source


def short_hash(text: str) -> str:
    return sha256_hex(text.encode(errors="replace"))[:16]


def text_hash(text: str) -> str:
    """The end of the origin of an item that is known by its words."""
    return short_hash(" ".join(text.split()))


def words_key(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing or a final stop."""
    plain = " ".join(text.casefold().split()).rstrip(".!。")
    return blake2b(plain.encode(errors="replace"), digest_size=6).hexdigest()


def label_of(heading: str) -> str:
    """A heading as it stands before a rule: without its number, its emphasis or its colon."""
    plain = " ".join(heading.replace("**", "").split()).rstrip(":： ")
    return re.sub(r"^\d{1,3}(?:\.\d{1,3}){0,3}[.)] |^\d{1,3}(?:\.\d{1,3}){1,3} ", "", plain)


def without_topic(text: str, title: str) -> str:
    """A note's text without the heading that its title repeats."""
    return text.removeprefix(f"{label_of(title)}:").lstrip() if title else text
