"""The `amem` command. Hooks go their own way before anything slow is imported."""

import gc
import os
import sys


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
