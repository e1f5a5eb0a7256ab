"""Whether a commit is about a query, and does not merely have its words scattered through a long message."""

from collections.abc import Collection

from amem.knowledge.commits.cache import StoredCommit
from amem.knowledge.search.query_terms import rough_stem, words_of
from amem.knowledge.search.words import FOREIGN_STOP_WORDS, LIGHT_WORDS
from amem.knowledge.search.work_scores import WordMatches

# Shares of the query, in which rare words count for more: in the subject alone, or in the message and in its subject.
_IN_SUBJECT_ALONE = 0.5
_IN_MESSAGE, _IN_SUBJECT = 0.75, 0.35
# Shares of the rarity of a word that one commit has: the least that is evidence, and that of a name such as ECONNRESET.
_LEAST = 0.4
_NAME = 0.8
_SHORT_CHARACTERS = 400


def is_about(commit: StoredCommit, matches: WordMatches, misspelled: Collection[str]) -> bool:
    """The words in `misspelled` are in no commit, and a guess at them is no evidence."""
    weights = {
        w: rarity for w, rarity in matches.rarities.items() if w not in LIGHT_WORDS and w not in FOREIGN_STOP_WORDS
    }
    held = {w: weights[w] for w in weights if commit.id in matches.by_term.get(w, ()) and w not in misspelled}
    evidence, whole = sum(held.values()), sum(weights.values())
    stems = {rough_stem(word) for word in words_of(commit.subject)}
    in_subject = [weight for word, weight in held.items() if rough_stem(word) in stems]
    if not held or (evidence < _LEAST * matches.rarest and len(in_subject) < len(held)):
        return False
    if len(in_subject) > 1 and sum(in_subject) >= _IN_SUBJECT_ALONE * whole:
        return True
    has_phrase = any(
        " " in term and commit.id in ids and held.keys() >= {*term.split()} for term, ids in matches.by_term.items()
    )
    is_no_accident = (
        sum(in_subject) >= _IN_SUBJECT * whole
        or has_phrase
        or max(held.values()) >= _NAME * matches.rarest
        or len(commit.text) <= _SHORT_CHARACTERS
    )
    return evidence >= _IN_MESSAGE * whole and is_no_accident
