"""C7: disarming, snatching and conditions."""

import pytest

from affray.events.consequences import Disengaged, Ordered
from tests.rules.table import (
    CLAWS,
    SWORD,
    attack,
    ayla,
    both,
    deed,
    greatswords,
    hold,
    inflict,
    move,
    orc,
    rat,
    refused,
    retreat,
    rolls,
    spell,
    steps,
    turn,
    waiting,
)


def attack_total(play, *effects, **rules):
    """What ayla's face of 10 comes to, in the round after she suffers the effects."""
    parts = {"ayla": attack("orc", dice=[10])} | (
        {"orc": rolls(20, choose=["none"])} if play is steps else {}
    )
    return play(
        [ayla(), orc()], turn(orc=inflict("ayla", *effects)), turn(**parts), **rules
    ).totals("ayla")[0]


@both
def test_a_natural_weapon_cannot_be_dropped(play):
    assert (
        play([ayla(), orc(weapons=[CLAWS, SWORD])], turn(ayla=inflict("orc", "disarm"))).weapon[
            "orc"
        ]
        == "claws"
    )


@both
def test_snatch_moves_the_first_item_to_the_end(play):
    t = play([ayla(items=["rope"]), orc(items=["gem", "key"])], turn(ayla=inflict("orc", "snatch")))
    assert t.items == {"ayla": ["rope", "gem"], "orc": ["key"]}
    assert t.conditions["orc"] == []


@pytest.mark.parametrize(
    ("has", "item", "taken"),
    [(["gem", "key"], "key", ["key"]), (["gem", "key"], "map", ["gem"]), ([], "key", [])],
)
def test_snatch_takes_the_named_item_if_the_victim_has_it(has, item, taken):
    roster = [ayla(), orc(items=has)]
    critical = turn(ayla=attack("orc", on_critical="snatch", item=item, dice=[20]))
    goal = turn(ayla=attack("orc", goals=["snatch"], item=item, dice=[11]), orc=rolls(10))
    assert greatswords(roster, critical, criticals=True).items["ayla"] == taken
    assert steps(roster, goal, goals={"snatch": 1}).items["ayla"] == taken


@both
def test_snatch_takes_one_of_two_alike(play):
    t = play([ayla(), orc(items=["gem", "key", "gem"])], turn(ayla=inflict("orc", "snatch")))
    assert t.items == {"ayla": ["gem"], "orc": ["key", "gem"]}


@both
@pytest.mark.parametrize(
    ("effects", "total"),
    [
        (["blind"], 6),
        (["maim"], 8),
        (["blind", "maim"], 4),
        (["blind", "blind"], 6),
        (["unbalance"], 10),
        (["grapple"], 10),
    ],
)
def test_different_conditions_add_up_and_the_same_never_stacks(play, effects, total):
    assert attack_total(play, *effects) == total


def test_a_condition_is_not_in_force_in_the_round_it_is_gained():
    t = steps(
        [ayla(), orc()],
        turn(ayla=inflict("orc", "blind", "stun", dice=[10]), orc=attack("ayla", dice=[10])),
    )
    assert (t.hp["ayla"], t.conditions["orc"]) == (19, ["blind", "stun"])


@both
@pytest.mark.parametrize(("name", "lasts"), [("blind", 1), ("cursed", 3)])
def test_a_condition_lasts_its_rounds(play, name, lasts):
    def after(n):
        return play(
            [ayla(), orc()],
            turn(ayla=inflict("orc", name)),
            *[turn()] * n,
            effects={"cursed": {"rounds": 3}},
        ).conditions["orc"]

    assert (after(lasts - 1), after(lasts)) == ([name], [])


@both
def test_gaining_it_again_restarts_it(play):
    curse = turn(ayla=inflict("orc", "cursed"))

    def after(n):
        return play(
            [ayla(), orc()], curse, curse, *[turn()] * n, effects={"cursed": {"rounds": 2}}
        ).conditions["orc"]

    assert (after(1), after(2)) == (["cursed"], [])


def test_gaining_it_again_does_not_suspend_it():
    t = steps(
        [ayla(initiative=1), orc()],
        turn(ayla=inflict("orc", "blind")),
        turn(ayla=inflict("orc", "blind", dice=[10]), orc=attack("ayla", dice=[14])),
    )
    assert t.totals("orc") == [10]


@both
@pytest.mark.parametrize("effect", ["grapple", "hobble"])
def test_immobile_takes_hold_at_once_and_cancels_a_retreat(play, effect):
    t = play([ayla(), orc()], turn(ayla=inflict("orc", effect), orc=retreat()))
    assert (t.status["orc"], t.at["orc"]) == ("standing", [1, 0])


