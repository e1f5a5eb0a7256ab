"""What a judge is given, and what it says."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from amem.attention.focus.vocabulary import Verdict
from amem.attention.focus.window import Window
from amem.knowledge.profiles.sessions import Definition


class Case(NamedTuple):
    """The sources, from the one that counts most."""

    said: str
    # None under `everyday`.
    profile: Definition | None
    notes: Sequence[str]
    # The title of the meeting that is on, if one is.
    meeting: str | None
    window: Window
    # The windows that were focused in the last while. They are never sent to a model.
    lately: Sequence[Window] = ()


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    judge: str = ""
    # For how long a distraction of this kind is only a glance, and whether it was let go as one.
    glance_seconds: int = 20
    is_glance: bool = False


# Raises routing's NoVerdictError.
FocusJudge = Callable[[Case], Ruling]
