"""Writing an export to a file or a folder. Nothing is overwritten or removed that an export did not write."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import orjson

from amem.base import files, streams
from amem.base.privacy.display import SHORT_ID, one_line
from amem.errors import RefusedError
from amem.knowledge.exchange.formats import amem_markdown
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.exchange.model import ExportReport
from amem.knowledge.exchange.work import WORK_KINDS
from amem.knowledge.notes.vocabulary import KINDS
from amem.storage.log.rows import MAX_ROW_BYTES

# The hash of each file that the last export wrote.
_MANIFEST = ".amem-export.json"
_NAME_BYTES = 80


def _is_export(path: Path) -> bool:
    try:
        with path.open("rb") as earlier:
            return all("checksum" in orjson.loads(line or b"") for line in streams.lines(earlier, 2 * MAX_ROW_BYTES))
    except (ValueError, TypeError):
        return False


def file(path: Path, notes: list[Line]) -> ExportReport:
    if os.path.lexists(path) and not (path.is_file() and _is_export(path)):
        raise RefusedError("exists", f"{path} exists, and is not an earlier export.", "Give another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(str(path.resolve()), b"".join(orjson.dumps(line) + b"\n" for line in notes), durable=True)
    kinds = Counter(line["kind"] for line in notes)
    questions, tasks, handoffs = (kinds.pop(kind, 0) for kind in WORK_KINDS)
    return ExportReport(str(path), kinds.total(), questions=questions, tasks=tasks, handoffs=handoffs)


def _safe(text: str) -> str:
    """Make a name that every file system takes, and that a wikilink can hold."""
    words = re.sub(r"[^\w-]+", " ", unicodedata.normalize("NFC", text[:500])).strip(" -")
    return words.encode()[:_NAME_BYTES].decode(errors="ignore").strip() or "note"


def _pages(notes: list[Line]) -> Iterator[tuple[str, bytes]]:
    """Yield each page's name and content.

    Names end in an id, so none differs by case alone or is reserved on Windows.
    """
    projects: dict[str, list[Line]] = {}
    for line in notes:
        projects.setdefault(line.get("project", ""), []).append(line)
    for project, own in projects.items():
        index = (
            f"{_safe(project.rpartition('/')[2])} {sha256(project.encode()).hexdigest()[:6]}" if project else "Shared"
        )
        links: dict[str, list[str]] = {kind: [] for kind in KINDS}
        for line in own:
            name = f"{_safe(line.get('title') or line['text'].strip().partition(chr(10))[0])} {line['id'][:SHORT_ID]}"
            links[line["kind"]].append(f"- [[{name}]]")
            yield f"{index}/{name}.md", amem_markdown.write(line, index)
        sections = ["\n".join([f"## {kind.title()}", "", *listed]) for kind, listed in links.items() if listed]
        body = "\n\n".join([f"# {one_line(project) or index}", *sections])
        yield f"{index}.md", amem_markdown.page({amem_markdown.INDEX_MARK: True}, body)


def _hash_of(path: Path, root: Path) -> str | None:
    """Hash a file. Returns None for what an export cannot have written: a link, a folder, or a path outside `root`."""
    is_plain = path.resolve() == path and path.is_relative_to(root) and path.is_file()
    return sha256(path.read_bytes()).hexdigest() if is_plain else None


def folder(root: Path, notes: list[Line]) -> ExportReport:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    report = ExportReport(str(root), len(notes))
    before, written = files.read_cache(str(root / _MANIFEST)), {}
    for name, data in _pages(notes):
        path, wanted = root / name, sha256(data).hexdigest()
        found = _hash_of(path, root)
        if found != wanted:
            if path.parent.is_symlink() or (os.path.lexists(path) and (found is None or found != before.get(name))):
                report.kept.append(name)
                continue
            path.parent.mkdir(exist_ok=True)
            files.replace(str(path), data)
        written[name] = wanted
    for name in sorted(before.keys() - written.keys() - set(report.kept)):
        path = root / name
        if (found := _hash_of(path, root)) and found == before[name]:
            path.unlink()
            report.removed += 1
            if path.parent != root:
                with suppress(OSError):  # it still holds other files
                    path.parent.rmdir()
        elif found:
            report.kept.append(name)
    files.write_json(str(root / _MANIFEST), written, durable=True)
    return report
