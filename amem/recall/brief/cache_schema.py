"""What the sidecar files hold. Hooks cannot afford `typing`, so import this for type checking only."""

from typing import NotRequired

from typing_extensions import TypedDict


class Binding(TypedDict):
    """A sidecar is served only while all of this is unchanged."""

    version: str
    home: str
    project: str | None
    previous: str | None
    # Signatures of config.toml, formats.json and sync-news, and a stamp of the segments.
    settings: str
    floors: str
    sync: str
    # The signature of the project's recaps.
    recaps: str | None
    log: str


class Checked(TypedDict):
    """The files that shaped a brief: anchors, instruction files, and those that show the branch's changes."""

    # Empty where no checkout was at hand.
    root: str
    paths: list[str]
    # The CRC-32 of their signatures.
    stamp: int


class _Sidecar(TypedDict):
    bound_to: Binding
    # Unix seconds.
    built: float
    expires: float
    text: str
    # The CRC-32 of `text`.
    checksum: int


class PreferencesSidecar(_Sidecar):
    # How many characters at the start of `text` hold the active profile's rules, and their short ids.
    mode_length: int
    mode_shown: list[str]


class CuratedSidecar(_Sidecar):
    # The branches that have a handoff. Each has a sidecar of this shape, with its `branch`, in place of this one.
    handoffs: list[str]
    branch: NotRequired[str]
    with_preferences: bool
    checked: Checked | None
    # The checkout that it was built in, if any.
    root: str
    # Whether it lacks notes that there was no time to check.
    is_partial: bool
    # Whether notes here came from instruction files. Each host is then served from the folder `<project>@<host>`.
    by_host: bool
    # Whether such a file has changed since it was last read for new rules.
    has_unread_sources: bool
    # The key of the remote `upstream` of the checkout that it was built in.
    upstream: str | None
    auto_sync: bool
    # Whether learning is on.
    learns: bool
    # Whether the person silenced this project.
    off: bool
    # The project's keys, and the short ids in the brief, for the hooks that follow.
    keys: list[str]
    shown: list[str]
    # The key of the active profile.
    profile: str
    # For the person and not the model: at every start, and once for each key.
    messages: list[str]
    once: dict[str, str]
