"""Deciding a command: it is refused, or it says what happened.

`decide` is a generator, and its driver folds each event before asking for the next. Every refusal
comes before the first event, which is the command itself.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

from affray.engine import gm
from affray.engine.declarations import (
    able,
    check_declaration,
    check_deeds,
    combatant,
    require_offered,
)
from affray.engine.effects import stop_standing
from affray.engine.fold import ASSIGNMENTS, fold
from affray.engine.notation import parse_dice
from affray.engine.rounds import close_stage, end_with_last_side, open_round, pick_up
from affray.engine.ruleset import Events
from affray.engine.seals import seal_of
from affray.engine.state import HOLD, State
from affray.engine.table import Table
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declare,
    Event,
    Forfeit,
    Proceed,
    Roll,
    Rule,
    Seal,
    Start,
)
from affray.events.consequences import ChoiceAsked, DeclarationsAsked, RollAsked, RulingAsked
from affray.events.errors import Refused, quoted

A = TypeVar("A", ChoiceAsked, RollAsked, RulingAsked)


def decide(table: Table, command: Command) -> Events:
    if table.state.ended and not isinstance(command, Act):
        raise Refused("fight_over", "the fight is over")
    table.answer = None
    return _DECIDERS[type(command)](table, command)


def perform(table: Table, command: Command) -> list[Event]:
    """Decide a command and fold its events."""
    return enact(table.state, decide(table, command))


def enact(state: State, happening: Iterable[Event]) -> list[Event]:
    events, assignment = [], ASSIGNMENTS.get
    for event in happening:
        events.append(event)
        if assign := assignment(type(event)):  # `evolve`, without the call
            assign(state, event)
    return events


def awaiting(state: State) -> str:
    """What the fight waits for, in words."""
    match state.asked:
        case DeclarationsAsked(stage=stage):
            return {"declare": "declarations", "seal": "seals", "open": "seals to be opened"}[stage]
        case ChoiceAsked(actor=actor, purpose=purpose):
            return f"{actor}'s {purpose} choice"
        case RollAsked(actor=actor, purpose=purpose, dice=dice):
            return f"{actor}'s {purpose.replace('_', ' ')} roll of {dice}"
        case RulingAsked(actor=actor):
            return f"the GM's ruling on {actor}'s action"
    return "nothing"


def _not_asked(state: State) -> Refused:
    return Refused("not_asked", f"that is not asked for: the fight waits for {awaiting(state)}")


def _stage(state: State, *stages: str) -> str:
    if not isinstance(state.asked, DeclarationsAsked) or state.asked.stage not in stages:
        raise _not_asked(state)
    return state.asked.stage


def _asked_of(state: State, actor: str, kind: type[A]) -> A:
    combatant(state, actor)
    if not isinstance(state.asked, kind) or state.asked.actor != actor:
        raise _not_asked(state)
    return state.asked


def _require_default(command: Command, is_default: bool) -> None:
    """Or a host could play for a seat, and blame the clock."""
    if command.by == "default" and not is_default:
        raise Refused("malformed", "this is given as the default, and is not the default")


def _hand_in(table: Table, command: Command, stage: str) -> Events:
    yield command
    if not table.state.awaited:
        yield from close_stage(table, stage)


def _start(table: Table, command: Start) -> Events:
    if table.state.round:
        raise Refused("not_asked", "the fight has started already")
    yield command
    yield from open_round(table, 1, None)


def check_declare(table: Table, command: Declare) -> str:
    """Raise Refused unless the fight would take this. Returns the stage that it belongs to."""
    state = table.state
    able(state, command.actor)
    stage = _stage(state, "declare", "open")
    if stage == "open":
        _check_opening(table, command)
    else:
        _require_default(command, command.declaration == HOLD and command.actor in state.awaited)
        check_declaration(state, command.actor, command.declaration, command.by)
    return stage


def _check_opening(table: Table, command: Declare) -> None:
    state, actor = table.state, command.actor
    if actor not in state.awaited:
        raise Refused("not_asked", f"{actor} has no seal to open")
    _require_default(command, False)
    seal = seal_of(state.start.fight, state.round, actor, command.declaration, command.salt)
    if seal != state.this_round.seals[actor]:
        raise Refused("bad_seal", f"this declaration and salt do not match {actor}'s seal")
    try:
        check_declaration(state, actor, command.declaration, command.by)
    except Refused:
        # The GM may have stepped in since. What was legal when it was sealed stands.
        sealed_at = max(
            line
            for line, event in enumerate(table.history(), 1)
            if isinstance(event, Seal) and event.actor == actor
        )
        then = fold(islice(table.history(), sealed_at))
        check_declaration(then, actor, command.declaration, command.by)


def _declare(table: Table, command: Declare) -> Events:
    return _hand_in(table, command, check_declare(table, command))


def _seal(table: Table, command: Seal) -> Events:
    able(table.state, command.actor)
    _require_default(command, False)
    return _hand_in(table, command, _stage(table.state, "seal"))


def _forfeit(table: Table, command: Forfeit) -> Events:
    able(table.state, command.actor)
    stage = _stage(table.state, "seal", "open")
    if command.actor not in table.state.awaited:
        raise _not_asked(table.state)
    return _hand_in(table, command, stage)


def _proceed(table: Table, command: Proceed) -> Events:
    stage = _stage(table.state, "declare", "seal")
    if table.state.awaited:
        raise _not_asked(table.state)
    return _hand_in(table, command, stage)


def _choose(table: Table, command: Choose) -> Events:
    asked = _asked_of(table.state, command.actor, ChoiceAsked)
    require_offered("answer", command.answer, asked.options)
    _require_default(command, command.answer == asked.default)
    yield command
    table.answer = command
    yield from pick_up(table)


def _roll(table: Table, command: Roll) -> Events:
    state = table.state
    if "entered" not in state.start.dice:
        raise Refused("not_asked", "this fight rolls its own dice, and takes no entered faces")
    dice = parse_dice(_asked_of(state, command.actor, RollAsked).dice)
    _require_default(command, command.faces is None)
    if command.faces is None and "seed" not in state.start.dice:
        raise Refused("bad_faces", f"this fight has no seed, so enter {awaiting(state)}")
    if command.faces is not None and not dice.can_show(command.faces):
        raise Refused(
            "bad_faces",
            f"{awaiting(state)} cannot show {quoted(list(command.faces))}: "
            f"give one face for each die, from 1 to {dice.sides}",
        )
    yield command
    table.answer = command
    yield from pick_up(table)


def _rule(table: Table, command: Rule) -> Events:
    if command.by not in ("gm", "default"):
        raise Refused("gm_only", "only the GM may say what an action does (C11)")
    _asked_of(table.state, command.actor, RulingAsked)
    _require_default(command, not command.does)
    check_deeds(table.state, command.does)
    yield command
    yield from pick_up(table)


def _concede(table: Table, command: Concede) -> Events:
    state = table.state
    require_offered("side", command.side, state.sides)
    _require_default(command, False)
    yield command
    for who in list(state.sides[command.side]):
        yield from stop_standing(state.combatants[who], "fled", "C9")
    yield from pick_up(table) if len(state.sides) > 1 else end_with_last_side(table)


_DECIDERS: dict[type[Command], Callable[[Table, Any], Events]] = {
    Start: _start,
    Declare: _declare,
    Seal: _seal,
    Forfeit: _forfeit,
    Proceed: _proceed,
    Choose: _choose,
    Roll: _roll,
    Rule: _rule,
    Concede: _concede,
    Act: gm.step_in,
}
