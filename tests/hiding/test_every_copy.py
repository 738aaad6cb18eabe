"""Every copy of every random fight is sound, and its links show no gap."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import affray
from affray.engine.hiding.standins import filled
from affray.engine.hiding.withholding import PublicLines
from affray.events.codec import event_of
from affray.events.consequences import Partial
from affray.testing import fights, scenarios
from affray.testing.hiding import check_copies
from tests.hiding.ambushes import cave, copy_for

TABLES = [("classic", {}), ("classic", {"turns": "own"}), ("greatswords", {}), ("steps", {})]


@pytest.mark.parametrize(("ruleset", "rules"), TABLES)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(data=st.data())
def test_every_copy_is_sound(ruleset, rules, data):
    kinds = [{"secrets": True, "packs": ["basic"]}] * 3 + [{"secrets": True}, {"packs": ["basic"]}]
    kind = data.draw(st.sampled_from(kinds))
    check_copies(data.draw(fights(scenarios(ruleset, rules=rules, **kind))))


@pytest.mark.parametrize(
    "orders", [{"use": [{"ability": "healing_potion"}]}, {"prefer": [{"condition": "asleep"}]}]
)
def test_orders_may_name_what_nobody_in_view_has(orders):
    fight = affray.Fight.start(cave("classic", packs=["basic"], orders={"party": orders}))
    assert affray.audit(copy_for(fight.lines)).sound


def whole_events(lines):
    return [filled(one) if isinstance(one, Partial) else one for one in map(event_of, lines)]


def causes(events, line):
    return [events[line - back] for back in (*events[line].because, *events[line].after)]


def test_links_point_to_the_same_causes_across_lines_that_are_left_out():
    fight = affray.Fight.start(cave("classic"), dice="entered")
    fight.declare("ayla", targets=["ogre"])
    fight.declare("ogre")
    while fight.state.round == 1:
        fight.gm(note="hush", private=True)
        fight.gm(target="ogre", give="pebble")
        request = fight.pending[0]
        fight.roll(request.actor, [19 if request.dice == "1d20" else 5])
    whole, copy = list(fight.events), whole_events(copy_for(fight.lines))
    assert len(copy) < len(whole)

    def story(events):
        return [
            (one.type, [(it.type, getattr(it, "faces", ())) for it in causes(events, line)])
            for line, one in enumerate(events)
            if one.type in ("rolled", "damaged")
        ]

    assert story(copy) == story(whole)
    assert ("rolled", (5,)) in story(copy)[-1][1]


@pytest.mark.parametrize(("sides", "read"), [((), ()), (("monsters",), (("ogre", "hp", 731),))])
def test_an_amount_does_not_name_the_hidden_figure_that_it_was_read_from(sides, read):
    breath = {"breath": {"range": 30, "does": [{"damage": "hp"}]}}
    fight = affray.Fight.start(cave("classic", {"abilities": ["breath"]}, abilities=breath), seed=1)
    fight.declare("ayla")
    fight.declare("ogre", ability="breath", targets=["ayla"])
    copy = whole_events(copy_for(fight.lines, *sides))
    assert [one.read for one in copy if one.type == "damaged"] == [read]


@pytest.mark.parametrize("sealed", [False, True])
def test_a_declaration_on_an_own_turn_is_public_at_once_and_is_no_seal(sealed):
    scenario = cave("classic", rules={"turns": "own"})
    fight = affray.Fight.start(scenario, seed=1, sealed=sealed)
    fight.declare(fight.pending[0].actor, by="seat")
    public = PublicLines()
    public.follow(fight.events)
    assert public.length == len(fight.lines)
    fight.declare(fight.pending[0].actor, by="seat")
    for log in fight.lines, copy_for(fight.lines):
        report = affray.audit(log)
        assert (report.sound, report.replaced, report.seals_opened) == (True, 0, 0)
