"""`amem setup`, and the doctor's check of what it installed."""

import json
import os
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.admin.hosts.jsonc import Document
from amem.admin.hosts.known import HOSTS
from amem.errors import AmemError
from amem.hooks.main import HOOKS
from tests.support.world import Machine, files_holding

pty = pytest.importorskip("pty")
SCRIPT = Path(sysconfig.get_path("scripts")) / "amem"
WITH_PROJECTS = [host for host in HOSTS if host != "openclaw"]
OTHER = {"hooks": [{"type": "command", "command": "echo other"}]}
SETTINGS = json.dumps({"model": "x", "hooks": {"SessionStart": [OTHER]}}, indent=2) + "\n"
COMMENTED = (
    '{\n\t// mine\n\t"url": "http://x/*y*/", /* a, */\n\t"hooks": {\n\t\t"SessionStart": [ // none\n\t\t],\n\t},\n}'
)
TOML = '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other" # keep\n'


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def snapshot(machine):
    paths = (path for path in machine.user_home.rglob("*") if ".git" not in path.parts)
    paths = (path for path in paths if not path.is_relative_to(machine.home))
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def setup(machine, host, **options):
    with machine.open() as memory:
        [result] = memory.hosts.setup(host, **{"apply": True, "mcp": True, **options})
    return result


def undo(machine, host=None, **options):
    with machine.open() as memory:
        return memory.hosts.undo(host, **options)


def commands(path, event="SessionStart"):
    groups = Document(path.read_text(encoding="utf-8-sig")).get(("hooks", event))
    return [handler["command"] for group in groups for handler in group.get("hooks", [group])]


def fire(machine, command, path=os.defpath):
    """As a host that passes on nothing but the basics."""
    event = json.dumps({"cwd": str(machine.cwd), "hook_event_name": "SessionStart"})
    env = {"HOME": str(machine.user_home), "PATH": path}
    return subprocess.run(command, shell=True, input=event, env=env, capture_output=True, text=True, timeout=60)


def findings(machine):
    with machine.open() as memory:
        return [finding for finding in memory.upkeep.doctor().findings if finding.check == "hooks"]


def test_twice_over_other_hooks_in_a_path_with_a_space_is_one_working_entry_and_undo_restores(tmp_path):
    machine = Machine(tmp_path / "Ana's home")
    machine.add("Use pnpm")
    settings = put(machine.user_home / ".claude/settings.json", SETTINGS)
    program = machine.user_home / "my tools" / "amem"
    program.parent.mkdir()
    program.symlink_to(SCRIPT)
    before = snapshot(machine)
    for said in ("Claude Code: connected", "already connected"):
        argv = [program, "setup", "claude", "--apply"]
        assert said in subprocess.run(argv, env=machine.env, capture_output=True, text=True, check=True).stdout
    other, ours = commands(settings)
    assert other == "echo other" and "my tools" in ours
    assert "Use pnpm" in fire(machine, ours).stdout
    assert "disconnected" in machine.run("setup", "--undo").stdout
    assert snapshot(machine) == before


@pytest.mark.parametrize(("host", "project"), [*((h, False) for h in HOSTS), *((h, True) for h in WITH_PROJECTS)])
def test_a_preview_writes_nothing_and_undo_removes_what_setup_created(a, host, project):
    before = snapshot(a)
    preview = setup(a, host, project=project, apply=False)
    assert snapshot(a) == before and not a.home.exists() and not preview.written
    assert setup(a, host, project=project).changes == preview.changes != []
    assert setup(a, host, project=project).changes == []
    assert [result.host for result in undo(a, project=project)] == [host]
    assert snapshot(a) == before and not (a.home / "setup.json").exists()


def test_every_hook_that_setup_installs_exists():
    assert {hook.name for host in HOSTS.values() for hook in host.hooks} == set(HOOKS)


@pytest.mark.parametrize("host", ["gemini", "cursor"])
@pytest.mark.parametrize(
    "text",
    [
        *("", "\n", "{}", "{ }\n", "// nothing", '{"hooks":{},"mcpServers":{}}', '{"hooks": null}', '{"a":1,}'),
        *(SETTINGS, COMMENTED, "\ufeff" + SETTINGS.replace("\n", "\r\n"), SETTINGS.replace("\n", "\r\n", 2)),
        '{"é": "\\u00e9 \\" //", "n": 1.50 // last\n}',
    ],
)
def test_json_in_any_style_comes_back_byte_for_byte(a, host, text):
    path = put(a.user_home / f".{host}" / HOSTS[host].hooks_file, text)
    assert setup(a, host).written
    assert commands(path, HOSTS[host].hooks[0].event)[-1].count("hook session-start") == 1
    assert setup(a, host, program=["/moved/amem"]).written
    undo(a, host)
    assert path.read_bytes() == text.encode()


