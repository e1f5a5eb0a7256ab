"""Storing a lesson as a learner would, without a transcript."""

import time

from amem.learning import lessons
from amem.learning.session import Prompt, Session
from tests.support.world import DAY

PROJECT = "example.com/you/app"
TEXT = "The integration tests need Redis on port 6380"
QUOTE = "you have to start redis on 6380 first"


def teach(machine, text=TEXT, *, kind="finding", identity="1", session="first", days_ago=0, project=PROJECT, **fields):
    """The note or the candidate, or None if it is not new."""
    step = Prompt(f"{session} {identity}", int(time.time() - days_ago * DAY), str(machine.cwd), "main", QUOTE)
    lesson = lessons.Lesson("model", identity, kind, text, QUOTE, [step], **fields)
    with machine.open() as memory:
        store, whole = memory._store, Session(session, "claude", "", [step], project=project)
        stored = store.operate(lambda: lessons.keep(store, whole, lesson))
        return stored and stored.note()
