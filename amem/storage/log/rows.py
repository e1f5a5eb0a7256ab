"""Encoding, verifying and parsing one row. The format is frozen: see docs/format.md."""

import os
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

import orjson

from amem.base.hashing import sha256_hex
from amem.errors import InputError

MAX_ROW_BYTES = 1 << 20
MAX_DEPTH = 64
BOM = b"\xef\xbb\xbf"
_START = b'{"id":"'
_ID = slice(len(_START), len(_START) + 32)
_BODY = _ID.stop + len(b'",')
_STUB = b'"op":"stub",'


class Row(TypedDict):
    id: str
    op: str
    at: str
    clock: int
    writer: str
    by: str
    nonce: str
    payload: dict[str, Any]
    min_reader: NotRequired[str]


def with_id(body: bytes) -> bytes:
    """Prefix `body` with its hash as the id, giving a whole line without its line end."""
    return b'%s%s",%s' % (_START, sha256_hex(body)[:32].encode(), body)


def encode(op: str, at: str, clock: int, writer: str, by: str, payload: Mapping[str, object]) -> bytes:
    nonce = os.urandom(12).hex()
    fields = {"op": op, "at": at, "clock": clock, "writer": writer, "by": by, "nonce": nonce, "payload": payload}
    line = with_id(orjson.dumps(fields)[1:])
    if len(line) > MAX_ROW_BYTES:
        raise InputError("too_large", "A row is limited to 1 MiB.", "Split it into smaller ones.")
    return line


def bare(line: bytes) -> bytes:
    """The line without its line end, or the byte-order mark and carriage returns that editors and git may add."""
    return line.removeprefix(BOM).rstrip(b"\r\n")


def claimed_id(line: bytes) -> str:
    return line[_ID].decode("latin-1")


def verified_id(line: bytes) -> str | None:
    """The id of a line that has been through `bare`, or None if its bytes do not hash to that id."""
    row_id = sha256_hex(line[_BODY:])[:32]
    if line.startswith(b'%s%s",' % (_START, row_id.encode())) and len(line) <= MAX_ROW_BYTES:
        return row_id
    return None


def _too_deep(value: object, room: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(item, room - 1) for item in items)


def loads(data: bytes) -> Any:
    """JSON within the nesting limit. Raises ValueError."""
    value = orjson.loads(data)
    if data.count(b"{") + data.count(b"[") > MAX_DEPTH and _too_deep(value):
        raise ValueError(f"nested more than {MAX_DEPTH} levels deep")
    return value


def parse(line: bytes) -> dict[str, Any]:
    """A verified line's fields, whatever their shape; none if it is not JSON that we read."""
    try:
        fields: dict[str, Any] = loads(line)
    except ValueError:
        return {}
    return fields


def stub(line: bytes, keep: Mapping[str, object]) -> bytes:
    """The line that replaces a purged row: its id and clock, and the payload fields in `keep`."""
    rest = orjson.dumps({"clock": parse(line).get("clock"), "payload": keep}, option=orjson.OPT_SORT_KEYS)
    return line[:_BODY] + _STUB + rest[1:]


def is_stub(line: bytes) -> bool:
    """A stub cannot be verified, so it counts only where a purge row names its id."""
    if not (line.startswith(_STUB, _BODY) and line.startswith(_START)) or len(line) > MAX_ROW_BYTES:
        return False
    fields = parse(line)
    return fields.keys() == {"id", "op", "clock", "payload"} and isinstance(fields["payload"], dict)
