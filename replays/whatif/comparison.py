"""A what-if beside its parent, as far as the two logs, or the branch alone, can show.

A branch records the comparison in its `meta`, so that older releases can still read the log.
Nothing proves that record, so with the parent at hand it is worked out again.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from affray.engine.state import State
from affray.engine.telling.words import afflicted, counted, listed
from affray.events.codec import HASH, ILL_FORMED, encode
from affray.events.commands import Event, Start
from affray.events.consequences import PhaseChanged, Remembered, Rolled
from affray.events.errors import BadInput
from affray.events.limits import MAX_LIST, MAX_TEXT
from affray.events.log import LogSource
from affray.replays.diff import Field, brief
from affray.replays.folding import read_log, states
from affray.replays.rerun.rereading import rereadable
from affray.replays.story import ending, sentence
from affray.replays.whatif.differences import (
    branching,
    changed_commands,
    changed_setup,
    new_rolls,
)
from affray.replays.whatif.timeline import Timeline

META_KEY = "whatif"  # a long record goes on under "whatif 2" and so on
_MOST_PARTS = 50
_MOST_LINES_TOLD = 12


class Parting(Struct, frozen=True):
    """The first thing to happen otherwise: `was` at the parent's `line`, `now` at the branch's."""

    round: int
    line: int
    was: str
    branch_line: int
    now: str


class EarlierChange(Struct, frozen=True, omit_defaults=True):
    """A what-if that this one builds on: its `changes`, and how the fight before it ended."""

    changes: tuple[str, ...]
    was: str = ""
    improvised_from: int | None = None


class Comparison(Struct, frozen=True, omit_defaults=True):
    """`was` and `now` are the two endings, and `new_rolls` are lines of the branch.

    It is `checked` if it was worked out from the parent's log. `earlier`, oldest first, and
    `misfits` are never checked. A branch of release 1.0.0 has no record, so alone it has no `was`.
    """

    changes: tuple[str, ...]
    was: str = ""
    now: str = ""
    parting: Parting | None = None
    new_rolls: tuple[int, ...] = ()
    improvised: int = 0
    improvised_from: int | None = None
    earlier: tuple[EarlierChange, ...] = ()
    checked: bool = False
    fates: tuple[tuple[str, str, str], ...] = ()  # who ends otherwise, how it was, and how it is
    misfits: tuple[str, ...] = ()

    def history(self) -> list[str]:
        """The what-ifs before this one, in sentences."""
        told = []
        for number, one in enumerate(self.earlier):
            if one.was:
                told.append(f"{'That' if number else 'The original'} fight: {one.was}")
            told.append(f"An earlier what-if: {'; '.join(one.changes) or 'nothing'}.")
            if one.improvised_from:
                told.append(
                    f"In that one, a bot made up commands from round {one.improvised_from}."
                )
        return told

    def lines(self) -> list[str]:
        """All of it, in sentences."""
        told = [*self.history(), f"What if {'; '.join(self.changes) or 'nothing changed'}?"]
        if self.was:
            told.append(f"{'Its parent' if self.earlier else 'The original fight'}: {self.was}")
        told.append(f"This what-if: {self.now}")
        told += [f"{name} ends otherwise: was {was}; now {now}." for name, was, now in self.fates]
        if at := self.parting:
            told.append(f"They part in round {at.round}, at line {at.branch_line}.")
            told += [f"There it was: {at.was}", f"Now it is: {at.now}"]
        elif self.was:
            told.append("Nothing happens otherwise.")
        if rolls := self.new_rolls:
            more = ["more"] if len(rolls) > _MOST_LINES_TOLD else []
            lines = [*map(str, rolls[:_MOST_LINES_TOLD]), *more]
            where = f"line{'s' * (len(rolls) > 1)} {listed(lines)}"
            told.append(f"{counted(len(rolls), 'new roll')}, at {where}.")
        elif self.was:
            told.append("No roll is new.")
        told += [f"A recorded command did not fit. {misfit}" for misfit in self.misfits]
        if self.improvised:
            told.append(improvising(self.improvised, self.improvised_from))
        if not self.checked:
            told.append("What it says of its parent is its own word, which that log would prove.")
        return told


def improvising(commands: int, first_round: int | None) -> str:
    return (
        f"A bot gave {counted(commands, 'command')} where the log had none, the first in round "
        f"{first_round}. Players might have done otherwise."
    )


def compare(branch: LogSource, parent: LogSource | None = None) -> Comparison | None:
    """What a what-if changed, and what came of it. None if `branch` is no what-if.

    With its `parent`, both must be sound. That log may have grown since.
    """
    if parent is None:
        return _from_branch_alone(branch)
    timeline = Timeline(branch)
    if not (named := timeline.state.start.parent):
        return None
    with rereadable(parent) as source:
        lines = [line for _, line, _ in islice(read_log(source), named.length)]
    if not lines or lines[-1][HASH].decode() != named.head:
        raise BadInput(f"this is not the what-if's parent, whose head is {named.head}", "parent")
    misfits = _recorded(timeline.state.start).misfits
    return replace(compared(Timeline(lines), timeline), misfits=misfits)


def compared(parent: Timeline, branch: Timeline) -> Comparison:
    old, new = parent.state.start, branch.state.start
    changes = list(changed_setup(parent, branch))
    assert new.parent
    lent = parent.as_parent(new.parent.change)
    is_lent = {*new.parent.faces} <= {*lent.faces} and new.parent.keys == lent.keys
    if not is_lent or old.seed not in (None, new.seed):
        changes.append("the dice are not the parent's")
    declared, improvised = changed_commands(parent, branch)
    parting = None
    if first := branching(parent.events(), branch.events()):
        was, now = happening(first.was, parent.state), happening(first.now, branch.state)
        if was == now and first.fields:
            now += f" ({'; '.join(map(told_apart, first.fields))})"
        parting = Parting(first.round, first.line, was, first.branch_line, now)
    return Comparison(
        changes=(*changes, *declared),
        was=ending(parent.state),
        now=ending(branch.state),
        parting=parting,
        new_rolls=tuple(new.line for new in new_rolls(parent.events(), branch.events())),
        improvised=len(improvised),
        improvised_from=min(improvised, default=None),
        earlier=_history(old),
        checked=True,
        fates=tuple(_fates(parent.state, branch.state)),
    )


def _fates(parent: State, branch: State) -> Iterator[tuple[str, str, str]]:
    old, new = parent.result(), branch.result()
    for who in (parent.combatants | branch.combatants).values():
        if (was := fate(old, who.id)) != (now := fate(new, who.id)):
            yield who.name, was, now


def fate(result: dict[str, Any], who: str) -> str:
    if not (combatant := result["combatants"].get(who)):
        return "never joined"
    status = [] if combatant["status"] == "standing" else [combatant["status"]]
    return ", ".join([f"{combatant['hp']} hp", *status, *map(afflicted, combatant["conditions"])])


def told_apart(field: Field) -> str:
    return f"{field.path}: was {brief(field.a)}, now {brief(field.b)}"


def happening(event: Event, state: State) -> str:
    """An event in words, unless it only marks how far the round has come."""
    is_mark = isinstance(event, PhaseChanged) or not (
        hasattr(event, "rule") or isinstance(event, Remembered)
    )
    return "Nothing happens there." if is_mark else sentence(event, state)


def _history(start: Start) -> tuple[EarlierChange, ...]:
    if not start.parent:
        return ()
    own = _recorded(start)
    return (*own.earlier, EarlierChange(own.changes, own.was, own.improvised_from))


def _from_branch_alone(branch: LogSource) -> Comparison | None:
    seeded = []
    for line, event, state in states(branch):
        if not state.start.parent:
            return None
        if isinstance(event, Rolled) and event.source == "seed":
            seeded.append(line)
    found, start = replace(_recorded(state.start), now=ending(state), checked=False), state.start
    # A parent with no seed lends its head as one, and then every seeded roll is new.
    if start.parent and start.seed == start.parent.head:
        return replace(found, new_rolls=tuple(sorted({*found.new_rolls, *seeded})))
    return found


def _keys() -> Iterator[str]:
    yield META_KEY
    yield from (f"{META_KEY} {number}" for number in range(2, _MOST_PARTS + 1))


def _recorded(start: Start) -> Comparison:
    assert start.parent
    with suppress(*ILL_FORMED):
        text = "".join(start.meta.get(key, "") for key in _keys())
        return msgspec.json.decode(text, type=Comparison)
    return Comparison((start.parent.change,))


def own_meta(start: Start) -> dict[str, str]:
    """A fight's `meta`, without what a what-if keeps there."""
    kept = {*_keys()} if start.parent else ()
    return {key: value for key, value in start.meta.items() if key not in kept}


def with_record(start: Start, found: Comparison) -> Start:
    """The first event of a branch that carries `found`, if there is room for it."""
    text, meta = encode(replace(found, now="", checked=False)).decode(), own_meta(start)
    parts = [text[at : at + MAX_TEXT] for at in range(0, len(text), MAX_TEXT)]
    if len(parts) <= min(_MOST_PARTS, MAX_LIST - len(meta)):
        meta |= dict(zip(_keys(), parts, strict=False))
    return replace(start, meta=meta)
