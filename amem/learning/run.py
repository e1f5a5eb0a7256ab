"""One pass of learning over some transcripts. It may be repeated at any time, and then adds nothing."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from amem.errors import InputError
from amem.knowledge.history.transcripts import Record
from amem.knowledge.learned import mode
from amem.knowledge.notes.model import Note
from amem.knowledge.projects import checkouts
from amem.knowledge.projects.service import Projects
from amem.learning import lessons, reading, waiting
from amem.learning.answers import AnswerKeeper
from amem.learning.failures.learner import Failures
from amem.learning.lessons import Lesson
from amem.learning.model.backlog import ModelState
from amem.learning.model.learner import ModelLearner
from amem.learning.model.settings import MODEL
from amem.learning.recapping import Recapper
from amem.learning.session import IDLE_SECONDS, Answer, Prompt, Session, Step, Summary
from amem.storage.store import Store


@dataclass
class LearnReport:
    sessions: int = 0
    # Sessions in projects where amem is off.
    skipped: int = 0
    notes: list[Note] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # What still waits for `learn.model`, if that is set.
    model: ModelState | None = None
    # Answers to a host's question tool that were kept.
    answers: int = 0


class Run:
    """What a learner works with."""

    def __init__(self, store: Store, *, is_live: bool, turn: Record | None = None) -> None:
        self.store = store
        # False when the user asked to learn from past transcripts.
        self.is_live = is_live
        # What the stop hook was told of the last turn. See amem.hooks.session_end.
        self.turn = turn or {}
        # The roots of the checkouts whose briefs are out of date, although the log may not have changed.
        self.checkouts: set[str] = set()
        self.report = LearnReport()
        # Folders that are gone, and were never known as a checkout.
        self.unknown_folders: set[str] = set()
        self._projects: dict[str, Projects] = {}
        self._is_off: dict[str, bool] = {}

    def projects(self, cwd: str) -> Projects:
        if cwd not in self._projects:
            projects = Projects.of_transcript(self.store, cwd)
            if cwd and not os.path.isdir(cwd) and not projects.repository:
                if key := checkouts.key_once_at(self.store.home, cwd):
                    projects.visit(key)
                else:
                    self.unknown_folders.add(cwd)
            self._projects[cwd] = projects
        return self._projects[cwd]

    def is_off(self, cwd: str) -> bool:
        if cwd not in self._is_off:
            self._is_off[cwd] = self.projects(cwd).is_off()
        return self._is_off[cwd]

    def allowed(self, steps: Sequence[Step]) -> list[Step]:
        """A session may outlast a `learn off`, and only `learn from` reads what it did meanwhile."""
        pauses = mode.pauses(self.store.db(), self.store.now()) if self.is_live else []
        steps = self.outside_off_periods(steps)
        return [step for step in steps if not (self.is_off(step.cwd) or any(int(step.at) in each for each in pauses))]

    def outside_off_periods(self, steps: Sequence[Step]) -> list[Step]:
        """Without what was done while a project was off, and without the host's later summaries, which retell it."""
        periods = {cwd: self.projects(cwd).off_periods() for cwd in {step.cwd for step in steps}}
        kept, was_off = [], False
        for step in steps:
            # A session that began in a project is about it, wherever its shell goes.
            if any(step.at + step.fraction in periods[cwd] for cwd in (step.cwd, steps[0].cwd)):
                was_off = True
            elif not (was_off and isinstance(step, Summary)):
                kept.append(step)
        return kept

    def is_programs(self, transcript: str) -> bool:
        return os.path.exists(waiting.program_mark(self.store.home, transcript))

    def keep(self, session: Session, lesson: Lesson) -> Note | None:
        if not (stored := lessons.keep(self.store, session, lesson)):
            return None
        self.report.notes.append(stored.note())
        return self.report.notes[-1]


class Learner(Protocol):
    """Is given each session whole, oldest first. A live session comes again after each of its turns."""

    def read(self, session: Session) -> None: ...

    def finish(self) -> None: ...


def _learners(run: Run) -> list[Learner]:
    learners: list[Learner] = [Recapper(run), Failures(run), AnswerKeeper(run)]
    if run.store.settings_or_defaults(MODEL)[0][MODEL]:
        learners.append(ModelLearner(run.store, is_live=run.is_live))
    return learners


def read_session(run: Run, path: str, *, has_ended: bool) -> Session | None:
    try:
        session = reading.read(path)
    except InputError as error:
        run.report.problems.append(error.message)
        return None
    if run.is_programs(path):
        session.steps = [step for step in session.steps if not isinstance(step, Prompt | Answer)]
    had_steps = bool(session.steps)
    # A session that began where amem is off is about that project, wherever its shell goes.
    is_off = had_steps and run.is_off(session.steps[0].cwd)
    session.steps = [] if is_off else run.allowed(session.steps)
    if not session.steps:
        run.report.skipped += had_steps
        return None
    projects = run.projects(session.steps[0].cwd)
    project, repository = projects.current(), projects.repository
    session.project, session.root = project.key if project else None, repository.root if repository else None
    session.has_ended = has_ended or run.store.now() - session.steps[-1].at > IDLE_SECONDS
    return session


def learn(
    run: Run, paths: Sequence[str], progress: Callable[[float], None] = lambda _: None, *, has_ended: bool = False
) -> LearnReport:
    learners = _learners(run)
    for done, path in enumerate(sorted(paths, key=reading.started)):
        progress(done / len(paths))
        if session := read_session(run, path, has_ended=has_ended):
            run.report.sessions += 1
            for learner in learners:
                learner.read(session)
    for learner in learners:
        learner.finish()
    progress(1)
    return run.report
