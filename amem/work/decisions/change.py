"""Changing the choice of a question: previewing what that takes back, applying it, and undoing it.

A change takes back the notes, tasks and questions that followed from the old choice, and adds tasks to revert or check
commits. Git is only ever read.
"""

import json
import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from amem.base import times
from amem.base.actor import AUTOMATIC, PERSON
from amem.base.git import command
from amem.base.privacy.display import clip, count
from amem.errors import RefusedError
from amem.knowledge.notes import chains
from amem.knowledge.notes import queries as note_queries
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.versions import CURRENT, project_family
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import Where, spaces_holding
from amem.storage.store import Store
from amem.work.decisions import queries, risks, rows
from amem.work.decisions.fold import State
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.rows import ChangePayload, NewTask, UndoPayload
from amem.work.decisions.vocabulary import PREFIX, UNDO_SECONDS, shown_id
from amem.work.tasks.board import followers_of
from amem.work.tasks.rows import label

_MAX_COMMITS = 50


@dataclass
class Commit:
    id: str
    subject: str
    # `revert`: recorded as following from the question. `check`: made since, in the files that it is about.
    action: Literal["revert", "check"]


def _log(root: str, env: Mapping[str, str], *arguments: str) -> dict[str, str]:
    options = ("--literal-pathspecs", "log", "--no-show-signature", "--no-merges", f"-{_MAX_COMMITS}", "--format=%H %s")
    lines = (command.ask(root, env, *options, *arguments) or "").split("\n")
    return {commit: subject for commit, _, subject in (line.partition(" ") for line in lines if line)}


def touched_commits(root: str, env: Mapping[str, str], states: Sequence[State], refs: Sequence[str]) -> list[Commit]:
    """The commits to revert or check.

    `states` are the question and its followers, and `refs` come from their notes and tasks.
    """
    named = [f"--grep={PREFIX}{ask_id[:8]}" for state in states for ask_id in state.ask_ids]
    reverts = _log(root, env, "--branches", "HEAD", "--fixed-strings", "--regexp-ignore-case", *named, "--")
    for ref in sorted({ref for ref in refs if re.fullmatch("[0-9a-f]{7,64}", ref)})[:_MAX_COMMITS]:
        reverts |= _log(root, env, "--no-walk", ref, "--")
    inputs, asked_at = states[0].inputs, states[0].asks[0]["at"]
    start = inputs.get("commit", "")
    is_here = re.fullmatch("[0-9a-f]{40,64}", start) and command.ask(root, env, "cat-file", "-t", start) == "commit"
    since = [f"{start}..HEAD"] if is_here else [f"--since={asked_at}", "HEAD"]
    paths = [path for path in inputs.get("paths", []) if path.isprintable() and not path.startswith(("/", ".."))]
    checks = _log(root, env, *since, "--", *paths)
    return [
        *(Commit(commit, subject, "revert") for commit, subject in reverts.items()),
        *(Commit(commit, subject, "check") for commit, subject in checks.items() if commit not in reverts),
    ]


# A preview's id starts with a digest of the question's own state, which competing previews share.
_STATE_DIGITS = 6
# A candidate that followed is rejected, or review would later accept it on the old premise.
_STANDING = (*CURRENT, "unreviewed")


@dataclass
class FollowingTask:
    id: str
    title: str
    status: str
    holder: str | None


@dataclass
class Change:
    """What a change of direction would do or, once `applied`, did."""

    preview: str
    applied: bool
    checkpoint: Checkpoint
    choice: str
    say: str | None
    notes: list[Note]
    tasks: list[FollowingTask]
    checkpoints: list[Checkpoint]
    commits: list[Commit]
    # The agents whose work followed from it.
    replan: list[str]
    # The directions that hold afterwards, and those that go with the old choice.
    directions: list[str] = field(default_factory=list)
    withdrawn_directions: list[str] = field(default_factory=list)


def _digest(facts: object, digits: int) -> str:
    return sha256(json.dumps(facts).encode()).hexdigest()[:digits]


