import pytest

from affray.engine.kit.registry import RULESETS
from tests.abilities.game import Brawl, OldBrawl


@pytest.fixture(autouse=True)
def _plug_ins(monkeypatch):
    for ruleset in Brawl, OldBrawl:
        monkeypatch.setitem(RULESETS, ruleset.name, {1: ruleset})
