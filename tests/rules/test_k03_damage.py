"""K3: the weapon's dice + ability + magic, and a routine of several attacks."""

import pytest

from tests.rules.table import attack, ayla, classic, greatswords, orc, rat, rolls, steps, turn

CLAWS_AND_BITE = ["1d3", "1d3", "1d6"]


def armed(damage, **fields):
    return ayla(
        weapons=[{"name": "arm", "damage": damage, "bonus": fields.pop("bonus", 0)}], **fields
    )


def struck(attacker, *faces, hp=20, initiative=6):
    script = turn(ayla=attack("orc", dice=[initiative, *faces]), orc=rolls(1))
    return classic([attacker, orc(hp=hp), rat()], script)


def test_ability_and_magic_add_but_not_cr_or_the_weapons_bonus():
    assert struck(armed("1d8", ability=1, magic=2, cr=4, bonus=8), 10, 5).hp["orc"] == 20 - 8


def test_the_margin_of_the_hit_adds_nothing():
    assert struck(armed("1d8"), 19, 2).hp["orc"] == 18


@pytest.mark.parametrize(
    ("damage", "faces", "dice", "done"),
    [(6, [4], "d6", 4), ("2d4", [3, 4], "2d4", 7), ("1d6+1", [6], "d6", 7)],
)
def test_the_weapons_dice_are_rolled(damage, faces, dice, done):
    t = struck(armed(damage), 10, *faces)
    assert (t.dice("ayla")[-1], t.hp["orc"]) == (dice, 20 - done)


@pytest.mark.parametrize(("face", "done"), [(1, 1), (3, 1), (4, 1), (5, 2)])
def test_a_hit_does_at_least_1(face, done):
    assert struck(armed("1d8", ability=-3), 15, face).hp["orc"] == 20 - done


def test_a_routine_is_an_attack_for_each_entry():
    t = struck(armed(CLAWS_AND_BITE, ability=1), 10, 3, 2, 10, 6)
    assert (t.dice("ayla"), t.hp["orc"]) == (["d6", "d20", "d3", "d20", "d20", "d6"], 20 - 4 - 7)


@pytest.mark.parametrize("initiative", [6, 1], ids=["first", "in a tie"])
def test_it_stops_when_the_target_falls(initiative):
    t = struck(armed(CLAWS_AND_BITE), 10, 3, 10, 2, hp=5, initiative=initiative)
    assert (t.dice("ayla").count("d20"), t.status["orc"]) == (2, "down")


def test_greatswords_takes_the_sum_of_the_maximums_as_its_cap():
    t = greatswords([armed(CLAWS_AND_BITE, cr=9), orc()], turn(ayla=attack("orc", dice=[19])))
    assert t.hp["orc"] == 20 - (3 + 3 + 6)


@pytest.mark.parametrize(("common", "size"), [(2, "d12"), (1, "d6")])  # 3 + 3 + 6, or the bite
def test_steps_takes_one_die_for_the_whole_routine(common, size):
    base_die = turn(ayla=attack("orc", dice=[15, 6]), orc=rolls(10))  # two steps up (S5)
    t = steps([armed(CLAWS_AND_BITE), orc()], base_die, common_revision=common)
    assert t.dice("ayla") == ["d20", size]
