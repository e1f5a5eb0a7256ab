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
_SHORT_PROMPT_WORDS = 30
_SEPARATORS = str.maketrans({**dict.fromkeys(',:;()"*', " "), "’": "", "'": "", "!": ". ", "?": "?\n"})

# It holds beyond the task at hand. In all of these, `^` is the start of a sentence.
_LASTING = (
    "always", "never", "everywhere", "from now on", "going forward", "in future", "in the future", "next time",
    "every time", "remember", "in mind", "prefer", "rather", "convention", "source of truth", "claude.md", "agents.md",
)  # fmt: skip
# The agent had it wrong.
_CORRECTING = (
    "not correct", "not right", "not true", "incorrect", "thats wrong", "youre wrong", "i told you", "thats why",
    "^ no",
)  # fmt: skip
# How things are done here, or ought to be.
_HABITUAL = ("we use", "we only", "we usually", "we cant", "we want", "^ my")
_OBLIGING = (
    "must", "make sure", "should be", "should not", "shouldnt", "dont", "do not", "^ stop using", "^ avoid", "^ use",
)  # fmt: skip
_SIGNALS = (*_LASTING, *_CORRECTING, *_HABITUAL, *_OBLIGING)
# A short prompt that opens with one of these subjects, and asks nothing, only tells the agent something.
_SUBJECTS = ("the", "we", "weve", "our", "my")
_CONNECTIVES = ("also", "and", "but", "so", "yes", "ok", "okay", "actually")


def _sentences(prompt: str) -> list[list[str]]:
    """Their words in lower case, without code blocks and quoted lines. A question keeps its mark."""
    prose = " ".join(prompt[:_CHARACTERS_READ].split("```")[::2]).lower()
    own = "\n".join(line for line in prose.split("\n") if not line.startswith((">", "    ", "\t")))
    sentences = own.translate(_SEPARATORS).replace(". ", "\n").split("\n")
    return [words for sentence in sentences if (words := sentence.rstrip(".").split())]


def is_due(prompt: str) -> bool:
    sentences = [] if prompt.startswith(PLAN) else _sentences(prompt)
    words = [word for sentence in sentences for word in sentence if word not in _CONNECTIVES]
    if len(words) < _FEWEST_WORDS:
        return False
    statements = [sentence for sentence in sentences if not sentence[-1].endswith("?")]
    if words[0] in _SUBJECTS and len(words) <= _SHORT_PROMPT_WORDS and statements == sentences:
        return True
    said = "".join(f" ^ {' '.join(sentence)} " for sentence in statements)
    return any(f" {signal} " in said for signal in _SIGNALS)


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
