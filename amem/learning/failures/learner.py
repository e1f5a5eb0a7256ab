"""Keeping a note when an error that was overcome is seen in a second session."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from amem.base import times
from amem.errors import InputError
from amem.knowledge.learned import used
from amem.knowledge.notes import signatures, versions
from amem.learning import reading
from amem.learning.failures import sightings
from amem.learning.failures.fixes import Failure, Fix, failures_in
from amem.learning.failures.sightings import Sighting
from amem.learning.failures.wording import note_text
from amem.learning.lessons import Lesson
from amem.learning.session import Session

if TYPE_CHECKING:
    from amem.learning.run import Run


class Failures:
    def __init__(self, run: "Run") -> None:
        self._run = run

    def read(self, session: Session) -> None:
        store = self._run.store
        by_signature: dict[str, list[Failure]] = {}
        for failure in failures_in(session.steps):
            by_signature.setdefault(failure.error.signature, []).append(failure)
        # Commands that have their note. Errors that point at no code are mostly one trouble in several lines.
        noted: set[str] = set()
        for signature, failures in by_signature.items():
            commands = [failure.command for failure in failures]
            was_overcome = any(failure.fix for failure in failures)
            earlier = sightings.record(store.home, session, signature, commands, store.now(), was_overcome=was_overcome)
            unnoted = [each for each in failures if each.error.file or each.command.identity not in noted]
            if earlier and unnoted and self._note(session, unnoted, earlier):
                noted.update(command.identity for command in commands)

    def finish(self) -> None:
        pass

    def _overcome_in(self, earlier: list[Sighting], signature: str) -> Iterator[tuple[Session, Failure]]:
        for transcript in filter(None, (sighting["transcript"] for sighting in reversed(earlier))):
            with suppress(InputError):  # hosts delete old transcripts
                session = reading.read(transcript)
                steps = self._run.allowed(session.steps)
                yield from ((session, each) for each in failures_in(steps) if each.error.signature == signature)

    def _note(self, session: Session, failures: list[Failure], earlier: list[Sighting]) -> bool:
        """Whether the error has a note now, or had one that the user turned down."""
        store, signature = self._run.store, failures[0].error.signature
        family = versions.project_family(store.db(), session.project)
        if known := signatures.ever_noted(store.db(), signature, family, store.now()):
            # The two sessions that taught it are no repeat of it, however often they are read.
            source, at = known[0].payload["learned"], times.stamp(failures[0].command.at)
            since = source["at"] if len(earlier) > 1 else source.get("stored", source["at"])
            if source["session"] != session.id and at > since:
                used.record(store.home, known[-1].id)
            return True
        seen = [*((session, failure) for failure in reversed(failures)), *self._overcome_in(earlier, signature)]
        overcome = [(source, failure, failure.fix) for source, failure in seen if failure.fix]
        if not overcome:
            return False
        source, failure, fix = max(overcome, key=lambda each: each[2].worth)
        source.project, source.root = session.project, session.root
        self._run.keep(source, self._lesson(source, failure, fix))
        return True

    def _lesson(self, session: Session, failure: Failure, fix: Fix) -> Lesson:
        return Lesson(
            how="failure",
            identity=failure.error.signature,
            kind="fail",
            text=note_text(failure, fix, session.root, self._run.store.screen.redact),
            quote=failure.command.line,
            steps=[failure.command, *([fix.explanation.reply] if fix.explanation else [])],
            tags=[signatures.WORKAROUND] if fix.is_changed and not (fix.edits or fix.remedies) else [],
            signature=failure.error.signature,
        )
