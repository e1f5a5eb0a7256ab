"""Asking the focus judge that the settings select."""

from collections.abc import Mapping

from amem.attention.focus.judge import builtin
from amem.attention.focus.judge.model import Case, Ruling
from amem.attention.focus.settings import SEND_TITLES
from amem.attention.routing.judge.settings import JUDGE_KIND
from amem.attention.routing.model import NoVerdictError
from amem.base.llm.errors import ModelError
from amem.base.settings import Settings
from amem.errors import InputError


def judge(case: Case, settings: Settings, env: Mapping[str, str]) -> Ruling:
    try:
        if settings[JUDGE_KIND] == "heuristic":
            return builtin.judge(case)
        # Skip the model if the user's statement decides, or if it would see only the name of an app such as a browser.
        has_only_a_name = case.window.is_multipurpose and not (settings[SEND_TITLES] or case.screenshot)
        if builtin.by_statement(case) or has_only_a_name:
            return builtin.judge(case)
        from amem.attention.focus.judge import llm
        from amem.attention.routing.judge.endpoint import endpoint_from

        return llm.judge(endpoint_from(settings, env), case, with_titles=settings[SEND_TITLES])
    except (InputError, ModelError) as error:
        raise NoVerdictError(str(error)) from error
