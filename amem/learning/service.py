"""`memory.learning`"""

import builtins
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from amem.base import files
from amem.base.actor import PERSON, require_person
from amem.base.home import is_switched_off
from amem.base.when import dates
from amem.errors import AmemError, InputError, RefusedError, StorageError
from amem.knowledge.history import transcripts
from amem.knowledge.learned import marks, mode, used
from amem.knowledge.learned.mode import Mode
from amem.knowledge.learned.tables import LEARNING, LOOKED, LearningPayload
from amem.knowledge.notes import queries, versions
from amem.knowledge.notes.edit import NoteEditor
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import SERVED
from amem.knowledge.projects.service import Projects
from amem.learning import fading, run, undoing, waiting
from amem.learning.ledger import LearnedNote, Ledger
from amem.learning.model import asking, backlog
from amem.learning.run import LearnReport, Run
from amem.learning.undoing import UndoReport
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import answered

_PROBLEM = "learning-problem.json"


@dataclass
class LearningState:
    mode: Mode
    model: backlog.ModelState | None
    # Whether the user has made the choice, on any machine.
    chosen: bool
    # Over all projects: learned notes that sync, those that wait for review, and those that archived themselves.
    notes: int
    candidates: int
    archived: int
    # Notes and candidates that were learned since the user looked.
    new: int
    # The candidates, learned or from agents, that `--auto` would have stored as notes.
    acceptable: list[str]
    # Why the last pass in the background failed, if it did.
    problem: str | None
    # Answers to a host's question tool that are on this machine only.
    unsent_answers: int


