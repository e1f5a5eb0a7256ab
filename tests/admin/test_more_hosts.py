"""Hook commands that cannot block, and the hosts that need an answer or a plugin of their own."""

import json
import os
import shutil
import subprocess

import pytest

from amem.admin.hosts import commands as hook_commands
from amem.admin.hosts.known import HOSTS
from amem.errors import AmemError
from amem.hooks.host import Event
from amem.hooks.outcome import failed_output
from tests.admin.test_setup import SCRIPT, commands, findings, put, setup, undo

SHELLS = [shell for name in ("sh", "bash", "zsh") if (shell := shutil.which(name))]
WITH_COMMANDS = [name for name, host in HOSTS.items() if not host.has_js_plugin]
QUESTION = "why do the billing webhooks time out in staging?"
BEARING = "The billing webhooks time out in staging because the proxy buffers them"
AT = "2026-05-08T13:56:00Z"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="runs the plugin")


def hooks_path(machine, host, *, project=False):
    return machine.user_home / HOSTS[host].places(machine.env, str(machine.cwd) if project else None).hooks.path


def advice(machine):
    with machine.open() as memory:
        return [finding.message for finding in memory.upkeep.doctor().findings if finding.check == "setup"]


@pytest.mark.parametrize("project", [False, True])
@pytest.mark.parametrize("host", WITH_COMMANDS)
def test_no_hook_fails_when_amem_is_missing_or_broken(a, host, project):
    program = a.user_home / "my bin/amem"
    setup(a, host, project=project, program=[str(program)])
    written = [c for hook in HOSTS[host].hooks for c in commands(hooks_path(a, host, project=project), hook.event)]
    env = {"PATH": f"{program.parent}{os.pathsep}{os.defpath}"}
    for _ in ("missing", "broken"):
        for shell in SHELLS + ([fish] if host == "codex" and (fish := shutil.which("fish")) else []):
            for command in written:
                done = subprocess.run([shell, "-c", command], env=env, input=b"{}", capture_output=True, check=False)
                assert (done.returncode, done.stdout) == (0, b"")
        put(program, "#!/bin/sh\nexit 2\n").chmod(0o755)


@pytest.mark.parametrize(("host", "project"), [("cursor", False), ("cursor", True), ("claude", False)])
def test_the_input_that_cursor_appends_to_a_command_reaches_amem(a, host, project):
    program = put(a.user_home / "bin/amem", "#!/bin/sh\ncat\n")
    program.chmod(0o755)
    setup(a, host, project=project, program=[str(program)])
    [command] = commands(hooks_path(a, host, project=project), HOSTS[host].hooks[0].event)
    env = {"PATH": f"{program.parent}{os.pathsep}{os.defpath}"}
    for shell in SHELLS:
        assert subprocess.check_output([shell, "-c", f"{command} <<'END'\n{{}}\nEND"], env=env, input=b"") == b"{}\n"


def test_a_command_for_windows_starts_with_no_quote_and_is_recognized():
    command = hook_commands.Launcher(("C:/Users/Ana B/amem.exe",)).windows_hook("file")
    assert command == 'C:/"Users/Ana B/amem.exe" hook file ; exit 0'
    assert hook_commands.hook_call({"command": command}) == ("file", "") and not hook_commands.can_fail(command)


def test_doctor_asks_for_setup_while_a_hook_can_block(a):
    setup(a, "codex")
    assert advice(a) == []
    path = hooks_path(a, "codex")
    path.write_text(path.read_text().replace("hook file || true", "hook file"))
    assert "may block" in advice(a)[0]
    assert setup(a, "codex").written and advice(a) == []


@pytest.mark.parametrize(
    ("marker", "by"), [("COPILOT_CLI", "copilot"), ("OPENCODE", "opencode"), ("OPENCLAW_SHELL", "openclaw")]
)
def test_a_marker_names_the_agent(a, marker, by):
    assert a.json("note", "add", "x", env={marker: "exec"})["by"] == by


def answer(machine, name, **fields):
    given = json.dumps({"cwd": str(machine.cwd), "timestamp": AT, **fields})
    done = subprocess.run(
        [SCRIPT, "hook", name], input=given, env=machine.env, capture_output=True, text=True, check=True
    )
    assert not done.stderr
    return json.loads(done.stdout or "{}")


def test_copilot_cli_gets_top_level_text_and_uses_up_no_message_for_the_person(a):
    with a.open(actor="claude") as memory:
        memory.notes.add("Always answer in Korean", kind="preference")
    start = answer(a, "session-start", hook_event_name="SessionStart", session_id="s", source="new")
    assert "Korean" in start["additionalContext"] and "systemMessage" not in start
    subagent = answer(a, "session-start", sessionId="s", agentName="explore", agent_id="sub")
    assert "Korean" in subagent["additionalContext"]
    claude = a.hook()
    assert "Korean" in claude["systemMessage"] and "additionalContext" not in claude


def test_a_note_that_vs_code_would_drop_at_a_prompt_comes_with_its_file_and_only_once(a):
    put(a.cwd / "pay.py", "x = 1\n")
    a.add(BEARING, paths=["pay.py"])
    assert answer(a, "prompt", hookEventName="UserPromptSubmit", sessionId="s", prompt=QUESTION) == {}
    call = {"hookEventName": "PreToolUse", "sessionId": "s"}
    told = answer(a, "file", **call, tool_input={"filePath": "pay.py"})["hookSpecificOutput"]
    assert told["hookEventName"] == "PreToolUse" and BEARING in told["additionalContext"]
    assert answer(a, "file", **call, tool_input={"files": ["pay.py"]}) == {}
    assert answer(a, "file", **call | {"sessionId": "t"}, tool_input={"files": ["pay.py"]})


