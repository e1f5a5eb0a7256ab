"""amem's own Markdown export, written and read back."""

from collections.abc import Iterator
from typing import Any

from amem.base.text import unix_lines
from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.instructions.document import front_matter

INDEX_MARK = "amem_index"
_SHOWN = ("title", "kind", "scope", "project", "space", "status", "tags", "paths", "ref", "topic", "route", "profile")
_PLAIN = ("tier", "session", "by", "id", "origin", "digest", "checksum", "allow_secret", "text")


def page(meta: dict[str, Any], body: str) -> bytes:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return f"---\n{yaml.dump(meta, Dumper=dumper, allow_unicode=True, sort_keys=False)}---\n{body}\n".encode()


def _as_body(text: str) -> str:
    return unix_lines(text).strip()


def write(line: Line, index: str) -> bytes:
    fields: dict[str, Any] = dict(line)
    body = _as_body(line["text"])
    if body == line["text"]:  # otherwise the exact text is kept too, so that it imports back unchanged
        del fields["text"]
    meta = {name: fields[name] for name in _SHOWN if name in fields}
    meta |= {"date": line["at"], "up": f"[[{index}]]"}
    return page(meta | {f"amem_{name}": fields[name] for name in _PLAIN if name in fields}, body)


def claims(source: Source) -> bool:
    return "amem_" in source.text and not front_matter(source.text)[0].keys().isdisjoint(("amem_id", INDEX_MARK))


def read(source: Source) -> Iterator[Item]:
    meta, end = front_matter(source.text)
    if INDEX_MARK in meta:
        return
    fields = {name: meta.get(name) for name in _SHOWN} | {name: meta.get(f"amem_{name}") for name in _PLAIN}
    body = source.text[end:].strip()
    if not isinstance(fields["text"], str) or _as_body(fields["text"]) != body:
        fields["text"] = body
    yield Item(source, 1, {**fields, "at": meta.get("date")})
