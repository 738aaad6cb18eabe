import tomllib

import pytest
from msgspec.structs import replace

import affray
from affray.events.codec import chain
from affray.events.consequences import Damaged, Rolled
from affray.regression.checking.departure import fight_departure, rerun_departure
from affray.regression.checking.upgrade import Upgrade
from affray.regression.extract import extract
from tests import dungeons, fights
from tests.rules.table import attack, ayla, bo, greatswords, orc, rat, rolls, steps, turn


def duel(face=13, **fields):
    return greatswords([ayla(**fields), orc()], turn(ayla=attack("orc", dice=[face]))).fight


def test_wording_and_bookkeeping_are_not_compared():
    plain = greatswords.start([ayla(cr=2), orc()])
    plain.declare("ayla", targets=["orc"])
    plain.declare("orc")
    plain.roll("ayla", 13)
    wordy = greatswords.start([ayla(magic=2, meta={"player": "7"}), orc(name="Grish")])
    wordy.declare("orc", action="retreat", by="seat")
    wordy.gm(note="it rains")
    wordy.declare("orc", action="hold", note="on second thoughts", salt="pepper")
    wordy.declare("ayla", action="attack", targets=["orc"], by="bot")
    wordy.roll("ayla", 13)
    assert fight_departure(plain.lines, wordy.lines) is None


def test_a_face_is_the_same_from_any_source():
    seeded = affray.Fight.start(greatswords.load([ayla(), orc()]), seed=1)
    seeded.declare("ayla", targets=["orc"])
    [roll] = [event for event in seeded.declare("orc") if isinstance(event, Rolled)]
    assert fight_departure(seeded.lines, duel(*roll.faces).lines) is None


def test_the_first_event_that_differs_is_told():
    found = fight_departure(duel(13).lines, duel(14).lines)
    assert isinstance(duel().events[found.line - 1], Rolled)
    assert (found.round, found.rule) == (1, "G3")
    assert found.values == "faces [13] → [14], total 13 → 14"
    assert ("13" in found.recorded, "14" in found.now) == (True, True)


def test_another_declaration_is_a_difference():
    other = greatswords([ayla(), orc()], turn(ayla=attack("orc", defend=True, dice=[13]))).fight
    assert fight_departure(duel().lines, other.lines).values == "declaration.defend false → true"


def test_a_fight_that_is_longer_or_shorter_differs():
    longer = duel()
    longer.gm(damage=1, target="orc")
    assert fight_departure(duel().lines, longer.lines).recorded == "nothing more"
    assert fight_departure(longer.lines, duel().lines).now == "nothing more"


def test_a_figure_that_no_event_touches_is_compared_too():
    found = fight_departure(duel().lines, duel(hp=7).lines)
    assert found.values == "result.combatants.ayla.hp 20 → 7"


def test_a_rerun_minds_amounts_and_not_citations():
    def forged(**change):
        return chain(replace(e, **change) if isinstance(e, Damaged) else e for e in duel().events)

    assert rerun_departure(forged(rule="G7h")) is None
    assert rerun_departure(forged(amount=4)).values == "amount 4 → 3"


@pytest.mark.parametrize("number", range(12))
def test_any_log_is_unchanged_under_its_own_rules(number):
    lines = fights.played(number).lines
    assert rerun_departure(lines, Upgrade("latest").of_start) is None
    assert fight_departure(lines, lines) is None


CRITICAL = [ayla(), orc()], turn(ayla=attack("orc", dice=[20, 3]))
COUNTER = (
    [ayla(), orc(hp=1)],
    turn(ayla=attack("orc", dice=[5]), orc={"defense": "counter"}),
)
DISARM = [ayla(), orc()], turn(ayla=attack("orc", goals=["disarm"], dice=[17]), orc=rolls(10))


