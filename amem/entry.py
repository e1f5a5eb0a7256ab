"""The `amem` command. Hooks go their own way before anything slow is imported."""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
else:  # what importlib.machinery exports, without the millisecond that importing it takes
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import SourceFileLoader


class _OwnModules:
    """Finds amem's modules with one look each. Python's search of each folder adds a twentieth to a command's time."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", _target: object = None) -> "ModuleSpec | None":
        if not (path and name.startswith("amem.")):
            return None
        stem = f"{path[0]}{os.sep}{name.rpartition('.')[2]}"
        for file, folders in ((f"{stem}.py", None), (f"{stem}{os.sep}__init__.py", [stem])):
            if os.access(file, os.R_OK):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.submodule_search_locations, spec.has_location = folders, True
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


def main() -> None:
    # Start-up makes many objects and no garbage, so looking for cycles this often only costs time.
    gc.set_threshold(100_000, 20, 20)
    sys.meta_path.insert(0, _OwnModules())
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from amem.hooks.main import run

        run(arguments[1:])
    else:
        from amem.cli.main import run

        try:
            run(arguments)
        except SystemExit as ended:
            _exit_at_once(ended.code)
            raise
