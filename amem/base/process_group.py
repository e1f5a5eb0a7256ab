"""Ends a process group. As a script it does so when its stdin closes, which is when the amem that started it dies.

It imports nothing of amem, so that it starts at once.
"""

import os
import sys

_SIGKILL = 9


def end_group(leader: int) -> None:
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        from contextlib import suppress

        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, _SIGKILL)


if __name__ == "__main__" and (told := sys.stdin.read()):
    end_group(int(told))
