"""Defining profiles, and switching between them."""

from math import inf

from amem.base.privacy.display import one_line
from amem.base.privacy.screen import drop_private
from amem.base.when.hours import MINUTES_A_DAY, read_range, written
from amem.errors import InputError, invalid
from amem.knowledge.profiles import EVERYDAY, sessions
from amem.knowledge.profiles.sessions import FocusSession, key_of
from amem.knowledge.profiles.tables import PROFILE, SWITCH, ProfilePayload, SwitchPayload
from amem.storage.store import Store


def text(what: str, typed: str, most: int) -> str:
    tidied = one_line(drop_private(typed))
    if len(tidied) > most:
        raise InputError("too_large", f"{what} is limited to {most} characters.", "Shorten it.")
    return tidied


def name(typed: str) -> str:
    tidied = text("A profile's name", typed, 60)
    if not tidied:
        raise invalid("A profile needs a name.", "Give one such as Coding.")
    if key_of(tidied) == EVERYDAY:
        problem = f"{EVERYDAY} is the default profile, and cannot be changed or removed."
        raise invalid(problem, "Name a profile of your own, such as Coding.")
    return tidied


def hours(typed: str) -> str:
    """Normalize daily hours to HH:MM-HH:MM. An end before the start is on the next day."""
    if found := read_range(typed):
        start, end = found
        # "9-5" is far more likely to mean office hours than twenty of them.
        is_office = end.minutes < start.minutes <= 12 * 60 and not (end.has_minutes or end.has_half)
        first, last = start.minutes % MINUTES_A_DAY, end.minutes % MINUTES_A_DAY
        if first != last and not is_office and (start.has_half or not end.has_half):
            return written(first, last)
    raise invalid(f"{typed[:40]!r} is not a range of hours.", "Write it like 09:00-12:00, or 22:00-01:00.")


def define(store: Store, payload: ProfilePayload) -> None:
    store.draft(PROFILE, payload)  # a refusal must not make the home
    with store.writing():
        earlier = sessions.current_definition_rows(store.db())
        payload["seen"] = [row["id"] for row in earlier if key_of(row["payload"]["name"]) == key_of(payload["name"])]
        store.append(store.draft(PROFILE, payload))
    store.changed(everywhere=True)


def switch(store: Store, session: FocusSession | None) -> None:
    payload = SwitchPayload(since=session.since if session else store.now())
    if session:
        payload.update({"profile": session.profile.key, "extended": session.extended})
    if session and session.until < inf:
        payload["until"] = session.until
    store.append(store.draft(SWITCH, payload))
    store.changed(everywhere=True)


def end_if_removed(store: Store) -> None:
    """End the session of a profile that another machine removed, so that it does not resume if added again."""
    last, _ = sessions.latest_switch(store.db())
    if "profile" in last and last["profile"] not in sessions.all_profiles(store.db()):
        switch(store, FocusSession(sessions.Definition(last["profile"]), last["since"], until=last["since"]))
