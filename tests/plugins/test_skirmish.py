"""The second example, and through it the parts of the kit that a game of own turns needs."""

from pathlib import Path

import pytest

import affray
from affray.testing import check_ruleset
from tests.plugins.packages import Skirmish, own_rulesets
from tests.plugins.test_authoring import BOXERS, ruleset
from tests.rules.table import Played, Ruleset, ayla, bo, orc, refused, waiting

skirmish = Ruleset("skirmish")


@pytest.fixture(autouse=True)
def _registered():
    with own_rulesets():
        affray.register(Skirmish)
        yield


def started(*roster, **rules):
    """They act in the order given."""
    fight = skirmish.start(list(roster), **rules)
    faces = {one["id"]: 19 - place for place, one in enumerate(roster)}
    for _ in roster:
        fight.roll(who := fight.pending[0].actor, faces[who])
    return fight


def take_turn(fight, who, *faces, **action):
    fight.declare(who)
    fight.declare(who, **action)
    for face in faces:
        fight.roll(who, face)


def test_a_turn_is_a_move_and_then_an_action():
    fight = started(ayla(0, 0), orc(4, 0))
    assert (fight.pending[0].purpose, fight.menu("ayla").actions) == ("move", ("hold", "move"))
    with refused("unknown_option"):
        fight.declare("ayla", targets=["orc"])
    fight.declare("ayla", action="move", to=[3, 0])
    assert (fight.pending[0].purpose, fight.menu("ayla").in_reach) == ("action", ("orc",))


def test_initiative_is_rolled_once_unless_it_is_rewound():
    fight = started(orc(), ayla())
    take_turn(fight, "orc")
    take_turn(fight, "ayla")
    assert (fight.state.round, waiting(fight)) == (2, [("declare", "orc")])
    fight.gm(rewind=1)
    assert (waiting(fight), fight.state.combatants["orc"].memory) == ([("roll", "ayla")], {})


def test_one_who_leaves_reach_is_struck_once():
    fight = started(ayla(0, 0), bo(0, 0), orc(1, 0))
    fight.declare("ayla", action="move", to=[-3, 0])
    fight.roll("orc", 15)
    fight.roll("orc", 4)
    fight.declare("ayla")
    fight.declare("bo", action="move", to=[-3, 0])
    assert (Played(fight).hp["ayla"], Played(fight).at["bo"]) == (16, [-3, 0])


def test_a_dodger_is_attacked_with_disadvantage():
    fight = started(ayla(), orc())
    take_turn(fight, "ayla", action="dodge")
    take_turn(fight, "orc", [1, 18], targets=["ayla"])
    assert (Played(fight).totals("orc")[-1], Played(fight).hp["ayla"]) == (1, 20)


def felled():
    fight = started(orc(), ayla(hp=1, tags="hero"), bo())
    take_turn(fight, "orc", 15, 5, targets=["ayla"])
    return fight


def test_a_dying_hero_rolls_is_hurt_and_dies():
    fight = felled()
    fight.roll("ayla", 9)
    take_turn(fight, "bo")
    take_turn(fight, "orc", [2, 15], 3, targets=["ayla"])
    assert fight.state.combatants["ayla"].dying
    events = fight.roll("ayla", 9)
    assert "ayla is dead." in map(affray.sentence, events)
    assert not fight.state.combatants["ayla"].in_fight


def test_a_dying_hero_may_rise_and_take_its_turn():
    fight = felled()
    fight.roll("ayla", 20)
    assert (Played(fight).hp["ayla"], waiting(fight)) == (1, [("declare", "ayla")])


def test_a_side_with_only_the_dying_is_beaten():
    fight = felled()
    fight.gm(damage=20, target="bo")
    assert fight.state.winner == "foes"


def test_a_ruleset_may_beat_a_side_that_stands_and_remember_for_the_whole_fight():
    def play_round(self, table):
        for _ in range(2):
            yield from table.remember(None, "bell", table.state.round)

    def is_beaten(self, state, side):
        return side == "red" and state.memory.get("bell") == 3

    ruleset(play_round=play_round, is_beaten=is_beaten, blind_declarations=False)
    fight = affray.Fight.start({"ruleset": "mine", "combatants": BOXERS}, seed=1)
    assert Played(fight).end == ("won", "blue", 3)
    events = fight.gm(rewind=2)
    assert [one.value for one in events if one.type == "remembered"] == [2, 3]


def test_two_asks_in_a_turn_share_no_dice_and_lose_a_round_once():
    def play_round(self, table):
        for who in [*table.combatants()] * 2:
            yield from table.ask(who)
            yield from table.roll(who, "luck", None, "1d1000")

    ruleset(play_round=play_round, blind_declarations=False)
    roster = [BOXERS[0], BOXERS[1] | {"conditions": ["stun"]}]
    fight = affray.Fight.start({"ruleset": "mine", "combatants": roster}, seed=1)
    fight.declare("ali")
    fight.declare("ali")
    assert len({*Played(fight).totals("ali")}) == 2
    assert [one.type for one in fight.events].count("skipped") == 1


def test_an_ask_for_an_unknown_action_is_named():
    def play_round(self, table):
        yield from table.ask(table.combatants()[0], actions=["atack"])

    ruleset(play_round=play_round, blind_declarations=False)
    with pytest.raises(affray.AffrayError, match=r"no action 'atack'.*attack"):
        affray.Fight.start({"ruleset": "mine", "combatants": BOXERS})


def test_the_stock_bot_closes_in_strikes_and_wastes_no_attack():
    roster = [ayla(0, 0, tags="hero"), bo(0, 1, tags="hero"), orc(9, 0, count=2)]
    winners = []
    for seed in range(20):
        fight = affray.Fight.start(skirmish.load(roster), seed=seed)
        affray.play_out(fight, {"party": "sensible", "foes": "random"})
        winners.append(fight.state.winner)
        assert not [one for one in fight.events if one.type == "lapsed" and one.who == "ayla"]
    assert winners.count("party") >= 16


def test_its_frozen_log_audits():
    report = affray.audit(Path(__file__).with_name("skirmish-1.jsonl"))
    assert (report.sound, report.complete) == (True, True)


def test_it_passes_check_ruleset():
    check_ruleset("skirmish", examples=5)
