"""Pushing one event: validate the sender's input, route it, and write the event with any note or task it causes."""

from contextlib import suppress

from amem.attention.routing import queries, rows
from amem.attention.routing.model import Event, Judge, NoVerdictError, Verdict
from amem.attention.routing.pipeline import RoutingRun
from amem.attention.routing.scene import Scene
from amem.attention.routing.vocabulary import URGENCIES, level_for
from amem.base.actor import AUTOMATIC
from amem.base.home import PERSONAL
from amem.base.privacy.display import clip, one_line
from amem.base.privacy.screen import Screen
from amem.base.times import DAY
from amem.errors import InputError, RefusedError, one_of
from amem.knowledge.notes import queries as note_queries
from amem.knowledge.notes.rows import NOTE, equality_key
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store

SUMMARY_CHARACTERS = 200
_MAX_TEXT_BYTES = 64 * 1024
_MAX_LABEL_CHARACTERS = 200


def _clean(screen: Screen, what: str, text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) > most_bytes:
        limit = "64 KiB" if most_bytes == _MAX_TEXT_BYTES else f"{most_bytes} bytes"
        raise InputError("too_large", f"An event's {what} is limited to {limit}.", "Shorten it.")
    # Nobody is there to correct an alert that quotes a secret, and refusing it would lose the alert.
    return screen.redact(data.decode()).strip()


def topic_of(text: str) -> str:
    return "_".join(one_line(text).lower().split())


def event(screen: Screen, summary: str, **given: str | None) -> Event:
    whole = _clean(screen, "summary", summary, _MAX_TEXT_BYTES)
    if not whole:
        raise InputError("empty_text", "The event has no summary.", "Say in one line what happened.")
    detail = _clean(screen, "detail", given.get("detail") or "", _MAX_TEXT_BYTES)
    line = " ".join(whole.split())
    if len(line) > SUMMARY_CHARACTERS:
        line, detail = line[: SUMMARY_CHARACTERS - 1] + "…", f"{whole}\n\n{detail}".strip()
    labels = {
        name: _clean(screen, name, given.get(name) or "", _MAX_LABEL_CHARACTERS) for name in ("topic", "source", "key")
    }
    urgency = given.get("urgency")
    return Event(
        summary=line,
        topic=topic_of(labels["topic"]) or "general",
        source=labels["source"],
        detail=detail,
        urgency=one_of("level of urgency", urgency.strip().lower(), URGENCIES) if urgency else "",
        key=labels["key"],
        question=given.get("question") or "",
    )


_CITED = 3
_JUDGE_TEXT_BYTES = 600


class Pusher:
    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects

    def push(self, event: Event, judge: Judge | None, scene: Scene | None) -> tuple[str, rows.EventPayload]:
        store = self._store
        store.start_home()
        project = self._projects.current()
        keys = project.keys if project else []
        run = RoutingRun(store.db(), event, keys, scene, store.now())
        index_position = store.index.held
        # A judge may take seconds, so it is asked outside the lock.
        cited = [] if run.route else self._matching_notes(event, keys)
        answer = None if run.route else self._ask_judge(judge, event, cited)
        with store.writing():
            db = store.db()
            if store.index.held != index_position:  # a concurrent push may have written the same event
                run = RoutingRun(db, event, keys, scene, store.now())
            if not run.route:
                answer = answer or self._ask_judge(judge, event, cited)
                if isinstance(answer, Verdict):
                    run.with_verdict(answer, [note.id for note in cited])
                else:
                    run.without_judge(str(answer))
            payload = run.payload()
            if project:
                payload["project"] = project.key
            self._apply_route(run, payload, answer if isinstance(answer, Verdict) else None)
            if payload["route"] == "interrupt":
                self._queue(payload)
            return store.append(store.draft(rows.EVENT, payload))[0], payload

    def _queue(self, payload: rows.EventPayload) -> None:
        """The event's own row is its entry in the outbox, so no crash can come between the two."""
        from amem.attention.delivery import outbox

        if outbox.admit(self._store):
            payload["level"] = level_for(payload["scene"], payload.get("urgency", ""))

    def _matching_notes(self, event: Event, keys: list[str]) -> list[StoredNote]:
        if event.question:  # notes do not affect a question, and `amem ask` has to be quick
            return []
        from amem.knowledge.search import relevance

        db, now = self._store.db(), self._store.now()
        live = note_queries.visible_from(keys).with_status(LIVE, now)
        found = [
            note_queries.at_seq(db, seq, now) for seq in relevance.clear_matches(db, event.summary, live, now, _CITED)
        ]
        return [note for note in found if "route" not in note.payload]

    def _tidy(self, text: str | None) -> str | None:
        """Redact and shorten a judge's text, which is as untrusted as the event's."""
        return (
            clip(self._store.screen.redact((text or "").encode(errors="replace").decode()).strip(), _JUDGE_TEXT_BYTES)
            or None
        )

    def _ask_judge(self, judge: Judge | None, event: Event, cited: list[StoredNote]) -> Verdict | NoVerdictError:
        store = self._store
        try:
            if judge is None:
                from amem.attention.routing.judge.choose import judge_from

                judge = judge_from(store.settings, store.env)
            store.index.release()
            verdict = judge(event, [note.payload["text"] for note in cited])
        except NoVerdictError as error:
            return NoVerdictError(self._tidy(str(error)) or "no reason given")
        texts = {name: self._tidy(getattr(verdict, name)) for name in ("reason", "goal", "remember")}
        return verdict._replace(reason=texts["reason"] or "", goal=texts["goal"], remember=texts["remember"])

    def _apply_route(self, run: RoutingRun, payload: rows.EventPayload, verdict: Verdict | None) -> None:
        store, event, pin = self._store, run.event, run.fired_pin
        if pin and pin.pin == "learned" and store.now() - pin.renewed_at >= DAY:
            with suppress(RefusedError):  # a missing floor must not lose the event
                renewal = rows.PinPayload(topic=pin.name, action="renew")
                # Pins are in `personal`, whose remote must not learn the topics of another space.
                local = store.space_of_project(payload.get("project")) != PERSONAL
                after = queries.last_lesson_clock(store.db(), renewal["topic"])
                store.append(store.draft(rows.PIN, renewal, local=local, by=AUTOMATIC, after=after))
        if run.route == "curate":
            payload["note"] = self._curate(verdict.remember if verdict and verdict.remember else event.summary, payload)
        elif run.route == "dispatch":
            from amem.work.tasks.proposing import propose

            title = verdict.goal if verdict and verdict.goal else event.summary
            try:
                payload["task"] = propose(store, title, payload.get("project"))
            except RefusedError as refusal:
                payload["route"] = "digest"
                payload["reason"] += f", but no task could be made: {refusal}"

    def _curate(self, text: str, event: rows.EventPayload) -> str:
        from amem.knowledge.notes import write

        store, project = self._store, event.get("project")
        fields = {"text": text, "kind": "finding", "tier": "short", "scope": "project" if project else "shared"}
        note = write.build_payload({**fields, "project": project, "tags": ["curated"]})
        if equals := note_queries.equals(store.db(), equality_key(note), [project or note_queries.SHARED], store.now()):
            return equals[0].id
        return store.append(store.draft(NOTE, note, local=True, by=AUTOMATIC))[0]
