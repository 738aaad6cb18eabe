"""S3: dodge, parry and counter."""

import pytest

from tests.rules.table import (
    BOW,
    CLAWS,
    KNIFE,
    SPEAR,
    SWORD,
    attack,
    ayla,
    bo,
    hold,
    inflict,
    orc,
    rat,
    recover,
    refused,
    retreat,
    rolls,
    steps,
    turn,
)

GUARD = orc(dodge=1, parry=3, attack=7, weapons=[SWORD | {"bonus": 5}])


@pytest.mark.parametrize(
    ("part", "total"),
    [
        ({}, 11),
        (hold(defense="dodge"), 11),
        (hold(defense="parry"), 13),
        (recover(defense="parry"), 13),
        (retreat(defense="parry"), 13),
    ],
)
def test_a_defense_goes_with_any_action_and_has_no_weapon_bonus(part, total):
    assert steps([ayla(), GUARD], turn(ayla=attack("orc", dice=[10]), orc=part | rolls(10))).totals(
        "orc"
    ) == [total]


def test_it_holds_for_the_round_and_no_longer():
    blow = attack("orc", dice=[10])
    t = steps(
        [ayla(), bo(), GUARD],
        turn(ayla=blow, bo=blow, orc=hold(defense="parry", dice=[10, 10])),
        turn(ayla=blow, orc=rolls(10)),
    )
    assert t.totals("orc") == [13, 13, 11]


@pytest.mark.parametrize(
    ("part", "total"),
    [(hold(dice=[10]), 13), (hold(defense="parry", dice=[10]), 15), (hold(defense="counter"), 7)],
)
def test_conditions_add_to_each_kind(part, total):
    t = steps(
        [ayla(0, 0, weapons=[BOW]), GUARD | {"at": [3, 0]}],
        turn(orc=inflict("orc", "ward", "blind")),
        turn(ayla=attack("orc", dice=[total]), orc=part),
        effects={"ward": {"defense": 2}},
    )
    assert t.hp["orc"] == 19


@pytest.mark.parametrize("weapons", [[], [CLAWS], [BOW]])
def test_a_parry_needs_a_made_melee_weapon(weapons):
    with refused("needs_weapon"):
        steps([ayla(weapons=weapons), orc()], turn(ayla=hold(defense="parry")))


@pytest.mark.parametrize(("spare", "total"), [([], 11), ([CLAWS], 11), ([BOW], 11), ([KNIFE], 13)])
def test_one_who_no_longer_holds_such_a_weapon_dodges(spare, total):
    t = steps(
        [ayla(), bo(), GUARD | {"weapons": [SWORD, *spare]}],
        turn(
            ayla=inflict("orc", "disarm"),
            bo=attack("orc", dice=[10]),
            orc=hold(defense="parry", dice=[10]),
        ),
    )
    assert t.totals("orc") == [total]


@pytest.mark.parametrize(
    ("rules", "face", "hp"),
    [({}, 5, 19), ({}, 4, 20), ({"passive": 12}, 12, 19), ({"passive": 20}, 1, 20)],
)
def test_a_counter_takes_the_attack_at_passive_and_strikes_back_regardless(rules, face, hp):
    t = steps(
        [ayla(), orc(dodge=9, parry=9)],
        turn(ayla=attack("orc", dice=[face, 10]), orc=hold(defense="counter", dice=[10])),
        **rules,
    )
    assert (t.hp, t.choices) == ({"ayla": 19, "orc": hp}, [])


def test_it_counters_every_attack():
    blow = attack("orc", dice=[4, 10])
    t = steps(
        [ayla(), bo(), orc()], turn(ayla=blow, bo=blow, orc=hold(defense="counter", dice=[10, 10]))
    )
    assert t.hp == {"ayla": 19, "bo": 19, "orc": 20}


@pytest.mark.parametrize(
    "roster",
    [
        [ayla(), orc(hp=1), rat()],
        [ayla(0, 0, weapons=[SPEAR]), orc(2, 0)],
        [ayla(), orc(weapons=[BOW])],
    ],
    ids=["fallen", "out of reach", "a missile weapon"],
)
def test_who_cannot_strike_back(roster):
    assert steps(
        roster, turn(ayla=attack("orc", dice=[5]), orc=hold(defense="counter"))
    ).rollers == ["ayla"]


def test_the_counter_comes_after_the_goals():
    t = steps(
        [ayla(), orc()],
        turn(
            ayla=attack("orc", goals=["disarm"], dice=[12, 10]),
            orc=hold(defense="counter", dice=[14, 2]),
        ),
    )
    assert t.dice("orc") == ["d20", "d2"]
