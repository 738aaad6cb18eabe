"""What an author writes in the plain way works, with nothing done by hand."""

import ast
from fractions import Fraction

import pytest

import affray
import affray.engine
from affray.engine import D20, Claims, Greatswords, Option, Steps
from affray.engine.commands.listing import declarations_for
from affray.events.commands import Concede, Event
from tests.cli.play.table import play
from tests.plugins.packages import EXAMPLE, Slugfest, own_rulesets

BOXERS = [{"id": "ali", "side": "red", "hp": 20}, {"id": "joe", "side": "blue", "hp": 20}]


@pytest.fixture(autouse=True)
def _own_rulesets():
    with own_rulesets():
        yield


def ruleset(base=affray.Ruleset, **members):
    members = {"name": "mine", "revision": 1} | members
    return affray.register(type(base)("Mine", (base,), members, frozen=True))


def on_attack(strike, **members):
    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, strike)

    return ruleset(play_round=play_round, **members)


def ali_attacks(kind, **dice):
    fight = affray.Fight.start({"ruleset": kind.name, "combatants": BOXERS}, **dice)
    fight.declare("ali", targets=["joe"])
    fight.declare("joe")
    return fight


def rolled(fight):
    return [event for event in fight.events if event.type == "rolled"]


def told(fight, kind):
    return next(affray.sentence(one, fight.state) for one in fight.events if one.type == kind)


def test_an_entered_damage_roll_is_a_damage_roll():
    fight = ali_attacks(affray.register(Slugfest), dice="entered")
    fight.roll("ali", 15)
    fight = affray.Fight.resume(fight.lines)
    fight.roll("ali", 6)
    assert [(roll.dice, roll.faces) for roll in rolled(fight)] == [("1d20", (15,)), ("1d8", (6,))]
    assert (fight.state.combatants["joe"].hp, affray.audit(fight.lines).sound) == (14, True)


def test_two_attacks_on_one_target_have_their_own_faces():
    def flurry(table, who, target):
        for _ in range(2):
            yield from table.roll(who, "jab", target, "1d1000", rule="X1")

    first, second = rolled(ali_attacks(on_attack(flurry), seed=1))
    assert first.faces != second.faces


def test_an_option_refuses_a_value_that_it_does_not_offer():
    on_attack(None, declares={"stance": Option("How you stand.", ("high", "low"))})
    fight = affray.Fight.start({"ruleset": "mine", "combatants": BOXERS}, seed=1)
    with pytest.raises(affray.Refused, match=r"'hihg' is not on offer.*did you mean 'high'"):
        fight.declare("ali", targets=["joe"], options={"stance": "hihg"})


def test_a_cause_of_its_own_is_read_back_and_told_as_that():
    def poison(table, who, target):
        yield from table.wound(target, 2, target, "X1", "poison")

    fight = ali_attacks(on_attack(poison), seed=1)
    assert affray.replay(fight.lines).combatants["joe"].hp == 18
    assert "poison" in told(fight, "damaged")
    assert "from joe" not in told(fight, "damaged")


def test_an_action_of_its_own_is_told_as_that():
    affray.register(Slugfest)
    fight = affray.Fight.start({"ruleset": "slugfest", "combatants": BOXERS}, seed=1)
    fight.declare("ali", action="breathe")
    assert "breathe" in told(fight, "declare")


def test_an_event_that_could_not_be_read_back_is_not_acknowledged():
    class Bled(Event, frozen=True, tag="bled"):
        who: str

    kind = on_attack(lambda table, who, target: iter([Bled(target.id)]))
    fight = affray.Fight.start({"ruleset": kind.name, "combatants": BOXERS}, seed=1)
    fight.declare("ali", targets=["joe"])
    before = fight.lines[:]
    with pytest.raises(affray.AffrayError, match=r"table\.tell"):
        fight.declare("joe")
    assert (fight.lines, affray.replay(fight.lines)) == (before, fight.state)


