"""`amem hook failure`. Some hosts run it after every command, so nothing is loaded until one has failed."""

from __future__ import annotations

import time

from amem.hooks.outcome import failed_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.memory import Memory
    from amem.recall.brief.cache import SessionStart
    from amem.recall.reminders import Reminder

# Marks the notes that have answered a failure. One that the brief listed long ago is still news at that moment.
_ANSWERED = "failure:"


def _answer(home: Home, event: Event, signatures: list[str]) -> str:
    from functools import partial

    from amem.base.git.repository import Repository
    from amem.hooks.session import Session
    from amem.knowledge.learned import used
    from amem.recall import reminders
    from amem.recall.brief import cache
    from amem.storage.log import listing

    session, now, log_stamp = Session(home, event), time.time(), listing.current_stamp(home)
    answered = {word.removeprefix(_ANSWERED) for word in session.shown() if word.startswith(_ANSWERED)}
    find = partial(reminders.at_failure, signatures=signatures)

    def catch_up(memory: Memory) -> Reminder:
        start = memory.recall.session_start()
        return reminders.Reminder() if start.off else memory.recall.remind(find, audience(start))

    def audience(start: SessionStart) -> reminders.Audience:
        return reminders.Audience(start.keys, answered, now)

    start = cache.current(home, Repository.find(event.cwd), log_stamp, now)
    if start and start.off:
        return ""
    reminder = reminders.from_current_index(home, log_stamp, find, audience(start)) if start else None
    if reminder is None:
        from amem.hooks.cold import with_memory

        reminder = with_memory(home, event.cwd, catch_up)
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
