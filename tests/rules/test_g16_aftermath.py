"""G16: setting back, force, disengaging, running and recovering, in that order."""

import pytest

from tests.rules.table import (
    BOW,
    SPEAR,
    attack,
    ayla,
    bo,
    deed,
    greatswords,
    inflict,
    move,
    orc,
    rat,
    recover,
    retreat,
    rolls,
    spell,
    turn,
    wolf,
)


def fend(face=9, **fields):
    return attack("orc", interpose=True, dice=[face], **fields)


def push(target, **fields):
    return attack(target, force=True, dice=[9], **fields)


def slip(*targets, **fields):
    return attack(*targets, disengage=True, dice=[9] * len(targets)) | fields


CHARGE = attack("ayla", dice=[5])

# Set back


@pytest.mark.parametrize(
    ("enemy", "face", "x"),
    [(orc(4, 0), 9, 2), (orc(4, 0), 5, 1), (orc(1, 0), 9, 1), (orc(4, 0, weapons=[SPEAR]), 9, 2)],
    ids=["set back", "not fended off", "did not walk", "not adjacent"],
)
def test_one_who_walked_up_and_was_fended_off_is_set_back(enemy, face, x):
    assert greatswords([ayla(0, 0, weapons=[SPEAR]), enemy], turn(ayla=fend(face), orc=CHARGE)).at[
        "orc"
    ] == [x, 0]


def test_it_is_set_back_once_from_the_lowest_id():
    t = greatswords(
        [bo(0, -1, weapons=[SPEAR]), ayla(0, 1, weapons=[SPEAR]), orc(4, 0)],
        turn(ayla=fend(), bo=fend(), orc=move(0, 0, dice=[2, 2])),
    )
    assert t.at["orc"] == [2, -1]


def test_a_fallen_interposer_sets_nobody_back():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), bo(-9, 0), orc(4, 0), rat(9, 9)],
        turn(ayla=fend(), orc=CHARGE, rat=spell(deed("ayla", damage=20))),
    )
    assert t.at["orc"] == [1, 0]


def test_the_immobile_are_set_back_too():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(4, 0)], turn(ayla=fend(maneuver="grapple"), orc=CHARGE)
    )
    assert (t.at["orc"], t.conditions["orc"]) == ([2, 0], ["grapple"])


def test_setting_back_comes_before_force():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(4, 0)], turn(ayla=fend(force=True), orc=CHARGE)
    )
    assert t.at["orc"] == [3, 0]


# Force


def test_blocked_squares_are_not_on_offer():
    t = greatswords(
        [ayla(0, 0), orc(1, 0), rat(1, 1), wolf(1, -1)], turn(ayla=push("orc"), orc=rolls(2))
    )
    assert t.choices == [("ayla", {"n", "ne", "e", "se", "sw", "nw", "none"}, "e")]


def test_the_default_is_none_where_straight_back_is_blocked():
    t = greatswords([ayla(0, 0), bo(2, 0), orc(1, 0)], turn(ayla=push("orc"), orc=rolls(2)))
    assert (t.choices[0][2], t.at["orc"]) == ("none", [1, 0])


def test_pushes_go_by_the_winners_id_and_each_from_the_new_square():
    t = greatswords(
        [bo(1, -1), ayla(0, 0), orc(1, 0)], turn(bo=push("orc"), ayla=push("orc"), orc=rolls(2, 2))
    )
    assert t.at["orc"] == [3, 1]


def test_then_by_the_losers_id():
    t = greatswords(
        [ayla(), orc(), rat()],
        turn(
            ayla=attack("rat", "orc", force=True, dice=[9, 9], choose=["n", "s"]),
            orc=rolls(2),
            rat=rolls(2),
        ),
    )
    assert (t.at["orc"], t.at["rat"]) == ([1, 1], [1, -1])


