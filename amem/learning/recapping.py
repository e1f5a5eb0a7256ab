"""The learner that keeps where each session stopped, for each branch that it worked on."""

import os
from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING

from amem.base.privacy.screen import drop_private
from amem.knowledge.handoffs import recaps
from amem.knowledge.handoffs.marks import session_mark
from amem.knowledge.handoffs.recaps import Recap
from amem.knowledge.history.injected import strip_injected
from amem.knowledge.history.prompts import typed
from amem.knowledge.history.transcripts import origin_of, string
from amem.knowledge.projects.paths import anchor
from amem.learning import recap_text
from amem.learning.session import Edit, Plan, Prompt, Reply, Session, Step, Summary
from amem.storage import purge

if TYPE_CHECKING:
    from amem.learning.run import Run

_NEW_BRANCH = {"checkout": {"-b", "-B"}, "switch": {"-c", "-C", "--create"}, "branch": {"-m", "-M"}}
_ASKED_CHARACTERS = 400


def _turns(steps: Sequence[Step]) -> list[list[Step]]:
    turns: list[list[Step]] = []
    for step in steps:
        if isinstance(step, Prompt | Plan) or not turns:
            turns.append([])
        turns[-1].append(step)
    return turns


def _makes_branch(step: Step) -> bool:
    return any(_NEW_BRANCH.get(words[0], set()).intersection(words) for words in recap_text.git_calls(step))


def _by_branch(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """A turn belongs to the branch that it ended on. A new branch takes along the turns since the last commit."""
    turns_on: dict[str, list[list[Step]]] = {}
    before = ""
    for turn in _turns(steps):
        # A detached HEAD in mid-session is as a rule a rebase, whose work is still the branch's.
        branch = before if turn[-1].branch == "HEAD" else turn[-1].branch
        moved, left = [turn], turns_on.get(before, [])
        if branch != before and any(map(_makes_branch, turn)):
            while left and not any(map(recap_text.commits, left[-1])):
                moved.insert(0, left.pop())
        turns_on[branch] = turns_on.pop(branch, []) + moved  # the last one worked on comes last
        before = branch
    return {branch: [step for turn in turns for step in turn] for branch, turns in turns_on.items() if turns}


class Recapper:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._store = run.store
        self._has_read = False

    def _redact(self, text: str) -> str:
        return self._store.screen.redact(drop_private(text, unclosed_runs_to_end=True))

    def _edited(self, session: Session, steps: Sequence[Step]) -> list[str]:
        """From the root of the checkout, which may be a worktree. Plans and scratch files outside it are left out."""
        paths = []
        for edit in (step for step in steps if isinstance(step, Edit)):
            repository = self._run.projects(edit.cwd).repository
            path = anchor(edit.path, edit.cwd, repository.root if repository else session.root)
            paths += [] if os.path.isabs(path) or path.startswith(("../", "~")) else [path]
        return paths

    def _since_purge(self, steps: Sequence[Step]) -> list[Step]:
        """What came before the last purge may hold its text, and so may a later summary of that."""
        purged_at = purge.last_time(self._store.db())
        later = [step for step in steps if step.at > purged_at]
        return later if len(later) == len(steps) else [step for step in later if not isinstance(step, Summary)]

    def _recap(self, session: Session, branch: str, steps: Sequence[Step], first_asked: str = "") -> Recap | None:
        asked = recap_text.requests(steps, self._redact, first_asked)
        paths = self._edited(session, steps)
        has_work = bool(paths) or any(map(recap_text.commits, steps))
        if not (asked or has_work or isinstance(steps[0], Summary)) or (
            len(steps) == 1 and isinstance(steps[0], Prompt)
        ):
            return None
        text = recap_text.compose(steps, asked, paths, self._redact)
        if self._store.screen.secret_kind({"text": text, "branch": branch}):
            return None
        return Recap(
            id=session_mark(session.id) + sha256(f"{session.id} {branch}".encode(errors="replace")).hexdigest()[:24],
            session=session.id, project=session.project or "", branch=branch, host=session.host, text=text,
            asked="".join(asked[:1])[:_ASKED_CHARACTERS], has_work=has_work, started=float(steps[0].at),
            at=float(min(steps[-1].at, self._store.now())), last_step=origin_of(steps[-1].identity),
        )  # fmt: skip

    def _save(self, session: Session, fresh: Sequence[Recap]) -> None:
        """They replace the session's earlier ones, and those of a session that it was resumed or forked from."""
        store, project = self._store, session.project or ""
        covered = {origin_of(step.identity) for step in session.steps}
        with store.writing():
            earlier = recaps.load(store.home, store.db(), project)
            if any((recap.session, recap.last_step) == (session.id, fresh[-1].last_step) for recap in earlier):
                return
            others = [recap for recap in earlier if recap.session != session.id and recap.last_step not in covered]
            recaps.save(store.home, store.db(), project, [*others, *fresh], store.now())
        self._run.checkouts.update(filter(None, [session.root]))

    def _with_last_words(self, steps: list[Step]) -> list[Step]:
        """A host may run its stop hook before it has written the reply that it gave to the hook."""
        said, last = strip_injected(string(self._run.turn, "reply")), steps[-1]
        if not said or (isinstance(last, Reply) and last.text in said):
            return steps
        return [*steps, Reply(f"{last.identity} reply", last.at, last.cwd, last.branch, said)]

    def read(self, session: Session) -> None:
        self._has_read, run, now = True, self._run, self._store.now()
        is_old = not run.is_live and session.steps[-1].at + recaps.SHOWN_SECONDS < now
        if (
            is_old
            or not session.project
            or run.is_programs(session.transcript)
            or not (steps := self._since_purge(session.steps))
        ):
            return
        *earlier, (branch, last) = _by_branch(self._with_last_words(steps)).items()
        # Codex names only the branch that it started on.
        if run.is_live and (session.host == "codex" or not branch) and run.projects(last[-1].cwd).repository:
            branch = run.projects(last[-1].cwd).branch()
        fresh = [recap for name, own in earlier if name != branch and (recap := self._recap(session, name, own))]
        if recap := self._recap(session, branch, last):
            # The file's time is finer than its lines', which matters beside a handoff of the same second.
            fresh.append(recap._replace(at=min(os.path.getmtime(session.transcript), now)) if run.is_live else recap)
        if fresh:
            self._save(session, fresh)

    def finish(self) -> None:
        """Where the transcript could not be read, as Cursor's cannot, the stop hook's own fields have to do."""
        run, store = self._run, self._store
        session_id, cwd, reply = (string(run.turn, field) for field in ("session", "cwd", "reply"))
        prompt = typed(string(run.turn, "prompt"))
        if self._has_read or not (session_id and prompt and reply) or run.is_off(cwd):
            return
        projects, now = run.projects(cwd), store.now()
        if not ((project := projects.current()) and projects.repository):
            return
        place = (f"{session_id} {prompt} {reply}", int(now), cwd, projects.branch())
        steps: list[Step] = [Prompt(*place, prompt), Reply(*place, reply)]
        session = Session(
            session_id, string(run.turn, "host"), "", steps, project=project.key, root=projects.repository.root
        )
        before = next((r for r in recaps.load(store.home, store.db(), project.key) if r.session == session_id), None)
        if recap := self._recap(session, projects.branch(), steps, before.asked if before else ""):
            self._save(session, [recap._replace(at=float(now), started=(before or recap).started)])
