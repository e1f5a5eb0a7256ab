#!/usr/bin/env python3
"""Write amem/catalog.py, amem/mcp/opening.json, contracts/, the hosts' plugins and the references in docs/.

With --check, only name the files that are stale.
"""

import argparse
import hashlib
import inspect
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

import click
from pydantic import Field, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict

from amem.admin.hosts import plugins
from amem.attention.delivery.openclaw_files import MessageFile, ResultFile, TaskFile
from amem.attention.routing.jsonl import Case, EventLine, FeedbackLine, Meta
from amem.cli.main import root
from amem.cli.replay_run import Answer
from amem.cli.sections import SECTIONS
from amem.knowledge.commits.model import CommitHit
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.history.model import Turn
from amem.mcp import record_opening
from amem.mcp.tools import TOOLS, with_news
from amem.recall.brief.cache_schema import CuratedSidecar, PreferencesSidecar
from amem.server.web.app import openapi
from amem.storage.floors import Floor
from amem.storage.index import catchup
from amem.storage.index.projection import Catalog
from amem.storage.log.rows import Row
from amem.sync.model import Failure
from amem.work.decisions.related import Related

ROOT = Path(__file__).resolve().parent.parent
Schema = dict[str, Any]
Words = tuple[str, ...]
RowId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]

StubPayload = TypedDict(
    "StubPayload",
    {
        "supersedes": NotRequired[list[str]],
        "earlier": NotRequired[list[str]],
        "from": NotRequired[list[str]],
        "seen": NotRequired[list[str]],
        "origin": NotRequired[str],
    },
)


class Stub(TypedDict):
    id: RowId
    op: Literal["stub"]
    clock: int
    payload: StubPayload


class FloorsFile(TypedDict):
    floors: list[Floor]


class ErrorOutput(TypedDict):
    error: Failure