@pytest.mark.parametrize("fallen", ["ayla", "orc"])
def test_the_fallen_neither_push_nor_are_pushed(fallen):
    t = greatswords(
        [ayla(), bo(), orc(), rat()],
        turn(ayla=push("orc"), orc=rolls(2), rat=spell(deed(fallen, damage=20))),
    )
    assert (t.choices, t.at["orc"]) == ([], [1, 0])


# Disengage


def test_an_enemy_that_it_did_not_roll_against_holds_it():
    t = greatswords([ayla(), orc(), rat()], turn(ayla=slip("orc"), orc=rolls(2)))
    assert t.at["ayla"] == [0, 0]


def test_a_resisting_roll_does_not_free_it():
    t = greatswords(
        [ayla(), orc(), rat()],
        turn(
            ayla=slip("orc", dice=[9, 19]),
            orc=rolls(2),
            rat=attack("ayla", maneuver="grapple", dice=[2]),
        ),
    )
    assert t.at["ayla"] == [0, 0]


@pytest.mark.parametrize(("face", "x"), [(6, -1), (7, 0)])
def test_it_must_beat_every_enemy_that_threatens_it(face, x):
    assert greatswords(
        [ayla(), orc(), rat()], turn(ayla=slip("orc", "rat"), orc=rolls(2), rat=rolls(face))
    ).at["ayla"] == [x, 0]


@pytest.mark.parametrize(
    "help", [spell(deed("rat", damage=20)), push("rat")], ids=["felled", "pushed"]
)
def test_an_enemy_that_no_longer_threatens_need_not_be_beaten(help):
    parts = {"rat": rolls(2)} if "force" in help else {}
    t = greatswords(
        [ayla(), bo(), orc(), rat()], turn(ayla=slip("orc"), bo=help, orc=rolls(2), **parts)
    )
    assert t.at["ayla"] == [-1, 0]


@pytest.mark.parametrize(("face", "x"), [(2, -1), (19, 0)])
def test_it_must_beat_one_target_standing_or_not(face, x):
    t = greatswords(
        [ayla(0, 0), orc(1, 0, hp=1), rat(9, 9)], turn(ayla=slip("orc", dice=[15]), orc=rolls(face))
    )
    assert t.at["ayla"] == [x, 0]


@pytest.mark.parametrize(("fields", "square"), [({}, [0, -1]), ({"direction": "nw"}, [-1, 1])])
def test_it_steps_as_declared_or_back_from_its_first_target(fields, square):
    t = greatswords(
        [ayla(0, 0), orc(1, 0), rat(0, 1)],
        turn(ayla=slip("rat", "orc", **fields), orc=rolls(2), rat=rolls(2)),
    )
    assert t.at["ayla"] == square


def test_it_has_disengaged_even_if_it_cannot_step():
    t = greatswords(
        [ayla(), orc()], turn(ayla=slip("orc", direction="e"), orc=rolls(2)), turn(ayla=retreat())
    )
    assert (t.at["ayla"], t.status["ayla"]) == ([0, 0], "fled")


# Run


@pytest.mark.parametrize(
    ("enemy", "square"),
    [(orc(1, 0, speed=0), [-6, 0]), (orc(2, 0, speed=0, weapons=[SPEAR]), [0, -6])],
    ids=["lowest id", "nearest"],
)
def test_a_runner_goes_straight_back_from_the_nearest_enemy(enemy, square):
    assert (
        greatswords([ayla(0, 0), rat(0, 1, speed=0), enemy], turn(ayla=retreat())).at["ayla"]
        == square
    )


def test_every_direction_is_found_before_anyone_runs():
    t = greatswords([ayla(0, 0), bo(1, 4), orc(1, 0)], turn(ayla=retreat(), orc=retreat()))
    assert (t.at["ayla"], t.at["orc"], t.choices) == ([-6, 0], [7, 0], [])


