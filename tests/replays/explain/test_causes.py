"""Causes are recorded as the rules play, and an explanation only follows them."""

import pickle
import re
from contextlib import nullcontext
from copy import copy, deepcopy

import pytest
from msgspec.structs import replace

import affray
from affray.engine import D20
from affray.engine.commands.opening import restarted
from affray.events import Command, Damaged
from affray.events.codec import event_of
from affray.events.errors import AffrayError
from affray.replays.explain import explain, explanations
from affray.testing.explanations import check_explanations
from tests import dungeons
from tests.fights import DUEL, played
from tests.logs import forged, lines_of, plain
from tests.replays.plugin import installed


class Bracing(affray.Ruleset, frozen=True):
    """A taunt, a roll to hit, a roll for damage, and the victim's choice."""

    name = "bracing"
    revision = 1

    names: str = ""

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.strike)

    def strike(self, table, who, target):
        taunt = yield from table.roll(who, "taunt", target, "1d4")
        hit = yield from table.roll(who, "attack", target, D20, because=(who,))
        if hit.total >= 10:
            damage = yield from table.roll(who, "damage", target, "1d8", because=(hit,))
            answer = yield from table.choose(target, "brace", who, ("yes", "no"), "no", "X2")
            because = {"right": (damage,), "wrong": (taunt,), "answer": (answer,)}.get(self.names)
            because = damage if self.names == "bare" else because
            yield from table.wound(target, damage.total, who, "X1", because=because)


def braced(names=""):
    """Ann misses, and the orc hits her for 7."""
    combatants = [{"id": "ann", "side": "party", "hp": 20}, {"id": "orc", "side": "foes", "hp": 20}]
    scenario = {"ruleset": "bracing", "rules": {"names": names}, "combatants": combatants}
    with installed(Bracing):
        fight = affray.Fight.start(scenario, dice="entered")
        fight.declare("ann", targets=["orc"])
        fight.declare("orc", targets=["ann"])
        for who, face in ("ann", 1), ("ann", 2), ("orc", 3), ("orc", 19), ("orc", 7):
            fight.roll(who, face)
        fight.choose("ann", "no")
    return fight.lines


def why(log, kind, **fields):
    return explain(log, lines_of(log, kind, **fields)[0])


def faces_in(log, explanation):
    cited = [plain(log)[line - 1] for line in sorted({one.line for one in explanation.reasons})]
    return [event["faces"][0] for event in cited if event["type"] == "rolled"]


def text(explanation):
    return "\n".join(reason.text for reason in explanation.reasons)


def in_format_1(log):
    """The same commands, in a fight that began under release 1.0.0."""
    start, *events = map(event_of, log)
    newer = ("common_revision", "longest_effect", "pursuit")
    rules = {name: value for name, value in start.rules.items() if name not in newer}
    with installed(Bracing):
        fight = affray.Fight.open(restarted(replace(start, rules=rules, format=1)))
        for command in events:
            if isinstance(command, Command):
                fight.send(command)
    assert not re.search(b'because|after"', b"".join(fight.lines))
    return fight.lines


def test_without_asking_a_plug_in_gets_its_strike_as_what_led_up_to_a_blow():
    found = why(log := braced(), "damaged")
    assert faces_in(log, found) == [3, 19, 7]
    assert "ann chooses “no”" in text(found)
    assert "led up to this" in text(found)


def test_an_author_can_name_the_exact_causes():
    found = why(log := braced("right"), "damaged")
    assert faces_in(log, found) == [19, 7]
    assert "led up" not in text(found)


def test_a_cause_that_is_no_event_is_an_error_that_says_what_to_name():
    with pytest.raises(AffrayError, match=r"'no' is named as a cause.*table\.last_choice"):
        braced("answer")
    with pytest.raises(AffrayError, match=r"as a tuple, as in because=\(roll,\)"):
        braced("bare")


def test_the_check_finds_a_roll_that_decided_an_amount_and_is_not_named():
    with installed(Bracing):
        check_explanations(braced())
        check_explanations(braced("right"))
        with pytest.raises(AssertionError, match="depends on orc's damage roll"):
            check_explanations(braced("wrong"))


@pytest.mark.parametrize("number", range(6))
@pytest.mark.parametrize("play", [played, dungeons.played])
def test_our_rulesets_name_every_cause_and_name_them_rightly(play, number):
    log = play(number).lines
    assert not any("after" in event for event in plain(log))
    check_explanations(log)


