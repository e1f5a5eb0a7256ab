"""The model that the `judge.*` settings name, for routing's judge, for focus's and for learning."""

from collections.abc import Mapping

from amem.attention.routing.judge import settings as keys
from amem.base.llm.client import Endpoint
from amem.base.llm.errors import ModelError
from amem.base.settings import Settings


def endpoint_from(settings: Settings, env: Mapping[str, str]) -> Endpoint:
    if settings[keys.JUDGE_KIND] == "heuristic":
        raise ModelError("The built-in judge is no model. Set judge.kind and judge.model.")
    return Endpoint.of(
        "judge",
        env,
        kind=settings[keys.JUDGE_KIND],
        model=settings[keys.JUDGE_MODEL],
        url=settings[keys.JUDGE_URL],
        key_env=settings[keys.JUDGE_KEY_ENV],
        timeout=settings[keys.JUDGE_TIMEOUT],
        prices=(settings[keys.JUDGE_PRICE_IN], settings[keys.JUDGE_PRICE_OUT]),
    )
