"""Rules under which each declares as its turn comes."""

import pytest

from affray.engine.kit.registry import RULESETS
from tests.cli.play.table import declared, duel, play, run
from tests.plugins.packages import Skirmish


@pytest.fixture
def skirmish(monkeypatch):
    monkeypatch.setitem(RULESETS, "skirmish", {1: Skirmish})
    return duel("skirmish", hp=500)


def test_each_part_of_a_turn_is_named_and_offers_only_what_it_allows(skirmish):
    shown = play(skirmish, "hold", "as orc", options="--bot raiders")
    move, action = shown.split("ayla's move: ")[1].split("ayla's action: ")
    assert ("move…" in move, "Attack" in move) == (True, False)
    assert ("move…" in action, "Attack" in action) == (False, True)
    assert "ayla's move>" in move
    assert "it is ayla's turn" in action


def test_enter_repeats_the_last_declaration_for_that_part_even_after_a_break(skirmish):
    play(skirmish, "hold", "attack", "", "", options="--bot raiders")
    run("play fight.jsonl --bot raiders", "", "")
    assert declared() == [{"action": "hold"}, {"targets": ["orc"]}] * 3


def test_pause_does_not_hold_back_a_bot_that_goes_before_a_person():
    scenario = duel("classic") | {"rules": {"turns": "own"}}
    shown = play(scenario, "6", "1", options="--bot party --pause --dice entered")
    assert "Enter lets the bots" not in shown
    assert len(declared("ayla")) == 1
