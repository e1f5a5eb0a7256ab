"""`memory.spaces`: sets of projects that sync with a remote of their own, or with none."""

import os
import re
from collections.abc import Sequence

from amem.admin import purge
from amem.admin.spaces import removing
from amem.admin.spaces.model import MoveReport, RemoveReport, SpaceInfo
from amem.admin.spaces.move_plan import rows_in
from amem.admin.spaces.moving import Move
from amem.base import files
from amem.base.actor import require_person
from amem.base.arguments import several
from amem.base.git import remote_urls
from amem.base.home import PERSONAL, Space
from amem.base.privacy.display import count
from amem.errors import RefusedError, invalid
from amem.knowledge.notes import queries as note_queries
from amem.knowledge.projects.service import Projects
from amem.storage.log import listing
from amem.storage.spaces import tables
from amem.storage.spaces.placement import Placement
from amem.storage.spaces.tables import PATTERNS, SPACES_SINCE, PatternsPayload
from amem.storage.store import Capability, Store, operation
from amem.sync import auto, report
from amem.sync.service import Sync

_NAME = files.NOT_A_DEVICE + r"[a-z0-9][a-z0-9_-]{0,31}"
_LONGEST_PATTERN = 500


class Spaces(Capability):
    def __init__(self, store: Store, projects: Projects, sync: Sync) -> None:
        super().__init__(store)
        self._projects = projects
        self._sync = sync

    @operation
    def all(self) -> list[SpaceInfo]:
        """Every space on this machine, `personal` first."""
        home, known = self._store.home, self._known_projects()
        return [self._info(space, known) for space in (home.personal, *home.added_spaces())]

    @operation
    def get(self, name: str) -> SpaceInfo:
        return self._info(self._store.space(name), self._known_projects())

    def _known_projects(self) -> list[str]:
        db = self._store.db()
        keys = {key for _, key in tables.projects(db)} | {*note_queries.project_keys(db), *self._projects.folders()}
        return sorted(keys.union(self._projects.keys_here()))

    def _info(self, space: Space, known: list[str]) -> SpaceInfo:
        store = self._store
        status, placement = report.of_space(store, space), Placement(store)
        return SpaceInfo(
            name=space.name,
            match=tables.patterns(store.db(), space.name),
            projects=[key for key in known if placement.of_project(key) == space.name],
            remote=status.remote,
            encrypted=status.encrypted,
            waiting=status.waiting,
            to_move=Move(store, space).count(),
            last_success=status.last_success,
            trouble=status.trouble,
        )

    @operation
    def add(
        self,
        name: str,
        *,
        match: str | Sequence[str] = (),
        remote: str | None = None,
        encrypt: bool = False,
        key: str | None = None,
        confirmed: bool = False,
        attended: bool = False,
    ) -> SpaceInfo:
        """Make a space, or join the one at `remote` and pull it. Running it again adds any new patterns."""
        store = self._store
        require_person(store.actor, "add a space")
        if name == PERSONAL or not re.fullmatch(_NAME, name):
            raise invalid(
                f"{name[:40]!r} cannot name a new space.",
                "Use up to 32 lower-case letters, digits, - and _, such as work. `personal` is always there.",
            )
        patterns = self._tidy(match)
        _check_encryption(remote, encrypt=encrypt)
        store.floors.require_of_home(SPACES_SINCE, "add a space")
        space = store.home.space(name)
        is_new = not os.path.isdir(space.root)
        if remote and auto.remote_of(space, store.settings):
            self._check_same_remote(space, remote)
        with store.writing():
            self._check_unclaimed(space, patterns)
            files.make_folder(space.log, durable=True)
        try:
            if remote:
                self._sync.init(remote, space=name, encrypt=encrypt, key=key, confirmed=confirmed, attended=attended)
        except BaseException:
            if is_new and not listing.synced_segments(store.home, space):
                files.remove_tree(space.root)
            raise
        self._set_patterns(space, patterns, keep=True)
        if remote:
            self._sync.run(space=name, attended=attended)
        return self.get(name)

    def _check_same_remote(self, space: Space, remote: str) -> None:
        urls = (remote, auto.remote_of(space, self._store.settings))
        if len({remote_urls.project_key(url, self._projects.cwd) for url in urls}) > 1:
            raise RefusedError(
                "space_exists",
                f"There is a space {space.name} already, with another remote.",
                f"Choose another name, or change its remote with `amem space set {space.name} --remote URL`.",
            )

    @operation
    def set(
        self,
        name: str,
        *,
        match: str | Sequence[str] | None = None,
        remote: str | None = None,
        encrypt: bool = False,
        key: str | None = None,
        confirmed: bool = False,
        attended: bool = False,
    ) -> SpaceInfo:
        """Replace a space's patterns, or its remote. An empty `remote` stops syncing it. No row moves."""
        store = self._store
        require_person(store.actor, "change a space")
        space = store.space(name)
        if match is None and remote is None and not encrypt:
            raise invalid("Nothing was given to change.", "Give --match or --remote.")
        patterns = None if match is None else self._tidy(match)
        _check_encryption(remote, encrypt=encrypt)
        self._check_unclaimed(space, patterns or [])
        if remote:
            self._sync.init(remote, space=name, encrypt=encrypt, key=key, confirmed=confirmed, attended=attended)
        elif remote is not None:
            self._sync.off(space=name)
        if patterns is not None:
            self._set_patterns(space, patterns, keep=False)
        if remote:
            self._sync.run(space=name, attended=attended)
        return self.get(name)

    @operation
    def key(self, name: str) -> str:
        """The key of an encrypted space, as another machine takes it."""
        from amem.sync import keys

        require_person(self._store.actor, "see a space's key")
        space = self._store.space(name)
        if (check := keys.expected_check(space)) is None:
            raise RefusedError(
                "no_key",
                f"This machine holds no key for {name}.",
                f"To encrypt it, give it a new, empty remote: `amem space set {name} --remote URL --encrypt`.",
            )
        return keys.Keyring(space, self._store.env).find(check).printed

    def _tidy(self, match: str | Sequence[str]) -> list[str]:
        """A pattern may be written like a remote's URL, and is kept like a project's key."""
        patterns = []
        for pattern in filter(None, map(str.strip, several(match))):
            if len(pattern) > _LONGEST_PATTERN or not pattern.isprintable():
                raise invalid("That is not a pattern.", "Give a glob over project keys, such as 'github.com/acme/*'.")
            is_url = "://" in pattern or re.match(r"[^/:@]+@[^/:]+:", pattern) or os.path.isabs(pattern)
            patterns.append(remote_urls.project_key(pattern, self._projects.cwd) if is_url else pattern)
        return list(dict.fromkeys(patterns))

    def _check_unclaimed(self, space: Space, patterns: list[str]) -> None:
        for other in self._store.home.spaces():
            theirs = tables.patterns(self._store.db(), other.name) if other.name != space.name else []
            if taken := {pattern.casefold() for pattern in patterns}.intersection(map(str.casefold, theirs)):
                raise invalid(
                    f"The space {other.name} has the pattern {min(taken)} already.",
                    f"Use a narrower one, or take it from there with `amem space set {other.name} --match PATTERN`.",
                )

    def _set_patterns(self, space: Space, patterns: list[str], *, keep: bool) -> None:
        store = self._store
        with store.writing():
            before = tables.patterns(store.db(), space.name)
            after = list(dict.fromkeys([*before, *patterns])) if keep else patterns
            if after != before:
                seen = [row["id"] for row in tables.pattern_rows(store.db(), space.name)]
                store.append(store.draft(PATTERNS, PatternsPayload(match=after, seen=seen), space=space.name))

    def _move(self, name: str, project: str | None) -> Move:
        store = self._store
        space = store.space(name)
        if not project:
            return Move(store, space, named=True)
        key = self._projects.key_for(project, self._known_projects())
        if (right := store.space_of_project(key)) != name:
            raise invalid(
                f"{key} belongs to the space {right}.",
                f"First give {name} a pattern for it: `amem space set {name} --match PATTERN`, with those that it has.",
            )
        return Move(store, space, self._projects.describe(key).keys, named=True)

    @operation
    def preview_move(self, name: str, *, project: str | None = None) -> MoveReport:
        return self._move(name, project).preview()

    @operation
    def move(self, name: str, *, project: str | None = None, confirmed: bool = False) -> MoveReport:
        """Move in the rows that belong to a space and lie elsewhere. The next sync takes them off the old remote."""
        require_person(self._store.actor, "move rows between spaces")
        move = self._move(name, project)
        if not confirmed or not self._store.home.started:
            if not (preview := move.preview()).rows:
                return preview
            raise RefusedError(
                "confirmation_required",
                f"This moves {count(preview.rows, 'row')} into {name}, and out of "
                f"{' and '.join(preview.sources)} on all your machines and on any remote.",
                "Confirm with --yes.",
            )
        with self._sync.lock():
            moved = move.apply()
        purge.finish(self._store, self._sync)
        remotes = auto.remotes(self._store.home, self._store.settings)
        if synced := [space.name for space, _ in remotes if space.name in moved.sources]:
            self._store.notify(f"The remote of {' and '.join(synced)} keeps what is moved until you run `amem sync`.")
        return moved

    def _removable(self, name: str) -> Space:
        space = self._store.space(name)
        if space.is_personal:
            raise invalid("The space personal cannot be removed.", "To stop syncing it, run `amem sync off`.")
        return space

    @operation
    def preview_remove(self, name: str) -> RemoveReport:
        store, space = self._store, self._removable(name)
        held, placement = list(rows_in(store, name)), Placement(store)
        folders = {folder for key, folder in self._projects.folders().items() if placement.of_project(key) == name}
        return RemoveReport(
            space=name,
            removed=False,
            remote=report.of_space(store, space).remote,
            rows=len({row.id for row in held}),
            only_here=removing.only_here(store, space, held),
            left_behind=Move(store, space).count(),
            checkouts=sorted(folders),
        )

    @operation
    def remove(self, name: str, *, confirmed: bool = False) -> RemoveReport:
        """Take a space off this machine, with its key. Its remote and its other machines keep it."""
        store = self._store
        require_person(store.actor, "remove a space")
        space = self._removable(name)
        with self._sync.lock(), store.writing():
            removal = self.preview_remove(name)
            if not confirmed:
                lost = f" {count(len(removal.only_here), 'row')} would be lost for good." * bool(removal.only_here)
                step = "Run `amem sync` first, or confirm" if removal.only_here and removal.remote else "Confirm"
                message = f"This deletes the space {name} from this machine.{lost}"
                raise RefusedError("confirmation_required", message, f"{step} with --yes.")
            removing.remove(store, space)
        removal.removed = True
        return removal


def _check_encryption(remote: str | None, *, encrypt: bool) -> None:
    if encrypt and not remote:
        raise invalid("Only a remote is encrypted, and none was given.", "Add --remote URL, for a new, empty one.")
