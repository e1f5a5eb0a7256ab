"""Words that say how a question is put rather than what it is about."""

_WORDS = """
a about above after again all also am an and any anything are as at be because been before being between both
but by can could d did didn do does doesn doing don done during each else ever for from had has have having he
her here hers herself him himself his how i if in into is isn it its itself just ll m many may me might more
most much must my myself no nor not of on once only or other our ours ourselves over please re s shall she
should so some something such t than that the their theirs them themselves then there these they this those
through to too under until up us ve very was wasn we were what when where whether which while who whom whose
why will with would you your yours yourself
"""
STOP_WORDS = frozenset(_WORDS.split())

# Words that any request may hold. They help to rank, but are no sign that a note bears on a prompt.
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