@pytest.mark.parametrize(
    ("others", "parts"),
    [
        ([orc(1, 0, speed=29)], {}),
        ([orc(1, 0, weapons=[BOW]), rat(1, 0, speed=0)], {}),
        ([orc(1, 0), bo(2, 0)], {}),
        ([orc(1, 0), wolf(2, 1, weapons=[BOW])], {}),
        ([orc(1, 0), bo(9, 9)], {"bo": inflict("orc", "hobble")}),
        (
            [orc(1, 0, weapons=[SPEAR])],
            {"orc": attack("ayla", interpose=True, dice=[2]), "ayla": retreat(dice=[9])},
        ),
        ([orc(1, 0)], {"orc": attack("ayla", disengage=True, dice=[2]), "ayla": retreat(dice=[9])}),
    ],
    ids=[
        "slower",
        "no threat",
        "engaged",
        "beside a third side",
        "immobile",
        "interposed",
        "tried to disengage",
    ],
)
def test_who_is_no_pursuer(others, parts):
    t = greatswords([ayla(0, 0), *others], turn(**{"ayla": retreat()} | parts))
    assert (t.at["ayla"], t.at["orc"], t.choices) == ([-6, 0], [1, 0], [])


def test_losing_this_round_stops_a_pursuer_and_losing_the_next_does_not():
    stun = inflict("orc", "stun")
    roster = [ayla(0, 0), bo(9, 9), orc(1, 0)]
    assert greatswords(roster, turn(bo=stun), turn(ayla=retreat())).at["orc"] == [1, 0]
    assert greatswords(roster, turn(bo=stun, ayla=retreat())).at["orc"] == [-5, 0]


def test_a_follower_takes_as_many_steps_as_the_runner_took():
    t = greatswords([ayla(0, 0), orc(1, 0, speed=60), rat(-3, 0)], turn(ayla=retreat()))
    assert (t.at["ayla"], t.at["orc"]) == ([-2, 0], [-1, 0])


def test_a_follower_goes_the_same_way_until_it_is_blocked():
    t = greatswords([ayla(0, 0), bo(1, 4), orc(1, 0)], turn(ayla=retreat(direction="n")))
    assert (t.at["ayla"], t.at["orc"]) == ([0, 6], [1, 3])


@pytest.mark.parametrize(
    ("answers", "square"),
    [(["follow"], [1, 6]), (["stay", "follow"], [1, -6]), (["stay", "stay"], [1, 0])],
)
def test_a_pursuer_is_asked_by_the_runners_id_until_it_follows(answers, square):
    t = greatswords(
        [bo(), ayla(), orc()],
        turn(ayla=retreat(direction="n"), bo=retreat(direction="s"), orc={"choose": answers}),
    )
    assert (t.at["orc"], len(t.choices)) == (square, len(answers))


def test_pursuers_are_asked_by_id():
    assert [
        actor for actor, _, _ in greatswords([ayla(), rat(), orc()], turn(ayla=retreat())).choices
    ] == ["orc", "rat"]


def test_a_runner_pushed_out_of_reach_has_no_pursuer():
    t = greatswords(
        [ayla(), orc()], turn(ayla=retreat(dice=[2]), orc=attack("ayla", force=True, dice=[5]))
    )
    assert t.at == {"ayla": [-7, 0], "orc": [1, 0]}


# Recover


def test_a_weapon_dropped_this_round_can_be_recovered():
    assert (
        greatswords([ayla(), orc()], turn(ayla=recover(), orc=inflict("ayla", "disarm"))).weapon[
            "ayla"
        ]
        == "sword"
    )


def test_recovering_comes_too_late_to_pursue_with():
    t = greatswords(
        [ayla(0, 0), orc(2, 0, weapons=[SPEAR]), rat(1, 0, speed=0)],
        turn(ayla=inflict("orc", "disarm")),
        turn(ayla=retreat(), orc=recover()),
    )
    assert (t.weapon["orc"], t.choices) == ("spear", [])


def test_the_fallen_recover_nothing():
    t = greatswords(
        [ayla(), bo(), orc()],
        turn(ayla=recover(), orc=spell(deed("ayla", damage=20), deed("ayla", effect="disarm"))),
    )
    assert t.weapon["ayla"] == "unarmed"
