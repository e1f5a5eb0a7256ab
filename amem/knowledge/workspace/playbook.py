"""Rendering notes as a Markdown playbook, and keeping it in a marked section of the user's file.

The text holds no id, age or order of arrival, so checkouts of one commit get the same. Every byte of the file outside
the section stays.
"""

import os
import re
import sqlite3
from collections.abc import Sequence

from amem.base import files, userfiles
from amem.base.privacy.display import clip, one_line
from amem.base.text import decode, encode_like, is_utf8, unix_lines
from amem.errors import InputError
from amem.knowledge.instructions.checkout import CheckoutFiles, Imported
from amem.knowledge.instructions.keys import words_key
from amem.knowledge.notes import queries
from amem.knowledge.notes.live_sources import source_of
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.workspace.model import Playbook

# In this form the importer skips the section, so that a playbook never comes back as new notes.
BEGIN = "<!-- amem playbook begin -->"
END = "<!-- amem playbook end -->"
_LINE_START = r"(?:^|(?<=\r))[ \t]*"
_MARKER_OR_CODE = re.compile(
    rf"(?ms){_LINE_START}(?:(?P<fence>```|~~~)[^`\r\n]*[\r\n].*?{_LINE_START}(?P=fence)"
    r"|(?P<marker><!--[ \t]*amem[ \t]+playbook[ \t]+(?P<side>begin|end)[ \t]*-->))"
)


def _span(text: str, name: str) -> tuple[int, int] | None:
    markers = [found for found in _MARKER_OR_CODE.finditer(text) if found["marker"]]
    if not markers:
        return None
    if [found["side"] for found in markers] != ["begin", "end"]:
        lines = ", ".join(f"{m['side']} at line {text.count(chr(10), 0, m.end()) + 1}" for m in markers[:6])
        raise InputError(
            "bad_markers",
            f"The playbook's markers in {name} are not one pair: {lines}. Nothing was changed.",
            f"Leave one {BEGIN} before one {END}, or remove them all.",
        )
    return markers[0].start("marker"), markers[1].end()


def _spliced(text: str, section: str, name: str) -> str:
    first_ending = re.search(r"\r\n|\n|\r", text)
    newline = first_ending[0] if first_ending else "\n"
    fitted = section.replace("\n", newline)
    if span := _span(text, name):
        start, end = span
        return text if unix_lines(text[start:end]) == section else text[:start] + fitted + text[end:]
    if not text:
        return text + fitted + newline
    if not text.endswith(("\n", "\r")):
        return text + newline * 2 + fitted
    return text + ("" if text.endswith(newline * 2) else newline) + fitted + newline


def _with_section(data: bytes, section: str, name: str) -> bytes:
    # A file in a legacy encoding keeps its bytes, but only an ASCII section is sure to mean the same in it.
    errors = "surrogateescape" if is_utf8(data) and section.isascii() else "strict"
    return encode_like(data, _spliced(decode(data, name, errors), section, name), errors)


def update(path: str, name: str, section: str, *, write: bool) -> bool:
    """Return whether the file's section was up to date. If it was not, and `write` is set, rewrite it."""
    target = os.path.realpath(path)
    hint = "Give a text file that you can read and write, in a folder that exists."
    if not (os.path.isfile(target) if os.path.lexists(target) else os.path.isdir(os.path.dirname(target))):
        raise InputError("unwritable_file", f"{name} is not a file, or its folder is missing.", hint)
    try:
        before = files.read(target)
        after = _with_section(before, section, name)
        if write and after != before:
            if userfiles.is_read_only(target):
                raise InputError("unwritable_file", f"{name} is read-only.", hint)
            userfiles.put(target, after, new_mode=0o666)
    except OSError as error:
        raise InputError("unwritable_file", f"{name} cannot be used: {error.strerror}.", hint) from error
    return after == before


_HEADINGS = {
    "preference": "Preferences", "contract": "Contracts", "decision": "Decisions", "fail": "Known failures",
    "finding": "Findings",
}  # fmt: skip
_OPENING = "## Playbook\n\nWritten by `amem playbook` from recorded notes. Edits to this section are overwritten."
_NOTE_BYTES = 1000
_PATHS_BYTES = 200


def _escaped(line: str) -> str:
    """Escape whatever would start a comment, a heading or another Markdown block."""
    line = re.sub(r"(?i)<(?=!--|/?h[1-6]\b)", "&lt;", line).replace("-->", "--&gt;")
    return re.sub(r"(?<!\S)(?=#+(?: |$))|^(?=[<>]|```|~~~|[-+*] |[-*_]{3})", r"\\", line)


def _item(stored: StoredNote) -> str:
    payload = stored.payload
    text = one_line(payload["text"])
    if payload["kind"] != "preference":  # a preference cut short may say the opposite
        text = clip(text, _NOTE_BYTES)
    title = f"**{one_line(payload['title'])}**: " if payload.get("title") else ""
    places = clip(one_line(", ".join(sorted(payload.get("paths", ()))) or payload.get("ref", "")), _PATHS_BYTES)
    doubts = "disputed" * (stored.status == "disputed"), "stale: check before relying on it" * bool(stored.stale)
    remarks = "".join(f" ({remark})" for remark in (places, *doubts) if remark)
    return f"- {_escaped(title + text + remarks)}"


def select(db: sqlite3.Connection, projects: Sequence[str], now: float, *, findings: bool) -> list[StoredNote]:
    where = queries.NoteWhere().long_term().in_projects(projects).stored_as(LIVE)
    where = where.outside_profiles()  # a file cannot change with the active profile
    kinds = [kind for kind in _HEADINGS if findings or kind != "finding"]
    return queries.select(db, where.of_kinds(kinds).for_agents(), now)


def not_in_file(notes: Sequence[StoredNote], path: str, checkout: CheckoutFiles) -> list[StoredNote]:
    """Leave out the notes that were imported from this file, and those whose words it has outside the section."""
    target = os.path.realpath(path)
    contents = checkout.reader.contents(target)

    def is_its_own(stored: StoredNote) -> bool:
        payload = stored.payload
        if source_of(stored):
            imported = Imported(payload, None)
            source = checkout.path_of(imported.source, imported.is_shared)
            return imported.is_repeated_in(contents, []) or bool(source and os.path.realpath(source) == target)
        words = words_key(payload["text"])
        return words in contents.texts or words in contents.cores

    return [stored for stored in notes if not is_its_own(stored)]


def render(notes: Sequence[StoredNote]) -> Playbook:
    blocks, ids = [_OPENING], []
    for kind, heading in _HEADINGS.items():
        items = {_item(stored): stored.id for stored in notes if stored.payload["kind"] == kind}
        if lines := sorted(items, key=lambda line: (line.casefold(), line)):
            blocks += [f"### {heading}", "\n".join(lines)]
            ids += [items[line] for line in lines]
    return Playbook("\n\n".join([BEGIN, *blocks, END]), ids)
