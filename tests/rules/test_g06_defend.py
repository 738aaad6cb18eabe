"""G6: moving Combat Rating to armor class."""

import pytest

from tests.rules.table import attack, ayla, greatswords, hold, orc, refused, turn


def exchange(defend, **rules):
    """The damage that ayla, of CR 3, does and takes when both roll 14."""
    t = greatswords(
        [ayla(cr=3), orc()],
        turn(ayla=attack("orc", defend=defend, dice=[14]), orc=attack("ayla", dice=[14])),
        **rules,
    )
    return 20 - t.hp["orc"], 20 - t.hp["ayla"]


@pytest.mark.parametrize(
    ("defend", "damage"), [(False, (7, 4)), (0, (7, 4)), (True, (4, 1)), (3, (4, 1))]
)
@pytest.mark.parametrize("split", [False, True])
def test_none_or_the_whole_rating(defend, damage, split):
    assert exchange(defend, split_defense=split) == damage


@pytest.mark.parametrize(("defend", "damage"), [(1, (6, 3)), (2, (5, 2))])
def test_a_part_needs_split_defense(defend, damage):
    assert exchange(defend, split_defense=True) == damage
    with refused("bad_defend"):
        exchange(defend)


@pytest.mark.parametrize("defend", [-1, 4])
def test_never_below_0_or_above_the_rating(defend):
    with refused("bad_defend"):
        exchange(defend, split_defense=True)


def test_it_needs_no_attack_and_lasts_the_round():
    blow = attack("ayla", dice=[14])
    t = greatswords([ayla(cr=3), orc()], turn(ayla=hold(defend=True), orc=blow), turn(orc=blow))
    assert t.hp["ayla"] == 20 - 1 - 4


def test_ability_and_magic_stay_on_the_roll():
    t = greatswords(
        [ayla(cr=3, ability=1, magic=1), orc()],
        turn(ayla=attack("orc", defend=True, dice=[10]), orc=attack("ayla", dice=[14])),
    )
    assert t.hp == {"ayla": 19, "orc": 18}
