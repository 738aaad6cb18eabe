from fractions import Fraction

import pytest

import affray
from affray import BadInput, Declaration, Refused
from tests.duels import duel, fighter
from tests.scripts import play_script

PAIR = duel("greatswords", {"cr": 3, "ac": 14}, {"ac": 14, "hp": 4})
SCRIPT = PAIR | {
    "rounds": [
        {"declare": {"a": {"targets": "b"}}, "dice": {"a": [14]}},
        {
            "gm": [{"target": "a", "effect": "maim"}],
            "declare": {"A": {"targets": "B"}, "b": {"action": "retreat"}},
            "dice": {"a": [2]},
        },
    ]
}


def falls(odds):
    return odds.combatants["b"].effects["down"]


def test_by_default_the_first_two_attack_each_other():
    odds = affray.round_odds(PAIR)
    assert odds.declarations == {"a": Declaration(targets=("b",)), "b": Declaration(targets=("a",))}
    ones = dict.fromkeys(range(1, 6), Fraction(1, 20))
    assert odds.combatants["b"].damage == {0: Fraction(11, 20), **ones, 6: Fraction(4, 20)}
    assert falls(odds) == Fraction(6, 20)


@pytest.mark.parametrize(
    ("given", "actor"),
    [({"declare": {"b": {}}}, "a"), ({"against": "a"}, "b"), ({"actor": "B"}, "b")],
)
def test_who_acts(given, actor):
    assert next(iter(affray.round_odds(PAIR, **given).declarations)) == actor


def test_a_later_round_of_a_script_or_its_log(tmp_path):
    fight = play_script(affray.load_scenario(SCRIPT))
    fight.save(tmp_path / "log")
    (tmp_path / "wide").write_text((tmp_path / "log").read_text(), encoding="utf-16")
    for source in SCRIPT, fight, tmp_path / "log", tmp_path / "wide":
        # With 1 hp left: d20 + 3 CR - 2 maimed + 2 on a runner must pass 14.
        assert falls(affray.round_odds(source, round=2)) == Fraction(9, 20)
        assert falls(affray.round_odds(source, round=3)) == Fraction(9, 20)
        with pytest.raises(BadInput, match="round 4"):
            affray.round_odds(source, round=4)


def test_a_rewound_round_is_taken_in_its_last_playing():
    fight = play_script(affray.load_scenario(SCRIPT))
    fight.gm(rewind=1)
    assert falls(affray.round_odds(fight, round=1)) == Fraction(6, 20)
    with pytest.raises(BadInput, match="no round 2"):
        affray.round_odds(fight, round=2)


@pytest.mark.parametrize("options", [{}, {"dice": "committed", "sealed": True}])
def test_a_live_fight_is_untouched_and_keeps_its_secrets(options):
    fight = affray.Fight.start(PAIR, **options)
    (fight.seal if options else fight.declare)("b", salt="pepper", action="retreat")
    before = fight.state.copy()
    assert affray.round_odds(fight) == affray.round_odds(PAIR)
    assert fight.state == before


def test_a_fight_must_be_at_the_start_of_a_round():
    fight = affray.Fight.start(PAIR, dice="entered")
    fight.declare("a", targets=["b"])
    fight.declare("b")
    with pytest.raises(BadInput, match="middle of a round"):
        affray.round_odds(fight)
    fight.roll("a", 20)
    with pytest.raises(BadInput, match="is over"):
        affray.duel_odds(fight)


def test_declarations_bring_in_others():
    scenario = PAIR | {"combatants": [*PAIR["combatants"], fighter("c", "red")]}
    both = {"a": {"beleaguer": True}, "c": {"beleaguer": True}}
    odds = affray.round_odds(scenario, declare=both)
    assert odds.combatants["b"].damage[0] == Fraction(10, 20) * Fraction(13, 20)


def test_options_are_ranked_by_hit_points_dealt_less_taken():
    scenario = duel("greatswords", {"cr": 3, "ac": 10}, {"ac": 22, "cr": 5})
    best, *rest, last = affray.rank_options(scenario, "a")
    assert best.declaration == Declaration(targets=("b",), defend=True)
    # Only a 20 does a point, and only without defending. Defending spares three sixes in twenty.
    assert (best.dealt, best.taken) == (0, Fraction(15 + 7 * 6, 20))
    assert (rest[0].dealt, rest[0].taken) == (Fraction(1, 20), Fraction(15 + 10 * 6, 20))
    assert last.declaration == Declaration("retreat")
    assert not any(option.declaration.beleaguer for option in rest)  # alone, it changes nothing


def test_each_width_of_sweep_is_ranked_until_it_can_do_nothing():
    crowd = fighter("mob", "blue", hp=3, ac=10, count=12)
    scenario = PAIR | {"combatants": [fighter("a", "red", damage=24), crowd]}
    options = affray.rank_options(scenario, "a", declare={"mob-1": {"action": "hold"}})
    sweeps = {len(one.declaration.targets): one for one in options if one.declaration.targets[1:]}
    # Against each of n, 12 - 2n faces wound: one for 1, one for 2, and the rest for all 3.
    assert {n: one.dealt for n, one in sweeps.items()} == {
        n: n * Fraction(3 * (11 - 2 * n), 20) for n in (2, 3, 4, 5)
    }
    assert sweeps[3].declaration.targets == ("mob-1", "mob-2", "mob-3")


def test_an_option_with_too_many_dice_is_named_and_comes_last():
    scenario = duel("greatswords", {"damage": "100d10000"}, {}, criticals=True)
    options = affray.rank_options(scenario)
    assert (bool(options[0].odds), options[-1].odds) == (True, None)


def test_options_against_an_answer_with_too_many_dice():
    scenario = duel("greatswords", {}, {"damage": "100d10000"}, criticals=True)
    with pytest.raises(affray.Unsolvable, match="every option"):
        affray.rank_options(scenario)


def test_flight_is_not_the_best_option():
    options = affray.rank_options(duel("steps", {"initiative": 1}, {"attack": 9}))
    assert (options[-1].declaration.action, options[-1].taken) == ("retreat", 0)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"actor": "z"}, Refused, "no combatant 'z'"),
        ({"actor": "a", "against": "a"}, Refused, "no enemy"),
        ({"declare": {"a": {"interpose": True}}}, Refused, "reach"),
        ({"declare": {"a": {"defned": True}}}, BadInput, "declare.a: .*did you mean 'defend'"),
        ({"declare": {"a": {}, "A": {}}}, BadInput, "twice"),
        ({"declare": {"a": 3}}, BadInput, "declare.a"),
        ({"round": 0}, BadInput, "round"),
    ],
)
def test_bad_questions(given, error, message):
    with pytest.raises(error, match=message):
        affray.round_odds(PAIR, **given)
