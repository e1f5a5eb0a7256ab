#!/usr/bin/env python3
"""Print, as JSON, all that the amem in a source tree offers to programs. scripts/breaking_changes.py compares two.

It runs against every release too, so it may import only the modules that never move.
"""

import argparse
import ast
import dataclasses
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import types
import typing
from collections import abc
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import click
import typing_extensions

Schema = dict[str, Any]


class Item(TypedDict, total=False):
    """A command, setting, route or the like, or a parameter of one."""

    takes: Schema
    gives: Schema
    default: Any
    required: bool
    # The ways in which it may be used, such as "by name". There may be more later, but never fewer.
    usable: list[str]
    parameters: dict[str, "Item"]


Surface = dict[str, Item]
Items = Iterator[tuple[str, Item]]


def _default(value: object) -> str:
    """A default value as text. Only plain values get their repr, since others would show a class name or an address."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_default, value))}]"
    return repr(value) if value is None or isinstance(value, str | bytes | int | float | dict) else "an object"


# Commands


def _value_schema(kind: click.ParamType) -> Schema:
    if isinstance(kind, click.Choice):
        return {"type": "string", "enum": [*map(str, kind.choices)]}
    for number, name in ((click.types.IntParamType, "integer"), (click.types.FloatParamType, "number")):
        if isinstance(kind, number):
            bounds = {"minimum": getattr(kind, "min", None), "maximum": getattr(kind, "max", None)}
            return {"type": name, **{word: bound for word, bound in bounds.items() if bound is not None}}
    return {"type": "string"}


def _command_parameters(context: click.Context) -> Items:
    position = 0
    for parameter in context.command.get_params(context):
        item = Item(required=parameter.required, default=_default(parameter.to_info_dict()["default"]))
        if isinstance(parameter, click.Option) and (parameter.is_flag or parameter.count):
            item["usable"] = ["without a value"]
        else:
            item["takes"] = _value_schema(parameter.type)
            item["usable"] = ["with a value" if parameter.nargs < 2 else f"with {parameter.nargs} values"]
            if parameter.multiple or parameter.nargs == -1:
                item["usable"].append("several times")
            if not getattr(parameter.type, "case_sensitive", True):
                item["usable"].append("in any case")
        if isinstance(parameter, click.Argument):  # its name is never typed
            position += 1
            yield f"argument {position}", item
        else:
            yield from ((spelling, item) for spelling in (*parameter.opts, *parameter.secondary_opts))


def _skips_list(group: click.Group) -> bool:
    """Whether a group accepts `list` without having such a subcommand."""
    rest = [group.parse_args(click.Context(group, resilient_parsing=True), [word, "x"]) for word in ("list", "other")]
    return rest[0] != rest[1]


def commands(command: click.Command, name: str = "amem", parent: click.Context | None = None) -> Items:
    context = click.Context(command, parent, name, **command.context_settings)
    is_group = isinstance(command, click.Group)
    item = Item(
        parameters=dict(_command_parameters(context)),
        usable=["without a subcommand"] if not is_group or command.invoke_without_command else [],
    )
    yield f"command {_path(context)}", item
    if is_group:
        if _skips_list(command):
            yield f"command {_path(context)} list", item
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), child, context)


def _path(context: click.Context) -> str:
    return f"{_path(context.parent)} {context.info_name}" if context.parent else str(context.info_name)


# Settings

# A setting checks its value with a function, so the only way to learn what it takes is to try.
_SAMPLES = [
    *(
        "",
        "true",
        "off",
        "-1",
        "0.5",
        "one,two",
        "/a/path",
        "owner/name",
        "http://localhost:1",
        "https://example.com/a",
    ),
    *("run {prompt}", "123456:" + "a" * 35, "whsec_" + "a" * 32),
]


def settings(reference: str) -> Items:
    """Describe each setting, by trying it with every word and number in the reference's column "takes"."""
    from amem import AmemError
    from amem.catalog import CATALOG

    takes = dict(re.findall(r"(?m)^\| `([a-z_.]+)` \| `.*?` \| (.+?) \|", reference.partition("\n## Settings\n")[2]))
    for key, setting in CATALOG.settings().items():
        usable = []
        for sample in dict.fromkeys([*re.findall(r"\w+(?:[.:]\w+)*", takes.get(key, "")), *_SAMPLES]):
            try:
                setting.read(sample)
            except AmemError:
                continue
            usable.append(f"with {sample!r}")
        gives = _type_schema(type(setting.default))
        yield f"setting {key}", Item(default=_default(setting.default), gives=gives, usable=usable)


