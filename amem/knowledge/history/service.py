"""`memory.history`: capturing transcripts and searching their turns."""

import os
from contextlib import suppress

from amem.base.home import is_switched_off
from amem.base.when import dates
from amem.errors import InputError, NotFoundError, RefusedError
from amem.knowledge.history import pending, queries
from amem.knowledge.history.model import HistoryReport, Turn
from amem.knowledge.history.settings import CAPTURE_TRANSCRIPTS
from amem.knowledge.history.tables import kept_since
from amem.knowledge.notes.filters import check_limit
from amem.knowledge.notes.queries import visible_from
from amem.knowledge.projects.service import Projects
from amem.knowledge.search import query_terms
from amem.storage.index.query import Where
from amem.storage.store import Capability, Store, operation

TURN_ON = f"amem config set {CAPTURE_TRANSCRIPTS.key} true"


class History(Capability):
    """The conversation history. Its turns stay on this machine, and are in no brief."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    @operation
    def is_on(self) -> bool:
        return self._store.settings[CAPTURE_TRANSCRIPTS]

    @operation
    def import_path(self, path: str | os.PathLike[str], *, dry_run: bool = False) -> HistoryReport:
        """Capture what is new in a transcript, or in all those below a folder."""
        from amem.knowledge.history import transcripts
        from amem.knowledge.history.capture import Capture

        if not self.is_on():
            raise RefusedError(
                "capture_off", "Transcripts are not captured until you turn that on.", f"Run `{TURN_ON}`."
            )
        path = os.path.realpath(os.path.join(self._projects.cwd, os.path.expanduser(path)))
        capture = Capture(self._store, dry_run=dry_run)
        if os.path.isdir(path):
            for file in filter(os.path.isfile, transcripts.files_under(path)):
                try:
                    if transcripts.has_transcript_format(file):
                        capture.file(file)
                except InputError as error:
                    if error.code == "bad_setting":
                        raise
                    capture.report.problems.append(error.message)
        elif not os.path.isfile(path):
            raise transcripts.unreadable(path, "it is not a file or a folder")
        elif transcripts.has_transcript_format(path):
            capture.file(path)
        else:
            raise InputError(
                "not_a_transcript",
                f"{path} is not a transcript of Claude Code, Codex or Gemini CLI.",
                "Give a file or folder under ~/.claude/projects, ~/.codex/sessions or ~/.gemini/tmp.",
            )
        for problem in capture.report.problems:
            self._store.notify(problem)
        return capture.report

    @operation
    def capture_pending(self) -> None:
        """Capture the transcripts of the sessions that have ended."""
        if is_switched_off(self._store.env):
            return
        for transcript in pending.drain(self._store.home):
            with suppress(InputError, RefusedError):  # gone, another host's, or no longer wanted
                self.import_path(transcript)

    @operation
    def search(
        self, query: str, *, limit: int = 10, since: str | None = None, all_projects: bool = False
    ) -> list[Turn]:
        """Search this project's turns and those said outside any project, best first. A limit of 0 gives all."""
        now, where = self._store.now(), Where()
        if not all_projects:
            where = visible_from(self._projects.keys_here())
        oldest = max(kept_since(now, self._store.settings), dates.parse(since, now) if since else 0)
        return queries.search(
            self._store.db(), query_terms.parse(query).terms, where.also("n.at >= ?", oldest), check_limit(limit)
        )

    @operation
    def get(self, id: str) -> Turn:
        if turn := queries.by_prefix(self._store.db(), id):
            return turn
        raise NotFoundError(
            "not_found",
            f"No single turn has an id that starts with {id[:40]!r}.",
            "Find it with `amem search --history`.",
        )