def _with_followers(db: sqlite3.Connection, root: State) -> list[State]:
    states = [root]
    for state in states:
        known = {other.id for other in states}
        states += [s for s in queries.asked(db, Where().among("because", state.ask_ids)) if s.id not in known]
    return states


class Plan:
    def __init__(self, store: Store, projects: Projects, state: State, choice: str, say: str | None) -> None:
        self._store = store
        self._state = state
        self._choice = choice
        self._say = say
        db, now = store.db(), store.now()
        # More direction on the same choice undoes nothing.
        states = [] if choice == state.choice else _with_followers(db, state)
        causes = [ask_id for each in states for ask_id in each.ask_ids]
        # A follower waiting only on the policy is reopened too, or a sweep would decide it on the old premise.
        self._reopened = [each for each in states[1:] if each.status != "asked" or each.waits_only_on_policy]
        # Forget every version of a note, or forgetting the last would make the one before it current.
        where = note_queries.NoteWhere().following_from(causes).stored_as((*_STANDING, "superseded"), by_index=False)
        self._versions = note_queries.select(db, where, now)
        self._tasks = followers_of(db, causes, now) if causes else []
        self._commits = self._find_commits(projects, states) if states else []
        self._workers = [row["by"] for each in states for row in each.asks]
        facts = [
            choice, say, [(each.id, each.latest) for each in self._reopened],
            [(stored.id, stored.status) for stored in self._versions],
            sorted((task.id, task.status, task.commit) for task in self._tasks),
            [(commit.id, commit.action) for commit in self._commits],
        ]  # fmt: skip
        self.preview = _digest([state.id, state.latest], _STATE_DIGITS) + _digest(facts, 10)

    def _find_commits(self, projects: Projects, states: list[State]) -> list[Commit]:
        repository, checkout, project = projects.repository, projects.checkout(), self._state.inputs.get("project")
        if not project:
            return []
        if not (repository and checkout and checkout.key in project_family(self._store.db(), project)):
            self._store.notify(
                f"This is not a checkout of {projects.shown_name(project)}, so its commits were not looked at."
            )
            return []
        refs = [*(stored.payload.get("ref") for stored in self._versions), *(task.commit for task in self._tasks)]
        return touched_commits(repository.root, self._store.env, states, [ref for ref in refs if ref])

    def risks(self) -> list[str]:
        return [] if self._choice == self._state.choice else risks.of_answer(self._state, self._choice)

    def describe(self, *, applied: bool) -> Change:
        workers = {*self._workers, *(s.row["by"] for s in self._versions), *(t.holder or PERSON for t in self._tasks)}
        state, added = self._state, [self._say] if self._say and self._say != self._choice else []
        kept = state.directions_for(self._choice)
        before = [each for row in state.standing for each in state.directions_for(row["payload"]["choice"])]
        return Change(
            preview=self.preview,
            applied=applied,
            checkpoint=queries.by_prefix(self._store.db(), self._state.id).checkpoint(),
            choice=self._choice,
            say=self._say,
            notes=[stored.note() for stored in self._versions if stored.status in _STANDING],
            tasks=[FollowingTask(label(t.id), t.title, t.status, t.holder) for t in self._tasks],
            checkpoints=[each.checkpoint() for each in self._reopened],
            commits=self._commits,
            replan=sorted(workers - {PERSON, AUTOMATIC}),
            directions=list(dict.fromkeys([*kept, *added])),
            withdrawn_directions=[each for each in dict.fromkeys(before) if each not in (*kept, *added)],
        )

    def _new_tasks(self) -> list[NewTask]:
        state, name = self._state, shown_id(self._state.id)
        titles = [f"Revert {c.id[:12]} after the change of {name}" for c in self._commits if c.action == "revert"]
        if checks := [commit.id[:12] for commit in self._commits if commit.action == "check"]:
            listed = clip(", ".join(checks), 300)
            titles.append(f"Check {count(len(checks), 'commit')} against the change of {name}: {listed}")
        tasks = [NewTask(id=_digest([self.preview, title], 32), title=title, because=state.id) for title in titles]
        for task in tasks if "project" in state.inputs else ():
            task["project"] = state.inputs["project"]
        return tasks

    def apply(self, *, allow_secret: bool) -> None:
        """Write the change as one synced row.

        Short-tier notes and those of other spaces get rows of their own, since this one cannot act on them.
        """
        store, db = self._store, self._store.db()
        spaces = spaces_holding(db, self._state.id)
        synced = [stored.id for stored in self._versions if not stored.is_local and stored.space in spaces]
        seen = [row_id for each in (self._state, *self._reopened) for row_id in each.outcome_ids]
        seen += [*chains.seen(db, synced, local=False), *(row_id for task in self._tasks for row_id in task.latest)]
        payload = ChangePayload(
            checkpoint=self._state.id,
            choice=self._choice,
            preview=self.preview,
            targets=synced,
            reopens=[each.id for each in self._reopened],
            cancels=[task.id for task in self._tasks],
            adds=self._new_tasks(),
            seen=sorted(set(seen)),
        )
        if self._say:
            payload["say"] = self._say
        if allow_secret:
            payload["allow_secret"] = True
        (change_id,) = store.append(store.draft(rows.CHANGE, payload))
        mark_apart(store, [stored.id for stored in self._versions if stored.id not in synced], change_id, forget=True)


