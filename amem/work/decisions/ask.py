"""Storing a question, and applying the autonomy policy to it: when it is asked, and again while it waits."""

import math
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from amem.base.actor import AUTOMATIC
from amem.base.privacy.screen import drop_private
from amem.base.times import DAY
from amem.errors import InputError, RefusedError, invalid, one_of
from amem.knowledge.notes.versions import project_family
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import Where
from amem.storage.store import Store
from amem.work.decisions import queries, rows
from amem.work.decisions.classify.classify import classes_of
from amem.work.decisions.classify.form import is_for_person
from amem.work.decisions.fold import State
from amem.work.decisions.policy import PROJECT_CAP_DAYS, Policy
from amem.work.decisions.related import Finder
from amem.work.decisions.rows import AskPayload, OutcomePayload
from amem.work.decisions.tables import question_key
from amem.work.decisions.vocabulary import CLASSES, DECIDED_AT, SOFT_HOLDS, STRUCTURAL, TIER0

# Says whether a question is ordinary, or None if it cannot tell.
Judge = Callable[[AskPayload], bool | None]


def _is_over_budget(db: sqlite3.Connection, policy: Policy, cost: float, projects: Sequence[str], now: float) -> bool:
    if not cost:
        return False
    today = queries.spent(db, now - DAY)
    in_project = queries.spent(db, now - PROJECT_CAP_DAYS * DAY, projects)
    return today + cost > policy.cap("daily_cap", projects) or in_project + cost > policy.cap("project_cap", projects)


def holds(
    db: sqlite3.Connection, policy: Policy, inputs: Mapping[str, Any], projects: Sequence[str], now: float
) -> list[str]:
    """Why a question must wait for the user. With no reason, it is decided automatically.

    `inputs` is the payload of the row that asked it, and `projects` are the keys of its project.
    """
    classes, given = inputs["classes"], inputs.get("paths", [])
    named = policy.paths_named_in(" ".join([inputs["question"], *inputs["options"], inputs.get("why", "")]))
    # A path that is only mentioned in the text can make a question wait, but never get it decided.
    readings = [given, [*given, *named]] if named else [given]
    by_level = [name for name in classes if name not in (*TIER0, STRUCTURAL)]
    reasons = {
        "tier0": not set(classes).isdisjoint(TIER0),
        "never": STRUCTURAL in classes,
        "irreversible": inputs.get("irreversible"),
        "to_person": inputs.get("for_person") or is_for_person(inputs["question"]),
        "judge": inputs.get("judged") == "hold",
        "no_option": "recommend" not in inputs,
        "budget": _is_over_budget(db, policy, inputs.get("cost", 0), projects, now),
        "level": any(name not in DECIDED_AT[policy.level(projects, paths)] for name in by_level for paths in readings),
        "owner": any(policy.is_reserved(name, projects, paths) for name in classes for paths in readings),
    }
    return [hold for hold, applies in reasons.items() if applies]


_MAX_BYTES = 64 * 1024
_MAX_OPTIONS = 20


def tidied(what: str, text: str) -> str:
    if len(text.encode(errors="replace")) > _MAX_BYTES:
        raise InputError("too_large", f"The {what} is limited to 64 KiB.", "Shorten it.")
    if text.encode(errors="ignore").decode() != text:
        raise InputError("bad_encoding", f"The {what} is not valid Unicode.", "Pass it as UTF-8.")
    if not (text := drop_private(text).strip()):
        raise InputError("empty_text", f"The {what} is empty.", "Say it in a few words.")
    return text


def option_named(typed: str, options: Sequence[str]) -> str | None:
    """The option that `typed` names, by its text in any case or by its position from 1.

    Positions are not accepted if an option is itself a number: among the options 3 and 5, "2" names nothing.
    """
    numbered = () if any(option.isdecimal() for option in options) else options
    by_number = {str(number): option for number, option in enumerate(numbered, 1)}
    by_text = {option.casefold(): option for option in options}
    return typed if typed in options else by_text.get(typed.casefold()) or by_number.get(typed)


def compose(given: Mapping[str, Any], declared: Sequence[str]) -> AskPayload:
    fields = {name: value for name, value in given.items() if value}
    fields["question"] = tidied("question", given["question"])
    options = fields["options"] = list(dict.fromkeys(tidied("option", option) for option in given["options"]))
    if len(options) > _MAX_OPTIONS:
        raise invalid(f"A question is limited to {_MAX_OPTIONS} options.", "Offer the best few.")
    for name in fields.keys() & {"why", "key"}:
        fields[name] = tidied(name if name == "key" else "reason", fields[name])
    if "recommend" in fields:
        recommended = tidied("recommendation", fields["recommend"])
        options += [] if options else [recommended]
        fields["recommend"] = option_named(recommended, options)
        if not fields["recommend"]:
            raise invalid("The recommendation is not one of the options.", "Repeat an option's text, or its number.")
    if not (math.isfinite(cost := float(fields.get("cost", 0))) and cost >= 0):
        raise invalid("The cost must be a number, and not negative.", "Leave it out if there is none.")
    if cost:
        fields["cost"] = cost
    for name in declared:
        one_of("class", name, CLASSES)
    return cast(AskPayload, {**fields, "classes": _classes(fields, declared), "holds": []})


