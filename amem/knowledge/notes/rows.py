"""The row types for notes and the marks on them, and the keys that the index computes from their payloads."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from amem.base.hashing import blake2b
from amem.knowledge.anchors import Anchor
from amem.knowledge.notes.vocabulary import CANDIDATE_OP, PREFERENCES_SINCE, Kind, Scope, Tier
from amem.storage.log.rowtypes import LINK_FIELDS, TEXT_ORIGIN, RowType

# Local rows that this synced one retires. `from` is a keyword, hence this spelling.
_Retires = TypedDict("_Retires", {"from": NotRequired[list[str]]})


class Evidence(TypedDict):
    """The checkout in which a note was written or confirmed."""

    branch: NotRequired[str]
    commit: NotRequired[str]
    # Only for a shared note, which names no project of its own.
    project: NotRequired[str]
    hashes: NotRequired[list[Anchor]]


# The most that `Learned` keeps of each.
QUOTE_BYTES = 600
SESSION_BYTES = 100


class Learned(TypedDict):
    """Where amem learned a note."""

    # `failure`, `model`, `remember`, or `agent` for what an agent remembered and `learn on --auto` let through.
    how: str
    session: str
    # When it was said or run, as a row's `at`.
    at: str
    # When amem learned it.
    stored: NotRequired[str]
    # The user's words, or the command.
    quote: str
    # The origins of the turns that it rests on. Purging one of them purges the note.
    turns: NotRequired[list[str]]
    # A hash of the error that the failure hook answers with this note.
    signature: NotRequired[str]


class NotePayload(_Retires):
    """One version of a note."""

    text: str
    kind: Kind
    scope: Scope
    tier: Tier
    project: NotRequired[str]
    title: NotRequired[str]
    paths: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    ref: NotRequired[str]
    # With both, a preference is a routing rule: a glob of topics, and where their events go.
    topic: NotRequired[str]
    route: NotRequired[str]
    # The key of a focus profile. The preference applies only while that profile is active.
    profile: NotRequired[str]
    session: NotRequired[str]
    # The question that the note follows from.
    because: NotRequired[str]
    evidence: NotRequired[Evidence]
    learned: NotRequired[Learned]
    allow_secret: NotRequired[bool]
    supersedes: NotRequired[list[str]]
    # Versions before those, so that a chain holds together where one of its rows is missing.
    earlier: NotRequired[list[str]]
    seen: NotRequired[list[str]]
    origin: NotRequired[str]
    digest: NotRequired[str]
    # The import that wrote it, for `import --undo`. A refresh of an instruction file names none.
    batch: NotRequired[str]
    # The exported version that this row is an unchanged import of.
    copy_of: NotRequired[str]
    # The user accepted it in review, although `by` names the agent that proposed it.
    reviewed: NotRequired[bool]


class CandidatePayload(NotePayload):
    """A note that waits for review. It supersedes nothing until it is accepted."""

    would_supersede: NotRequired[list[str]]


class MarkPayload(TypedDict):
    targets: list[str]
    seen: NotRequired[list[str]]
    # On a forget that takes an import back. The user has not turned the words down, so they may be imported again.
    undone: NotRequired[bool]


class ResolvePayload(MarkPayload):
    """`keep` is restored and `targets` are forgotten."""

    keep: list[str]


class ConfirmPayload(MarkPayload):
    """`evidence` takes the place of the target's own."""

    evidence: NotRequired[Evidence]


class DisputePayload(MarkPayload):
    reason: str
    allow_secret: NotRequired[bool]


NOTE = RowType("note", NotePayload, floor=lambda note: PREFERENCES_SINCE if note["kind"] == "preference" else None)
CANDIDATE = RowType(CANDIDATE_OP, CandidatePayload, local=True)
FORGET = RowType("note.forget", MarkPayload, divisible="targets")
RESTORE = RowType("note.restore", MarkPayload, divisible="targets")
ARCHIVE = RowType("note.archive", MarkPayload, divisible="targets")
RESOLVE = RowType("note.resolve", ResolvePayload)
CONFIRM = RowType("note.confirm", ConfirmPayload)
DISPUTE = RowType("note.dispute", DisputePayload)
# Marks that hold words or hashes. They are linked to their targets, so that a purge takes them too.
ATTACHED = (CONFIRM.op, DISPUTE.op)

# Fields that belong to one version, and are not copied to the next.
VERSION_FIELDS = (*LINK_FIELDS, "seen", "origin", "digest", "batch", "copy_of", "reviewed", "would_supersede")


def number(text: str) -> int:
    """Hash a text to a 64-bit integer, which stands for it in the index."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def wording_key(text: str) -> int:
    """Return a key that is equal for texts that differ only in case, spacing or a final stop."""
    return number(" ".join(text.casefold().split()).rstrip(".!。"))


def conditions_of(payload: Mapping[str, Any]) -> tuple[str, ...]:
    """Return a preference's topic, route and profile. Two with the same words are different if these differ."""
    return tuple(payload.get(field, "") for field in ("topic", "route", "profile"))


def source_key(payload: Mapping[str, Any]) -> tuple[int, int]:
    """Return the numbers under which an imported note's origin and digest are indexed."""
    origin, digest = payload["origin"], payload.get("digest", "")
    try:
        digest_number = int(digest[:15], 16) if len(digest) == 32 else number(digest)  # a hash already
    except ValueError:
        digest_number = number(digest)
    return digest_number if origin == TEXT_ORIGIN + digest else number(origin), digest_number


def equality_key(payload: Mapping[str, Any]) -> int:
    """Return a key that equal notes share. It leaves out the project, since linked projects have different keys."""
    paths = "\0".join(sorted(payload["paths"])) if "paths" in payload else ""
    if "topic" in payload:
        paths += f"\0\0{payload['topic']}\0{payload.get('route')}"
    if "profile" in payload:
        paths += f"\0\0\0{payload['profile']}"
    return number(
        f"{payload['kind']} {payload['scope']} {payload['tier']} {payload.get('ref', '')!r} {paths!r} "
        + payload["text"].strip()
    )
