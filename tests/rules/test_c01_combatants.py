"""C1: what a combatant is, and who counts as standing."""

import pytest

import affray
from affray.events.consequences import Damaged
from tests.rules.table import (
    ayla,
    bo,
    both,
    combatant,
    deed,
    inflict,
    move,
    orc,
    rat,
    scratch,
    spell,
    turn,
    unusable,
    waiting,
    wolf,
)


@both
def test_a_combatant_starts_standing_with_what_it_brought(play):
    t = play([ayla(hp=7, items=["rope", "gem"]), orc()])
    assert (t.hp["ayla"], t.status["ayla"], t.items["ayla"]) == (7, "standing", ["rope", "gem"])
    assert t.end == ("ongoing", None, 0)


@both
@pytest.mark.parametrize(
    ("roster", "place"),
    [
        ([ayla(hp=0), orc()], "combatants.ayla.hp"),
        ([ayla(hp=-3), orc()], "combatants.ayla.hp"),
        ([ayla(), bo()], "combatants"),
        ([ayla()], "combatants"),
    ],
    ids=["no hp", "negative hp", "one side", "alone"],
)
def test_a_fight_needs_hit_points_and_two_sides(play, roster, place):
    with unusable(place):
        play(roster)


@both
def test_max_hp_defaults_to_hp(play):
    t = play([ayla(hp=7), orc()], turn(ayla=spell(deed("ayla", heal=5))))
    assert t.hp["ayla"] == 7


@both
def test_speed_defaults_to_30(play):
    assert play([ayla(0, 0), orc(0, 30)], turn(ayla=move(20, 0))).at["ayla"] == [6, 0]


@both
def test_hp_stops_at_zero_but_the_log_has_the_whole_blow(play):
    t = play([ayla(), orc(hp=3), rat()], turn(ayla=spell(deed("orc", damage=9))))
    assert (t.hp["orc"], t.status["orc"]) == (0, "down")
    assert [(blow.amount, blow.hp) for blow in t.events(Damaged)] == [(9, 0)]


@both
def test_the_fallen_neither_threaten_nor_block(play):
    t = play(
        [ayla(0, 0), orc(1, 0), rat(0, 30)],
        turn(ayla=spell(deed("orc", damage=20))),
        turn(ayla=move(3, 0)),
    )
    assert t.at["ayla"] == [3, 0]


@both
def test_the_fallen_are_not_asked_to_declare(play):
    t = play([ayla(), orc(), rat()], turn(ayla=spell(deed("orc", damage=20))))
    assert waiting(t.fight) == [("declare", "ayla"), ("declare", "rat")]


@both
def test_every_other_side_is_an_enemy(play):
    assert play([ayla(), orc(), wolf()], turn(**scratch(play, "orc", "wolf"))).hp["wolf"] == 19


@both
def test_id_order_is_by_code_point_and_not_by_roster(play):
    ids = ["é", "orc-2", "orc-10", "a", "Z"]
    roster = [*(combatant(id, "party") for id in ids), combatant("ü", "foes", items=list("12345"))]
    t = play(roster, turn(**{id: inflict("ü", "snatch") for id in ids}))
    assert [t.items[id] for id in ids] == [["5"], ["4"], ["3"], ["2"], ["1"]]


def test_a_side_that_starts_with_nobody_standing_is_named():
    roster = [ayla(hp=0, max_hp=9, down=True), orc()]
    with pytest.raises(affray.BadInput, match="nobody of 'party' is standing"):
        affray.Fight.start({"ruleset": "classic", "combatants": roster}, seed=1)
