"""K4: +2 to hit and -1 AC, after a walk of 20 ft or more."""

import pytest

import affray
from tests.rules.table import BOW, attack, ayla, classic, greatswords, orc, refused, rolls, turn


@pytest.mark.parametrize(("x", "total"), [(1, 2), (4, 2), (5, 4), (7, 4)])
def test_the_bonus_takes_a_walk_of_20_ft(x, total):
    script = turn(ayla=attack("orc", charge=True, dice=[6, 2]), orc=rolls(1))
    t = classic([ayla(0, 0), orc(x, 0)], script)
    assert (t.at["ayla"], t.totals("ayla")[1]) == ([x - 1, 0], total)


def test_a_walk_is_no_charge_unless_it_is_declared():
    t = classic([ayla(0, 0), orc(5, 0)], turn(ayla=attack("orc", dice=[6, 2]), orc=rolls(1)))
    assert t.totals("ayla")[1] == 2


@pytest.mark.parametrize("initiative", [6, 3], ids=["first", "in a tie"])
def test_the_charger_is_hit_on_one_less_for_that_round_only(initiative):
    t = classic(
        [ayla(0, 0), orc(5, 0, speed=0)],
        turn(
            ayla=attack("orc", charge=True, dice=[initiative, 2]),
            orc=attack("ayla", dice=[3, 9, 4]),
        ),
        turn(ayla=rolls(6), orc=attack("ayla", dice=[3, 9])),
    )
    assert t.hp["ayla"] == 16


def test_until_it_has_charged_its_ac_is_whole():
    t = classic(
        [ayla(0, 0), orc(5, 0, weapons=[BOW])],
        turn(ayla=attack("orc", charge=True, dice=[1, 2]), orc=attack("ayla", dice=[6, 9])),
    )
    assert (t.hp["ayla"], t.totals("ayla")[1]) == (20, 4)


def test_every_attack_of_a_routine_has_the_bonus():
    claws = [{"name": "claws", "damage": ["1d3", "1d3"]}]
    script = turn(ayla=attack("orc", charge=True, dice=[6, 2, 3]), orc=rolls(1))
    assert classic([ayla(0, 0, weapons=claws), orc(5, 0)], script).totals("ayla")[1:] == [4, 5]


def test_it_goes_only_with_an_attack_in_melee():
    fight = classic.start([ayla(0, 0, weapons=[BOW]), orc(9, 0)])
    with refused("needs_weapon"):
        fight.declare("ayla", targets=["orc"], charge=True)
    with refused("conflicting_options"):
        fight.declare("orc", action="move", to=[1, 0], charge=True)
    assert ("charge" in fight.menu("ayla").options, "charge" in fight.menu("orc").options) == (
        False,
        True,
    )


def test_it_is_classics_own():
    with refused("unknown_option"):
        greatswords.start([ayla(), orc()]).declare("ayla", targets=["orc"], charge=True)


@pytest.mark.parametrize(("x", "charges"), [(4, False), (5, True), (7, True), (8, False)])
def test_the_sensible_bot_charges_where_it_can_arrive(x, charges):
    roster = [ayla(0, 0), orc(x, 0, speed=0)]
    fight = affray.Fight.start(classic.load(roster, max_rounds=1), seed=1)
    affray.play_out(fight)
    declared = next(e for e in fight.events if e.type == "declare" and e.actor == "ayla")
    assert declared.declaration.option("charge") is charges
