"""The note on a failure. It reports what happened, in the past tense, and quotes whatever a tool printed."""

import os
import posixpath
from collections.abc import Callable

from amem.base.privacy.display import clip, one_line
from amem.learning.failures.fixes import Failure, Fix
from amem.learning.session import Command, Edit

_COMMAND_BYTES = 200
_ERROR_BYTES = 180
_MOST_FILES = 3
_BEFORE_A_DIFFERENCE = 60


def _plain(line: str, root: str | None) -> str:
    """On one line, and without the way to this machine's checkout."""
    line = line.strip().removeprefix(f"cd {root} && ").replace("\\\n", " ").replace(" 2>&1", "")
    return one_line(line.replace("\n", " ⏎ "))


def _around_difference(line: str, other: str) -> str:
    """A long command is cut so that the place where it differs from the other still shows."""
    start = len(os.path.commonprefix([line, other])) - _BEFORE_A_DIFFERENCE  # noqa: RUF071 (these are not paths)
    is_hidden = len(line) > _COMMAND_BYTES and start > _BEFORE_A_DIFFERENCE
    return f"{line[:40]}…{line[start:]}" if is_hidden else line


def _file(edit: Edit, root: str | None) -> str:
    path = edit.path.replace("\\", "/")
    for folder in filter(None, (root, edit.cwd)):
        if path.startswith(inside := posixpath.join(folder.replace("\\", "/"), "")):
            return path.removeprefix(inside)
    return posixpath.basename(path) if os.path.isabs(path) else path


def note_text(failure: Failure, fix: Fix, root: str | None, redact: Callable[[str], str]) -> str:
    """Each part is redacted before it is cut, since the screen would not know half a secret."""

    def code(command: Command, other: Command | None = None) -> str:
        line = redact(_plain(command.line, root))
        line = _around_difference(line, redact(_plain(other.line, root))) if other else line
        return f"`{clip(line, _COMMAND_BYTES)}`"

    done = []
    if names := [*dict.fromkeys(_file(edit, root) for edit in fix.edits)]:
        more = f" and {len(names) - _MOST_FILES} more" * (len(names) > _MOST_FILES)
        done.append(f"editing {', '.join(names[:_MOST_FILES])}{more}")
    done += [f"running {remedy}" for remedy in dict.fromkeys(map(code, fix.remedies))]
    if fix.is_changed:
        done.append(f"running {code(fix.passed, failure.command)} instead")
    failed = code(failure.command, fix.passed if fix.is_changed else None)
    printed = clip(redact(one_line(failure.error.line)), _ERROR_BYTES).replace("“", '"').replace("”", '"')
    said = f" The agent said: “{fix.explanation.text}”" if fix.explanation else ""
    return f"{failed} failed, printing “{printed}”. It was overcome by {', then '.join(done)}.{said}"
