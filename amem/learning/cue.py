"""Whether a prompt looks like a lasting rule, fact or correction. The signals are English.

They are far too imprecise to store on, so the agent is only reminded, and judges. The prompt hook runs this, and
compiling one regular expression would cost more than all of it.
"""

from __future__ import annotations

import os
import sys

from amem.knowledge.history.prompts import PLAN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# People state such things early. What follows is mostly pasted.
_CHARACTERS_READ = 600
_FEWEST_WORDS = 3
_SEPARATORS = str.maketrans({**dict.fromkeys(',:;()"*', " "), "’": "", "'": "", ".": " . ", "!": " . ", "?": " ? "})

# It holds beyond the task at hand.
_LASTING = (
    "always", "never", "everywhere", "from now on", "going forward", "in future", "in the future", "next time",
    "every time", "remember", "in mind", "prefer", "rather", "convention", "source of truth",
    "claude . md", "agents . md",
)  # fmt: skip
# The agent had it wrong.
_CORRECTING = (
    "not correct", "not right", "not true", "incorrect", "thats wrong", "youre wrong", "i told you", "thats why",
    ". no",
)  # fmt: skip
# How things are done here, in the simple present.
_HABITUAL = (
    "we use", "we dont", "we do not", "we only", "we usually", "we cant", "we want", ". my", "i dont like",
    "i dont want",
)  # fmt: skip
# How things ought to be done.
_OBLIGING = (
    "must", "make sure", "should be", "should not", "shouldnt", ". dont", ". do not", "please dont",
    ". stop using", ". avoid", ". use",
)  # fmt: skip
_SIGNALS = (*_LASTING, *_CORRECTING, *_HABITUAL, *_OBLIGING)


def _statements(prompt: str) -> str:
    """In lower case and between spaces, with `.` around each sentence. Code and quotations are left out."""
    prose = " ".join(prompt[:_CHARACTERS_READ].split("```")[::2])
    lines = (line for line in prose.lower().split("\n") if not line.startswith((">", "    ", "\t")))
    return f" . {' '.join(' . '.join(lines).translate(_SEPARATORS).split())} . "


def is_due(prompt: str) -> bool:
    said = "" if prompt.startswith(PLAN) else _statements(prompt)
    return len(prompt.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS and any(f" {each} " in said for each in _SIGNALS)


def _command(env: Mapping[str, str]) -> str:
    """How the agent's shell can start this amem, on this home."""
    import shlex

    if any(os.path.isfile(os.path.join(folder, "amem")) for folder in os.get_exec_path(env)):
        program = ["amem"]
    else:
        program = [sys.argv[0]] if os.path.basename(sys.argv[0]) == "amem" else [sys.executable, "-P", "-m", "amem"]
    pin = ["env", f"AMEM_HOME={env['AMEM_HOME']}"] if env.get("AMEM_HOME") and os.name != "nt" else []
    return shlex.join([*pin, *program])


def line(env: Mapping[str, str]) -> str:
    """Worded as a fact, since hosts tell their models to distrust orders in a hook's text."""
    return (
        "amem: if this message states a rule, fact or correction that should outlast the session, the user wants it "
        f"remembered: `amem_remember` or, without that tool, `{_command(env)} note add TEXT`."
    )
