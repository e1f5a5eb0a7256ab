"""The judge that the settings name."""

from collections.abc import Mapping

from amem.attention.focus.judge import builtin
from amem.attention.focus.judge.model import Case, Ruling
from amem.attention.focus.settings import SEND_TITLES
from amem.base.llm.settings import JUDGE_KIND
from amem.base.settings import Settings
from amem.errors import InputError, JudgeDownError


def judge(case: Case, settings: Settings, env: Mapping[str, str]) -> Ruling:
    try:
        if settings[JUDGE_KIND] == "heuristic":
            return builtin.judge(case)
        # The person's own word needs no second opinion, and a browser without its title gives a model nothing to go on.
        if builtin.by_statement(case) or (case.window.is_broad and not settings[SEND_TITLES]):
            return builtin.judge(case)
        from amem.attention.focus.judge import llm
        from amem.base.llm.client import Endpoint

        return llm.judge(Endpoint.of(settings, env), case, with_titles=settings[SEND_TITLES])
    except InputError as error:
        raise JudgeDownError(str(error)) from error
