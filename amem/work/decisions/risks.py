"""Why an answer deserves a second look before the user gives it. Front ends with one-touch answers ask again."""

from functools import lru_cache

from amem.work.decisions.classify.classify import classes_of
from amem.work.decisions.fold import State
from amem.work.decisions.vocabulary import TIER0

_TIER0_SUBJECTS = {
    "merge": "merging or publishing",
    "credentials": "credentials",
    "spend": "spending money",
    "prod_flag": "production",
    "infra": "infrastructure",
    "policy": "policy",
    "delete_data": "deleting data",
    "pii": "personal data",
}


def is_irreversible(state: State) -> bool:
    return any(row["payload"].get("irreversible") for row in state.asks)


def cost(state: State) -> float:
    return float(max(row["payload"].get("cost", 0) for row in state.asks))


def _tier0(classes: set[str]) -> list[str]:
    subjects = [_TIER0_SUBJECTS.get(name, name) for name in TIER0 if name in classes]
    return [f"it involves {' and '.join(subjects)} (Tier 0)"] if subjects else []


def _stored_classes(state: State) -> set[str]:
    return {name for row in state.asks for name in row["payload"]["classes"]}


def of_question(state: State) -> list[str]:
    """The risks that come with any answer."""
    holds = {hold for row in state.asks for hold in row["payload"]["holds"]}
    # The hold may come from a newer amem, for a class that this one does not know.
    risks = _tier0(_stored_classes(state)) or ["it is Tier 0"] * ("tier0" in holds)
    risks += ["it cannot be undone"] * is_irreversible(state)
    risks += [f"it costs {cost(state):,g}"] * (cost(state) > 0)
    return risks + ["the judge model saw a risk in it"] * ("judge" in holds)


@lru_cache(maxsize=1024)  # the console lists the waiting questions after every write
def _classes_if_taken(question: str, options: tuple[str, ...], choice: str) -> frozenset[str]:
    return frozenset(classes_of(question, options, "", (), (), choice))


def of_option(state: State, choice: str) -> list[str]:
    """The further risks of one choice. The stored classes describe only the recommendation."""
    options = tuple(dict.fromkeys([*state.options, choice]))
    return _tier0(set(_classes_if_taken(state.inputs["question"], options, choice)) - _stored_classes(state))


def of_answer(state: State, choice: str) -> list[str]:
    return [*of_question(state), *of_option(state, choice)]
