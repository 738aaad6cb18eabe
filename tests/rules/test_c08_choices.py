"""C8: the fight waits for a choice, and each has a default."""

from tests.rules.table import (
    Played,
    attack,
    ayla,
    combatant,
    greatswords,
    orc,
    refused,
    retreat,
    rolls,
    steps,
    turn,
    waiting,
)


def chase():
    fight = greatswords.start([ayla(), orc()])
    fight.declare("ayla", action="retreat")
    fight.declare("orc")
    return fight


def test_the_fight_waits_for_a_choice():
    fight = chase()
    [request] = fight.pending
    assert (request.kind, request.actor, request.default) == ("choose", "orc", "follow")
    assert set(request.options) == {"follow", "stay"}
    assert fight.result()["rounds"] == 0
    fight.choose("orc", "stay")
    assert (fight.result()["rounds"], Played(fight).at["orc"]) == (1, [1, 0])


def test_only_the_one_asked_may_answer():
    fight = chase()
    with refused("not_asked"):
        fight.choose("ayla", "stay")
    assert waiting(fight) == [("choose", "orc")]


def test_an_answer_must_be_on_offer():
    with refused("unknown_option"):
        chase().choose("orc", "none")


def test_a_silent_script_takes_the_default():
    assert greatswords([ayla(), orc()], turn(ayla=retreat())).at["orc"] == [-5, 0]


def test_a_reaction_with_nothing_on_offer_is_not_asked():
    t = steps([ayla(), orc()], turn(ayla=attack("orc", dice=[4]), orc=rolls(10)))
    assert t.choices == []


def test_a_push_with_nowhere_to_go_is_not_asked():
    ring = [
        combatant(f"wall{x}{y}", "party", x, y)
        for x in range(3)
        for y in range(3)
        if (x, y) != (1, 1)
    ]
    t = greatswords(
        [ayla(0, 0), orc(1, 1), *ring], turn(ayla=attack("orc", force=True, dice=[9]), orc=rolls(2))
    )
    assert (t.choices, t.at["orc"]) == ([], [1, 1])
