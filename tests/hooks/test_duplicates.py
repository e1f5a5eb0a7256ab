"""One event that fires several of amem's hooks is answered once, and a repeated event is answered again."""

import json
import subprocess
import sys

import pytest

PLUGIN = ["--plugin"]


@pytest.fixture(autouse=True)
def _preference(a):
    a.add("Always answer in Korean", kind="preference", scope="shared")


def event(machine, **fields):
    return json.dumps({"cwd": str(machine.cwd), "hook_event_name": "SessionStart", "session_id": "s", **fields})


def speaks(machine, arguments, sent, name="session-start"):
    return bool(machine.run("hook", name, *arguments, stdin=sent).stdout)


def test_two_installations_speak_once_at_each_compaction_in_either_order(a):
    for source, order in (("startup", ([], PLUGIN)), ("compact", (PLUGIN, [])), ("compact", ([], PLUGIN))):
        assert sum(speaks(a, arguments, event(a, source=source)) for arguments in order) == 1
    assert speaks(a, [], event(a, source="compact", session_id="other"))


def test_one_installation_answers_each_repeat(a):
    assert all(speaks(a, [], event(a, source="compact")) for _ in range(3))


@pytest.mark.parametrize("second", [[], PLUGIN])
def test_hooks_that_run_at_the_same_moment_speak_once(a, second):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    # Each waits for a byte, so that both are running before either reads the event.
    start = "import os, time; from amem.entry import main; os.write(1, b'.'); os.read(0, 1); time.sleep(0.02); main()"
    for _ in range(2):
        hooks = [
            subprocess.Popen([sys.executable, "-c", start, "hook", "session-start", *arguments], env=a.env, **pipes)
            for arguments in ([], second)
        ]
        for hook in hooks:
            hook.stdout.read(1)
        for hook in hooks:
            hook.stdin.write(b"." + event(a, source="compact").encode())
            hook.stdin.flush()
        assert sum(b"Korean" in hook.communicate(timeout=30)[0] for hook in hooks) == 1


def test_remember_is_confirmed_once(a):
    sent = event(a, hook_event_name="UserPromptSubmit", prompt="remember: deploys go out on Tuesdays")
    assert [speaks(a, arguments, sent, "prompt") for arguments in (PLUGIN, [])] == [True, False]


def test_copilot_fires_the_same_command_from_two_files_in_two_spellings(a):
    own = json.dumps({"cwd": str(a.cwd), "sessionId": "s", "source": "new", "timestamp": 1})
    borrowed = event(a, source="new", timestamp="2027-01-01T00:00:00Z")
    assert [speaks(a, [], sent) for sent in (own, borrowed)] == [True, False]
