import pytest

from tests.plugins.packages import own_rulesets


@pytest.fixture(autouse=True)
def _own_rulesets():
    with own_rulesets():
        yield
