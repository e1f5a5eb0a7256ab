"""Killing a process group.

Run as a script, this is a watchdog: it reads the leader's pid from stdin, and kills the group when stdin closes, which
happens when the amem that started it dies. It imports nothing of amem, so that it starts at once.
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


if __name__ == "__main__" and (leader_pid := sys.stdin.read()):
    end_group(int(leader_pid))
