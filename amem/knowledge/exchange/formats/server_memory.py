"""The MCP reference server's knowledge graph: a note for each observation and each relation."""

from collections.abc import Iterator

from amem.knowledge.exchange.formats.source import Item, Source, entries, kind_of, listed, malformed
from amem.knowledge.instructions.keys import short_hash

IDENTIFYING_KEYS = ("entitytype", "relationtype")


def read(source: Source) -> Iterator[Item]:
    project = source.personal_project
    for line, entry in entries(source, "type", "entities", "relations"):
        if {"from", "to", "relationtype"} <= entry.keys():
            text = f"{entry['from']} {str(entry['relationtype']).replace('_', ' ')} {entry['to']}"
            group = f"server-memory:{short_hash(text)}"  # relations are added and deleted, never edited
            yield source.unnamed_item(line, group, project, text=text, ref="server-memory")
        elif "name" in entry:
            name, label = str(entry["name"]), str(entry.get("entitytype", ""))
            for said in listed(entry.get("observations")) or [label or "entity"]:
                yield source.unnamed_item(
                    line, f"server-memory:{short_hash(name)}", project,
                    text=f"{name}: {said}", kind=kind_of(label, str(said)), tags=[label], ref="server-memory",
                )  # fmt: skip
        else:
            yield Item(source, line, malformed("an entity or a relation in valid JSON"))
