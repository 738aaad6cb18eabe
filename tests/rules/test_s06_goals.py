"""S6: goals, and what they cost."""

import pytest

from affray.events.consequences import ConditionGained
from tests.rules.table import (
    CLAWS,
    KNIFE,
    SWORD,
    attack,
    ayla,
    bo,
    orc,
    rolls,
    steps,
    turn,
    unusable,
)


def aim(goals, /, count, *damage, enemy=None, **rules):
    """Ayla wins by `count` steps."""
    return steps(
        [ayla(attack=3 * count), enemy or orc()],
        turn(ayla=attack("orc", goals=goals, dice=[10, *damage]), orc=rolls(10)),
        **rules,
    )


@pytest.mark.parametrize(
    ("count", "damage", "hp", "weapon"),
    [(2, [], 20, "sword"), (3, [], 19, "unarmed"), (4, [6], 14, "unarmed")],
)
def test_disarming_costs_3(count, damage, hp, weapon):
    t = aim(["disarm"], count, *damage)
    assert (t.hp["orc"], t.weapon["orc"]) == (hp, weapon)


@pytest.mark.parametrize(
    ("goals", "cost", "rules"),
    [
        (["stun"], 4, {}),
        (["maim"], 2, {}),
        (["hobble"], 2, {}),
        (["hobble", "stun"], 6, {}),
        (["blind"], 1, {"goals": {"blind": 1}}),
        (["stun"], 1, {"goals": {"stun": 1}}),
        (["maim"], 2, {"goals": {"stun": 1}}),
        (["shame"], 0, {"goals": {"shame": 0}, "effects": {"shame": {}}}),
    ],
)
def test_all_goals_succeed_at_their_cost_and_nothing_happens_below_it(goals, cost, rules):
    met, short = aim(goals, cost, **rules), aim(goals, cost - 1, **rules)
    assert (met.hp["orc"], met.conditions["orc"]) == (19, goals)
    assert (short.hp["orc"], short.conditions["orc"]) == (20, [])


def test_goals_succeed_in_the_order_declared():
    assert [gain.effect for gain in aim(["stun", "hobble", "maim"], 8).events(ConditionGained)] == [
        "stun",
        "hobble",
        "maim",
    ]


def test_damage_comes_first():
    t = aim(["maim", "disarm"], 5, enemy=orc(hp=1))
    assert (t.events(ConditionGained), t.weapon["orc"]) == ([], "unarmed")


def test_a_goal_that_can_do_nothing_still_costs():
    t = aim(["disarm"], 3, enemy=orc(weapons=[CLAWS]))
    assert (t.hp["orc"], t.weapon["orc"]) == (19, "claws")


def test_two_weapons_can_be_struck_away_in_one_round():
    blow = attack("orc", goals=["disarm"], dice=[17])
    t = steps(
        [ayla(), bo(), orc(weapons=[SWORD, KNIFE])], turn(ayla=blow, bo=blow, orc=rolls(10, 10))
    )
    assert t.weapon["orc"] == "unarmed"


def test_a_goal_must_be_an_effect():
    with unusable("rules.goals"):
        steps([ayla(), orc()], goals={"shame": 1})
