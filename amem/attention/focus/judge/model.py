"""A focus judge's input and output."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from amem.attention.focus.vocabulary import Verdict
from amem.attention.focus.window import Window
from amem.knowledge.profiles.sessions import Definition


class Case(NamedTuple):
    """The evidence about a window, in order of precedence. `said` is the text of `amem focus say`."""

    said: str
    # None under `everyday`.
    profile: Definition | None
    notes: Sequence[str]
    # The title of the meeting that is on, if one is.
    meeting: str | None
    window: Window
    # The windows that were focused in the last while. They are never sent to a model.
    lately: Sequence[Window] = ()
    # A PNG of the window, when it is judged a second time.
    screenshot: bytes | None = None


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    judge: str = ""
    # A distraction of this kind counts as only a glance for `glance_seconds`. `is_glance`: it was tolerated as one.
    glance_seconds: int = 20
    is_glance: bool = False


# Raises routing's NoVerdictError.
FocusJudge = Callable[[Case], Ruling]
