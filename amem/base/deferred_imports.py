"""Importing click, dataclasses and uuid without the standard modules that they import but hardly use.

`inspect`, `copy`, `platform` and `gettext` would add about one interpreter start to every command.
"""

import os
import sys
from types import ModuleType


def _real(name: str, attribute: str) -> object:
    if isinstance(sys.modules.get(name), _Deferred):
        del sys.modules[name]
    return getattr(__import__(name), attribute)


class _Deferred(ModuleType):
    """Stands in for a module, and imports it as soon as anything is asked for that was not given here."""

    def __init__(self, name: str, **given: object) -> None:
        super().__init__(name)
        vars(self).update(given)

    def __getattr__(self, attribute: str) -> object:
        if attribute == "__path__":  # `from ... import` asks, to tell a package
            raise AttributeError(attribute)
        return _real(self.__name__, attribute)


def _when_called(name: str, function: str) -> object:
    return lambda *arguments: _real(name, function)(*arguments)  # type: ignore[operator]


def _cleandoc(text: str) -> object:
    """click tidies the help of each option, which is one line that needs none."""
    is_tidy = text.isprintable() and text == text.strip()
    return text if is_tidy else _when_called("inspect", "cleandoc")(text)  # type: ignore[operator]


def _own_annotations(cls: type) -> dict[str, object]:
    """All that dataclasses asks of `inspect.get_annotations`, in Python 3.12 and 3.13."""
    return dict(vars(cls).get("__annotations__", {}))


def import_lightly(*names: str) -> None:
    """Only what is imported here gets a stand-in. Any later `import inspect` loads the real module."""
    stand_ins = [
        _Deferred("copy"),
        _Deferred("inspect", cleandoc=_cleandoc, get_annotations=_own_annotations),
        _Deferred("gettext", gettext=_when_called("gettext", "gettext"), ngettext=_when_called("gettext", "ngettext")),
    ]
    if sys.platform == "linux":  # where `uuid` asks which system it is on
        stand_ins.append(_Deferred("platform", system=lambda: os.uname().sysname))
    for module in stand_ins:
        sys.modules.setdefault(module.__name__, module)
    try:
        for name in names:
            __import__(name)
    finally:
        for module in stand_ins:
            if sys.modules.get(module.__name__) is module:
                del sys.modules[module.__name__]
