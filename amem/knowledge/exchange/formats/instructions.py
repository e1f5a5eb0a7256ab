"""CLAUDE.md, AGENTS.md, GEMINI.md and rule files: an item for each rule, fact or procedure."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from amem.base.git.repository import Repository
from amem.errors import AmemError
from amem.knowledge.exchange.formats.source import EarlierCut, Item, Source
from amem.knowledge.instructions import places
from amem.knowledge.instructions.keys import INSTRUCTIONS
from amem.knowledge.instructions.rules import InstructionFile

# The only headings that amem 0.1.0 kept in a note's text.
_KEPT_BY_FIRST_RELEASE = re.compile(
    r"(?i)^\W*(?:never|don['’]?ts?|do not|avoid|forbidden)\b|\b(?:not to do|to avoid)\W*$"
)
_LONGEST_NOTE = 64 << 10


class _Words(NamedTuple):
    text: str
    ending: str

    @classmethod
    def of(cls, text: str) -> "_Words":
        text = " ".join(text.split())
        return cls(text[:_LONGEST_NOTE], text.rpartition(": ")[2][-40:])

    def overlaps(self, other: "_Words") -> bool:
        """Whether one text ends in words of the other. The cut before a rule's first line may be another rule's."""
        return self.ending in other.text or other.ending in self.text


def claims(source: Source) -> bool:
    return places.is_instruction_file(source.name)


def read(source: Source) -> Iterator[Item]:
    locator, folder = source.locator, source.path.parent
    if source.path.name == "AGENTS.md" and any(s.path == folder / "AGENTS.override.md" for s in source.siblings):
        return
    repository = Repository.find(str(folder))
    if locator.agent_folder(source.path) or folder == locator.user_home.resolve():
        project, within, covered = None, locator.user_home, ""
    else:
        project, within = source.own_project, Path(repository.root) if repository else source.root
        covered = places.folder_covered(source.name) if repository else ""
    file = InstructionFile(source.text)
    seen = {sibling.path.resolve() for sibling in source.siblings}
    paths = places.scope_of(covered, file.globs)
    yield from _items(source, file, project, paths, [str(within), str(source.root)], seen, 0)


def _first_release_cuts(source: Source) -> tuple[list[int], list[EarlierCut]]:
    """What amem 0.1.0 made of the file, a note for each bullet or paragraph, and the lines at which those start."""
    starts, cuts = [], []
    for line, headings, text in source.document.excerpts():
        heading = headings[-1] if headings else ""
        said = f"{heading.rstrip(':')}: {text}" if _KEPT_BY_FIRST_RELEASE.search(heading) else text
        starts.append(line - 1)
        cuts.append(EarlierCut(said, "" if heading.lower().endswith(".md") else heading))
    return starts, cuts


def _items(
    source: Source,
    file: InstructionFile,
    project: str | None,
    paths: list[str],
    within: list[str],
    seen: set[Path],
    depth: int,
) -> Iterator[Item]:
    for lines in file.generated:
        if "amem" not in source.lines[lines.start]:
            place = f"{source.name}, lines {lines.start + 1} to {lines.stop}"
            source.locator.notify_once(f"{place} were left out, as another tool writes them.")
    starts, cuts = _first_release_cuts(source)
    cut_words = [_Words.of(cut.text) for cut in cuts]
    for rule in file.rules():
        item = source.unnamed_item(
            rule.lines.start + 1, INSTRUCTIONS + source.name, project,
            text=rule.text, kind="preference" if rule.is_order else "finding", paths=paths, title=rule.title,
        )  # fmt: skip
        first, last = bisect_right(starts, rule.lines.start) - 1, bisect_right(starts, rule.lines.stop - 1)
        item.core = rule.core
        item.formerly = None if source.path.name in places.NAMES else source.as_plain_markdown
        if len(rule.text) <= _LONGEST_NOTE:
            words = _Words.of(rule.text)
            item.earlier_cuts = [cuts[at] for at in range(max(first, 0), last) if cut_words[at].overlaps(words)]
        yield item
    for target in file.imports if depth < places.DEEPEST_IMPORT else ():
        if imported := _followed(source, target, within, seen):
            try:
                yield from _items(imported, InstructionFile(imported.text), project, paths, within, seen, depth + 1)
            except AmemError as error:
                yield Item(imported, 1, error)


def _followed(source: Source, target: str, within: list[str], seen: set[Path]) -> Source | None:
    """Resolve an `@path` import."""
    path = source.locator.user.import_target(str(source.path), target)
    if not os.path.isfile(path) or (real := Path(path).resolve()) in seen:
        return None
    seen.add(real)
    if not places.may_be_imported(path, within):
        source.locator.notify_once(
            f"{source.name}: @{target} was not followed, as it is not Markdown or lies elsewhere."
        )
        return None
    return Source(Path(path), source.root, source.locator)
