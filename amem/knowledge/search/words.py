"""Telling the words that name a subject from those that any request may hold.

How rare a word is among the notes cannot tell: "yeah" and "supposed" are rarer there than "release".
"""

_STOP = """
a about above after again all also am an and any anything are as at be because been before being between both
but by can could d did didn do does doesn doing don done during each else ever for from had has have having he
her here hers herself him himself his how i if in into is isn it its itself just ll m many may me might more
most much must my myself no nor not of on once only or other our ours ourselves over please re s shall she
should so some something such t than that the their theirs them themselves then there these they this those
through to too under until up us ve very was wasn we were what when where whether which while who whom whose
why will with would you your yours yourself
"""
STOP_WORDS = frozenset(_STOP.split())

# Words that any request may hold. They help to rank, but are no sign that a note is relevant to a prompt.
_LIGHT = """
add ahead always anyway ask bug call called change check code continue decide decided error explain file files find
first fix function get give go good great hello help hi keep kind know last let like look looks make mean name need
never new next now ok okay one pick put remember right run see show start sure take tell test tests thank thanks
thing things think time try two type update use used using want way well work working write yes
"""
LIGHT_WORDS = STOP_WORDS | frozenset(_LIGHT.split())

# The commonest function words of other languages, as the index folds them. Those that are also words of English or of
# programming ("die", "os", "com") are left out.
_FOREIGN = """
al como cual cuando de donde el en es esta este la las lo los para pero por que se su un una y
ao da das dos em foi nao na qual quando uma
au aux avec ce dans des du est et il je le les nous pas pour qui sont sur une vous
che della di gli nel sono
auf aus bei dem den der ein eine einen fur ich im ist mit nicht sich sind und von wie wir wird zu
dat een het niet voor
ale czy jak jest nie sie
care cu din pe sa si sunt
bir bu icin ile mi nasil ne
cac cho cua duoc khong mot nhung trong va
в для и из к как когда мы на не о от по с у что это
απο για δεν ειναι η θα και με να ο οι σε στη στην στο τα τη την τησ τι το τον του των
ان الي او علي عن في كيف لا ما مع من هذا هذه هل هو هي
और का कि की के को क्या कैसे नहीं ने पर में यह से है हैं
"""
FOREIGN_STOP_WORDS = frozenset(_FOREIGN.split())

# The core of spoken English: its interjections, adverbs, general verbs and adjectives, and abstract nouns.
_EVERYDAY = """
able absolutely accept accurate achieve across actually add additional address admit advice affect afraid afterwards
ago agree ah ahead allow almost alone along already alright alternative although always amazing among analysis analyze
another answer anybody anymore anyone anyway anywhere apart apparently appear apply appreciate approach appropriate
aren argue around aside ask aspect assume attempt available avoid aware away awesome back bad base basic basically
bear become begin behind believe below besides best bet better beyond big bigger bit blame bother brainstorm brief
brilliant bring btw bunch call came cannot careful carry case catch cause certain chance change cheers choice choose
clarify clean clear close closer come common compare complete complicated concern confirm confuse consider context
continue cool correct couldn couple course cover crap crazy create curious current cut damn day deal decide definitely
depend describe despite detail difference different difficult directly discover discuss dont double doubt down drop
due dumb earlier early easier easy effort either elaborate end enough ensure entirely especially essential etc even
eventually every everyone everything everywhere exactly example excellent except exist expect explain explanation
extend extra fact fair fall familiar fantastic far fast faster feedback feel few fifth figure final find fine finish
first five focus folks follow forget forward four fourth frankly full fully fun further fyi general get give glad go
gonna good gotta great grow guess ha hadn haha half handle happen happy hard hasn haven hear hello help hey hi high
hit hm hmm hold honest hope hopefully hour however huge huh hurry idea ignore imagine immediately important impossible
improve include indeed info information initial inside instance instead intend interesting investigate involve item
keep kind kinda know large last late later latter lay lead learn least leave left less let level lgtm like list
literally little lol long longer look lose lot lovely low luck main major make manually matter maybe mean meant
meanwhile medium mention mess middle mind minor minute miss mistake moment morning mostly move nah name nearly
necessary need neither never new next nice nit nobody none nope normal note nothing notice now number obviously off
offer oh ok okay old one ooh oops open opinion opposite option order original otherwise out outside overall part
particular past people per perfect perhaps pick piece place plan plenty plus point possible possibly potential prefer
present presumably pretty previous primarily probably problem proceed progress proper propose prove provide purpose
put question quick quite rather reach read ready real realize reason reasonable recent recommend recommendation regard
regardless relevant remain remember remove repeat reply requirement respond response rest result right rough run safe
same say scenario second see seem sense seriously set several share shit short shorter shouldn show side sight
significant similar simple simply since single sit situation six skip slightly small smaller solution solve somebody
somehow someone sometimes somewhat somewhere soon sorry sort sound speak special specific spend stand start stay step
stick still stop straight strange stuck stuff stupid subsequent success suddenly suggest suggestion summarize summary
suppose sure surprise suspect swap sweet tackle take talk tell ten terrible thank thats therefore thing think third
though thought three thus till time tiny today together tomorrow tonight top totally touch tough toward treat tricky
trouble true truly try turn twice two typically ugh uh ultimately um unclear understand unfortunately unless unsure
update upon use useful usually various verify via wait walk wanna want way week weird well went weren whatever whats
whenever whole wide wise wish without won wonder work worry worse worst worth wouldn wow write wrong ya yay yeah yep
yes yesterday yet yup
"""
# The steps and things of any programming task.
_ROUTINE = """
bug check code comment commit design doc draft error fail file fix function implement implementation issue line merge
pr prs push revert test review undo
"""
_GENERAL = frozenset(f"{_EVERYDAY} {_ROUTINE}".split())
_ENDINGS = ("ies", "ied", "ing", "ed", "es", "s")


def _is_general(word: str) -> bool:
    if word in _GENERAL or word.removesuffix("ly") in _GENERAL:
        return True
    if not word.endswith(_ENDINGS):
        return False
    # Stemming the whole list would cost each prompt a millisecond, so the word's possible base forms are tried.
    stem = _without_ending(word)
    return stem != word and any(
        form in _GENERAL for form in (stem, stem + "e", stem + "y", stem[:-1] * (stem[-1] == stem[-2]))
    )


def _without_ending(word: str) -> str:
    return next((word.removesuffix(e) for e in _ENDINGS if word.endswith(e) and len(word) > len(e) + 1), word)


def is_subject(word: str) -> bool:
    """`word` is in lower case, as `query_terms.words_of` gives it."""
    if word.isdigit() or (len(word) == 1 and word.isascii()) or word in STOP_WORDS or word in FOREIGN_STOP_WORDS:
        return False
    return not _is_general(word)
