"""The words and limits that focus shares with its front ends."""

from typing import Literal, get_args

Verdict = Literal["focused", "tolerated", "distracted", "unclear"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# The checks that can settle or skip an observation before the judge, in the order in which they are tried.
Gate = Literal["own_window", "paused", "nudge_open", "block", "allow", "correction", "cache", "unstable", "cooldown"]
Effect = Literal["allow", "block"]
# The least number of seconds between two calls of the judge.
COOLDOWNS = {"sharp": 5, "balanced": 10, "gentle": 20}
KEEP_DAYS = 7
HOW_TO_ANSWER = 'If it is fine: amem focus fine. Or say what you are doing: amem focus say "..."'
