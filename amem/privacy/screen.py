"""The one screen that every write passes, and every row again before it is first published."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from amem.errors import RefusedError, invalid
from amem.privacy import credentials

DENIED_WORD = "word from privacy.deny"
_FIRST_UNSPACED_SCRIPT = "\u0e00"

# Payload fields that hold ids, digests and fixed words rather than anyone's text.
_STRUCTURAL = frozenset({
    "supersedes", "earlier", "seen", "from", "targets", "keep", "copy_of", "digest", "commit", "hashes",
    "kind", "scope", "tier", "project", "old", "new",
})  # fmt: skip


def drop_private(text: str, *, unclosed_runs_to_end: bool = False) -> str:
    """The text without its <private>...</private> spans, which may nest."""
    if "<" not in text:
        return text
    kept, depth, start = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private\s*>", text):
        if not tag[1]:
            if depth == 0:
                kept.append(text[start : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            start = tag.end()
    if depth and not unclosed_runs_to_end:
        raise invalid("A <private> span is never closed.", "End the private part with </private>.")
    return "".join(kept) + ("" if depth else text[start:])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _word_pattern(word: str) -> str:
    pattern = r"\s+".join(map(re.escape, word.split()))
    if max(word) >= _FIRST_UNSPACED_SCRIPT:
        return pattern
    edge = r"[0-9a-z\u00c0-\u052f]"
    return rf"(?<!{edge}){pattern}(?!{edge})"


def _strings(payload: Mapping[str, object]) -> Iterator[str]:
    values: list[object] = [payload]
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            values += value
        elif isinstance(value, dict):
            values += [item for key, item in value.items() if key not in _STRUCTURAL]


class Screen:
    def __init__(self, deny: Sequence[str] = ()) -> None:
        self._denied = "|".join(_word_pattern(_folded(word).strip()) for word in deny if word.strip())

    def objection(self, payload: Mapping[str, object]) -> str | None:
        """What the payload holds that must not be stored, as a kind and never as the text itself."""
        if payload.get("allow_secret") is True:
            return None
        text = "\n".join(_strings(payload))
        for kind, _, _ in credentials.find(text):
            return kind
        if self._denied and re.search(self._denied, _folded(text)):
            return DENIED_WORD
        return None

    def check(self, payload: Mapping[str, object]) -> None:
        if kind := self.objection(payload):
            raise RefusedError(
                "secret",
                f"Nothing was stored: the text seems to hold a secret ({kind}).",
                "Take it out or wrap it in <private>...</private>. For a false alarm, pass --allow-secret.",
            )
