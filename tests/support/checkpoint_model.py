"""What docs/decisions.md promises, to someone who knows some events of test_sync_model.

Their actions are ask, decide (by a sweep), answer, change, undo and level.
"""


def about(events, key, *actions):
    return [event for event in events if event.action in actions and event.note == key]


def unseen(events):
    return [event for event in events if not any(event in other.knew for other in events)]


def level(events):
    return "careful" if any(event.choice == "careful" for event in unseen(about(events, 0, "level"))) else "standard"


def last_words(events, key):
    undone = [event.undoes for event in about(events, key, "undo")]
    return unseen([event for event in about(events, key, "answer", "change") if event not in undone])


def is_irreversible(events, key):
    return any(event.irreversible for event in about(events, key, "ask"))


def standing(events, key):
    if said := last_words(events, key):
        status = "changed" if any(event.action == "change" for event in said) else "answered"
    else:
        status, said = "decided", [event for event in about(events, key, "ask", "decide") if event.choice]
        if not said or is_irreversible(events, key):
            return "asked", None
    return (status, said[0].choice) if len({event.choice for event in said}) == 1 else ("disputed", None)


def standings(events):
    """The status and choice of each question, by its key."""
    return {event.note: standing(events, event.note) for event in events if event.action == "ask"}


def now_allowed(events):
    """The questions that a sweep must decide, each with what was recommended for it."""
    return {
        key: {event.recommend for event in about(events, key, "ask")}
        for key, (status, _) in standings(events).items()
        if status == "asked" and level(events) == "standard" and not is_irreversible(events, key)
    }
