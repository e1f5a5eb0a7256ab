"""What every import format shares: the `Source` that it reads, and the `Item`s that it yields.

The helpers read other tools' JSON, whose shape nothing guarantees, and guess an item's kind.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from amem.base.text import decode_document, without_bom
from amem.errors import AmemError, InputError
from amem.knowledge.exchange.formats.to_markdown import to_markdown
from amem.knowledge.exchange.inputs import read_bytes
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.instructions.document import Document, parse
from amem.knowledge.instructions.keys import text_hash
from amem.knowledge.instructions.wording import reads_as_rule
from amem.storage.log import rows
from amem.storage.log.rowtypes import TEXT_ORIGIN


def in_utc(at: object) -> object:
    """Mark a database's timestamp as UTC, which it is even where it does not say so."""
    return f"{at.strip()}Z" if isinstance(at, str) and re.fullmatch(r"[\d-]{10}[T ]\d\d:[\d:.]+", at.strip()) else at


class EarlierCut(NamedTuple):
    """A note that amem 0.1.0 made of some of an item's words."""

    text: str
    title: str = ""


class Former(NamedTuple):
    """Where an earlier import may have put an item's words: in another project, or read as another format."""

    project: str | None
    origin: str


@dataclass
class Item:
    """One note found in a source, or the error that was found in its place."""

    source: "Source"
    line: int
    # The keys of a JSONL line, or what is wrong with the item. A preference is queued for review.
    fields: dict[str, Any] | AmemError
    # For an item that is identified by its words: the prefix that its origin shares with its siblings'.
    group: str = ""
    # The origins of other items that this one supersedes. They must be yielded before it.
    replaces: list[str] = field(default_factory=list)
    # Whether it is from a dump with reliable dates, so that an old dump cannot undo a newer one.
    is_snapshot: bool = False
    # For a rule: its text without the heading that only names its topic.
    core: str = ""
    earlier_cuts: Sequence[EarlierCut] = ()
    formerly: Former | None = None
    # Whether its note is anchored to its file, if that is in this checkout.
    is_anchored: bool = False


@dataclass
class Source:
    """One file of an import."""

    path: Path
    # The folder being imported, or that of the one file.
    root: Path
    locator: SourceLocator
    # The files of this import that are in the same format, this one included.
    siblings: list["Source"] = field(default_factory=list, repr=False, compare=False)

    @cached_property
    def name(self) -> str:
        return self.locator.name_of(self.path, self.root)

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path, self.name)

    @cached_property
    def text(self) -> str:
        return decode_document(self.data, self.name)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def document(self) -> Document:
        text = self.text.replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page, it would hide a bullet
        return parse(to_markdown(text, self.path.suffix))

    @cached_property
    def as_plain_markdown(self) -> Former:
        """Where its note is if it was imported before amem knew its format."""
        return Former(self.locator.here, f"markdown:{self.locator.first_name_of(self.path, self.root)}")

    @cached_property
    def records(self) -> list[tuple[int, Any]]:
        """The file's one JSON value, or else each line's, with its line number. The value is None for invalid JSON."""
        try:
            return [(1, rows.loads(self.text.encode()))]
        except ValueError as error:
            lines = enumerate(self.lines, 1)
            records = [(number, _value(line)) for number, line in lines if line.strip()]
            if records and (self.text.lstrip()[:2].rstrip() in ("{", "[") or not any(v for _, v in records)):
                raise InputError("bad_line", f"It is not valid JSON ({error}).", "Export it again.") from None
            return records

    @cached_property
    def own_project(self) -> str | None:
        """The project of the repository that holds the file, or else the one being worked in."""
        return self.locator.project_of(self.path.parent) or self.locator.here

    @cached_property
    def personal_project(self) -> str | None:
        """The project for another tool's store.

        Such a store spans projects, so its notes are shared (None) unless the file is inside the current project.
        """
        return self.locator.here if self.locator.project_of(self.path.parent) == self.locator.here else None

    def item(self, line: int, origin: str, project: str | None, /, **fields: Any) -> Item:
        scope = "project" if project else "shared"
        return Item(self, line, {"ref": self.name, "origin": origin, "scope": scope, "project": project, **fields})

    def unnamed_item(self, line: int, group: str, project: str | None, /, known_by: str = "", **fields: Any) -> Item:
        """An item such as a bullet, known by its words so that inserting or moving others leaves it alone."""
        group = f"{TEXT_ORIGIN}{group}#"
        item = self.item(line, group + text_hash(known_by or fields["text"]), project, **fields)
        item.group = group
        return item


def _value(line: str) -> Any:
    try:
        return rows.loads(without_bom(line.strip(" \t")).encode())
    except ValueError:
        return None


def malformed(what: str) -> InputError:
    return InputError("bad_line", f"It is not {what}.", "Export it again, or name its format with --from.")


def fields_of(value: object) -> dict[str, Any]:
    """An object's fields that have a value, by lower-case name."""
    given = value if isinstance(value, dict) else {}
    return {name.strip().lower(): item for name, item in given.items() if item not in (None, "")}


def text_of(value: object) -> str:
    """A text or a number as text. Anything else is empty, so that no note says `None` or shows a Python dict."""
    return str(value).strip() if type(value) in (str, int, float) else ""


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def entries(source: Source, key: str, *wrappers: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a file, whether on lines, in an array, or in an array under one of the wrappers.

    Inside one document, each is given the line of its `key`.
    """
    is_document = len(source.records) == 1
    numbered = enumerate(source.lines, 1) if is_document else ()
    key_lines = (number for number, line in numbered for _ in range(line.count(f'"{key}":')))
    for line, value in source.records:
        inner = [item for name, item in value.items() if name.lower() in wrappers] if isinstance(value, dict) else []
        for part in inner or [{} if value is None else value]:
            for entry in listed(part):
                yield next(key_lines, line) if isinstance(entry, dict) and key in entry else line, fields_of(entry)


_KINDS = {
    "decision": "decision", "architecture": "decision", "contract": "contract", "requirement": "contract",
    "fail": "fail", "failure": "fail", "bug": "fail", "bugfix": "fail", "problem": "fail", "gotcha": "fail",
    "preference": "preference", "feedback": "preference", "rule": "preference", "finding": "finding",
}  # fmt: skip


def kind_of(label: object = "", text: str = "") -> str:
    """Guess an item's kind from its label in the source, or else from whether its first line reads as a preference."""
    guess = "preference" if reads_as_rule(text.partition("\n")[0]) else "finding"
    return _KINDS.get(str(label).strip().lower(), guess)
