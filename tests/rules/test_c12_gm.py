import pytest

import affray
from affray.events.commands import Act
from affray.events.consequences import Lapsed, Revealed, Rewound, Rolled, Skipped
from tests.fights import SECRET
from tests.rules.table import (
    KNIFE,
    SWORD,
    Played,
    ayla,
    bo,
    both,
    greatswords,
    orc,
    rat,
    refused,
    steps,
    waiting,
)


def hold_all(fight):
    for request in fight.pending:
        fight.default(request)


def faces(events):
    return [event.faces for event in events if isinstance(event, Rolled)]


def test_an_act_is_logged_with_its_author_and_reason():
    fight = greatswords.start([ayla(), orc()])
    (act,) = fight.gm(note="the sword slips", target="ayla", author="LiveTable", reason="a fumble")
    assert (act.author, act.reason, act.note) == ("LiveTable", "a fumble", "the sword slips")
    assert fight.events[-1] == act


@both
def test_damage_fells_and_healing_stands_up_as_far_as_the_maximum(play):
    fight = play.start([ayla(), bo(), orc()])
    fight.gm(damage=25, target="bo")
    assert (Played(fight).hp["bo"], Played(fight).status["bo"]) == (0, "down")
    assert waiting(fight) == [("declare", "ayla"), ("declare", "orc")]
    fight.gm(heal=99, target="bo")
    assert (Played(fight).hp["bo"], Played(fight).status["bo"]) == (20, "standing")
    assert ("declare", "bo") in waiting(fight)


def test_a_stat_that_is_set_counts_in_the_same_round():
    fight = greatswords.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    fight.gm(set={"ac": 14, "max_hp": 15}, target="orc")
    fight.declare("orc")
    fight.roll("ayla", 17)
    assert Played(fight).hp["orc"] == 15 - 3


def test_setting_hit_points_fells_and_stands_up():
    fight = greatswords.start([ayla(), bo(), orc()])
    fight.gm(set={"hp": 0}, target="bo")
    assert Played(fight).status["bo"] == "down"
    fight.gm(set={"hp": 2}, target="bo")
    assert Played(fight).status["bo"] == "standing"


def test_a_host_with_its_own_map_places_combatants():
    fight = greatswords.start([ayla(0, 0), orc(9, 0)], walking=False)
    fight.gm(place=[8, 1], target="ayla")
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    assert waiting(fight) == [("roll", "ayla")]


def test_an_effect_added_before_contest_is_in_force_this_round_until_lifted():
    fight = greatswords.start([ayla(), orc()])
    fight.gm(effect="blind", target="ayla", rounds=2)
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.roll("ayla", 17)
    assert (Played(fight).hp["orc"], Played(fight).conditions["ayla"]) == (20 - 3, ["blind"])
    fight.gm(lift="blind", target="ayla")
    assert Played(fight).conditions["ayla"] == []


def test_one_who_is_stunned_after_declaring_loses_the_round():
    fight = greatswords.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    fight.gm(effect="stun", target="ayla")
    assert Skipped("ayla", "stun", "C7") in fight.declare("orc")
    assert fight.state.round == 2


def test_one_who_is_disarmed_after_declaring_cannot_switch_to_that_weapon():
    fight = greatswords.start([ayla(weapons=[SWORD, KNIFE]), orc()])
    fight.declare("ayla", weapon="sword")
    fight.gm(effect="disarm", target="ayla")
    assert Lapsed("ayla", "weapon", "weapon_dropped", "C2") in fight.declare("orc")
    assert Played(fight).weapon["ayla"] == "knife"


@both
def test_a_newcomer_declares_this_round_from_beside_its_allies(play):
    fight = play.start([ayla(0, 0), orc(5, 5)])
    fight.declare("ayla")
    fight.gm(add=rat())
    assert waiting(fight) == [("declare", "orc"), ("declare", "rat")]
    assert Played(fight).at["rat"] == [5, 5]


def test_a_newcomer_is_written_as_in_a_scenario():
    fight = greatswords.start([ayla(), orc()])
    fight.gm(add=rat(ac=13, hit_dice=2.5))
    stats = fight.state.combatants["rat"].stats
    assert (stats["ac"], stats["cr"]) == (13, 2)


