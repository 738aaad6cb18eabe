"""C6: declaring, and the actions."""

from affray.events.consequences import Lapsed
from tests.rules.table import (
    KNIFE,
    SPEAR,
    SWORD,
    Played,
    attack,
    ayla,
    bo,
    both,
    greatswords,
    hold,
    inflict,
    move,
    orc,
    rat,
    recover,
    refused,
    retreat,
    turn,
    waiting,
)


@both
def test_the_round_waits_for_everyone_in_any_order(play):
    fight = play.start([ayla(), bo(), orc()])
    fight.declare("orc", targets=["bo"])
    fight.declare("ayla")
    assert waiting(fight) == [("declare", "bo")]
    fight.declare("bo")
    assert waiting(fight) == [("roll", "orc")]


@both
def test_a_declaration_can_be_replaced_until_the_last_is_in(play):
    fight = play.start([ayla(0, 0), orc(9, 9)])
    fight.declare("ayla", action="move", to=[2, 0])
    fight.declare("ayla", action="move", to=[0, 2])
    fight.declare("orc")
    assert Played(fight).at["ayla"] == [0, 2]


@both
def test_it_cannot_be_replaced_after_that(play):
    fight = play.start([ayla(), orc()])
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    with refused("not_asked"):
        fight.declare("ayla")
    assert waiting(fight) == [("roll", "ayla")]


@both
def test_with_no_targets_the_default_is_to_hold(play):
    t = play([ayla(0, 0), orc(3, 0)], turn(ayla={"weapon": "sword"}))
    assert (t.at["ayla"], t.rollers, t.end) == ([0, 0], [], ("ongoing", None, 1))


@both
def test_an_attack_that_is_still_too_far_lapses(play):
    t = play([ayla(0, 0), orc(8, 0)], turn(ayla=attack("orc")))
    assert (t.at["ayla"], t.rollers) == ([6, 0], [])
    assert [(lapse.who, lapse.why) for lapse in t.events(Lapsed)] == [("ayla", "too_far")]


@both
def test_an_attack_on_a_target_that_is_gone_lapses(play):
    t = play([ayla(0, 0), bo(0, 9), orc(4, 0)], turn(ayla=retreat(), orc=attack("ayla")))
    assert t.rollers == []
    assert [(lapse.who, lapse.why) for lapse in t.events(Lapsed)] == [("orc", "target_gone")]


@both
def test_recover_takes_the_first_in_the_list_wherever_it_stands(play):
    roster = [ayla(0, 0, weapons=[SWORD, KNIFE]), orc(9, 9)]
    script = [
        turn(ayla=hold(weapon="knife"), orc=inflict("ayla", "disarm")),
        turn(orc=inflict("ayla", "disarm")),
        turn(ayla=move(-5, 0)),
        turn(ayla=recover()),
    ]
    assert play(roster, *script).weapon["ayla"] == "sword"
    assert play(roster, *script, turn(ayla=recover())).weapon["ayla"] == "knife"


@both
def test_recover_with_nothing_dropped_does_nothing(play):
    t = play([ayla(weapons=[SWORD, KNIFE]), orc()], turn(ayla=recover(weapon="knife")))
    assert t.weapon["ayla"] == "knife"


@both
def test_legality_ignores_anothers_hidden_switch(play):
    fight = play.start([ayla(0, 0), orc(2, 0, weapons=[SWORD, SPEAR]), rat(9, 9)])
    fight.declare("orc", weapon="spear")
    fight.declare("ayla", action="move", to=[-3, 0])
    assert waiting(fight) == [("declare", "rat")]


def test_its_own_weapon_counts_as_in_hand():
    fight = greatswords.start([ayla(weapons=[SWORD, SPEAR]), orc(weapons=[SPEAR, SWORD])])
    fight.declare("ayla", targets=["orc"], interpose=True, weapon="spear")
    with refused("needs_weapon"):
        fight.declare("orc", targets=["ayla"], interpose=True, weapon="sword")


def test_a_replaced_switch_does_not_count_as_in_hand():
    fight = greatswords.start([ayla(weapons=[SWORD, SPEAR]), orc()])
    fight.declare("ayla", weapon="spear")
    with refused("needs_weapon"):
        fight.declare("ayla", targets=["orc"], interpose=True)
