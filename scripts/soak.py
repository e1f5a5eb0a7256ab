"""Kill amem at random moments of its work, and check that nothing it acknowledged is lost or undone.

Two homes share two spaces, each with a bare remote in a temporary folder, and move a project between them. Each
command runs in a fork of this process, which has amem imported, and gets SIGKILL within the time that it usually
takes. The git that it started is left running, as it would be. Another command follows at once, and must succeed.
POSIX only.
"""

import argparse
import importlib
import json
import os
import pkgutil
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import amem
from amem import entry

COMMANDS = ("add", "import", "reindex", "purge", "sync", "move")
PROJECT = "example.com/soak/moving"
IMPORTED_LINES = 20
# Homes are begun anew this often, so that first writes and first syncs are killed too.
KILLS_PER_WORLD = 50
HUNG_SECONDS = 120


class InvariantError(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InvariantError(otherwise)


@dataclass
class Home:
    user: Path
    # By text: the notes that this home must show, and those that it must never show again.
    kept: set[str] = field(default_factory=set)
    purged: set[str] = field(default_factory=set)

    @property
    def env(self) -> dict[str, str]:
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.user),
            "AMEM_HOME": str(self.user / "amem"),
            "AMEM_NO_AUTO_SYNC": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    @property
    def checkout(self) -> Path:
        return self.user / "checkout"

    def open(self, cwd: Path | None = None) -> amem.Memory:
        return amem.Memory.open(cwd=cwd or self.user, env=self.env)

    def notes(self) -> dict[str, str]:
        """Each live note's id, by its text."""
        with self.open() as memory:
            return {note.text: note.id for note in memory.notes.list(limit=0, all_projects=True)}

    def git(self, *arguments: object) -> bytes:
        return subprocess.run(["git", *map(str, arguments)], env=self.env, capture_output=True, check=True).stdout

    def run(self, arguments: list[str], kill_after: float | None = None) -> float | None:
        """Run a command, and return the seconds that it took, or None if it was killed first."""
        with tempfile.TemporaryFile() as output:
            if not (pid := os.fork()):
                self._become(arguments, output.fileno())
            started = time.monotonic()
            if kill_after is not None:
                time.sleep(kill_after)
                os.kill(pid, signal.SIGKILL)  # not yet waited for, so the id is still this child's
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            if kill_after is not None and code == -signal.SIGKILL:
                return None
            output.seek(0)
            require(code == 0, f"`amem {' '.join(arguments)}` exited with {code}: {output.read().decode()}")
            return time.monotonic() - started

    def _become(self, arguments: list[str], output: int) -> NoReturn:
        code = 1
        try:
            signal.alarm(HUNG_SECONDS)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.chdir(self.user)
            env = self.env
            os.environ.clear()
            os.environ.update(env)
            sys.argv = ["amem", *arguments]
            entry.main()
            code = 0
        except SystemExit as ended:
            code = int(ended.code or 0)
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stderr.flush()
            os._exit(code)


@dataclass
class Job:
    home: Home
    command: str
    arguments: list[str]
    # The notes that it adds or purges.
    texts: set[str] = field(default_factory=set)


