"""Architecture decision records, Nygard's and MADR, in Markdown, reStructuredText or AsciiDoc: one decision each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from amem.errors import AmemError
from amem.knowledge.exchange.formats import adr_words as words
from amem.knowledge.exchange.formats.source import Item, Source

_FOLDER_NAMES = ("adr", "adrs", "decisions", "architecture-decisions", "decision-records")
_PARENTS = ("doc/", "docs/", "doc/architecture/", "docs/architecture/", "doc/source/", "docs/source/")
FOLDERS = (*(parent + name for parent in _PARENTS for name in (*_FOLDER_NAMES, "ADR")), "adr", "adrs")
_NUMBERED = re.compile(r"(?i)(?!\d{4}-\d\d-\d\d)(?:adr[-_ ]?)?(\d+)[-_ .]")
# `Label: value`, a label above its indented value, and a table's row.
_FIELD = re.compile(r"(?m)^[-*> \t]*+([^\n:：|]{1,40})(?:[:：][*_ \t]*+(?:\n[ \t]++)?|\n[ \t]++)(.*)\n?")
_ROW = re.compile(r"(?m)^\|([^\n|]{1,40})\n?\|([^\n|]*+)(?:\|[ \t]*+)?$")


@dataclass
class _Record:
    source: Source
    number: int | None
    title: str
    date: str
    status: str
    text: str

    @property
    def origin(self) -> str:
        """The record's origin, made from its number so that it survives a change of title."""
        folder, _, name = self.source.name.rpartition("/")
        return f"adr:{folder}/{name if self.number is None else self.number}"

    @property
    def is_superseded(self) -> bool:
        return words.SUPERSEDED.search(self.status) is not None

    def numbers_in(self, phrase: re.Pattern[str]) -> set[int]:
        """The numbers that this phrase names in its status, bare or in a link."""
        said = " ".join(filter(None, (part for found in phrase.finditer(self.status) for part in found.groups())))
        numbers = re.findall(r"(?i)(?:^|[\[(/,#]|adr[-_ ]?|\band)[\s:]*(\d{1,18})(?!\d|-\d\d-)", said)
        return {int(number) for number in numbers}


def claims(source: Source) -> bool:
    if not _NUMBERED.match(source.path.name):
        return False
    headings = [block.text for block in source.document.blocks if block.type == "heading"]
    parts = {*map(words.part_begun, headings)}
    # In a language that amem does not know, the place and the sections still tell.
    is_placed = source.path.parent.name.lower() in _FOLDER_NAMES and len(headings) > 2
    return is_placed or "decision" in parts or {"status", "context"} <= parts


def _take_fields(text: str, given: dict[str, tuple[str, str]]) -> str:
    """Put the label and value of a record's status and date into `given`, and return the text without their lines."""

    def take(field: re.Match[str]) -> str:
        if part := words.field_named(field[1], field[2]):
            given[part] = field[1], field[2].strip()
            return ""
        if re.match(r"\d{4}-\d\d-\d\d\W*$", field[2].strip()):
            given.setdefault("any date", (field[1], field[2].strip()))
        elif re.search(r"\d", line := f"{words.plain(field[1])} {field[2]}") and (
            words.PREDECESSORS.match(line) or words.SUCCESSORS.match(line)
        ):
            given["link" if words.PREDECESSORS.match(line) else "successor"] = "", line
        return field[0]

    for row in _ROW.finditer(text):
        take(row)
    if words.IS_STATUS.match(first := text[:80].partition("\n")[0]):  # a badge
        given.setdefault("status", ("", first))
    return _FIELD.sub(take, text).strip()


def _date(source: Source, given: dict[str, tuple[str, str]]) -> str:
    label, value = given.get("date") or given.get("any date") or ("", "")
    value = source.document.value("date") or value
    is_english = words.plain(label) in ("", "date") and words.plain(given.get("status", ("",))[0]) in ("", "status")
    day = words.day_in(value, is_english=is_english)
    if not day and re.search(r"\d", value):
        source.locator.notify_once(f"{source.name}: its date was not understood. Write it as YYYY-MM-DD.")
    return day or words.day_in(given.get("status", ("", ""))[1], is_english=False)