def mark_apart(store: Store, ids: list[str], change_id: str, *, forget: bool) -> None:
    from amem.knowledge.notes import queries
    from amem.knowledge.notes.rows import FORGET, RESTORE, MarkPayload

    notes = queries.by_ids(store.db(), ids, store.now())
    for local in (False, True):
        if targets := [stored.id for stored in notes if stored.is_local == local]:
            payload = MarkPayload(targets=targets, seen=[change_id, *chains.seen(store.db(), targets, local=local)])
            store.append(store.draft(FORGET if forget else RESTORE, payload, local=local))


def refusal(state: State, preview: str) -> RefusedError:
    """Why a preview can no longer be applied."""
    name = shown_id(state.id)
    rivals = [row["payload"].get("preview", "") for row in state.changes]
    if any(rival[:_STATE_DIGITS] == preview[:_STATE_DIGITS] for rival in rivals):
        return RefusedError(
            "already_changed",
            f"{name} has been changed since that preview.",
            f"See `amem show {name}`, then preview again.",
        )
    return RefusedError(
        "stale_preview",
        f"That preview does not match this change of {name} as things stand now.",
        "Run the command without --apply, and apply the new preview with the same --choice and --say.",
    )


def undo(store: Store, state: State, preview: str | None) -> None:
    """Undo the change that was made from `preview`, or with None the last one."""
    name = shown_id(state.id)
    if not state.changes:
        raise RefusedError(
            "nothing_to_undo", f"{name} is {state.status}, with no change to undo.", f"See `amem show {name}`."
        )
    meant = [row for row in state.changes if preview in (None, row["payload"]["preview"])]
    if not meant:
        raise RefusedError(
            "already_changed",
            f"That is not the last change of {name}, so it was not undone.",
            f"See `amem show {name}`.",
        )
    change, db = meant[-1], store.db()
    if store.now() - times.seconds_of(change["at"]) > UNDO_SECONDS:
        raise RefusedError(
            "undo_expired",
            f"{name} was changed over {UNDO_SECONDS // 60} minutes ago, and agents may have acted on that.",
            f"Change it again with `amem change {name}`.",
        )
    done = change["payload"]
    seen = [change["id"], *state.latest, *chains.seen(db, done["targets"], local=False)]
    payload = UndoPayload(
        checkpoint=state.id,
        undoes=change["id"],
        targets=done["targets"],
        reopens=done["reopens"],
        seen=sorted(set(seen)),
    )
    apart = chains.marked_apart_after(db, change["id"])
    store.append(store.draft(rows.UNDO, payload))
    mark_apart(store, apart, change["id"], forget=False)
