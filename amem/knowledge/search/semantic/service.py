"""Keeping the notes' vectors up to date, and comparing a query with them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from amem.base.privacy.display import count
from amem.errors import AmemError, InputError, StorageError
from amem.knowledge.notes import queries
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.search.semantic import models
from amem.knowledge.search.semantic.cache import VectorCache
from amem.knowledge.search.semantic.settings import RECALL_MODEL
from amem.storage.index.query import Where
from amem.storage.store import Store

if TYPE_CHECKING:
    import sqlite3

    from amem.knowledge.search.ranking import Similarity
    from amem.knowledge.search.semantic.encoder import Encoder

# What a search embeds by itself, in about a second. Reindex saves as often, so that it can be interrupted.
PASSAGES_AT_ONCE = 100
_NOTES_BETWEEN_REPORTS = 5000


@contextmanager
def _requiring_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise AmemError(
            "missing_extra",
            f"Search by meaning needs amem's extra `semantic` ({error}).",
            'Install amem again with it. In its clone: `uv tool install --force ".[all]"`, '
            'or `pip install ".[semantic]"`. Then run `amem reindex`.',
        ) from error


def _ids(db: sqlite3.Connection, where: Where) -> dict[int, str]:
    """Map `seq` to id for the matching notes, the last indexed first."""
    query = f"SELECT n.seq, r.id FROM notes n CROSS JOIN rows r USING (seq) WHERE {where.sql}"
    return dict(sorted(db.execute(query, where.values), reverse=True))


class Semantic:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._encoder: Encoder | None = None
        # By model: vectors that the cache would not take, as in a read-only home.
        self._unsaved: dict[str, dict[str, bytes]] = {}

    def _load(self) -> Encoder:
        with _requiring_extra():
            from amem.knowledge.search.semantic import encoder

            folder = models.locate(self._store.home, self._store.settings[RECALL_MODEL])
            if not self._encoder or self._encoder.fingerprint != encoder.fingerprint(folder):
                self._encoder = encoder.Encoder(folder)
        return self._encoder

    def _cache(self, encoder: Encoder) -> closing[VectorCache]:
        return closing(VectorCache(os.path.join(self._store.home.vectors, f"{encoder.fingerprint}.db")))

    def _embed_some(self, encoder: Encoder, missing: list[str]) -> dict[str, bytes]:
        """Embed about `PASSAGES_AT_ONCE` passages, popping their notes off the end of `missing`."""
        db, now = self._store.db(), self._store.now()
        made: dict[str, bytes] = {}
        while missing and sum(map(len, made.values())) < PASSAGES_AT_ONCE * encoder.dimensions:
            for stored in queries.by_ids(db, [missing.pop()], now):
                title, text = stored.payload.get("title"), stored.payload["text"]
                made[stored.id] = encoder.note(f"{title}: {text}" if title else text)
        return made

    def similarity(self, query: str, where: Where) -> Similarity | None:
        """Return a function that scores notes by meaning.

        If the model cannot be used, tell the user and return None. This never downloads.
        """
        try:
            encoder = self._load()
        except AmemError as problem:
            self._store.notify(f"Searched by words only. {problem}")
            return None
        from amem.knowledge.search.semantic.encoder import cosines

        with self._cache(encoder) as cache:
            unsaved = self._unsaved.setdefault(encoder.fingerprint, {})
            vectors = cache.read() | unsaved
            missing = [id for id in reversed(_ids(self._store.db(), where).values()) if id not in vectors]
            if made := self._embed_some(encoder, missing):
                vectors |= made
                if not cache.write(made):
                    unsaved |= made
        if missing:
            waiting = count(len(missing), "note")
            self._store.notify(f"Searched {waiting} by words only. `amem reindex` embeds the rest.")
        trust = encoder.familiarity(query)

        def score_notes(db: sqlite3.Connection, text: str, where: Where) -> dict[int, float]:
            asked = encoder.query(text) * trust
            return cosines(asked, {seq: vectors[id] for seq, id in _ids(db, where).items() if id in vectors})

        return score_notes if trust else None

    def _download(self) -> Encoder:
        home, name = self._store.home, self._store.settings[RECALL_MODEL]
        with _requiring_extra():
            import onnxruntime  # noqa: F401  # no download is worth making without it

            models.fetch(home, name)
            try:
                return self._load()
            except InputError:
                models.fetch(home, name, again=True)
                return self._load()

    def fill(self) -> None:
        """Get the model, embed every searchable note that lacks a vector, and drop the vectors of the others."""
        encoder = self._download()
        with self._cache(encoder) as cache:
            held = cache.read().keys()
            ids = _ids(self._store.db(), Where().among("n.status", (*LIVE, "unreviewed", "archived"))).values()
            missing = [id for id in reversed(ids) if id not in held]
            unused, reported = held - set(ids), 0
            while missing or unused:
                if missing and abs(reported - len(missing)) >= _NOTES_BETWEEN_REPORTS:
                    reported = len(missing)
                    self._store.notify(f"Embedding: {count(reported, 'note')} to go.")
                if not cache.write(self._embed_some(encoder, missing), unused):
                    message = f"Vectors could not be saved in {self._store.home.vectors}."
                    raise StorageError("index", message, "Check its space and permissions, then run `amem reindex`.")
                unused = set()
