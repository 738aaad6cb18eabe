"""Dice that keep, explode or count: how they are read and thrown, and their odds by icepool."""

from collections import Counter
from fractions import Fraction
from itertools import count

import pytest
from click.testing import CliRunner
from icepool import d

import affray
from affray.cli import main
from affray.engine.dice.notation import average, parse_dice, shown, sides_of, working, worth
from affray.engine.dice.sources import faces_of, seed_key
from affray.engine.odds.budget import Budget
from affray.engine.odds.throws import Wanted
from affray.events.consequences import Rolled
from affray.events.errors import BadInput
from affray.events.sheets import Weapon
from tests.duels import duel

BY_ICEPOOL = {
    "2d20kh1": d(20).highest(2, 1),
    "4d6kl3": d(6).lowest(4, 3),
    "4d4kh2x10": d(4).highest(4, 2) * 10,
    "1d6!": d(6).explode(depth=9),
    "2d3!": 2 @ d(3).explode(depth=9),
    "5d6>=6": 5 @ (d(6) >= 6),
    "3d4>=2": 3 @ (d(4) >= 2),
    "1d4!+2d4kl1-2d3>=3": d(4).explode(depth=9) + d(4).lowest(2, 1) - 2 @ (d(3) >= 3),
}


@pytest.mark.parametrize("by_total", [True, False])
@pytest.mark.parametrize("written", BY_ICEPOOL)
def test_the_odds_are_icepools(written, by_total):
    dice, expected = parse_dice(written), BY_ICEPOOL[written]
    ones = (1,) * dice.number
    wanted = Wanted(Rolled("a", "test", "", written, ones, "seed", (), shown(dice, ones), ""), None)
    ways = Counter()
    for roll, many in wanted.outcomes(Budget(), by_total=by_total):
        assert dice.can_show(roll.faces)
        ways[roll.total] += many
    chances = {total: Fraction(many, ways.total()) for total, many in ways.items()}
    assert chances == {total: expected.probability(total) for total in expected}
    assert average(dice) == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("typed", "logged", "faces", "total", "told", "maximum"),
    [
        ("2D20 KL", "2d20kl1", (1, 18), 1, "1 (lowest of 1, 18)", 20),
        ("4d6kh3 + 1", "4d6kh3+1", (3, 1, 6, 3), 12, "6 + 3 + 3 (highest 3 of 3, 1, 6, 3)", 19),
        ("d6!", "1d6!", (6, 6, 2), 14, "6! + 6! + 2", 6),
        ("2d6!-d4", "2d6!-1d4", (6, 3, 2, 4), 7, "6! + 3 + 2 − 4", 11),
        ("d4!*10", "1d4!x10", (4, 1), 50, "(4! + 1) × 10", 40),
        ("3d6 ≥ 5", "3d6>=5", (5, 1, 6), 2, "2 (how many of 5, 1, 6 reach 5)", 3),
    ],
)
def test_what_faces_come_to(typed, logged, faces, total, told, maximum):
    dice = parse_dice(typed)
    assert (str(dice), parse_dice(logged)) == (logged, dice)
    assert dice.can_show(faces)
    assert (shown(dice, faces), working(dice, faces), dice.maximum) == (total, told, maximum)


def test_a_die_explodes_nine_times_at_most():
    dice = parse_dice("1d6!")
    assert dice.can_show((6,) * 10)
    assert not any(map(dice.can_show, [(6,), (6,) * 9, (6,) * 10 + (1,), (3, 3), ()]))
    assert sides_of(parse_dice("1d6!+1d4"), (6, 6, 1, 4, 4)) == (6, 6, 6, 4)


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("2d20kh3", "must keep from 1 to 2"),
        ("2d20kl0", "must keep from 1 to 2"),
        ("2d6>=7", "give one from 1 to 6"),
        ("2d6>=", "give one from 1 to 6"),
        ("1d1!", "always explode"),
        ("11d6!", "more than 100 faces"),
        ("1d10000!x20000", "no more than"),
        ("5d6>5", "write like 2d20kh1"),
        ("5d6!>=6", "write like 2d20kh1"),
        ("2d6+1>=6", "write like 2d20kh1"),
    ],
)
def test_dice_that_cannot_be(typed, problem):
    with pytest.raises(BadInput, match=problem):
        parse_dice(typed)


def test_bots_rank_weapons_by_what_the_dice_come_to():
    ranked = ["5d6>=6", "1d3", "2d6kl1", "1d6", "1d6!", "1d8"]
    assert [worth(Weapon("w", dice)) for dice in ranked] == [2, 3, 4, 6, 7, 8]
    assert worth(Weapon("w", "(2d6-1d4)x10+1")) == 111


def thrown(dice, die=0, seed=0):
    state = affray.Fight.start(duel("classic", {}, {})).state
    return faces_of(seed_key(str(seed)), state, "a", "test", "b", parse_dice(dice), die)


def test_an_explosion_shifts_no_other_die():
    seed = next(seed for seed in count() if thrown("1d2", seed=seed) == (2,))
    first, second, third = thrown("3d2", seed=seed)
    run = thrown("1d2!", seed=seed)
    assert (run[0], len(run) > 1) == (first, True)
    assert thrown("1d2!+2d2", seed=seed) == (*run, second, third)


@pytest.mark.parametrize(
    ("dice", "faces", "told"),
    [
        ("2d6!", [6, 3, 2], "6! + 3 + 2 = 11"),
        ("2d20kl1", [1, 18], "1 (lowest of 1, 18)"),
        ("3d6>=6", [6, 1, 6], "2 (how many of 6, 1, 6 reach 6)"),
    ],
)
def test_a_scripted_weapon_is_told_audited_and_weighed(dice, faces, told, tmp_path):
    scenario = duel("classic", {"damage": dice}, {})
    rolls = {"a": [6, 19, *faces], "b": [1]}
    scenario["rounds"] = [{"declare": {"a": {"targets": ["b"]}}, "dice": rolls}]
    fight = affray.run(scenario, finish=False).fight
    assert fight.state.combatants["b"].hp == 20 - {"2d6!": 11, "2d20kl1": 1, "3d6>=6": 2}[dice]
    fight.save(log := tmp_path / "dice.jsonl")
    assert told in CliRunner().invoke(main, ["replay", str(log)]).output
    assert CliRunner().invoke(main, ["audit", str(log)]).exit_code == 0
    expected = 11 / 20 * average(parse_dice(dice)) if dice != "3d6>=6" else 11 / 20 * 233 / 216
    assert affray.luck([log]).combatants[0].dealt.expected == pytest.approx(expected)


@pytest.mark.parametrize(("dice", "cap", "base"), [("1d6!", 6, "1d6"), ("3d8kh1", 8, "1d8")])
def test_caps_and_base_dice_count_no_explosion_and_no_dropped_die(dice, cap, base):
    sure = duel("greatswords", {"damage": dice, "cr": 40}, {}, criticals=False)
    assert max(affray.round_odds(sure).combatants["b"].damage) == cap
    state = affray.Fight.start(duel("steps", {"damage": dice, "cr": 1}, {})).state
    assert state.combatants["a"].weapon.damage == base
