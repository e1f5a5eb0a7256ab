"""Every expected failure carries a stable code, its cause and the next step."""

import sys

# The tokenizer's `remove_diacritics 2` came in 3.27, and FILTER on an aggregate in 3.30.
OLDEST_SQLITE = (3, 30)


class AmemError(Exception):
    """The root of amem's errors. Programs branch on `code`; `message` and `hint` are for people."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class InputError(AmemError):
    """The caller's input is not valid."""


class NotFoundError(AmemError):
    """An id or a name matches nothing, or more than one thing."""


class RefusedError(AmemError):
    """The request is well formed, but is forbidden by the minimum version, the secret screen or who is acting."""


class StorageError(AmemError):
    """The home cannot be read or written."""


class BacklogError(StorageError):
    """Catching the index up would take longer than the caller has."""

    def __init__(self) -> None:
        super().__init__("indexing", "The index is being rebuilt.", "It will be ready in a few seconds.")


class SyncError(AmemError):
    """The git remote could not be reached, or refused the request."""


def invalid(message: str, hint: str) -> InputError:
    return InputError("invalid_input", message, hint)


def unsupported_sqlite(found: str) -> StorageError:
    return StorageError(
        "sqlite_unsupported",
        f"SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later is needed, with FTS5 and JSON, "
        f"but {sys.executable} has {found}.",
        "Install amem with a Python that brings its own SQLite, such as one from `uv python install` or conda-forge, "
        "then run `amem setup`. Your notes are unharmed.",
    )


def out_of_memory() -> InputError:
    hint = "Give it less at a time, or more memory. Whatever was stored before that is safe."
    return InputError("too_large", "That needs more memory than this process may use.", hint)


def one_of(what: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise invalid(f"{value[:40]!r} is not a {what}.", f"Use one of: {', '.join(choices)}.")
    return value