class Learning(Capability):
    """It is off until the user turns it on. The choice syncs."""

    def __init__(self, store: Store, projects: Projects, judge: asking.Judge) -> None:
        super().__init__(store)
        self._projects = projects
        self._judge = judge

    @operation
    def state(self) -> LearningState:
        store, db = self._store, self._store.db()
        learned = self._ledger().distinct((*SERVED, "archived"))
        statuses = Counter(note.status for note in learned)
        return LearningState(
            mode=mode.current(db),
            model=backlog.state(store),
            chosen=bool(mode.choices(db)),
            notes=statuses["active"] + statuses["disputed"],
            candidates=statuses["unreviewed"],
            archived=statuses["archived"],
            new=sum(note.new and note.status != "archived" for note in learned),
            acceptable=self._acceptable(),
            problem=files.read_cache(store.home.path(_PROBLEM)).get("problem"),
            unsent_answers=len(answered.unsent(db)),
        )

    def _ledger(self) -> Ledger:
        return Ledger(self._store.db(), self._store.now())

    def _acceptable(self) -> builtins.list[str]:
        db, now = self._store.db(), self._store.now()
        return [
            stored.id
            for stored in queries.select(db, queries.NoteWhere().unreviewed().without_preferences(), now)
            if ("learned" in stored.payload or "origin" not in stored.payload)
            and all(old.payload["kind"] != "preference" for old in versions.to_replace(db, stored, now))
        ]

    @operation
    def list(self, *, since: str | None = None, new: bool = False, all: bool = False) -> builtins.list[LearnedNote]:
        """What was learned in every project, the latest first. `all` adds what is archived or was turned down."""
        statuses = (*SERVED, "archived", "forgotten", "rejected") if all else SERVED
        found = self._ledger().distinct(statuses, 0 if since is None else dates.parse(since, self._store.now()))
        return [note for note in found if note.new or not new]

    @operation
    def mark_looked(self, ids: Sequence[str]) -> None:
        """Take these full ids off the list of what is new. An agent's look does not count."""
        if self._store.actor == PERSON:
            marks.add(self._store, LOOKED, {stored.id for stored in self._ledger().notes()}.intersection(ids))

    @operation
    def keep(self, id: str) -> Note:
        """Vouch for a learned note, which is then neither undone nor archived unasked. A candidate is accepted."""
        store = self._store
        require_person(store.actor, "keep a learned note")
        editor = NoteEditor(store, self._projects)
        if versions.current(store.db(), id, store.now()).is_candidate:
            return editor.accept(id, {})
        fading.mark_used(store, [stored := editor.editable(id)], by=PERSON)
        return stored.note()

    @operation
    def send_answers(self) -> int:
        """Let the answers that were kept without `auto` sync. Returns how many there were."""
        require_person(self._store.actor, "send learned answers to other machines")
        return answered.send(self._store)

    @operation
    def undo(self, since: str, *, dry_run: bool = False) -> UndoReport:
        """Take back what amem has learned since then, whenever it was said. It is not learned again."""
        return undoing.undo(self._store, dates.parse(since, self._store.now()), dry_run=dry_run)

    @operation
    def redo(self) -> UndoReport:
        """Bring back what the last `undo` took."""
        return undoing.redo(self._store)

    def _choose(self, wanted: Mode) -> LearningState:
        store = self._store
        require_person(store.actor, "turn learning on or off")
        with store.writing():
            earlier = mode.choices(store.db())
            if {(row["payload"]["mode"], "declined" in row["payload"]) for row in earlier} != {(wanted, False)}:
                choice = LearningPayload(mode=wanted, seen=[row["id"] for row in earlier])
                store.append(store.draft(LEARNING, choice, after=max((row["clock"] for row in earlier), default=0)))
                store.changed(everywhere=True)
        return self.state()

    @operation
    def on(self, *, auto: bool = False) -> LearningState:
        """What is learned is a candidate or, with `auto`, a note. A preference is always a candidate."""
        return self._choose("auto" if auto else "on")

    @operation
    def off(self) -> LearningState:
        return self._choose("off")

    @operation
    def decline(self) -> LearningState:
        """Record a no to `setup`'s question. Unlike `off`, it yields to a choice that another machine has made."""
        require_person(self._store.actor, "turn learning on or off")
        self._store.append(self._store.draft(LEARNING, LearningPayload(mode="off", declined=True)))
        return self.state()

    @operation
    def learn_from(
        self, path: str | os.PathLike[str], *, progress: Callable[[float], None] = lambda _: None
    ) -> LearnReport:
        """Learn from a past transcript, or from all those below a folder."""
        if mode.current(self._store.db()) == "off":
            raise RefusedError("learning_off", "amem does not learn until you turn that on.", "Run `amem learn on`.")
        path = os.path.realpath(os.path.join(self._projects.cwd, os.path.expanduser(path)))
        if not os.path.exists(path):
            raise transcripts.unreadable(path, "it is not a file or a folder")
        if not transcripts.is_transcript(path):
            raise InputError(
                "not_a_transcript",
                f"{path} holds no transcript of Claude Code, Codex or Gemini CLI.",
                "Give a file or folder under ~/.claude/projects or ~/.codex/sessions.",
            )
        files = [*filter(os.path.isfile, transcripts.files_under(path))] if os.path.isdir(path) else [path]
        report = run.learn(past := Run(self._store, is_live=False), files, progress)
        asking.ask_all(past, self._judge)
        fading.settle_uses(self._store)
        if past.unknown_folders and any(note.scope == "shared" for note in report.notes):
            report.problems.append(
                f"Some sessions ran in folders that are not on this machine, such as {min(past.unknown_folders)}, so "
                "their notes are shared by all projects. To place one: amem note move ID --project NAME"
            )
        return report

    @operation
    def ask_model(self) -> bool:
        """Ask `learn.model` about the next finished session. False if there is no more to do for now."""
        return asking.ask_next(Run(self._store, is_live=True), self._judge)

    @operation
    def remember(self, words: str, *, session: str = "") -> tuple[Note, bool]:
        """Store the user's own words, as a preference if they read as a rule. Also returns whether the note is new."""
        from amem.learning.remember import store_words

        return store_words(self._store, self._projects, words, session)

    @operation
    def learn_waiting(self) -> set[str]:
        """Learn from the sessions whose hooks have asked for it. Returns the checkouts that have a new recap."""
        checkouts: set[str] = set()
        for transcript, has_ended, turn in waiting.drain(self._store.home):
            if mode.current(self._store.db()) != "off" and not is_switched_off(self._store.env):
                live = Run(self._store, is_live=True, turn=transcripts.parse_record(turn))
                self._learn_unattended(live, transcript, has_ended=has_ended)
                checkouts |= live.checkouts
        fading.settle_uses(self._store)
        return checkouts

    def _learn_unattended(self, live: Run, transcript: str, *, has_ended: bool) -> None:
        """A transcript that trips a learner must not block all the others for good. `state` tells of it."""
        record = self._store.home.path(_PROBLEM)
        try:
            run.learn(live, [transcript], has_ended=has_ended)
        except (StorageError, OSError, sqlite3.Error):  # the home's trouble, so the transcript stays in the queue
            raise
        except Exception as error:
            # Only amem's own messages, since any other may quote the transcript.
            what = error.message if isinstance(error, AmemError) else type(error).__name__
            files.write_json(record, {"problem": f"{transcript}: {what}"})
        else:
            files.remove(record)

    @operation
    def catch_up(self) -> None:
        """Do now what the background job has yet to, so that the last sync of a container carries it."""
        home = self._store.home
        if is_switched_off(self._store.env) or (waiting.is_empty(home) and not used.recorded(home)):
            return
        with suppress(AmemError):  # the job may be at the same transcript, which adds nothing twice
            self.learn_waiting()
