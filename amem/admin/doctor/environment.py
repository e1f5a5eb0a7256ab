"""Checks of the settings, the minimum amem version (the floor), permissions, SQLite, git and the remote."""

import os
import re
import stat
import sys
from collections.abc import Iterator

from amem.admin.doctor.model import RUN_FIX, Symptom
from amem.base import settings
from amem.base.git import command
from amem.base.home import Space
from amem.base.privacy.display import count
from amem.errors import AmemError
from amem.knowledge.projects.service import Projects
from amem.storage.floors import NEW_CURATED_FLOOR
from amem.storage.index import connection
from amem.storage.store import Store
from amem.sync import auto, report
from amem.sync.service import Sync

_OLDEST_GIT = (2, 20)
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def config(store: Store) -> Iterator[Symptom]:
    known, given = store.catalog.settings(), store.settings.given
    try:
        secrets = store.settings.secrets()
    except AmemError as error:
        secrets = {}
        yield Symptom(error.message, error.hint)
    for key in given | secrets:
        try:
            store.settings[setting := settings.named(known, key)]
        except AmemError as error:
            yield Symptom(error.message, error.hint, severity="problem" if key in known else "warning")
            continue
        if setting.secret and key in given:
            remedy = f"`amem config set {key} -` moves it to secrets.toml."
            yield Symptom(f"{key} is a secret, but is stored in config.toml.", remedy, severity="warning")
        elif not setting.secret and key in secrets:
            yield Symptom(f"{key} is not read from secrets.toml.", "Move it to config.toml.", severity="warning")


def floors(store: Store) -> Iterator[Symptom]:
    if not store.floors.is_at_least(NEW_CURATED_FLOOR):
        yield Symptom(
            f"This home has no minimum amem version of {NEW_CURATED_FLOOR} or later, "
            "so preferences cannot be written or served at session start.",
            f"Once no older amem uses this home, run `amem formats raise curated {NEW_CURATED_FLOOR}`.",
            severity="warning",
        )


def unstarted_home(store: Store) -> Iterator[Symptom]:
    """Check that a home that seems unused can be opened, since an inaccessible one looks empty."""
    root = store.home.root
    if os.path.lexists(root) and not (os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)):
        yield Symptom(f"{root} is not a folder that you can open.", "Make it one, or set AMEM_HOME to another.")


def _open_to_others(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        # Git chooses the modes inside its repository, and the folder around them keeps them private.
        if folder.endswith(".git"):
            subfolders[:] = names = []
        for path in (folder, *(os.path.join(folder, name) for name in names)):
            try:
                mode = os.lstat(path).st_mode
            except FileNotFoundError:
                continue
            if mode & _OTHERS and not stat.S_ISLNK(mode):
                yield path


def permissions(store: Store) -> Iterator[Symptom]:
    root = os.path.realpath(store.home.root)
    if not os.access(root, os.W_OK):
        yield Symptom(f"{root} is read-only, so nothing can be added.", "Allow writing it, in an agent's sandbox too.")
    exposed = [] if sys.platform == "win32" else list(_open_to_others(root))

    def fix() -> str:
        for path in _open_to_others(root):
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) & ~_OTHERS)
        return "Only you have access now."

    if exposed:
        yield Symptom(f"Other users have access to {count(len(exposed), 'path')}, such as {exposed[0]}.", RUN_FIX, fix)


def sqlite() -> Iterator[Symptom]:
    try:
        connection.check_sqlite()
    except AmemError as error:
        yield Symptom(error.message, error.hint)


def git_program(store: Store) -> Iterator[Symptom]:
    version = re.search(r"(?<!\d)(\d+)\.(\d+)", command.ask(os.sep, store.env, "--version") or "")
    if not version or (int(version[1]), int(version[2])) < _OLDEST_GIT:
        yield Symptom(
            f"git is {version[0] if version else 'missing'}. Sync needs it, and so do projects without a remote.",
            "Install git {}.{} or later, and put it on PATH.".format(*_OLDEST_GIT),
        )


def checkout(store: Store, projects: Projects) -> Iterator[Symptom]:
    if projects.repository and (error := command.refusal_of(projects.repository.root, store.env)):
        effect = "Notes still work, but nothing that needs the checkout's history does."
        yield Symptom(f"{error.message} {effect}", error.hint, severity="warning")


def remote(store: Store, sync: Sync, space: Space) -> Iterator[Symptom]:
    if not auto.readable_remote_of(space, store.settings):
        return
    of_space = f" of the space {space.name}" * bool(store.home.added_spaces())

    def fix() -> str:
        sync.run(space=space.name)
        return "A sync went through."

    try:
        sync.probe(space=space.name)
    except AmemError as error:
        yield Symptom(
            f"The remote{of_space} cannot be used. {error.message}" if of_space else error.message, error.hint
        )
        return
    status = report.of_space(store, space)
    if status.failure:
        yield Symptom(f"The last sync{of_space} failed. {status.failure.message}", status.failure.hint, fix)
    elif status.trouble and not status.held:
        yield Symptom(status.trouble, "Run `amem sync`, and check the setting sync.auto.", fix)
    for row in status.held:
        yield Symptom(
            f"Sync holds back {row.id}, which may hold a secret ({row.reason}).",
            f"Run `amem purge {row.id}`, or `amem sync --allow {row.id}` to publish it.",
        )
    for ignored in status.ignored:
        yield Symptom(
            f"On the remote{of_space}, {ignored}.",
            "It is ignored. If you did not put it there, check who can push to the remote.",
            severity="warning",
        )


def learning_model(store: Store) -> Iterator[Symptom]:
    from amem.learning.model import backlog  # `status` loads this module too

    if (model := backlog.state(store)) and model.problem:
        remedy = f"{count(model.waiting, 'session')} will be tried again. `amem config unset learn.model` stops that."
        yield Symptom(f"Learning with {model.name} failed: {model.problem}", remedy, severity="warning")
