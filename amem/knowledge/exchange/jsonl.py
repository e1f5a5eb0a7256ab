"""amem's own import and export format: one JSON object for each note, question, task or handoff."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from itertools import islice
from typing import IO, Any, Literal, NotRequired

import orjson
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from amem.base import streams
from amem.errors import AmemError, InputError
from amem.knowledge.exchange import inputs
from amem.knowledge.exchange.work import WORK_KINDS, WorkKind
from amem.knowledge.notes.vocabulary import DIGESTED_FIELDS, Kind, Scope, Tier
from amem.storage.log import rows


class Line(TypedDict):
    """A line of `amem import` and `amem export`. Null is the same as absent."""

    text: str
    kind: NotRequired[Literal[Kind, WorkKind]]
    title: NotRequired[str]
    at: NotRequired[str | float]
    scope: NotRequired[Scope]
    project: NotRequired[str]
    tier: NotRequired[Tier]
    origin: NotRequired[str]
    session: NotRequired[str]
    ref: NotRequired[str]
    paths: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    # Read only on a preference that has a route, which is a routing rule.
    topic: NotRequired[str]
    route: NotRequired[str]
    # Read only on a preference. The profile need not exist here.
    profile: NotRequired[str]
    # Export writes it for any space but `personal`. On a line from elsewhere, a name that is no space here is ignored.
    space: NotRequired[str]
    # The rest is written by export, so that an import is the same note again.
    id: NotRequired[str]
    by: NotRequired[str]
    status: NotRequired[Literal["archived"]]
    allow_secret: NotRequired[bool]
    digest: NotRequired[str]
    checksum: NotRequired[str]
    # The id of the exported question that it follows from.
    because: NotRequired[str]
    # The rest of a question, a task or a handoff.
    details: NotRequired[dict[str, Any]]


# A line's number, with its note or what is wrong with it.
Numbered = tuple[int, Line | AmemError]

# An import goes over its lines twice. Those of a larger file are parsed again instead of being kept.
_MAX_KEPT_BYTES = 32 << 20
_MAX_KEPT_LINES = 200_000
_ADAPTER = TypeAdapter(Line)
_ENUMS = ("kind", "scope", "tier", "status")
_TEXTS = ("title", "origin", "session", "ref", "project", "id", "profile", "space")


def digest_of(fields: Mapping[str, Any], *more: str) -> str:
    if "route" in fields:  # other notes keep the digests that they have
        more = (*more, "topic", "route")
    if "profile" in fields:
        more = (*more, "profile")
    return sha256(orjson.dumps([fields.get(name) for name in (*DIGESTED_FIELDS, *more)])).hexdigest()[:32]


def checksum_of(fields: Mapping[str, Any]) -> str:
    """Return a hash that tells an unchanged exported line from one that the user has edited."""
    return digest_of(fields, "scope", "project")


def bad_line(message: str) -> InputError:
    return InputError("bad_line", message, "Correct the line and import the file again.")


def _tidy(given: dict[str, Any]) -> dict[str, Any]:
    """Normalise the variants that can mean only one thing.

    These are another case, `tag` for `tags`, null for absent, a number for a text, and one item for a list.
    """
    fields = {key.strip().lower(): value for key, value in given.items() if value not in (None, "", [])}
    for name in fields.keys() & ("tag", "path"):
        fields.setdefault(f"{name}s", fields[name])
    for name in fields.keys() & _ENUMS:
        if isinstance(fields[name], str):
            fields[name] = fields[name].strip().lower()
    for name in fields.keys() & _TEXTS:
        if type(fields[name]) is int:
            fields[name] = str(fields[name])
    for name in fields.keys() & ("tags", "paths"):
        if isinstance(fields[name], str):
            fields[name] = [fields[name]]
    if fields.get("kind") != "preference" or "route" not in fields:  # other tools use these names too
        fields.pop("topic", None)
        fields.pop("route", None)
    if fields.get("kind") != "preference":
        fields.pop("profile", None)
    for name in ("space", "because"):
        if not isinstance(fields.get(name), str):
            fields.pop(name, None)
    if fields.get("kind") not in WORK_KINDS:
        fields.pop("details", None)
    if fields.get("status") != "archived":
        fields.pop("status", None)
    return fields


def validate(value: object) -> Line:
    if not isinstance(value, dict):
        raise bad_line('It is not a JSON object such as {"text": "..."}.')
    try:
        return _ADAPTER.validate_python(_tidy(value))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise bad_line(f"`{first['loc'][0]}`: {first['msg']}.") from None


def checked(number: int, value: object) -> tuple[int, Line | AmemError]:
    try:
        return number, validate(value)
    except AmemError as error:
        return number, error


def _parse(raw: bytes) -> Line:
    try:
        value = rows.loads(raw)
    except ValueError as error:
        try:
            raw.decode()
        except UnicodeDecodeError:
            raise InputError("bad_encoding", "It is not valid UTF-8.", "Save the file as UTF-8.") from None
        reason = getattr(error, "msg", str(error))
        raise bad_line(f"It is not valid JSON ({reason}). Each line must be one whole object.") from None
    return validate(value)


def _whole_document(file: IO[bytes], source: str) -> list[Any] | None:
    """The notes of a file that is one JSON array, or one object spread over lines."""
    start = file.read(inputs.SNIFFED_BYTES).removeprefix(rows.BOM).lstrip()
    if start[:1] != b"[" and start.partition(b"\n")[0].strip() != b"{":
        return None
    try:
        value = rows.loads(inputs.read_whole(file, source).removeprefix(rows.BOM))
    except ValueError:
        return None
    return value if isinstance(value, list) else [value]


def _lines(file: IO[bytes]) -> Iterator[Numbered]:
    file.seek(0)
    for number, line in enumerate(streams.lines(file, rows.MAX_ROW_BYTES), 1):
        try:
            if line is None:
                raise InputError("too_large", "A line is limited to 1 MiB.", "Split it into smaller notes.")
            # Invalid bytes cost only their own line.
            if raw := rows.bare(line.removeprefix(rows.BOM)).strip(b" \t\x1a"):
                yield number, _parse(raw)
        except AmemError as error:
            yield number, _detached(error)


def _detached(error: AmemError) -> AmemError:
    """The error without its traceback and cause, which would keep the whole line in memory."""
    return InputError(error.code, error.message, error.hint)


@contextmanager
def opened(given: IO[bytes], source: str) -> Iterator[Callable[[], Iterable[Numbered]]]:
    """Give a function that goes over the lines of a seekable file, from the first, each time that it is called."""
    with streams.utf8(given, source) as file:
        if (document := _whole_document(file, source)) is not None:
            yield lambda: (checked(number, value) for number, value in enumerate(document, 1))
            return
        kept = [*islice(_lines(file), _MAX_KEPT_LINES)] if file.seek(0, 2) <= _MAX_KEPT_BYTES else []
        yield (lambda: kept) if 0 < len(kept) < _MAX_KEPT_LINES else lambda: _lines(file)
