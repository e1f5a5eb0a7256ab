"""The checks of the hooks that are installed in agent hosts."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from amem.admin.doctor.model import Symptom
from amem.admin.hosts import commands, hook_entries, js_plugin, openclaw, plan, plugins, sandbox, test_run
from amem.admin.hosts.hook_entries import Entry
from amem.admin.hosts.jsonc import Document
from amem.admin.hosts.known import HOSTS, Host, Place
from amem.admin.hosts.service import Hosts, launcher_of
from amem.admin.hosts.settings_file import SettingsFile
from amem.errors import AmemError
from amem.knowledge.learned import mode
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


def _reason_not_to_run(store: Store, place: Place, entry: Entry, *, in_project: bool) -> str:
    expected = plan.launcher_for(place, launcher_of(store)).hook(entry.call.name)
    # A cloned repository could call any program "amem".
    if in_project and commands.unguarded(entry.command) != commands.unguarded(expected):
        return "are not the ones that this amem writes"
    if place.shared:
        return "" if shutil.which("amem", path=store.env.get("PATH", "")) else "need amem on PATH"
    home = entry.call.home or commands.default_home(store.env)
    return "" if os.path.realpath(home) == os.path.realpath(store.home.root) else f"use another home, {home}"


def _remedy(host: Host, *, in_project: bool) -> str:
    return f"Run `amem setup {host.name}{' --project' if in_project else ''}` to see the change, and --apply it."


def _document(host: Host, place: Place) -> Document:
    file = SettingsFile(place.path)
    with file.parsing():
        return hook_entries.document_of(host, file.text or "")


def _in_file(store: Store, host: Host, place: Place, cwd: str, *, in_project: bool) -> Iterator[Symptom]:
    try:
        document = _document(host, place)
    except AmemError as error:
        yield Symptom(error.message, f"Correct it: {host.title} may be running none of its hooks.", severity="warning")
        return
    entries = list(hook_entries.installed(host, document))
    remedy = _remedy(host, in_project=in_project)
    if entries and hook_entries.is_switched_off(host, document):
        yield Symptom(f"{place.path} turns all hooks off.", "Remove that setting.", severity="warning")
    commands_run = set()
    for entry in entries:
        if entry.command in commands_run:  # a subagent's start has the session's command
            continue
        commands_run.add(entry.command)
        if reason := _reason_not_to_run(store, place, entry, in_project=in_project):
            yield Symptom(f"The hooks in {place.path} {reason}, so they were not run.", remedy, severity="warning")
        elif failure := test_run.failure(host, entry, store.home, store.env, cwd):
            yield Symptom(f"{host.title}'s {entry.event} hook in {place.path} {failure.rstrip('.')}.", remedy)


def _places(store: Store, projects: Projects) -> Iterator[tuple[Host, Place, bool]]:
    """Each host's hooks files, and whether each is the project's."""
    repository = projects.repository
    for host in HOSTS.values():
        own = host.places(store.env, None).hooks
        yield host, own, False
        of_project = host.places(store.env, repository.root if repository else projects.cwd).hooks
        if host.project_folder is not None and os.path.realpath(of_project.path) != os.path.realpath(own.path):
            yield host, of_project, True


def _of_plugin(store: Store, projects: Projects, host: Host) -> Iterator[Symptom]:
    if not shutil.which("amem", path=store.env.get("PATH", "")):
        remedy = f"Put amem on PATH, or run `amem setup {host.name}`, whose commands are absolute."
        yield Symptom(f"{host.title}'s amem plugin does nothing, since amem is not on PATH.", remedy)
        return
    for entry in {entry.command: entry for entry in plugins.hook_entries_of(host)}.values():
        if failure := test_run.failure(host, entry, store.home, store.env, projects.cwd):
            remedy = "Upgrade or reinstall the amem that is first on PATH."
            yield Symptom(f"The {entry.event} hook of {host.title}'s amem plugin {failure.rstrip('.')}.", remedy)


def _with_plugin(store: Store, projects: Projects) -> list[Host]:
    root = projects.repository.root if projects.repository else projects.cwd
    return [host for host in HOSTS.values() if plugins.is_installed(host, store.env, root)]


def _sandbox(store: Store) -> Iterator[Symptom]:
    host = HOSTS[sandbox.HOST]
    file = SettingsFile(host.places(store.env, None).servers.path)
    with file.parsing():
        if sandbox.lacks(store.home.root, file.text or ""):
            message = (
                f"`amem note add` and `amem ask` fail in Codex's sandbox: {file.path} does not let it write the home."
            )
            remedy = f"{_remedy(host, in_project=False)} The MCP tools work without it."
            yield Symptom(message, remedy, severity="warning")


def installed_hooks(store: Store, projects: Projects) -> Iterator[Symptom]:
    for host, place, in_project in _places(store, projects):
        yield from _in_file(store, host, place, projects.cwd, in_project=in_project)
    for host in _with_plugin(store, projects):
        yield from _of_plugin(store, projects, host)


def _plugin_faults(store: Store, host: Host, place: Place) -> Iterator[str]:
    text = SettingsFile(place.path).text or ""
    if js_plugin.is_outdated(host, text):
        yield "the plugin is not the one that this amem writes"
    if host.name == "openclaw" and js_plugin.launcher_in(text):
        settings = SettingsFile(host.places(store.env, None).servers.path)
        with settings.parsing():
            if not openclaw.is_enabled(settings.text or ""):
                yield f"the plugin is not allowed to run by {settings.path}"


def outdated_setup(store: Store, projects: Projects) -> Iterator[Symptom]:
    learns = mode.current(store.db()) != "off"
    for host, place, in_project in _places(store, projects):
        with suppress(AmemError):  # the check of the hooks names a file that cannot be read
            lacks = "; ".join(hook_entries.outdated(host, _document(host, place), learns=learns))
            if host.has_js_plugin:
                lacks = "; ".join(_plugin_faults(store, host, place))
            if lacks:
                message = f"{host.title} needs setting up again: in {place.path}, {lacks}."
                yield Symptom(message, _remedy(host, in_project=in_project), severity="warning")
    hosts = Hosts(store, projects)
    for host in _with_plugin(store, projects):
        if hosts.is_set_up(host.name):
            message = f"{host.title} has amem both from setup and as a plugin. Hooks speak once, but each starts twice."
            remedy = f"Keep one: run `amem setup {host.name} --undo` or `{plugins.UNINSTALL[host.name]}`."
            yield Symptom(message, remedy, severity="warning")
    if sandbox.HOST in hosts.connected() and not sandbox.is_declined(store.home):
        with suppress(AmemError):
            yield from _sandbox(store)
