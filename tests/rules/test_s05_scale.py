"""S5: sliding the damage die."""

import pytest

from affray.events.consequences import RollAsked
from tests.rules.table import SWORD, Played, attack, ayla, orc, rolls, steps, turn, unusable


def blow(margin, base="d6", style="strike", **rules):
    """The damage die that the margin earns or, if it earns none, the points."""
    weapons = [SWORD | {"damage": base}] if base else []
    fight = steps.start([ayla(attack=margin, weapons=weapons), orc(weapons=[])], **rules)
    fight.declare("ayla", targets=["orc"], style=style)
    fight.declare("orc")
    fight.roll("ayla", [10])
    fight.roll("orc", [10])
    t = Played(fight)
    asked = t.events(RollAsked)[2:]
    return asked[0].dice.removeprefix("1") if asked else 20 - t.hp["orc"]


def test_the_scale_of_a_d6():
    assert [blow(3 * count) for count in range(-2, 15)] == [
        0,
        0,
        1,
        "d4",
        "d6",
        "d8",
        "d10",
        "d12",
        "2d8",
        "2d10",
        "2d12",
        "3d10",
        "3d12",
        "4d10",
        "4d12",
        "4d12",
        "4d12",
    ]


def test_the_die_is_rolled_with_nothing_added():
    t = steps(
        [ayla(attack=3, weapons=[{"name": "maul", "damage": "2d8", "bonus": 2}]), orc()],
        turn(ayla=attack("orc", dice=[10, 3, 8]), orc=rolls(10)),
    )
    assert t.hp["orc"] == 9


@pytest.mark.parametrize(
    ("tie_rung", "margin", "damage"),
    [(0, 0, 0), (0, 1, 1), (2, 0, "d4"), (3, 0, "d6"), (3, -4, 1), (3, -7, 0)],
)
def test_tie_rung(tie_rung, margin, damage):
    assert blow(margin, tie_rung=tie_rung) == damage


@pytest.mark.parametrize(
    ("style", "margin", "damage"),
    [("heavy", 1, 0), ("heavy", 2, 1), ("heavy", 3, "d6"), ("quick", -2, 1), ("quick", -1, "d2")],
)
def test_size_shifts_the_die_but_never_rung_1(style, margin, damage):
    assert blow(margin, style=style) == damage


def test_the_ladders_end_is_applied_once_to_the_whole_shift():
    assert blow(3, "d2", "heavy") == "d2"
    assert blow(7, "4d12", "quick") == "4d12"


def test_unarmed_starts_at_the_lowest_size():
    assert [blow(margin, None) for margin in (0, 3, 6, 9)] == [1, "d2", "d2", "d4"]


def test_another_ladder():
    ladder = ["d3", "d6", "3d6"]
    assert [blow(margin, ladder=ladder) for margin in (3, 6, 9, 12)] == ["d3", "d6", "3d6", "3d6"]
    assert [blow(margin, None, ladder=ladder) for margin in (6, 9)] == ["d3", "d6"]


def test_a_ladder_has_a_size():
    with unusable("rules.ladder"):
        steps([ayla(weapons=[]), orc(weapons=[])], ladder=[])
