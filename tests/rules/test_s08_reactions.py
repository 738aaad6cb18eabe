"""S8: what a good defense opens."""

import pytest

from tests.rules.table import (
    BOW,
    CLAWS,
    SPEAR,
    SWORD,
    Played,
    attack,
    ayla,
    bo,
    hold,
    inflict,
    orc,
    rolls,
    steps,
    turn,
    unusable,
)


def offer(depth, attacker=None, defender=None, declared=None, **rules):
    """What the orc may choose, and its default, when it wins by `depth` + 1 steps."""
    fight = steps.start(
        [(attacker or ayla()) | {"attack": -3 * (depth + 1)}, defender or orc()], **rules
    )
    fight.declare("ayla", targets=["orc"], **declared or {})
    fight.declare("orc")
    fight.roll("ayla", [10])
    fight.roll("orc", [10])
    return next(
        ((options - {"none"}, default) for _, options, default in Played(fight).choices), None
    )


def react(answer, *faces, dodges=(), defender=None, defense="dodge", **rules):
    """Ayla's 1 meets a 20, which is depth 6."""
    return steps(
        [ayla(), defender or orc()],
        turn(
            ayla=attack("orc", dice=[1, *dodges]),
            orc=hold(defense=defense, dice=[20, *faces], choose=[answer]),
        ),
        **rules,
    )


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        (0, None),
        (1, None),
        (2, ({"unbalance"}, "unbalance")),
        (3, ({"unbalance", "disarm"}, "disarm")),
        (4, ({"unbalance", "disarm", "riposte"}, "riposte")),
        (5, ({"unbalance", "disarm", "riposte", "harm"}, "harm")),
    ],
)
def test_the_thresholds_and_the_highest_is_the_default(depth, expected):
    assert offer(depth) == expected


def test_depth_ignores_the_goals_costs():
    assert offer(1, declared={"goals": ["stun"]}) is None


def test_depth_counts_from_tie_rung():
    assert offer(3, tie_rung=3) is None
    assert offer(4, tie_rung=3) == offer(1, tie_rung=0) == ({"unbalance"}, "unbalance")


@pytest.mark.parametrize("weapons", [[], [CLAWS]])
def test_disarm_needs_a_weapon_to_take(weapons):
    assert offer(3, ayla(weapons=weapons)) == ({"unbalance"}, "unbalance")


@pytest.mark.parametrize(
    "pair", [(ayla(0, 0, weapons=[SPEAR]), orc(2, 0)), (ayla(), orc(weapons=[BOW]))]
)
def test_out_of_reach_only_other_effects_are_on_offer(pair):
    assert offer(5, *pair, reactions={"blind": 3}) == ({"unbalance", "blind"}, "blind")


def test_reactions_adds_to_or_changes_the_table_and_ties_go_by_name():
    assert offer(1, reactions={"riposte": 1, "maim": 1}) == ({"maim", "riposte"}, "maim")
    assert offer(3, reactions={"disarm": 9}) == ({"unbalance"}, "unbalance")


@pytest.mark.parametrize(("reactions", "key"), [({"riposte": 0}, ".riposte"), ({"shame": 2}, "")])
def test_a_reaction_is_an_effect_with_a_threshold_of_at_least_1(reactions, key):
    with unusable(f"rules.reactions{key}"):
        steps([ayla(), orc()], reactions=reactions)


@pytest.mark.parametrize("defense", ["dodge", "parry"])
def test_unbalance(defense):
    assert react("unbalance", defense=defense).conditions["ayla"] == ["unbalance"]


def test_disarm():
    assert react("disarm").weapon["ayla"] == "unarmed"


def test_riposte():
    assert react("riposte", 10, dodges=[10]).hp["ayla"] == 19


@pytest.mark.parametrize(("weapons", "die"), [([SWORD | {"bonus": 3}], "d8"), ([], "d2")])
def test_harm_is_the_base_die(weapons, die):
    t = react("harm", 2, defender=orc(weapons=weapons))
    assert (t.dice("orc"), t.hp["ayla"]) == (["d20", die], 18)


def test_none():
    t = react("none")
    assert (t.hp["ayla"], t.weapon["ayla"], t.conditions["ayla"]) == (20, "sword", [])


def test_a_snatch_goes_to_the_defender_and_ignores_the_attackers_item():
    t = steps(
        [ayla(items=["gem", "key"]), orc()],
        turn(ayla=attack("orc", goals=["snatch"], item="key", dice=[1]), orc=rolls(20)),
        goals={"snatch": 1},
        reactions={"snatch": 6},
    )
    assert t.items == {"ayla": ["key"], "orc": ["gem"]}


def test_one_who_is_losing_the_round_has_no_reaction():
    t = steps(
        [ayla(), orc()],
        turn(ayla=inflict("orc", "stun")),
        turn(ayla=attack("orc", dice=[1]), orc=rolls(20)),
    )
    assert t.choices == []


def test_one_who_will_lose_the_next_round_still_has():
    t = steps(
        [ayla(), bo(), orc()],
        turn(ayla=inflict("orc", "stun"), bo=attack("orc", dice=[1]), orc=rolls(10)),
    )
    assert t.conditions["bo"] == ["unbalance"]
