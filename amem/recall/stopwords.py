"""English words that say how a question is put rather than what it is about."""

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
