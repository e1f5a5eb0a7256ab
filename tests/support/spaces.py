"""Looking at where a home's rows lie, and at what a remote holds."""

import json


def log_of(machine, space):
    """The bytes of the space's synced rows."""
    root = machine.home if space == "personal" else machine.home / "spaces" / space
    return b"".join(path.read_bytes() for path in sorted(root.glob("log/*/*.jsonl"))).decode()


def rows_of(machine, space):
    """Without the stubs of purged and moved rows."""
    found = map(json.loads, filter(None, log_of(machine, space).split("\n")))
    return [row for row in found if "nonce" in row]


def history_of(machine, remote):
    """All that a clone of the remote could read."""
    return machine.git("--git-dir", remote, "log", "--all", "--patch", "--text", "--decorate", "--format=fuller")


def everything(machine):
    """Every version of every note, by its id."""
    return {note.id: note for note in machine.notes(status="all", all_projects=True)}
