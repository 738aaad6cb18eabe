"""How a branch differs from its parent, read from the two logs alone."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from affray.engine.kit.options import NONE
from affray.engine.telling.words import plain, some
from affray.events.causes import without_causes
from affray.events.commands import Act, Choose, Command, Declare, Event, Rule
from affray.events.consequences import Asked, Committed, Mixed, Revealed, Rolled, Salted, Unopened
from affray.events.sheets import Sheet
from affray.replays.diff import (
    Field,
    clipped,
    fields_apart,
    first_difference,
    values_apart,
)
from affray.replays.gist import alike
from affray.replays.recorded import UNASKED
from affray.replays.story import sentence
from affray.replays.story.commands import answer, intent
from affray.replays.story.words import Cast
from affray.replays.whatif.changes import written
from affray.replays.whatif.timeline import Playing, Timeline

Placed = tuple[int, int, Event]  # with its round and line

# How a fight was run, as against what happened in it. A branch has no keys of its own.
_PROCEDURE = (Command, Asked, Committed, Mixed, Revealed, Salted, Unopened)
_MOST_NAMED = 6
_LONGEST_VALUE = 120


class Branching(Struct, frozen=True):
    """The first thing to happen otherwise: `was` at the parent's `line`, `now` at the branch's."""

    round: int
    line: int
    was: Event
    branch_line: int
    now: Event
    fields: tuple[Field, ...]


class NewRoll(Struct, frozen=True):
    """A roll, at `line` of the branch, that the parent did not make."""

    line: int
    round: int
    roll: Rolled


def branching(parent: Iterable[Placed], branch: Iterable[Placed]) -> Branching | None:
    old, new = first_difference(
        _happenings(parent), _happenings(branch), lambda one, other: alike(one[2], other[2])
    )
    if not (old and new):
        return None
    (number, line, was), (_, branch_line, now) = old, new
    apart = fields_apart(without_causes(was), without_causes(now))
    # A branch borrows its faces, so a roll's `source` always differs.
    fields = tuple(one for one in apart if (type(was), one.path) != (Rolled, "source"))
    return Branching(number, line, was, branch_line, now, fields)


def _happenings(events: Iterable[Placed]) -> Iterator[Placed]:
    return (placed for placed in events if not isinstance(placed[2], _PROCEDURE))


def new_rolls(parent: Iterable[Placed], branch: Iterable[Placed]) -> list[NewRoll]:
    made = {(n, e.label, e.dice, e.faces) for n, _, e in parent if isinstance(e, Rolled)}
    return [
        NewRoll(line, number, roll)
        for number, line, roll in branch
        if isinstance(roll, Rolled) and (number, roll.label, roll.dice, roll.faces) not in made
    ]


def changed_setup(parent: Timeline, branch: Timeline) -> Iterator[str]:
    """Each option and figure that is not the parent's, with its old value."""
    old, new = parent.state.start, branch.state.start
    if old.ruleset != new.ruleset:
        yield f"the rules are {new.ruleset} (was {old.ruleset})"
    elif old.revision != new.revision:
        yield f"the rules are revision {new.revision} (was {old.revision})"
    if options := ", ".join(_apart(old.rules, new.rules)):
        yield f"the rules have {options}"
    before, after = _sheets(parent), _sheets(branch)
    sharing: defaultdict[str, list[str]] = defaultdict(list)
    for who in {sheet.id: None for sheet in (*old.roster, *new.roster)} | after:
        if who not in before or who not in after:
            sharing["a place in the fight" if who in after else "no place in the fight"].append(who)
        elif figures := ", ".join(_apart(*_figures(before[who], after[who]))):
            sharing[figures].append(who)
    name = Cast(branch.state)
    for figures, ids in sharing.items():
        yield f"{some(ids, name, _MOST_NAMED)} {'have' if ids[1:] else 'has'} {figures}"