def breath():
    abilities = {"breath": {"range": 30, "does": [{"damage": "hp"}]}}
    combatants = [
        {"id": "dragon", "side": "foes", "hp": 15, "abilities": ["breath"]},
        {"id": "knight", "side": "party", "hp": 40, "weapons": [{"name": "axe", "damage": "1d8"}]},
    ]
    rules = {"abilities": abilities}
    scenario = {"ruleset": "greatswords", "rules": rules, "combatants": combatants}
    fight = affray.Fight.start(scenario, dice="entered")
    fight.declare("dragon", ability="breath", targets=["knight"])
    fight.declare("knight", targets=["dragon"])
    fight.roll("knight", 15)
    assert fight.state.combatants["dragon"].hp == 10
    return fight.lines


def test_an_amount_says_which_figure_it_was_taken_from():
    found = why(breath(), "damaged", who="knight")
    assert "taken from dragon's hp, which at that moment was 15." in text(found)


@pytest.mark.parametrize("is_installed", [True, False])
def test_an_old_log_gets_its_causes_from_the_rules_or_claims_none(is_installed):
    log = in_format_1(braced("right"))
    with installed(Bracing) if is_installed else nullcontext():
        found = why(log, "damaged")
    assert faces_in(log, found) == ([19, 7] if is_installed else [])
    assert ("No cause is shown" in text(found)) != is_installed


def test_an_old_log_has_no_causes_from_where_it_is_unsound_until_the_next_round():
    fight = affray.Fight.start(DUEL | {"revision": 1}, seed=1)
    for _ in range(2):
        for who, other in ("ayla", "orc"), ("orc", "ayla"):
            fight.declare(who, targets=[other])
    log = in_format_1(fight.lines)
    verdicts = lines_of(log, "judged")
    found = explanations(forged(log, verdicts[0], cap=99))
    unlinked = ["No cause is shown" in text(found[line - 1]) for line in verdicts]
    assert unlinked == [True, True, False, False]


@pytest.mark.parametrize("back", [0, -1, 10**9])
def test_a_forged_link_leads_nowhere_and_is_unsound(back):
    line = lines_of(log := breath(), "damaged")[0]
    log = forged(log, line, because=[back])
    assert {reason.line for reason in explain(log, line).reasons} == {line}
    assert affray.audit(log).line == line


@pytest.mark.parametrize(
    "twin_of",
    [copy, deepcopy, lambda f: pickle.loads(pickle.dumps(f)), lambda f: f.resume(f.lines)],
)
def test_a_copy_counts_the_same_lines_whatever_has_come_between(twin_of):
    steps = [
        lambda fight: fight.declare("ayla", targets=["orc"]),
        lambda fight: fight.gm(note="a note"),
        lambda fight: fight.gm(target="orc", damage=1),
        lambda fight: fight.declare("orc", targets=["ayla"]),
        lambda fight: fight.gm(note="another"),
        lambda fight: fight.roll("ayla", 19),
        lambda fight: fight.roll("orc", 19),
    ]
    fight = affray.Fight.start(DUEL, dice="entered")
    twin = twin_of(fight)
    for step in steps:
        step(fight)
        step(twin := twin_of(twin))
    assert twin.lines == fight.lines
    line = lines_of(fight.lines, "rolled")[0]
    assert fight.events[line - 1].because == (line - lines_of(fight.lines, "declare")[0],)


def test_events_that_differ_only_in_their_causes_are_equal():
    bare = Damaged("orc", 3, 4, "ayla", "attack", "K3")
    assert {replace(bare, because=(1,))} == {bare}
    assert replace(bare, hp=5) != bare


def test_one_who_must_make_way_to_stand_does_both_because_of_the_cure():
    combatants = [
        {"id": "ayla", "side": "party", "hp": 5, "at": [0, 0]},
        {"id": "bo", "side": "party", "hp": 5, "at": [1, 0]},
        {"id": "orc", "side": "foes", "hp": 5, "at": [3, 0]},
    ]
    scenario = {
        "ruleset": "classic",
        "ground": {"rows": ["...."], "per_square": 1},
        "combatants": combatants,
    }
    fight = affray.Fight.start(scenario, seed=1)
    fight.gm(target="ayla", damage=5)
    fight.gm(target="bo", place=[0, 0])
    _, cure, aside, up, *_ = fight.gm(target="ayla", heal=1)
    assert (cure.type, aside.gait, up.status) == ("healed", "aside", "standing")
    assert (aside.because, up.because) == ((1,), (2,))