class World:
    def __init__(self, folder: Path, chance: random.Random, durations: dict[str, list[float]]) -> None:
        self._chance = chance
        self._durations = durations
        self._remotes = {space: folder / f"{space}.git" for space in ("personal", "work")}
        self._homes = [Home(folder / name) for name in ("a", "b")]
        # What acknowledged syncs have put on the remote.
        self._published = Home(folder)
        # Notes whose purge was begun: unless it was acknowledged, they may be there or not.
        self._doomed: set[str] = set()
        # The notes of the project that moves.
        self._moving: set[str] = set()
        for remote in self._remotes.values():
            self._published.git("init", "--quiet", "--bare", remote)
        for home in self._homes:
            home.git("init", "--quiet", home.checkout)
            home.git("-C", home.checkout, "remote", "add", "origin", f"https://{PROJECT}")
            home.run(["sync", "init", str(self._remotes["personal"])])
            home.run(["space", "add", "work", "--remote", str(self._remotes["work"]), "--yes"])

    def _text(self) -> str:
        return f"soak{self._chance.getrandbits(64):016x}"

    def _job(self, home: Home, command: str) -> Job:
        """Build the Job for a command, and prepare the home so that the command has work to do."""
        if command == "add":
            text = self._text()
            return Job(home, command, ["note", "add", text], {text})
        if command == "import":
            texts = [self._text() for _ in range(IMPORTED_LINES)]
            source = home.user / "import.jsonl"
            source.write_text("".join(json.dumps({"text": text, "scope": "shared"}) + "\n" for text in texts))
            return Job(home, command, ["import", str(source)], set(texts))
        if command == "purge":
            if not (home.kept - self._doomed).intersection(home.notes()):
                self._complete(self._job(home, "add"))
            text = self._chance.choice(sorted((home.kept - self._doomed).intersection(home.notes())))
            self._doomed.add(text)
            return Job(home, command, ["purge", home.notes()[text], "--yes"], {text})
        if command == "move":
            return self._move(home)
        if command == "sync" and home.kept <= self._published.kept:
            self._complete(self._job(home, "add"))
        return Job(home, command, [command])

    def _move(self, home: Home) -> Job:
        """Add a note to the project, and give the project to the space that does not have it."""
        with home.open(home.checkout) as memory:
            text = self._text()
            memory.notes.add(text)
            is_at_work = PROJECT in memory.spaces.get("work").match
            memory.spaces.set("work", match=[] if is_at_work else [PROJECT])
        home.kept.add(text)
        self._moving.add(text)
        return Job(home, "move", ["space", "move", "personal" if is_at_work else "work", "--yes"])

    def _complete(self, job: Job) -> None:
        self._durations[job.command].append(job.home.run(job.arguments) or 0)
        self._acknowledge(job)

    def _acknowledge(self, job: Job) -> None:
        home, published = job.home, self._published
        if job.command == "sync":
            published.kept |= home.kept
            published.purged |= home.purged
            home.kept, home.purged = set(published.kept), set(published.purged)
        elif job.command == "purge":
            home.purged |= job.texts
            self._check_erased(home, job.texts)
        elif job.command == "move":
            self._check_moved(home, job.arguments[2])
        else:
            home.kept |= job.texts

    def _check_moved(self, home: Home, space: str) -> None:
        left = home.user / "amem" / ("log" if space == "work" else "spaces/work/log")
        held = b"".join(path.read_bytes() for path in left.rglob("*.jsonl"))
        require(not any(text.encode() in held for text in self._moving), f"moved text is in {left}")

    def _check(self, home: Home, *, settled: bool = False) -> set[str]:
        shown = set(home.notes())
        lost = home.kept - self._doomed - shown
        if lost and not settled:  # a sync may be killed between hearing of a move in one space and in the other
            lost -= self._moving & {text for other in self._homes for text in other.notes()}
        require(not lost, f"{home.user.name} lost {sorted(lost)}")
        # A purge that raced a move reaches the other space with the next move.
        back = (home.purged & shown) - (set() if settled else self._moving)
        require(not back, f"{home.user.name} shows the purged {sorted(back)}")
        return shown

    def _check_erased(self, home: Home, texts: set[str]) -> None:
        for path in (home.user / "amem").rglob("*"):
            try:
                data = path.read_bytes()
            except (IsADirectoryError, FileNotFoundError):  # a git that outlived its amem may be at work
                continue
            require(not any(text.encode() in data for text in texts), f"purged text is in {path}")

    def kill_one(self, command: str) -> bool:
        """Run a command and kill it at a random moment. Returns False if it finished first."""
        home = self._chance.choice(self._homes)
        while len(self._durations[command]) < 3:
            self._complete(self._job(home, command))
        job = self._job(home, command)
        usual = statistics.median(self._durations[command][-9:])
        killed = home.run(job.arguments, kill_after=self._chance.uniform(0, usual * 1.1)) is None
        if not killed:
            self._acknowledge(job)
        elif self._chance.random() < 0.5:
            self._complete(job)
        else:
            self._complete(self._job(home, self._chance.choice(COMMANDS)))
        self._check(home)
        return killed

    def settle(self) -> tuple[int, int]:
        """A full round of syncs, and the last checks. Returns how many notes and purges were acknowledged."""
        first, second = self._homes
        for home in (first, second, first):
            self._complete(Job(home, "sync", ["sync"]))
        with first.open() as memory:
            memory.spaces.set("work", match=PROJECT)
        self._complete(Job(first, "move", ["space", "move", "work", "--yes"]))
        for home in (first, second, first):
            self._complete(Job(home, "sync", ["sync"]))
        self._check_moved(second, "work")
        shown = self._check(first, settled=True)
        require(shown == self._check(second, settled=True), "the homes disagree after a full round of syncs")
        gone = self._doomed - shown  # a purge that was killed either did nothing, or is complete by now
        personal, work = (
            first.git("--git-dir", remote, "log", "--all", "--patch", "--text") for remote in self._remotes.values()
        )
        require(not any(text.encode() in personal for text in self._moving), "moved text is on its old remote")
        require(not any(text.encode() in work for text in shown - self._moving), "personal text is on work's remote")
        stored = personal + work
        for home in self._homes:
            self._check_erased(home, gone)
            for mirror in (home.user / "amem").rglob("sync.git"):
                stored += home.git("--git-dir", mirror, "cat-file", "--batch-all-objects", "--batch")
            home.run(["reindex"])
            require(shown == self._check(home), f"the index of {home.user.name} differed from its rebuild")
        require(not any(text.encode() in stored for text in gone), "purged text is on the remote or in sync.git")
        return len(first.kept), len(first.purged)


