import sys
from collections import Counter

import pytest

import affray
from affray.engine.fold import evolve, first_state
from affray.engine.kit.registry import RULESETS
from affray.engine.odds.attack import attack_key, attack_odds
from affray.replays.luck import tally
from affray.replays.luck.fairness import chi_squared_tail, fairness
from affray.replays.luck.reading import read_fight
from tests import logs
from tests.abilities.game import Game, use
from tests.duels import duel
from tests.fights import played
from tests.rules.table import ayla, orc
from tests.scripts import play_script

TOUGH = {"hp": 1000, "ac": 14, "cr": 3}
MEAN = (1 + 2 + 3 + 4 + 5 + 6 * 4) / 20


def fought(faces, second=TOUGH):
    rounds = [{"declare": {"a": {"targets": "b"}}, "dice": {"a": [face]}} for face in faces]
    scenario = duel("greatswords", TOUGH, second, max_rounds=0) | {"rounds": rounds}
    return play_script(affray.load_scenario(scenario))


def test_damage_against_its_expectation():
    a, b = affray.luck(fought([12, 3]).lines).combatants
    assert (a.dealt.attacks, a.dealt.damage, a.dealt.expected) == (2, 1, pytest.approx(2 * MEAN))
    # Less is two failures, and as much is a failure and a 12 in either order.
    assert a.dealt.percentile == pytest.approx(100 * (0.55**2 + 2 * 0.55 * 0.05 / 2))
    assert (b.taken, a.taken.percentile, a.dealt.exact) == (a.dealt, None, True)


def test_one_mans_luck_is_anothers_misfortune():
    a, b = affray.luck(fought([20, 19, 18]).lines).combatants
    assert (a.verdict, b.verdict) == ("very lucky", "very unlucky")


def test_the_rolls_that_mattered_count_no_damage_past_a_fall():
    fight = fought([15, 2, 20], second=TOUGH | {"hp": 6})
    first, *rest = affray.luck(fight.lines).swings
    assert (first.round, first.faces, first.swing) == (1, (15,), pytest.approx(4 - MEAN))
    assert fight.events[first.line - 1].faces == (15,)
    with_two_left = (1 + 2 * 8) / 20
    assert [s.swing for s in rest] == pytest.approx([2 - with_two_left, -with_two_left])


def test_an_interposer_lowers_the_expectation_whoever_rolled_first():
    for wall, charger in ("ab", "ba"):
        scenario = duel("greatswords", {"reach": 10, "damage": 1}, {"reach": 10, "damage": 1})
        declare = {wall: {"targets": charger, "interpose": True}, charger: {"targets": wall}}
        scenario["rounds"] = [{"declare": declare, "dice": {wall: [20], charger: [15]}}]
        found = affray.luck(play_script(affray.load_scenario(scenario)).lines)
        dealt = {who.id: who.dealt.expected for who in found.combatants}
        assert dealt == pytest.approx({wall: 0.5, charger: sum(range(11, 21)) / 400})


def test_logs_add_up_and_one_given_twice_counts_once(tmp_path):
    one, other = fought([12]), fought([13, 14])
    one.save(tmp_path / "one.jsonl")
    found = affray.luck([tmp_path / "one.jsonl", iter(one.lines), other.lines])
    assert (found.fights, found.combatants[0].dealt.damage) == (2, 6)


def test_an_earlier_save_of_a_log_does_not_count_its_dice_again():
    early, late = fought([12]).lines, fought([12, 13]).lines
    assert affray.luck([early, late]) == affray.luck([late, early]) == affray.luck(late)


def test_a_what_if_does_not_count_its_parents_dice_again():
    early, late = fought([12]).lines, fought([12, 13]).lines
    branch = affray.whatif(early, stats={"b": {"ac": 10}}).branch.lines
    assert affray.luck([branch, early]) == affray.luck(early)
    assert affray.luck([late, branch]) == affray.luck(late)
    assert affray.luck(branch).combatants[0].dealt.damage == 12 + 3 - 10


def test_a_rewound_round_does_not_count():
    fight = fought([12, 20, 20])
    fight.gm(rewind=2)
    found = affray.luck(fight.lines)
    assert (found.combatants[0].dealt.damage, found.dice[0].rolls) == (1, 1)


def test_a_long_fight_takes_the_normal_curve(monkeypatch):
    lines = fought([*range(1, 21), *range(3, 21), 20, 20]).lines
    exact = affray.luck(lines).combatants[0].dealt
    monkeypatch.setattr(sys.modules[tally.__module__], "_MOST_STEPS", 0)
    normal = affray.luck(lines).combatants[0].dealt
    assert (exact.exact, normal.exact) == (True, False)
    assert normal.percentile == pytest.approx(exact.percentile, abs=1)


@pytest.mark.parametrize("number", range(16))
def test_any_fight_can_be_weighed(number):
    fight = played(number, gm=number % 2)
    attacks = list(read_fight(fight.lines).attacks())
    assert all(attack.damage in attack.odds.chances for attack in attacks)
    assert all(sum(attack.odds.chances.values()) == pytest.approx(1) for attack in attacks)
    if not number % 2:
        blows = [e for e in fight.events if e.type == "damaged" and e.cause != "ruled"]
        assert sum(attack.damage for attack in attacks) == sum(blow.amount for blow in blows)


