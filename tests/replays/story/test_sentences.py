import re
from typing import get_args

import pytest

import affray
from affray.events import consequences as did
from affray.events.codec import AnyEvent
from affray.events.commands import (
    Act,
    Attend,
    Concede,
    Declaration,
    Declare,
    Forfeit,
    Proceed,
    Salt,
)
from affray.events.consequences import Beleaguered, Ended, Healed, Judged, Moved, Rolled
from affray.events.orders import Orders
from affray.replays.folding import read_log
from affray.replays.story import ending
from tests.corpus.test_corpus import HERE as CORPUS
from tests.fights import played
from tests.scripts import duel

FIGHTS = [played(number) for number in range(40)]
AC_14 = (("ac", 14, "G1"),)


def test_every_kind_of_event_has_a_sentence():
    rare = [
        Proceed(by="gm"),
        Attend(by="seat", seat="ann"),
        Salt(by="default"),
        did.SaltsAsked(2, ("ann",)),
        did.Salted(("ann",), ""),
        Concede("party", by="gm"),
        Beleaguered("orc", "party", ("ayla", "bob"), "G9h"),
        did.Used("mira", "fire_ball", "used", (), "A2", 0, (1, 2)),
        did.DamageAdjusted("orc", "", "prevented", 4, 0, "ward", "A6"),
        did.Scarred("troll", 4, "regeneration", "A9"),
        did.Shaken("foes", "half_lost", 2, 4, "A8"),
        did.Compelled("orc", "fleeing", "C7"),
        did.SideChanged("orc", "foes", "party", "A11", "ayla"),
        did.ZoneChanged(1, "webs", ((1, 2), (1, 3)), 9, "A13"),
        did.TurnAsked(1, "orc", "move"),
        did.Remembered("orc", "rage", 2),
        did.ItemsChanged("ayla", "arrow", 2, 1, "C2"),
        did.Fact("roar", "orc", "{who} roars", "X1"),
        did.GroundChanged((1, 2), ".", "#", "M9"),
        did.OrdersChanged("orc", Orders(), "C12"),
    ]
    copy = [event for _, _, event in read_log(CORPUS / "greatswords-hidden-1.copy")]
    events = [*rare, *copy, *(event for fight in FIGHTS for event in fight.events)]
    assert {type(event) for event in events} == set(get_args(AnyEvent))
    for event in events:
        assert re.fullmatch(r"\w[^{}\n]+[.]", text := affray.sentence(event)), text
        assert "None" not in text
        assert "  " not in text


@pytest.mark.parametrize("why", get_args(did.Hindrance))
def test_every_hindrance_has_words(why):
    assert (
        why.replace("_", " ") + "."
        != affray.sentence(did.Lapsed("a", "attack", why, "C6", "b")).partition(": ")[2]
    )


@pytest.mark.parametrize("gait", get_args(did.Gait))
def test_every_gait_has_words(gait):
    assert " moves " not in affray.sentence(Moved("a", gait, (0, 0), (1, 0), 1, "C5", "b"))


