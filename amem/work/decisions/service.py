"""`memory.decisions`: asking, answering and listing questions, and changing what was chosen."""

from __future__ import annotations

import builtins
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from amem.base.actor import PERSON, require_person
from amem.base.arguments import several
from amem.errors import RefusedError, invalid
from amem.knowledge.notes.filters import check_limit, split_commas
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import Where
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import queries, rows, summary
from amem.work.decisions.fold import State
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.vocabulary import WAITING, shown_id

if TYPE_CHECKING:
    from amem.work.decisions.ask import Judge
    from amem.work.decisions.change import Change
    from amem.work.decisions.overview import Question, TimelineEntry
    from amem.work.decisions.related import Related

_POLL_SECONDS = 0.2
_PULL_SECONDS = 5
_LOOKS_PER_ROW = 10_000


class Decisions(Capability):
    """An id reads K-<prefix>, and any unique prefix will do."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def _began_waiting(self, question: Checkpoint) -> None:
        """Called when a new question starts to wait. A subclass overrides this to notify the user."""

    def _judge(self) -> Judge | None:
        """A subclass overrides this to give the model that the user has set, if any."""
        return None

    @operation
    def _request_sync(self) -> None:
        self._store.changed(synced=True, briefs=False)

    def _state(self, id: str) -> State:
        return queries.by_prefix(self._store.db(), id)

    @operation
    def full_id(self, id: str) -> str:
        """The question's whole id, without "K-", as rows store it."""
        return self._state(id).id

    @operation
    def get(self, id: str) -> Checkpoint:
        return self._state(id).checkpoint()

    @operation
    def ask(
        self,
        question: str,
        options: str | Sequence[str] = (),
        *,
        recommend: str | None = None,
        why: str | None = None,
        classes: str | Sequence[str] = (),
        irreversible: bool = False,
        for_person: bool = False,
        cost: float = 0,
        paths: str | Sequence[str] = (),
        key: str | None = None,
        because: str | None = None,
        allow_secret: bool = False,
    ) -> Checkpoint:
        """Store a question. It is decided as recommended unless there is a reason to wait, which gives the status
        `asked`.

        Asking it again returns the stored question.
        """
        from amem.work.decisions import ask

        given = {
            "question": question, "options": several(options), "recommend": recommend, "why": why, "cost": cost,
            "irreversible": irreversible, "for_person": for_person, "key": key, "allow_secret": allow_secret,
            "paths": [self._projects.anchor(path) for path in several(paths) if path],
            "because": because and self.full_id(because),
        }  # fmt: skip
        payload = ask.compose(given, declared := split_commas(classes))
        if judge := self._judge():
            ask.consult(self._store, self._projects, payload, declared, judge)
        state, is_new = ask.ask(self._store, self._projects, payload)
        if is_new and state.status == "asked":
            self._began_waiting(state.checkpoint())
        return state.checkpoint()

    def decide(self, question: str, choice: str, options: str | Sequence[str] = (), **inputs: Any) -> Checkpoint:
        """Record an agent's own choice. The same policy as in `ask` applies, so the result may be `asked`."""
        offered = several(options)
        return self.ask(question, offered if choice in offered else [choice, *offered], recommend=choice, **inputs)

    @operation
    def related(self, id: str) -> builtins.list[Related]:
        """The few notes and settled questions that bear on a question, first those that conflict with its choice.

        While it waits, they are compared with its recommendation.
        """
        from amem.work.decisions.related import Finder

        state = self._state(id)
        finder = Finder(self._store, self._projects, state.inputs.get("project", ""))
        return finder.for_question(state.inputs, state.choice or state.inputs.get("recommend", ""), shown_id(state.id))

    def wait(self, id: str, seconds: float) -> Checkpoint:
        """Return the question as soon as it stops waiting, or as it is after `seconds`. Syncs while it waits."""
        deadline, next_pull = time.monotonic() + seconds, 0.0
        while (checkpoint := self.get(id)).status in WAITING and time.monotonic() < deadline:
            if time.monotonic() >= next_pull:
                self._request_sync()
                next_pull = time.monotonic() + _PULL_SECONDS
            time.sleep(_POLL_SECONDS)
        return checkpoint

    @operation
    def reroute(self) -> builtins.list[Checkpoint]:
        """Decide the waiting questions that the policy now allows. A sweep and a background sync do this."""
        from amem.work.decisions import ask

        return [state.checkpoint() for state in ask.reroute(self._store, self._projects)]

    @operation
    def answer(
        self, id: str, choice: str | None = None, *, say: str | None = None, allow_secret: bool = False
    ) -> Checkpoint:
        """Answer a waiting question or settle a dispute: with an option or its number, in your own words, or both."""
        from amem.work.decisions.ask import option_named, tidied

        store = self._store
        require_person(store.actor, "answer a question")
        options = self._state(id).options
        said = None if say is None else tidied("answer", say)
        chosen = said if choice is None else tidied("choice", choice)
        if choice is not None and options:
            chosen = option_named(chosen or "", options)
        if not chosen:
            numbered = "; ".join(f"{number}: {option[:60]}" for number, option in enumerate(options, 1))
            raise invalid("That names none of the options.", f"Give one ({numbered}), or your own words with --say.")
        with store.writing():
            state = self._state(id)
            is_known = state.choice == chosen and said in (None, chosen, *state.directions)
            if state.status in ("answered", "changed") and is_known:
                return state.checkpoint()
            if state.status not in WAITING and (state.status != "decided" or state.choice != chosen):
                flag = (
                    "--say TEXT`, which adds it"
                    if state.choice == chosen
                    else "--choice CHOICE`, which shows that work first"
                )
                raise RefusedError(
                    "already_decided",
                    f"{shown_id(state.id)} is {state.status} already, and work may have followed from it.",
                    f"Run `amem change {shown_id(state.id)} {flag}.",
                )
            payload = rows.OutcomePayload(checkpoint=state.id, choice=chosen, seen=state.outcome_ids)
            if said:
                payload["say"] = said
            if allow_secret or (not said and chosen in options and state.inputs.get("allow_secret")):
                payload["allow_secret"] = True
            store.append(store.draft(rows.ANSWER, payload))
        return self.get(state.id)

    @operation
    def change(
        self,
        id: str,
        choice: str | None = None,
        *,
        say: str | None = None,
        apply: str | None = None,
        by_number: bool = True,
        allow_secret: bool = False,
    ) -> Change:
        """Preview another choice, which need not be an option. With `apply`, a preview's id, make the change.

        `say` alone keeps the choice and adds direction, which takes nothing back. Without `by_number`, a choice such as
        "2" means just that, and not the second option.
        """
        from amem.work.decisions import change
        from amem.work.decisions.ask import option_named, tidied

        store, state = self._store, self._state(id)
        if state.status == "asked":
            name = shown_id(state.id)
            raise RefusedError("ineligible", f"{name} is not decided yet.", f"Run `amem answer {name} CHOICE`.")
        options = state.options
        said = None if say is None else tidied("direction", say)
        typed = None if choice is None else tidied("choice", choice)

        def plans(state: State) -> builtins.list[change.Plan]:
            named = option_named(typed, options) if typed and (by_number or not typed.isdecimal()) else None
            chosen = named or typed or (said and state.choice)
            # Given only a preview's id, it can still be told which option that was for.
            choices = [chosen] if chosen else options if apply and not said else []
            if not choices:
                raise invalid("No choice was given.", "Give --choice, or --say to add direction to one that stands.")
            return [change.Plan(store, self._projects, state, each, said) for each in choices]

        if apply is None:
            previewed = plans(state)[0]
            if risks := previewed.risks():
                store.notify(f"Take care: {'; '.join(risks)}.")
            return previewed.describe(applied=False)
        require_person(store.actor, "change direction")
        with store.writing():
            state = self._state(id)
            plan = next((plan for plan in plans(state) if plan.preview == apply.strip().lower()), None)
            if not plan:
                raise change.refusal(state, apply.strip().lower())
            plan.apply(allow_secret=allow_secret)
        return plan.describe(applied=True)

    @operation
    def undo(self, id: str, *, change: str | None = None) -> Checkpoint:
        """Reverse the question's last change, and restore all that it took back. Allowed for ten minutes.

        With `change`, the id of the preview that was applied, it is refused if that is no longer the last.
        """
        from amem.work.decisions.change import undo

        require_person(self._store.actor, "undo a change")
        self._state(id)  # so that a wrong id makes no home
        with self._store.writing():
            undo(self._store, self._state(id), change and change.strip().lower())
        return self.get(id)

    @operation
    def list(
        self, *, new: bool = False, asked: bool = False, all_projects: bool = False, limit: int = 50, look: bool = True
    ) -> builtins.list[Checkpoint]:
        """List questions, newest first.

        `new` selects the questions decided since the user last looked, and with `look` marks them as seen if the user
        is the caller. `asked` selects the questions that wait for the user, disputes included.
        """
        where = summary.in_projects(None if all_projects else self._projects.keys_here())
        if wanted := ["n.is_new"] * new + ["n.status IN ('asked', 'disputed')"] * asked:
            where = where.also(" OR ".join(wanted))
        states = queries.select(self._store.db(), where, check_limit(limit))
        if new and look and self._store.actor == PERSON:
            self._mark_looked([state.id for state in states if state.status == "decided"])
        return [state.checkpoint() for state in states]

    @operation
    def waiting(self) -> builtins.list[Question]:
        """The questions that wait for the user in every project, disputes included, oldest first."""
        from amem.work.decisions import overview

        waiting = reversed(queries.select(self._store.db(), Where("n.status IN ('asked', 'disputed')")))
        return [overview.question(each, self.related(each.id) if "conflict" in each.holds else ()) for each in waiting]

    @operation
    def risks(self, id: str, choice: str) -> builtins.list[str]:
        """Why this answer deserves a second look, in words. Empty unless it is Tier 0, irreversible or costly."""
        from amem.work.decisions import risks

        return risks.of_answer(self._state(id), choice)

    @operation
    def take_recommendations(self, ids: Sequence[str]) -> builtins.list[Checkpoint]:
        """Answer these questions as recommended, and return them. Skips any that has risks, conflicts or is settled."""
        from amem.work.decisions import overview

        require_person(self._store.actor, "answer a question")
        asked = [self.full_id(id) for id in ids]  # a wrong id answers none
        with self._store.writing():
            current = map(self._state, dict.fromkeys(asked))
            return [self.answer(each.id, each.inputs["recommend"]) for each in current if overview.may_take(each)]

    @operation
    def timeline(self, *, new: bool = False, limit: int = 50) -> builtins.list[TimelineEntry]:
        """Every project's questions, newest first. This does not mark them as seen: `mark_looked` does."""
        from amem.work.decisions import overview

        return overview.timeline(self._store.db(), self._store.now(), new=new, limit=check_limit(limit))

    @operation
    def timeline_entry(self, id: str) -> TimelineEntry:
        from amem.work.decisions import overview

        return overview.entry(self._store.db(), self._state(id), self._store.now())

    @operation
    def count(self) -> int:
        """How many questions there are, in every project."""
        return queries.count(self._store.db())

    @operation
    def count_new(self) -> int:
        """How many questions were decided since the user last looked, in every project."""
        return summary.counts(self._store.db())[0]

    @operation
    def mark_looked(self, ids: Sequence[str]) -> None:
        """Record that the user has seen these decided questions, so that they are no longer new."""
        require_person(self._store.actor, "mark decided questions as seen")
        self._mark_looked([state.id for state in map(self._state, ids) if state.status == "decided"])

    def _mark_looked(self, ids: builtins.list[str]) -> None:
        try:
            for start in range(0, len(ids), _LOOKS_PER_ROW):
                looked = rows.LookedPayload(checkpoints=ids[start : start + _LOOKS_PER_ROW])
                self._store.append(self._store.draft(rows.LOOKED, looked))
        except OSError:
            pass  # a read-only home lists them again next time
