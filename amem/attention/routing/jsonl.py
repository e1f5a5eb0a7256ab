"""Events and replay cases as JSON lines."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from amem.errors import InputError
from amem.storage.log import rows

M = TypeVar("M", bound=BaseModel)
Share = Annotated[float, Field(ge=0, le=1)]


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class EventLine(_Lenient):
    summary: str
    topic: str | None = None
    source: str | None = None
    detail: str | None = None
    urgency: str | None = Field(None, validation_alias=AliasChoices("urgency", "claimed_urgency"))
    key: str | None = Field(None, validation_alias=AliasChoices("key", "dedup_key"))


class Meta(_Lenient):
    date: str | None = None
    quiet_hours: str | None = None
    night_whitelist: list[str] | None = None
    policy: str | None = None


class SceneLine(_Lenient):
    scene: str = "idle"
    confidence: Share = 1


class RecordedVerdict(_Lenient):
    urgency: Share
    relevance: Share
    actionability: Share
    novelty: Share
    confidence: Share
    dispatchable: bool = False
    dispatch_goal: str | None = None
    memorize: str | None = None
    reason: str | None = None


class Case(_Lenient):
    seq: int | str
    event: EventLine
    date: str | None = None
    time: str = "12:00"
    scene: SceneLine = SceneLine()
    judge: RecordedVerdict | None = None
    expected_route: str | None = None


class FeedbackLine(_Lenient):
    seq: int | str
    signal: str


class Typed(_Lenient):
    type: Literal["meta", "case", "feedback"]


def _bad(cause: str) -> InputError:
    return InputError("bad_line", cause, "Correct that line. Each must be one whole JSON object.")


def parse(raw: bytes) -> Any:
    """The JSON object on a line, or None for a blank line."""
    if len(raw) > rows.MAX_ROW_BYTES:
        raise InputError("too_large", "A line is limited to 1 MiB.", "Shorten it.")
    if not (line := rows.bare(raw).strip()):
        return None
    try:
        value = rows.loads(line)
    except ValueError as error:
        raise _bad(f"It is not valid JSON in UTF-8 ({getattr(error, 'msg', error)}).") from None
    if not isinstance(value, dict):
        raise _bad("It is not a JSON object.")
    return value


def checked(model: type[M], value: Any) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise _bad(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}.") from None
