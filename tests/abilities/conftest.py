import pytest

from affray.engine.kit.registry import RULESETS
from tests.abilities.game import Brawl


@pytest.fixture(autouse=True)
def _plug_in(monkeypatch):
    monkeypatch.setitem(RULESETS, Brawl.name, {1: Brawl})
