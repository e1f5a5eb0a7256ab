"""Finding, adding and removing amem's handlers in a host's hooks file."""

from collections.abc import Iterator
from typing import NamedTuple

from amem.admin.hosts import js_plugin
from amem.admin.hosts.commands import PORTABLE, HookCall, Launcher, can_fail, hook_call
from amem.admin.hosts.jsonc import Document, Path
from amem.admin.hosts.known import Hook, Host


class Entry(NamedTuple):
    path: Path
    event: str
    command: str
    call: HookCall


def _members(document: Document, path: Path) -> list[Path]:
    value = document.get(path)
    return [(*path, position) for position in range(len(value))] if isinstance(value, list) else []


def document_of(host: Host, text: str) -> Document:
    """A hooks file's settings. For a plugin, those of a file that would run the same commands."""
    return Document(js_plugin.as_settings(host, text) if host.has_js_plugin else text)


def installed(host: Host, document: Document) -> Iterator[Entry]:
    events = document.get(("hooks",))
    for event in events if isinstance(events, dict) else ():
        for member in _members(document, ("hooks", event)):
            for path in [member] if host.flat or host.has_js_plugin else _members(document, (*member, "hooks")):
                if call := hook_call(handler := document.get(path)):
                    yield Entry(path, event, handler["command"], call)


def _remove(host: Host, document: Document, entries: list[Entry]) -> None:
    for entry in reversed(entries):  # last first, so that the paths of the others stay valid
        is_alone_in_group = not host.flat and len(document.get(entry.path[:-1])) == 1
        document.remove(entry.path[:-2] if is_alone_in_group else entry.path)


def _entries_of(hook: Hook, host: Host, document: Document) -> list[Entry]:
    return [entry for entry in installed(host, document) if (entry.event, entry.call.name) == (hook.event, hook.name)]


def _former_matchers(hook: Hook, host: Host, document: Document) -> Iterator[Path]:
    """Where an earlier setup's matcher stands, unless it also governs a handler of the user's."""
    for entry in _entries_of(hook, host, document):
        path = (*(entry.path if host.flat else entry.path[:-2]), "matcher")
        if document.get(path) in hook.former_matchers and (host.flat or len(document.get(entry.path[:-1])) == 1):
            yield path


def outdated(host: Host, document: Document, *, learns: bool) -> Iterator[str]:
    """What an earlier release's setup left this host without."""
    names = {entry.call.name for entry in installed(host, document)}
    if any(can_fail(entry.command) for entry in installed(host, document)):
        yield "a hook may block the agent if amem is missing or broken"
    missing: dict[str, None] = {}
    for hook in host.hooks:
        is_for_learning = learns and names and hook.name in ("stop", "failure")
        if ((hook.is_new and hook.name in names) or is_for_learning) and not _entries_of(hook, host, document):
            missing[hook.event] = None
        if any(_former_matchers(hook, host, document)):
            yield f"the {hook.event} hook does not match all of {hook.matcher}"
    if missing:
        *others, last = missing
        yield f"there is no {', '.join(others)}{' or ' * bool(others)}{last} hook"


def add(host: Host, launcher: Launcher, text: str) -> str:
    """Add amem's hooks to a hooks file's text.

    An existing handler keeps its place and timeout, and a matcher that the user chose. New handlers go last, because
    Codex records trust by position.
    """
    document = Document(text)
    if host.flat and document.get(("version",)) is None:
        document.set(("version",), 1)
    for hook in host.hooks:
        command = launcher.hook(hook.name, grouped=host.run_by_cursor)
        present = _entries_of(hook, host, document)
        for path in list(_former_matchers(hook, host, document)):
            document.set(path, hook.matcher)
        for entry in present:
            document.set((*entry.path, "command"), command)
        if not present:
            handler = {"command": command, host.timeout_key: hook.seconds * host.timeout_units_per_second}
            if host.name == "copilot":  # a committed file can serve Windows too, through a command of its own
                on_windows = {"powershell": launcher.windows_hook(hook.name)} if launcher == PORTABLE else {}
                handler = {"type": "command", **handler, **on_windows}
            matcher = {"matcher": hook.matcher} if hook.matcher else {}
            body = handler if host.flat else {"hooks": [{"type": "command", **handler}]}
            document.append(("hooks", hook.event), {**matcher, **body})
    return document.text


def remove(host: Host, text: str) -> str:
    document = Document(text)
    entries = list(installed(host, document))
    _remove(host, document, entries)
    return document.text if entries else text


def is_switched_off(host: Host, document: Document) -> bool:
    return host.off_switch is not None and document.get(host.off_switch[0]) is host.off_switch[1]