@both
def test_removing_the_last_to_declare_opens_contest_and_attacks_on_it_lapse(play):
    fight = play.start([ayla(), orc(), rat()])
    fight.declare("ayla", targets=["rat"])
    fight.declare("orc")
    events = fight.gm(remove=True, target="rat")
    assert Lapsed("ayla", "attack", "target_gone", "C6", "rat") in events
    assert (Played(fight).status["rat"], fight.state.round) == ("fled", 2)


@both
def test_removing_a_target_in_mid_roll_goes_on_to_the_next_roller(play):
    fight = play.start([ayla(), orc(), rat()])
    fight.declare("ayla", targets=["rat"])
    fight.declare("orc", targets=["ayla"])
    fight.declare("rat")
    assert waiting(fight) == [("roll", "ayla")]
    fight.gm(remove=True, target="rat")
    assert waiting(fight) == [("roll", "orc")]


@both
def test_an_attacker_felled_in_mid_roll_is_logged_as_the_one_who_is_gone(play):
    fight = play.start([ayla(), bo(), orc()])
    fight.declare("ayla", targets=["orc"])
    hold_all(fight)
    events = fight.gm(damage=20, target="ayla")
    assert Lapsed("ayla", "attack", "not_standing", "C12", "orc") in events


def test_placing_in_mid_roll_can_spoil_an_attack_but_not_revive_one():
    fight = greatswords.start([ayla(0, 0), orc(1, 0), rat(9, 0)], walking=False)
    for who, target in (("ayla", "orc"), ("orc", "ayla"), ("rat", "ayla")):
        fight.declare(who, targets=[target])
    events = fight.gm(place=[8, 0], target="ayla")
    assert [(event.who, event.why) for event in events if isinstance(event, Lapsed)] == [
        ("ayla", "too_far"),
        ("orc", "too_far"),
    ]
    assert fight.state.round == 2


def test_a_roll_already_made_does_nothing_to_one_who_is_then_removed():
    fight = greatswords.start([ayla(), orc(), rat()])
    fight.declare("ayla", targets=["rat"])
    fight.declare("orc", targets=["ayla"])
    fight.declare("rat")
    fight.roll("ayla", 18)
    fight.gm(remove=True, target="rat")
    fight.roll("orc", 12)
    assert Played(fight).hp == {"ayla": 18, "orc": 20, "rat": 20}


def test_a_pursuer_that_is_held_in_mid_chase_does_not_follow():
    fight = greatswords.start([ayla(), orc()])
    fight.declare("ayla", action="retreat")
    fight.declare("orc")
    assert waiting(fight) == [("choose", "orc")]
    fight.gm(effect="grapple", target="orc")
    assert (fight.state.round, Played(fight).at["orc"]) == (2, [1, 0])


def test_a_defender_that_is_stunned_in_mid_attack_still_reacts_this_round():
    fight = steps.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.roll("ayla", 1)
    fight.roll("orc", 20)
    fight.gm(effect="stun", target="orc")
    assert waiting(fight) == [("choose", "orc")]


def test_a_note_leaves_the_request_fresh_and_any_other_act_asks_again():
    fight = greatswords.start([ayla(), orc()])
    request = fight.pending[0].id
    fight.gm(note="rain")
    fight.declare("ayla", request=request)
    fight.gm(damage=1, target="ayla")
    with refused("stale"):
        fight.declare("orc", request=request)


@both
def test_a_round_ended_before_its_contest_does_not_count(play):
    fight = play.start([ayla(), orc()])
    hold_all(fight)
    fight.gm(damage=20, target="orc")
    assert Played(fight).end == ("won", "party", 1)


@both
def test_a_round_ended_after_its_contest_began_counts(play):
    fight = play.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.gm(end=True, winner="foes")
    assert Played(fight).end == ("won", "foes", 1)


