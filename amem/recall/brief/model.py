"""A brief as callers get it. Commands name it in their signatures without loading the code that builds one."""

from dataclasses import dataclass


@dataclass
class Brief:
    """What an agent is told, and what had no room."""

    text: str
    # The ids of what is shown.
    preferences: list[str]
    notes: list[str]
    # Whether anything was left out or cut short.
    truncated: bool
    # How many live preferences and notes were left out.
    omitted: int
