"""C9: when the fight ends."""

import pytest

import affray
from tests.rules.table import (
    attack,
    ayla,
    bo,
    both,
    deed,
    greatswords,
    inflict,
    move,
    orc,
    rat,
    refused,
    retreat,
    rolls,
    scratch,
    spell,
    steps,
    turn,
    waiting,
    wolf,
)


@both
def test_the_last_side_standing_wins_and_the_round_counts(play):
    t = play([ayla(), orc(hp=1)], turn(), turn(**scratch(play, "ayla", "orc")))
    assert (t.end, waiting(t.fight)) == (("won", "party", 2), [])


@both
def test_two_sides_of_three_fight_on(play):
    assert play([ayla(), orc(hp=1), wolf()], turn(**scratch(play, "ayla", "orc"))).end == (
        "ongoing",
        None,
        1,
    )


@both
def test_with_nobody_standing_it_is_a_draw(play):
    t = play([ayla(), orc()], turn(ayla=spell(deed("orc", damage=20), deed("ayla", damage=20))))
    assert t.end == ("draw", None, 1)


@pytest.mark.parametrize(
    ("play", "end"), [(greatswords, ("draw", None, 1)), (steps, ("won", "foes", 1))]
)
def test_flights_are_together_in_greatswords_and_one_by_one_in_steps(play, end):
    assert play([ayla(0, 0), orc(5, 0)], turn(ayla=retreat(), orc=retreat())).end == end


@both
def test_nothing_happens_after_the_deciding_flight(play):
    t = play(
        [ayla(0, 0), orc(5, 0, hp=3, max_hp=9), rat(9, 0)],
        turn(ayla=retreat(), orc=spell(deed("orc", heal=2)), rat=move(12, 0)),
    )
    assert (t.end, t.hp["orc"], t.at["rat"]) == (("won", "foes", 1), 3, [9, 0])


def test_effects_land_but_aftermath_does_not_follow_the_deciding_blow():
    t = greatswords(
        [ayla(), bo(), orc(hp=1)],
        turn(ayla=attack("orc", dice=[11]), bo=retreat(), orc=inflict("ayla", "blind")),
    )
    assert (t.at["bo"], t.conditions["ayla"]) == ([0, 0], ["blind"])


def test_the_deciding_attack_still_has_its_goals():
    t = steps(
        [ayla(), orc(hp=1)], turn(ayla=attack("orc", goals=["disarm"], dice=[17]), orc=rolls(10))
    )
    assert (t.end, t.weapon["orc"]) == (("won", "party", 1), "unarmed")


def test_a_reaction_can_end_it():
    t = steps(
        [ayla(hp=2), orc(), rat(hp=3, max_hp=9)],
        turn(ayla=attack("orc", dice=[1]), orc=rolls(17, 2), rat=spell(deed("rat", heal=2))),
    )
    assert (t.end, t.hp["rat"]) == (("won", "foes", 1), 3)


@both
def test_conditions_age_in_the_last_round(play):
    t = play(
        [ayla(), orc()],
        turn(orc=inflict("ayla", "blind", "cursed")),
        turn(ayla=spell(deed("orc", damage=20))),
        effects={"cursed": {"rounds": 2}},
    )
    assert t.conditions["ayla"] == ["cursed"]


@both
@pytest.mark.parametrize(
    ("rules", "rounds", "outcome"),
    [
        ({"max_rounds": 2}, 1, "ongoing"),
        ({"max_rounds": 2}, 2, "draw"),
        ({}, 99, "ongoing"),
        ({}, 100, "draw"),
        ({"max_rounds": 0}, 101, "ongoing"),
    ],
)
def test_it_is_a_draw_after_max_rounds(play, rules, rounds, outcome):
    assert play([ayla(), orc()], *[turn()] * rounds, **rules).end == (outcome, None, rounds)


@both
def test_a_win_in_the_last_round_is_a_win(play):
    assert play([ayla(), orc(hp=1)], turn(**scratch(play, "ayla", "orc")), max_rounds=1).end == (
        "won",
        "party",
        1,
    )


def statuses(fight):
    assert affray.audit(fight.lines).sound
    assert affray.Fight.resume(fight.lines).pending == fight.pending
    return {who: one.status for who, one in fight.state.combatants.items()}


def paused(kind, *others):
    """Round 1 of `steps`, waiting for that kind of answer from the party or the foes."""
    scenario = steps.load([ayla(initiative=5), orc(), *others])
    fight = affray.Fight.start(scenario, dice="entered", sealed=kind in ("seal", "open"))
    everyone = list(fight.state.combatants)
    if kind == "open":
        for who in everyone:
            fight.seal(who, salt=who)
    elif kind in ("rule", "roll", "choose"):
        plan = {"action": "other", "note": "a spell"} if kind == "rule" else attack("orc")
        for who in everyone:
            fight.declare(who, by="seat", **(plan if who == "ayla" else {}))
    if kind == "choose":  # a miss by 19 gives the orc a reaction
        fight.roll("ayla", 1)
        fight.roll("orc", 20)
    assert fight.pending[0].kind == kind
    return fight


PAUSES = pytest.mark.parametrize("kind", ["declare", "seal", "open", "rule", "roll", "choose"])


@PAUSES
def test_a_side_can_concede_at_any_pause_and_the_round_counts_from_contest(kind):
    fight = paused(kind, rat())
    fight.concede("foes", by="seat")
    assert statuses(fight) == {"ayla": "standing", "orc": "fled", "rat": "fled"}
    rounds = 0 if kind in ("declare", "seal", "open") else 1
    assert (fight.state.winner, fight.state.rounds, waiting(fight)) == ("party", rounds, [])


@PAUSES
def test_when_a_third_side_concedes_the_others_are_asked_what_they_were(kind):
    fight = paused(kind, wolf())
    asked = [one for one in waiting(fight) if one[1] != "wolf"]
    fight.concede("wild")
    assert (statuses(fight)["wolf"], waiting(fight)) == ("fled", asked)


@pytest.mark.parametrize("kind", ["rule", "roll", "choose"])
def test_when_the_awaited_side_concedes_the_others_play_on(kind):
    fight = paused(kind, wolf())
    awaited, other = ("foes", "ayla") if kind == "choose" else ("party", "orc")
    fight.concede(awaited)
    assert statuses(fight)[other] == "standing"
    assert (fight.state.round, waiting(fight)) == (2, [("declare", other), ("declare", "wolf")])


def test_a_concession_closes_the_seals_if_only_that_side_owed_one():
    fight = paused("seal", wolf())
    fight.seal("ayla", salt="a")
    fight.seal("orc", salt="o")
    fight.concede("wild")
    assert statuses(fight)["wolf"] == "fled"
    assert waiting(fight) == [("open", "ayla"), ("open", "orc")]


@both
def test_the_fallen_of_a_side_that_concedes_stay_down(play):
    fight = play.start([ayla(), orc(), rat()])
    fight.gm(damage=20, target="rat")
    fight.concede("foes")
    assert statuses(fight) == {"ayla": "standing", "orc": "fled", "rat": "down"}


@both
def test_only_a_side_that_stands_can_concede_and_never_by_default(play):
    fight = play.start([ayla(), orc(), wolf()])
    fight.concede("wild")
    lines = fight.lines[:]
    for side in "wild", "nobody":
        with refused("unknown_option"):
            fight.concede(side)
    with pytest.raises(affray.Refused):
        fight.concede("foes", by="default")
    assert fight.lines == lines
    fight.concede("foes")
    with refused("fight_over"):
        fight.concede("party")
