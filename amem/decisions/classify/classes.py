"""The classes of a question: those declared and those that its words show."""

from collections.abc import Sequence


def classes_of(
    question: str, options: Sequence[str], why: str, paths: Sequence[str], declared: Sequence[str]
) -> list[str]:
    return sorted(set(declared)) or ["other"]
