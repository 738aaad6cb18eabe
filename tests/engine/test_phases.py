import logging
from pathlib import Path

import pytest
from transitions import MachineError
from transitions.core import Condition
from transitions.extensions import GraphMachine

from affray.engine.round import phases
from affray.events.consequences import PhaseChanged
from tests.fights import played
from tests.rules.table import ayla, classic, orc


def _named(guards):
    return list(map(_named, guards)) if isinstance(guards, list) else guards and guards.__name__


def diagram():
    """Mermaid for the table, but for `end` and `rewind`, which leave every state."""
    ways = [
        [*way[:3], *map(_named, way[3:])]
        for way in phases.TABLE["transitions"]
        if isinstance(way[1], str)
    ]
    table = phases.TABLE | {"transitions": ways}
    drawn = GraphMachine(graph_engine="mermaid", show_conditions=True, **table).get_graph()
    arrows = [line for line in drawn.draw(None).splitlines() if "-->" in line]
    return "\n".join(["```mermaid", "stateDiagram-v2", "  direction LR", *arrows, "```"])


def test_the_manual_shows_the_generated_diagram():
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    assert diagram() in manual, f"put this in docs/rules.md:\n{diagram()}"


@pytest.mark.parametrize(
    ("source", "trigger"),
    [("declare", "resolve"), ("contest", "settle"), ("ended", "next_round"), ("resolve", "ask")],
)
def test_a_phase_cannot_be_skipped(source, trigger):
    with pytest.raises(MachineError):
        phases.advance(classic.start([ayla(), orc()]).state, source, trigger)


def test_the_guards_hold_a_round_until_all_have_answered():
    fight = classic.start([ayla(), orc()])
    fight.declare("ayla")
    for source, trigger in ("declare", "reveal"), ("seal", "open_seals"), ("declare", "take_seals"):
        with pytest.raises(MachineError, match=f"a guard forbids {trigger} in {source}"):
            phases.advance(fight.state, source, trigger)

    fight = classic.start([ayla(), orc()], turns="own")
    fight.roll("ayla", 6)
    fight.roll("orc", 1)
    assert phases.stage_of(fight.state) == "turn"
    assert phases.leads_to(fight.state, "turn", "act") is None


@pytest.mark.parametrize("ruleset", ["greatswords", "steps"])
def test_every_phase_change_is_a_trigger_of_the_machine(ruleset, monkeypatch):
    reached, trigger = [], phases.RoundMachine.event_cls.trigger

    def watched(*arguments):
        reached.append(trigger(*arguments))
        return reached[-1]

    monkeypatch.setattr(phases.RoundMachine.event_cls, "trigger", watched)
    for number in range(10):
        reached.clear()
        events = played(number, ruleset=ruleset).events
        logged = [one.phase for one in events if type(one) is PhaseChanged]
        assert [one for one in reached if one not in (None, "seal", "open")] == logged[1:]


def test_a_guard_that_is_false_stops_the_change(monkeypatch):
    guarded = phases.RoundMachine(model=None, **phases.TABLE)
    guarded.get_transitions("reveal")[0].conditions.append(Condition(lambda state: False))
    monkeypatch.setattr(phases, "MACHINE", guarded)
    fight = classic.start([ayla(), orc()])
    fight.declare("ayla")
    with pytest.raises(MachineError, match="a guard forbids reveal in declare"):
        fight.declare("orc")
    assert fight.state.phase == "declare"


def test_it_writes_nothing_to_an_embedders_log(caplog):
    with caplog.at_level(logging.DEBUG):
        played(1)
    assert caplog.records == []
