import pytest

from affray.events.stores import open_store
from tests.postgres import KINDS, store_url


@pytest.fixture(params=KINDS)
def url(request, tmp_path):
    with store_url(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def store(url):
    with open_store(url) as store:
        yield store
