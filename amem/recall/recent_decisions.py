"""Which recent decisions a prompt or an intent bears on."""

from collections.abc import Sequence

from amem.knowledge.search.query_terms import MAX_CHARACTERS, rough_stem, words_of
from amem.knowledge.search.words import is_subject
from amem.work.decisions.summary import Settled

_MOST = 2
_MOST_OF_TOPIC = 0.6
_MUCH_OF_PROMPT = 0.5
# A long prompt names most things by chance.
_LEAST_OF_PROMPT = 0.15


def _subjects(text: str) -> set[str]:
    return {rough_stem(word) for word in words_of(text) if is_subject(word)}


def bearing_on(prompt: str, recent: Sequence[Settled]) -> list[Settled]:
    """Those whose question is mostly named by the prompt, or that make up most of the prompt. Best first."""
    named, scored = _subjects(prompt[:MAX_CHARACTERS]), []
    for settled in recent:
        lower = f"{settled['question']} {settled['options']} {settled['choice']}".lower()
        if not any(stem in lower for stem in named):  # most have no word in common, and need not be read
            continue
        topic = _subjects(settled["question"])
        offered = [option for option in (*settled["options"], settled["choice"]) if _subjects(option) <= named]
        in_options = _subjects(" ".join(offered))
        shared = len(named & topic | in_options)
        of_topic, of_prompt = len(named & topic) / max(len(topic), 1), shared / len(named)
        is_on_topic = shared > 1 and of_topic > _MOST_OF_TOPIC and of_prompt >= _LEAST_OF_PROMPT
        # An option of one word, such as a library's name, needs no word of the question beside it.
        is_on_option = (shared > 1 and of_topic) or any(" " not in each and _subjects(each) for each in offered)
        if is_on_topic or (in_options and is_on_option and of_prompt >= _MUCH_OF_PROMPT):
            scored.append((shared, settled))
    return [settled for _, settled in sorted(scored, key=lambda pair: -pair[0])][:_MOST]
