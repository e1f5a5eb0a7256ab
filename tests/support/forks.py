"""`python -m amem` as a fork of a process that has imported amem already, which saves most of a command's time.

It cannot show a fault of start-up, such as a missing import, so AMEM_TEST_LONG=1 starts every command anew.
"""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import time

SECONDS = 120
_READ_AT_START = ("PYTHON", "LC_", "LANG")
_NOT_PRELOADED = (
    "amem.__main__",
    "amem.mcp.",
    "amem.knowledge.search.semantic.",
    "amem.server.",
    "amem.attention.sources.",
)


def _start_up_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


class Forker:
    """Runs one command at a time, and ends with the process that made it."""

    def __init__(self, env):
        self._env = env
        self._free = threading.Lock()
        self._server = None
        atexit.register(self._stop)

    def run(self, arguments, stdin, cwd, env):
        """None if this needs a process of its own."""
        suits = hasattr(os, "fork") and _start_up_settings(env) == _start_up_settings(self._env)
        if not (suits and self._free.acquire(blocking=False)):
            return None
        try:
            self._server = self._server or subprocess.Popen(
                [sys.executable, "-P", __file__], env=self._env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            os.umask(umask := os.umask(0o022))
            pickle.dump((arguments, stdin, os.path.abspath(cwd), env, umask), self._server.stdin)
            self._server.stdin.flush()
            return subprocess.CompletedProcess(arguments, *pickle.load(self._server.stdout))
        except BaseException:
            self._stop()  # or the next command would get this one's answer
            raise
        finally:
            self._free.release()

    def _stop(self):
        if server := self._server:
            self._server = None
            with server:
                server.kill()


def _preload():
    import amem

    for module in pkgutil.walk_packages(amem.__path__, "amem."):
        if not module.name.startswith(_NOT_PRELOADED):
            importlib.import_module(module.name)
    gc.freeze()  # a collection would write to every page that the forks share


def _become_amem(streams, arguments, cwd, env, umask):
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[descriptor].fileno(), descriptor)
        old = getattr(sys, name)
        setattr(sys, name, os.fdopen(descriptor, old.mode, encoding=old.encoding, errors=old.errors, closefd=False))
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update({name: os.fspath(value) for name, value in env.items()})
    time.tzset()
    tempfile.tempdir = None
    signal.alarm(SECONDS)
    sys.argv[1:] = arguments
    runpy.run_module("amem", run_name="__main__", alter_sys=True)
    sys.exit()


def _serve():
    _preload()
    while sys.stdin.buffer.peek(1):
        arguments, given, *surroundings = pickle.load(sys.stdin.buffer)
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(given or b"")
            stdin.seek(0)
            if not (child := os.fork()):
                _become_amem((stdin, stdout, stderr), arguments, *surroundings)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            stdout.seek(0)
            stderr.seek(0)
            pickle.dump((code, stdout.read(), stderr.read()), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
