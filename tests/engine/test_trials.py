"""A fight that is opened once and copied plays as one that is opened for each seed."""

from functools import partial

import pytest

import affray
from affray.engine.bots import declare_ahead, play_out, play_table
from affray.engine.trials import Openings


@pytest.mark.parametrize("bots", [None, {"orcs": "random"}])
@pytest.mark.parametrize("hp", [6, "2d6"])
def test_each_seed_gives_its_own_fight(hp, bots):
    sheet = {"hp": hp, "count": 2, "weapons": {"name": "sword", "damage": "1d8"}}
    roster = [sheet | {"id": "elf", "side": "elves"}, sheet | {"id": "orc", "side": "orcs"}]
    scenario = {"ruleset": "classic", "combatants": roster}
    start = affray.Fight.start(scenario, seed=0).state.start
    openings = Openings(start, partial(declare_ahead, bots=bots))
    for seed in "123":
        play_out(fight := affray.Fight.start(scenario, seed=seed), bots)
        play_table(table := openings.table(seed), bots)
        assert table.state.result() == fight.result()