def test_immobile_stops_a_walk_later_in_the_round():
    assert steps([ayla(0, 0), orc(5, 0)], turn(ayla=inflict("orc", "hobble"), orc=move(9, 0))).at[
        "orc"
    ] == [5, 0]


def test_immobile_cancels_a_disengage():
    t = greatswords(
        [ayla(), orc()],
        turn(
            ayla=attack("orc", disengage=True, dice=[9]), orc=inflict("ayla", "grapple", dice=[2])
        ),
    )
    assert (t.at["ayla"], t.events(Disengaged)) == ([0, 0], [])


def test_the_immobile_can_be_pushed():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=inflict("orc", "grapple")),
        turn(ayla=attack("orc", force=True, dice=[9]), orc=rolls(2)),
    )
    assert t.at["orc"] == [2, 0]


@both
def test_the_stunned_are_not_asked_to_declare(play):
    assert waiting(play([ayla(), orc()], turn(ayla=inflict("orc", "stun"))).fight) == [
        ("declare", "ayla")
    ]


@both
def test_a_round_passes_even_if_everyone_is_stunned(play):
    t = play(
        [ayla(), orc()], turn(ayla=inflict("orc", "stun"), orc=inflict("ayla", "stun")), turn()
    )
    assert (t.end, t.conditions) == (("ongoing", None, 2), {"ayla": [], "orc": []})


@both
def test_a_live_fight_does_not_wait_in_such_a_round(play):
    fight = play.start([ayla(), orc()])
    fight.declare("ayla", **inflict("orc", "stun"))
    fight.declare("orc", **inflict("ayla", "stun"))
    assert fight.result()["rounds"] == 2
    assert waiting(fight) == [("declare", "ayla"), ("declare", "orc")]


def test_the_stunned_still_resist():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=inflict("orc", "stun")),
        turn(ayla=attack("orc", maneuver="grapple", dice=[9]), orc=rolls(10)),
    )
    assert t.conditions["orc"] == []


def test_the_stunned_dodge_whatever_they_declared_before():
    t = steps(
        [ayla(), orc(dodge=2, parry=7)],
        turn(ayla=inflict("orc", "stun"), orc=hold(defense="parry")),
        turn(ayla=attack("orc", dice=[12]), orc=rolls(10)),
    )
    assert t.totals("orc") == [12]


@both
def test_the_fallen_lose_all_conditions_and_gain_none(play):
    t = play(
        [ayla(), orc(), rat()],
        turn(ayla=inflict("orc", "cursed")),
        turn(ayla=spell(deed("orc", damage=20), deed("orc", effect="blind"))),
        effects={"cursed": {"rounds": 9}},
    )
    assert t.conditions["orc"] == []


@both
def test_the_fled_lose_all_conditions(play):
    t = play(
        [ayla(0, 0), orc(5, 0), rat(9, 9)],
        turn(ayla=inflict("orc", "cursed")),
        turn(orc=retreat()),
        effects={"cursed": {"rounds": 9}},
    )
    assert (t.status["orc"], t.conditions["orc"]) == ("fled", [])


@both
@pytest.mark.parametrize(
    ("name", "fields", "total"),
    [
        ("blessed", {"attack": 3}, 13),
        ("muddy", {}, 10),
        ("blind", {"attack": -1}, 9),
        ("blind", {"rounds": 2}, 6),
    ],
)
def test_the_rules_define_effects_or_merge_over_a_built_in(play, name, fields, total):
    assert attack_total(play, name, effects={name: fields}) == total


@both
@pytest.mark.parametrize(("field", "code"), [("immobile", "immobile"), ("skip", "cannot_act")])
def test_a_defined_effect_can_pin_or_stun(play, field, code):
    with refused(code):
        play(
            [ayla(), orc()],
            turn(ayla=inflict("orc", "web")),
            turn(orc=retreat()),
            effects={"web": {field: True}},
        )


def test_a_defined_effect_can_send_last():
    t = steps(
        [ayla(), orc(initiative=9)],
        turn(ayla=inflict("orc", "slow")),
        turn(),
        effects={"slow": {"last": True}},
    )
    assert t.events(Ordered)[1].order == ("ayla", "orc")


@both
def test_an_effect_that_the_gm_adds_during_declare_is_in_force_this_round(play):
    parts = {"ayla": attack("orc", dice=[14])} | ({"orc": rolls(10)} if play is steps else {})
    t = play([ayla(), orc()], turn(**parts) | {"gm": [{"effect": "blind", "target": "ayla"}]})
    assert (t.totals("ayla"), t.conditions["ayla"]) == ([10], [])
