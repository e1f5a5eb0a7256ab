"""Setting sync up, and looking at what it did."""

import os

from amem.base import jobs as detach
from amem.base.home import Home
from tests.support.world import wait_until


def branches(machine, remote):
    """All but the empty branch that a plain remote starts with."""
    refs = machine.git("for-each-ref", "--format=%(refname)", cwd=remote).split()
    return [ref for ref in refs if ref != "refs/heads/amem/0"]


def on_remote(machine, remote):
    return machine.git("log", "--all", "--patch", cwd=remote)


def status(machine):
    with machine.open() as memory:
        return memory.sync.status()


def configure(machine, key, value):
    with machine.open() as memory:
        memory.config.set(key, value)


def edit_remote(machine, old, new):
    """Change the URL in config.toml, where `sync init` cannot check it."""
    config = machine.home / "config.toml"
    config.write_text(config.read_text().replace(old.name, new.name))


def idle(machine):
    home = Home(str(machine.home))
    lock = detach.worker_lock(home, "sync")
    if os.path.exists(detach.wanted_flag(home, "sync")) or not lock.acquire():
        return False
    lock.release()
    return not os.path.exists(detach.wanted_flag(home, "sync"))


def finish(machine):
    wait_until(lambda: idle(machine), 60)


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
