"""The phase machine. It alone decides which phase may follow which.

- Nothing is rolled before contest, so declarations are made blind.
- A round that is played out passes through all four phases, in order. In `steps` each further
  attack goes back from resolve to contest.
- The fight can end in any phase, and only a rewind leaves `ended`.
"""

from functools import cached_property
from typing import Any, Literal

from transitions import EventData, Machine, State, Transition

from affray.events.consequences import Phase

Trigger = Literal["reveal", "resolve", "next_attack", "settle", "next_round", "end", "rewind"]

_PLAYING = ["declare", "contest", "resolve", "aftermath"]
TABLE: dict[str, Any] = {
    "states": [*_PLAYING, "ended"],
    "initial": "declare",
    "auto_transitions": False,
    "transitions": [
        ["reveal", "declare", "contest"],
        ["resolve", "contest", "resolve"],
        ["next_attack", "resolve", "contest"],
        ["settle", "resolve", "aftermath"],
        ["next_round", "aftermath", "declare"],
        ["end", _PLAYING, "ended"],
        ["rewind", [*_PLAYING, "ended"], "declare"],
    ],
}


class _Step(Transition):
    """The table has no conditions or callbacks, and looking for them is most of the cost."""

    def execute(self, event_data: EventData) -> bool:
        event_data.model.state = self.dest  # type: ignore[attr-defined]
        return True


class _Phase(State):
    """No phase is an Enum, which the library would otherwise ask at each use of its name."""

    @cached_property
    def name(self) -> str:
        return str(self.value)


class _PhaseMachine(Machine):
    state_cls = _Phase
    transition_cls = _Step

    def get_model_state(self, model: Any) -> State:
        return self.states[model.state]


# One machine serves every fight and thread: it holds no model, and `queued` stays off.
MACHINE = _PhaseMachine(model=None, **TABLE)


class _Marker:
    __slots__ = ("state",)
    state: Phase


def advance(phase: Phase, trigger: Trigger) -> Phase:
    """The phase that `trigger` leads to. One that the table forbids raises MachineError."""
    marker = _Marker()
    marker.state = phase
    MACHINE.events[trigger].trigger(marker)
    return marker.state