def _sheets(timeline: Timeline) -> dict[str, Sheet]:
    return {sheet.id: sheet for sheet in (*timeline.state.start.roster, *timeline.newcomers())}


def _figures(old: Sheet, new: Sheet) -> tuple[dict[str, Any], dict[str, Any]]:
    tables = to_builtins(asdict(old)), to_builtins(asdict(new))
    for table in tables:
        table |= table.pop("stats")
        del table["meta"]  # it is the GM's own, and no rule reads it
        if all(sheet.max_hp in (None, sheet.hp) for sheet in (old, new)):
            del table["max_hp"]  # it only repeats `hp`
    return tables


def _apart(old: Any, new: Any) -> Iterator[str]:
    for field in values_apart(old, new, _are_rows):
        yield f"{field.path} = {_brief(field.b)} (was {_brief(field.a)})"


def _are_rows(*lists: Any) -> bool:
    """Whether to compare lists row by row: those of one length, with tables or much text."""
    return all(
        isinstance(rows, list | tuple)
        and 0 < len(rows) == len(lists[0])
        and (isinstance(rows[0], Mapping) or len(written(rows)) > _LONGEST_VALUE)
        for rows in lists
    )


def _brief(value: object) -> str:
    return clipped(written(value), _LONGEST_VALUE)


def changed_commands(parent: Timeline, branch: Timeline) -> tuple[list[str], list[int]]:
    """The commands that people changed, in words, and the round of each that a bot made up."""
    told, improvised, name = [], [], Cast(branch.state)
    unplaced: list[Command] = []  # the GM's acts, which may come a round late
    for number, playing in branch.rounds.items():
        recorded: defaultdict[object, deque[Command]] = defaultdict(deque)
        for place, command in _commands(parent.rounds.get(number, Playing())):
            recorded[place].append(command)
        unplaced += map(_act_itself, recorded[None])
        for place, command in _commands(playing):
            if place is None:
                if (act := _act_itself(command)) in unplaced:
                    unplaced.remove(act)
                else:
                    told.append(f"in round {number}: {sentence(command, branch.state)[:-1]}")
                continue
            was = recorded[place].popleft() if recorded[place] else None
            if was and _answer(was) == _answer(command):
                continue
            if command.by in ("bot", "default"):
                improvised.append(number)
            elif number <= len(parent.rounds):  # after that, people have just played on
                ability = getattr(place, "ability", "")
                old = f" (was: {_said(was, ability, name)})" if was else ""
                actor = name(getattr(command, "actor", ""))
                told.append(f"in round {number}, {actor} {_said(command, ability, name)}{old}")
    return told, improvised


def _commands(playing: Playing) -> Iterator[tuple[object, Command]]:
    """Each with what it answers, or with None if it is unasked. Rolls and seals decide nothing."""
    handed_in = [one for stage in playing.stages.values() for one in stage.values()]
    for given in (*handed_in, *playing.later):
        if isinstance(command := given.command, UNASKED):
            yield None, command
        elif isinstance(command, Declare):
            yield (command.actor, given.question.purpose), command
        elif isinstance(command, Choose | Rule):
            yield given.question, command


def _act_itself(command: Command) -> Command:
    """An act without its faces or a newcomer's figures, which a branch may change."""
    if not isinstance(command, Act):
        return command
    return replace(command, faces=None, add=command.add and Sheet(command.add.id, "", 1))


def _answer(command: Command) -> object:
    if isinstance(command, Declare):
        return command.declaration
    return command.answer if isinstance(command, Choose) else getattr(command, "does", ())


def _said(command: Command, ability: str, name: Cast) -> str:
    """`ability` is the one that a choice is about, if any."""
    if isinstance(command, Declare):
        return intent(command.declaration, name)
    if isinstance(command, Choose) and ability:
        return f"chooses {'not to' if command.answer == NONE else 'to'} use {plain(ability)}"
    if isinstance(command, Choose):
        return f"chooses {answer(command.answer, name)}"
    return "gets a ruling"
