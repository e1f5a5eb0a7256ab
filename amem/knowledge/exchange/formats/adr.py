"""Architecture decision records, Nygard's and MADR: one decision each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from amem.errors import AmemError
from amem.knowledge.exchange.formats.source import Item, Source

FOLDERS = ("doc/adr", "docs/adr", "docs/adrs", "docs/decisions", "docs/architecture/decisions", "adr")
_NUMBERED = re.compile(r"(?i)(?!\d{4}-\d\d-\d\d)(?:adr[-_ ]?)?(\d+)[-_ .]")
_FIELD = re.compile(r"(?im)^[-* \t]*(status|date)[*_]*:[*_ \t]*(.*)\n?")
_IN_FORCE = re.compile(r"(?i)\W*(?:$|accepted|approved|adopted|active|decided|done|implemented|amend|super[sc]edes)")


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
        return re.search(r"(?i)super[sc]eded", self.status) is not None

    def numbers_after(self, verb: str) -> set[int]:
        """The numbers that follow this verb in its status, bare or in a link."""
        said = " ".join(re.findall(rf"(?i){verb}(.*)", self.status))
        numbers = re.findall(r"(?i)(?:^|[\[(/,#]|adr[-_ ]?|\band)[\s:]*(\d{1,18})(?!\d|-\d\d-)", said)
        return {int(number) for number in numbers}


def claims(source: Source) -> bool:
    if not _NUMBERED.match(source.path.name):
        return False
    headings = {block.text.lower().partition(" ")[0] for block in source.document.blocks if block.type == "heading"}
    return "decision" in headings or {"status", "context"} <= headings


def _record(source: Source) -> _Record:
    document, numbered = source.document, _NUMBERED.match(source.path.name)
    opening = document.heading.text if document.heading else ""
    given: dict[str, str] = {}
    parts = []
    for section in document.sections():
        heading, text = section.headings[0].strip("*_: "), section.text
        if heading.lower() in ("status", "date"):
            given[heading.lower()] = text
        elif heading in ("", opening.strip("*_: ")):
            given.update((name.lower(), value) for name, value in _FIELD.findall(text))
            parts.append(_FIELD.sub("", text).strip())
        elif heading.lower() in ("decision", "decision outcome"):
            parts.insert(0, text)  # a brief shows only the start
        else:
            parts.append(f"## {heading}\n\n{text}")
    title = re.sub(r"(?i)^(?:adr[-_ ]?\d+\W+|\d+[.:]\s+)", "", document.value("title") or opening) or source.path.stem
    date = document.value("date") or given.get("date", "")
    return _Record(
        source, int(numbered[1]) if numbered else None, title, date if re.search(r"\d", date) else "",
        document.value("status") or given.get("status", ""), "\n\n".join(filter(None, parts)),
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
        pairs.update((place[new], at) for new in record.numbers_after(r"super[sc]eded\W+by") if new in place)
        pairs.update((at, place[old]) for old in record.numbers_after(r"super[sc]edes") if old in place)
    older: dict[int, list[_Record]] = {id(record): [] for record in records}
    is_decided = [record.is_superseded or _IN_FORCE.match(record.status) for record in records]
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
            if not re.fullmatch(r"(?i)readme|index|(?:adr-|0+-)?template.*", other.path.stem):
                record = _record(other)
                records.append(replace(record, number=None) if record.number in taken else record)
                taken.add(record.number)
        except AmemError as error:
            yield Item(other, 1, error)
    older = _predecessors(records)
    succeeded = {id(old) for olds in older.values() for old in olds}
    for record in _in_order(records, older):
        stands = id(record) in succeeded or (_IN_FORCE.match(record.status) and not record.is_superseded)
        item = record.source.item(
            1, record.origin, record.source.own_project, kind="decision", title=record.title, at=record.date,
            text=record.text if stands else f"Status: {' '.join(record.status.split())}\n\n{record.text}",
            tags=record.source.document.tags, status=None if stands else "archived",
        )  # fmt: skip
        yield replace(item, replaces=[old.origin for old in older[id(record)]])
