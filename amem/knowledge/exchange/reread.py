"""Choosing the files that a refresh reads, and importing what is new in them."""

import os
from collections.abc import Iterator
from pathlib import Path

from amem.knowledge.exchange.formats import registry
from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.exchange.import_rules import FORMATS, Refresh, RuleImporter
from amem.knowledge.exchange.model import ImportReport
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.exchange.undo import abandoned_sources
from amem.knowledge.instructions import places
from amem.knowledge.instructions.checkout import CheckoutFiles, split_source
from amem.knowledge.instructions.keys import CODEX_MEMORY, INSTRUCTIONS, source_in
from amem.knowledge.notes.origins import Followed
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


class _Files:
    """The followed files that are here, and the files through which they are reached."""

    def __init__(self, checkout: CheckoutFiles, locator: SourceLocator, followed: list[Followed]) -> None:
        self._checkout = checkout
        self._locator = locator
        self._paths: dict[tuple[str, bool], str] = {}
        for source, is_shared, writer, *_ in followed:
            path = checkout.path_of(source, is_shared)
            # Another machine's file of the same name is another file, which the user has not imported.
            if path and (writer == checkout.writer or checkout.is_followed_here(source, is_shared)):
                self._paths[source, is_shared] = path

    def _source(self, path: str, name: str = "") -> Source:
        source = Source(Path(path), Path(path).parent, self._locator)
        if name:
            source.name = name
        return source

    def _is_readable(self, path: str, format: str = INSTRUCTIONS) -> bool:
        contents = self._checkout.reader.contents(path, format)
        return contents.exists and contents.is_readable

    def _is_followed(self, item: Item) -> bool:
        fields = item.fields
        if not isinstance(fields, dict) or fields["project"] not in (None, *self._checkout.project_keys):
            return False
        source = source_in(fields["origin"]) or ""
        if source.startswith(CODEX_MEMORY) and fields["tags"]:
            return False  # it is about a project that cannot be found from here
        return (source, fields["project"] is None) in self._paths

    def memories(self, format: str) -> list[Item]:
        paths = {path for (source, _), path in self._paths.items() if source.startswith(f"{format}:")}
        sources = [self._source(path) for path in sorted(paths) if self._is_readable(path, f"{format}:")]
        return [*filter(self._is_followed, registry.read(format, sources))]

    def _entries(self, own: dict[str, tuple[str, bool]]) -> tuple[dict[str, Source], list[Source]]:
        """The files to take whole, by path, and those to read only because they import a followed one."""
        checkout, reader = self._checkout, self._checkout.reader
        known = {text for path in own for text in reader.contents(path).ever}
        real = {os.path.realpath(path) for path in own}
        whole: dict[str, Source] = {}
        importers: list[Source] = []
        reached: set[str] = set()
        for folder in dict.fromkeys(folder for key in own.values() for folder in checkout.folders_for(*key)):
            for path in filter(self._is_readable, checkout.files.of_any_host(folder)):
                if path not in own and os.path.realpath(path) in real:
                    continue  # a second name of a followed file
                source, texts = self._source(path), reader.contents(path).texts
                imports = {each.path for each in checkout.files.with_imports([path], folder)} - {path}
                reached |= imports
                # A file that mostly repeats a followed one is its copy, or that file under a new name.
                is_copy = folder is not None and 2 * len(texts & known) > len(texts)
                if path in own or is_copy or checkout.was_imported(INSTRUCTIONS + source.name, folder is None):
                    whole[path] = source
                elif not imports.isdisjoint(own):
                    importers.append(source)
        for path, (name, _) in own.items():
            stands_alone = path not in reached or places.is_instruction_file(path.replace(os.sep, "/"))
            if path not in whole and stands_alone and self._is_readable(path):
                whole[path] = self._source(path, split_source(name)[1])
        return whole, importers

    def instructions(self) -> Iterator[Item]:
        own = {path: key for key, path in self._paths.items() if key[0].startswith(INSTRUCTIONS)}
        whole, importers = self._entries(own)
        for source in (*whole.values(), *importers):
            source.siblings = [*whole.values()]
            for item in registry.read_one("instructions", source):
                is_new_file = str(source.path) in whole and str(item.source.path) not in own
                if self._is_followed(item) or (is_new_file and self._is_here(item)):
                    yield item

    def _is_here(self, item: Item) -> bool:
        """A file outside the checkout would land in whichever project it is read from."""
        if not isinstance(item.fields, dict):
            return False
        root = self._checkout.root
        return item.fields["project"] is None or bool(root and places.is_inside(str(item.source.path), root))


def _source_of(item: Item) -> tuple[str | None, bool] | None:
    fields = item.fields
    return (source_in(fields["origin"]), fields["project"] is None) if isinstance(fields, dict) else None


def reread(
    store: Store, projects: Projects, checkout: CheckoutFiles, followed: list[Followed], *, saw_change: bool
) -> bool:
    """Returns whether it wrote. What cannot be imported is left for `amem import` to report."""
    locator, report = SourceLocator(store, projects, dry_run=False, is_quiet=True), ImportReport()
    abandoned = abandoned_sources(store.db(), [*checkout.project_keys], store.now())
    files = _Files(checkout, locator, [each for each in followed if (each.source, each.is_shared) not in abandoned])
    for format in FORMATS:
        items = [*files.instructions()] if format == "instructions" else files.memories(format)
        items = [item for item in items if _source_of(item) not in abandoned]
        RuleImporter(store, locator, report, Refresh(saw_change)).import_items(format, items)
    return bool(report.imported or report.queued)
