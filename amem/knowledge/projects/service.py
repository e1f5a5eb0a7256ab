"""`memory.projects`: the current project, its links to other keys, and switching amem off for it."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from amem.base.actor import AUTOMATIC
from amem.base.core_settings import PROJECTS_OFF
from amem.base.git.repository import Repository
from amem.base.home import PERSONAL, is_switched_off
from amem.errors import InputError, NotFoundError, invalid
from amem.knowledge.projects import checkouts, links, paths
from amem.knowledge.projects.checkouts import Checkout
from amem.storage.store import Capability, Store, operation

if TYPE_CHECKING:
    from amem.knowledge.projects.off_periods import OffPeriods


@dataclass
class Project:
    """The project that a checkout belongs to."""

    key: str
    # Other keys whose notes belong to this project.
    linked: list[str]
    # The key under the checkout's earlier origin, until the user links or dismisses it.
    previous: str | None
    # The key of the remote `upstream`, until the user has linked the two.
    upstream: str | None = None

    @property
    def keys(self) -> list[str]:
        return [self.key, *self.linked]

    def space_warning(self, store: Store) -> str | None:
        """What to tell the user if the changed origin took this checkout out of a space, as a renamed company does."""
        old = store.space_of_project(self.previous)
        if old == PERSONAL or old == (new := store.space_of_project(self.key)):
            return None
        return (
            f"This checkout's origin changed, so what is written here goes to the space {new}, no longer to {old}. "
            f"To keep it in {old}, run `amem project link`, or give {old} a pattern for {self.key}, and then "
            f"`amem space move {old}`. If this is right, `amem project unlink` ends this warning."
        )


class Projects(Capability):
    def __init__(self, store: Store, cwd: str) -> None:
        super().__init__(store)
        self.cwd = cwd
        self.env = store.env
        self._has_files = True
        self._visited_checkout: Checkout | None = None

    @classmethod
    def of_transcript(cls, store: Store, cwd: str) -> "Projects":
        """From a folder that a transcript names. A path of another system, or none, is not taken for our own folder."""
        return cls(store, cwd if os.path.isabs(cwd) else os.path.abspath(os.sep))

    @classmethod
    def nowhere(cls, store: Store) -> "Projects":
        """Return an instance outside every project, for work that is unrelated to the working folder."""
        projects = cls(store, store.home.root)
        projects._has_files = False
        return projects

    @property
    def repository(self) -> Repository | None:
        return Repository.find(self.cwd) if self._has_files else None

    @property
    def is_in_project(self) -> bool:
        return bool(self._visited_checkout or self.repository)

    @operation
    def visit(self, key: str | None, folder: str | None = None) -> None:
        """Switch to this project, or to none. If this machine has no checkout of it, no file is looked at.

        `folder` chooses among the project's `all_folders`.
        """
        folder = (folder or self.folders().get(key)) if key else None
        self.cwd = folder or self.cwd
        self._has_files = folder is not None
        self._visited_checkout = Checkout(key, None, "") if key and not folder else None

    @operation
    def current(self) -> Project | None:
        """The project of the working folder; None outside a repository."""
        checkout = self.checkout()
        return self.describe(checkout.key, checkout.previous, checkout.upstream) if checkout else None

    def key_here(self) -> str | None:
        return checkout.key if (checkout := self.checkout()) else None

    def names_of(self, key: str) -> list[str]:
        """The keys that a space's patterns are tried on: its own first, so a link counts only where none matches."""
        return self.describe(key).keys

    def space_named(self, name: str) -> str:
        return self._store.space(name).name

    def keys_here(self) -> list[str]:
        """Every key that the current project goes by; none outside a repository."""
        return project.keys if (project := self.current()) else []

    @operation
    def folders(self) -> dict[str, str]:
        """Map each project key, linked ones too, to a checkout on this machine in which amem has been used."""
        found: dict[str, str] = {}
        for folder in checkouts.folders(self._store.home):
            if (repository := Repository.at(folder)) and (checkout := self.checkout(repository)):
                found = dict.fromkeys(self.describe(checkout.key).keys, folder) | found
        return found

    @operation
    def all_folders(self) -> dict[str, list[str]]:
        """As `folders`, with every clone and worktree of each project, and after a look for renamed ones."""
        from amem.knowledge.projects import locations

        for moved in locations.renamed(self._store.home):
            self.checkout(moved)
        found: dict[str, list[str]] = {}
        for folder in dict.fromkeys(checkouts.folders(self._store.home)):
            if (repository := Repository.at(folder)) and (checkout := self.checkout(repository)):
                for key in self.describe(checkout.key).keys:
                    found.setdefault(key, []).extend(locations.worktrees(repository))
        return {key: [*dict.fromkeys(folders)] for key, folders in found.items()}

    def describe(self, key: str, previous: str | None = None, upstream: str | None = None) -> Project:
        keys = links.family(links.in_force(self._store.db()), key)
        is_settled = not upstream or upstream in keys or frozenset((key, upstream)) in links.latest(self._store.db())
        return Project(key, keys[1:], None if previous in keys else previous, None if is_settled else upstream)

    def shown_name(self, key: str) -> str:
        """What people read in place of a key: for a project without a remote, its folder's name."""
        return checkouts.shown_name(self._store.home, key)

    def folder_names(self) -> dict[str, str]:
        return checkouts.folder_names(self._store.home)

    def checkout(self, repository: Repository | None = None) -> Checkout | None:
        repository = repository or self.repository
        if not repository:
            return self._visited_checkout
        known = checkouts.load(self._store.home, repository)
        if known and known.is_current(repository):
            # Worktrees share a record, so another folder in it is wrong only once that has no checkout.
            if known.folder != repository.root and not (known.folder and Repository.at(known.folder)):
                with suppress(OSError):  # a read-only home
                    checkouts.save(self._store.home, repository, known)
            return known
        from amem.knowledge.projects import identity

        found = identity.identify(repository, known, self._store.env)
        try:
            if found.literal and self._store.home.started and not self._link_spelling(found.literal, found.key):
                found.key, found.literal = found.literal, None
            if known and known.key != found.key and not checkouts.is_url_key(known.key):
                self._write(known.key, found.key, joins=True, by=AUTOMATIC)
            if self._store.home.started:
                checkouts.save(self._store.home, repository, found)
        except OSError:  # a read-only home: the notes are still under the earlier key
            return known or (Checkout(found.literal) if found.literal else found)
        return found

    def _link_spelling(self, literal: str, key: str) -> bool:
        """Link the key of an origin's spelling to the repository's. Returns whether the checkout may take the latter.

        Through the link, the notes, the space patterns and `project off` of the one hold for the other. The checkout
        keeps its literal key if the user has undone the link, or if patterns put the two in different spaces.
        """
        with self._store.writing():
            if frozenset((literal, key)) not in links.latest(self._store.db()):
                self._write_spelling(literal, key, local=True)
            return len(self._spaces_matching(literal, key)) < 2 and literal in self.describe(key).keys

    def _spaces_matching(self, *keys: str) -> set[str]:
        placement = self._store.placement()
        return {space for key in keys if placement and (space := placement.matched(key))}

    def _write_spelling(self, literal: str, key: str, *, local: bool) -> None:
        from amem.knowledge.projects.tables import LINK, LinkPayload

        space = min(self._spaces_matching(literal) or self._spaces_matching(key), default=PERSONAL)
        payload = LinkPayload(old=literal, new=key, seen=[])
        self._store.append(self._store.draft(LINK, payload, by=AUTOMATIC, local=local, space=space))

    @operation
    def publish_spellings(self, with_notes: Callable[[], Collection[str]]) -> None:
        """Before a sync, copy the links between spellings into the log, for the machines that lack the spelling.

        A link names its repository, so it waits until the project has notes, or a space's pattern claims it.
        """
        for folder in checkouts.folders(self._store.home):  # also those that were last used under amem 0.1.0
            if repository := Repository.at(folder):
                self.checkout(repository)
        if not links.unpublished(self._store.db()):
            return
        noted = with_notes()
        with self._store.writing():
            for literal, key in links.unpublished(self._store.db()):
                spaces = self._spaces_matching(literal, key)
                if len(spaces) == 1 or (not spaces and (literal in noted or key in noted)):
                    self._write_spelling(literal, key, local=False)

    def required(self) -> Checkout:
        checkout = self.checkout()
        if not checkout:
            raise InputError(
                "no_project",
                f"{self.cwd} is not in a git repository, so there is no project here.",
                "Run this inside one, or use --scope shared.",
            )
        return checkout

    def branch(self) -> str:
        """The branch being worked on; empty on a detached HEAD and outside a repository."""
        from amem.base.git import branches

        repository = self.repository
        return branches.current(repository, self._store.env) if repository else branches.DETACHED

    def anchor(self, path: str) -> str:
        repository = self.repository
        return paths.anchor(path, self.cwd, repository.root if repository else None)

    def key_for(self, name: str, known: list[str]) -> str:
        """Resolve a name to a project key. The name is a key, its last part, a checkout's folder or a remote URL."""
        from amem.base.git import remote_urls

        if name in known:
            return name
        folder = os.path.join(self.cwd, os.path.expanduser(name))
        repository = Repository.find(folder) if os.path.isdir(folder) else None
        at_root = repository and repository.root == os.path.realpath(folder)
        if (at_root or name == ".") and repository and (checkout := self.checkout(repository)):
            return checkout.key
        ending = [key for key in known if key.endswith(f"/{name}")]
        if not all(map(checkouts.is_url_key, known)):
            names = self.folder_names()
            ending += [key for key in known if name in (names.get(key), checkouts.short_key(key))]
        if ending and set(ending) <= set(self.describe(ending[0]).keys):
            # Of one project's keys, the one that took the place of the others.
            replaced = {link.old for link in links.in_force(self._store.db())}
            return min(ending, key=replaced.__contains__)
        if name.startswith((checkouts.UNBORN, checkouts.ROOT_COMMIT)) or re.match(r"file:(/(?!/)|[A-Za-z]:/)", name):
            return name
        if remote_urls.local_path(name) != name or os.path.isfile(os.path.join(folder, "HEAD")):
            return remote_urls.project_key(name, self.cwd)
        if "." in name.partition("/")[0].strip(".") and "/" in name:
            return remote_urls.project_key(f"https://{name}", self.cwd)
        raise NotFoundError(
            "unknown_project",
            f"{name!r} names {'several projects' if ending else 'no project'}.",
            "Give a checkout's folder, a remote URL, or a key from `amem project`.",
        )

    @operation
    def link(self, other: str | None = None) -> Project:
        """Join this project and another into one. By default, that is the checkout's earlier origin or its upstream."""
        if other is None and (project := self.current()) and not project.previous:
            other = project.upstream
        here, key = self._pair(other)
        if key == here.key:
            raise invalid("That is this project.", "Name the other one, by its folder or its remote URL.")
        if key not in self.describe(here.key).keys:
            self._write(key, here.key, joins=True)
        return self.describe(here.key, here.previous)

    @operation
    def unlink(self, other: str | None = None) -> Project:
        """Undo a link, or dismiss the suggestion of one. Each note stays with the key it was written under."""
        here, key = self._pair(other)
        direct = any({link.old, link.new} == {key, here.key} for link in links.in_force(self._store.db()))
        if not direct and key != here.previous:
            raise NotFoundError(
                "not_linked", f"{key} is not directly linked to this project.", "`amem project` shows the links."
            )
        if direct:
            self._write(key, here.key, joins=False)
        if key in (here.previous, here.literal) and (repository := self.repository):
            if key == here.literal:
                here.key, here.literal = key, None
            else:
                here.previous = None
            checkouts.save(self._store.home, repository, here)
            self._store.changed()
        return self.describe(here.key)

    @operation
    def is_off(self) -> bool:
        """Whether hooks and capture are silenced here, by the user's setting or by AMEM_OFF."""
        project = self.current()
        listed = project and not set(project.keys).isdisjoint(self._store.settings[PROJECTS_OFF])
        return is_switched_off(self._store.env) or bool(listed)

    def off_periods(self) -> "OffPeriods":
        """When this project was off. It says nothing of the present, which `is_off` does."""
        from amem.knowledge.projects.off_periods import OffPeriods

        home = self._store.home
        edited = os.path.getmtime(home.config) if os.path.exists(home.config) else self._store.now()
        return OffPeriods.of(home, self.keys_here(), edited)

    @operation
    def switch(self, *, on: bool) -> Project:
        """Silence hooks and capture for this project on this machine, or let them run again."""
        from amem.knowledge.projects import off_periods

        self.required()
        with self._store.writing():
            here = self.required()
            project = self.describe(here.key, here.previous)
            self._store.reload()
            before = self._store.settings[PROJECTS_OFF]
            others = [key for key in before if key not in project.keys]
            after = others if on else [*others, here.key]
            off_periods.record(self._store.home, before, after, self._store.now())
            self._store.set(PROJECTS_OFF, after or None)
        return project

    def _pair(self, other: str | None) -> tuple[Checkout, str]:
        here = self.required()
        known = [*self.describe(here.key).linked, *filter(None, [here.previous])]
        if other is not None:
            return here, self.key_for(other, [*known, *filter(None, [here.upstream])])
        if not here.previous and len(known) != 1:
            raise invalid("No other project was named.", "Give its folder, its remote URL or its key.")
        return here, here.previous or known[0]

    def _write(self, old: str, new: str, *, joins: bool, by: str = "") -> None:
        from amem.knowledge.projects.tables import LINK, UNLINK, LinkPayload

        with self._store.writing():
            earlier = links.latest(self._store.db()).get(frozenset((old, new)), [])
            if by == AUTOMATIC and earlier:
                return
            payload = LinkPayload(old=old, new=new, seen=[row.id for row in earlier])
            store = self._store
            # A row about a pair goes where the earlier ones are.
            space = "" if earlier else store.space_of_project(new)
            # A synced row would write one space's project key into the other's log.
            local = checkouts.is_url_key(old) and store.space_of_project(old) != store.space_of_project(new)
            store.append(store.draft(LINK if joins else UNLINK, payload, by=by, local=local, space=space))
            if local and joins:
                store.notify("These projects are in different spaces, so the link holds on this machine only.")
