"""How often each waiting message has failed, and when it is next tried. Losing this only brings that forward."""

from typing import NamedTuple

from amem.base import files
from amem.base.home import Home

LONGEST_BACKOFF = 300
_LONGEST_ASKED_FOR = 3600


class Attempts(NamedTuple):
    failures: int = 0
    at: float = 0
    wait: float = 0
    error: str = ""

    def left(self, now: float) -> float:
        """Seconds until the next attempt. A clock that was set back does not prolong the wait."""
        return max(self.at + self.wait - now, 0) if now >= self.at else 0

    def after_failure(self, error: str, now: float, asked_for: float) -> "Attempts":
        backoff = min(2 ** min(self.failures, 20), LONGEST_BACKOFF)
        return Attempts(self.failures + 1, now, max(backoff, min(asked_for, _LONGEST_ASKED_FOR)), error)


def load(home: Home) -> dict[str, Attempts]:
    try:
        stored = files.read_cache(home.attempts).items()
        return {key: Attempts(int(n), float(at), float(wait), str(error)) for key, (n, at, wait, error) in stored}
    except (TypeError, ValueError, OverflowError):
        return {}


def save(home: Home, attempts: dict[str, Attempts]) -> bool:
    try:
        files.write_json(home.attempts, attempts)
    except OSError:
        return False
    return True