def import_everything() -> None:
    """Import all of amem up front, so that a kill lands in a command's work and not in its imports."""
    for module in pkgutil.walk_packages(amem.__path__, "amem."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)


def soak(kills: int, seed: int, commands: list[str]) -> dict[str, object]:
    chance = random.Random(seed)
    durations: dict[str, list[float]] = defaultdict(list)
    landed: Counter[str] = Counter()
    too_late = notes = purges = 0
    while landed.total() < kills:
        with tempfile.TemporaryDirectory(prefix="amem-soak-", ignore_cleanup_errors=True) as folder:
            world = World(Path(folder), chance, durations)
            goal = min(landed.total() + KILLS_PER_WORLD, kills)
            while landed.total() < goal:
                command = commands[landed.total() % len(commands)]
                if world.kill_one(command):
                    landed[command] += 1
                else:
                    too_late += 1
            kept, purged = world.settle()
        notes, purges = notes + kept, purges + purged
        print(f"{landed.total()} of {kills} kills", file=sys.stderr, flush=True)
    return {
        "seed": seed,
        "kills": landed,
        "finished_before_the_kill": too_late,
        "acknowledged_notes": notes,
        "acknowledged_purges": purges,
        "median_ms": {command: round(statistics.median(durations[command]) * 1000) for command in landed},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="how many must land before their command ends")
    parser.add_argument("--seed", type=int, default=0, help="fixes the choices, though not the timing")
    parser.add_argument("--only", choices=COMMANDS, action="append", help="kill only this command")
    options = parser.parse_args()
    import_everything()
    try:
        print(json.dumps(soak(options.kills, options.seed, options.only or list(COMMANDS)), indent=2))
    except InvariantError as broken:
        sys.exit(f"FAILED with seed {options.seed}: {broken}")


if __name__ == "__main__":
    main()
