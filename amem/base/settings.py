"""Declaring a setting, and reading and saving its value in config.toml or secrets.toml."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

from amem.base import files
from amem.base.text import decode, unix_lines
from amem.errors import InputError, NotFoundError

Value = bool | int | float | str | list[str]
T = TypeVar("T", bool, int, float, str, list[str])

# config.toml.cache holds the file's text and its parsed values, so that commands need not import tomllib.
_CACHE_SUFFIX = ".cache"

_SECRETS = "secrets.toml"
_BOOLEAN_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def _secrets_beside(config: str) -> str:
    return os.path.join(os.path.dirname(config), _SECRETS)


class Setting(Generic[T]):
    """A setting's key, default and validation. Declare it in the `settings.py` of the package that uses it."""

    def __init__(
        self,
        key: str,
        default: T,
        about: str,
        expects: str,
        accepts: Callable[[T], bool] = lambda _: True,
        *,
        guarded: bool = False,
        secret: bool = False,
    ) -> None:
        """Only the user may change a `guarded` or `secret` setting.

        A secret is kept in secrets.toml, and never shown.
        """
        self.key = key
        self.default: T = default
        self.about = about
        self.expects = expects
        self.accepts: Callable[[T], bool] = accepts
        self.guarded = guarded or secret
        self.secret = secret

    def file(self, config: str) -> str:
        """Secrets are not in config.toml, which people link into their dotfiles."""
        return _secrets_beside(config) if self.secret else config

    def read(self, given: object, where: str = "") -> T:
        """Convert a value, given as text or in its own type, or raise an error that says what is expected."""
        value: Any = given
        if isinstance(given, str) and not isinstance(self.default, str):
            value = self._from_text(given.strip())
        elif isinstance(self.default, bool) and given in (0, 1):
            value = bool(given)
        elif isinstance(self.default, float) and type(given) is int:
            value = self._from_text(str(given))
        well_typed = type(value) is type(self.default) and (
            not isinstance(value, list) or all(isinstance(item, str) for item in value)
        )
        if not (well_typed and self.accepts(value)):
            raise InputError(
                "bad_setting",
                f"{self.key}{where} must be {self.expects}.",
                f"Run `amem config set {self.key} VALUE`, or `amem config unset {self.key}` for the default.",
            )
        checked: T = value
        return checked

    def _from_text(self, text: str) -> object:
        if isinstance(self.default, bool):
            return _BOOLEAN_WORDS.get(text.lower())
        try:
            if isinstance(self.default, int):
                return int(text)
            if isinstance(self.default, float):
                return float(text)
            if text.startswith("["):
                return json.loads(text)
        except (ValueError, RecursionError):
            return None
        return [item.strip() for item in text.split(",") if item.strip()]


def whole_number(key: str, default: int, about: str, low: int, high: int) -> Setting[int]:
    return Setting(key, default, about, f"a whole number from {low} to {high}", lambda n: low <= n <= high)


