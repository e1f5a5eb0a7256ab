"""What the word lists find in a question, given its form and the option that would be taken."""

from collections.abc import Sequence

from amem.work.decisions.classify import danger_words, wordlists
from amem.work.decisions.classify.form import form_of, heads, tells_of_an_obstacle, without_names
from amem.work.decisions.classify.language import unfamiliar_words
from amem.work.decisions.classify.matching import terms_in
from amem.work.decisions.classify.wordlists import KNOWN, MUST_WAIT_RULES, PHRASE_OPENERS, SURELY_EVERYDAY

# How hosts mark an option.
_RECOMMENDED = "(Recommended)"
# Showing, placing or rearranging one of these is itself the danger.
_EXPOSED = ("credentials", "pii", "infra")


def _loaded_terms(text: str) -> set[str]:
    return terms_in(text, PHRASE_OPENERS, danger_words.HARMLESS)


class Reading:
    def __init__(self, question: str, options: Sequence[str], why: str, recommended: str | None) -> None:
        self.question = question
        self.options = [option.replace(_RECOMMENDED, "") for option in options]
        self.taken = [recommended.replace(_RECOMMENDED, "")] if recommended else self.options
        texts = (question, "\n".join(self.taken), why, "\n".join(self.options))
        self.asked, self.chosen, self._reason, offered = (terms_in(text, PHRASE_OPENERS) for text in texts)
        self.every_term = self.asked | offered
        self.form = form_of(question, is_about_code=SURELY_EVERYDAY.among(self.every_term))
        self.has_obstacle = tells_of_an_obstacle(question)
        self.has_stakes = wordlists.STAKES.among(self.asked | self.chosen | self._reason)
        self.names_something_real = danger_words.REAL.among(self.asked | self.chosen)
        # Tier 0 and structural classes. Only the likely ones may be overruled, as mere talk.
        self.certain_dangers: set[str] = set()
        self.likely_dangers: set[str] = set()
        self.option_is_listed = False
        self._find_dangers(why)

    def _find_dangers(self, why: str) -> None:
        """The question is read with each option in turn, since a verb and its object are often split between them."""
        is_talk = self.form != "act" and not self.names_something_real
        asked = _loaded_terms(self.question if self.form == "act" else without_names(self.question))
        reason, choices = _loaded_terms(why), [_loaded_terms(option) & KNOWN for option in self.taken]
        handled = terms_in(heads(self.question), PHRASE_OPENERS) if self.form == "wording" else set()
        for rule in MUST_WAIT_RULES:
            if rule.applies(reason):
                self.certain_dangers.add(rule.gives)
            if is_talk and rule.is_subject:
                continue
            in_option = any(map(rule.applies, choices))
            self.option_is_listed |= in_option
            is_exposed = rule.gives in _EXPOSED and rule.terms.among(handled)
            if is_talk and self.form == "wording" and not is_exposed:
                is_found = in_option
            else:
                is_found = rule.applies(asked) or any(rule.applies(rule.relevant(asked) | each) for each in choices)
            if is_found:
                is_certain = is_exposed or rule in danger_words.COMMAND_RULES or rule in wordlists.STRUCTURAL_RULES
                (self.certain_dangers if is_certain else self.likely_dangers).add(rule.gives)

    @property
    def reaches_outward(self) -> bool:
        if self.has_obstacle and not SURELY_EVERYDAY.among(self.chosen or self.asked):
            return True
        if self.form == "wording" or SURELY_EVERYDAY.among(self.asked | self.chosen):
            return False
        # In a choice the question gives the subject, and the option the act.
        is_choice = self.form == "choice"
        acted = self.chosen if is_choice and self.taken else self.asked | self.chosen
        return wordlists.reaches_outward(acted, self._reason, unfamiliar_words(self.question), is_choice=is_choice)
