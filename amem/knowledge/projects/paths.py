"""Paths as notes hold them: from the repository's root, with forward slashes, the same on every machine."""

from __future__ import annotations

import os

from amem.base import files


def split_span(path: str, cwd: str, root: str | None) -> tuple[str, str | None]:
    """Split `FILE:10-40` into the file and the span. A file that really has that name is left whole."""
    file, _, span = path.rpartition(":")
    if not file:
        return path, None

    def places(name: str) -> list[str]:
        return [os.path.join(folder, os.path.expanduser(name)) for folder in (cwd, root or cwd)]

    is_span = span.replace("-", "").isdigit() or any(map(os.path.isfile, places(file)))
    return (file, span) if is_span and not any(map(os.path.lexists, places(path))) else (path, None)


def signature(root: str, path: str) -> str:
    """Return a value that changes whenever the file does. A note's path may be anything, so this never fails."""
    try:
        return files.signature(os.path.join(root, path))
    except (OSError, ValueError):
        return "unreadable"


def anchor(path: str, cwd: str, root: str | None) -> str:
    """Turn a path typed in `cwd` into the form that notes store, without its span.

    A path that exists only relative to the repository's root is taken from there.
    """
    path = os.path.expanduser(split_span(path, cwd, root)[0])
    if root is None:
        return os.path.normpath(path).replace(os.sep, "/")
    full = os.path.normpath(os.path.join(cwd, path))
    if not os.path.lexists(full) and os.path.lexists(os.path.join(root, path)):
        full = os.path.normpath(os.path.join(root, path))
    inside = os.path.join(root, "")
    if not os.path.join(full, "").startswith(inside):
        full = os.path.realpath(full)  # the checkout may have been reached through a symlink
    if os.path.join(full, "").startswith(inside):
        full = full[len(inside) :] or "."
    return full.replace(os.sep, "/")


def folders_of(path: str) -> list[str]:
    """The path and each folder above it, nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:length]) or "/" for length in range(len(parts), 0, -1)]
