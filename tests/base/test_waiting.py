"""The backoff, and calls with a deadline."""

import threading

import pytest

from amem.base import backoff
from amem.base.deadline import BackgroundCall, DeadlineError, run_within


def test_the_delay_doubles_up_to_its_limit():
    assert [backoff.delay(n, first=2, longest=10) for n in (0, 1, 2, 3, 4, 10**6)] == [0, 2, 4, 8, 10, 10]


def test_a_clock_that_was_set_back_ends_a_wait():
    assert [backoff.remaining(10, since=100, now=now) for now in (100, 104, 111, 99)] == [10, 6, 0, 0]


def test_a_call_that_ends_in_time_gives_its_value_or_its_error():
    assert run_within(30, lambda: None) is None
    with pytest.raises(ZeroDivisionError):
        run_within(30, lambda: 1 / 0)


def test_a_call_is_abandoned_at_the_deadline_and_runs_on():
    release = threading.Event()
    with pytest.raises(DeadlineError):
        run_within(0.01, release.wait)
    call = BackgroundCall(release.wait)
    assert not call.wait(-1)
    release.set()
    assert call.wait(30) and call.result() is True
