"""A concession, at any point of a random fight, through everything that reads a log."""

import itertools
import random
import tomllib

import pytest

import affray
from affray.events.codec import BODY, LINE, link
from affray.events.commands import Concede
from affray.regression.checking.departure import fight_departure, rerun_departure
from tests import fights
from tests.rules.table import attack, ayla, greatswords, orc, wolf


def conceded(number):
    rng = random.Random(number)
    for fight in itertools.islice(fights.playing(number, gm=False), rng.randint(1, 25)):
        if fight.over:
            fight.gm(rewind=1)
            break
    fight.concede(rng.choice(sorted(fight.state.sides)), by="seat")
    affray.play_out(fight, "random")
    return fight


RANDOM = pytest.mark.parametrize("number", range(30))


@RANDOM
def test_a_whatif_and_a_test_give_it_again_in_its_place(number):
    fight = conceded(number)
    found = affray.whatif(fight.lines)
    assert (found.difference, found.misfits, found.now) == (None, (), fight.result())
    assert rerun_departure(fight.lines) is None


@RANDOM
def test_an_extract_says_it(number):
    fight = conceded(number)
    text = affray.extract(fight.lines)
    assert "concede = " in text
    run = affray.run(tomllib.loads(text))
    assert (bool(run), run.fight.result()) == (True, fight.result())


def beaten(by="seat"):
    """Ayla does 5 to the orc, whose side then gives up."""
    fight = greatswords.start([ayla(), orc(), wolf()])
    for who, plan in ("ayla", attack("orc")), ("orc", {}), ("wolf", {}):
        fight.declare(who, **plan)
    fight.roll("ayla", 15)
    fight.declare("orc", targets=["ayla"])
    line = len(fight.lines) + 1
    fight.concede("foes", by=by)
    return fight, line


def test_a_whatif_lists_it_if_the_side_has_fallen_by_then():
    fight, line = beaten()
    found = affray.whatif(fight.lines, stats={"orc": {"hp": 5}})
    assert [one.line for one in found.misfits if isinstance(one.command, Concede)] == [line]


def test_a_recording_minds_it():
    fight, line = beaten()
    assert fight_departure(fight.lines, fight.lines[: line - 1]) is not None


def test_a_flight_is_explained_by_it_and_not_by_a_declaration():
    fight, line = beaten()
    reasons = affray.explain(fight.lines, line + 1).reasons
    assert [(one.line, one.rule) for one in reasons] == [(line, "C9"), (line + 1, "C9")]


@pytest.mark.parametrize(("by", "giver"), [("seat", "a player"), ("gm", "the GM")])
def test_an_audit_says_who_conceded(by, giver):
    fight, line = beaten(by)
    said = [finding.text for finding in affray.audit(fight.lines).findings()]
    assert f"Line {line}, round 2: {giver} conceded for the side foes." in said
    assert ("The GM did not step in." in said) == (by == "seat")


@pytest.mark.parametrize(("was", "now"), [(b'"concede"', b'"parley"'), (b'"side"', b'"team"')])
def test_an_unknown_type_is_unsound_but_may_be_newer(was, now):
    fight, line = beaten()
    *before, last = fight.lines[:line]
    body = last[BODY].replace(was, now)
    head = affray.audit(before).head.encode()
    report = affray.audit([*before, LINE % (link(head, body), body)])
    assert (report.sound, report.line) == (False, line)
    assert ("may be from a newer release" in report.verdict) == (now == b'"parley"')


def test_a_script_says_it_with_no_other_key():
    def run(**act):
        roster = [ayla(), orc()]
        return affray.run({"ruleset": "steps", "combatants": roster, "rounds": [{"gm": [act]}]})

    assert run(concede="Foes").fight.state.winner == "party"
    with pytest.raises(affray.BadInput, match=r"rounds\.1\.gm\.1.*'target' does not go with"):
        run(concede="foes", target="orc")
