"""The simple commands in a line of shell, each with the folder that it runs in. Nothing is expanded or run."""

from __future__ import annotations

import os
import re

_MOST_CHARACTERS = 8000
_MOST_COMMANDS = 20
_TOKEN = "|".join([
    r"""<<-?\s*['"]?(\w+)['"]?""",  # the marker of a here-document
    r"(?<!\S)#[^\n]*",  # a comment
    r"([;&|()`\n]+)",  # what ends a command
    r"\d?[<>]+&?",  # a redirection
    r"""((?:[^\s;&|()<>`'"\\]+|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")++)""",  # a word, with its quotes
    r"""['"].*""",  # a quote that is never closed
])  # fmt: skip
_QUOTING = r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)"""
_REDIRECTED = r""">[ \t]*+('[^'\n]*'|"[^"\n]*"|[^\s;&|()<>`'"]+)"""
_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = ("do", "then", "else", "if", "elif", "while", "until", "!", "{", "$")


def _unquoted(word: str) -> str:
    if "'" in word or '"' in word or "\\" in word:
        return re.sub(_QUOTING, lambda found: "".join(filter(None, found.groups())), word, flags=re.S)
    return word


def _split(line: str) -> list[list[str]]:
    """shlex cannot do this: it drops line ends, fails on an open quote, and reads a here-document as commands."""
    line, token = line[:_MOST_CHARACTERS].replace("\\\n", " "), re.compile(_TOKEN, re.S)
    commands: list[list[str]] = [[]]
    position, marker = 0, ""
    while found := token.search(line, position):
        position, marker = found.end(), found[1] or marker
        if found[3] and (commands[-1] or found[3] not in _KEYWORDS):
            commands[-1].append(_unquoted(found[3]))
        elif found[2]:
            commands.append([])
            if marker and "\n" in found[2]:
                end = re.compile(rf"^\t*{marker}$", re.M).search(line, position)
                position, marker = end.end() if end else len(line), ""
    return [words for words in commands if words]


def commands(line: str | list[str], cwd: str) -> list[tuple[list[str], str]]:
    """`line` may be an argv, as Codex gives it."""
    found: list[tuple[list[str], str]] = []
    for words in _split(line) if isinstance(line, str) else [line] * bool(line):
        flags = words[1] if len(words) > 2 else ""
        if os.path.basename(words[0]) in _SHELLS and flags.startswith("-") and flags.endswith("c"):
            found += commands(words[2], cwd)
        elif words[0] in ("cd", "pushd"):
            cwd = os.path.join(cwd, os.path.expanduser(words[-1].replace("\0", ""))) if words[1:] else cwd
        else:
            is_elsewhere = flags == "-C" and words[0] in ("git", "make")
            found.append(([words[0], *words[3:]], os.path.join(cwd, words[2])) if is_elsewhere else (words, cwd))
    return found[:_MOST_COMMANDS]


def written(words: list[str], line: str) -> list[str]:
    """The files that one of the commands of `line` plainly writes or removes. What a script does is not seen."""
    targets = {_unquoted(word) for word in re.findall(_REDIRECTED, line[:_MOST_CHARACTERS])}
    redirected = [word for word in words[1:] if word in targets]
    program, *rest = words[1:] if words[0] == "git" and words[1:2] in (["rm"], ["mv"], ["restore"]) else words
    named = [word for word in rest if not word.startswith("-") and word not in targets]
    program = os.path.basename(program)
    if program in ("sed", "perl") and any(re.match(r"--in-place|-[Enprsuz0]*i", word) for word in rest):
        return redirected + [word for word in named if word][1:]  # the first is the script
    if program in ("rm", "mv", "restore", "tee", "touch"):
        return redirected + named
    return redirected + (named[-1:] if program == "cp" else [])
