"""Storing what the user typed after "remember:". It is their own act, so it needs neither learning nor review."""

from amem.base import times
from amem.base.actor import require_person
from amem.base.privacy.display import clip
from amem.base.privacy.screen import drop_private
from amem.errors import InputError, RefusedError
from amem.knowledge.instructions.wording import reads_as_rule
from amem.knowledge.notes import queries, rows, versions, write
from amem.knowledge.notes.model import Note
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


def store_words(store: Store, projects: Projects, words: str, session: str) -> tuple[Note, bool]:
    """The note, and whether it is new."""
    require_person(store.actor, "store words as their own")
    if projects.is_off():
        raise RefusedError("ineligible", "amem is off in this project.", "Run `amem project on`, and send it again.")
    if not (text := drop_private(words, unclosed_runs_to_end=True).strip()):
        raise InputError("empty_text", 'Nothing follows "remember:".', "Put the words after it, in the same message.")
    writer = write.NoteWriter(store, projects)
    fields = {
        "text": text, "kind": "preference" if reads_as_rule(text.partition("\n\n")[0]) else "finding",
        "scope": None, "tier": None, **writer.collector.fields(()),
    }  # fmt: skip
    writer.fill_in(fields, ())
    payload = write.build_payload(fields)
    payload["learned"] = rows.Learned(
        how="remember",
        session=clip(session, rows.SESSION_BYTES),
        at=times.stamp(store.now()),
        quote=clip(text, rows.QUOTE_BYTES),
    )
    store.draft(rows.NOTE, payload)  # validate before the home is created
    with writer.writing_in_project(payload):
        db, now = store.db(), store.now()
        family = versions.project_family(db, payload.get("project"))
        if equals := queries.equals(db, rows.equality_key(payload), family, now):
            return equals[-1].note(), False
        ids = store.append(store.draft(rows.NOTE, payload))
    return queries.by_ids(store.db(), ids, now)[0].note(), True
