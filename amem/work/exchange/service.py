"""Storing the questions, tasks and handoffs of an imported file.

Anyone may have written that file. So each row is built from checked fields, `allow_secret` and approvals are never
among them, and only the user's own import settles a question or finishes a task.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from amem.base.actor import AUTOMATIC, PERSON, require_person
from amem.base.hashing import sha256_hex
from amem.base.when import dates
from amem.errors import one_of
from amem.knowledge.exchange.jsonl import bad_line
from amem.knowledge.exchange.work import WorkItem
from amem.knowledge.handoffs import queries as handoff_queries
from amem.knowledge.handoffs.tables import HANDOFF, HandoffPayload
from amem.knowledge.notes.versions import project_family
from amem.knowledge.workspace.handoff import checked_text
from amem.storage import purge
from amem.storage.index.query import Where, has_row, row_by_id
from amem.storage.store import Draft, Store
from amem.work.decisions import ask
from amem.work.decisions import queries as question_queries
from amem.work.decisions import rows as question_rows
from amem.work.decisions.policy import Policy
from amem.work.decisions.tables import question_key
from amem.work.decisions.vocabulary import HOLDS, SOFT_HOLDS
from amem.work.exchange.details import Answer, Ending, HandoffDetails, QuestionDetails, TaskDetails
from amem.work.exchange.lines import READERS, Found
from amem.work.tasks import inputs
from amem.work.tasks import queries as task_queries
from amem.work.tasks import rows as task_rows

D = TypeVar("D")
_adapter = cache(TypeAdapter)
_ASKED = ("recommend", "why", "irreversible", "for_person", "cost", "key")


def _details(shape: type[D], item: WorkItem) -> D:
    try:
        details: D = _adapter(shape).validate_python(item.details)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise bad_line(f"`details.{first['loc'][0]}`: {first['msg']}.") from None
    return details


def _is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", text) is not None


class WorkExchange:
    """Serves one import or export. Each `add` returns whether the item is new, and needs the write lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # A question gets a new id here, by which its followers must name it.
        self._question_ids: dict[str, str] = {}
        self._written: set[str] = set()

    def lines(self, kind: str) -> Iterator[Found]:
        return READERS[kind](self._store.db())

    def question_id(self, exported_id: str) -> str | None:
        if exported_id in self._question_ids or not _is_id(exported_id):
            return self._question_ids.get(exported_id)
        row = row_by_id(self._store.db(), exported_id)
        return exported_id if row and row["op"] == question_rows.ASK.op else None

    def add(self, item: WorkItem, *, dry_run: bool) -> bool:
        if _is_id(item.id) and purge.is_purged(self._store.db(), item.id):
            return False
        add = {"question": self._add_question, "task": self._add_task, "handoff": self._add_handoff}[item.kind]
        return add(item, dry_run)

    def _links(self, item: WorkItem) -> dict[str, Any]:
        links = {"project": item.project, "paths": item.paths, "because": self.question_id(item.because)}
        return {name: value for name, value in links.items() if value}

    def _time(self, fields: Mapping[str, Any], item: WorkItem) -> float | None:
        if "at" not in fields:
            return item.at
        self._store.screen.check({"text": fields["at"]})  # an error would quote it
        return dates.parse(fields["at"], None)

    def _answer(self, answer: Answer, item: WorkItem, is_local: bool) -> Draft:
        """Its `checkpoint` is filled in once the question is stored."""
        action = answer.get("action", "answered")
        payload: Any = {"checkpoint": "", "choice": ask.tidied("choice", answer["choice"])}
        if "say" in answer:
            payload["say"] = ask.tidied("answer", answer["say"])
        if action == "changed":  # what the change took back is in the state of those items
            payload.update(preview="", targets=[], reopens=[], cancels=[], adds=[])
        row_type: Any = {"decided": question_rows.DECIDE, "changed": question_rows.CHANGE}.get(action)
        by = AUTOMATIC if action == "decided" else PERSON
        at = self._time(answer, item)
        return self._store.draft(row_type or question_rows.ANSWER, payload, at=at, by=by, local=is_local)

    def _add_question(self, item: WorkItem, dry_run: bool) -> bool:
        store, db, details = self._store, self._store.db(), _details(QuestionDetails, item)
        family, answers = project_family(db, item.project), details.get("answers", [])
        same_words = question_queries.asked(db, Where("wording = ?", (question_key(item.text),)), family)
        known = next((state for state in same_words if state.inputs.get("key") == details.get("key")), None)
        if known:
            self._question_ids.update({item.id: known.id} if item.id else {})
            if not answers or known.status != "asked" or known.outcome_ids:
                return False
        if answers:
            require_person(store.actor, "import a question with its answer")
        store.screen.check({"text": [*details.get("classes", ()), *details.get("holds", ()), details.get("commit")]})
        given = {name: value for name, value in details.items() if name in _ASKED}
        given.update(self._links(item), question=item.text, options=details.get("options", []))
        payload = ask.compose(given, details.get("classes", []))
        if "commit" in details:
            payload["commit"] = inputs.commit(details["commit"])
        holds: list[str] = [one_of("hold", hold, tuple(HOLDS)) for hold in details.get("holds", ())]
        if any(answer.get("action") == "decided" for answer in answers):
            holds = [hold for hold in holds if hold in SOFT_HOLDS]
        elif not answers:  # a file cannot spare a question the reasons to wait that asking it here would give
            ask.inherit_holds(payload, [state for state in same_words if state.status == "asked"])
            holds += ask.holds(db, Policy(db), payload, family, store.now())
            if "key" in payload and question_queries.asked(db, Where("key = ?", (payload["key"],)), family):
                holds.append("key_reused")
        payload["holds"] = [*dict.fromkeys(holds)]
        is_local = known.id in known.local if known else details.get("local", False)
        asked = store.draft(question_rows.ASK, payload, at=item.at, by=item.by, space=item.space, local=is_local)
        outcomes = [self._answer(answer, item, is_local) for answer in answers]
        if not dry_run:
            ask_id = known.id if known else store.append(asked)[0]
            self._question_ids.update({item.id: ask_id} if item.id else {})
            if outcomes:
                store.append(*(each._replace(payload={**each.payload, "checkpoint": ask_id}) for each in outcomes))
        return True

    def _ending(self, task_id: str, ending: Ending, number: int, item: WorkItem) -> Draft:
        store, at = self._store, self._time(ending, item)
        if ending["status"] == "cancelled":
            return store.draft(task_rows.CANCEL, task_rows.TaskMarkPayload(task=task_id, seen=[]), at=at)
        holder = ending.get("by", item.by)[:40] if store.actor == PERSON else store.actor
        # No command ran here, so only the user's import can vouch for it.
        verified = ending["status"] == "done" and store.actor == PERSON
        done = task_rows.DonePayload(task=task_id, seen=[], token=number, holder=holder, verified=verified)
        if result := inputs.text("result", ending.get("result", "")):
            done["result"] = result
        if "commit" in ending:
            store.screen.check({"text": ending["commit"]})  # an error would quote it
            done["commit"] = inputs.commit(ending["commit"])
        return store.draft(task_rows.DONE, done, at=at)

    def _add_task(self, item: WorkItem, dry_run: bool) -> bool:
        store, db, details = self._store, self._store.db(), _details(TaskDetails, item)
        # A task keeps its id. A line without one is known by its words.
        task_id = item.id if _is_id(item.id) else sha256_hex(f"{item.project} {item.id or item.text}".encode())[:32]
        if task_queries.by_id(db, task_id) or has_row(db, task_id) or purge.is_purged(db, task_id):
            return False
        payload: Any = {"title": inputs.text("title", item.text, required=True), "task": task_id, **self._links(item)}
        wanted = details.get("after", [])
        # A task that is neither here nor in the file would block this one for ever.
        if after := [i for i in wanted if _is_id(i) and (i in item.ids_in_file or task_queries.by_id(db, i))]:
            payload["after"] = after
        if "accept" in details:
            payload["accept"] = inputs.argv(details["accept"])
        added = store.draft(task_rows.ADD, payload, at=item.at, by=item.by, space=item.space)
        endings = [self._ending(task_id, each, n, item) for n, each in enumerate(details.get("endings", ()))]
        if not dry_run:
            # Its endings are written with it, and so cannot look up its space.
            placement = store.placement()
            space = placement.space_for(added) if placement else ""
            store.append(*(draft._replace(space=space) for draft in (added, *endings)))
        return True

    def _add_handoff(self, item: WorkItem, dry_run: bool) -> bool:
        store, db, branch = self._store, self._store.db(), _details(HandoffDetails, item).get("branch", "")
        if not item.project:
            raise bad_line("A handoff needs a `project`.")
        payload = HandoffPayload(project=item.project, text=checked_text(item.text))
        at = store.now() if item.at is None else item.at
        family = project_family(db, item.project)
        for old in handoff_queries.of_branch(db, family, branch):
            # An old file must not bring back what has been replaced or cleared since.
            if old.text == payload["text"] or (old.id not in self._written and dates.parse(old.at, None) >= at):
                return False
        if branch:
            payload["branch"] = branch
        # Those of one file were concurrent, and stay so.
        if seen := [i for i in handoff_queries.to_replace(db, family, branch) if i not in self._written]:
            payload["seen"] = seen
        draft = store.draft(
            HANDOFF, payload, at=at, by=item.by, space=item.space or store.space_of_project(item.project)
        )
        if not dry_run:
            self._written.update(store.append(draft))
        return True
