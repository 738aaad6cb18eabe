"""An author's slip is refused, in words that say what to change."""

import pytest

import affray
from affray.engine import Claims, Option
from tests.plugins.packages import own_rulesets
from tests.plugins.test_authoring import BOXERS, ali_attacks, on_attack, ruleset


@pytest.fixture(autouse=True)
def _own_rulesets():
    with own_rulesets():
        yield


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"stats": {"venom": False}}, "use 0 and 1"),
        ({"stats": ("guard",)}, "`stats` must be a dict"),
        ({"stats": {"hp": 3}}, "has `hp` already"),
        ({"actions": ("quaff",)}, "`actions` must be a dict"),
        ({"declares": {"power": "Hit harder."}}, "an Option"),
        ({"declares": {"careful": Option("Soak one.")}}, "has `careful` already"),
        ({"declares": {"wild": Option("Swing.", clashes="retreat")}}, r"as in \('retreat',\)"),
        ({"declares": {"wild": Option("Swing.", clashes=("retraet",))}}, "retraet.*retreat"),
        ({"declares": {"wild": Option("Swing.", actions=("atack",))}}, "atack.*attack"),
        ({"claims": Claims}, r"Claims\(…\)"),
    ],
)
def test_a_slip_in_the_description_is_refused_at_once(members, message):
    with pytest.raises(affray.BadInput, match=message):
        ruleset(**members)


def test_an_annotated_member_is_not_taken_for_an_option():
    class Mine(affray.Ruleset):
        name: str = "mine"
        revision = 1

    with pytest.raises(affray.BadInput, match="an annotation makes `name` an option"):
        affray.register(Mine)


def test_no_fight_opens_with_an_option_that_its_log_could_not_hold():
    @affray.register
    class Mine(affray.Ruleset):
        name, revision = "mine", 1
        critical: float = 1.5

    with pytest.raises(affray.BadInput, match=r"rules\.critical.*1\.5 is a float"):
        affray.Fight.start({"ruleset": "mine", "combatants": BOXERS})


@pytest.mark.parametrize(
    ("strike", "message"),
    [
        (lambda table, who, _: table.set_stat(who, "gaurd", 1, "X1"), "no stat 'gaurd'.*guard"),
        (lambda table, who, _: table.set_stat(who, "guard", 10**12, "X1"), "which is past"),
        (lambda table, who, foe: table.inflict(foe, "stunn", who, "X1"), "no effect 'stunn'.*stun"),
    ],
)
def test_a_wrong_stat_or_effect_is_named(strike, message):
    with pytest.raises(affray.AffrayError, match=message):
        ali_attacks(on_attack(strike, stats={"guard": 10}), seed=1)


def test_a_stat_that_stays_as_it_was_is_not_logged():
    def strike(table, who, _):
        for value in (10, 9, 9):
            yield from table.set_stat(who, "guard", value, "X1")

    fight = ali_attacks(on_attack(strike, stats={"guard": 10}), seed=1)
    assert [(one.was, one.value) for one in fight.events if one.type == "stat_set"] == [(10, 9)]


def forgets_to_wound(table, who, target):
    blow = yield from table.roll(who, "damage", target, "1d8")
    table.wound(target, blow.total, who)


def never_yields(table, who, target):
    table.wound(target, 1, who)


@pytest.mark.parametrize("strike", [forgets_to_wound, never_yields])
def test_a_step_without_its_yield_from_is_an_error(strike):
    kind = on_attack(strike)
    fight = affray.Fight.start({"ruleset": kind.name, "combatants": BOXERS}, seed=1)
    fight.declare("ali", targets=["joe"])
    before = list(fight.lines)
    with pytest.raises(affray.AffrayError, match=r"write `yield from table\.wound"):
        fight.declare("joe")
    assert fight.lines == before


def bleed(table, who):
    yield from table.wound(who, 1)
    return True


class Helped(affray.Ruleset, frozen=True):
    name, revision = "helped", 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.strike)

    def bleed(self, table, who):
        return (yield from bleed(table, who))


class Wounds:
    def __init__(self, table):
        self.table = table

    def open(self, who):
        self.bleed(who)
        yield from ()

    def bleed(self, who):
        yield from bleed(self.table, who)


def drops_a_method(self, table, who, target):
    self.bleed(table, target)
    yield from ()


def drops_a_function(self, table, who, target):
    bleed(table, who=target)
    yield from ()


def drops_an_inner_function(self, table, who, target):
    def bleed():
        yield from table.wound(target, 1)

    bleed()
    yield from ()


def tries_a_helper(self, table, who, target):
    if not self.bleed(table, target):
        yield from table.wound(who, 1)


def compares_what_it_gave(self, table, who, target):
    bled = bleed(table, target)
    if bled == 1:
        yield from table.wound(who, 1)


def drops_it_in_another_class(self, table, who, target):
    yield from Wounds(table).open(target)


@pytest.mark.parametrize(
    "strike",
    [
        drops_a_method,
        drops_a_function,
        drops_an_inner_function,
        tries_a_helper,
        compares_what_it_gave,
        drops_it_in_another_class,
    ],
)
def test_an_authors_helper_without_its_yield_from_is_an_error(strike):
    with pytest.raises(affray.AffrayError, match="calls `bleed` and never plays it"):
        ali_attacks(ruleset(Helped, strike=strike), seed=1)


def test_a_helper_may_be_played_later_or_given_back():
    def later(table, target):
        return bleed(table, target)

    def strike(self, table, who, target):
        first = self.bleed(table, target)
        others = [bleed(table, target), later(table, target)]
        if (yield from first):
            for step in others:
                yield from step

    assert ali_attacks(ruleset(Helped, strike=strike), seed=1).state.combatants["joe"].hp == 17


def test_a_round_that_never_yields_is_an_error():
    with pytest.raises(affray.AffrayError, match="`play_round` yields nothing"):
        ali_attacks(ruleset(play_round=lambda self, table: None), seed=1)


def test_odds_still_take_the_default_of_a_choice():
    def strike(table, who, target):
        answer = yield from table.choose(target, "blow", who, ("drop", "stand"), "stand", "X1")
        yield from table.wound(target, 2 if answer == "stand" else 1, who)

    odds = affray.round_odds({"ruleset": on_attack(strike).name, "combatants": BOXERS})
    assert odds.combatants["joe"].damage == {2: 1}
