"""The arguments of each MCP tool, as pydantic models."""

import json
from math import ceil
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from amem.attention.routing.vocabulary import Urgency
from amem.base.when import spans
from amem.knowledge.notes.vocabulary import Kind, Scope
from amem.mcp.wire import without_half_pairs
from amem.work.decisions.vocabulary import CLASSES

MOST_HITS = 20


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def _as_list(value: object) -> object:
    """Accept a list in each form that models send: an array, an array written in a string, or one string."""
    if isinstance(value, str):
        try:
            parsed = json.loads(without_half_pairs(value))
        except (ValueError, RecursionError):
            parsed = None
        value = parsed if isinstance(parsed, list) else [value]
    return [item for item in value if item is not None and not _is_blank(item)] if isinstance(value, list) else value


def _split(values: object) -> object:
    listed = _as_list(values)
    if isinstance(values, str) and listed == [values]:
        return [part.strip() for part in values.split(",") if part.strip()]
    return listed


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


def _as_seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    if (seconds := spans.read(value, bare=1)) is None:
        raise ValueError("give seconds, or a span such as 30m")
    return ceil(seconds)


Seconds = Annotated[int, BeforeValidator(_as_seconds, json_schema_input_type=int | str)]
Label = Annotated[str, Field(max_length=1024), AfterValidator(_without_nul)]
Labels = Annotated[list[Label], Field(max_length=256), BeforeValidator(_split)]
# Never split, since a file's name may have a comma.
Paths = Annotated[list[Label], Field(max_length=256), BeforeValidator(_as_list)]


class Arguments(BaseModel):
    # A misspelt `scope` or `supersedes` would otherwise store something that was not meant.
    model_config = ConfigDict(extra="forbid")

    cwd: str = Field("", description="Absolute path of your working folder, which selects the project.")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, given: dict[str, object]) -> dict[str, object]:
        """Some models fill in every argument. A required one stays, so that the error says that it is empty."""
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {
            name: value
            for name, value in given.items()
            if value is not None and (name in required or not _is_blank(value))
        }


class BriefArguments(Arguments):
    intent: str = Field("", description="What you are about to do.")
    paths: Paths = Field([], description="Files at hand.")


class SearchArguments(Arguments):
    query: str = Field(min_length=1, description="A plain question or keywords. Any word may match.")
    kind: Kind | None = Field(None, description="Only notes of this kind.")
    paths: Paths = Field([], description="Only notes about these files or folders.")
    tags: Labels = Field([], description="Only notes with all these tags.")
    since: str = Field("", description="A date, yesterday, last week, or a span such as 7d.")
    all_projects: bool = Field(False, description="Look beyond this project and the shared notes.")
    limit: int = Field(8, ge=1, le=MOST_HITS, description=f"How many notes, up to {MOST_HITS}.")


class ShowArguments(Arguments):
    id: Label = Field(description="An id, or any unique prefix.")
    offset: int = Field(0, ge=0, description="The `next_offset` of the last call, to read on in a long text.")


class RememberArguments(Arguments):
    text: str = Field(description="One self-contained fact with its reason, naming identifiers and values.")
    kind: Kind | None = Field(None, description="finding by default. fail: what did not work. contract: an invariant.")
    title: Label = Field("", description="A few words.")
    paths: Paths = Field([], description="Files or folders that it is about. Best with lines: src/pay.py:10-40.")
    tags: Labels = Field([], description="Labels to filter by.")
    scope: Scope | None = Field(None, description="project by default; shared for all projects.")
    supersedes: Labels = Field([], description="Ids of notes that it replaces.")
    because: Label = Field("", description="Id of the decided question (K-…) that it follows from.")


class QuestionArguments(Arguments):
    question: str = Field(description="One question, in English, that stands by itself.")
    # Never split, since an option may have a comma.
    options: Annotated[list[str], BeforeValidator(_as_list)] = Field([], description="The possible choices.")
    why: str = Field("", description="The reason for your pick.")
    classes: Labels = Field(
        [], validation_alias=AliasChoices("classes", "class"), description=f"What it is about: {', '.join(CLASSES)}."
    )
    irreversible: bool = Field(False, description="It cannot be undone, so it waits.")
    for_person: bool = Field(False, description="Only the user can say, so it waits.")
    cost: float = Field(0, description="The cost of the choice, counted against the user's caps.")
    paths: Paths = Field([], description="Files or folders that it is about.")
    key: Label = Field("", description="A name for the question, the same for every agent that may meet it.")
    because: Label = Field("", description="Id of the decided question (K-…) that it follows from.")


class AskArguments(QuestionArguments):
    recommend: str = Field("", description="The option that you would take. Without one, it waits.")


class DecideArguments(QuestionArguments):
    choice: str = Field(description="What you picked.")


class DecisionsArguments(Arguments):
    new: bool = Field(False, description="Only questions decided since the user looked.")
    asked: bool = Field(False, description="Only questions that wait for the user.")
    all_projects: bool = Field(False, description="Look beyond this project.")
    limit: int = Field(10, ge=1, le=MOST_HITS, description=f"How many, up to {MOST_HITS}.")


class PushArguments(Arguments):
    summary: str = Field(description="What happened, in one line of up to 200 characters.")
    topic: Label = Field("", description="A stable dotted name, such as ci.failed. The user's rules go by topic.")
    source: Label = Field("", description="Where it comes from, if not from you.")
    urgency: Urgency | None = Field(None, description="As you see it. It is only a hint.")
    detail: str = Field("", description="What does not fit the summary.")
    key: Label = Field("", description="Events with the same key count once in 24 hours.")
