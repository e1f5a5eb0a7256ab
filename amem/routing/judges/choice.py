"""The judge that the settings name."""

from collections.abc import Mapping, Sequence

from amem.errors import InputError
from amem.home.settings import Settings
from amem.routing.event import Event, Judge, JudgeDownError, Verdict
from amem.routing.judges import heuristic
from amem.routing.judges.settings import JUDGE_KIND


def judge_from(settings: Settings, env: Mapping[str, str]) -> Judge:
    """Never fails. A bad setting is a judge that is down when it is asked, so the event is still routed."""

    def judge(event: Event, notes: Sequence[str]) -> Verdict:
        try:
            if settings[JUDGE_KIND] == "heuristic":
                return heuristic.judge(event, notes)
            from amem.routing.judges import remote

            return remote.judge(remote.Endpoint.of(settings, env), event, notes)
        except InputError as error:
            raise JudgeDownError(str(error)) from error

    return judge
