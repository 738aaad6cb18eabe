"""The first event at which a fight departs from its recording, in words, with the rule to blame."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from affray.engine.commands.decide import decide
from affray.engine.commands.opening import dice_source_for
from affray.engine.dice.notation import parse_dice
from affray.engine.fold import evolve
from affray.engine.round.live_table import LiveTable
from affray.engine.state import State
from affray.events.commands import Event, Roll
from affray.events.consequences import (
    DeclarationsAsked,
    PhaseChanged,
    RollAsked,
    Rolled,
    Term,
    TurnAsked,
)
from affray.events.errors import AffrayError
from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.diff import Field, brief, fields_apart, first_difference
from affray.replays.folding import read_log, replay
from affray.replays.gist import Happening, alike, gist, happenings, sums_of
from affray.replays.rerun import Change, Rerun
from affray.replays.rerun.rereading import rereadable
from affray.replays.story import ending, sentence

_CITED = re.compile(r"\(([A-Z][0-9]+h?)\)$")
_FIELDS_TOLD = 4
_ROLLS_TOLD = 4
_PARTIES = ("who", "actor", "against", "target", "source")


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
        self._turn: object = None

    def add(self, event: Event, state: State) -> None:
        self.cited[rule_of(event)] += 1
        turn = state.this_round.opening, state.this_round.turn
        if turn != self._turn:
            self._rolls, self._turn = [], turn
        if isinstance(event, Rolled):
            self._rolls.append(event)

    def rolls_behind(self, state: State, *events: Event) -> tuple[str, ...]:
        """The rolls between those whom an event names, or else by or against one, or the last."""
        named = [{getattr(event, field, "") for field in _PARTIES} - {""} for event in events]
        between = [r for r in self._rolls if any({r.who, r.against} <= {"", *ids} for ids in named)]
        near = [r for r in self._rolls if any({r.who, r.against} & ids for ids in named)]
        rolls = between or near or self._rolls[-1:]
        return tuple(sentence(roll, state) for roll in rolls[-_ROLLS_TOLD:])


def rerun_departure(log: LogSource, change: Change | None = None) -> Departure | None:
    """Where a log's commands, played again with its dice, first give something else."""
    with rereadable(log) as source:
        rerun = Rerun(source, change, alike=alike)
        past = _Past()
        for _, _, event in rerun:
            past.add(event, rerun.state)
        if not (found := rerun.difference):
            return None
        old_rule = rule_of(found.recorded)
        if isinstance(found.recorded, RollAsked):
            old_rule = _rule_recorded(source, found.line, found.recorded)
    if (now := found.expected) is not None:
        new_rule = _rule_wanting(rerun.state, now) if isinstance(now, RollAsked) else rule_of(now)
        return _between(found.line, found.recorded, now, rerun.state, past, (new_rule, old_rule))
    refused_by = _CITED.search(found.problem)
    rule = refused_by[1] if refused_by else old_rule
    recorded = sentence(found.recorded, rerun.state)
    rolls = past.rolls_behind(rerun.state, found.recorded)
    return Departure(found.line, found.round, rule, recorded, found.problem, rolls=rolls)


def _rule_recorded(log: LogSource, line: int, asked: RollAsked) -> str:
    """An ask cites no rule, but the roll that answers it does."""
    with suppress(AffrayError):
        for number, _, event in read_log(log):
            if number > line and isinstance(event, Rolled) and event.who == asked.actor:
                return event.rule
    return ""


def _rule_wanting(state: State, asked: RollAsked) -> str:
    """The same for a roll that the log lacks, by giving it faces in a copy of the fight."""
    evolve(trial := state.copy(), asked)
    roll = Roll(asked.actor, (1,) * parse_dice(asked.dice).number, by="gm")
    with suppress(AffrayError):
        happening = decide(LiveTable(trial, dice_source_for(trial.start)), roll)
        return next(event.rule for event in happening if isinstance(event, Rolled))
    return ""


def fight_departure(recording: LogSource, fight: LogSource) -> Departure | None:
    """Where one log first departs from another. Both must be rereadable."""
    past, line = _Past(), 0

    def is_shared(old: Happening, new: Happening) -> bool:
        nonlocal line
        line, recorded, state = old
        if is_alike := alike(recorded, new[1]):
            past.add(recorded, state)
        return is_alike

    old, new = first_difference(happenings(recording), happenings(fight), is_shared)
    if old and new:
        return _between(line, old[1], new[1], old[2], past, (rule_of(new[1]), rule_of(old[1])))
    if old:
        return Departure(old[0], old[2].round, "", sentence(*old[1:]), "nothing more")
    if new:
        return Departure(line + 1, new[2].round, "", "nothing more", sentence(*new[1:]))
    # What no event touched, such as a bystander's hit points, is still part of the result.
    then, now = replay(recording), replay(fight)
    if fields := fields_apart(_Ending(then.result()), _Ending(now.result())):
        return Departure(line, then.round, "", ending(then), ending(now), _told(fields))
    return None


def _between(
    line: int, recorded: Event, now: Event, state: State, past: _Past, rules: Sequence[str]
) -> Departure:
    return Departure(
        line=line,
        round=state.round,
        rule=_to_blame(recorded, now, rules, past.cited),
        recorded=sentence(recorded, state),
        now=sentence(now, state),
        values=_told(fields_apart(gist(recorded), gist(now))),
        rolls=past.rolls_behind(state, recorded, now),
    )


def _told(fields: Sequence[Field]) -> str:
    told = [f"{one.path} {brief(one.a)} → {brief(one.b)}" for one in fields[:_FIELDS_TOLD]]
    return inert(", ".join([*told, "…"] if len(fields) > _FIELDS_TOLD else told))


def _to_blame(recorded: Event, now: Event, rules: Sequence[str], cited: Counter[str]) -> str:
    """The rule of a term that differs, or else the less often cited of the two events' `rules`."""
    if type(recorded) is type(now):
        old, new = _terms(recorded), _terms(now)
        for term in (*new, *old):
            if (term in old) != (term in new):
                return term[2]
    return min(filter(None, rules), key=cited.__getitem__, default="")


def rule_of(event: Event) -> str:
    """The rule that it cites or, if it only leads up to an event, the one which that will cite."""
    match event:
        case DeclarationsAsked():
            return "C6"
        case TurnAsked():
            return "C15"
        case PhaseChanged("ended"):
            return "C9"
    return getattr(event, "rule", "")


def _terms(event: Event) -> list[Term]:
    return [term for field in sums_of(type(event)) for term in getattr(event, field)]
