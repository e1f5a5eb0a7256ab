"""A prompt that starts with "remember:". The user must always hear whether it was stored."""

from amem.base.actor import PERSON
from amem.base.home import Home
from amem.base.privacy.display import SHORT_ID
from amem.errors import AmemError, BacklogError
from amem.hooks.cold import with_memory
from amem.hooks.host import Event
from amem.hooks.session import Session
from amem.memory import Memory
from amem.work.decisions.related import Related
from amem.work.decisions.related_lines import describe, way_to_replace

# The user asked for this, so it may take longer than a reminder. Hosts stop the prompt hook at five seconds.
_DEADLINE_SECONDS = 3.5
_TIMED_OUT = "Not confirmed in time, since the home is busy. Send it again: it is never stored twice."


def _not_stored(reason: str) -> tuple[str, str]:
    return f'amem: the user\'s "remember:" failed, and they were told this. {reason}', f"amem: {reason}"


def _conflict(other: Related, short_id: str) -> str:
    return f"{describe(other)} {way_to_replace(other, short_id)}"


def respond(home: Home, event: Event, words: str) -> tuple[str, str]:
    """What to tell the model, and what to tell the user."""

    def store(memory: Memory) -> tuple[str, str, str]:
        note, is_new = memory.learning.remember(words, session=event.session)
        short_id, kind = note.id[:SHORT_ID], "preference" if note.kind == "preference" else "note"
        place = memory.projects.shown_name(note.project) if note.project else "all projects"
        told = f"{'Remembered' if is_new else 'Already remembered'} as {kind} {short_id}"
        told += f", for {place}. To take it back: amem forget {short_id}"
        conflicts = [_conflict(each, short_id) for each in memory.recall.related(note) if each.conflicts]
        return short_id, kind, "\n".join(filter(None, [told, *conflicts, memory.recall.fit_warning(note)]))

    try:
        short_id, kind, told = with_memory(home, event.cwd, store, actor=PERSON, seconds=_DEADLINE_SECONDS)
    except BacklogError:
        return _not_stored(_TIMED_OUT)
    except AmemError as error:
        hint = error.hint.replace("pass --allow-secret", "use `amem note add --allow-secret`")
        return _not_stored(f"Not remembered. {error.message} {hint}")
    Session(home, event).remember([short_id])
    return (
        f"amem has stored this message as the user's {kind} {short_id}, so it needs no storing again.",
        f"amem: {told}",
    )
