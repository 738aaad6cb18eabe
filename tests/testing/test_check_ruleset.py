"""`check_ruleset` passes sound rulesets, and catches each kind of fault in its smallest fight."""

import itertools
import random
import tomllib

import pytest
from hypothesis import strategies as st

import affray
from affray.engine import D20, Claims, Discloses, Option
from affray.events.commands import Event
from affray.regression.checking import check
from affray.testing import RulesetFault, check_ruleset
from tests.plugins.packages import Slugfest


@pytest.mark.parametrize(
    "ruleset",
    ["greatswords", "steps", "classic", Slugfest],
    ids=lambda one: getattr(one, "name", one),
)
def test_our_rulesets_pass(ruleset):
    check_ruleset(ruleset, examples=15)


DUEL = st.just(
    {"ruleset": "brawl", "combatants": [{"id": one, "side": one, "hp": 3} for one in "ab"]}
)


class Brawl(affray.Ruleset, frozen=True):
    """A sound base. Each of its subclasses has one fault."""

    name = "brawl"
    revision = 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.strike)

    def strike(self, table, who, target):
        roll = yield from table.roll(who, "damage", target, "1d4", rule="X1")
        yield from table.wound(target, roll.total, who, "X1")


class RepeatsALabel(Brawl, frozen=True):
    def strike(self, table, who, target):
        for _ in range(2):
            yield from table.roll(who, "jab", target, D20, rule="X1", die=0)


class Bled(Event, frozen=True, tag="bled"):
    who: str


class HasItsOwnEvent(Brawl, frozen=True):
    def strike(self, table, who, target):
        yield from super().strike(table, who, target)
        yield Bled(target.id)


class ForgetsYieldFrom(Brawl, frozen=True):
    def strike(self, table, who, target):
        yield table.wound(target, 1, who, "X1")


class ChangesState(Brawl, frozen=True):
    def strike(self, table, who, target):
        target.speed += 5
        yield from ()


class RemembersOnTheTable(Brawl, frozen=True):
    def strike(self, table, who, target):
        table.fury = vars(table).get("fury", 0) + 1
        yield from table.tell("fury", who, "{who} has {fury} fury.", "X1", fury=table.fury)


class RemembersInItsModule(Brawl, frozen=True):
    blows = itertools.count()

    def strike(self, table, who, target):
        yield from table.tell("count", who, "Blow {n}.", "X1", n=next(self.blows))


class UsesRandom(Brawl, frozen=True):
    def strike(self, table, who, target):
        yield from table.wound(target, random.randint(1, 1000), who, "X1")


class Peeks(Brawl, frozen=True):
    def check(self, state, actor, weapon, declaration):
        if declaration.action == "retreat" and state.this_round.declares:
            raise affray.Refused("immobile", "someone has declared")


class OffersAFraction(Brawl, frozen=True):
    declares = {"share": Option("How much to stake.", (0.5,), actions=("shut",))}


class MistellsAFact(Brawl, frozen=True):
    def strike(self, table, who, target):
        yield from table.tell("taunt", who, "{who} taunts {target}.", "X1", target)


class BreaksTheBots(Brawl, frozen=True):
    def tactics(self, situation):
        yield {"power": situation.me.stats["strength"]}


