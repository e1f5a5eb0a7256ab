"""Tab completion, in the shells themselves."""

import os
import shlex
import subprocess
import sys

import pytest

from amem.cli.commands.completion import COMPLETERS
from scripts import generate
from tests.support.servers import program

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these shells are not there")

# Each prints what is offered after LINE. zsh completes only at a prompt, so its builtins are stood in for.
SCRIPTS = {
    "bash": """eval "$(amem completion bash)"; read -ra COMP_WORDS <<<"$LINE"; [[ $LINE = *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); $(complete -p amem | awk '{print $(NF-1)}') amem
        printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """compdef() { completer=$1 }; _describe() { print -rl -- "${(@P)${@[-2]}}" }
        compadd() { print -rl -- "${(@P)${@[-1]}}" }
        eval "$(amem completion zsh)"; words=("${(@s: :)LINE}"); CURRENT=$#words; $completer""",
    "fish": "amem completion fish | source; complete -C $LINE",
}


@pytest.fixture
def offered(a, tmp_path):
    launcher = tmp_path / "bin/amem"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m amem "$@"\n')
    launcher.chmod(0o755)

    def ask(shell, line):
        env = {**a.env, "PATH": f"{launcher.parent}{os.pathsep}{a.env['PATH']}", "LINE": line}
        done = subprocess.run(
            [program(shell), "-c", SCRIPTS[shell]], env=env, cwd=a.cwd, capture_output=True, text=True
        )
        assert done.stderr == ""
        return [each.replace("\t", ":").partition(":")[0] for each in done.stdout.splitlines() if each]

    return ask


@pytest.mark.parametrize("shell", SCRIPTS)
def test_commands_flags_and_ids_are_completed(a, offered, shell):
    note = a.add("Two lines,\nwith: a colon, $(touch ran) and \x1b[2J")
    assert offered(shell, "amem sea") == ["search"]
    assert offered(shell, "amem note add --ki") == ["--kind"]
    assert offered(shell, "amem forget ") == offered(shell, f"amem note edit {note.id[:2]}") == [note.id[:8]]
    assert not (a.cwd / "ran").exists()


def test_each_command_is_offered_its_own_kind_of_id(a, memory, offered):
    assert offered("bash", "amem show ") == [] and not a.home.exists()
    gone, _ = memory.notes.add("Gone"), memory.notes.add("Here")
    memory.notes.forget(gone.id)
    asked = memory.decisions.ask("Ship it?", ["yes", "no"], for_person=True)
    task = memory.tasks.add("Write it")
    memory.focus.add("Design $review")
    assert offered("bash", "amem restore ") == [gone.id[:8]]
    assert offered("bash", "amem answer k") == offered("bash", "amem show K") == [asked.id]
    assert offered("bash", "amem --json task claim ") == [task.id]
    assert offered("bash", "amem focus start d") == [r"Design\ \$review"]
    assert offered("bash", "amem show T") == [task.id]
    assert offered("bash", "amem help note e") == ["edit"] and offered("bash", "amem help sea") == ["search"]
    assert offered("bash", "amem config set brief.") == ["brief.bytes"]


def test_every_offer_belongs_to_a_parameter_and_can_be_made(memory):
    memory.notes.add("Makes the home")
    taken = {
        " ".join([*words[:length], parameter.name])
        for words, command in generate.commands().items()
        for parameter in command.params
        for length in range(len(words) + 1)
    }
    assert set(COMPLETERS) <= taken
    assert all(len(offer) == 2 for offers in COMPLETERS.values() for offer in offers(memory))
