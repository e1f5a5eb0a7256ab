"""Working out every edit for a host before any is made, and then making all of them or none."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from typing import NamedTuple

from amem.admin.hosts import hook_entries, js_plugin, openclaw, server_entries, skill
from amem.admin.hosts.commands import PORTABLE, Launcher
from amem.admin.hosts.known import Host, Place, Places
from amem.admin.hosts.model import FileChange
from amem.admin.hosts.settings_file import SettingsFile
from amem.admin.hosts.undo_record import UndoRecord
from amem.base.privacy.screen import Screen
from amem.errors import AmemError


class Part(NamedTuple):
    """One of amem's entries in a file, as functions that add it to the file's text and remove it again."""

    add: Callable[[str], str]
    remove: Callable[[str], str]


def launcher_for(place: Place, launcher: Launcher) -> Launcher:
    return PORTABLE if place.shared else launcher


def parts(host: Host, places: Places, launcher: Launcher, *, with_server: bool) -> dict[Place, list[Part]]:
    toml = places.servers.path.endswith(".toml")
    add_server = partial(server_entries.add, launcher_for(places.servers, launcher), toml=toml, key=host.servers_key)
    remove_server = partial(server_entries.remove, toml=toml, key=host.servers_key)
    hooks = js_plugin if host.has_js_plugin else hook_entries
    add_hooks = partial(hooks.add, host, launcher_for(places.hooks, launcher))
    add_skill = partial(skill.add, launcher_for(places.skill, launcher), with_server=with_server)
    by_place = {places.hooks: [Part(add_hooks, partial(hooks.remove, host))]}
    by_place.setdefault(places.servers, []).append(Part(add_server if with_server else remove_server, remove_server))
    if host.name == "openclaw":
        by_place[places.servers].append(Part(openclaw.enable, openclaw.disable))
        for name, contents in openclaw.MANIFESTS.items():
            place = Place(os.path.join(os.path.dirname(places.hooks.path), name), shared=False)
            by_place[place] = [Part(partial(openclaw.add_manifest, contents), openclaw.remove_manifest)]
    return {**by_place, places.skill: [Part(add_skill, skill.remove)]}


@dataclass
class Edit:
    file: SettingsFile
    parts: list[Part]
    # None removes the file.
    text: str | None

    def describe(self) -> FileChange:
        path, old = self.file.path, self.file.text
        lines = unified_diff((old or "").splitlines(), (self.text or "").splitlines(), path, path, n=1, lineterm="")
        # The neighbouring lines may hold another server's token, and an agent may be reading.
        diff = Screen([]).redact("\n".join(lines))
        return FileChange(path, "create" if old is None else "remove" if self.text is None else "edit", diff)


def _stripped(text: str, its_parts: list[Part]) -> str:
    for part in reversed(its_parts):
        text = part.remove(text)
    return text


def edits(by_place: dict[Place, list[Part]], undo_record: UndoRecord, *, undo: bool) -> list[Edit]:
    found = []
    for place, its_parts in by_place.items():
        file = SettingsFile(place.path, shared=place.shared)
        text = old = file.text or ""
        with file.parsing():
            for part in reversed(its_parts) if undo else its_parts:
                text = part.remove(text) if undo else part.add(text)
        if text != old:
            found.append(Edit(file, its_parts, undo_record.restored(file.target, text) if undo else text))
    return found


def _write_all(planned: list[Edit]) -> None:
    for position, edit in enumerate(planned):
        try:
            edit.file.write(edit.text)
        except AmemError:
            for done in planned[:position]:
                with suppress(AmemError):
                    done.file.write(done.file.text)
            raise


def apply_edits(planned: list[Edit], undo_record: UndoRecord, *, undo: bool) -> None:
    for edit in planned:
        edit.file.require_writable()
    for edit in [] if undo else planned:
        file, old = edit.file, edit.file.text or ""
        with file.parsing():
            if _stripped(old, edit.parts) == old:  # otherwise the first setup's undo record still applies
                undo_record.record(
                    file.target, file.text, _stripped(edit.text or "", edit.parts), file.missing_folders()
                )
    undo_record.save()  # first, so that a crash part-way can be undone
    _write_all(planned)
    if undo:
        for edit in planned:
            undo_record.forget(edit.file.target)
        undo_record.save()