class TrustsTheGM(Brawl, frozen=True):
    """It takes it that one who stood when it was hit still does when the damage is rolled."""

    def strike(self, table, who, target):
        yield from table.roll(who, "hit", target, D20, rule="X1")
        roll = yield from table.roll(who, "damage", target, "1d4", rule="X1")
        yield from table.wound(target, roll.total // target.hp, who, "X1")


class RagesWhenHurt(Brawl, frozen=True):
    claims = Claims(hp_only_fells=True)

    def strike(self, table, who, target):
        roll = yield from table.roll(who, "damage", target, "1d2", rule="X1")
        yield from table.wound(target, roll.total * (2 if who.hp < who.max_hp else 1), who, "X1")


def caught(ruleset, examples=12, scenarios=DUEL, **how):
    with pytest.raises(RulesetFault) as fault:
        check_ruleset(ruleset, examples=examples, scenarios=scenarios, **how)
    return fault.value, tomllib.loads(fault.value.scenario)


def status(fault, folder):
    (folder / "fault.toml").write_text(fault.scenario, encoding="utf-8")
    return check(str(folder / "fault.toml"))


@pytest.mark.filterwarnings("ignore:brawl repeats the label")
@pytest.mark.parametrize(
    ("ruleset", "checks", "said"),
    [
        (RepeatsALabel, "dice", "share a label"),
        (ChangesState, "state", "speed is 35 in play, but 30 by the log"),
        (RemembersOnTheTable, "copy resume", "kept from an earlier round"),
        (RemembersInItsModule, "state", "kept from an earlier round"),
        (UsesRandom, "state", "not on `random`"),
        (Peeks, "menus", "what others have declared"),
        (OffersAFraction, "menus", "cannot hold the share 0.5"),
        (MistellsAFact, "story", "no value for ['target']"),
        (BreaksTheBots, "bots", "KeyError: 'strength'"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_fault_is_caught_and_shrunk(ruleset, checks, said, tmp_path):
    fault, scenario = caught(ruleset)
    assert fault.check in checks.split()
    assert said in str(fault)
    assert len(scenario["rounds"]) <= 2
    assert not any(one.keys() & {"gm", "interrupt"} for one in scenario["rounds"])
    if ruleset is not UsesRandom:  # whose scenario cannot play as it did
        assert status(fault, tmp_path).status == "passed"


@pytest.mark.parametrize(
    ("ruleset", "said"), [(HasItsOwnEvent, "table.tell"), (ForgetsYieldFrom, "yield from")]
)
def test_the_scenario_has_the_command_that_failed_and_fails_alike(ruleset, said, tmp_path):
    fault, scenario = caught(ruleset)
    assert (fault.check, len(scenario["rounds"])) == ("play", 1)
    assert said in str(fault)
    assert said in status(fault, tmp_path).report[0]


def test_a_false_claim_about_the_odds_is_named():
    fault, _ = caught(RagesWhenHurt, examples=4)
    assert fault.check == "odds"
    assert "`hp_only_fells`" in str(fault)


def test_the_gm_steps_in_at_pauses():
    three = [{"id": one, "side": one, "hp": 3} for one in "abc"]  # or a fall would end the fight
    melee = st.just({"ruleset": "brawl", "combatants": three})
    fault, scenario = caught(TrustsTheGM, examples=300, scenarios=melee)
    assert isinstance(fault.__cause__, ZeroDivisionError)
    assert scenario["rounds"][0]["interrupt"][0]["pause"] >= 1
    with pytest.raises(ZeroDivisionError):
        affray.run(scenario)


def test_the_roster_shrinks_too():
    fault, scenario = caught(ChangesState, scenarios=None)
    assert fault.check == "state"
    assert scenario["combatants"] == [
        {"id": "a", "side": "red", "hp": 1},
        {"id": "b", "side": "blue", "hp": 1},
    ]


def test_one_seed_always_finds_the_same_fight():
    assert caught(ForgetsYieldFrom, seed=3)[1] == caught(ForgetsYieldFrom, seed=3)[1]


def test_it_takes_scenarios_of_ones_own():
    class Grudging(Brawl, frozen=True):
        def strike(self, table, who, target):
            yield from table.wound(target, 1 // (target.id != "grendel"), who, "X1")

    roster = [{"id": who, "side": who, "hp": 3} for who in ("beowulf", "grendel")]
    with pytest.raises(RulesetFault, match="ZeroDivisionError"):
        check_ruleset(Grudging, scenarios=st.just({"ruleset": "brawl", "combatants": roster}))


@pytest.mark.parametrize("wrong", [{"ruleset": "nothing"}, {"ruleset": int}, {"examples": 0}])
def test_bad_arguments_are_refused(wrong):
    with pytest.raises(affray.BadInput):
        check_ruleset(**{"ruleset": "steps"} | wrong)


def test_a_broken_promise_of_what_rolls_disclose_is_caught():
    class Blabs(Brawl, frozen=True):
        stats = {"armor": 1}
        discloses = Discloses(rolls=True)

        def strike(self, table, who, target):
            terms = [("armor", -target.stats["armor"], "X1")]
            yield from table.roll(who, "damage", target, "1d4", terms, "X1")

    fault, scenario = caught(Blabs, scenarios=DUEL.map(lambda duel: duel | {"hidden": ["b"]}))
    assert (fault.check, scenario["hidden"]) == ("hiding", ["b"])
    assert "gives a hidden stat away" in str(fault)
