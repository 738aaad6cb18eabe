"""C4: who threatens whom. A `move` is refused in melee, and so shows it."""

import pytest

from tests.rules.table import (
    PIKE,
    SPEAR,
    SWORD,
    ayla,
    bo,
    both,
    combatant,
    inflict,
    move,
    orc,
    refused,
    turn,
    wolf,
)


@both
@pytest.mark.parametrize(
    "enemy",
    [orc(1, 1), orc(1, 0, weapons=[]), orc(2, -2, weapons=[SPEAR]), wolf(0, 3, weapons=[PIKE])],
)
def test_within_an_enemys_reach_is_in_melee(play, enemy):
    with refused("in_melee"):
        play([ayla(0, 0), enemy], turn(ayla=move(-2, 0)))


@both
@pytest.mark.parametrize(
    "roster",
    [
        [ayla(0, 0), orc(3, 0, weapons=[SPEAR])],
        [ayla(0, 0, weapons=[SPEAR]), orc(2, 0)],
        [ayla(0, 0), orc(2, 0, weapons=[SWORD, SPEAR])],
        [ayla(0, 0), bo(1, 0), orc(9, 0)],
    ],
    ids=["beyond its reach", "only my reach", "a spear not in hand", "an ally"],
)
def test_nothing_else_is(play, roster):
    assert play(roster, turn(ayla=move(-2, 0))).at["ayla"] == [-2, 0]


@both
def test_one_who_loses_the_round_still_threatens(play):
    with refused("in_melee"):
        play([ayla(), orc()], turn(ayla=inflict("orc", "stun")), turn(ayla=move(-2, 0)))


@both
def test_a_crowd_elsewhere_changes_nothing(play):
    crowd = [combatant(f"rat{x}", "foes", x, 40) for x in range(100)]
    fight = play.start([ayla(0, 0), bo(-1, 0), orc(2, -2, weapons=[SPEAR]), *crowd])
    fight.declare("bo", **move(-5, 0))
    with refused("in_melee"):
        fight.declare("ayla", **move(-5, 0))
