"""A file that belongs to a host: read as plain text, and written back in the form that it had."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from amem.base import files, userfiles
from amem.base.text import decode, encode_like, is_utf8
from amem.errors import InputError, StorageError


class SettingsFile:
    def __init__(self, path: str, *, shared: bool = False) -> None:
        self.path = path
        # Writes go to the resolved path, which leaves a symlink in place.
        self.target = os.path.realpath(path)
        self._shared = shared
        with self._explaining("read"):
            exists = os.path.exists(self.target)
            data = files.read(self.target)
        if not is_utf8(data):
            raise InputError("bad_encoding", f"{path} is not UTF-8, which hosts expect.", "Save it as UTF-8.")
        text = decode(data, path)
        self._original = data
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        # None if there is no file.
        self.text = text.replace(self._newline, "\n") if exists else None

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot {verb} {self.path}: {error.strerror}."
            raise StorageError("host_settings", message, "Check the file and its folder, then try again.") from error

    @contextmanager
    def parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            hint = "Correct the file and try again. None of this host's files was changed."
            raise InputError("host_settings", f"Cannot use {self.path}: {cause}.", hint) from error

    def missing_folders(self) -> list[str]:
        missing, folder = [], os.path.dirname(self.target)
        while not os.path.lexists(folder):
            missing.append(folder)
            folder = os.path.dirname(folder)
        return missing

    def require_writable(self) -> None:
        if userfiles.is_read_only(self.target):
            hint = "Allow writing it, or make the change that `amem setup` shows wherever the file is generated."
            raise StorageError("host_settings", f"{self.path} is read-only.", hint)

    def write(self, text: str | None) -> None:
        with self._explaining("write"):
            if text is None:
                files.remove(self.target)
            else:
                data = encode_like(self._original, text.replace("\n", self._newline))
                userfiles.put(self.target, data, new_mode=0o666 if self._shared else 0o600)
