"""The first event at which a fight departs from its recording, in words, with the rule to blame."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from affray.engine.state import State
from affray.events.commands import Event
from affray.events.consequences import (
    DeclarationsAsked,
    PhaseChanged,
    RollAsked,
    Rolled,
    Term,
    TurnBegan,
)
from affray.events.log import LogSource
from affray.events.text import inert
from affray.regression.checking.gist import SUMS, alike, gist, happenings
from affray.replays.diff import Field, brief, fields_apart
from affray.replays.folding import replay
from affray.replays.rerun import Change, Rerun
from affray.replays.rerun.rereading import rereadable
from affray.replays.story import ending, sentence

_CITED = re.compile(r"\(([A-Z][0-9]+h?)\)$")
_FIELDS_TOLD = 4
_ROLLS_TOLD = 4
_PARTIES = ("who", "actor", "against", "target", "source")
_ROLLED_UNDER = {
    "combat": "G3",
    "resist": "G5h",
    "critical": "G14",
    "attack": "S2",
    "defense": "S3",
    "damage": "S5h",
    "harm": "S8h",
    "free_attack": "S9h",
    "free_defense": "S3",
    "free_damage": "S5h",
}


class Departure(Struct, frozen=True):
    """`line` is the recording's. `recorded` and `now` are sentences, and `rule` may be empty.

    `rolls` are the sentences of the rolls that led to it.
    """

    line: int
    round: int
    rule: str
    recorded: str
    now: str
    values: str = ""
    rolls: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"line {self.line}, round {self.round}"

    def report(self) -> list[str]:
        lines = [f"rolled:   {roll}" for roll in self.rolls]
        lines += [f"recorded: {self.recorded}", f"now:      {self.now}"]
        return [*lines, f"changed:  {self.values}"] if self.values else lines


class _Ending(Event, frozen=True):
    """A result, in the form that `fields_apart` compares."""

    result: dict[str, Any]


class _Past:
    """What both fights had in common: the rules cited, and this round's or this turn's rolls."""

    def __init__(self) -> None:
        self.cited: Counter[str] = Counter()
        self._rolls: list[Rolled] = []

    def add(self, event: Event) -> None:
        self.cited[rule_of(event)] += 1
        match event:
            case PhaseChanged("declare") | TurnBegan():
                self._rolls.clear()
            case Rolled():
                self._rolls.append(event)

    def rolls_behind(self, state: State, *events: Event) -> tuple[str, ...]:
        """The rolls between those whom an event names, or else by or against one, or the last."""
        named = [{getattr(event, field, "") for field in _PARTIES} for event in events]
        between = [r for r in self._rolls if any({r.who, r.against} <= ids for ids in named)]
        near = [r for r in self._rolls if any({r.who, r.against} & ids for ids in named)]
        rolls = between or near or self._rolls[-1:]
        return tuple(sentence(roll, state) for roll in rolls[-_ROLLS_TOLD:])


def rerun_departure(log: LogSource, change: Change | None = None) -> Departure | None:
    """Where a log's commands, played again with its dice, first give something else."""
    with rereadable(log) as source:
        rerun = Rerun(source, change, alike=alike)
        past = _Past()
        for _, _, event in rerun:
            past.add(event)
    if not (found := rerun.difference):
        return None
    if found.expected is not None:
        return _between(found.line, found.recorded, found.expected, rerun.state, past)
    refused_by = _CITED.search(found.problem)
    rule = refused_by[1] if refused_by else rule_of(found.recorded)
    recorded = sentence(found.recorded, rerun.state)
    rolls = past.rolls_behind(rerun.state, found.recorded)
    return Departure(found.line, found.round, rule, recorded, found.problem, rolls=rolls)


def fight_departure(recording: LogSource, fight: LogSource) -> Departure | None:
    """Where one log first departs from another. Both must be rereadable."""
    past, line = _Past(), 0
    for old, new in zip_longest(happenings(recording), happenings(fight)):
        if old is None:
            return Departure(line + 1, new[2].round, "", "nothing more", sentence(*new[1:]))
        line, recorded, state = old
        if new is None:
            return Departure(line, state.round, "", sentence(recorded, state), "nothing more")
        if not alike(recorded, new[1]):
            return _between(line, recorded, new[1], state, past)
        past.add(recorded)
    # What no event touched, such as a bystander's hit points, is still part of the result.
    then, now = replay(recording), replay(fight)
    if fields := fields_apart(_Ending(then.result()), _Ending(now.result())):
        return Departure(line, then.round, "", ending(then), ending(now), _told(fields))
    return None


def _between(line: int, recorded: Event, now: Event, state: State, past: _Past) -> Departure:
    return Departure(
        line=line,
        round=state.round,
        rule=_to_blame(recorded, now, past.cited),
        recorded=sentence(recorded, state),
        now=sentence(now, state),
        values=_told(fields_apart(gist(recorded), gist(now))),
        rolls=past.rolls_behind(state, recorded, now),
    )


def _told(fields: Sequence[Field]) -> str:
    told = [f"{one.path} {brief(one.a)} → {brief(one.b)}" for one in fields[:_FIELDS_TOLD]]
    return inert(", ".join([*told, "…"] if len(fields) > _FIELDS_TOLD else told))


def _to_blame(recorded: Event, now: Event, cited: Counter[str]) -> str:
    if type(recorded) is type(now):
        old, new = _terms(recorded), _terms(now)
        for term in (*new, *old):
            if (term in old) != (term in new):
                return term[2]
    # One of the two came in or dropped out, and the other is the fight going on as usual.
    rules = filter(None, (rule_of(now), rule_of(recorded)))
    return min(rules, key=cited.__getitem__, default="")


def rule_of(event: Event) -> str:
    """The rule that it cites or, if it only leads up to an event, the one which that will cite."""
    match event:
        case RollAsked(purpose=purpose):
            return _ROLLED_UNDER.get(purpose, "")
        case DeclarationsAsked():
            return "C6"
        case PhaseChanged("ended"):
            return "C9"
    return getattr(event, "rule", "")


def _terms(event: Event) -> list[Term]:
    return [term for field in SUMS for term in getattr(event, field, ())]