def _classes(inputs: Mapping[str, Any], declared: Sequence[str]) -> list[str]:
    texts = inputs["question"], inputs["options"], inputs.get("why", "")
    found = classes_of(*texts, inputs.get("paths", []), declared, inputs.get("recommend"))
    return ([name for name in found if name != "other"] or ["tech"]) if inputs.get("judged") == "clear" else found


def consult(store: Store, projects: Projects, payload: AskPayload, declared: Sequence[str], judge: Judge) -> None:
    """Let a model add a hold, or clear the class `other`. It is not asked about a question that must wait anyway."""
    store.draft(rows.ASK, payload)  # which screens the text before it is sent
    db, family = store.db(), projects.keys_here()
    is_repeat = _earlier(queries.asked(db, _same_words(payload), project_family(db, projects.key_here())), payload)
    must_wait = not SOFT_HOLDS.issuperset(holds(db, Policy(db), payload, family, store.now()))
    if is_repeat or must_wait or payload.get("allow_secret"):
        return
    store.index.release()  # the answer may take seconds
    is_ordinary = judge(payload)
    if is_ordinary is False:
        payload["judged"] = "hold"
    elif is_ordinary and "other" in payload["classes"] and "other" not in declared:
        payload["judged"] = "clear"
        payload["classes"] = _classes(payload, declared)


def _same_words(payload: AskPayload) -> Where:
    return Where("wording = ?", (question_key(payload["question"]),))


def _earlier(same_words: Sequence[State], payload: AskPayload) -> State | None:
    """The stored question that this one repeats. The same words are the same question, unless their keys differ."""
    for wanted in (payload.get("key"), None):
        for state in same_words:
            if state.inputs.get("key") == wanted:
                return state
    return same_words[-1] if same_words and "key" not in payload else None


def inherit_holds(payload: AskPayload, waiting: Sequence[State]) -> None:
    """Copy the flags and gravest classes of waiting questions in the same words, so a new key cannot bypass them."""
    for state in waiting:
        if state.inputs.get("irreversible"):
            payload["irreversible"] = True
        if state.inputs.get("for_person"):
            payload["for_person"] = True
        grave = set(state.inputs["classes"]).intersection((*TIER0, STRUCTURAL))
        payload["classes"] = sorted(grave.union(payload["classes"]))


def _conflicts(store: Store, projects: Projects, inputs: Mapping[str, Any]) -> bool:
    """Whether the recommendation seems to go against an answer, a decision or a rule."""
    if "recommend" not in inputs:
        return False
    found = Finder(store, projects, inputs.get("project", "")).for_question(inputs, inputs["recommend"])
    return any(each.conflicts for each in found)


def ask(store: Store, projects: Projects, payload: AskPayload) -> tuple[State, bool]:
    """Store the question unless it is a repeat. Returns its state, and whether it is new."""
    store.draft(rows.ASK, payload)
    with store.writing():
        if checkout := projects.checkout():
            payload["project"] = checkout.key
        db = store.db()
        family = project_family(db, payload.get("project"))
        same_words = queries.asked(db, _same_words(payload), family)
        if earlier := _earlier(same_words, payload):
            return earlier, False
        inherit_holds(payload, [state for state in same_words if state.status == "asked"])
        if (repository := projects.repository) and (commit := repository.commit()):
            payload["commit"] = commit
        payload["holds"] = holds(db, Policy(db), payload, family, store.now())
        if "key" in payload and queries.asked(db, Where("key = ?", (payload["key"],)), family):
            payload["holds"].append("key_reused")
        if _conflicts(store, projects, payload):
            payload["holds"].append("conflict")
        if not payload["holds"]:
            payload["choice"] = payload["recommend"]
        (row_id,) = store.append(store.draft(rows.ASK, payload))
    return queries.by_prefix(store.db(), row_id), True


def _may_be_decided(store: Store, projects: Projects, policy: Policy, state: State) -> bool:
    """Whether nothing makes the question wait.

    Machines may have asked it with different inputs, and each set must pass.
    """
    db, saved = store.db(), state.checkpoint().classes
    for inputs in (row["payload"] for row in state.asks):
        family = project_family(db, inputs.get("project"))
        if holds(db, policy, {**inputs, "classes": saved}, family, store.now()):
            return False
        # The word lists may have grown since, and what either version found counts.
        if holds(db, policy, {**inputs, "classes": _classes(inputs, saved)}, family, store.now()):
            return False
        # Something may have been settled while it waited, such as the same question in other words.
        if _conflicts(store, projects, inputs):
            return False
    return True


def reroute(store: Store, projects: Projects) -> list[State]:
    """Decide the questions that waited only for the level or a reservation, and that the policy now allows."""
    waiting, policy = Where("n.status IN ('asked', 'disputed') AND n.is_soft"), Policy(store.db())
    if not any(_may_be_decided(store, projects, policy, state) for state in queries.select(store.db(), waiting)):
        return []
    decided = []
    with store.writing():
        policy = Policy(store.db())
        for state in reversed(queries.select(store.db(), waiting)):
            if not _may_be_decided(store, projects, policy, state):
                continue
            inputs = state.inputs
            payload = OutcomePayload(checkpoint=state.id, choice=inputs["recommend"], seen=state.latest)
            if inputs.get("allow_secret"):
                payload["allow_secret"] = True
            try:
                store.append(store.draft(rows.DECIDE, payload, by=AUTOMATIC))
            except RefusedError:
                continue  # refused by the minimum version or the secret screen, so it keeps waiting
            decided.append(state.id)
    return [queries.by_prefix(store.db(), row_id) for row_id in decided]
