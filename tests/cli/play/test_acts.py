import pytest

import affray
from affray.cli.play.acts import READERS
from affray.engine.commands.gm import KINDS
from tests.cli.play.table import LOG, declared, duel, greatswords, logged, play

BITE = {"name": "bite", "damage": "d6", "reach": 10, "natural": True}


def test_every_act_has_a_reader():
    assert set(READERS) == set(KINDS)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("damage goblin 1 3", {"target": "goblin-1", "damage": 3}),
        ("Heal 4 to AYLA", {"target": "ayla", "heal": 4}),
        ("set ayla AC=16, max hp 50", {"target": "ayla", "set": {"ac": 16, "max_hp": 50}}),
        ("place grey wolf at (3, -4)", {"target": "w", "place": [3, -4]}),
        ("effect w stun for 2 rounds", {"target": "w", "effect": "stun", "rounds": 2}),
        ("effect disarm on ayla", {"target": "ayla", "effect": "disarm"}),
        ("remove goblin-2", {"target": "goblin-2", "remove": True}),
        ('note "Ayla: trips"', {"target": "ayla", "note": "trips"}),
        ("end Party", {"end": True, "winner": "party"}),
        ("end draw", {"end": True}),
        ("rewind to round 1", {"rewind": 1}),
    ],
)
def test_an_act_in_words_has_its_author_and_reason(typed, meant):
    play(greatswords(), f"gm {typed} because (it's) so, I say", options="--author Dana")
    assert logged("gm") == [{"by": "gm", "author": "Dana", "reason": "(it's) so, I say"} | meant]


def test_an_act_from_menus():
    play(duel(), "author Lee", "gm", "2", "9", "orc", "lots", "3", "gm fiat")
    act = {"by": "gm", "author": "Lee", "reason": "gm fiat", "target": "orc", "heal": 3}
    assert logged("gm") == [act]


def test_lifting_an_effect():
    lines = ["gm effect ayla blind", "", "gm effect ayla maim", "", "gm lift blind from ayla", ""]
    play(duel(), *lines, "gm lift", "1", "1", "")
    assert [event["effect"] for event in logged("condition_lost")] == ["blind", "maim"]


def test_a_note_is_kept_as_typed():
    play(duel(), "gm note Thunder: loud, because it is near!")
    assert logged("gm")[0]["note"] == "Thunder: loud, because it is near!"


@pytest.mark.parametrize(
    "lines",
    [
        ["gm add wolf side Raiders hp 7 ac 13 weapon bite d6 reach 10 natural at 3 4", ""],
        ["gm add", "wolf", "raiders", "7", "ac 13 weapon bite d6 reach 10 natural at 3 4", ""],
    ],
)
def test_adding_a_combatant(lines):
    play(greatswords(), *lines)
    sheet = logged("gm")[0]["add"]
    assert (sheet["side"], sheet["hp"], sheet["weapons"]) == ("raiders", 7, [BITE])
    wolf = affray.replay(LOG).combatants["wolf"]
    assert (wolf.stats["ac"], wolf.at) == (13, (3, 4))


def test_one_added_like_another_is_unhurt_and_played_by_its_sides_bot():
    lines = ["gm damage orc 5", "", "gm add orc-2 like orc", "", "hold"]
    play(duel(dodge=4), *lines, options="--bot raiders")
    twin = affray.replay(LOG).combatants["orc-2"]
    assert (twin.hp, twin.stats["dodge"], twin.weapon.name) == (30, 4, "sword")
    assert [one["by"] for one in logged("declare") if one["actor"] == "orc-2"] == ["bot"]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("gm rewind 5", "rewind to a round from 1 to 1"),
        ("gm heal ayla 0", "out of range"),
        ("gm heal ayla 3 a potion", "put `because` before a reason"),
        ("gm smite orc", "there is no GM act 'smite'"),
        ("gm add orc like orc", "there is a combatant 'orc' already"),
        ("gm add x side y hp 3 reach 10", "follows a weapon"),
    ],
)
def test_a_refused_act_asks_for_no_reason(typed, why):
    assert why in play(duel(), typed, "hold")
    assert (logged("gm"), declared()) == ([], [{"action": "hold"}])


def test_the_gm_steps_in_at_every_kind_of_prompt():
    note = "gm note here"
    lines = [note, "move", note, "other waves", "ayla force", note, "", note, "20", "1", note, ""]
    play(duel("greatswords"), *lines, options="--dice entered")
    assert len(logged("gm")) == 5
    assert affray.replay(LOG).round == 2


def test_an_empty_answer_calls_an_act_off():
    play(duel(), "gm damage", "", "hold")
    assert (logged("gm"), declared()) == ([], [{"action": "hold"}])


def test_a_rewind_after_the_end_waits_before_bots_play_on():
    shown = play(duel(), "gm rewind 1 because again", "gm end draw", "", options="--bot all")
    assert "Enter lets the bots play" in shown
    assert [event["why"] for event in logged("ended")] == ["last_standing", "gm"]


def test_a_side_concedes_at_any_prompt():
    printed = play(duel(), "concede nobody", "concede Raiders", "")
    assert logged("concede") == [{"side": "raiders", "by": "gm"}]
    assert "The side raiders concedes." in printed
    assert affray.replay(LOG).winner == "party"
