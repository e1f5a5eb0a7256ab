"""`memory.hosts`: connecting amem to agent hosts, and disconnecting it."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

from amem.admin.hosts import commands, hook_entries, js_plugin, plan, plugins, sandbox, server_entries, skill
from amem.admin.hosts.commands import Launcher
from amem.admin.hosts.known import HOSTS, Host, Places
from amem.admin.hosts.model import HostSetup, Refusal
from amem.admin.hosts.settings_file import SettingsFile
from amem.admin.hosts.undo_record import UndoRecord
from amem.errors import AmemError, NotFoundError, invalid, one_of
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation


def launcher_of(store: Store, program: Sequence[str] = ()) -> Launcher:
    home = "" if store.home.root == commands.default_home(store.env) else store.home.root
    return Launcher(tuple(program) or commands.this_program(), home)


def _usable(names: Iterable[str], *, project: bool) -> list[str]:
    return [name for name in names if not project or HOSTS[name].project_folder is not None]


class Hosts(Capability):
    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def installed(self) -> list[str]:
        """The hosts that have a settings folder here, or a program on PATH."""
        return [name for name, host in HOSTS.items() if host.is_installed(self._store.env)]

    def connected(self, *, hook: str = "") -> list[str]:
        """The hosts whose settings, the user's or this project's, have amem's plugin, its hooks or the one named."""
        return [
            name
            for name, host in HOSTS.items()
            if self.is_set_up(name, hook=hook)
            or (self._has_plugin(host) and hook in ("", *(each.name for each in host.hooks)))
        ]

    def is_set_up(self, host: str, *, hook: str = "") -> bool:
        """Whether a host's settings have amem's hooks, or the one that is named. A plugin does not count."""
        return any(self._has_hooks(HOSTS[host], root, hook) for root in (None, self._root()))

    def outdated(self, *, learns: bool) -> list[str]:
        """The hosts whose own hooks lack something that setup would now write. `amem doctor` says what."""
        names = []
        for name, host in HOSTS.items():
            with suppress(AmemError, OSError):
                file = SettingsFile(host.places(self._store.env, None).hooks.path)
                with file.parsing():
                    document = hook_entries.document_of(host, file.text or "")
                    if not host.has_js_plugin and any(hook_entries.outdated(host, document, learns=learns)):
                        names.append(name)
        return names

    def _root(self) -> str:
        repository = self._projects.repository
        return repository.root if repository else self._projects.cwd

    def _has_plugin(self, host: Host) -> bool:
        return plugins.is_installed(host, self._store.env, self._root())

    def _has_hooks(self, host: Host, root: str | None, hook: str) -> bool:
        with suppress(AmemError, OSError):  # `amem doctor` names a file that cannot be read
            file = SettingsFile(host.places(self._store.env, root).hooks.path)
            with file.parsing():
                entries = hook_entries.installed(host, hook_entries.document_of(host, file.text or ""))
                return any(hook in ("", entry.call.name) for entry in entries)
        return False

    def is_sandbox_closed(self) -> bool:
        """Whether Codex's sandbox keeps commands from writing the home, and setup could change that."""
        with suppress(AmemError, OSError, ValueError):  # setup names a file that cannot be used
            file = SettingsFile(HOSTS[sandbox.HOST].places(self._store.env, None).servers.path)
            return sandbox.lacks(self._store.home.root, file.text or "")
        return False

    def is_sandbox_declined(self) -> bool:
        return sandbox.is_declined(self._store.home)

    @operation
    def answer_sandbox(self, *, widen: bool) -> None:
        """Record the user's answer on Codex's sandbox. A no holds for every later setup, until a yes or an undo."""
        sandbox.record_choice(self._store.home, "yes" if widen else "no")

    @operation
    def setup(
        self,
        host: str | None = None,
        *,
        project: bool = False,
        apply: bool = False,
        program: Sequence[str] = (),
        mcp: bool | None = None,
        keep_sandbox: bool = False,
    ) -> list[HostSetup]:
        """Report what connecting a host, or each installed one, would change. With `apply`, make the changes.

        `program` is how hosts start amem, by default as this one was. `mcp` says whether to register the server,
        by default if its extra is installed. A host whose files cannot be used has an `error`, and is left alone.
        `keep_sandbox` does not add the home to the folders that Codex's sandbox may write, and `doctor` accepts that.
        """
        names = [host] if host else _usable(self.installed(), project=project)
        if not names:
            hint = f"Name one to set it up anyway: amem setup {'|'.join(HOSTS)}"
            raise NotFoundError("no_host", "No agent host was found on this machine.", hint)
        launcher = launcher_of(self._store, program)
        with_server = find_spec("mcp") is not None if mcp is None else mcp
        return [
            self._change(name, project, launcher, with_server=with_server, write=apply, keep_sandbox=keep_sandbox)
            for name in names
        ]

    @operation
    def undo(self, host: str | None = None, *, project: bool = False, apply: bool = True) -> list[HostSetup]:
        """Take amem's entries out of a host's files, or out of every host's. Without `apply`, only report them."""
        launcher = launcher_of(self._store)
        names = [host] if host else _usable(HOSTS, project=project)
        results = [self._change(name, project, launcher, write=apply, undo=True) for name in names]
        return [result for result in results if host or result.changes or result.error or result.steps]

    def _places(self, host: Host, project: bool) -> Places:
        env = self._store.env
        if not project:
            return host.places(env, None)
        if host.project_folder is None:
            raise invalid(f"{host.title} has no settings for one project.", "Drop --project.")
        root = self._root()
        if os.path.realpath(host.folder_in(root)) == os.path.realpath(host.user_folder(env)):
            raise invalid(f"{root} holds your own settings, not a project's.", "Go to a project, or drop --project.")
        return host.places(env, root)

    def _change(
        self,
        name: str,
        project: bool,
        launcher: Launcher,
        *,
        write: bool,
        with_server: bool = True,
        undo: bool = False,
        keep_sandbox: bool = False,
    ) -> HostSetup:
        host = HOSTS[one_of("host", name, tuple(HOSTS))]
        places = self._places(host, project)
        parts = plan.parts(host, places, launcher, with_server=with_server)
        has_sandbox = host.name == sandbox.HOST
        chosen = sandbox.choice(self._store.home)
        if has_sandbox and not project:  # a project's file may be committed, and so cannot name the home
            add_root = str if keep_sandbox or chosen == "no" else partial(sandbox.add, self._store.home.root)
            parts[places.servers].append(plan.Part(add_root, sandbox.remove))
        result = HostSetup(host.name, host.title)
        try:
            edits = plan.edits(parts, UndoRecord(self._store.home), undo=undo)
            if write and edits:
                with self._store.writing():
                    undo_record = UndoRecord(self._store.home)
                    edits = plan.edits(parts, undo_record, undo=undo)  # they may have changed during the wait
                    plan.apply_edits(edits, undo_record, undo=undo)
                result.written = True
            if write and has_sandbox and not project and (undo or chosen != "no"):
                sandbox.record_choice(self._store.home, "flag" if keep_sandbox and self.is_sandbox_closed() else "")
            result.changes = [edit.describe() for edit in edits]
            if not undo:
                result.steps = [*host.steps, *(host.project_steps if project else ())]
                if has_sandbox and chosen not in ("yes", "no"):
                    result.steps += self._sandbox_steps(host, edits)
                result.steps += self._manual_steps(host, places, launcher, with_server=with_server)
            if self._has_plugin(host):
                why = (
                    "Its plugin is still installed"
                    if undo
                    else "Its plugin is installed too, and one of the two is enough"
                )
                result.steps.append(f"{why}. To remove it: {plugins.UNINSTALL[host.name]}")
        except AmemError as error:
            result.error = Refusal(error.code, error.message, error.hint)
        return result

    def _sandbox_steps(self, host: Host, edits: list[plan.Edit]) -> Iterator[str]:
        home, file = self._store.home.root, SettingsFile(host.places(self._store.env, None).servers.path)
        planned = next((edit for edit in edits if edit.file.path == file.path), None)
        before, after = (planned.file.text, planned.text) if planned else (file.text, file.text)
        with suppress(ValueError):
            if sandbox.lacks(home, after or ""):
                yield (
                    f"For `amem note add` and `amem ask` in Codex's sandbox, add {home} to "
                    f"sandbox_workspace_write.writable_roots in {file.path}. The MCP tools work without it."
                )
            elif sandbox.lacks(home, before or ""):
                yield (
                    f"Check that you want sandboxed commands to write {home}. `amem note add` and `amem ask` need it, "
                    "but it holds amem's settings too. --keep-sandbox leaves this change out."
                )

    def _manual_steps(self, host: Host, places: Places, launcher: Launcher, *, with_server: bool) -> Iterator[str]:
        hooks, servers, skill_text = (SettingsFile(place.path).text or "" for place in places)
        if hook_entries.is_switched_off(host, hook_entries.document_of(host, hooks)):
            yield f"Switch hooks on: {places.hooks.path} turns all of them off."
        if not with_server:
            yield "For MCP tools, add the extra `mcp` to your installation, and run `amem setup` again."
        elif server_entries.is_name_taken(servers, toml=places.servers.path.endswith(".toml"), key=host.servers_key):
            yield f"Another server is named amem in {places.servers.path}. Rename it, and run `amem setup` again."
        if host.has_js_plugin and not js_plugin.is_ours(hooks):
            yield f"{places.hooks.path} is your own, so keep it up to date yourself."
        if not skill.is_ours(skill_text):
            yield f"{places.skill.path} is your own, so keep it up to date yourself."
        shared = any(place.shared for place in places)
        if shared and not shutil.which("amem", path=self._store.env.get("PATH", "")):
            yield "Put amem on PATH: files that may be committed call it by name."
        if launcher.home and (shared or os.name == "nt"):
            yield f"Set AMEM_HOME={launcher.home} wherever {host.title} starts: not every entry can name your home."
