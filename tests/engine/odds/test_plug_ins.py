"""The odds are right for rulesets that claim nothing, and false claims are found out."""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest

import affray
from affray.engine import Claims, Greatswords, Steps
from affray.engine.kit.claims import claims_of
from affray.engine.kit.registry import RULESETS
from affray.engine.odds import check_claims
from affray.engine.rulesets.classic import Classic
from affray.engine.state import Combatant, State
from tests.duels import NO_REACTIONS, duel
from tests.engine.odds.plain import ATTACKS, check_round, check_short_duel


class Tap(affray.Ruleset, frozen=True):
    """In id order, each does d3 less 1."""

    name, revision = "tap", 1

    def play_round(self, table):
        for who, declared in table.declared():
            for target in map(table.state.combatants.get, declared.targets):
                if who.stands:
                    yield from self.strike(table, who, target)
                    table.check_end()
        yield from self.afterwards(table)

    def strike(self, table, who, target):
        roll = yield from table.roll(who, "tap", target, 3, rule="X1")
        yield from table.wound(target, roll.total - 1 + self.bonus(table.state, who), who, "X1")

    def bonus(self, state, who):
        return 0

    def afterwards(self, table):
        return ()


def regenerate(self, table):
    return table.heal(table.state.combatants["b"], 1, None, "X2", "regeneration")


def lose_heart(self, table):
    for who, _ in table.declared():
        if who.hp * 2 <= who.max_hp and (yield from table.roll(who, "morale", None, 2)).total == 1:
            yield from table.flee(who, "X2")
            table.check_end()


def doubles(self, table, who, target):
    one, other = (yield from table.roll(who, "tap", target, "2d2")).faces
    yield from table.wound(target, 2 if one > other else 0, who, "X1")


def dying_blow(self, table, who, target):
    yield from Tap.strike(self, table, who, target)
    if not target.stands:
        yield from Tap.strike(self, table, target, who)


def death_throes(self, table, who, target):
    yield from Tap.strike(self, table, who, target)
    yield from table.wound(who, 0 if target.stands else 1, target, "X2")


def stunning(self, table, who, target):
    face = (yield from table.roll(who, "tap", target, 3)).total
    yield from table.wound(target, face - 1, who, "X1")
    if face == 2:
        yield from table.inflict(target, "stun", who, "X2")


def festering(self, table, who, target):
    first, _ = target.conditions.get("maim", (table.state.round, 0))
    yield from table.wound(target, table.state.round - first, who, "X2")
    if (yield from table.roll(who, "tap", target, 2)).total == 2:
        yield from table.inflict(target, "maim", who, "X2")


VARIANTS = {
    "festering": {"strike": festering},
    "plain": {},
    "regeneration": {"afterwards": regenerate},
    "morale": {"afterwards": lose_heart},
    "doubles": {"strike": doubles},
    "dying blow": {"strike": dying_blow},
    "death throes": {"strike": death_throes},
    "stunning": {"strike": stunning},
    "fury": {"bonus": lambda self, state, who: who.hp - 2 <= 0},
    "second wind": {"bonus": lambda self, state, who: state.round >= 2},
    "odd rounds": {"bonus": lambda self, state, who: state.round % 2},
    "last round": {"bonus": lambda self, state, who: state.round == self.max_rounds},
    "a table of rounds": {"bonus": lambda self, state, who: (0, 0, 1, 0, 1)[state.round]},
    "high ground": {"bonus": lambda self, state, who: who.at[1] >= 0},
}


@pytest.fixture
def install(monkeypatch):
    def install(base, **members):
        ruleset = type(base)("Variant", (base,), {"name": "variant", **members}, frozen=True)
        monkeypatch.setitem(RULESETS, "variant", {1: ruleset})
        return ruleset

    return install


def small(first=3, second=4, **rules):
    return duel("variant", {"hp": first}, {"hp": second}, **rules)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_ruleset_that_claims_nothing(install, variant):
    install(Tap, **VARIANTS[variant])
    check_round(small(2, 2), ATTACKS)
    check_short_duel(small(max_rounds=4))


def test_a_long_duel_under_a_ruleset_that_claims_nothing(install):
    @cache
    def wins(a, b):
        """Of the 9 ways for a round to go, one changes nothing."""
        ways = [(a - on_a, b - on_b) for on_a, on_b in product(range(3), repeat=2)][1:]
        return Fraction(sum(1 if b <= 0 else a > 0 and wins(a, b) for a, b in ways), 8)

    install(Tap)
    assert affray.duel_odds(small(40, 40, max_rounds=0)).win["red"] == wins(40, 40)


def test_a_long_duel_in_which_a_condition_is_renewed(install):
    install(Tap, strike=stunning)
    odds = affray.duel_odds(small(20, 20, max_rounds=0))
    assert (sum(odds.win.values()), odds.left_out) == (1, 0)


def test_a_plug_ins_exploding_die_is_followed_and_the_rest_is_left_out(install):
    def strike(self, table, who, target):
        while (yield from table.roll(who, "tap", target, 2)).total == 2:
            yield from table.wound(target, 1, who, "X1")

    install(Tap, strike=strike)
    odds = affray.round_odds(small(99, 99), declare={"b": {"action": "hold"}})
    assert odds.combatants["b"].damage == {n: Fraction(1, 2 ** (n + 1)) for n in range(30)}
    assert odds.left_out == Fraction(1, 2**30)


