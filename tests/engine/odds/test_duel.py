from fractions import Fraction

import pytest

import affray
from affray.engine.odds import duel_odds, flow, round_odds
from affray.engine.odds.budget import MOST_PLAYS, Budget
from tests.duels import NO_REACTIONS, duel, fighter

# One in two does a point, and one point fells.
COIN = {"hp": 1, "ac": 10, "damage": 1}


def test_a_round_in_which_nothing_happens_is_played_again():
    odds = affray.duel_odds(duel("greatswords", COIN, COIN, max_rounds=0))
    third = Fraction(1, 3)
    assert (odds.win, odds.draw, odds.rounds) == ({"red": third, "blue": third}, third, 4 * third)


def test_the_round_limit_is_a_draw():
    odds = affray.duel_odds(duel("greatswords", COIN, COIN, max_rounds=2))
    assert odds.win["red"] == Fraction(1, 4) + Fraction(1, 16)
    assert (odds.unfinished, odds.draw) == (Fraction(1, 16), Fraction(6, 16))
    assert (odds.rounds, odds.left_out) == (Fraction(5, 4), 0)


def test_the_limit_counts_rounds_already_played():
    fight = affray.Fight.start(duel("greatswords", COIN, COIN, max_rounds=2))
    fight.declare("a")
    fight.declare("b")
    assert affray.duel_odds(fight).unfinished == Fraction(1, 4)


def test_a_limit_that_is_out_of_sight_is_left_out_and_bounded():
    odds = affray.duel_odds(duel("greatswords", COIN, COIN, max_rounds=100))
    assert odds.win["red"] == Fraction(1, 3)
    assert Fraction(1, 4) ** 100 <= odds.left_out <= 1e-15


@pytest.mark.parametrize(("limit", "rounds"), [(0, None), (100, 100)])
def test_two_who_cannot_hurt_each_other(limit, rounds):
    odds = affray.duel_odds(duel("greatswords", {"ac": 20}, {"ac": 20}, max_rounds=limit))
    assert (odds.draw, odds.unfinished, odds.rounds, odds.left_out) == (1, 1, rounds, 0)


def test_a_stalemate_that_only_a_fumble_brings_about():
    # Each round a fells b on 11 to 20, or drops its only chance on a 1.
    scenario = duel("greatswords", {"ac": 30}, {"ac": 20, "hp": 1}, max_rounds=0)
    scenario["rules"] |= {"fumbles": True, "fumble_effect": "disarm"}
    scenario["combatants"][0]["weapons"][0]["bonus"] = 10
    odds = affray.duel_odds(scenario)
    assert (odds.win["red"], odds.unfinished, odds.rounds) == (
        Fraction(10, 11),
        Fraction(1, 11),
        None,
    )


def test_the_rounds_spent_walking_count():
    # They close 12 of the 25 squares each round, and strike in the second.
    scenario = duel("greatswords", COIN | {"at": [0, 0]}, COIN | {"at": [25, 0]}, max_rounds=0)
    assert affray.duel_odds(scenario).rounds == 1 + Fraction(4, 3)


def test_pushing_each_other_across_the_map_changes_nothing():
    scenario = duel("greatswords", {"hp": 5}, {"hp": 7, "cr": 1}, max_rounds=0)
    assert (
        affray.duel_odds(scenario, declare={"a": {"force": True}}).win
        == affray.duel_odds(scenario).win
    )


def test_flight_ends_a_duel():
    scenario = duel("steps", {"initiative": 1}, {}, reactions=NO_REACTIONS)
    odds = affray.duel_odds(scenario, declare={"a": {"action": "retreat"}})
    assert (odds.win, odds.rounds) == ({"red": 0, "blue": 1}, 1)


