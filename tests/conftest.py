import os
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support.desks import desk  # noqa: F401
from tests.support.receivers import receiver
from tests.support.screens import screen  # noqa: F401
from tests.support.world import Machine, bare_remote, end_workers, examples, isolated_env

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=examples(100),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def no_worker_left(tmp_path):
    yield
    end_workers(tmp_path)


@pytest.fixture(autouse=True)
def isolated(no_worker_left, tmp_path, monkeypatch):
    """Even a test that uses no Machine cannot reach the real home, git config or agent."""
    env = isolated_env(tmp_path / "unused-user")
    for name in os.environ.keys() - env.keys():
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def a(tmp_path):
    return Machine(tmp_path / "a")


@pytest.fixture
def zone(a):
    """Call it with a value of TZ to move this process and machine A's there."""
    if not hasattr(time, "tzset"):
        pytest.skip("the zone cannot be changed")

    def move(name):
        patch.setenv("TZ", name)
        a.env["TZ"] = name
        time.tzset()

    with pytest.MonkeyPatch.context() as patch:
        yield move
    time.tzset()


@pytest.fixture
def morning(zone):
    """It is between 06:00 and 07:00, so no brief ends with the day."""
    zone(f"LOC{time.gmtime().tm_hour - 6:+}")


@pytest.fixture
def b(tmp_path):
    return Machine(tmp_path / "b")


@pytest.fixture
def memory(a):
    with a.open() as opened:
        yield opened


@pytest.fixture
def remote(a, tmp_path):
    return bare_remote(a, tmp_path / "remote.git")


@pytest.fixture
def pair(a, b, remote):
    """Two machines in clones of one project, both set up to sync."""
    for machine in (a, b):
        machine.sync(remote)
    return a, b


@pytest.fixture
def hook(a):
    """A receiver to which machine A's webhook channel is connected."""
    with receiver() as receiving:
        with a.open() as opened:
            receiving.secret = opened.delivery.connect("webhook", url=receiving.url).secret
        yield receiving
        with a.open() as opened:
            opened.delivery.disconnect("webhook")  # which ends any worker that is still trying