@pytest.mark.parametrize(
    ("strike", "cause"),
    [
        (lambda table, *_: iter([table.roll("ali", "jab", "joe", D20)]), "`yield from`"),
        (lambda *_: iter([Concede("blue", by="gm")]), "only people give commands"),
        (lambda table, *_: table.tell("odd", "ali", "", "X1", n=2**53), r"2\^53"),
        (lambda table, *_: table.tell("odd", "ali", "", "X1", n=object()), "unsupported"),
        (lambda table, *_: table.tell("odd", "ali", "", "X1", "max"), "no combatant 'max'"),
        (lambda table, *_: table.choose(None, "way", None, ("a", "b"), "a", "X1"), "nobody could"),
        (lambda table, *_: table.choose("ali", "way", None, ("a", ""), "a", "X1"), "is a word"),
    ],
)
def test_what_a_log_cannot_hold_is_named(strike, cause):
    with pytest.raises(affray.AffrayError, match=f"a log cannot hold: .*{cause}"):
        ali_attacks(on_attack(strike), seed=1)


@pytest.mark.parametrize("against", ["ali", None])
def test_a_roll_against_oneself_or_nobody_is_no_damage_to_the_log(against):
    def nerve(table, who, target):
        yield from table.roll(who, "nerve", against, "2d6", rule="X1")

    lines = ali_attacks(on_attack(nerve), seed=1).lines
    assert sum(dice.rolls for dice in affray.luck(lines).dice) == 2
    assert "nerve" in affray.replay_page(lines)


@pytest.mark.parametrize("claims", [Claims(), Claims(hp_only_fells=True, rounds_are_alike=True)])
def test_exact_odds_count_regeneration(claims):
    """Ali fells Joe with two hits running, and a miss lets Joe heal. Joe needs one hit."""

    def play_round(self, table):
        ali, joe = table.state.combatants.values()
        face = (yield from table.roll(ali, "bout", joe, "1d3", rule="X1")).total
        if face == 1:
            yield from table.wound(joe, 1, ali, "X1")
        elif face == 2:
            yield from table.heal(joe, 1, joe, "X2", "regeneration")
        else:
            yield from table.wound(ali, 1, joe, "X1")

    roster = [BOXERS[0] | {"hp": 1}, BOXERS[1] | {"hp": 2}]
    ruleset(play_round=play_round, claims=claims)
    odds = affray.duel_odds({"ruleset": "mine", "rules": {"max_rounds": 0}, "combatants": roster})
    # With p at 2 hp and q at 1: p = (q + p) / 3 and q = (1 + p) / 3. With no healing p is 1/4.
    assert odds.win["red"] == Fraction(1, 5)


def test_an_option_of_its_own_serves_menus_and_bots():
    def strike(table, who, target):
        power = table.state.declaration(who.id).option("power")
        yield from table.wound(target, 9 if power else 1, who, "X1")

    on_attack(strike, declares={"power": Option("Hit harder.")})
    fight = affray.Fight.start({"ruleset": "mine", "combatants": BOXERS}, seed=1)
    assert fight.menu("ali").options == {"power": (True,)}
    affray.play_out(fight, "random")
    assert {one.amount for one in fight.events if one.type == "damaged"} == {1, 9}


def test_the_terminal_takes_a_borrowed_style(tmp_path, monkeypatch):
    def strike(table, who, target):
        yield from table.wound(target, len(table.state.declaration(who.id).style), who, "X1")

    monkeypatch.chdir(tmp_path)
    on_attack(strike, declares={"style": Option("How you swing.", ("wild",))})
    play({"ruleset": "mine", "combatants": BOXERS}, "attack joe wild", "hold", "quit")
    assert affray.replay("fight.jsonl").combatants["joe"].hp == 20 - len("wild")


@pytest.mark.parametrize(
    ("base", "dropped", "kept"),
    [(Greatswords, "force", "disengage"), (Steps, "style", "goals"), (Steps, "defense", "style")],
)
def test_house_rules_may_drop_an_option(base, dropped, kept):
    declares = {name: option for name, option in base.declares.items() if name != dropped}
    kind = ruleset(base, declares=declares)
    fight = affray.Fight.start({"ruleset": kind.name, "combatants": BOXERS}, seed=1)
    listed = declarations_for(fight.state, "ali")
    assert any(one.option(kept) for one in listed)
    assert not any(one.option(dropped) for one in listed)


def test_the_example_is_short_and_uses_public_names_alone():
    source = (EXAMPLE / "slugfest.py").read_text(encoding="utf-8")
    public = {"affray": affray.__all__, "affray.engine": affray.engine.__all__}
    for node in ast.walk(ast.parse(source)):
        assert not isinstance(node, ast.Import)
        if isinstance(node, ast.ImportFrom) and node.module != "typing":
            assert {one.name for one in node.names} <= set(public[node.module])
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
    assert len(source.splitlines()) <= 65