class Span(Setting[int]):
    """A length of time, kept as a whole number of its unit. It may be written as a span, such as 2m for 120 seconds."""

    def __init__(self, key: str, default: int, about: str, low: int, high: int, unit: str = "s") -> None:
        expects = f"a whole number from {low} to {high}, or a span such as {default}{unit}"
        super().__init__(key, default, about, expects, lambda n: low <= n <= high)
        self._unit = unit

    def _from_text(self, text: str) -> object:
        if (number := super()._from_text(text)) is not None:
            return number
        from amem.base.when import spans

        seconds, unit = spans.read(text), spans.parse(f"1{self._unit}")
        return None if seconds is None or seconds % unit else int(seconds // unit)


def is_web_url(url: str) -> bool:
    """http:// or https://, with a host and no user name or password."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:  # such as a port over 65535, which the resolver would turn into another
        return False
    return parts.scheme in ("http", "https") and has_host and url.isprintable() and " " not in url


def named(known: Mapping[str, Setting[Any]], key: str) -> Setting[Any]:
    if key not in known:
        from difflib import get_close_matches

        near = "".join(f"Did you mean {name}? " for name in get_close_matches(key, known, n=1))
        raise NotFoundError("unknown_setting", f"There is no setting {key!r}.", f"{near}`amem config` lists them.")
    return known[key]


def _entries(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each value's setting name, with its table and its key as the user spelled it."""
    for key, value in table.items():
        name = prefix + key.strip().lower().replace("-", "_")
        if isinstance(value, dict):
            yield from _entries(value, f"{name}.")
        else:
            yield name, table, key


def _text(path: str) -> str:
    return unix_lines(decode(files.read(path), path))


def _unreadable(path: str, error: Exception) -> InputError:
    return InputError("bad_config", f"{path} is not valid TOML: {error}.", "Correct that line, or delete the file.")


def _parse(text: str, path: str) -> dict[str, object]:
    import tomllib

    try:
        return {name: table[key] for name, table, key in _entries(tomllib.loads(text))}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _unreadable(path, error) from error


class Settings:
    """Values are checked when used, so one bad value stops only what needs it."""

    def __init__(self, given: dict[str, object], path: str) -> None:
        self.given = given
        self._path = path
        self._overrides: Mapping[Setting[Any], Any] = {}

    def with_values(self, values: Mapping[Setting[Any], Value]) -> "Settings":
        """A copy in which these values override the saved ones. Nothing is written."""
        changed = Settings(self.given, self._path)
        changed._overrides = dict(values)
        return changed

    @classmethod
    def load(cls, path: str) -> "Settings":
        text = _text(path)
        if not text:
            return cls({}, path)
        parsed = files.read_cache(path + _CACHE_SUFFIX)
        if parsed.get("text") == text and isinstance(parsed.get("given"), dict):
            return cls(parsed["given"], path)
        if parsed:
            with suppress(OSError):  # what the user has just taken out must not linger here
                files.remove(path + _CACHE_SUFFIX)
        return cls(_parse(text, path), path)

    def secrets(self) -> dict[str, object]:
        """What secrets.toml holds. It is never cached."""
        return _parse(_text(path := _secrets_beside(self._path)), path)

    def __getitem__(self, setting: Setting[T]) -> T:
        if setting in self._overrides:
            return setting.read(self._overrides[setting])
        path, given = self._path, self.given
        if setting.secret and setting.key in (secrets := self.secrets()):
            path, given = setting.file(path), secrets
        return setting.read(given[setting.key], f" in {path}") if setting.key in given else setting.default


def save(path: str, key: str, value: Value | None, cacheable: Collection[str]) -> None:
    """Set one value, or with None remove it. Comments, other keys and a symlink stay.

    The file is cached only if all of its keys are `cacheable`: any other may be a secret, misplaced or misspelt.
    """
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    section, _, name = key.partition(".")
    _parse(_text(path), path)  # tomlkit's own message may quote the line, and so a secret
    try:
        document = tomlkit.parse(_text(path))
        if not isinstance(document.get(section, {}), dict):
            raise TOMLKitError(f"{section} should be a table, written [{section}]")
        places = [(table, spelled) for found, table, spelled in _entries(document) if found == key]
        if value is None:
            for table, spelled in places:
                del table[spelled]
        else:
            for table, spelled in places or [(document.setdefault(section, {}), name)]:
                table[spelled] = value
        data = tomlkit.dumps(document).encode()
    except TOMLKitError as error:
        raise _unreadable(path, error) from error
    except UnicodeEncodeError:
        raise InputError("bad_encoding", f"The value of {key} is not valid Unicode.", "Pass it as UTF-8.") from None
    files.replace(os.path.realpath(path), data, durable=True)
    if os.path.basename(path) != _SECRETS:
        _cache_parsed(path, data.decode(), cacheable)


def _cache_parsed(path: str, text: str, cacheable: Collection[str]) -> None:
    from amem.base.git.remote_urls import without_credentials

    files.remove(path + _CACHE_SUFFIX)
    with suppress(InputError, TypeError):  # TOML has dates, and JSON has none
        given = _parse(text, path)
        # Credentials in a URL must not be copied out of config.toml.
        if without_credentials(text) == text and all(key in cacheable for key in given):
            files.write_json(path + _CACHE_SUFFIX, {"text": text, "given": given})