# Error codes


def _last_name(node: ast.expr) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _bindings(target: ast.expr, value: ast.expr, name: str, module: ast.Module) -> Iterator[ast.expr]:
    if isinstance(target, ast.Name) and target.id == name:
        yield value
    elif isinstance(target, ast.Tuple) and name in (names := [*map(_last_name, target.elts)]):
        for row in _literals(value, module):
            if isinstance(row, ast.Tuple) and len(row.elts) == len(names):
                yield row.elts[names.index(name)]


def _literals(node: ast.expr, module: ast.Module, seen: tuple[str, ...] = ()) -> Iterator[ast.expr]:
    """What an expression may stand for, through conditions, look-ups, and the module's assignments and loops."""
    values: list[ast.expr] = []
    match node:
        case ast.IfExp():
            values = [node.body, node.orelse]
        case ast.Call(func=ast.Attribute(value=ast.Dict() as table, attr="get")):
            values = [*table.values, *node.args[1:]]
        case ast.Name(id=name) if name not in seen:
            seen = (*seen, name)
            for each in ast.walk(module):
                if isinstance(each, ast.Assign | ast.AnnAssign) and each.value:
                    target = each.targets[0] if isinstance(each, ast.Assign) else each.target
                    values += _bindings(target, each.value, name, module)
                elif isinstance(each, ast.For) and name in map(_last_name, ast.walk(each.target)):
                    for table in _literals(each.iter, module, seen):
                        for row in getattr(table, "elts", ()):
                            values += _bindings(each.target, row, name, module)
        case _:
            yield node
    for value in values:
        yield from _literals(value, module, seen)


def _code_takers(definitions: list[ast.FunctionDef | ast.ClassDef]) -> dict[str, int]:
    """The functions and classes that take a `code` and a `message`, and the position of the code."""
    takers: dict[str, int] = {}
    subclasses = []
    for definition in definitions:
        function = definition
        if isinstance(definition, ast.ClassDef):
            function = next((each for each in definition.body if getattr(each, "name", "") == "__init__"), None)
        if function:
            names = [argument.arg for argument in function.args.args if argument.arg != "self"]
        else:
            names = [_last_name(each.target) for each in definition.body if isinstance(each, ast.AnnAssign)]
            subclasses.append(definition)
        if {"code", "message"} <= set(names):
            takers[definition.name] = names.index("code")
    while found := {
        heir.name: takers[base]
        for heir in subclasses
        for base in map(_last_name, heir.bases)
        if base in takers and heir.name not in takers
    }:
        takers |= found
    return takers


def error_codes(package: Path) -> set[str]:
    modules = [ast.parse(path.read_bytes()) for path in sorted(package.rglob("*.py"))]
    nodes = [(node, module) for module in modules for node in ast.walk(module)]
    # AmemError's own __init__ makes `super().__init__(code, ...)` one of them.
    takers = _code_takers([node for node, _ in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)])
    codes = set()
    for node, module in nodes:
        if isinstance(node, ast.Call) and (position := takers.get(_last_name(node.func))) is not None:
            for given in (*node.args[position : position + 1], *(k.value for k in node.keywords if k.arg == "code")):
                codes |= {each.value for each in _literals(given, module) if isinstance(each, ast.Constant)}
    return {code for code in codes if isinstance(code, str) and re.fullmatch(r"[a-z][a-z0-9_]*", code)}


# Python

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


@cache
def _namespace(module_name: str) -> dict[str, Any]:
    """A module's global names, including those that it imports for type checking only."""
    module = sys.modules[module_name]
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If) and _last_name(node.test) == "TYPE_CHECKING":
            exec(compile(ast.Module(node.body, []), module_name, "exec"), names)
    return names


def _hints(annotated: Any) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for owner in reversed(getattr(annotated, "__mro__", [annotated])):
        if owner.__module__.partition(".")[0] == "amem":
            names |= _namespace(owner.__module__)
    return typing_extensions.get_type_hints(annotated, localns=names)


