"""`memory.learning`"""

import os
from collections.abc import Callable
from dataclasses import dataclass

from amem.base.actor import require_person
from amem.base.home import is_switched_off
from amem.errors import InputError, RefusedError
from amem.knowledge.history import transcripts
from amem.knowledge.learned import mode
from amem.knowledge.learned.mode import Mode
from amem.knowledge.learned.tables import LEARNING, LearningPayload
from amem.knowledge.notes.model import Note
from amem.knowledge.projects.service import Projects
from amem.learning import run, waiting
from amem.learning.model import asking, backlog
from amem.learning.run import LearnReport, Run
from amem.storage.store import Capability, Store, operation


@dataclass
class LearningState:
    mode: Mode
    model: backlog.ModelState | None


class Learning(Capability):
    """It is off until the user turns it on. The choice syncs."""

    def __init__(self, store: Store, projects: Projects, judge: asking.Judge) -> None:
        super().__init__(store)
        self._projects = projects
        self._judge = judge

    @operation
    def state(self) -> LearningState:
        return LearningState(mode.current(self._store.db()), backlog.state(self._store))

    def _choose(self, wanted: Mode) -> LearningState:
        store = self._store
        require_person(store.actor, "turn learning on or off")
        with store.writing():
            earlier = mode.choices(store.db())
            if {row["payload"]["mode"] for row in earlier} != {wanted}:
                store.append(store.draft(LEARNING, LearningPayload(mode=wanted, seen=[row["id"] for row in earlier])))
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
                f"{path} holds no transcript of Claude Code or Codex.",
                "Give a file or folder under ~/.claude/projects or ~/.codex/sessions.",
            )
        files = [*filter(os.path.isfile, transcripts.files_under(path))] if os.path.isdir(path) else [path]
        report = run.learn(past := Run(self._store, is_live=False), files, progress)
        asking.ask_all(past, self._judge)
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
                run.learn(live, [transcript], has_ended=has_ended)
                checkouts |= live.checkouts
        return checkouts
