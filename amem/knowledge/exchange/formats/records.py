"""Reading other tools' JSON, whose shape nothing guarantees."""

from collections.abc import Iterator
from typing import Any

from amem.errors import InputError
from amem.knowledge.exchange.formats.source import Source


def malformed(what: str) -> InputError:
    return InputError("bad_line", f"It is not {what}.", "Export it again, or name its format with --from.")


def fields_of(value: object) -> dict[str, Any]:
    """An object's fields that have a value, by lower-case name."""
    given = value if isinstance(value, dict) else {}
    return {name.strip().lower(): item for name, item in given.items() if item not in (None, "")}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def entries(source: Source, key: str, *wrappers: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a file, whether on lines, in an array, or in an array under one of the wrappers.

    Inside one document, each is given the line of its `key`.
    """
    is_document = len(source.records) == 1
    numbered = enumerate(source.text.split("\n"), 1) if is_document else ()
    key_lines = (number for number, line in numbered for _ in range(line.count(f'"{key}":')))
    for line, value in source.records:
        inner = [item for name, item in value.items() if name.lower() in wrappers] if isinstance(value, dict) else []
        for part in inner or [{} if value is None else value]:
            for entry in listed(part):
                yield next(key_lines, line) if isinstance(entry, dict) and key in entry else line, fields_of(entry)
