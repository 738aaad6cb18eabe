"""Correcting an entered face."""

import pytest

import affray
from affray.hosting import GM
from tests.hosting.tables import SALT, attack, duel, logged, play_round, refused


def roll(host, fight, *faces):
    for face in faces:
        (request,) = host.view(fight, GM).pending
        host.send(fight, GM, {"type": "roll", "actor": request.actor, "faces": [face]})


def line_of(host, fight, face):
    told = host.view(fight, GM).events
    return [one.line for one in told if one.event.type == "rolled" and face in one.event.faces][-1]


def correct(host, fight, wrong, right, who=GM, **more):
    command = {"type": "correct", "line": line_of(host, fight, wrong), "faces": [right], **more}
    return host.send(fight, who, command)


def wounds(host, fight):
    assert affray.audit(host.export(fight, GM)).sound
    return {id: 500 - who.hp for id, who in host.view(fight, GM).combatants.items()}


@pytest.fixture
def fight(host):
    """A blow does what its face is over 10, up to 6."""
    return host.create(duel(), dice="entered").fight


def test_the_other_faces_and_later_rounds_are_played_again(host, fight):
    play_round(host, fight)
    roll(host, fight, 2, 13)
    host.send(fight, GM, {"type": "gm", "note": "It rains."})
    host.send(fight, GM, {"type": "gm", "target": "ayla", "damage": 100})
    play_round(host, fight)
    roll(host, fight, 11, 15)
    assert wounds(host, fight) == {"ayla": 108, "orc": 1}
    assert correct(host, fight, 2, 12).round == 3
    assert wounds(host, fight) == {"ayla": 108, "orc": 3}
    acts = [(act.rewind, act.note, act.damage) for act in logged(host, fight, "gm")]
    assert acts[2:] == [(1, None, None), (None, None, 100)]
    assert {declare.by for declare in logged(host, fight, "declare")} == {"seat"}
    correct(host, fight, 12, 14)
    assert wounds(host, fight) == {"ayla": 108, "orc": 5}


def test_a_new_roll_is_asked_for_and_the_old_faces_wait_even_for_another_host(host, other):
    fight = host.create(duel(ruleset="classic"), dice="entered").fight
    play_round(host, fight)
    roll(host, fight, 6, 1, 3, 18, 4)  # initiative; Ayla misses; the orc hits for 4
    correct(host, fight, 3, 13)
    (asked,) = host.view(fight, GM).pending
    assert (asked.actor, asked.purpose) == ("ayla", "damage")
    roll(other, fight, 5)
    assert wounds(host, fight) == {"ayla": 4, "orc": 5}
    assert host.view(fight, GM).round == 2


@pytest.mark.parametrize(("wrong", "right"), [(13, 14), (6, 5)])
def test_a_second_correction_keeps_what_waits_from_the_first(host, other, wrong, right):
    fight = host.create(duel(ruleset="classic"), dice="entered").fight
    play_round(host, fight)
    roll(host, fight, 6, 1, 3, 18, 4)
    host.send(fight, GM, {"type": "gm", "target": "ayla", "damage": 100})
    play_round(host, fight)
    roll(host, fight, 4, 1, 2, 17, 4)
    correct(host, fight, 3, 13)
    correct(other, fight, wrong, right)
    roll(host, fight, 5)
    assert wounds(host, fight) == {"ayla": 108, "orc": 5}
    assert host.view(fight, GM).round == 3


def test_a_face_that_is_no_longer_needed_is_dropped_and_what_the_gm_did_then_is_not(host):
    fight = host.create(duel(ruleset="classic"), dice="entered").fight
    play_round(host, fight)
    roll(host, fight, 6, 1, 13)
    host.send(fight, GM, {"type": "gm", "target": "orc", "damage": 100})
    roll(host, fight, 5, 18, 4)
    correct(host, fight, 13, 3)
    assert wounds(host, fight) == {"ayla": 4, "orc": 100}
    play_round(host, fight)
    roll(host, fight, 6, 1, 13)
    assert host.view(fight, GM).pending[0].purpose == "damage"


def test_a_later_rewind_forgets_what_was_waiting(host):
    fight = host.create(duel(ruleset="classic"), dice="entered").fight
    play_round(host, fight)
    roll(host, fight, 6, 1, 3, 18, 4)
    correct(host, fight, 3, 13)
    host.send(fight, GM, {"type": "gm", "rewind": 1})
    play_round(host, fight)
    roll(host, fight, 6, 1, 2)
    assert [(one.actor, one.purpose) for one in host.view(fight, GM).pending] == [("orc", "attack")]


def test_seals_open_again_and_the_next_rounds_declarations_are_made_anew(host):
    fight = host.create(duel(), dice="entered", sealed=True, bots={"raiders": "sensible"}).fight

    def seal():
        made = host.check(fight, "party", attack("ayla", salt=SALT)).seal
        host.send(fight, "party", {"type": "seal", "actor": "ayla", "seal": made})
        host.send(fight, "party", attack("ayla", salt=SALT))

    seal()
    roll(host, fight, 2, 13)
    correct(host, fight, 2, 12)
    assert wounds(host, fight) == {"ayla": 3, "orc": 2}
    seal()
    roll(host, fight, 11, 11)
    assert wounds(host, fight) == {"ayla": 4, "orc": 3}


def test_a_blow_that_ended_the_fight_and_the_gms_own_dice_can_be_corrected(host, fight):
    host.send(fight, GM, {"type": "gm", "target": "orc", "damage": "1d1000", "faces": [900]})
    assert host.view(fight, GM).outcome == "won"
    correct(host, fight, 900, 90, id="once")
    assert (host.view(fight, GM).outcome, wounds(host, fight)["orc"]) == ("ongoing", 90)
    correct(host, fight, 900, 90, id="once")
    assert len(logged(host, fight, "rewound")) == 1


def test_what_cannot_be_corrected_changes_nothing(host, fight):
    play_round(host, fight)
    roll(host, fight, 2, 13)
    before = host.export(fight, GM)
    with refused("gm_only"):
        correct(host, fight, 2, 12, "party")
    with refused("bad_faces"):
        correct(host, fight, 2, 21)
    for line in 1, 2**53:
        with refused("bad_act"):
            host.send(fight, GM, {"type": "correct", "line": line, "faces": [1]})
    assert host.export(fight, GM) == before
    host.send(fight, GM, {"type": "gm", "rewind": 1})
    with refused("bad_act"):
        correct(host, fight, 2, 12)


def test_the_reason_that_players_read_cites_no_line_of_the_whole_log(host):
    fight = host.create(duel(), dice="entered", hidden=["raiders"]).fight
    play_round(host, fight)
    roll(host, fight, 2, 13)
    correct(host, fight, 2, 12)
    assert [one.sentence for one in host.view(fight, "party").events if one.event.type == "gm"] == [
        "The GM rewinds to the start of round 1 (“to correct a roll that was entered”)."
    ]
