"""What setup reports. The dataclasses' attributes are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Literal

from amem.admin.spaces.model import SpaceInfo


@dataclass
class FileChange:
    path: str
    action: Literal["create", "edit", "remove"]
    diff: str


@dataclass
class Refusal:
    code: str
    message: str
    hint: str


@dataclass
class HostSetup:
    host: str
    title: str
    # Empty when there is nothing to do.
    changes: list[FileChange] = field(default_factory=list)
    written: bool = False
    # What is left to the user.
    steps: list[str] = field(default_factory=list)
    # Why none of this host's files was changed.
    error: Refusal | None = None
    # The spaces that `setup --sync` joined, which all hosts share.
    joined: list[SpaceInfo] = field(default_factory=list)
