"""amem as a host's plugin: the files that scripts/generate.py puts in the repository, and finding an installed one."""

import json
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from amem.admin.hosts import hook_entries, server_entries, skill
from amem.admin.hosts.commands import PORTABLE
from amem.admin.hosts.jsonc import Document
from amem.admin.hosts.known import HOSTS, Host
from amem.admin.hosts.settings_file import SettingsFile
from amem.errors import AmemError
from amem.version import VERSION

# Each plugin's folder. All three hosts read hooks/hooks.json, and Gemini CLI installs only a repository's root.
FOLDERS = {"claude": "plugins/claude/", "codex": "plugins/codex/", "gemini": ""}
UNINSTALL = {
    "claude": "claude plugin uninstall amem@amem",
    "codex": "codex plugin remove amem@amem",
    "gemini": "gemini extensions uninstall amem",
}
_DESCRIPTION = "One person's memory, shared by all their coding agents. It needs the amem command on PATH."


def hook_command(command: str, name: str) -> str:
    """Mark a command as the plugin's, by which a hook tells a second installation from a repeated event."""
    return command.replace(f" hook {name}", f" hook {name} --plugin")


def hook_entries_of(host: Host) -> list[hook_entries.Entry]:
    entries = hook_entries.installed(host, Document(hook_entries.add(host, PORTABLE, "")))
    return [entry._replace(command=hook_command(entry.command, entry.call.name)) for entry in entries]


def _hooks_file(host: Host) -> Any:
    document = Document(hook_entries.add(host, PORTABLE, ""))
    for entry in hook_entries_of(host):
        document.set((*entry.path, "command"), entry.command)
    return json.loads(document.text)


def repository_files() -> dict[str, str]:
    """The text of each file, by its path in the repository."""
    about = {"name": "amem", "version": VERSION, "description": _DESCRIPTION}
    claude, codex = FOLDERS["claude"], FOLDERS["codex"]
    servers = {"mcpServers": {"amem": server_entries.new_entry(PORTABLE, toml=False)}}
    documents = {
        ".claude-plugin/marketplace.json": {
            "name": "amem",
            "description": _DESCRIPTION,
            "owner": {"name": "amem"},
            "plugins": [{"name": "amem", "description": _DESCRIPTION, "source": f"./{claude.rstrip('/')}"}],
        },
        f"{claude}.claude-plugin/plugin.json": {**about, "author": {"name": "amem"}, "license": "MIT"},
        f"{claude}.mcp.json": servers,
        ".agents/plugins/marketplace.json": {
            "name": "amem",
            "plugins": [{"name": "amem", "source": {"source": "local", "path": f"./{codex.rstrip('/')}"}}],
        },
        f"{codex}.codex-plugin/plugin.json": {**about, "skills": "./skills/", "mcpServers": "./.mcp.json"},
        f"{codex}.mcp.json": {"mcpServers": {"amem": server_entries.new_entry(PORTABLE, toml=True)}},
        "gemini-extension.json": {**about, **servers},
        **{f"{folder}hooks/hooks.json": _hooks_file(HOSTS[name]) for name, folder in FOLDERS.items()},
    }
    skill_text = skill.for_plugin()
    return {
        **{path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()},
        **{f"{folder}skills/amem/SKILL.md": skill_text for folder in FOLDERS.values()},
    }


def _switches(path: str) -> dict[str, bool]:
    """Whether each of amem's plugins that a settings file names, from whichever marketplace, is enabled."""
    with suppress(AmemError, OSError, ValueError):  # `amem doctor` names a file that cannot be read
        text = SettingsFile(path).text or ""
        listed = (
            tomllib.loads(text).get("plugins") if path.endswith(".toml") else Document(text).get(("enabledPlugins",))
        )
        return {
            name: bool(value.get("enabled", True) if isinstance(value, dict) else value)
            for name, value in (listed.items() if isinstance(listed, dict) else ())
            if name.startswith("amem@")
        }
    return {}


def is_installed(host: Host, env: Mapping[str, str], project_root: str) -> bool:
    folder, in_project = host.user_folder(env), os.path.join(project_root, f".{host.name}")
    if host.name == "gemini":
        return os.path.isdir(os.path.join(folder, "extensions", "amem"))
    if host.name not in FOLDERS:
        return False
    name = host.servers_file if host.name == "codex" else host.hooks_file
    switches = _switches(os.path.join(folder, name)) | _switches(os.path.join(in_project, name))
    if host.personal_hooks_file:
        switches |= _switches(os.path.join(in_project, host.personal_hooks_file))
    return any(switches.values())
