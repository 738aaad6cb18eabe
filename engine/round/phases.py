"""The phase machine. It alone decides which phase may follow which.

- Nothing is rolled before contest, so declarations are made blind.
- A round that is played out passes through all four phases, in order. Where attacks come one
  by one, each may go back from resolve to contest.
- The fight can end in any phase, and only a rewind leaves `ended`.
"""

from typing import Any, Literal

from transitions import Machine, MachineError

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


# One machine serves every fight and thread: it holds no model, and `queued` stays off.
MACHINE = Machine(model=None, **TABLE)


class _Marker:
    __slots__ = ("state",)
    state: Phase


def advance(phase: Phase, trigger: Trigger) -> Phase:
    """The phase that `trigger` leads to. One that the machine forbids raises MachineError."""
    marker = _Marker()
    marker.state = phase
    if not MACHINE.events[trigger].trigger(marker):
        raise MachineError(f"a guard forbids {trigger} in {phase}")
    return marker.state