@pytest.mark.parametrize("number", range(6))
def test_attacks_that_are_taken_to_be_alike_are(number):
    start, *events = played(number, gm=False).events
    state, known = first_state(start), {}
    for event in events:
        if event.type == "rolled" and state.rules.claims.opens_attack(event):
            odds = attack_odds(state, event)
            assert known.setdefault(attack_key(state, event), odds) == odds
        evolve(state, event)


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
def test_a_fight_with_abilities_and_the_gms_dice(ruleset):
    fight = affray.Fight.start(affray.load_scenario("crypt", ruleset=ruleset), seed=3)
    fight.gm(roll="2d7+1d3", reason="what wanders by")
    affray.play_out(fight)
    found, rolls = affray.luck(fight.lines), [e for e in fight.events if e.type == "rolled"]
    counted = {test.sides: test.rolls for test in found.dice}
    assert (counted[7], sum(counted.values())) == (2, sum(len(roll.faces) for roll in rolls))
    opening = [one for one in rolls if one.purpose in ("combat", "attack", "free_attack", "harm")]
    attacks = list(read_fight(fight.lines).attacks())
    by_luck = [one for one in opening if all(term[2] != "A14" for term in one.needs)]
    spells = [one for one in rolls if one.ability and one.purpose == "damage"]
    assert (len(attacks), found.unweighed) == (len(by_luck) + len(spells), 0)
    assert all(attack.damage in attack.odds.chances for attack in attacks)


class Solitaire(affray.Ruleset, frozen=True):
    name, revision = "solitaire", 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.roll(who, "attack", who, 4)
            yield from table.roll(who, "damage", None, 4)


@pytest.mark.parametrize("is_installed", [True, False])
def test_faces_are_counted_where_attacks_cannot_be_weighed(monkeypatch, is_installed):
    monkeypatch.setitem(RULESETS, "solitaire", {1: Solitaire})
    fight = affray.Fight.start(duel("solitaire", {}, {}, max_rounds=3), seed=1)
    affray.play_out(fight)
    if not is_installed:
        monkeypatch.delitem(RULESETS, "solitaire")
    found = affray.luck(fight.lines)
    assert (found.cannot_tell, found.dice[0].rolls) == (("solitaire",), 12)
    assert found.combatants[0].verdict == "untried"


@pytest.mark.parametrize(
    ("faces", "verdict"),
    [
        ([*range(1, 21)] * 5, "fair"),
        ([20] * 99, "too_few"),
        ([*range(1, 21)] * 4 + [20] * 20, "suspect"),
    ],
)
def test_fairness(faces, verdict):
    [(test,)] = fairness([Counter((20, face) for face in faces)])
    assert (test.verdict, test.needed, test.rolls) == (verdict, 100, len(faces))
    assert (test.p_value is None) == ("Too few" in test.text) == (verdict == "too_few")


def test_among_many_dice_it_takes_more_to_be_suspect():
    uneven, even = Counter({(2, 1): 64, (2, 2): 36}), Counter({(2, 1): 50, (2, 2): 50})
    assert fairness([uneven])[0][0].verdict == "suspect"  # p = 0.005
    assert fairness([uneven, even, even])[0][0].verdict == "fair"


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (9.210, 2, 0.01), (11.070, 5, 0.05), (36.191, 19, 0.01), (0, 3, 1)],
)
def test_the_chi_squared_tail_is_that_of_the_tables(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"faces":[12]', b'"faces":[21]'),
        (b'"who":"a","purpose":"combat"', b'"who":"z","purpose":"combat"'),
        (b'"who":"a","purpose":"combat"', b'"who":"b","purpose":"combat"'),
        (b'"dice":"1d20","faces"', b'"dice":"x","faces"'),
    ],
)
def test_a_forged_log_that_makes_no_sense_is_unsound(old, new):
    forged = logs.rehash(body.replace(old, new) for body in logs.bodies(fought([12]).lines))
    with pytest.raises(affray.UnsoundLog):
        affray.luck(forged)


@pytest.mark.parametrize("sources", [[], 3, [3]])
def test_what_is_no_log(sources):
    with pytest.raises(affray.BadInput):
        affray.luck(sources)


def test_saves_are_counted_against_their_chances():
    """Needing 12, with a penalty of 2, a save is made on 14 or more: 7 times in 20."""
    hex_ = {"save": {"kind": "spells", "modifier": -2}, "does": [{"damage": 1}]}
    roster = ayla(abilities="hex"), orc(saves={"spells": 12})
    game = Game("greatswords", *roster, abilities={"hex": hex_})
    for face in 13, 14, 2, 20:
        game.play(ayla=use("hex", "orc"), dice=[face])
    game.fight.gm(rewind=4)
    caster, victim = affray.luck(game.fight.lines).combatants
    assert caster.saves is None
    assert (victim.saves.rolled, victim.saves.made) == (3, 1)
    assert victim.saves.expected == pytest.approx(3 * 0.35)
    assert victim.saves.percentile == pytest.approx(100 * (0.65**3 + 3 * 0.35 * 0.65**2 / 2))
    assert victim.saves.text in affray.replay_page(game.fight.lines)
