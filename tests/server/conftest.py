import pytest

from tests.server.clients import client, create
from tests.server.running import serving


@pytest.fixture(scope="session")
def shared_server():
    with serving("memory:", "--rate", "0") as server:
        yield server
        assert "Traceback" not in server.stderr


@pytest.fixture
def http(shared_server):
    with client(shared_server.url) as http:
        yield http


@pytest.fixture
def table(http):
    return create(http)
