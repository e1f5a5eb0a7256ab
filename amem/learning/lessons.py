"""Storing what was learned. Every learner comes through here, so that none can skip a rule of the user's.

A learned note that is never repeated, opened or confirmed archives itself. `keep` notices a lesson that recurs in a
later session. Whatever else repeats or serves one calls `amem.knowledge.learned.used.record(home, note_id)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.base.privacy.display import clip
from amem.errors import InputError, RefusedError
from amem.knowledge.history.transcripts import origin_of
from amem.knowledge.learned import mode
from amem.knowledge.notes import origins, queries, rows, versions, write
from amem.knowledge.notes.stored import StoredNote
from amem.learning.session import Prompt, Reply, Session, Step
from amem.storage import purge
from amem.storage.store import Store

ORIGIN = "learned:"
# One origin is one note, however two machines worded it. Rows that share this too are folded as copies.
_DIGEST = "learned"
_QUOTE_BYTES = 600
_SESSION_BYTES = 100


@dataclass
class Lesson:
    # `failure` or `model`.
    how: str
    # What makes it this lesson on every machine, such as a failure's signature. It is stored only as a hash.
    identity: str
    kind: str
    text: str
    # The user's words or the command, and the steps that it rests on. The first gives its date.
    quote: str
    steps: Sequence[Step]
    title: str = ""
    paths: Sequence[str] = ()
    tags: Sequence[str] = ()
    # The id of the note that it takes the place of.
    replaces: str = ""
    # Of the error that the failure hook answers with it.
    signature: str = ""


def origin(how: str, identity: str) -> str:
    return f"{ORIGIN}{how}:{sha256(identity.encode(errors='replace')).hexdigest()[:32]}"


def _payload(store: Store, session: Session, lesson: Lesson) -> Any:
    redact = store.screen.redact
    learned = rows.Learned(
        how=lesson.how,
        session=clip(session.id, _SESSION_BYTES),
        at=times.stamp(min(lesson.steps[0].at, store.now())),
        quote=clip(redact(lesson.quote), _QUOTE_BYTES),
        turns=[origin_of(step.identity) for step in lesson.steps if isinstance(step, Prompt | Reply)],
    )
    if lesson.signature:
        learned["signature"] = lesson.signature
    return write.build_payload({
        "text": redact(lesson.text), "title": redact(lesson.title), "kind": lesson.kind, "tier": "long",
        "scope": "project" if session.project else "shared", "project": session.project,
        "paths": [*lesson.paths], "tags": [*lesson.tags], "learned": learned,
        "origin": origin(lesson.how, lesson.identity), "digest": _DIGEST,
    })  # fmt: skip


def _is_known(store: Store, payload: Any) -> bool:
    """Whether it was learned before, whatever became of it, or the same words are here, or were turned down."""
    db, now = store.db(), store.now()
    family = versions.project_family(db, payload.get("project"))
    if not origins.projects_with_source(db, *rows.source_key(payload)).isdisjoint(family):
        return True
    if payload["origin"] in purge.origins(db) or versions.already_known(db, payload, now):
        return True
    return bool(queries.equals(db, rows.equality_key(payload), family, now, ("forgotten", "superseded", "archived")))


def keep(store: Store, session: Session, lesson: Lesson) -> StoredNote | None:
    """Store it as a note or a candidate, as the user chose. None if it is not new, or the secret screen refuses it."""
    try:
        payload = _payload(store, session, lesson)
        if _is_known(store, payload):
            return None
        with store.writing():
            db, now = store.db(), store.now()
            if _is_known(store, payload):  # another process may be reading the same session
                return None
            named = queries.by_ids(db, filter(None, [lesson.replaces]), now)
            replaced = [note for note in named if note.status in versions.CURRENT]
            has_preference = "preference" in (lesson.kind, *(note.payload["kind"] for note in replaced))
            if mode.current(db) == "auto" and not has_preference:
                versions.link(db, payload, replaced)
                ids = store.append(store.draft(rows.NOTE, payload, by=AUTOMATIC))
            else:
                payload |= {"would_supersede": [note.id for note in replaced]} if replaced else {}
                ids = store.append(store.draft(rows.CANDIDATE, payload, by=AUTOMATIC))
    except (InputError, RefusedError):  # nobody is there to reword it
        return None
    return queries.by_ids(store.db(), ids, store.now())[0]
