"""The `amem` command. Hooks go their own way before anything slow is imported."""

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import MAGIC_NUMBER
    from types import CodeType
else:  # what importlib.machinery exports, without the millisecond that importing it takes
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

_MOST_BYTECODE = 120_000
_PURE_PYTHON = ("amem.", "click.", "json.", "sqlite3.", "collections.", "re.")
# The modules of the standard library that hooks and commands load, and that are written in Python.
_STANDARD = frozenset({
    "__future__", "_weakrefset", "collections", "contextlib", "copyreg", "dataclasses", "datetime", "enum", "fnmatch",
    "functools", "importlib", "json", "keyword", "operator", "re", "reprlib", "sqlite3", "threading", "types", "typing",
    "uuid", "warnings", "weakref",
})  # fmt: skip


class _Loader(SourceFileLoader):
    """Reads bytecode that is current in three system calls, and leaves every other case to Python."""

    def __init__(self, name: str, file: str, source: os.stat_result) -> None:
        super().__init__(name, file)
        folder, _, base = file.rpartition(os.sep)
        self.cached = f"{folder}{os.sep}__pycache__{os.sep}{base[:-2]}{sys.implementation.cache_tag}.pyc"
        # The header that PEP 552 gives bytecode which is checked by its source's time and size.
        fields = (int(source.st_mtime) & 0xFFFFFFFF) << 32 | (source.st_size & 0xFFFFFFFF) << 64
        self._header = MAGIC_NUMBER + fields.to_bytes(12, "little")

    def get_code(self, fullname: str) -> "CodeType | None":
        try:
            descriptor = os.open(self.cached, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                data = os.read(descriptor, _MOST_BYTECODE)
            finally:
                os.close(descriptor)
            if data[:16] == self._header:
                code: CodeType = marshal.loads(memoryview(data)[16:])
                if code.co_filename == self.path:  # not so in a folder that has moved
                    return code
        except (OSError, EOFError, ValueError):
            pass
        return super().get_code(fullname)


class _OwnModules:
    """Finds the modules that most commands load, with one look each. Python's search adds a tenth to their time."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", _target: object = None) -> "ModuleSpec | None":
        if path and name.startswith(_PURE_PYTHON):
            stem = f"{path[0]}{os.sep}{name.rpartition('.')[2]}"
        elif name in _STANDARD and hasattr(os, "__file__"):
            stem = os.__file__.removesuffix("os.py") + name
        else:
            return None
        for file, folders in ((f"{stem}.py", None), (f"{stem}{os.sep}__init__.py", [stem])):
            try:
                loader = _Loader(name, file, os.stat(file))
            except OSError:
                continue
            spec = ModuleSpec(name, loader, origin=file)
            spec.submodule_search_locations, spec.has_location, spec.cached = folders, True, loader.cached
            return spec
        return None  # such as in a zip file, where the usual search goes on


def _exit_at_once(code: object) -> None:
    """A command has closed all that it opened, and tearing the interpreter down would add a twentieth to its time."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, AttributeError):
        return  # a closed pipe, which the ordinary exit reports
    if code is None or isinstance(code, int):
        os._exit(code or 0)


def _run_command(arguments: list[str]) -> None:
    from amem.base.deferred_imports import import_lightly

    import_lightly("dataclasses", "uuid")  # orjson imports both
    if arguments[:2] == ["note", "add"]:
        from amem.cli import note_add

        if fields := note_add.parse(arguments[2:]):
            return note_add.run(arguments, fields)
    import_lightly("click")
    from amem.cli.main import run

    return run(arguments)


def main() -> None:
    # Start-up makes many objects and no garbage, so looking for cycles this often only costs time.
    gc.set_threshold(100_000, 20, 20)
    if not (sys.flags.optimize or sys.pycache_prefix):  # which name bytecode differently
        sys.meta_path.insert(0, _OwnModules())
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from amem.hooks.main import run

        run(arguments[1:])
    else:
        try:
            _run_command(arguments)
        except SystemExit as ended:
            _exit_at_once(ended.code)
            raise
