"""A mage leaves a door with enemies behind it to those who can fight."""

import pytest

import affray
from affray.events import Declare

MAGE = {"id": "mage", "side": "party", "hp": 4, "abilities": {"magic_missile": 1}}


def mages_plan(mage, knight, corridor):
    roster = [
        MAGE | {"at": [mage, 0], "weapons": [{"name": "dagger", "damage": "1d4"}]},
        {"id": "knight", "side": "party", "hp": 20, "at": [knight, 0]},
        {"id": "orc", "side": "foes", "hp": 9, "speed": 30, "at": [len(corridor) - 1, 0]},
    ]
    ground = {"rows": [corridor]}
    scenario = {"ruleset": "classic", "packs": ["basic"], "ground": ground, "combatants": roster}
    affray.play_out(fight := affray.Fight.start(scenario, seed=1))
    plan = next(e for e in fight.events if isinstance(e, Declare) and e.actor == "mage").declaration
    return plan.action, plan.to


@pytest.mark.parametrize(
    ("mage", "knight", "corridor", "plan"),
    [
        (0, 2, "....+..", ("", None)),  # it holds
        (0, 9, "..........+..", ("move", (4, 0))),  # 40 ft from the orc: its walk, reach and a step
        (0, 2, "....+............", ("move", (3, 0))),  # the orc is far from the door
        (3, 0, "....+..", ("open", (4, 0))),
    ],
)
def test_a_mage_keeps_back_while_another_opens_the_door(mage, knight, corridor, plan):
    assert mages_plan(mage, knight, corridor) == plan
