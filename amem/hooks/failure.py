"""`amem hook failure`. Some hosts run it after every command, so nothing is loaded until one has failed."""

from __future__ import annotations

import time

from amem.hooks.outcome import failed_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.recall.brief.cache import SessionStart

# Marks the notes that have answered a failure. One that the brief listed long ago is still news at that moment.
_ANSWERED = "failure:"


def _answer(home: Home, event: Event, signatures: list[str]) -> str:
    from functools import partial

    from amem.base.git.repository import Repository
    from amem.hooks import lookup
    from amem.hooks.session import Session
    from amem.knowledge.learned import used
    from amem.recall import reminders

    session, now = Session(home, event), time.time()
    answered = {word.removeprefix(_ANSWERED) for word in session.shown() if word.startswith(_ANSWERED)}
    find = partial(reminders.at_failure, signatures=signatures)

    def audience(start: SessionStart) -> reminders.Audience:
        return reminders.Audience(start.keys, answered, now)

    start, reminder = lookup.remind(home, event.cwd, Repository.find(event.cwd), now, find, audience)
    event.is_failure = not start.off
    session.remember([*reminder.shown, *(_ANSWERED + short_id for short_id in reminder.shown)])
    for short_id in reminder.shown:
        used.record(home, short_id)
    return reminder.text


def respond(home: Home, event: Event) -> tuple[str, str]:
    if not (output := failed_output(event)):
        return "", ""
    from amem.learning.failures.signature import errors_in

    signatures = [error.signature for error in errors_in(output)]
    return _answer(home, event, signatures) if signatures else "", ""
