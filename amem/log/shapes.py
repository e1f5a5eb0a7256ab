"""Checking a JSON value against the TypedDict that declares it.

Every reader folds new rows, and none can afford to import pydantic, so this covers the few forms that
payloads use. The same classes give the JSON Schemas in contracts/, and a test holds the two together.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

Check = Callable[[Any], bool]
_SCALARS = (str, int, bool)


def _record(shape: Any) -> Check:
    hints = get_type_hints(shape)
    scalars = {name: hint for name, hint in hints.items() if hint in _SCALARS}
    others = [(name, checker(hint)) for name, hint in hints.items() if name not in scalars]
    required = shape.__required_keys__
    expected = scalars.get

    def check(value: Any) -> bool:
        if type(value) is not dict or not value.keys() >= required:
            return False
        for name, item in value.items():
            wanted = expected(name)
            if wanted is not None and type(item) is not wanted:
                return False
        for name, holds in others:  # noqa: SIM110 (a generator here slows a reindex)
            if name in value and not holds(value[name]):
                return False
        return True

    return check


@cache
def checker(shape: Any) -> Check:
    """Unknown fields pass, since a later version may add them."""
    origin, arguments = get_origin(shape), get_args(shape)
    if shape in _SCALARS:
        return lambda value: type(value) is shape
    if origin is Literal:
        return arguments.__contains__
    if origin is list:
        holds = checker(arguments[0])
        return lambda value: type(value) is list and all(map(holds, value))
    if origin is dict and arguments[1] is Any:
        return lambda value: type(value) is dict
    if origin is dict:
        holds = checker(arguments[1])
        return lambda value: type(value) is dict and all(map(holds, value.values()))
    return _record(shape)
