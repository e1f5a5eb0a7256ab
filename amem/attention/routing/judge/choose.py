"""Building the routing judge that the settings select."""

from collections.abc import Mapping, Sequence

from amem.attention.routing.judge import builtin
from amem.attention.routing.judge.settings import JUDGE_KIND
from amem.attention.routing.model import Event, Judge, NoVerdictError, Verdict
from amem.base.llm.errors import ModelError
from amem.base.settings import Settings
from amem.errors import InputError


def judge_from(settings: Settings, env: Mapping[str, str]) -> Judge:
    """This never fails. With a bad setting the judge counts as down when it is asked, so the event is still routed."""

    def judge(event: Event, notes: Sequence[str]) -> Verdict:
        try:
            if settings[JUDGE_KIND] == "heuristic":
                return builtin.judge(event, notes)
            from amem.attention.routing.judge import llm
            from amem.attention.routing.judge.endpoint import endpoint_from

            return llm.judge(endpoint_from(settings, env), event, notes)
        except (InputError, ModelError) as error:
            raise NoVerdictError(str(error)) from error

    return judge
