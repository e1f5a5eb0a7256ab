"""The `amem` command. Hooks go their own way before anything slow is imported."""

import gc
import sys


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
        finally:
            gc.freeze()  # spares the exit a last walk over every object
