"""All the word lists taken together."""

from amem.decisions.classify import dangers, ordinary

_RULES = (*dangers.RULES, *ordinary.RULES, ordinary.FOLLOW_UP)

KNOWN = dangers.HARMLESS.all.union(*(terms.all for rule in _RULES for terms in rule.lists))
PHRASE_OPENERS = frozenset(term.partition("_")[0] for term in KNOWN if "_" in term)
