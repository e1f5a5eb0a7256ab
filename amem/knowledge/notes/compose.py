"""From what a person or an importer gave to a payload that may be stored."""

from collections.abc import Mapping
from typing import Any, cast

from amem.base.privacy.screen import drop_private
from amem.errors import InputError, RefusedError, invalid, one_of
from amem.knowledge.notes.filters import split_commas
from amem.knowledge.notes.model import KINDS, SCOPES, TIERS
from amem.knowledge.notes.rows import NotePayload

MAX_NOTE_BYTES = 64 * 1024
_MAX_LABEL_CHARACTERS = 1024
_MAX_LABELS = 256


def too_large() -> InputError:
    return InputError(
        "too_large", "A note is limited to 64 KiB.", "Store a summary, and point to the rest with --path."
    )


def _text(text: str) -> str:
    if len(text) > 16 * MAX_NOTE_BYTES:
        raise too_large()
    text = drop_private(text)
    if not text.strip():
        raise InputError("empty_text", "The note has no text.", "Give it as an argument, or pass - and pipe it in.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError("bad_encoding", "The text is not valid Unicode.", "Pass it as UTF-8.") from None
    if size > MAX_NOTE_BYTES:
        raise too_large()
    return text


def _label(field: str, value: str) -> str:
    if len(value) > _MAX_LABEL_CHARACTERS:
        raise InputError(
            "too_large", f"Each of a note's {field} is limited to {_MAX_LABEL_CHARACTERS} characters.", "Shorten it."
        )
    if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
        raise InputError("bad_encoding", f"The note's {field} must be valid Unicode.", "Pass it as UTF-8.")
    return drop_private(value).strip()


def reason(text: str) -> str:
    """Why a note is disputed."""
    if tidied := _label("dispute reasons", text):
        return tidied
    raise InputError("empty_text", "A dispute needs a reason.", "Say what contradicts the note.")


def payload(fields: Mapping[str, Any]) -> NotePayload:
    """Checks and tidies the fields it knows, passes on the others, and drops empty ones."""
    note = {**fields, "text": _text(fields["text"])}
    one_of("kind", note["kind"], KINDS)
    one_of("tier", note["tier"], TIERS)
    if one_of("scope", note["scope"], SCOPES) == "shared":
        note.pop("project", None)
    if note["kind"] == "preference" and note["tier"] == "short":
        raise RefusedError(
            "ineligible",
            "A preference is always long-term.",
            "Leave out --tier short, or `amem promote` the note first.",
        )
    if note.get("topic") or note.get("route"):
        from amem.knowledge.notes import routes

        routes.tidy(note)
    if note.get("profile"):
        from amem.knowledge.profiles.definitions import key_of

        note["profile"] = key_of(_label("profiles", note["profile"]))
    if note.get("profile") and note["kind"] != "preference":
        raise invalid(
            "Only a preference can have a profile.", "Give --kind preference, or take it off a rule with --profile ''."
        )
    for field in ("title", "ref", "session", "origin", "project"):
        if note.get(field):
            note[field] = _label(f"{field}s", note[field])
    for field in ("tags", "paths"):
        if values := note.get(field):
            if len(values) > _MAX_LABELS:
                raise invalid(
                    f"A note is limited to {_MAX_LABELS} {field}.", "Use fewer, such as a folder for its files."
                )
            labels = [_label(field, value) for value in values]
            note[field] = list(dict.fromkeys(split_commas(labels) if field == "tags" else filter(None, labels)))
    if hashes := note.get("evidence", {}).get("hashes"):
        if len(hashes) > _MAX_LABELS:
            raise invalid(f"A note is limited to {_MAX_LABELS} spans.", "Use fewer, or whole files.")
        # A path that was tidied above, of a private part perhaps, must not live on beside its hash.
        evidence = {**note["evidence"], "hashes": [a for a in hashes if a["path"] in note.get("paths", ())]}
        note["evidence"] = {field: value for field, value in evidence.items() if value}
    return cast(NotePayload, {field: value for field, value in note.items() if value})
