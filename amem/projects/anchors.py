"""Paths as notes hold them: from the repository's root, with forward slashes, the same on every machine."""

from __future__ import annotations

import os

GLOB_CHARACTERS = "*?["


def anchor(path: str, cwd: str, root: str | None) -> str:
    """`path` is as typed in `cwd`; one that exists only from the root is taken from there."""
    path = os.path.expanduser(path)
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