@pytest.mark.parametrize(
    ("code", "act"),
    [
        ("bad_act", {}),
        ("bad_act", {"damage": 1, "heal": 1, "target": "orc"}),
        ("bad_act", {"damage": 1}),
        ("bad_act", {"end": True, "target": "orc"}),
        ("bad_act", {"heal": 1, "target": "orc", "rounds": 2}),
        ("bad_act", {"set": {}, "target": "orc"}),
        ("bad_act", {"set": {"hp": 21}, "target": "orc"}),
        ("bad_act", {"set": {"hp": -1}, "target": "orc"}),
        ("bad_act", {"set": {"cr": -1}, "target": "orc"}),
        ("bad_act", {"set": {"speed": 10**9}, "target": "orc"}),
        ("bad_act", {"add": orc()}),
        ("bad_act", {"add": orc(0, 0) | {"id": "ogre"}}),
        ("bad_act", {"add": orc(dogde=1) | {"id": "ogre"}}),
        ("bad_act", {"add": orc(0, 0, count=2)}),
        ("bad_act", {"rewind": 2}),
        ("bad_target", {"heal": 1, "target": "rat"}),
        ("bad_target", {"damage": 1, "target": "bo"}),
        ("unknown_combatant", {"heal": 1, "target": "ogre"}),
        ("unknown_option", {"set": {"dodge": 1}, "target": "orc"}),
        ("unknown_option", {"effect": "snatch", "target": "orc"}),
        ("unknown_option", {"lift": "stun", "target": "orc"}),
        ("unknown_option", {"end": True, "winner": "wild"}),
        ("malformed", {"damage": 0, "target": "orc"}),
    ],
)
def test_an_act_that_makes_no_sense_is_refused(code, act):
    fight = greatswords.start([ayla(), bo(), orc(), rat()])
    fight.gm(remove=True, target="rat")
    fight.gm(damage=20, target="bo")
    lines = list(fight.lines)
    with refused(code):
        fight.gm(**act)
    assert fight.lines == lines


def test_a_seat_cannot_step_in():
    with refused("gm_only"):
        greatswords.start([ayla(), orc()]).send(Act("a player", end=True, by="seat"))


def test_after_the_end_there_are_only_notes_and_rewinds():
    fight = greatswords.start([ayla(), orc()])
    fight.gm(end=True)
    fight.gm(note="a truce")
    with refused("fight_over"):
        fight.gm(heal=1, target="orc")
    fight.gm(rewind=1)
    assert Played(fight).end == ("ongoing", None, 0)


@both
def test_a_rewind_erases_nothing_and_restores_everything(play):
    fight = play.start([ayla(items=["key"]), orc()])
    fight.gm(effect="maim", target="orc", rounds=2)
    hold_all(fight)
    then, opened_at = fight.state.copy(), len(fight.lines) - 1
    deeds = [{"target": "ayla", **what} for what in ({"effect": "disarm"}, {"effect": "snatch"})]
    fight.declare("orc", action="other", does=deeds)
    hold_all(fight)
    fight.gm(add=rat())
    fight.gm(place=[4, 4], target="orc")
    fight.gm(set={"speed": 5, "hp": 0}, target="ayla")
    lines = list(fight.lines)
    assert Rewound(2, opened_at, "C12", gone=("rat",)) in fight.gm(rewind=2)
    assert fight.lines[: len(lines)] == lines
    assert (fight.state.combatants, fight.state.squares) == (then.combatants, then.squares)
    assert fight.result() == then.result()


@both
@pytest.mark.parametrize("dice", [{"seed": 3}, {"dice": "committed", "secret": SECRET}])
def test_the_same_roll_made_again_shows_the_same_face_whatever_the_salts(play, dice):
    fight = affray.Fight.start(play.load([ayla(hp=999), orc(hp=999)]), **dice)

    def three_rounds(salt):
        events = []
        for _ in range(3):
            events += fight.declare("ayla", targets=["orc"], salt=salt)
            events += fight.declare("orc", targets=["ayla"])
            while fight.pending[0].kind == "choose":
                events += fight.default(fight.pending[0])
        return faces(events)

    first = three_rounds("one")
    for salt in ("two", "three"):
        fight.gm(rewind=1)
        assert three_rounds(salt) == first


@pytest.mark.parametrize("act", [{"rewind": 1}, {"end": True}])
def test_rewinding_or_ending_in_mid_round_reveals_its_key(act):
    fight = affray.Fight.start(greatswords.load([ayla(), orc()]), dice="committed")
    fight.declare("ayla", action="retreat")
    assert not any(isinstance(event, Revealed) for event in fight.declare("orc"))
    assert [event.round for event in fight.gm(**act) if isinstance(event, Revealed)] == [1]
