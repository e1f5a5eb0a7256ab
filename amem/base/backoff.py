"""How long to wait before trying again after a failure."""

# Far past any limit in use. Without it, a long run of failures would overflow a float.
_MAX_EXPONENT = 30


def delay(failures: int, *, first: float, longest: float, factor: float = 2) -> float:
    """Seconds to wait after this many failures in a row: `first`, then `factor` times longer each, up to `longest`."""
    if failures < 1:
        return 0.0
    return float(min(first * factor ** min(failures - 1, _MAX_EXPONENT), longest))


def remaining(wait: float, *, since: float, now: float) -> float:
    """Seconds left of a wait that began at `since`. A clock that was set back ends the wait instead of extending it."""
    return max(since + wait - now, 0.0) if now >= since else 0.0
