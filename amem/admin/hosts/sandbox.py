"""Listing amem's home among the folders that commands in Codex's `workspace-write` sandbox may write.

A comment marks the entry, so that undo leaves one that the user wrote. Each edit is made in the text, which keeps the
rest as it is, and counts only if the file then parses as intended.
"""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import tomlkit

from amem.base import files
from amem.base.home import Home

HOST = "codex"
_CHOICE = "sandbox.json"
_TABLE = "sandbox_workspace_write"
_KEY = "writable_roots"
_MARK = "# added by `amem setup`"
_MARKED = re.compile(rf'\n[ \t]*"(?:[^"\\\n]|\\.)*",? *{_MARK}\n')
# What `add` may have made to hold the entry, innermost first.
_EMPTY_HOLDERS = (
    rf"(?m)^(?:{_TABLE}\.)?{_KEY} = \[\]\n",
    rf"(?<=\{{) {_KEY} = \[\],?",
    rf"(?m)(?:^\n)?^\[{_TABLE}\]\n",
)


def _settings(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The writable roots, and all else. An empty list or table is the same as none."""
    rest = tomllib.loads(text)
    table = rest.setdefault(_TABLE, {})
    if not isinstance(table, dict) or not isinstance(roots := table.pop(_KEY, []), list):
        raise ValueError(f"{_TABLE}.{_KEY} is not a list")
    return roots, rest


def _parses_as(text: str, roots: list[Any], rest: dict[str, Any]) -> bool:
    with suppress(ValueError):
        return _settings(text) == (roots, rest)
    return False


def lacks(home: str, text: str) -> bool:
    """Whether these settings keep a sandboxed command from writing the home, and a writable root would change that."""
    roots, rest = _settings(text)
    # Permission profiles replace this table.
    if rest.get("sandbox_mode") == "danger-full-access" or "default_permissions" in rest:
        return False
    folders = (os.path.realpath(os.path.expanduser(root)) for root in roots if isinstance(root, str))
    return not any(os.path.join(os.path.realpath(home), "").startswith(os.path.join(each, "")) for each in folders)


def _insertions(home: str, text: str) -> Iterator[str]:
    entry = f"\n  {tomlkit.string(home).as_string()}, {_MARK}\n"
    setting = f"{_KEY} = [{entry}]"
    for pattern, addition in (
        (rf"{_KEY}[\"']?[ \t]*=[ \t]*\[", entry),
        (rf"(?m)^[ \t]*\[[ \t\"']*{_TABLE}[ \t\"']*\].*$", f"\n{setting}"),
        (rf"{_TABLE}[\"']?[ \t]*=[ \t]*\{{", f" {setting},"),
        (rf"{_TABLE}[\"']?[ \t]*=[ \t]*\{{", f" {setting}"),
        (rf"(?m)^(?=[ \t]*{_TABLE}[ \t]*\.)", f"{_TABLE}.{setting}\n"),
    ):
        for place in re.finditer(pattern, text):
            yield text[: place.end()] + addition + text[place.end() :]
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    yield f"{text}{gap}[{_TABLE}]\n{setting}\n"


def add(home: str, text: str) -> str:
    if not lacks(home, text):
        return text
    text = remove(text)  # the entry for a home that has moved
    roots, rest = _settings(text)
    return next((edited for edited in _insertions(home, text) if _parses_as(edited, [home, *roots], rest)), text)


def remove(text: str) -> str:
    if not _MARKED.search(text):
        return text
    text = _MARKED.sub("", text)
    roots, rest = _settings(text)
    for pattern in _EMPTY_HOLDERS:
        if _parses_as(shorter := re.sub(pattern, "", text, count=1), roots, rest):
            text = shorter
    return text


def choice(home: Home) -> str:
    """The user's last word on the entry: yes or no to setup's question, flag for --keep-sandbox, or nothing."""
    return str(files.read_cache(home.path(_CHOICE)).get("choice", ""))


def is_declined(home: Home) -> bool:
    return choice(home) in ("no", "flag")


def record_choice(home: Home, chosen: Literal["yes", "no", "flag", ""]) -> None:
    if chosen:
        files.write_json(home.path(_CHOICE), {"choice": chosen}, durable=True)
    else:
        files.remove(home.path(_CHOICE))
