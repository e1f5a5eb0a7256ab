"""The host that an ssh alias stands for.

`ssh -G` would tell, but it runs the commands of `Match exec` and may ask DNS. This only reads files.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from amem.base import files

_MOST_FILES = 200
_WORD = r'"([^"]*)"|(#.*)|([^\s"]+)'


def path_in(user_home: str) -> str:
    return os.path.join(user_home, ".ssh", "config")


def _directives(path: str) -> Iterator[tuple[str, list[str]]]:
    try:
        data = files.read(path) if os.path.isfile(path) else b""  # opening a pipe would block
    except OSError:
        return
    for line in data.decode("utf-8-sig", "replace").splitlines():
        if found := re.match(r"\s*(\w+)(?:\s*=|\s)(.*)", line):
            yield (
                found[1].lower(),
                [quoted or bare for quoted, _, bare in re.findall(_WORD, found[2]) if quoted or bare],
            )


def _matches(host: str, patterns: list[str]) -> bool:
    hits = [each for each in patterns if fnmatchcase(host, each.removeprefix("!").lower())]
    return bool(hits) and not any(each.startswith("!") for each in hits)


def _holds(host: str, criteria: list[str]) -> bool:
    """A `Match` on anything but the host's name depends on the moment, and a project's key must not."""
    if [word.lower() for word in criteria] == ["all"]:
        return True
    pairs = zip(criteria[::2], [*criteria[1::2], ""], strict=False)
    return all(name.lower() in ("host", "originalhost") and _matches(host, value.split(",")) for name, value in pairs)


def host_name(alias: str, user_home: str, read: list[str]) -> str:
    """The first `HostName` that applies, or else the alias. The files that were looked at are added to `read`."""
    alias, seen = alias.lower(), set[str]()

    def names(path: str) -> Iterator[str]:
        if path in seen or len(seen) >= _MOST_FILES:
            return
        seen.add(path)
        read.append(path)
        applies = True
        for keyword, words in _directives(path):
            if keyword in ("host", "match"):
                applies = (_matches if keyword == "host" else _holds)(alias, words)
            elif applies and keyword == "hostname":
                yield from words[:1]
            elif applies and keyword == "include":
                from glob import glob

                for word in words:
                    pattern = os.path.join(user_home, word[2:]) if word.startswith("~/") else word
                    folder = os.path.dirname(path_in(user_home))
                    for name in sorted(glob(pattern.replace("\0", ""), root_dir=folder)):
                        yield from names(os.path.join(folder, name))

    return next(names(path_in(user_home)), alias).replace("%h", alias).lower()
