"""The small words by which a sentence says what it is for, what it is against, and where that holds.

They are English, with the negations and the verb "use" of a few other languages.
"""

from amem.knowledge.conflicts.words import stem_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem_of, words.split()))


# The parts that a phrase can play in a claim.
SUBJECT, THING, MEANS, PURPOSE = "subject", "thing", "means", "purpose"
PLACE, CONDITION, EXCEPTION = "place", "condition", "exception"
OPENS = {
    **dict.fromkeys(_set("with using via through by as mit avec con"), MEANS),
    **dict.fromkeys(_set("for to into für pour para"), PURPOSE),
    **dict.fromkeys(_set("in on at inside within outside from of about across between per under against"), PLACE),
    **dict.fromkeys(_set("if when whenever while where before after until once during that without"), CONDITION),
    **dict.fromkeys(_set("unless except"), EXCEPTION),
}
# What follows these explains a claim, and is none itself.
REASONS = _set("because since due which like such otherwise")
NEGATIONS = _set("not never no neither nicht nie niemals kein keine keinen pas jamais nunca não не никогда")
ALWAYS = _set("always everywhere immer toujours siempre sempre всегда")
UNIVERSALS = _set("all every each any everything everywhere anywhere even")
_COUNTING = "one two three four five six seven eight nine ten"
NUMBERS = {word: str(number) for number, word in enumerate(_COUNTING.split(), 1)}
PERSONS = _set("we i you")
PRONOUNS = _set("it them they")
ARTICLES = _set("a an the our my your this these those its their each every all any")
COPULAS = _set("is are was were be been am")
AUXILIARIES = COPULAS | _set("do does did must should shall can may will would could has have had")
FILLERS = _set(
    "please also just really ever now currently still longer anymore again directly simply instead here there then"
    " both either strictly only very anywhere even out up away new ne"
)
LIBRARIES = _stems("library lib package dependency framework crate gem")
# These limit nothing: "in this repository", "as a dependency".
WHOLE = _stems("repo repository project codebase code everything") | LIBRARIES
# A heading that says only that something follows.
EMPTY_LABELS = _stems("note important critical rule decision decided remember update outcome chosen always do use")
UNITS = _stems("ms seconds minutes hours days weeks times characters chars columns lines length set")
TAKING_NUMBERS = _stems("port version max min")

# Verbs that add nothing to "is for". Those of one group can stand for each other.
PREFERRING = _stems("prefer preferred favor favour choose chose chosen pick")
USING = PREFERRING | _stems(
    "use uses used using adopt want need require allow enable keep stick decide decided go going went make sure ensure"
    " rely depend fine ok okay acceptable mandatory verwende benutze nutze utilise utilisez usa usar используй"
)
MAKING = _stems("add write written create include introduce put")
SWITCHING = _stems("switch migrate move moved")
REPLACING = _stems("replace swap")
# These name a thing without taking a side.
WEIGHING = _stems("consider evaluate try tried look")
# A verdict is on the thing as a whole, and what follows it with "for" is usually the reason.
VERDICTS = _stems("reject ban banned forbid forbidden prohibit disallow deprecate abandon ruled decline veto ditch")
DISCOURAGING = _stems("avoid discourage dislike")
OPPOSING = (
    VERDICTS | DISCOURAGING | _stems("stop drop remove delete skip omit disable exclude forget refrain uninstall")
)
VERBS = USING | MAKING | SWITCHING | REPLACING | WEIGHING | OPPOSING | {"run"}

_SAME = "reply respond answer response speak talk,max maximum most limit cap capped,min minimum least,database db"
SYNONYMS = {stem_of(word): stem_of(group.split()[0]) for group in _SAME.split(",") for word in group.split()}