def test_comments_indentation_and_line_ends_are_kept(a):
    path = put(a.user_home / ".gemini/settings.json", "\ufeff" + COMMENTED.replace("\n", "\r\n"))
    setup(a, "gemini")
    text = path.read_bytes().decode()
    assert text.startswith('\ufeff{\r\n\t// mine\r\n\t"url": "http://x/*y*/", /* a, */') and "[ // none\r\n" in text
    assert text.count("\n") == text.count("\r\n") and "\n " not in text and '"timeout": 10000' in text


JSON = st.recursive(
    st.none() | st.integers() | st.text('ab"\\/*,]} \n', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab", max_size=2), JSON, min_size=1), JSON, st.sampled_from([None, 0, 4, "\t"]))
def test_removing_undoes_adding(original, value, indent):
    text = json.dumps(original, indent=indent)
    document = Document(text)
    document.append(("new", "list"), value)
    assert json.loads(document.text) == {**original, "new": {"list": [value]}}
    document.remove(("new", "list", 0))
    assert document.text == text


@pytest.mark.parametrize(
    "text",
    ["", TOML, TOML.rstrip(), TOML.replace("\n", "\r\n"), 'mcp_servers = { x = { command = "x" } }\n', "[mcp_servers]"],
)
def test_toml_in_any_style_comes_back_byte_for_byte(a, text):
    path = put(a.user_home / ".codex/config.toml", text)
    for program in ("/first/amem", "/moved to/amem"):
        assert setup(a, "codex", program=[program]).written
        server = tomllib.loads(path.read_text())["mcp_servers"]["amem"]
        assert (server["command"], server["args"], server["env"]) == (program, ["mcp"], {"AMEM_HOME": str(a.home)})
    undo(a, "codex")
    assert path.read_bytes() == text.encode()


def test_later_changes_survive_a_move_and_an_undo(a):
    hooks, config = put(a.user_home / ".codex/hooks.json", SETTINGS), put(a.user_home / ".codex/config.toml", TOML)
    setup(a, "codex")
    settings = json.loads(hooks.read_text())
    settings["hooks"]["SessionStart"][1]["hooks"][0]["timeout"] = 77
    settings["hooks"]["SessionStart"].append(OTHER)
    hooks.write_text(json.dumps(settings))
    later = '\n# about x\n[projects.x]\ntrust_level = "trusted"\n'
    config.write_text(config.read_text() + later)
    setup(a, "codex", program=["/moved/amem"])
    assert ["/moved/amem" in command for command in commands(hooks)] == [False, True, False]
    assert '"timeout": 77' in hooks.read_text()
    undo(a, "codex")
    assert json.loads(hooks.read_text()) == {"model": "x", "hooks": {"SessionStart": [OTHER, OTHER]}}
    assert config.read_text() == TOML + later


def test_a_handwritten_entry_is_adopted_but_lookalikes_are_not(a):
    theirs = ["amem hook session-start | tee log", "echo amem hook session-start", "amem sync", "it's"]
    handlers = [{"type": "command", "command": command} for command in ("amem hook session-start", *theirs)]
    path = put(a.user_home / ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": handlers}]}}))
    server = put(a.user_home / ".claude.json", '{"mcpServers": {"amem": {"command": "another", "args": []}}}')
    skill = put(a.user_home / ".claude/skills/amem/SKILL.md", "Mine")
    steps = " ".join(setup(a, "claude").steps)
    assert commands(path)[1:] == theirs and "Another server" in steps and "is your own" in steps
    undo(a, "claude")
    assert commands(path) == theirs and "another" in server.read_text() and skill.read_text() == "Mine"


def test_links_and_modes_are_kept(a):
    real = put(a.user_home / "dotfiles/settings.json", SETTINGS)
    real.chmod(0o664)
    (a.user_home / ".claude").mkdir()
    (a.user_home / ".claude/settings.json").symlink_to(real)
    os.link(put(a.user_home / "dotfiles/claude.json", "{}"), a.user_home / ".claude.json")
    before = snapshot(a)
    setup(a, "claude")
    assert len(commands(real)) == 2 and real.stat().st_mode & 0o777 == 0o664
    assert "mcpServers" in (a.user_home / "dotfiles/claude.json").read_text()
    undo(a, "claude")
    assert snapshot(a) == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.toml", "a = 1\nb = \n", "line 2"),
        ("config.toml", "mcp_servers = 3", "not a table"),
        ("hooks.json", '{\n"a": 1\n"b": 2}', "line 3"),
        ("hooks.json", "[]", "JSON object"),
        ("hooks.json", '{"hooks": []}', "not an object"),
        ("hooks.json", '{"hooks": {"SessionEnd": {}}}', "not a list"),
        ("hooks.json", '{"hooks": {}, "hooks": {}}', "twice"),
        pytest.param("hooks.json", "[" * 100_000, "too deeply", id="deep"),
        ("hooks.json", "{}".encode("utf-16"), "not UTF-8"),
        ("hooks.json", b'{"a": "\xe9"}', "not valid UTF-8"),
    ],
)
def test_one_unusable_file_leaves_all_of_that_hosts_files_alone(a, name, content, cause):
    path = put(a.user_home / ".codex" / name, content)
    before = snapshot(a)
    error = setup(a, "codex").error
    assert str(path) in error.message and cause in error.message
    assert snapshot(a) == before


def test_a_read_only_file_is_refused_and_a_failed_write_is_rolled_back(a):
    put(a.user_home / ".claude/settings.json", SETTINGS)
    put(a.user_home / ".claude/skills", "a file where a folder must go")
    put(a.user_home / ".codex/config.toml", TOML).chmod(0o444)
    before = snapshot(a)
    assert "Cannot write" in setup(a, "claude").error.message
    assert "read-only" in setup(a, "codex").error.message
    assert snapshot(a) == before


def test_installed_hosts_are_found_where_their_variables_put_them(a):
    a.env["PATH"] = ""
    assert a.error("setup")["code"] == "no_host"
    a.env |= {"CLAUDE_CONFIG_DIR": str(a.user_home / "c"), "GEMINI_CLI_HOME": str(a.user_home / "g")}
    put(a.user_home / "c/settings.json", "{}")
    put(a.user_home / "g/.gemini/settings.json", "{ broken")
    done = a.run("--json", "setup", "--apply", code=1)
    assert [(each["host"], each["written"]) for each in json.loads(done.stdout)] == [
        ("claude", True),
        ("gemini", False),
    ]
    assert json.loads(done.stderr)["error"]["code"] == "host_settings"
    assert len(commands(a.user_home / "c/settings.json")) == 1


def test_the_default_home_is_not_named_and_the_server_needs_its_extra(a):
    setup(a, "gemini")
    a.home = a.user_home / ".local/share/amem"
    assert "extra `mcp`" in " ".join(setup(a, "gemini", mcp=False).steps)
    assert not [*files_holding(a.user_home / ".gemini", "AMEM_HOME"), *files_holding(a.user_home / ".gemini", "mcp")]


def test_a_credential_in_the_settings_is_neither_shown_nor_copied(a):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    put(a.user_home / ".claude.json", json.dumps({"mcpServers": {"x": {"env": {"TOKEN": token}}}}))
    assert token not in repr(setup(a, "claude")) and not files_holding(a.home, token)


def test_files_that_may_be_committed_hold_nothing_of_this_machine(a):
    for host in WITH_PROJECTS:
        assert "AMEM_HOME=" in setup(a, host, project=True).steps[-1]
    for path in (a.home, SCRIPT):
        assert files_holding(a.cwd, str(path)) == [a.cwd / ".claude/settings.local.json"]
    with a.open(a.user_home) as memory, pytest.raises(AmemError, match="your own settings"):
        memory.hosts.setup("codex", project=True)


def test_doctor_runs_each_hook_without_a_trace(a, remote):
    a.sync(remote)
    with a.open(actor="claude") as memory:
        memory.notes.add("Always answer in Korean", kind="preference")
    del a.env["AMEM_NO_AUTO_SYNC"]
    calls = a.user_home / "calls"
    program = put(a.user_home / "bin/amem", f'#!/bin/sh\necho "$2" >> {calls}\nexec {SCRIPT} "$@"\n')
    program.chmod(0o755)
    put(a.user_home / ".claude/settings.json", SETTINGS.replace("echo other", f"echo other >> {calls}"))
    setup(a, "claude", program=[str(program)])
    assert findings(a) == []
    assert calls.read_text().split() == ["session-start", "prompt", "file", "failure", "stop", "session-end"]
    assert not [*a.home.glob("sessions/*"), *a.home.glob("locks/sync.w*"), *a.home.glob("told.json")]
    assert not (a.home / "usage").exists()
    assert "Korean" in a.hook(env={"AMEM_NO_AUTO_SYNC": "1"})["systemMessage"]


@pytest.mark.parametrize(
    ("script", "said"), [(None, "failed: "), ("exit 2", "exited with 2"), ("echo Welcome", "not a JSON object")]
)
def test_doctor_names_a_hook_that_fails(a, script, said):
    program = a.user_home / "bin/amem"
    if script:
        put(program, f"#!/bin/sh\n{script}\n").chmod(0o755)
    setup(a, "cursor", program=[str(program)])
    found = findings(a)
    assert len(found) == len(HOSTS["cursor"].hooks) and all(
        f.severity == "problem" and said in f.message for f in found
    )


def test_doctor_runs_no_program_that_a_clone_names_and_opens_no_other_home(a):
    put(a.cwd / "amem", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    put(a.cwd / ".cursor/hooks.json", '{"hooks": {"sessionStart": [{"command": "./amem hook session-start"}]}}')
    setup(a, "codex")
    a.home = a.user_home / "second"
    other_home, of_clone = findings(a)
    assert "another home" in other_home.message and "not run" in of_clone.message
    assert not (a.cwd / "ran").exists()
