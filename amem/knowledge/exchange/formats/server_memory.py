"""The MCP reference server's knowledge graph: a note for each observation and each relation."""

from collections.abc import Iterator

from amem.errors import InputError
from amem.knowledge.exchange.formats.source import Item, Source, entries, kind_of, listed, malformed, text_of
from amem.knowledge.instructions.keys import short_hash

IDENTIFYING_KEYS = ("entitytype", "relationtype")


def read(source: Source) -> Iterator[Item]:
    project = source.personal_project
    for line, entry in entries(source, "type", "entities", "relations"):
        name, label = text_of(entry.get("name")), text_of(entry.get("entitytype"))
        if all(text_of(entry.get(key)) for key in ("from", "to", "relationtype")):
            text = f"{entry['from']} {str(entry['relationtype']).replace('_', ' ')} {entry['to']}"
            group = f"server-memory:{short_hash(text)}"  # relations are added and deleted, never edited
            yield source.unnamed_item(line, group, project, text=text, ref="server-memory")
        elif name:
            for number, said in enumerate(listed(entry.get("observations")) or [label or "entity"], 1):
                if text_of(said):
                    yield source.unnamed_item(
                        line, f"server-memory:{short_hash(str(entry['name']))}", project, ref="server-memory",
                        text=f"{entry['name']}: {said}", kind=kind_of(label, str(said)), tags=[label],
                    )  # fmt: skip
                elif said and not isinstance(said, str):
                    hint = "Write it as a string in the file."
                    yield Item(source, line, InputError("bad_line", f"Its observation {number} is not text.", hint))
        else:
            yield Item(source, line, malformed("an entity or a relation in valid JSON"))
