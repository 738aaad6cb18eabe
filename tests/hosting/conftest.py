import pytest

from affray.hosting import Host
from tests.hosting.tables import Clock, duel


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def host(clock):
    with Host("memory:", clock=clock, timer=False) as host:
        yield host


@pytest.fixture
def other(host, clock):
    """A second host on the same store, as after a restart or on another server."""
    with Host(host.store, clock=clock, timer=False) as other:
        yield other


@pytest.fixture
def fight(host):
    return host.create(duel()).fight