def _record(source: Source) -> _Record:
    document, numbered = source.document, _NUMBERED.match(source.path.name)
    opening = document.heading.text if document.heading else ""
    given: dict[str, tuple[str, str]] = {}
    parts = []
    for section in document.sections():
        heading, text = section.headings[0].strip("*_: "), section.text
        part = words.field_named(heading, text)
        if heading in ("", opening.strip("*_: ")) and not part:
            parts.append(_take_fields(text, given))
        elif part:
            given[part] = heading, text
        elif words.part_named(heading) == "decision":
            parts.insert(0, text)  # a brief shows only the start
        else:
            parts.append(f"## {heading}\n\n{text}")
    title = re.sub(r"(?i)^(?:\[?adr[-_ ]?\d+\W+|\d+[.:]\s+)", "", document.value("title") or opening)
    said = {name: value for name, (_, value) in given.items()}
    status = [document.value("status") or said.get("status"), said.get("link"), said.get("successor")]
    return _Record(
        source, int(numbered[1]) if numbered else None, title or source.path.stem, _date(source, given),
        "\n".join(filter(None, status)), "\n\n".join(filter(None, parts)),
    )  # fmt: skip


def _in_order(records: list[_Record], older: dict[int, list[_Record]]) -> Iterator[_Record]:
    """Each record after those that it supersedes."""
    done: set[int] = set()
    path: list[tuple[_Record | None, Iterator[_Record]]] = [(None, iter(records))]
    while path:
        if record := next((each for each in path[-1][1] if id(each) not in done), None):
            done.add(id(record))
            path.append((record, iter(older[id(record)])))
        elif record := path.pop()[0]:
            yield record


def _predecessors(records: list[_Record]) -> dict[int, list[_Record]]:
    """By a record's `id`, those that it supersedes, as either of the two says."""
    place = {record.number: at for at, record in enumerate(records)}
    pairs: set[tuple[int, int]] = set()
    for at, record in enumerate(records):
        pairs.update((place[new], at) for new in record.numbers_in(words.SUCCESSORS) if new in place)
        pairs.update((at, place[old]) for old in record.numbers_in(words.PREDECESSORS) if old in place)
    older: dict[int, list[_Record]] = {id(record): [] for record in records}
    is_decided = [record.is_superseded or words.IN_FORCE.match(record.status) for record in records]
    for new, old in sorted(pairs):
        if new != old and is_decided[new]:
            older[id(records[new])].append(records[old])
    return older


def read(source: Source) -> Iterator[Item]:
    """Read a folder's records. They refer to each other, so the call for the first file yields them all."""
    folder = (other for other in source.siblings if other.path.parent == source.path.parent)
    if next(folder) is not source:
        return
    records: list[_Record] = []
    taken: set[int | None] = set()
    for other in (source, *folder):
        try:
            if not re.fullmatch(
                r"(?i)readme|index|(?:adr[-_]|0+-){0,2}template.*|(?:adr[-_]?)?0+[-_].{0,40}template", other.path.stem
            ):
                record = _record(other)
                records.append(replace(record, number=None) if record.number in taken else record)
                taken.add(record.number)
        except AmemError as error:
            yield Item(other, 1, error)
    older = _predecessors(records)
    succeeded = {id(old) for olds in older.values() for old in olds}
    for record in _in_order(records, older):
        stands = id(record) in succeeded or (words.IN_FORCE.match(record.status) and not record.is_superseded)
        item = record.source.item(
            1, record.origin, record.source.own_project, kind="decision", title=record.title, at=record.date,
            text=record.text if stands else f"Status: {' '.join(record.status.split())}\n\n{record.text}",
            tags=record.source.document.tags, status=None if stands else "archived",
        )  # fmt: skip
        replaces = [old.origin for old in older[id(record)]]
        yield replace(item, replaces=replaces, formerly=record.source.as_plain_markdown, is_anchored=True)
