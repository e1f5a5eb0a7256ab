"""The rows about questions and autonomy."""

from typing import Literal, NotRequired, TypedDict

from amem.storage.log.rowtypes import RowType
from amem.work.decisions.vocabulary import SINCE


class AskPayload(TypedDict):
    """A question, with the inputs from which the policy decides it or makes it wait, now and at any later sweep."""

    question: str
    options: list[str]
    classes: list[str]
    holds: list[str]
    recommend: NotRequired[str]
    why: NotRequired[str]
    irreversible: NotRequired[bool]
    for_person: NotRequired[bool]
    cost: NotRequired[float]
    project: NotRequired[str]
    paths: NotRequired[list[str]]
    key: NotRequired[str]
    because: NotRequired[str]
    commit: NotRequired[str]
    # What a judge model made of it, if that changed anything: `hold`, or `clear` for the class `other`.
    judged: NotRequired[str]
    # Present if the question was decided at once.
    choice: NotRequired[str]
    # Present if it was asked in a host's own question tool: a hash of its place in the transcript.
    origin: NotRequired[str]
    allow_secret: NotRequired[bool]


class OutcomePayload(TypedDict):
    checkpoint: str
    choice: str
    say: NotRequired[str]
    origin: NotRequired[str]
    seen: NotRequired[list[str]]
    allow_secret: NotRequired[bool]


class NewTask(TypedDict):
    id: str
    title: str
    because: str
    project: NotRequired[str]


class ChangePayload(OutcomePayload):
    """The user's new choice and, in the same row, everything that it takes back."""

    preview: str
    # The notes that the change forgets, the questions that wait again, and the tasks that it cancels and adds.
    targets: list[str]
    reopens: list[str]
    cancels: list[str]
    adds: list[NewTask]


class UndoPayload(TypedDict):
    checkpoint: str
    undoes: str
    # Copied from the change, so that the state of each note and question is computed again.
    targets: list[str]
    reopens: list[str]
    seen: NotRequired[list[str]]


class LookedPayload(TypedDict):
    checkpoints: list[str]


class AutonomyPayload(TypedDict):
    """`value` is a level, `reserve` or `allow`, or a cap's number. Without `project` it holds everywhere."""

    setting: Literal["level", "owner", "daily_cap", "project_cap"]
    value: str
    of_class: NotRequired[str]
    project: NotRequired[str]
    path: NotRequired[str]
    seen: NotRequired[list[str]]


ASK = RowType("checkpoint", AskPayload, floor=lambda _: SINCE)
DECIDE = RowType("checkpoint.decide", OutcomePayload, floor=lambda _: SINCE)
ANSWER = RowType("checkpoint.answer", OutcomePayload, floor=lambda _: SINCE)
CHANGE = RowType("checkpoint.change", ChangePayload, floor=lambda _: SINCE)
UNDO = RowType("checkpoint.undo", UndoPayload, floor=lambda _: SINCE)
LOOKED = RowType("checkpoint.looked", LookedPayload, local=True, personal=True)
AUTONOMY = RowType("autonomy", AutonomyPayload, floor=lambda _: SINCE, personal=lambda rule: "project" not in rule)
