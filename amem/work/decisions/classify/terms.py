"""Word lists and how they are matched: by set lookups, so the time grows only with the text's length."""

from amem.work.decisions.classify.words import forms, plain, readings

_LONGEST_PHRASE = 4
# Left out of phrases, so that "roll_out" also reads "roll it out" and "to_main" reads "to our main".
_FILLERS = frozenset(
    {"a", "an", "the", "it", "this", "that", "these", "those", "them", "our", "my", "your", "their", "its", "s"}
)


class Terms:
    """Terms apart by white space, in dictionary form. `_` joins the words of a phrase and `#` is any number."""

    def __init__(self, *lists: str) -> None:
        self.all = frozenset(" ".join(lists).split())

    def among(self, found: set[str]) -> bool:
        return not self.all.isdisjoint(found)


class Rule:
    """Applies when one of `terms` occurs, with one of `beside` if given, and with none of `unless`."""

    def __init__(self, gives: str, terms: Terms, beside: Terms | None = None, unless: Terms | None = None) -> None:
        self.gives, self.terms, self.beside, self.unless = gives, terms, beside, unless
        self.lists = [each for each in (terms, beside, unless) if each]

    def relevant(self, found: set[str]) -> set[str]:
        return {term for terms in self.lists for term in terms.all & found}

    def applies(self, found: set[str]) -> bool:
        return (
            self.terms.among(found)
            and (self.beside is None or self.beside.among(found))
            and (self.unless is None or not self.unless.among(found))
        )


def terms_in(text: str, openers: frozenset[str], harmless: Terms | None = None) -> set[str]:
    """Every word, and each phrase that starts with an opener. The words of a harmless phrase are left out."""
    found: set[str] = set()
    for reading in readings(plain(text)):
        known = {word: forms(word) for word in set(reading)}
        # "merge it" at the end of a clause is an idiom, whatever else the sentence names.
        for verb, pronoun, after in zip(reading, reading[1:], [*reading[2:], "."], strict=False):
            if pronoun in ("it", "this") and not after.isalnum():
                found |= {f"{form}_it" for form in known[verb]}
        words = [word for word in reading if word not in _FILLERS]
        spans = []
        for start, word in enumerate(words):
            spans.append((start, start, known[word]))
            if heads := known[word] & openers:
                for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words))):
                    spans.append((start, end, {f"{head}_{tail}" for head in heads for tail in known[words[end]]}))
                    heads = {f"{head}_{words[end]}" for head in heads}
        excused = {
            at for start, end, phrases in spans if harmless and harmless.among(phrases) for at in range(start, end + 1)
        }
        for start, end, phrases in spans:
            # A phrase that reaches outside the harmless one still counts: "to main" in "push to main page".
            if start not in excused or end not in excused:
                found |= phrases
    return found