def _type_schema(hint: Any, *, taken: bool = False, within: tuple[Any, ...] = ()) -> Schema:
    """Describe a Python type by its structure, since the names of amem's own classes are not public."""

    def of(member: Any) -> Schema:
        return _type_schema(member, taken=taken, within=(*within, hint))

    kind, members = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Any, object) or hint in within or isinstance(hint, typing.TypeVar):
        return {}
    if kind in (typing.Union, types.UnionType):
        return {"anyOf": [*map(of, members)]}
    if kind is typing.Literal:
        return {"anyOf": [{"type": _JSON_TYPES[type(value)], "const": value} for value in members]}
    if kind in _JSON_TYPES:
        return {"type": _JSON_TYPES[kind]}
    if typing_extensions.is_typeddict(kind):
        fields = {name: of(member) for name, member in _hints(kind).items()}
        return {"type": "object", "properties": fields, "required": sorted(kind.__required_keys__)}
    if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
        fields = {name: of(member) for name, member in _hints(kind).items() if not name.startswith("_")}
        needed = [name for name, each in inspect.signature(kind).parameters.items() if each.default is each.empty]
        return {"type": "instance", "properties": fields, "required": needed if taken else [*fields]}
    if not isinstance(kind, type) or kind.__module__.partition(".")[0] == "amem":
        return {"type": "instance"}
    if issubclass(kind, abc.Mapping):
        return {"type": "object", "additionalProperties": of(members[1]) if members else {}}
    if kind is tuple and members and members[-1] is not ...:
        return {"type": "tuple", "prefixItems": [*map(of, members)]}
    if kind is not bytes and issubclass(kind, abc.Iterable):
        # A parameter may go from a list to any iterable, but a result may not.
        name = "array" if taken or kind is list else kind.__name__
        return {"type": name, "items": of(members[0]) if members else {}}
    return {"type": kind.__name__}


def signature(function: Any) -> Item:
    hints = _hints(inspect.unwrap(function))
    parameters: dict[str, Item] = {}
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items(), 1):
        hint, kind = hints.get(name, Any), parameter.kind
        item = Item(takes=_type_schema(hint, taken=True), required=False, usable=[])
        if kind is parameter.VAR_KEYWORD and typing.get_origin(hint) in (typing.Unpack, typing_extensions.Unpack):
            keywords = _type_schema(typing.get_args(hint)[0], taken=True)
            for key, schema in keywords["properties"].items():
                parameters[key] = Item(takes=schema, required=key in keywords["required"], usable=["by name"])
            continue
        if kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            name = "*args" if kind is parameter.VAR_POSITIONAL else "**kwargs"
        elif parameter.default is parameter.empty:
            item["required"] = True
        else:
            item["default"] = _default(parameter.default)
        if kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD, parameter.VAR_POSITIONAL):
            item["usable"].append(f"at position {position}")
        if kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            item["usable"].append("by name")
        parameters[name] = item
    return Item(parameters=parameters, gives=_type_schema(hints.get("return", Any)))


def python_names(guide: str) -> Items:
    import amem

    for name in amem.__all__:
        found = getattr(amem, name)
        if not isinstance(found, type):
            yield f"python amem.{name}", Item(gives=_type_schema(type(found)))
        elif issubclass(found, Exception):
            attributes = {key: _type_schema(type(value)) for key, value in vars(found("code", "text", "text")).items()}
            yield f"python amem.{name}", Item(gives={"type": "Exception", "properties": attributes})
        else:
            yield f"python amem.{name}", Item(gives=_type_schema(found))
            for key, member in inspect.getmembers(found, lambda member: isinstance(member, property)):
                if not key.startswith("_"):
                    yield f"python amem.{name}.{key}", Item(gives=_type_schema(_hints(member.fget).get("return", Any)))

    with tempfile.TemporaryDirectory() as folder, amem.Memory.open(Path(folder, "home"), folder, env={}) as memory:
        for name, member in inspect.getmembers(amem.Memory):
            if name.startswith("_") and name not in ("__enter__", "__exit__"):
                continue
            if callable(member):
                yield f"python Memory.{name}", signature(getattr(memory, name))
        for attribute, listed in re.findall(r"(?m)^\| `memory\.(\w+)` \|(.+)\|$", guide):
            for name in re.findall(r"`(\w+)`", listed):
                if (method := getattr(getattr(memory, attribute, None), name, None)) is not None:
                    yield f"python memory.{attribute}.{name}", signature(method)