@pytest.mark.parametrize(
    ("fight", "options", "rule"),
    [
        (lambda: duel(20), {"criticals": True}, "G14"),
        (lambda: greatswords(*CRITICAL, criticals=True).fight, {"criticals": False}, "G14"),
        (lambda: duel(1), {"fumbles": True}, "G14h"),
        (duel, {"max_rounds": 1}, "C9"),
        (lambda: steps(*DISARM).fight, {"step_size": 2}, "S4h"),
        (lambda: steps(*DISARM).fight, {"goals": {"disarm": 4}}, "S6"),
        (lambda: steps(*DISARM).fight, {"styles": {"strike": {"roll": 1}}}, "S2h"),
        (lambda: steps(*COUNTER).fight, {"passive": 9}, "S3h"),
    ],
)
def test_a_changed_option_is_blamed_on_its_rule(fight, options, rule):
    assert rerun_departure(fight().lines, Upgrade(rules=options).of_start).rule == rule


def test_an_option_that_alters_nothing_in_a_fight_leaves_it_unchanged():
    tie = steps([ayla(), orc()], turn(ayla=attack("orc", dice=[10]), orc=rolls(10))).fight
    upgrade = Upgrade(rules={"step_size": 4, "criticals": True})
    assert rerun_departure(tie.lines, upgrade.of_start) is None
    assert rerun_departure(duel(19).lines, upgrade.of_start) is None


def test_a_departure_shows_the_rolls_that_led_to_it_and_no_others():
    def exchange(**stats):
        blows = turn(ayla=attack("orc", dice=[14]), bo=attack("rat", dice=[17]))
        return greatswords([ayla(), bo(), orc(**stats), rat()], blows).fight.lines

    found = fight_departure(exchange(), exchange(ac=12))
    assert found.report()[0] == "rolled:   ayla rolls 14 against orc."
    assert len(found.rolls) == 1
    found = rerun_departure(steps(*DISARM).fight.lines, Upgrade(rules={"step_size": 2}).of_start)
    assert [roll.split()[:3] for roll in found.rolls] == [
        ["ayla", "rolls", "17"],
        ["orc", "rolls", "10"],
    ]


@pytest.mark.parametrize("expect", [{"winner": "party"}, {"combatants": {"orc": {"hp": 0}}}])
def test_a_scenario_that_fails_shows_the_roll(expect):
    rounds = [turn(ayla=attack("orc", dice=[7]))]
    roster = [ayla(), orc(hp=1)]
    scenario = {"ruleset": "greatswords", "combatants": roster, "rounds": rounds, "expect": expect}
    assert "ayla rolls 7" in "\n".join(affray.run(scenario).report())


@pytest.mark.parametrize("number", range(9))
def test_a_log_with_abilities_is_unchanged_under_its_own_rules(number):
    lines = dungeons.played(number).lines
    assert rerun_departure(lines, Upgrade("latest").of_start) is None
    assert fight_departure(lines, lines) is None


def classic(*faces, ac=10, **more):
    """Ayla wins the initiative, and attacks the orc."""
    rounds = [{"declare": {"ayla": {"targets": "orc"}}, "dice": {"ayla": [6, *faces], "orc": 1}}]
    roster = [ayla(**more), orc(ac=ac)]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": roster, "rounds": rounds}
    return affray.run(scenario).fight.lines


def test_what_a_roll_needs_counts_as_a_sum():
    assert fight_departure(classic(5), classic(5, ac=12)).values == "needs 10 → 12"
    reworded = [
        replace(event, needs=(("hide", 4, "K2"), ("base", 6, "K2")))
        if isinstance(event, Rolled) and event.needs
        else event
        for event in affray.Fight.resume(classic(5)).events
    ]
    assert rerun_departure(chain(reworded)) is None


def test_a_roll_that_comes_in_is_blamed_on_its_own_rule():
    def with_dice(amount):
        return Upgrade(rules={"abilities": {"drain": {"does": {"by": amount}}}}).of_start

    drains = classic(15, 3, 2, abilities="drain")
    assert rerun_departure(drains, with_dice("1d4")) is None
    dropped = rerun_departure(drains, with_dice(2))
    assert (dropped.rule, "is to roll" in dropped.recorded) == ("A6", True)
    fixed = affray.whatif(drains, rules={"abilities": {"drain": {"does": {"by": 2}}}}).branch
    again = extract(fixed.lines)
    came = rerun_departure(affray.run(tomllib.loads(again)).fight.lines, with_dice("1d4"))
    assert (came.rule, "is to roll" in came.now) == ("A6", True)
