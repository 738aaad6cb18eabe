"""The machine that drives a round. It alone decides what may follow what.

A round opens in `declare`, and ends in `aftermath`. A log shows four phases, and `ended`. The
machine has four more states, each a stage of one of those phases:

- `open` is the last stage of declare, if anyone has posted a seal. In a sealed fight everyone
  must, in the stage `seal`.
- `salt` is a stage of any phase, before a committed die that follows a decision. Protected seats
  give the salts that they have pledged, and nobody may decide anything.
- `turn` is a stage of contest, in which one combatant declares on its own turn.

Where attacks come one by one, each may go back from resolve to contest. The fight can end in any
state, and only a rewind leaves `ended`.

The machine holds no model, since only the fold changes a fight. A trigger is given the fight's
state for its guards to read, and answers with where it leads.
"""

from collections.abc import Callable
from typing import Any, Literal

from transitions import Event, Machine, MachineError

from affray.engine.round.conditions import can_declare
from affray.engine.state import State, Unwatched
from affray.events.consequences import DeclarationsAsked, SaltsAsked, TurnAsked
from affray.events.limits import MAX_ROUNDS

Trigger = Literal[
    "take_seals",
    "open_seals",
    "reveal",
    "take_salts",
    "mix",
    "ask",
    "act",
    "resolve",
    "next_attack",
    "settle",
    "next_round",
    "end",
    "rewind",
]


def owing(state: State, stage: str) -> tuple[str, ...]:
    """Who has yet to give this stage of declare a command, in id order."""
    now = state.this_round
    if not state.rules.blind_declarations:
        return ()
    answered = now.forfeits | now.declares.keys()
    if now.seals and stage != "open":
        answered |= now.seals.keys()
    asked = sorted(now.seals) if stage == "open" else state.ids
    everyone = state.combatants
    owed = []
    for name in asked:
        who = everyone[name]
        is_able = can_declare(state, who) if who.conditions else who.status == "standing"
        if is_able and name not in answered:
            owed.append(name)
    return tuple(owed)


def sealed(state: State) -> bool:
    return state.start.sealed


def no_seals(state: State) -> bool:
    return not (state.start.sealed or state.this_round.seals)


def all_declared(state: State) -> bool:
    return not (state.awaited and owing(state, "declare"))


def all_opened(state: State) -> bool:
    return not owing(state, "open")


def salts_due(state: State) -> bool:
    return bool(state.salting and state.salting.due)


def _in(phase: str) -> Callable[[State], bool]:
    def same_phase(state: State) -> bool:
        return state.phase == phase

    return same_phase


def undeclared(state: State) -> bool:
    """Whether the fight waits for a combatant to declare on its own turn."""
    asked = state.asked
    return (
        type(asked) is TurnAsked
        and asked.actor not in state.this_round.declares
        and can_declare(state, state.combatants[asked.actor])
    )


def last_round(state: State) -> bool:
    return state.round == Unwatched(state.rules.max_rounds or MAX_ROUNDS)


_PHASES = ["declare", "contest", "resolve", "aftermath"]
_PLAYING = [*_PHASES, "seal", "open", "turn", "salt"]
TABLE: dict[str, Any] = {
    "states": [*_PLAYING, "ended"],
    "initial": "declare",
    "auto_transitions": False,
    "transitions": [
        # trigger, source, destination, conditions, unless
        ["take_seals", "declare", "seal", sealed],
        ["open_seals", "seal", "open", all_declared],
        ["open_seals", "declare", "open", all_declared, no_seals],
        ["reveal", "declare", "contest", [all_declared, no_seals]],
        ["reveal", "open", "contest", all_opened],
        *(["take_salts", phase, "salt", salts_due] for phase in _PHASES),
        *(["mix", "salt", phase, _in(phase), salts_due] for phase in _PHASES),
        ["ask", "contest", "turn"],
        ["act", "turn", "contest", None, undeclared],
        ["resolve", "contest", "resolve"],
        ["next_attack", "resolve", "contest"],
        ["settle", "resolve", "aftermath"],
        ["next_round", "aftermath", "declare", None, last_round],
        ["end", _PLAYING, "ended"],
        ["rewind", [*_PLAYING, "ended"], "declare"],
    ],
}


class _Trigger(Event):
    """It tries guards, and no more: the stock class takes a third of a round's time, and logs."""

    def trigger(self, source: str, state: State) -> str | None:  # type: ignore[override]
        if (transitions := self.transitions.get(source)) is None:
            raise MachineError(f"{self.name} cannot be triggered in {source}")
        for transition in transitions:
            for guard in transition.conditions:
                if bool(guard.func(state)) is not guard.target:  # type: ignore[operator]
                    break
            else:
                return transition.dest
        return None


class RoundMachine(Machine):
    event_cls = _Trigger


MACHINE = RoundMachine(model=None, **TABLE)


def leads_to(state: State, source: str, trigger: Trigger) -> Any:
    """Where a trigger leads, or None if a guard forbids it."""
    return MACHINE.events[trigger].trigger(source, state)


def advance(state: State, source: str, trigger: Trigger) -> Any:
    """Where a trigger leads. One that is forbidden raises MachineError."""
    if destination := MACHINE.events[trigger].trigger(source, state):
        return destination
    raise MachineError(f"a guard forbids {trigger} in {source}")


def stage_of(state: State) -> str:
    """The machine's state while the fight waits."""
    if state.phase == "declare" and type(state.asked) is DeclarationsAsked:
        return state.asked.stage
    if type(state.asked) is SaltsAsked:
        return "salt"
    return "turn" if undeclared(state) else state.phase
