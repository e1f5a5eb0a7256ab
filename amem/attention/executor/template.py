"""The executor's command line, and how a prompt gets into it."""

import ntpath
import os
import re
import shutil
import sys
from collections.abc import Mapping

from amem.work.tasks.inputs import shell_syntax, split

PLACEHOLDER = "{prompt}"
_SHELLS = r"(?i)((ba|da|z|k|c|tc|fi)?sh|cmd|powershell|pwsh)(\.exe)?"
_SCRIPT_OPTION = r"(?i)-[a-z]*c|-command|/[ck]"


class UnsafeCommandError(Exception):
    pass


def _is_misplaced(word: str) -> bool:
    return word != PLACEHOLDER and bool(re.search(r"(?i)\{\s*prompt\s*\}|^\{\w+\}$", word))


def _makes_a_script_of_it(argv: list[str]) -> bool:
    before = argv[: argv.index(PLACEHOLDER)] if PLACEHOLDER in argv else []
    has_shell = any(re.fullmatch(_SHELLS, ntpath.basename(word)) for word in before)
    return has_shell and bool(re.fullmatch(_SCRIPT_OPTION, before[-1]))


def is_sound(template: str) -> bool:
    try:
        argv = split(template)
    except ValueError:
        return False
    if not argv:
        return True
    if "\0" in template or argv[0] in ("", PLACEHOLDER) or argv.count(PLACEHOLDER) > 1:
        return False
    return not (any(map(_is_misplaced, argv)) or shell_syntax(argv) or _makes_a_script_of_it(argv))


def fill(template: str, prompt: str, env: Mapping[str, str], platform: str = sys.platform) -> tuple[list[str], bytes]:
    """The argv, and what goes on stdin."""
    program, *arguments = split(template, platform)
    program = os.path.expanduser(program)
    if platform == "win32":
        # Windows finds only an .exe by its bare name, and hands the arguments of a batch file to cmd.exe unescaped.
        program = shutil.which(program, path=env.get("PATH")) or program
        parsed_by_cmd = re.search(r"(?i)(\.bat|\.cmd|^cmd|^cmd\.exe)[. ]*$", ntpath.basename(program))
        if parsed_by_cmd and PLACEHOLDER in arguments:
            raise UnsafeCommandError(
                f"cmd.exe would run parts of the prompt. Take {PLACEHOLDER} out of executor.command, to use stdin"
            )
    if PLACEHOLDER not in arguments:
        return [program, *arguments], prompt.encode()
    return [program, *(prompt if word == PLACEHOLDER else word for word in arguments)], b""
