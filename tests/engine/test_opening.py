"""A first event that a scenario could not have made is no fight, whatever follows it."""

import hmac

import pytest
from msgspec.structs import replace

import affray
from affray.engine.dice.sources import face
from affray.events.codec import chain, event_of
from affray.events.commands import Lent, Parent
from tests.hiding.ambushes import cave, copy_for
from tests.rules.table import ayla, greatswords, orc, rat

START = affray.Fight.start(greatswords.load([ayla(), orc()]), seed=1).state.start
PARENT = Parent("0" * 64, 9, "a change")
LOADED = replace(PARENT, faces=(Lent(1, "ayla", "combat", "orc", "1d20", (21,)),))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules": {"criticals": True}}, "every option"),
        ({"ruleset": "Greatswords"}, "ruleset's name"),
        ({"roster": tuple(replace(sheet, stats={}) for sheet in START.roster)}, "stats"),
        ({"dice": ("seed", "committed")}, "go together"),
        ({"seed": None}, "seed is recorded"),
        ({"parent": PARENT}, "parent is recorded"),
        ({"parent": LOADED, "dice": ("borrowed", "seed")}, "cannot show"),
        ({"by": "seat"}, "started by the GM"),
        ({"hidden": ("foes",), "seed": None, "dice": ("entered",)}, "has a `blind`"),
    ],
)
def test_an_improper_start_is_unsound(change, cause):
    with pytest.raises(affray.UnsoundLog, match=f"line 1.*{cause}"):
        affray.replay(chain([replace(START, **change)]))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"effects": {"disarm": {}}}, "'disarm' has a meaning already"),
        ({"effects": {"stun": {}, "Stun ": {}}}, "'stun' is given twice"),
    ],
)
def test_an_effect_needs_a_name_of_its_own(rules, message):
    with pytest.raises(affray.BadInput, match=message):
        greatswords.load([ayla(), orc()], **rules)


@pytest.mark.parametrize(
    ("fallen", "cause"),
    [({}, "needs `max_hp`"), ({"max_hp": 8, "reserve": True}, "in reserve must be standing")],
)
def test_one_who_starts_down_is_checked(fallen, cause):
    with pytest.raises(affray.BadInput, match=cause):
        greatswords.load([ayla(), orc(), rat(hp=0, down=True, **fallen)])


@pytest.mark.parametrize("hit_dice", ["many", "-1", "1/0"])
def test_hit_dice_that_are_no_number_are_named(hit_dice):
    with pytest.raises(affray.BadInput, match=r"orc\.hit_dice"):
        greatswords.load([ayla(), orc(hit_dice=hit_dice)])


def test_a_number_that_would_favour_low_faces_is_drawn_again():
    sides = 2**31 + 1  # so large that half of all numbers are rejected

    def drawn(label):
        numbers = (hmac.digest(b"k", b"[%d,%d]" % (label, n), "sha256")[:4] for n in range(64))
        return next((n, x) for n, x in enumerate(map(int.from_bytes, numbers)) if x < sides)

    attempts = []
    for label in range(20):
        attempt, number = drawn(label)
        assert face(b"k", (label,), sides) == number + 1
        attempts.append(attempt)
    assert max(attempts) > 0


def _twice(copy):
    return replace(copy, copy=replace(copy.copy, outlines=copy.copy.outlines * 2))


def _cursed(copy):
    return replace(copy, roster=(replace(copy.roster[0], conditions={"curse": 1}),))


def _without_stats(copy):
    return replace(copy, roster=(replace(copy.roster[0], stats={}),))


@pytest.mark.parametrize(
    ("change", "cause"), [(_twice, "given twice"), (_cursed, "curse"), (_without_stats, "stats")]
)
def test_an_improper_start_of_a_copy_is_unsound(change, cause):
    first = event_of(copy_for(affray.Fight.start(cave(), seed=1).lines, "party")[0])
    assert affray.replay(chain([first])).combatants["ogre"].hidden
    with pytest.raises(affray.UnsoundLog, match=f"line 1.*{cause}"):
        affray.replay(chain([change(first)]))
