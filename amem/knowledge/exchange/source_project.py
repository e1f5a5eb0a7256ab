"""Finding the project that an imported file belongs to, and a name for the file that is the same on every machine."""

from pathlib import Path

from amem.base.git.repository import Repository
from amem.knowledge.instructions.places import UserFolders, main_checkout, slug_of
from amem.knowledge.notes import queries
from amem.knowledge.projects import checkouts, identity
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


def _folder_named(slug: str, under: Path) -> Path | None:
    """Find the folder that a slug stands for. A slug has lost its separators, so existing folders are searched."""
    try:
        children = sorted(child for child in under.iterdir() if f"{slug}-".startswith(f"{slug_of(child)}-"))
    except OSError:
        return None
    exact = [child for child in children if slug_of(child) == slug and child.is_dir()]
    return next(iter(exact), None) or next(filter(None, (_folder_named(slug, child) for child in children)), None)


class SourceLocator:
    """Locates the files of one import. A project is given as its key, and None stands for shared."""

    def __init__(
        self, store: Store, projects: Projects, *, dry_run: bool, is_quiet: bool = False, batch: str = ""
    ) -> None:
        # The name of the import. A refresh has none.
        self.batch = batch
        self._is_quiet = is_quiet
        self._store = store
        self._projects = projects
        self._dry_run = dry_run
        self._keys: dict[str, str] = {}
        self._used: list[Repository] = []
        self._slugs: dict[str, Path | None] = {}
        self._notified: set[str] = set()
        self.cwd = Path(projects.cwd)
        self.user = user = UserFolders(store.env)
        self.user_home = Path(user.home)
        self.claude, self.codex, self.gemini = Path(user.claude), Path(user.codex), Path(user.gemini)
        self.repository = projects.repository
        self.here = self.project_of(self.cwd)

    def notify_once(self, message: str) -> None:
        if message not in self._notified and not self._is_quiet:
            self._notified.add(message)
            self._store.notify(message)

    def project_of(self, folder: Path) -> str | None:
        repository = Repository.find(str(folder))
        if not repository:
            return None
        if repository.root not in self._keys:
            self._used.append(repository)
            checkout = None if self._dry_run else self._projects.checkout(repository)
            if not checkout:  # the same answer, without recording it
                known = checkouts.load(self._store.home, repository)
                checkout = identity.identify(repository, known, self._store.env)
            self._keys[repository.root] = checkout.key
        return self._keys[repository.root]

    def record(self) -> None:
        """Once the home exists, record which checkouts the notes are of."""
        for repository in self._used:
            self._projects.checkout(repository)

    def project_named(self, name: str, folder: str = "") -> str | None:
        """The project that another tool knows by its name or folder, which may be another machine's."""
        if folder and Path(folder).is_absolute() and Path(folder).is_dir():
            return self.project_of(Path(folder))
        ending = f"/{name.casefold()}"
        if self.repository and any(f"/{n}".casefold().endswith(ending) for n in (self.here, self.main_checkout())):
            return self.here
        known = [key for key in queries.project_keys(self._store.db()) if f"/{key}".casefold().endswith(ending)]
        return known[0] if len(known) == 1 else None

    def main_checkout(self) -> Path | None:
        return Path(main_checkout(self.repository)) if self.repository else None

    def folder_of_slug(self, slug: str) -> Path | None:
        if slug not in self._slugs:
            main = self.main_checkout()
            # A long slug is cut at 200 characters and given a hash.
            found = main if main and slug[:200] == slug_of(main)[:200] else _folder_named(slug, Path(self.cwd.anchor))
            self._slugs[slug] = found or (main if main and slug.endswith(f"-{slug_of(main.name)}") else None)
        return self._slugs[slug]

    def agent_folder(self, path: Path) -> tuple[str, Path] | None:
        """The usual name and the real place of the user-level folder that holds this file."""
        for name, folder in (("~/.claude", self.claude), ("~/.codex", self.codex), ("~/.gemini", self.gemini)):
            for spelling in (folder, folder.resolve()):
                if path.is_relative_to(spelling):
                    return name, spelling
        return None

    def name_of(self, path: Path, root: Path) -> str:
        """Return the file's path in its agent's folder, its repository or the imported folder. It is never absolute."""
        if agent := self.agent_folder(path):
            return f"{agent[0]}/{path.relative_to(agent[1]).as_posix()}"
        if repository := Repository.find(str(path.parent)):
            return (path.parent.resolve() / path.name).relative_to(repository.root).as_posix()
        if not path.is_relative_to(root):
            root = path.parent
        if self.user_home.resolve().is_relative_to(root) and path.is_relative_to(self.user_home.resolve()):
            return f"~/{path.relative_to(self.user_home.resolve()).as_posix()}"
        return path.relative_to(root.parent).as_posix()