def test_nothing_is_told_as_a_hit_or_a_miss():
    for fight in FIGHTS:
        for event in fight.events:
            assert not re.search(r"\b(hit|miss)", affray.sentence(event), re.IGNORECASE)


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (
            Rolled(
                "ayla", "combat", "orc", "1d20", (15,), "seed", (("sweep", -2, "G8"),), 13, "G3"
            ),
            "Ayla rolls 15 − 2 sweep = 13 against Orc.",
        ),
        (
            Rolled("ayla", "damage", "orc", "2d8", (3, 4), "seed", (), 7, "S5h"),
            "Ayla rolls 3 + 4 = 7 on 2d8 for damage to Orc.",
        ),
        (
            Judged("ayla", "orc", "sword", 17, AC_14, 14, 8, 3, "G3"),
            "Ayla rolls 17 against Orc's AC 14: successful, for 3 damage.",
        ),
        (
            Judged("ayla", "orc", "sword", 14, AC_14, 14, 8, 0, "G3"),
            "Ayla rolls 14 against Orc's AC 14: unsuccessful.",
        ),
        (
            Judged("ayla", "orc", "sword", 23, AC_14, 14, 8, 8, "G3", "", True, 5),
            "Ayla rolls 23 against Orc's AC 14: "
            "a critical, for 8 damage (capped, from 9) and 5 more.",
        ),
        (
            Moved("orc", "force", (1, 0), (2, 1), 1, "G13", "ayla"),
            "Orc is forced 5 ft north-east by Ayla, to [2, 1].",
        ),
        (
            Declare("ayla", Declaration(targets=("orc", "x"), defend=True, force=True), by="gm"),
            "Ayla sweeps Orc and x, defends, and tries to force a step.",
        ),
        (
            Act("Mo", "a potion", "ayla", heal=4, by="gm"),
            "Mo, as GM, heals Ayla by 4 (“a potion”).",
        ),
        (
            Declare("ayla", Declaration(targets=("orc",), maneuver="dazed"), by="gm"),
            "Ayla attacks Orc, and tries to inflict “dazed”.",
        ),
        (
            Declare("ayla", Declaration(targets=("orc",), on_critical="dazed"), by="gm"),
            "Ayla attacks Orc, and will inflict “dazed” on a critical.",
        ),
        (
            did.Damaged("orc", 5, 9, "orc", "ruled", "C11"),
            "Orc takes 5 damage from itself, leaving 9 hp.",
        ),
        (did.Damaged("orc", 5, 9, "", "lava", "X1"), "Orc takes 5 damage from lava, leaving 9 hp."),
        (Forfeit("orc", by="default"), "Orc opens no seal, and holds."),
        (
            Healed("orc", 99, 11, "", "gm", "C12"),
            "Orc gets 99 hp of healing from the GM, which stops at the maximum of 11.",
        ),
        (Healed("orc", 4, 4, "", "gm", "C12"), "Orc gets 4 hp of healing from the GM, and has 4."),
        (Ended(None, 1, "max_rounds", "C9"), "A draw after 1 round, which is the limit."),
    ],
)
def test_the_words(event, words):
    assert affray.sentence(event, affray.Fight.start(duel()).state) == words


def test_an_option_is_told_in_its_own_rulesets_words_or_else_by_name():
    goals = Declaration(targets=("orc",), goals=("close", "disarm", "maim", "dazed"))
    event = Declare("ayla", goals, by="gm")
    aims = "and aims to close in, disarm, maim and inflict “dazed”."
    assert affray.sentence(event) == f"ayla attacks orc, {aims}"
    state = affray.Fight.start(duel() | {"ruleset": "steps"}).state
    assert affray.sentence(event, state) == f"Ayla attacks Orc, {aims}"
    state = affray.Fight.start(duel()).state
    assert (
        affray.sentence(event, state) == "Ayla attacks Orc (goals: close, disarm, maim and dazed)."
    )


def test_without_a_state_ids_stand_for_names():
    assert affray.sentence(Declare("ayla", by="gm")) == "ayla holds."


def test_a_name_stays_text():
    state = affray.Fight.start(duel(orc={"name": "{other}\x1b[2J\n"})).state
    walk = Moved("ayla", "walk", (0, 0), (1, 0), 1, "C5", "orc")
    assert affray.sentence(walk, state) == r"Ayla walks 5 ft toward {other}\x1b[2J\n, to [1, 0]."


def test_what_is_no_event():
    with pytest.raises(affray.BadInput, match="not an event"):
        affray.sentence({"type": "rolled"})


def test_how_far_a_fight_has_come():
    fight = affray.Fight.start(duel(), dice="entered")
    assert ending(fight.state) == "No round has been fought yet."
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    assert ending(fight.state) == "The fight goes on, in the contest phase of round 1."
    fight.roll("ayla", 2)
    assert ending(fight.state) == "The fight goes on after 1 round."
    fight.gm(end=True, winner="foes")
    assert ending(fight.state) == "Victory for foes after 1 round, by the GM's word."
