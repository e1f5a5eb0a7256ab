"""Jobs that run detached: `python -m amem.background HOME JOB`. See amem.base.jobs."""

import os
import sys
import time

from amem.base import files, jobs
from amem.base.home import Home
from amem.errors import AmemError
from amem.memory import Memory

# Long enough for a burst of writes to become one sync.
_GATHER_SECONDS = 0.5
# A worker waits out a short backoff. After a longer one, the next write or session tries again.
_LONGEST_WAIT = 10
# Failures that pass by themselves, and how often one worker tries again after them.
_PASSING = ("sync_offline", "sync_race", "busy")
_RETRIES = 3


def _sync(memory: Memory) -> None:
    if memory.sync.is_due():
        if memory.sync.pause():  # this run skips a remote, and no later write may come to ask for another
            files.touch(jobs.wanted_flag(Home(str(memory.home)), "sync"))
        memory.sync.run(only_due=True)
        memory.decisions.reroute()  # a question and the policy that allows it may have just met


def _before_sync(memory: Memory) -> None:
    wait = memory.sync.backoff()
    if wait <= _LONGEST_WAIT:
        time.sleep(wait + _GATHER_SECONDS)
    # It looks up now and then, since a write to another space need not wait.
    while (pause := memory.sync.pause()) and not memory.sync.can_send():
        time.sleep(min(pause, 1))


def _index(memory: Memory) -> None:
    memory.recall.refresh(everywhere=True, pace="patient")


def _sweep(memory: Memory) -> None:
    memory.upkeep.sweep(trust_clock=False)


def _capture(memory: Memory) -> None:
    memory.history.capture_pending()


def _learn(memory: Memory) -> None:
    for root in memory.learning.learn_waiting():
        with Memory.open(memory.home, root) as there:
            there.recall.refresh()  # or the next hook there would have to


def _learn_with_model(memory: Memory) -> None:
    """A job of its own, so that no other learning waits for a model."""
    while memory.learning.ask_model():
        pass


def _commits(memory: Memory) -> None:
    memory.commits.read_waiting()


def _focus(memory: Memory) -> None:
    """Sees a timed profile to its end. It looks up now and then, since the profile may be stopped or replaced."""
    while (wait := memory.focus.tick()) is not None:
        time.sleep(min(wait, _LONGEST_WAIT))


_JOBS = {
    "focus": _focus,
    "capture": _capture,
    "learn": _learn,
    "learn-model": _learn_with_model,
    "commits": _commits,
    "sync": _sync,
    "index": _index,
    "sweep": _sweep,
}


def work(home: Home, job: str) -> None:
    flag, lock = jobs.wanted_flag(home, job), jobs.worker_lock(home, job)
    retries = _RETRIES
    while os.path.exists(flag) and lock.acquire():
        try:
            with Memory.open(home.root, home.root) as memory:
                if job == "sync":
                    _before_sync(memory)
                files.remove(flag)  # a request from here on asks for another run
                try:
                    _JOBS[job](memory)
                except AmemError as error:  # a sync records its own failure, for `status` and the brief
                    if error.code in _PASSING and retries:
                        retries -= 1
                        files.touch(flag)
        finally:
            lock.release()


if __name__ == "__main__":
    os.chdir(os.sep)  # so that the user's folder can be unmounted or deleted
    os.closerange(3, 4096)  # a pipe that the host left open to us would keep it waiting
    if hasattr(os, "nice"):
        os.nice(10)
    if sys.argv[2] == "deliver":  # it keeps its own time
        with Memory.open(sys.argv[1], sys.argv[1]) as opened:
            opened.delivery.sender.until_empty()
    else:
        work(Home(sys.argv[1]), sys.argv[2])