def test_one_that_repeats_a_label_is_refused(install):
    def strike(self, table, who, target):
        for _ in range(2):
            yield from table.roll(who, "tap", target, 2, die=0)

    install(Tap, strike=strike)
    with pytest.raises(affray.Unsolvable, match="repeats a die's label"):
        affray.round_odds(small())


@pytest.mark.parametrize("base", [Greatswords, Steps, Classic])
def test_a_subclass_keeps_claims_only_while_it_plays_the_same(install, base):
    renamed = install(base, __annotations__={"max_rounds": int}, max_rounds=9, helper=len)
    assert claims_of(renamed()) is base.claims
    assert claims_of(install(base, play_round=Tap.play_round)()) == Claims()
    assert claims_of(install(base, play_round=Tap.play_round, claims=base.claims)()) is base.claims


def test_a_subclass_whose_terms_read_hit_points(install):
    def combat_terms(self, state, actor, declaration, target):
        return [("fury", 10 if actor.hp == 1 else 0, "X1")]

    install(Greatswords, combat_terms=combat_terms)
    scenario = duel("variant", {"hp": 2, "damage": 1}, {"hp": 1, "damage": 1}, max_rounds=0)
    # b always hits, and a half the time at first, and then always, when both fall.
    assert affray.duel_odds(scenario).win == {"red": Fraction(1, 2), "blue": 0}


def test_a_subclass_whose_check_reads_hit_points(install):
    def check(self, state, actor, weapon, declaration):
        if declaration.targets and actor.hp == 1:
            raise affray.Refused("cannot_act", "it is too weak")

    install(Greatswords, check=check)
    sure = {"hp": 2, "damage": 1, "cr": 20}
    assert affray.duel_odds(duel("variant", sure, sure)).unfinished == 1


@pytest.mark.parametrize(
    ("variant", "claim"),
    [
        ("doubles", "totals_only"),
        ("fury", "hp_only_fells"),
        ("morale", "hp_only_fells"),
        ("second wind", "rounds_are_alike"),
        ("high ground", "squares_are_alike"),
    ],
)
def test_a_false_claim_is_found_and_named(install, variant, claim):
    install(Tap, **VARIANTS[variant], claims=Claims(**{claim: True}))
    faults = check_claims(affray.Fight.start(small()).state)
    assert faults
    assert all(f"`{claim}`" in fault for fault in faults)


def test_a_false_reading_is_found(install):
    class Careless(Claims):
        def reading(self, state, roll):
            return roll.total > 1

    install(Tap, claims=Careless())
    assert "a method of Careless" in check_claims(affray.Fight.start(small()).state)[0]


@pytest.mark.parametrize(
    ("ruleset", "rules"),
    [
        ("greatswords", {"criticals": True, "fumbles": True, "fumble_effect": "none"}),
        ("steps", {"ladder": ["d2"], "reactions": NO_REACTIONS}),
        ("classic", {}),
    ],
)
def test_our_claims_hold(ruleset, rules):
    state = affray.Fight.start(duel(ruleset, {"damage": 2}, {"damage": 2}, **rules)).state
    assert check_claims(state, {"a": ATTACKS["a"]}, most_plays=2_000) == []


def test_what_is_too_big_to_check_says_so():
    with pytest.raises(affray.Unsolvable):
        check_claims(affray.Fight.start(duel("steps", {}, {})).state, most_plays=100)


def test_the_odds_know_of_every_part_of_a_state():
    """A new part that rounds can change must go into `state_key`."""
    keyed = "id status at hp max_hp speed slot dropped items stats conditions disengaged scars "
    keyed += "rises uses memory combatants shaken map"
    fixed = "conceded name side weapons meta tags abilities saves morale orders start rules "
    fixed += "hidden blind"
    derived = "weapon helpless ids sides squares risers sizes longest_reach held full"
    course = "phase round this_round request asked awaited commitment reused_keys ended"
    keyed += " fate figures boosts sources"
    derived += " remedies ties moments"
    course += " reused_faces salting resisted"
    refused = "home charmer summoner summoned zones zoned zone_bound"
    known = f"{keyed} {fixed} {derived} {course} {refused}".split()
    assert {*Combatant.__struct_fields__, *State.__struct_fields__} <= {*known}


def test_a_duel_of_a_hundred_stages_that_circle_is_solved(install):
    """b regains 1 a round. Each pair of hit points is a stage, and most can be reached again."""
    most = 10
    wins = dict.fromkeys(product(range(1, most + 1), repeat=2), 0.0)
    for a in range(1, most + 1):
        for _, b in product(range(60), range(1, most + 1)):
            wins[a, b] = (1 / 9) * sum(
                1 if on_b >= b else on_a < a and wins[a - on_a, min(b - on_b + 1, most)]
                for on_a, on_b in product(range(3), repeat=2)
            )

    install(Tap, afterwards=regenerate)
    odds = affray.duel_odds(small(most, most, max_rounds=0))
    assert float(odds.win["red"]) == pytest.approx(wins[most, most], rel=1e-9)
    assert odds.left_out < 1e-30