@pytest.mark.parametrize("limit", [0, 9])
def test_what_rounding_spills_is_left_out(monkeypatch, limit):
    scenario = duel("greatswords", {"hp": 9}, {"hp": 8, "ac": 13}, max_rounds=limit)
    exact = affray.duel_odds(scenario)
    monkeypatch.setattr(flow, "_MOST_BITS", 0)
    rounded = affray.duel_odds(scenario)
    assert exact.left_out == 0 < rounded.left_out < 1e-30
    assert 0 < exact.win["red"] - rounded.win["red"] <= rounded.left_out


def test_one_who_heals_each_round():
    # Healing lands first (G7), so a, with 2 hp at most, never falls to blows of 1.
    heals = {"a": {"action": "other", "does": [{"target": "a", "heal": 1}]}}
    odds = affray.duel_odds(duel("greatswords", {"hp": 2}, COIN, max_rounds=0), declare=heals)
    assert (odds.unfinished, odds.rounds) == (1, None)


@pytest.mark.parametrize(
    ("first", "second", "declare", "problem"),
    [
        ({"hp": 10**6}, {"hp": 10**6}, {}, "too many hit points"),
        ({"hp": 3000}, {"hp": 3000}, {}, "too many hit points"),
        ({"at": [0, 0]}, {"at": [10**6, 0]}, {}, "too many ways"),
        ({"damage": "100d10000"}, {}, {}, "too many ways"),
    ],
)
def test_what_is_beyond_it_points_to_simulate(first, second, declare, problem):
    scenario = duel("greatswords", first, second, criticals=True, max_rounds=0)
    with pytest.raises(affray.Unsolvable, match=f"{problem}.*`affray simulate`"):
        affray.duel_odds(scenario, declare=declare)


def test_a_short_duel_is_solved_whatever_the_hit_points():
    giant = COIN | {"hp": 10**9}
    odds = affray.duel_odds(duel("greatswords", giant, giant, max_rounds=3))
    assert (odds.unfinished, odds.rounds, odds.left_out) == (1, 3, 0)


def test_a_duel_that_only_its_round_limit_puts_out_of_reach_says_so():
    giant = {"hp": 200, "ac": 15, "cr": 5, "damage": 12}
    with pytest.raises(affray.Unsolvable, match=r"round 100, its limit.*max_rounds=0"):
        affray.duel_odds(duel("greatswords", giant, giant))


def test_a_duel_is_of_the_two_who_still_stand():
    scenario = duel("greatswords", COIN, COIN, max_rounds=0)
    scenario["combatants"].insert(0, fighter("c", "blue"))
    fight = affray.Fight.start(scenario)
    with pytest.raises(affray.Unsolvable, match="3 stand"):
        affray.duel_odds(fight)
    fight.gm(target="c", damage=20)
    assert affray.duel_odds(fight).win == {"red": Fraction(1, 3), "blue": Fraction(1, 3)}


def test_a_duel_that_needs_hit_points_is_refused_within_its_first_round():
    troll = {"hp": 30, "damage": ["1d6", "1d6", "1d10"], "abilities": ["regeneration"]}
    state = affray.Fight.start(duel("classic", troll, troll) | {"packs": ["basic"]}).state
    with pytest.raises(affray.Unsolvable):
        duel_odds(state, {}, budget=(budget := Budget(8_000)))
    assert budget.spent < 2_000


@pytest.mark.parametrize("question", ["round", "duel"])
def test_too_much_is_refused_after_little_work(question):
    budget = Budget()
    if question == "round":
        scenario, solve = duel("greatswords", {}, {"count": 3}), round_odds
        plan = affray.Declaration(targets=("b-1", "b-2", "b-3"), force=True)
    else:
        troll = {"hp": 60, "abilities": ["regeneration"]}
        scenario, solve = duel("classic", troll, troll) | {"packs": ["basic"]}, duel_odds
        plan = affray.Declaration(targets=("b",))
    with pytest.raises(affray.Unsolvable):
        solve(affray.Fight.start(scenario).state, {"a": plan}, budget=budget)
    assert budget.spent < MOST_PLAYS / 20
