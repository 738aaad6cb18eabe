"""S2: the attack roll and its styles."""

import pytest

from tests.rules.table import (
    SWORD,
    attack,
    ayla,
    inflict,
    orc,
    rolls,
    scratch,
    steps,
    turn,
    unusable,
)


def test_the_roll_adds_attack_bonus_style_and_conditions():
    t = steps(
        [ayla(attack=4, dodge=50, parry=50, weapons=[SWORD | {"bonus": 8}]), orc()],
        turn(orc=inflict("ayla", "blind")),
        turn(ayla=attack("orc", style="quick", dice=[3]), orc=rolls(13)),
    )
    assert t.totals("ayla") == [3 + 4 + 8 + 2 - 4]


def strike(style, **rules):
    """The total and the damage die of a 15 against 12."""
    t = steps(
        [ayla(), orc()], turn(ayla=attack("orc", dice=[15, 1], **style), orc=rolls(12)), **rules
    )
    return t.totals("ayla")[0], t.dice("ayla")[1]


@pytest.mark.parametrize(
    ("style", "total", "die"),
    [
        ({}, 15, "d6"),
        ({"style": "strike"}, 15, "d6"),
        ({"style": "heavy"}, 13, "d8"),
        ({"style": "quick"}, 17, "d6"),
    ],
)
def test_the_styles(style, total, die):
    assert strike(style) == (total, die)


@pytest.mark.parametrize(
    ("style", "total", "die"), [("wild", 14, "d12"), ("heavy", 15, "d10"), ("quick", 17, "d6")]
)
def test_styles_adds_to_or_changes_the_table(style, total, die):
    assert strike(
        {"style": style}, styles={"wild": {"roll": -1, "size": 3}, "heavy": {"roll": 0, "size": 2}}
    ) == (total, die)


def test_a_changed_strike_is_still_the_default():
    assert strike({}, styles={"strike": {"roll": -1, "size": -1}}) == (14, "d4")


@pytest.mark.parametrize("entry", [{"roll": 1}, {"size": 1}])
def test_each_style_gives_both_numbers(entry):
    with unusable("rules.styles.heavy"):
        steps([ayla(), orc()], styles={"heavy": entry})


def test_the_attacker_walks_first():
    t = steps([ayla(0, 0), orc(7, 0)], turn(**scratch(steps, "ayla", "orc")))
    assert (t.at["ayla"], t.hp["orc"]) == ([6, 0], 19)
