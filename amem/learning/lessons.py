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
from amem.knowledge.learned import marks, mode, used
from amem.knowledge.learned.tables import VETO
from amem.knowledge.notes import origins, queries, rows, versions, write
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import REVIEWED, STATUSES
from amem.knowledge.search import rewording
from amem.learning.session import Prompt, Reply, Session, Step
from amem.storage import purge
from amem.storage.store import Draft, Store

ORIGIN = "learned:"
# One origin is one note, however two machines worded it. Rows that share this too are folded as copies.
_DIGEST = "learned"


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
        session=clip(session.id, rows.SESSION_BYTES),
        at=times.stamp(min(lesson.steps[0].at, store.now())),
        stored=times.stamp(store.now()),
        quote=clip(redact(lesson.quote), rows.QUOTE_BYTES),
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


def _earlier(store: Store, payload: Any) -> list[StoredNote]:
    """The notes and candidates that are this lesson already, whatever became of them."""
    db, now = store.db(), store.now()
    family = [*versions.project_family(db, payload.get("project")), queries.SHARED]
    if same := origins.from_origin(db, rows.source_key(payload)[0], family, now):
        return same
    if known := versions.already_known(db, payload, now):
        return [known]
    if equal := queries.equals(db, rows.equality_key(payload), family, now, (*STATUSES, *REVIEWED)):
        return equal
    # The failure hook needs a note for each signature, however alike two of them read.
    return (rewording.turned_down if "signature" in payload["learned"] else rewording.known)(db, payload, now)


def _is_barred(store: Store, payload: Any) -> bool:
    """Whether it was rejected on another machine, or it or one of its turns was purged."""
    db, own = store.db(), payload["origin"]
    return marks.has(db, VETO, own) or not purge.origins(db).isdisjoint([own, *payload["learned"]["turns"]])


def _is_new(store: Store, payload: Any) -> bool:
    source, earlier = payload["learned"], _earlier(store, payload)
    for stored in earlier:
        first = stored.payload.get("learned", source)
        # By the date too: a resumed session repeats steps under a new id, and a second pass comes by the older ones.
        if first["session"] != source["session"] and first["at"] < source["at"]:
            used.record(store.home, stored.id)
    return not (earlier or _is_barred(store, payload))


def _draft(store: Store, payload: Any, replaces: str) -> Draft:
    db, now = store.db(), store.now()
    family = versions.project_family(db, payload.get("project"))
    named = queries.by_ids(db, filter(None, [replaces]), now)
    visible = [note for note in named if note.payload.get("project") in (None, *family)]
    replaced = [note for note in visible if note.status in versions.CURRENT and not note.is_candidate]
    has_preference = any(each["kind"] == "preference" for each in (payload, *(note.payload for note in replaced)))
    # What one project taught must not take a shared note away from all the others, unasked.
    narrows = any(note.payload["scope"] != payload["scope"] for note in replaced)
    said = times.seconds_of(payload["learned"]["at"])
    if mode.current(db) == "auto" and not (has_preference or narrows):
        versions.link(db, payload, replaced)
        return store.draft(rows.NOTE, payload, at=said, by=AUTOMATIC)
    payload |= {"would_supersede": [note.id for note in replaced]} if replaced else {}
    return store.draft(rows.CANDIDATE, payload, at=said, by=AUTOMATIC)


def keep(store: Store, session: Session, lesson: Lesson) -> StoredNote | None:
    """Store it as a note or a candidate, as the user chose. None if it is not new, or the secret screen refuses it.

    It is dated by when it was said, so that nobody takes an old lesson for today's.
    """
    try:
        payload = _payload(store, session, lesson)
        if not _is_new(store, payload):
            return None
        with store.writing():
            if not _is_new(store, payload):  # another process may be reading the same session
                return None
            ids = store.append(_draft(store, payload, lesson.replaces))
    except (InputError, RefusedError):  # nobody is there to reword it
        return None
    return queries.by_ids(store.db(), ids, store.now())[0]
