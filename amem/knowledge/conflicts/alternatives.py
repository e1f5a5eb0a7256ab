"""Values that exclude each other although nothing in a sentence says so.

Wording alone cannot tell "use tabs" and "use spaces" from "use ruff" and "use mypy".
"""

from collections.abc import Iterable

from amem.knowledge.conflicts.words import Word, stem_of

# A kind of value on each line. Values that mean the same are joined by a slash. After the bar come the words that only
# name the kind, so that "indent with tabs" and "use spaces" have the same frame.
_KINDS = """
tabs spaces | indent indentation
single double | strings
english german french spanish italian portuguese dutch polish russian turkish chinese japanese korean | language
british american | english spelling
monday tuesday wednesday thursday friday saturday sunday |
camelcase pascalcase snake_case kebab | case name
npm pnpm yarn bun | package manager management install dependencies
pip uv poetry pipenv conda | python package manager management install dependencies
short/brief/concise/terse long/detailed/verbose |
stdout stderr |
utc local | time timezone
""".strip().split("\n")
# For the stem of each value: the number of its kind, and of its meaning within that kind.
KIND_OF = {
    stem_of(value): (kind, meaning)
    for kind, line in enumerate(_KINDS)
    for meaning, same in enumerate(line.partition("|")[0].split())
    for value in same.split("/")
}


def naming(kind: int) -> set[str]:
    return {stem_of(word) for word in _KINDS[kind].partition("|")[2].split()}


def to(words: Iterable[Word]) -> list[Word]:
    """The values of the kinds that these words name one of. A text that has one may share no word with them."""
    kinds = dict.fromkeys(KIND_OF[word.stem][0] for word in words if word.stem in KIND_OF)
    values = (value for kind in kinds for value in _KINDS[kind].partition("|")[0].replace("/", " ").split())
    return [Word(value, stem_of(value)) for value in values]
