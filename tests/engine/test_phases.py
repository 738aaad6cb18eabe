from itertools import pairwise
from pathlib import Path

import pytest
from transitions import Machine, MachineError
from transitions.core import Condition
from transitions.extensions import GraphMachine

from affray.engine.round import phases
from affray.events.consequences import PhaseChanged
from tests.fights import played


def diagram():
    """Mermaid for the table. It leaves out the styling, which would not suit a dark page."""
    drawn = GraphMachine(graph_engine="mermaid", **phases.TABLE).get_graph().draw(None)
    arrows = [line for line in drawn.splitlines() if "-->" in line]
    return "\n".join(["```mermaid", "stateDiagram-v2", "  direction LR", *arrows, "```"])


def test_the_manual_shows_the_generated_diagram():
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    assert diagram() in manual, f"put this in docs/rules.md:\n{diagram()}"


@pytest.mark.parametrize(
    ("phase", "trigger"), [("declare", "resolve"), ("contest", "settle"), ("ended", "next_round")]
)
def test_a_phase_cannot_be_skipped(phase, trigger):
    with pytest.raises(MachineError):
        phases.advance(phase, trigger)


@pytest.mark.parametrize("ruleset", ["greatswords", "steps"])
def test_every_phase_change_is_a_trigger_of_the_machine(ruleset, monkeypatch):
    seen = []

    def watch():
        seen.append(True)

    monkeypatch.setattr(phases.MACHINE, "_finalize_event", [watch])
    changes = []
    for number in range(10):
        entered = [
            e.phase for e in played(number, ruleset=ruleset).events if type(e) is PhaseChanged
        ]
        changes += pairwise(entered)
    assert len(seen) == len(changes)
    assert (("resolve", "contest") in changes) == (ruleset == "steps")


def test_a_guard_that_is_false_stops_the_change(monkeypatch):
    guarded = Machine(model=None, **phases.TABLE)
    guarded.get_transitions("reveal")[0].conditions.append(Condition(lambda: False))
    monkeypatch.setattr(phases, "MACHINE", guarded)
    with pytest.raises(MachineError, match="a guard forbids reveal in declare"):
        phases.advance("declare", "reveal")
    assert phases.advance("contest", "resolve") == "resolve"