@pytest.mark.parametrize(("code", "output"), [(0, ""), (3, "error: no"), (10, "error: no")])
def test_copilot_says_at_the_end_of_the_output_whether_a_command_failed(code, output):
    text = f"error: no\n<shellId: 0 completed with exit code {code}>"
    assert failed_output(Event({"tool_result": {"result_type": "success", "text_result_for_llm": text}})) == output


# Each calls the plugin as its host was seen to, and prints the system prompt, the prompt and a tool's result.
DRIVERS = {
    "opencode": """
        const hooks = await plugin.Amem({ directory: process.cwd() }), at = { sessionID: "s" };
        const parts = [{ id: "prt_1", type: "text", text: question }], system = ["base"], result = { output: "x" };
        await hooks["chat.message"](at, { message: { id: "m" }, parts });
        await hooks["experimental.chat.system.transform"](at, { system });
        await hooks["tool.execute.after"]({ ...at, tool: "read", args: { filePath: "pay.py" } }, result);
        console.log(JSON.stringify([system.join(), parts[1]?.text ?? "", result.output]));
    """,
    "openclaw": """
        const on = {}, at = { sessionId: "s", sessionKey: process.argv[3] };
        plugin.default.register({ on: (n, f) => (on[n] = f), registerAgentToolResultMiddleware: (f) => (on.tool = f) });
        await on.before_prompt_build({ prompt: question }, { ...at, workspaceDir: process.cwd() });
        const built = await on.before_prompt_build({ prompt: "thanks" }, at);
        const after = await on.tool({ toolName: "read", args: { path: "pay.py" }, result: { content: [] } }, at);
        const texts = [built?.appendSystemContext, built?.prependContext, after?.result.content[0].text];
        console.log(JSON.stringify(texts.map((text) => text ?? "")));
    """,
}


def drive(machine, host, session_key="agent:main:main"):
    module = put(machine.user_home / "plugin.mjs", hooks_path(machine, host).read_text())
    script = f"const plugin = await import(process.argv[1]), question = process.argv[2];{DRIVERS[host]}"
    argv = [shutil.which("node"), "--input-type=module", "-e", script, module.as_uri(), QUESTION, session_key]
    env = {name: value for name, value in machine.env.items() if name != "AMEM_HOME"}
    return json.loads(subprocess.check_output(argv, cwd=machine.cwd, env=env, timeout=60))


@needs_node
@pytest.mark.parametrize("host", DRIVERS)
def test_a_plugin_brings_the_brief_and_notes_and_does_nothing_without_amem(a, host):
    put(a.cwd / "pay.py", "x = 1\n")
    with a.open() as memory:
        memory.notes.add("Always answer in Korean", kind="preference")
        memory.notes.add(BEARING)
        memory.notes.add("Amounts are cents", paths=["pay.py"])
        for n in range(70):  # so that the brief has no room for those two
            memory.notes.add(
                f"Service{n} keeps port {9000 + n} open for client{n}, probe{n} and gateway{n}", kind="contract"
            )
    setup(a, host)
    system, prompt, result = drive(a, host)
    assert "Korean" in system and BEARING in prompt and "cents" in result
    if host == "openclaw":
        assert drive(a, host, "agent:main:telegram:group:7") == ["", "", ""]
    setup(a, host, program=["/uninstalled/amem"])
    assert drive(a, host) == (["base", "", "x"] if host == "opencode" else ["", "", ""])


@pytest.mark.parametrize("host", ["copilot", "opencode", "openclaw"])
def test_status_and_doctor_know_the_host(a, host):
    a.add("Use pnpm")
    setup(a, host)
    assert a.json("status")["agents"] == [host] and findings(a) == [] and advice(a) == []
    setup(a, host, program=["/uninstalled/amem"])
    assert findings(a) and all("failed: " in finding.message for finding in findings(a))


def test_a_plugin_is_renewed_unless_the_user_has_made_it_their_own(a):
    setup(a, "opencode")
    path = hooks_path(a, "opencode")
    path.write_text(path.read_text() + "// older\n")
    assert "not the one" in advice(a)[0]
    assert setup(a, "opencode").written and advice(a) == []
    path.write_text(own := path.read_text().partition("\n")[2])
    assert "your own" in " ".join(setup(a, "opencode").steps) and advice(a) == []
    undo(a, "opencode")
    assert path.read_text() == own


def test_each_host_gets_the_server_in_its_own_form_and_folder(a):
    a.env |= {"XDG_CONFIG_HOME": str(a.user_home / "xdg"), "OPENCLAW_CONFIG_PATH": str(a.user_home / "claw.json")}
    original = '{\n  // mine\n  "plugins": {"entries": {"other": {}}}\n}\n'
    claw = put(a.user_home / "claw.json", original)
    for host in ("opencode", "openclaw"):
        setup(a, host, program=["/bin/amem"])
    home = {"AMEM_HOME": str(a.home)}
    server = json.loads((a.user_home / "xdg/opencode/opencode.json").read_text())["mcp"]["amem"]
    assert server == {"type": "local", "command": ["/bin/amem", "mcp"], "environment": home}
    settings = json.loads(claw.read_text().replace("// mine", ""))
    assert settings["mcp"]["servers"]["amem"] == {"command": "/bin/amem", "args": ["mcp"], "env": home}
    claw.write_text((written := claw.read_text()).replace('Access": true', 'Access": false'))
    assert "not allowed to run" in advice(a)[0]
    claw.write_text(written)
    undo(a)
    assert claw.read_text() == original
    with pytest.raises(AmemError, match="no settings for one project"):
        setup(a, "openclaw", project=True)
