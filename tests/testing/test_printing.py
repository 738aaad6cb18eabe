import tomllib

import pytest

import affray
from affray.testing.plans import Move, Plan, Player, RoundPlan
from affray.testing.printing import Printout


@pytest.mark.parametrize("ground", [{}, {"ground": {"rows": ["...", "..#"]}}])
def test_a_fight_with_no_round_yet_is_printed_as_its_scenario(ground):
    roster = [{"id": s, "side": s, "hp": 3, "at": [x, 0]} for x, s in enumerate(("red", "blue"))]
    scenario = {"ruleset": "classic", "combatants": roster, **ground}
    player = Player(Plan(scenario, [RoundPlan([Move("hold", 0, ())], 0, ())], "seed", 0, False))
    printed = affray.load_scenario(tomllib.loads(repr(Printout(player))))
    assert printed.setup == player.scenario.setup
