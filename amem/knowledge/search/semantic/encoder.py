"""Turning text into vectors with a sentence-embedding model in ONNX form, and comparing those vectors."""

import os
from collections.abc import Mapping, Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from amem.base import files
from amem.errors import InputError
from amem.knowledge.search.semantic import models

# A vector blurs as its text grows, so a long note has one for each passage, and its best passage counts.
_PASSAGE_TOKENS = 128
_OVERLAP_TOKENS = 16
_MOST_PASSAGES = 32
_LONGEST_QUERY = 2000
_PIECES_OF_A_KNOWN_WORD = 2


def fingerprint(folder: str) -> str:
    """Return a hash that changes with the model's files, and with the way in which passages are cut."""
    paths = [os.path.realpath(path) for path in (models.weights_in(folder), f"{folder}/{models.TOKENIZER}") if path]
    facts = [(path, os.path.getsize(path), os.path.getmtime(path)) for path in paths]
    return blake2b(ascii((facts, _PASSAGE_TOKENS, _OVERLAP_TOKENS, _MOST_PASSAGES)).encode(), digest_size=8).hexdigest()


class Encoder:
    def __init__(self, folder: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self.fingerprint = fingerprint(folder)
        self._uses_cls_pooling = bool(files.read_cache(f"{folder}/{models.POOLING}").get("pooling_mode_cls_token"))
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            prompts = files.read_cache(f"{folder}/{models.PROMPTS}").get("prompts") or {}
            self._query_prefix: str = prompts.get("query") or ""
            self._note_prefix: str = prompts.get("document") or prompts.get("passage") or ""
            self._tokenizer = Tokenizer.from_file(f"{folder}/{models.TOKENIZER}").compile()
            # The special tokens that the model expects around a text, such as [CLS] and [SEP].
            marked, bare = self._ids("a", marked=True), self._ids("a")
            start = marked.index(bare[0])
            self._opening, self._closing = marked[:start], marked[start + len(bare) :]
            self._session = onnxruntime.InferenceSession(models.weights_in(folder), options, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.dimensions = len(self.query("a"))
        except Exception as error:  # neither library has a narrower root for its errors
            message = f"The model in {folder} cannot be used ({' '.join(str(error).split())[:200]})."
            raise InputError("bad_model", message, models.CHOOSE_ANOTHER) from error

    def _ids(self, text: str, *, marked: bool = False) -> list[int]:
        valid = text.encode(errors="replace").decode()
        return self._tokenizer.encode(valid, add_special_tokens=marked, padding=None, truncation=None).ids

    def _passages(self, text: str) -> list[list[int]]:
        ids = self._ids(text) or self._ids(".")
        starts = range(0, max(len(ids) - _OVERLAP_TOKENS, 1), _PASSAGE_TOKENS - _OVERLAP_TOKENS)
        return [self._opening + ids[at : at + _PASSAGE_TOKENS] + self._closing for at in starts[:_MOST_PASSAGES]]

    def _vector(self, ids: Sequence[int]) -> NDArray[np.float32]:
        # One at a time: in a batch, 8-bit models give a text a vector that depends on the other texts.
        row = np.array([ids], dtype=np.int64)
        given = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if output.ndim > 1:
            output = output[0] if self._uses_cls_pooling else output.mean(axis=0)
        vector: NDArray[np.float32] = (output / (np.linalg.norm(output) or 1)).astype(np.float32)
        return vector

    def query(self, text: str) -> NDArray[np.float32]:
        return self._vector(self._passages(self._query_prefix + text[:_LONGEST_QUERY])[0])

    def note(self, text: str) -> bytes:
        """Embed a note: one vector for each passage, quantised to a byte for each dimension."""
        vectors = map(self._vector, self._passages(self._note_prefix + text))
        return b"".join(np.rint(v * 127 / (np.abs(v).max() or 1)).astype(np.int8).tobytes() for v in vectors)

    def familiarity(self, text: str) -> float:
        """The share of the words that the model has in its vocabulary, whole or nearly.

        To a model, all texts in a language that it does not know are alike.
        """
        pieces: list[float] = []
        for token in self._tokenizer.decode_tokens(self._ids(text[:_LONGEST_QUERY])):
            if token.startswith("##") and pieces:
                pieces[-1] += 1
            elif any(map(str.isalpha, token)):
                pieces.append(float("inf") if token in ("[UNK]", "<unk>") else 1)
        return sum(number <= _PIECES_OF_A_KNOWN_WORD for number in pieces) / max(len(pieces), 1)


_NOTES_AT_ONCE = 4096


def cosines(query: NDArray[np.float32], vectors: Mapping[int, bytes]) -> dict[int, float]:
    """Return each note's cosine with the query, by its best passage. Notes are compared in blocks, to bound memory."""
    notes, found = [*vectors.values()], []
    for start in range(0, len(notes), _NOTES_AT_ONCE):
        block = notes[start : start + _NOTES_AT_ONCE]
        passages = np.frombuffer(b"".join(block), np.int8).reshape(-1, len(query)).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", passages, passages)).clip(min=1)
        firsts = np.cumsum([0, *map(len, block[:-1])]) // len(query)
        found += np.maximum.reduceat(np.einsum("ij,j->i", passages, query) / lengths, firsts).tolist()
    return dict(zip(vectors, found, strict=True))
