"""All the word lists taken together."""

from amem.work.decisions.classify import commands, dangers, ordinary, outward, structural

HOLDING = (*dangers.RULES, *commands.RULES, *structural.RULES)
_RULES = (*HOLDING, *ordinary.RULES, *ordinary.CLEAR, ordinary.FOLLOW_UP)

KNOWN = dangers.HARMLESS.all.union(
    *(terms.all for rule in _RULES for terms in rule.lists), *(terms.all for terms in outward.LISTS)
)
PHRASE_OPENERS = frozenset(term.partition("_")[0] for term in KNOWN if "_" in term)
