"""Installing amem, giving it scratch homes, and timing whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
_AGENT_PREFIXES = (
    "AMEM_",
    "GIT_",
    "XDG_",
    "PYTHON",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "CURSOR_",
    "COPILOT_",
    "OPENCODE",
    "OPENCLAW_",
)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def environment(**added):
    """This process's variables, without those that mark an agent's shell or change what amem or git does."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_AGENT_PREFIXES)}
    return kept | {"AMEM_NO_AUTO_SYNC": "1"} | {name: str(value) for name, value in added.items()}


def install(venv, extras="", source=CHECKOUT):
    """Install a source tree as a user gets it: copied into an environment of its own, and byte-compiled."""
    if not (venv / "bin" / "python").exists():
        # Without pip there is no setuptools, whose start-up hook would slow the baseline and flatter the ratios.
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin" / "python", "install", "--quiet"]
    subprocess.run([*pip, f"{source}{extras}"], check=True, stderr=subprocess.DEVNULL)
    return venv / "bin"


class Site:
    """One machine: a scratch HOME with a checkout of one project. A folder that was one before is used as it is."""

    def __init__(self, folder, programs):
        self.programs = programs
        self.home = folder / "amem"
        self.project = folder / "app"
        is_new = not self.project.exists()
        self.project.mkdir(parents=True, exist_ok=True)
        self.env = environment(HOME=folder, AMEM_HOME=self.home, GIT_CONFIG_NOSYSTEM="1")
        if is_new:
            self.run("git", "init", "--quiet")
            self.run("git", "remote", "add", "origin", "https://example.com/you/app.git")

    def run(self, *argv, stdin=b""):
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(stdin)
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(argv, cwd=self.project, env=self.env, stdin=given, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            printed = output.read()
        if process.returncode:
            sys.exit(f"{argv} failed: {printed.decode(errors='replace')}")
        return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), printed)

    def amem(self, *arguments, stdin=b""):
        return self.run(self.programs / "amem", *arguments, stdin=stdin)

    def start_syncing(self, remote, *options, stdin=b""):
        self.run("git", "init", "--quiet", "--bare", remote)
        self.amem("sync", "init", remote, *options, stdin=stdin)
        return self.amem("sync")

    def python(self, *arguments):
        return self.run(self.programs / "python", *arguments)


def on_disk(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def medians(cases, rounds):
    """Each case's typical seconds: the first case's median, times the median ratio to it within a round.

    They take turns, so that a slow spell of the machine drops out of the ratios.
    """
    samples = {name: [] for name in cases}
    for _ in range(rounds + 1):
        for name, case in cases.items():
            samples[name].append(case().seconds)
    first = next(iter(samples.values()))[1:]
    ratios = {name: [own / base for own, base in zip(each[1:], first, strict=True)] for name, each in samples.items()}
    return {name: statistics.median(first) * statistics.median(each) for name, each in ratios.items()}


def report(name, figure, target=None, unit="x", detail=""):
    verdict = "" if target is None else f"target {target:g}{unit}: {'met' if figure <= target else 'MISSED'}"
    print(f"  {name:<34}{figure:8.2f}{unit:<4}{detail:<26}{verdict}", flush=True)
