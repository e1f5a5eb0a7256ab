"""Making a folder read-only for a process."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


def _obey_file_modes():
    if os.geteuid() == 0:
        drop_from_bounding_set, override_file_modes = 24, 1
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_file_modes, 0, 0, 0)


@contextmanager
def read_only(machine):
    """Yields the options for a process that may not write the home, even as root."""
    if os.geteuid() == 0 and sys.platform != "linux":
        pytest.skip("root can be held to file modes only on Linux")
    modes = {path: path.stat().st_mode for path in (machine.home, *machine.home.rglob("*"))}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        probe = subprocess.run(["touch", machine.home / "probe"], preexec_fn=_obey_file_modes, capture_output=True)
        if probe.returncode == 0:
            pytest.skip("this process cannot give up its right to write everywhere")
        yield {"preexec_fn": _obey_file_modes}
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
