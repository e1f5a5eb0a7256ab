"""Classes of question, levels of autonomy, and the reasons for which a question waits."""

from typing import Literal, get_args

SINCE = "0.1.0"
PREFIX = "K-"
UNDO_SECONDS = 600

TIER0 = ("merge", "credentials", "spend", "prod_flag", "infra", "policy", "delete_data", "pii")
STRUCTURAL = "structural"
ORDINARY = ("scope", "tech", "ux", "ordering")
CLASSES = (*ORDINARY, "follow_up", "other", STRUCTURAL, *TIER0)

Level = Literal["careful", "standard", "tryout"]
# Strictest first.
LEVELS: tuple[Level, ...] = get_args(Level)
DECIDED_AT: dict[str, tuple[str, ...]] = {"careful": (), "standard": ORDINARY, "tryout": (*ORDINARY, "follow_up")}

Status = Literal["decided", "asked", "answered", "changed", "disputed"]
# Those in which a checkpoint waits for the person.
WAITING: tuple[Status, ...] = ("asked", "disputed")

HOLDS = {
    "tier0": "it is of a kind that only the person decides",
    "never": "it is new work, or a change of goal",
    "irreversible": "it cannot be undone",
    "to_person": "it was addressed to the person",
    "no_option": "nothing was recommended",
    "budget": "it is over the daily or the project's cap",
    "key_reused": "its key belongs to another question",
    "level": "the autonomy level does not cover it",
    "owner": "the person reserved its class",
    "taken_back": "what it followed from was changed",
}
# Only these lift when the policy changes.
SOFT_HOLDS = frozenset({"level", "owner"})


def shown_id(row_id: str) -> str:
    """Long enough to stay unique among millions, since scripts keep it. People may type less."""
    return PREFIX + row_id[:12]


def is_question_id(typed: str) -> bool:
    return typed.strip().strip("[]")[:2].upper() == PREFIX
