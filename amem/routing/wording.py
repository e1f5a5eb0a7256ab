"""What an event's words say: nothing at all, or the same as another's."""

from typing import NamedTuple

from amem.recall.question import words_of


def says_nothing(text: str) -> bool:
    return text.lower().strip(" .!") in ("all clear", "nothing to report")


class Gist(NamedTuple):
    words: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Gist":
        return cls(frozenset(words_of(text)))

    def repeats(self, other: "Gist") -> bool:
        return self == other

    def resembles(self, other: "Gist") -> bool:
        return self == other
