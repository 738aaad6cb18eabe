"""G9: ganging up."""

import pytest

from affray.events.consequences import Rolled
from tests.rules.table import attack, ayla, bo, combatant, greatswords, orc, rat, rolls, turn, wolf


def gang(target="orc", **fields):
    return attack(target, beleaguer=True, dice=[10]) | fields


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_each_gets_1_for_every_member_beyond_the_first(size):
    names = [f"guard{n}" for n in range(size)]
    t = greatswords(
        [*(combatant(name, "party") for name in names), orc()],
        turn(**{name: gang() for name in names}),
    )
    assert [t.totals(name) for name in names] == [[9 + size]] * size


@pytest.mark.parametrize(
    ("other", "part"),
    [
        (bo(0, 0), gang(beleaguer=False)),
        (bo(0, 0), gang("rat")),
        (wolf(0, 1), gang()),
        (bo(-20, 0), attack("orc", beleaguer=True)),
    ],
    ids=["did not declare it", "another target", "another side", "makes no roll"],
)
def test_who_is_not_of_the_group(other, part):
    t = greatswords(
        [ayla(0, 0), other, orc(1, 0), rat(1, 0)], turn(ayla=gang(), **{other["id"]: part})
    )
    assert {roll.total for roll in t.events(Rolled)} == {10}


def test_one_who_walks_up_joins_it():
    t = greatswords([ayla(0, 0), bo(-4, 0), orc(1, 0)], turn(ayla=gang(), bo=gang()))
    assert t.totals("ayla") == t.totals("bo") == [11]


def test_the_bonus_counts_in_a_contest():
    t = greatswords(
        [ayla(), bo(), orc()], turn(ayla=gang(maneuver="grapple"), bo=gang(), orc=rolls(10))
    )
    assert t.conditions["orc"] == ["grapple"]
