"""The model that the `judge.*` settings name, for routing's judge and for focus's."""

from collections.abc import Mapping

from amem.attention.routing.judge import settings as keys
from amem.base.llm.client import Endpoint
from amem.base.settings import Settings


def endpoint_from(settings: Settings, env: Mapping[str, str]) -> Endpoint:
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
