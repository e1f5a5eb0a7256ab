"""What makes a preference a routing rule: a topic glob and a route."""

from typing import Any

from amem.errors import invalid, one_of
from amem.knowledge.notes.vocabulary import ROUTES

_MAX_CHARACTERS = 200
# These have a meaning in a POLICY.md.
_RESERVED = frozenset(" `,;<>()=|\\\"'→⇒⟶➔")


def _is_allowed(character: str) -> bool:
    return character.isprintable() and character not in _RESERVED


def glob(typed: str) -> str:
    tidied = typed.strip().lower()
    if not (len(tidied) <= _MAX_CHARACTERS and all(map(_is_allowed, tidied)) and all(tidied.split("."))):
        raise invalid(
            f"{typed[:40]!r} is not a topic.",
            f"Write one like ci.failed or marketing.*: no spaces, quotes or commas, and {_MAX_CHARACTERS} "
            "characters at most.",
        )
    return tidied


def literal(topic: str) -> str:
    """Return a glob that matches exactly this topic. A character that no glob may hold is matched by `?`."""
    return "".join(f"[{c}]" if c in "*?[" else c if _is_allowed(c) else "?" for c in topic.strip())


def tidy(note: dict[str, Any]) -> None:
    if not (note.get("topic") and note.get("route")):
        raise invalid("A routing rule needs both a topic and a route.", "Give --topic GLOB and --route ROUTE.")
    if note["kind"] != "preference":
        raise invalid(
            "Only a preference can have a topic and a route.",
            "Give --kind preference, or remove them with --topic ''.",
        )
    note["topic"] = glob(note["topic"])
    note["route"] = one_of("route", note["route"].strip().lower(), ROUTES)
