"""The secret screen, which checks every write, and every row again before it is first published."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from amem.base.privacy import credentials
from amem.errors import RefusedError, invalid

DENIED_WORD = "word from privacy.deny"
REDACTED = "[redacted]"
_FIRST_UNSPACED_SCRIPT = "\u0e00"
# A shorter credential, such as the password in a test URL, may be an ordinary word elsewhere in the text.
_DISTINCTIVE_LENGTH = 8
_MOST_SEARCHES = 100

# Payload fields that hold ids, digests and fixed words rather than anyone's text.
_STRUCTURAL = frozenset({
    "supersedes", "earlier", "seen", "from", "targets", "keep", "copy_of", "digest", "commit", "hashes",
    "kind", "scope", "tier", "project", "old", "new",
    "checkpoint", "checkpoints", "because", "classes", "holds", "preview", "reopens", "cancels", "undoes",
    "event", "signal", "route", "action", "scene", "check", "cites", "repeats", "rule",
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


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join(kept) + text[position:]


def _repetitions(found: set[str], text: str) -> Iterator[tuple[int, int]]:
    """A password is recognised by the name before it, and may be repeated without one."""
    secrets = [secret for secret in found if len(secret) >= _DISTINCTIVE_LENGTH]
    if len(secrets) <= _MOST_SEARCHES:
        for secret in secrets:
            yield from (match.span() for match in re.finditer(re.escape(secret), text))
        return
    # A search for each would take too long. Any word goes that holds the start of one.
    starts = {secret[:_DISTINCTIVE_LENGTH] for secret in secrets}
    for word in re.finditer(r"\S+", text):
        if any(text[at : at + _DISTINCTIVE_LENGTH] in starts for at in range(*word.span())):
            yield word.span()


class Screen:
    def __init__(self, deny: Sequence[str] = ()) -> None:
        self._denied = "|".join(_word_pattern(_folded(word).strip()) for word in deny if word.strip())

    def secret_kind(self, payload: Mapping[str, object]) -> str | None:
        """The kind of secret or denied word in the payload, or None. It never returns the text itself."""
        if payload.get("allow_secret") is True:
            return None
        text = "\n".join(_strings(payload))
        for kind, _, _ in credentials.find(text):
            return kind
        if self._denied and re.search(self._denied, _folded(text)):
            return DENIED_WORD
        return None

    def redact(self, text: str) -> str:
        """Remove private spans, credentials and denied words, for text that nobody is present to correct."""
        text = drop_private(text, unclosed_runs_to_end=True)
        spans = [(start, end) for _, start, end in credentials.find(text)]
        spans += _repetitions({text[start:end].rstrip(".)!?") for start, end in spans}, text)
        return _blanked(text, spans + self._denied_spans(text))

    def _denied_spans(self, text: str) -> list[tuple[int, int]]:
        if not (self._denied and re.search(self._denied, _folded(text))):
            return []
        # Folding changes lengths, so each folded character remembers the letter, with its accents, that it came from.
        starts = [i for i, character in enumerate(text) if not (i and unicodedata.combining(character))]
        letters = [(_folded(text[start:end]), start, end) for start, end in pairwise([*starts, len(text)])]
        sources = [(start, end) for letter, start, end in letters for _ in letter]
        matches = re.finditer(self._denied, "".join(letter for letter, _, _ in letters))
        return [(sources[match.start()][0], sources[match.end() - 1][1]) for match in matches]

    def check(self, payload: Mapping[str, object]) -> None:
        if kind := self.secret_kind(payload):
            raise RefusedError(
                "secret",
                f"Nothing was stored: the text seems to hold a secret ({kind}).",
                "Take it out or wrap it in <private>...</private>. For a false alarm, pass --allow-secret.",
            )
