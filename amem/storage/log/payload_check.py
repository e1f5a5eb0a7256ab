"""Checking a JSON value against the TypedDict that declares it.

Every reader folds new rows, and none can afford to import pydantic, so this covers the few forms that
payloads use. The same classes give the JSON Schemas in contracts/, and a test checks that the two agree.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

Check = Callable[[Any], bool]
# Values of these types need only a type check.
_SCALARS = (str, int, bool, dict)


def _record(shape: Any) -> Check:
    hints = {name: dict if hint == dict[str, Any] else hint for name, hint in get_type_hints(shape).items()}

    # Rows come in a handful of layouts, so the keys and scalar types of each are judged once.
    @lru_cache(maxsize=256)
    def still_to_check(names: tuple[str, ...], *types: type) -> list[tuple[str, Check]] | None:
        known = {name: found for name, found in zip(names, types, strict=True) if name in hints}
        mistyped = any(hints[name] in _SCALARS and found is not hints[name] for name, found in known.items())
        if mistyped or not known.keys() >= shape.__required_keys__:
            return None
        return [(name, checker(hints[name])) for name in known if hints[name] not in _SCALARS]

    def check(value: Any) -> bool:
        if type(value) is not dict or (rest := still_to_check(tuple(value), *map(type, value.values()))) is None:
            return False
        for name, is_valid in rest:  # noqa: SIM110 (a generator here slows a reindex)
            if not is_valid(value[name]):
                return False
        return True

    return check


@cache
def checker(shape: Any) -> Check:
    """A function that tells whether a value fits `shape`. Unknown fields pass, since a later version may add them."""
    origin, arguments = get_origin(shape), get_args(shape)
    if shape in _SCALARS:
        return lambda value: type(value) is shape
    if shape is float:
        return lambda value: type(value) in (int, float)
    if origin is Literal:
        return arguments.__contains__
    if origin is list:
        is_valid = checker(arguments[0])
        return lambda value: type(value) is list and all(map(is_valid, value))
    if origin is dict and arguments[1] is Any:
        return lambda value: type(value) is dict
    if origin is dict:
        is_valid = checker(arguments[1])
        return lambda value: type(value) is dict and all(map(is_valid, value.values()))
    return _record(shape)
