"""Compare two public surfaces (see scripts/public_surface.py), and list what breaks programs written for the older.

Inputs may widen. Outputs may gain keys and enum values, but no key may go, become optional or change type.
"""

from collections.abc import Iterator

from scripts.public_surface import Item, Schema, Surface

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_REMARKS = {"$schema", "title", "description", "examples", "deprecated"}
_STRUCTURE = {"type", "enum", "default", "properties", "required", "additionalProperties", "items", "prefixItems"}
_UNDERSTOOD = {*_REMARKS, *_STRUCTURE, *_LOWER_BOUNDS, *_UPPER_BOUNDS}


def _alternatives(schema: Schema) -> list[Schema]:
    """One schema for each type that a value may have, however the union is spelled."""
    rest = {word: value for word, value in schema.items() if word not in ("anyOf", "oneOf", "const", "default")}
    if "const" in schema:
        rest["enum"] = [schema["const"]]
    if isinstance(schema.get("type"), list):
        return [rest | {"type": name} for name in schema["type"]]
    if not (members := schema.get("anyOf") or schema.get("oneOf")):
        return [rest]
    merged: list[Schema] = []
    for each in (each for member in members for each in _alternatives(rest | member)):
        same = next((other for other in merged if "enum" in other and other.get("type") == each.get("type")), None)
        if same and "enum" in each:
            same["enum"] = [*same["enum"], *each["enum"]]
        else:
            merged.append(each)
    return merged


def _includes(wide: Schema, narrow: Schema) -> bool:
    types = wide.get("type"), narrow.get("type")
    return types[0] in (None, types[1]) or types == ("number", "integer")


def _type_names(alternatives: list[Schema]) -> str:
    return " or ".join(sorted({each.get("type", "anything") for each in alternatives}))


def _schema_breaks(old: Schema, new: Schema, where: str, *, taken: bool) -> Iterator[str]:
    if taken and "default" in old and old["default"] != new.get("default"):
        yield f"{where}: the default was {old['default']!r}, and is {new.get('default')!r}"
    olds, news = _alternatives(old), _alternatives(new)
    # Every input that was accepted must still be, and every output must be of a form that programs know.
    pairs = [(o, n) for o in olds for n in news if (_includes(n, o) if taken else _includes(o, n))]
    choices = [[pair for pair in pairs if pair[0 if taken else 1] is each] for each in (olds if taken else news)]
    if not taken:  # nor may a result lose one of its forms
        choices += [[pair for pair in pairs if pair[0] is o] for o in olds if "properties" in o or "items" in o]
    if not all(choices):
        yield f"{where}: the type was {_type_names(olds)}, and is {_type_names(news)}"
        return
    compared = {(id(o), id(n)): [*_same_type_breaks(o, n, where, taken=taken)] for o, n in pairs}
    for candidates in choices:
        yield from min((compared[id(o), id(n)] for o, n in candidates), key=len)


def _same_type_breaks(old: Schema, new: Schema, where: str, *, taken: bool) -> Iterator[str]:
    if "enum" in old and "enum" in new:
        yield from (f"{where}: the value {value!r} is gone" for value in old["enum"] if value not in new["enum"])
    elif taken and "enum" in new:
        yield f"{where}: it now takes only {', '.join(map(repr, new['enum']))}"

    for word in (*_LOWER_BOUNDS, *_UPPER_BOUNDS) if taken else ():
        sign = 1 if word in _LOWER_BOUNDS else -1
        if word in new and (word not in old or sign * new[word] > sign * old[word]):
            yield f"{where}: {word} was {old.get(word, 'not set')}, and is {new[word]}"
    # Whether another pattern is wider cannot be told, so it counts as a break, as does any keyword not known here.
    for word in sorted((new if taken else old).keys() - _UNDERSTOOD):
        if old.get(word) != new.get(word):
            yield f"{where}: {word} was {old.get(word, 'not set')}, and is {new.get(word, 'not set')}"

    for key, member in old.get("properties", {}).items():
        if key not in new.get("properties", {}):
            yield f"{where}.{key}: gone"
            continue
        if not taken and key in old.get("required", ()) and key not in new.get("required", ()):
            yield f"{where}.{key}: now optional"
        yield from _schema_breaks(member, new["properties"][key], f"{where}.{key}", taken=taken)
    if taken:
        yield from (
            f"{where}.{key}: now required" for key in new.get("required", ()) if key not in old.get("required", ())
        )
        if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
            yield f"{where}: unknown keys are now refused"

    for word, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        members = [{} if each.get(word, True) is True else each[word] for each in (old, new)]
        if any(members) and False not in members:
            yield from _schema_breaks(*members, where + suffix, taken=taken)
    before, after = old.get("prefixItems", []), new.get("prefixItems", [])
    if len(before) != len(after):
        yield f"{where}: it had {len(before)} members, and has {len(after)}"
    for position, members in enumerate(zip(before, after, strict=False)):
        yield from _schema_breaks(*members, f"{where}[{position}]", taken=taken)


def _item_breaks(old: Item, new: Item | None, where: str) -> Iterator[str]:
    if new is None:
        yield f"{where}: gone"
        return
    yield from (f"{where}: no longer usable {way}" for way in old.get("usable", ()) if way not in new.get("usable", ()))
    if new.get("required") and not old.get("required"):
        yield f"{where}: now required"
    elif "default" in old and not old.get("required") and old["default"] != new.get("default"):
        yield f"{where}: the default was {old['default']}, and is {new.get('default')}"
    if "takes" in old:
        yield from _schema_breaks(old["takes"], new.get("takes", {}), f"{where} input", taken=True)
    if "gives" in old:
        yield from _schema_breaks(old["gives"], new.get("gives", {}), f"{where} output", taken=False)
    before, after = old.get("parameters", {}), new.get("parameters", {})
    for name, parameter in before.items():
        yield from _item_breaks(parameter, after.get(name), f"{where}, {name}")
    yield from (
        f"{where}, {name}: new and required" for name in after if name not in before and after[name]["required"]
    )


def _takes_several(surface: Surface, command: str) -> bool:
    return "several times" in surface.get(command, {}).get("parameters", {}).get("argument 1", {}).get("usable", ())


def _as_old_callers_meet_it(old: Surface, new: Surface) -> Surface:
    """A command that has come to take several arguments may print a list for them, which no older caller can get."""
    seen = dict(new)
    for command in old:
        output = "schema cli/" + "-".join(command.split()[2:])
        if output in new and _takes_several(new, command) and not _takes_several(old, command):
            single = [each for each in _alternatives(new[output]["gives"]) if each.get("type") != "array"]
            seen[output] = Item(gives={"anyOf": single}) if single else new[output]
    return seen


def breaking_changes(old: Surface, new: Surface) -> list[str]:
    new = _as_old_callers_meet_it(old, new)
    return list(dict.fromkeys(line for name, item in old.items() for line in _item_breaks(item, new.get(name), name)))