class _Generator(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        # A dataclass prints every field, default or not.
        return field["type"] == "dataclass-field" or super().field_is_required(field, total)


def _plain(schema: Any) -> Any:
    """Reduce a schema to its constraints, in one spelling, since the rest varies between versions of pydantic."""
    if not isinstance(schema, dict):
        return schema
    plain: Schema = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            plain[keyword] = {name: _plain(member) for name, member in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            plain[keyword] = sorted(map(_plain, value), key=_text) if keyword == "anyOf" else [*map(_plain, value)]
        elif keyword in ("items", "additionalProperties", "propertyNames"):
            if value not in (True, {}):
                plain[keyword] = _plain(value)
        elif keyword not in ("title", "description", "default") and not (keyword == "enum" and "const" in schema):
            plain[keyword] = sorted(value) if keyword == "required" else value
    return plain


def _text(schema: Schema) -> str:
    return json.dumps(schema, indent=2, sort_keys=True) + "\n"


@cache
def _describable(shape: Any) -> Any:
    """Convert a type's TypedDicts to those of typing_extensions, the only kind that pydantic takes on Python 3.11.

    amem's own modules avoid typing_extensions, which is too slow to import when writing.
    """
    if arguments := get_args(shape):
        origin = get_origin(shape)
        converted = tuple(map(_describable, arguments))
        return (
            origin[converted if len(converted) > 1 else converted[0]] if origin in (list, dict, NotRequired) else shape
        )
    if type(shape).__module__ != "typing" or not is_typeddict(shape):
        return shape
    fields = get_type_hints(shape, include_extras=True)
    return TypedDict(shape.__name__, {name: _describable(hint) for name, hint in fields.items()})


# Types of output that a command imports only when it has one to give.
_UNLOADED = {"CommitHit": CommitHit, "Related": Related, "Turn": Turn}


def schema_of(shape: Any) -> Schema:
    adapter = TypeAdapter(_describable(shape))
    adapter.rebuild(_types_namespace=_UNLOADED)
    schema: Schema = _plain(adapter.json_schema(mode="serialization", schema_generator=_Generator))
    return schema


@cache
def _declared() -> dict[str, Any]:
    """The arguments of the Catalog: each package's `tables`, `settings` and `purge`, and a hash of the tables."""

    def named(name: str) -> list[str]:
        return sorted(
            ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in ROOT.glob(f"amem/**/{name}.py")
        )

    projections = {module: import_module(module).PROJECTION for module in named("tables")}
    modules: dict[str, str] = {}
    for module, projection in projections.items():
        for word in (row_type.op.partition(".")[0] for row_type in projection.types):
            if modules.setdefault(word, module) != module:
                raise ValueError(f"{module} and {modules[word]} both declare ops that start with {word}")
    shape = [(p.tables, p.indexes, p.revision, [row_type.op for row_type in p.types]) for p in projections.values()]
    layout = hashlib.sha256(json.dumps([catchup.SHAPE, shape]).encode()).hexdigest()[:16]
    purges = [module for module in named("purge") if hasattr(import_module(module), "RULE")]
    # amem.base.settings is the mechanism, and declares none.
    settings = sorted({*named("settings"), *named("core_settings")} - {"amem.base.settings"})
    return {"modules": modules, "layout": layout, "settings": settings, "purges": purges}


def catalog() -> str:
    modules, layout, settings, purges = _declared().values()
    lines = [
        '"""Where rows, settings and purge rules are declared. Written by scripts/generate.py."""',
        "",
        "from amem.storage.index.projection import Catalog",
        "",
        "CATALOG = Catalog(",
        "    modules={",
        *(f'        "{word}": "{module}",' for word, module in modules.items()),
        "    },",
        f'    layout="{layout}",',
        "    settings=[",
        *(f'        "{module}",' for module in settings),
        "    ],",
        "    purges=[",
        *(f'        "{module}",' for module in purges),
        "    ],",
        ")",
    ]
    return "\n".join(lines) + "\n"


def row_schema() -> Schema:
    """The schema of a row: the envelope, and the payload of each known op. A row of any other op is valid too."""
    schema = schema_of(Row)
    schema["properties"]["id"] = schema_of(RowId)
    definitions: Schema = {}
    cases = []
    row_types = [row_type for projection in Catalog(**_declared()).all() for row_type in projection.types]
    for row_type in sorted(row_types, key=lambda row_type: row_type.op):
        payload, name = schema_of(row_type.payload), row_type.payload.__name__
        for key, definition in {**payload.pop("$defs", {}), name: payload}.items():
            if definitions.setdefault(key, definition) != definition:
                raise ValueError(f"two payload classes are named {key}")
        cases.append({
            "if": {"properties": {"op": {"const": row_type.op}}},
            "then": {"properties": {"payload": {"$ref": f"#/$defs/{name}"}}},
        })  # fmt: skip
    return {**schema, "allOf": cases, "$defs": definitions}


def _walk(command: click.Command, words: Words) -> Iterator[tuple[Words, click.Command]]:
    yield words, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if (child := command.get_command(context, name)) and not child.hidden:
                yield from _walk(child, (*words, name))


def commands() -> dict[Words, click.Command]:
    """Each command once, under its shortest name, in the order of --help."""
    every = list(_walk(root, ()))[1:]
    shortest = {command: words for words, command in sorted(every, key=lambda pair: -len(pair[0]))}
    return {words: command for words, command in every if shortest[command] == words}


def output_type(command: click.Command) -> Any:
    """The declared type of a command's --json output; None if it has none."""
    function = vars(command.callback).get("returns") if command.callback else None
    if not function:
        return None
    # Parameters may name types that are imported for type checking only.
    only_return = SimpleNamespace(__annotations__={"return": function.__annotations__["return"]})
    return get_type_hints(only_return, function.__globals__, _UNLOADED)["return"]


def contracts() -> dict[str, str]:
    schemas = {
        "row": ("A line of a segment", row_schema()),
        "stub": ("What stands in a segment for a purged row", schema_of(Stub)),
        "formats": ("formats.json", schema_of(FloorsFile)),
        "brief-curated": ("brief-curated.json", schema_of(CuratedSidecar)),
        "brief-preferences": ("brief-preferences.json", schema_of(PreferencesSidecar)),
        "line": ("A line of amem import and amem export", schema_of(Line)),
        "event-line": ("A line of the input of amem push", schema_of(EventLine)),
        "openclaw-task": ("inbox/task-ID.json, which amem writes for OpenClaw", schema_of(TaskFile)),
        "openclaw-result": ("outbox/result-ID.json, which OpenClaw writes for amem", schema_of(ResultFile)),
        "openclaw-message": ("outbox/message-ID.json, which amem writes for OpenClaw", schema_of(MessageFile)),
        "replay-meta": ("A line of amem replay's input whose type is meta", schema_of(Meta)),
        "replay-case": ("A line of amem replay's input whose type is case", schema_of(Case)),
        "replay-feedback": ("A line of amem replay's input whose type is feedback", schema_of(FeedbackLine)),
        "cli/replay": ("A line of the output of amem replay", schema_of(Answer)),
        "error": ("The stderr of a command that fails under --json", schema_of(ErrorOutput)),
    }
    for words, command in commands().items():
        if shape := output_type(command):
            schemas[f"cli/{'-'.join(words)}"] = (f"amem {' '.join(words)} --json", schema_of(shape))
    for name, tool in TOOLS.items():
        schemas[f"mcp/{name}-input"] = (f"The arguments of {name}", _plain(tool.input_schema()))
        schemas[f"mcp/{name}"] = (f"The result of {name}", with_news(schema_of(tool.result_type)))
    return {
        f"contracts/{name}.schema.json": _text({"$schema": _Generator.schema_dialect, "title": title, **schema})
        for name, (title, schema) in schemas.items()
    }


def api_document() -> Schema:
    """The OpenAPI document, without the schemas' descriptions, which vary between versions of FastAPI and pydantic."""
    document = openapi()
    for schema in document["components"]["schemas"].values():
        schema.pop("description", None)
    return document


# The reference is put together from the declarations, since click's own help text varies with its version.


def _value(parameter: click.Parameter) -> str:
    if parameter.metavar:
        return parameter.metavar
    if isinstance(parameter.type, click.Choice):
        return "|".join(map(str, parameter.type.choices))
    if isinstance(parameter, click.Argument):
        return str(parameter.name).upper()
    return "N" if isinstance(parameter.type, click.types.IntParamType) else parameter.opts[0].lstrip("-").upper()


def _argument(argument: click.Argument) -> str:
    if argument.metavar:
        return argument.metavar
    return (_value(argument) if argument.required else f"[{_value(argument)}]") + "..." * (argument.nargs == -1)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _flag(option: click.Option) -> str:
    spelling = ", ".join([*option.opts, *option.secondary_opts]) + ("" if option.is_flag else f" {_value(option)}")
    default = f" Default: {option.default}." if option.show_default else ""
    return _row(f"`{spelling}`", (option.help or "") + default)


def _help(command: click.Command) -> str:
    """A command's help as Markdown. A paragraph that starts with \\b keeps its lines, as it does in click."""
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    return "\n\n".join(f"```text{each[1:]}\n```" if each.startswith("\b") else each for each in paragraphs)


def _section(words: Words, command: click.Command) -> list[str]:
    arguments = [_argument(p) for p in command.params if isinstance(p, click.Argument)]
    blocks = [f"### `{' '.join(['amem', *words, *arguments])}`", _help(command)]
    aliases = [f"`amem {' '.join(other)}`" for other, same in _walk(root, ()) if same is command and other != words]
    if aliases:
        blocks.append(f"Also {', '.join(aliases)}.")
    options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden and p.opts != ["--json"]]
    if options:
        blocks.append("\n".join(["| flag | meaning |", "|---|---|", *map(_flag, options)]))
    return blocks


_INTRODUCTION = """\
# Command line

<!-- Written by scripts/generate.py. -->

Results go to stdout, and messages and progress to stderr. A failure exits 1, or 2 for bad usage. With `--json`, a
command prints what its schema in [contracts/cli](../contracts/cli) describes, and a failure prints
`{"error": {"code", "message", "hint"}}` on stderr. Any unique prefix of an id will do."""

_ENVIRONMENT = """\
## Environment

| variable | meaning |
|---|---|
| `AMEM_HOME` | Where amem keeps everything: see [the home](format.md#the-home). |
| `AMEM_KEY` | The keys of [encrypted remotes](sync.md#encryption), separated by commas or spaces. |
| `AMEM_NO_AUTO_SYNC` | Set to 1, no background sync is started. |
| `AMEM_DEBUG` | Set to 1, an internal error shows its traceback. |
| `NO_COLOR` | Turns colour off. |"""


def reference() -> str:
    blocks, every = [_INTRODUCTION], commands()
    for title, names in SECTIONS.items():
        blocks.append(f"## {title}")
        blocks += [block for words in every if words[0] in names for block in _section(words, every[words])]
    rows = [
        _row(f"`{s.key}`", f"`{json.dumps(s.default)}`", s.expects, s.about + " Secret." * s.secret)
        for s in Catalog(**_declared()).settings().values()
    ]
    kept = "`amem config` keeps these in the home's `config.toml`, and secrets in `secrets.toml`. They do not sync."
    blocks += ["## Settings", kept]
    blocks += ["\n".join(["| key | default | takes | meaning |", "|---|---|---|---|", *rows]), _ENVIRONMENT]
    return "\n\n".join(blocks) + "\n"


def _tool_argument(name: str, field: Schema, required: list[str]) -> str:
    takes = " | ".join(field.get("enum", [field["type"]]))
    default = f" Default: {field['default']}." if "default" in field else ""
    return _row(f"`{name}`" + " (required)" * (name in required), takes, field["description"] + default)


def tool_reference() -> str:
    blocks = ["# MCP tools", "<!-- Written by scripts/generate.py. -->", "[MCP](agents.md#mcp) explains the server."]
    for name, tool in TOOLS.items():
        schema = tool.input_schema()
        rows = [_tool_argument(*field, schema.get("required", [])) for field in schema["properties"].items()]
        result = f"[Schema of the result](../contracts/mcp/{name}.schema.json)."
        blocks += [f"## `{name}`", f"{tool.description}{' Read-only.' * tool.read_only} {result}"]
        blocks.append("\n".join(["| argument | takes | meaning |", "|---|---|---|", *rows]))
    return "\n\n".join(blocks) + "\n"


def changes(folder: Path = ROOT) -> dict[str, str | None]:
    """The right text for each stale file; None for a schema that nothing declares any more."""
    present = {path.relative_to(folder).as_posix() for path in folder.glob("contracts/**/*.schema.json")}
    wanted = {
        **dict.fromkeys(present),
        **contracts(),
        **plugins.repository_files(),
        "amem/catalog.py": catalog(),
        "amem/mcp/opening.json": record_opening.recorded(),
        "contracts/openapi.json": _text(api_document()),
        "docs/cli.md": reference(),
        "docs/mcp-tools.md": tool_reference(),
    }
    return {
        name: text
        for name, text in sorted(wanted.items())
        if not (folder / name).exists() or (folder / name).read_text(encoding="utf-8") != text
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a file is stale")
    only_check = parser.parse_args().check
    stale = changes()
    for name, text in stale.items():
        print(name)
        if only_check:
            continue
        if text is None:
            (ROOT / name).unlink()
        else:
            (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
    return int(only_check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
