"""The hosts' plugins, Codex's writable root, and previewing an undo."""

import errno
import json
import os
import subprocess
import tomllib

import pytest

from amem.admin.hosts import plugins
from amem.admin.hosts.known import HOSTS
from amem.base.files import storage_error
from scripts.generate import ROOT
from tests.admin.test_setup import SCRIPT, put, setup, snapshot, undo

ON_PATH = f"{SCRIPT.parent}{os.pathsep}{os.defpath}"
INSTALLED = {
    "claude": (".claude/settings.json", '{"enabledPlugins": {"amem@amem": true}}'),
    "codex": (".codex/config.toml", 'sandbox_mode = "danger-full-access"\n[plugins."amem@amem"]\nenabled = true\n'),
    "gemini": (".gemini/extensions/amem/gemini-extension.json", "{}"),
}


def said(machine, path=ON_PATH):
    findings = machine.json("doctor", env={"PATH": path}, code=None)["findings"]
    return " ".join(finding["message"] for finding in findings)


@pytest.mark.parametrize("host", plugins.FOLDERS)
def test_a_plugin_has_the_hooks_of_setup_and_they_work_with_and_without_amem(a, host):
    a.add("Use pnpm")
    hooks = json.loads((ROOT / plugins.FOLDERS[host] / "hooks/hooks.json").read_text())["hooks"]
    assert set(hooks) == {hook.event for hook in HOSTS[host].hooks}
    command, event = hooks["SessionStart"][0]["hooks"][0]["command"], json.dumps({"cwd": str(a.cwd)})
    assert "--plugin" in command
    for path in (ON_PATH, str(a.cwd)):
        env = {**a.env, "PATH": path}
        ran = subprocess.run(command, shell=True, input=event, env=env, capture_output=True, text=True, check=True)
        assert ("Use pnpm" in ran.stdout) == (path == ON_PATH)


@pytest.mark.parametrize("host", plugins.FOLDERS)
def test_doctor_and_setup_know_of_a_plugin(a, memory, host):
    a.add("Use pnpm")
    put(a.user_home / INSTALLED[host][0], INSTALLED[host][1])
    assert memory.hosts.connected() == [host] and "plugin" not in said(a)
    assert "amem is not on PATH" in said(a, str(a.cwd))
    assert plugins.UNINSTALL[host] in setup(a, host).steps[-1]
    assert "both from setup and as a plugin" in said(a)
    assert "still installed" in undo(a)[0].steps[0]


def test_a_disabled_plugin_does_not_count(a, memory):
    put(a.user_home / INSTALLED["claude"][0], INSTALLED["claude"][1])
    put(a.cwd / ".claude/settings.local.json", '{"enabledPlugins": {"amem@amem": false}}')
    assert memory.hosts.connected() == []


@pytest.mark.parametrize(
    "text",
    [
        'model = "x"',
        "[sandbox_workspace_write]",
        "[sandbox_workspace_write] # mine\r\nnetwork_access = true\r\n\r\n[other]\r\n",
        "[sandbox_workspace_write]\nwritable_roots = []\n",
        '# writable_roots = ["/a"]\n[sandbox_workspace_write]\nwritable_roots = [\n  "/b", # mine\n]\n',
        '[profiles.x.sandbox_workspace_write]\nwritable_roots = ["/a"]\n',
        "sandbox_workspace_write.network_access = true\n",
        "sandbox_workspace_write = { network_access = true }\n",
        "sandbox_workspace_write = {}\n",
    ],
)
def test_the_home_becomes_a_writable_root_until_undo(a, text):
    config = put(a.user_home / ".codex/config.toml", text)
    former = tomllib.loads(text).get("sandbox_workspace_write", {}).get("writable_roots", [])
    assert "--keep-sandbox" in " ".join(setup(a, "codex").steps) and not setup(a, "codex").changes
    assert tomllib.loads(config.read_text())["sandbox_workspace_write"]["writable_roots"] == [str(a.home), *former]
    undo(a)
    assert config.read_bytes() == text.encode()


def test_a_root_that_the_user_wrote_is_neither_repeated_nor_undone(a):
    text = f"[sandbox_workspace_write]\nwritable_roots = ['{a.home}']\n"
    config = put(a.user_home / ".codex/config.toml", text)
    setup(a, "codex")
    assert config.read_text().startswith(text)
    undo(a)
    assert config.read_text() == text


def test_the_error_in_codex_names_the_step(monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert "`amem setup codex`" in storage_error(OSError(errno.EROFS, "Read-only file system"), "/home").hint


def test_doctor_names_a_missing_root_unless_it_was_declined(a):
    a.add("Use pnpm")
    a.run("setup", "codex", "--apply", "--keep-sandbox")
    assert "Codex's sandbox" not in said(a)
    config = a.user_home / ".codex/config.toml"
    without_root = config.read_text()
    setup(a, "codex")
    assert "Codex's sandbox" not in said(a)
    config.write_text(without_root)
    assert "Codex's sandbox" in said(a)


def test_an_earlier_server_entry_gains_the_key_and_keeps_its_own_variables(a):
    entry = '[mcp_servers.amem]\ncommand = "amem"\nargs = ["mcp"]\nenv_vars = ["MINE", "AMEM_OFF"]\n'
    config = put(a.user_home / ".codex/config.toml", entry)
    setup(a, "codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["amem"]
    assert server["env_vars"] == ["MINE", "AMEM_OFF", "AMEM_KEY"] and "required" not in server


def test_undo_has_a_dry_run_and_accepts_apply(a):
    before = snapshot(a)
    setup(a, "codex")
    connected = snapshot(a)
    assert "3 files would change" in a.run("setup", "--undo", "--dry-run").stdout and snapshot(a) == connected
    a.run("setup", "--undo", "--apply")
    assert snapshot(a) == before
