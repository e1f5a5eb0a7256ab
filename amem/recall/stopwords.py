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
