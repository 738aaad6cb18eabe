"""C10: each refusal's code, and that it changes nothing."""

import pytest

from affray.events.commands import Act, Declaration, Declare, Deed
from tests.rules.table import (
    SPEAR,
    attack,
    ayla,
    bo,
    both,
    deed,
    greatswords,
    hold,
    inflict,
    move,
    orc,
    rat,
    recover,
    refused,
    retreat,
    spell,
    steps,
    turn,
    waiting,
)


def check(fight, code, actor, **fields):
    before = list(fight.events), fight.result(), waiting(fight)
    with refused(code):
        fight.declare(actor, **fields)
    assert (list(fight.events), fight.result(), waiting(fight)) == before


@both
@pytest.mark.parametrize(
    ("code", "actor", "fields"),
    [
        ("unknown_combatant", "nobody", hold()),
        ("unknown_combatant", "ayla", attack("nobody")),
        ("unknown_combatant", "ayla", spell(deed("nobody", damage=1))),
        ("bad_target", "ayla", attack("ayla")),
        ("bad_target", "ayla", attack("bo")),
        ("bad_target", "ayla", attack()),
        ("needs_weapon", "ayla", hold(weapon="axe")),
        ("in_melee", "ayla", move(-3, 0)),
        ("conflicting_options", "ayla", hold(targets=["orc"])),
        ("conflicting_options", "ayla", hold(modifier=2)),
        ("conflicting_options", "ayla", attack("orc", to=[3, 3])),
        ("conflicting_options", "ayla", hold(does=[deed("orc", damage=1)])),
        ("conflicting_options", "ayla", attack("orc", does=[deed("orc", damage=1)])),
        ("unknown_option", "ayla", inflict("orc", "petrify")),
    ],
)
def test_refusals_of_both_rulesets(play, code, actor, fields):
    check(play.start([ayla(), bo(), orc()]), code, actor, **fields)


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("bad_target", attack("orc", "orc")),
        *(
            ("conflicting_options", hold(**{option: True}))
            for option in ("beleaguer", "interpose", "disengage", "force")
        ),
        ("conflicting_options", retreat(maneuver="grapple")),
        ("conflicting_options", recover(on_critical="blind")),
        ("conflicting_options", hold(direction="n")),
        ("conflicting_options", attack("orc", direction="n")),
        ("unknown_option", retreat(direction="up")),
        ("unknown_option", attack("orc", maneuver="blind")),
        ("unknown_option", attack("orc", on_critical="petrify")),
        ("unknown_option", attack("orc", style="heavy")),
        ("unknown_option", attack("orc", goals=["disarm"])),
        ("unknown_option", hold(defense="dodge")),
    ],
)
def test_refusals_of_greatswords(code, fields):
    check(greatswords.start([ayla(weapons=[SPEAR]), orc()], criticals=True), code, "ayla", **fields)


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("too_many_targets", attack("orc", "rat")),
        ("conflicting_options", hold(style="heavy")),
        ("conflicting_options", retreat(goals=["disarm"])),
        ("unknown_option", attack("orc", style="wild")),
        ("unknown_option", attack("orc", goals=["blind"])),
        ("unknown_option", attack("orc", goals=["maim", "maim"])),
        ("unknown_option", hold(defense="block")),
        *(
            ("unknown_option", attack("orc", **{option: True}))
            for option in ("defend", "beleaguer", "interpose", "disengage", "force")
        ),
        ("unknown_option", attack("orc", maneuver="grapple")),
        ("unknown_option", attack("orc", on_critical="blind")),
        ("unknown_option", retreat(direction="n")),
    ],
)
def test_refusals_of_steps(code, fields):
    check(steps.start([ayla(weapons=[SPEAR]), orc(), rat()]), code, "ayla", **fields)


@both
def test_a_move_needs_a_square(play):
    check(play.start([ayla(0, 0), orc(9, 9)]), "bad_target", "ayla", action="move")


@both
@pytest.mark.parametrize(
    "gone", [turn(ayla=spell(deed("orc", damage=20))), turn(orc=retreat())], ids=["down", "fled"]
)
def test_one_not_standing_neither_acts_nor_is_a_target(play, gone):
    fight = play([ayla(0, 0), orc(5, 0), rat(9, 9)], gone).fight
    check(fight, "cannot_act", "orc")
    check(fight, "bad_target", "ayla", targets=["orc"])


@both
def test_one_who_loses_the_round_cannot_act(play):
    check(play([ayla(), orc()], turn(ayla=inflict("orc", "stun"))).fight, "cannot_act", "orc")


@pytest.mark.parametrize(
    ("play", "fields"),
    [
        (greatswords, move(9, 0)),
        (greatswords, retreat()),
        (greatswords, attack("ayla", disengage=True)),
        (steps, move(9, 0)),
        (steps, retreat()),
    ],
)
def test_the_immobile_stay(play, fields):
    check(
        play([ayla(0, 0), orc(5, 0)], turn(ayla=inflict("orc", "grapple"))).fight,
        "immobile",
        "orc",
        **fields,
    )


@both
@pytest.mark.parametrize(
    "command",
    [
        Declare(
            "ayla",
            Declaration(action="other", note="zap", does=(Deed("orc", damage=1),)),
            by="seat",
        ),
        Declare("ayla", Declaration(targets=("orc",), modifier=2), by="seat"),
        Act("ayla", target="orc", damage=1, by="seat"),
    ],
    ids=["does", "modifier", "act"],
)
def test_a_seat_cannot_speak_for_the_gm(play, command):
    with refused("gm_only"):
        play.start([ayla(), orc()]).send(command)


@both
def test_a_refusal_leaves_the_earlier_declaration(play):
    fight = play.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    check(fight, "bad_target", "ayla", targets=["ayla"])
    fight.declare("orc")
    assert waiting(fight) == [("roll", "ayla")]
