"""What an exported question, task or handoff holds in `details`. Any other key is ignored."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict


class Answer(TypedDict):
    """A choice that is in force. `decided` is an automatic one."""

    choice: str
    action: NotRequired[Literal["decided", "answered", "changed"]]
    say: NotRequired[str]
    at: NotRequired[str]


class QuestionDetails(TypedDict, total=False):
    # For the reader. An import works it out from `answers`, of which a disputed question has several.
    status: str
    answers: list[Answer]
    options: list[str]
    recommend: str
    why: str
    classes: list[str]
    holds: list[str]
    irreversible: bool
    for_person: bool
    cost: float
    key: str
    commit: str
    # It was learned on the exporting machine, and does not sync.
    local: bool


class Ending(TypedDict):
    status: Literal["done", "unverified", "cancelled"]
    by: NotRequired[str]
    at: NotRequired[str]
    result: NotRequired[str]
    commit: NotRequired[str]


class TaskDetails(TypedDict, total=False):
    # For the reader. An import works it out from `endings`, of which a task in conflict has several.
    status: str
    endings: list[Ending]
    after: list[str]
    # The check command. Its approval is never exported or imported.
    accept: list[str]


class HandoffDetails(TypedDict, total=False):
    branch: str
