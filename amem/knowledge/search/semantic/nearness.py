"""How near each note is to a question."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

_NOTES_AT_ONCE = 4096


def cosines(question: NDArray[np.float32], vectors: Mapping[int, bytes]) -> dict[int, float]:
    """For each note, that of its nearest passage. Every note is compared, a block at a time to bound memory."""
    notes, found = [*vectors.values()], []
    for start in range(0, len(notes), _NOTES_AT_ONCE):
        block = notes[start : start + _NOTES_AT_ONCE]
        passages = np.frombuffer(b"".join(block), np.int8).reshape(-1, len(question)).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", passages, passages)).clip(min=1)
        firsts = np.cumsum([0, *map(len, block[:-1])]) // len(question)
        found += np.maximum.reduceat(np.einsum("ij,j->i", passages, question) / lengths, firsts).tolist()
    return dict(zip(vectors, found, strict=True))
