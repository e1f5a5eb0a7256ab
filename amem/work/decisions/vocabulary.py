"""Classes of question, levels of autonomy, and the reasons for which a question waits."""

from typing import Literal, get_args

SINCE = "0.1.0"
PREFIX = "K-"
UNDO_SECONDS = 600

# Tier 0: the classes that only the user may decide, whatever the policy.
TIER0 = ("merge", "credentials", "spend", "prod_flag", "infra", "policy", "delete_data", "pii")
STRUCTURAL = "structural"
ORDINARY = ("scope", "tech", "ux", "ordering")
CLASSES = (*ORDINARY, "follow_up", "other", STRUCTURAL, *TIER0)

Level = Literal["careful", "standard", "tryout"]
# Strictest first.
LEVELS: tuple[Level, ...] = get_args(Level)
DECIDED_AT: dict[str, tuple[str, ...]] = {"careful": (), "standard": ORDINARY, "tryout": (*ORDINARY, "follow_up")}

Status = Literal["decided", "asked", "answered", "changed", "disputed"]
# The statuses in which a question waits for the user.
WAITING: tuple[Status, ...] = ("asked", "disputed")

# A hold is a reason why a question must wait for the user.
HOLDS = {
    "tier0": "it is of a kind that only the user decides",
    "never": "it is new work, or a change of goal",
    "irreversible": "it cannot be undone",
    "to_person": "only the user can answer it",
    "judge": "the judge model saw a risk in it",
    "no_option": "nothing was recommended",
    "budget": "it is over the daily or the project's cap",
    "key_reused": "its key belongs to another question",
    "conflict": "it seems to conflict with an earlier answer, decision or rule",
    "level": "the autonomy level does not cover it",
    "owner": "the user reserved its class",
    "taken_back": "what it followed from was changed",
}
# The only holds that a change of policy can remove.
SOFT_HOLDS = frozenset({"level", "owner"})


def shown_id(row_id: str) -> str:
    """The id as printed.

    It is long enough to stay unique among millions, since scripts keep it. People may type less.
    """
    return PREFIX + row_id[:12]


def is_question_id(typed: str) -> bool:
    return typed.strip().strip("[]")[:2].upper() == PREFIX
