"""The judge that the settings name."""

from collections.abc import Mapping

from amem.errors import InputError
from amem.focus.judges import builtin
from amem.focus.judges.case import Case, Ruling
from amem.focus.settings import SEND_TITLES
from amem.home.settings import Settings
from amem.routing.event import JudgeDownError
from amem.routing.judges.settings import JUDGE_KIND


def judge(case: Case, settings: Settings, env: Mapping[str, str]) -> Ruling:
    try:
        if settings[JUDGE_KIND] == "heuristic":
            return builtin.judge(case)
        # The person's own word needs no second opinion, and a browser without its title gives a model nothing to go on.
        if builtin.by_statement(case) or (case.window.is_broad and not settings[SEND_TITLES]):
            return builtin.judge(case)
        from amem.focus.judges import remote
        from amem.routing.judges.remote import Endpoint

        return remote.judge(Endpoint.of(settings, env), case, with_titles=settings[SEND_TITLES])
    except InputError as error:
        raise JudgeDownError(str(error)) from error