# Contracts

# Whether programs write it, read it, or both. A release reads the rows of a later one, and the reverse.
_DIRECTIONS = {
    r"mcp/.+-input|event-line|replay-.+|openclaw-result": ("takes",),
    r"mcp/.+|cli/.+|error|openclaw-.+": ("gives",),
    r"line|row|stub|formats": ("takes", "gives"),
    r"brief-.+": (),  # caches, which are not public
}


def resolved(node: Any, document: Schema, within: tuple[str, ...] = ()) -> Any:
    """Replace each $ref by its target, since the names of definitions are those of internal classes."""
    if isinstance(node, list):
        return [resolved(each, document, within) for each in node]
    if not isinstance(node, dict):
        return node
    rest = {key: resolved(value, document, within) for key, value in node.items() if key not in ("$ref", "$defs")}
    if not (reference := node.get("$ref")) or reference in within:
        return rest
    target = document
    for step in reference.split("/")[1:]:
        target = target[step]
    return resolved(target, document, (*within, reference)) | rest


def schemas(contracts: Path) -> Items:
    for path in sorted(contracts.rglob("*.schema.json")):
        name = path.relative_to(contracts).as_posix().removesuffix(".schema.json")
        directions = next((ways for pattern, ways in _DIRECTIONS.items() if re.fullmatch(pattern, name)), None)
        if directions is None:
            raise ValueError(f"Say in _DIRECTIONS in {__file__} whether programs write or read {path}.")
        if not directions:
            continue
        document = json.loads(path.read_bytes())
        schema = resolved(document, document)
        for case in schema.pop("allOf") if name == "row" else ():
            op, payload = case["if"]["properties"]["op"]["const"], case["then"]["properties"]["payload"]
            yield f"row {op}", Item(takes=payload, gives=payload)
        yield f"schema {name}", dict.fromkeys(directions, schema)


def routes(contracts: Path) -> Items:
    document = json.loads((contracts / "openapi.json").read_bytes())
    for path, operations in resolved(document["paths"], document).items():
        for method, operation in operations.items():
            parameters = {
                f"{each['in']} {each['name']}": Item(takes=each["schema"], required=each.get("required", False))
                for each in operation.get("parameters", ())
            }
            body = operation.get("requestBody", {})
            for media, content in body.get("content", {}).items():
                parameters[f"body {media}"] = Item(takes=content["schema"], required=body.get("required", False))
            credentials = [f"with {scheme}" for each in operation.get("security", ()) for scheme in each]
            name = f"{method.upper()} {path}"
            # A route that asks for no token takes any.
            unguarded = ["without a token", *(f"with {scheme}" for scheme in document["components"]["securitySchemes"])]
            yield f"route {name}", Item(parameters=parameters, usable=credentials or unguarded)
            for status, response in operation["responses"].items():
                for media, content in response.get("content", {"empty": {}}).items():
                    yield f"response {name} {status} {media}", Item(gives=content.get("schema", {}))


def _describe_here(tree: Path, release: Path) -> Surface:
    import amem
    from amem.cli.main import root

    if Path(amem.__file__).parent != tree / "amem":
        sys.exit(f"{tree} has no amem: {amem.__file__} was imported instead.")
    return dict([
        *commands(root),
        *settings((release / "docs/cli.md").read_text(encoding="utf-8")),
        *((f"error {code}", Item()) for code in sorted(error_codes(tree / "amem"))),
        *python_names((release / "docs/python.md").read_text(encoding="utf-8")),
        *schemas(tree / "contracts"),
        *routes(tree / "contracts"),
    ])  # fmt: skip


def describe(tree: Path, release: Path) -> Surface:
    """The public surface of `tree`.

    The release's docs say which methods and values to look for, so that editing the docs cannot hide a loss.
    """
    result = subprocess.run([sys.executable, "-P", __file__, tree, release], stdout=subprocess.PIPE, check=True)
    return json.loads(result.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("release", type=Path, nargs="?", help="the tree whose docs to go by (default: the same)")
    arguments = parser.parse_args()
    tree = arguments.tree.resolve()
    sys.path.insert(0, os.fspath(tree))
    print(json.dumps(_describe_here(tree, arguments.release or tree)))


if __name__ == "__main__":
    main()
