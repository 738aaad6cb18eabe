"""The first event at which a fight departs from its recording, in words, with the rule to blame."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from affray.engine.state import State
from affray.events.commands import Event
from affray.events.consequences import DeclarationsAsked, PhaseChanged, RollAsked, Term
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
    """`line` is the recording's. `recorded` and `now` are sentences, and `rule` may be empty."""

    line: int
    round: int
    rule: str
    recorded: str
    now: str
    values: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}, round {self.round}"

    def report(self) -> list[str]:
        lines = [f"recorded: {self.recorded}", f"now:      {self.now}"]
        return [*lines, f"changed:  {self.values}"] if self.values else lines


class _Ending(Event, frozen=True):
    """A result, in the form that `fields_apart` compares."""

    result: dict[str, Any]


def rerun_departure(log: LogSource, change: Change | None = None) -> Departure | None:
    """Where a log's commands, played again with its dice, first give something else."""
    with rereadable(log) as source:
        rerun = Rerun(source, change, alike=alike)
        cited = Counter(rule_of(event) for _, _, event in rerun)
    if not (found := rerun.difference):
        return None
    if found.expected is not None:
        return _between(found.line, found.recorded, found.expected, rerun.state, cited)
    refused_by = _CITED.search(found.problem)
    rule = refused_by[1] if refused_by else rule_of(found.recorded)
    recorded = sentence(found.recorded, rerun.state)
    return Departure(found.line, found.round, rule, recorded, found.problem)


def fight_departure(recording: LogSource, fight: LogSource) -> Departure | None:
    """Where one log first departs from another. Both must be rereadable."""
    cited: Counter[str] = Counter()
    line = 0
    for old, new in zip_longest(happenings(recording), happenings(fight)):
        if old is None:
            return Departure(line + 1, new[2].round, "", "nothing more", sentence(*new[1:]))
        line, recorded, state = old
        if new is None:
            return Departure(line, state.round, "", sentence(recorded, state), "nothing more")
        if not alike(recorded, new[1]):
            return _between(line, recorded, new[1], state, cited)
        cited[rule_of(recorded)] += 1
    # What no event touched, such as a bystander's hit points, is still part of the result.
    then, now = replay(recording), replay(fight)
    if fields := fields_apart(_Ending(then.result()), _Ending(now.result())):
        return Departure(line, then.round, "", ending(then), ending(now), _told(fields))
    return None


def _between(
    line: int, recorded: Event, now: Event, state: State, cited: Counter[str]
) -> Departure:
    return Departure(
        line=line,
        round=state.round,
        rule=_to_blame(recorded, now, cited),
        recorded=sentence(recorded, state),
        now=sentence(now, state),
        values=_told(fields_apart(gist(recorded), gist(now))),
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
