"""Deciding a command: it is refused, or it says what happened.

`decide` is a generator, and its driver folds each event before asking for the next. Every refusal
comes before the first event, which is the command itself.
"""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Any, TypeVar

from affray.engine.commands import gm
from affray.engine.commands.declarations import (
    able,
    check_declaration,
    check_deeds,
    combatant,
    require_offered,
)
from affray.engine.commands.seals import seal_of
from affray.engine.dice.notation import faces_wanted, parse_dice
from affray.engine.fair.checks import check_protocol
from affray.engine.fold import ASSIGNMENTS, fold, unfold_round
from affray.engine.kit.options import Events
from affray.engine.round.asking import PAUSES, Answer
from affray.engine.round.course import (
    Stage,
    carry_on,
    close_stage,
    interrupt,
    open_round,
    roll_for_newcomers,
)
from affray.engine.round.effects import stop_standing
from affray.engine.round.ending import contenders
from affray.engine.round.entering import unrolled
from affray.engine.round.hit_points import require_dice_for
from affray.engine.round.live_table import LiveTable
from affray.engine.state import HOLD, State
from affray.engine.telling.words import name_of, plain
from affray.events.commands import (
    Act,
    Attend,
    Choose,
    Command,
    Concede,
    Declare,
    Event,
    Forfeit,
    Proceed,
    Roll,
    Rule,
    Salt,
    Seal,
    Start,
)
from affray.events.consequences import (
    ChoiceAsked,
    DeclarationsAsked,
    RollAsked,
    RulingAsked,
    SaltsAsked,
    TurnAsked,
)
from affray.events.errors import AffrayError, Refused, quoted

A = TypeVar("A", ChoiceAsked, RollAsked, RulingAsked, TurnAsked)


def decide(table: LiveTable, command: Command) -> Events:
    state = table.state
    if state.ended and not isinstance(command, Act):
        raise Refused("fight_over", "the fight is over")
    if state.salting or command.signed:
        check_protocol(state, command)
    if type(state.asked) not in PAUSES:
        table.waiting.clear()
        if not (state.awaited or isinstance(command, Proceed | Attend)) and unrolled(state):
            raise Refused("not_asked", "hit points are still to be rolled; send `proceed`")
    elif table.waits_for is not state.asked:
        _catch_up(table)
    table.answer = None
    happening = _DECIDERS[type(command)](table, command)
    return table.linker.linked(table, happening) if table.linker else happening


def _catch_up(table: LiveTable) -> None:
    """Play the open round again, since a copied or resumed fight has no suspended rules."""
    state = table.state
    commands, asked = state.this_round.commands, state.asked
    unfold_round(state)
    try:
        for command in commands:
            perform(table, command)
    except Refused:
        state.asked = None
    if state.asked != asked:
        raise AffrayError(
            f"round {state.round} does not play again as it did. Either the log is unsound, or "
            f"{state.rules.name} depends on something besides its table"
        )


def perform(table: LiveTable, command: Command) -> list[Event]:
    """Decide a command and fold its events."""
    return enact(table.state, decide(table, command))


def enact(state: State, happening: Iterable[Event]) -> list[Event]:
    """Fold each event as it comes, and list them."""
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
        case TurnAsked(actor=actor):
            return f"{name_of(state, actor)}'s declaration"
        case ChoiceAsked(actor=actor, purpose=purpose, ability=ability):
            return f"{name_of(state, actor)}'s {plain(ability or purpose)} choice"
        case RollAsked(actor=actor, purpose=purpose, dice=dice):
            return f"{name_of(state, actor)}'s {plain(purpose)} roll of {dice}"
        case RulingAsked(actor=actor):
            return f"the GM's ruling on {name_of(state, actor)}'s action"
        case SaltsAsked():
            return "the players' salts"
    return "nothing"


def _not_asked(state: State) -> Refused:
    return Refused("not_asked", f"that is not asked for: the fight waits for {awaiting(state)}")


def _stage(state: State, *stages: str) -> Stage:
    if not isinstance(state.asked, DeclarationsAsked) or state.asked.stage not in stages:
        raise _not_asked(state)
    return state.asked.stage


def _asked_of(state: State, actor: str, kind: type[A]) -> A:
    combatant(state, actor)
    if not isinstance(state.asked, kind) or state.asked.actor != actor:
        raise _not_asked(state)
    return state.asked


def _require_default(command: Command, is_default: bool) -> None:
    """A host must not be able to pass off its own move as a timeout."""
    if command.by == "default" and not is_default:
        raise Refused("malformed", "this is given as the default, and is not the default")


def _hand_in(table: LiveTable, command: Command, stage: str) -> Events:
    """Log a command of the declare phase. If it was the last one awaited, the stage closes."""
    awaited = table.state.awaited
    if len(awaited) > (getattr(command, "actor", None) in awaited):
        return iter((command,))
    return chain((command,), carry_on(table, close_stage(table, stage)))


def _start(table: LiveTable, command: Start) -> Events:
    if table.state.round:
        raise Refused("not_asked", "the fight has started already")
    require_dice_for(command, command.roster)
    yield command
    yield from open_round(table, 1, table.state.phase)


def check_declare(table: LiveTable, command: Declare) -> str:
    """Raise Refused unless the fight would take this. Returns the stage that it belongs to."""
    state = table.state
    if command.actor in state.awaited and not state.start.sealed and command.by != "default":
        check_declaration(state, command.actor, command.declaration, command.by)
        return "declare"
    able(state, command.actor)
    if type(state.asked) is TurnAsked:
        _asked_of(state, command.actor, TurnAsked)
        stage: str = "turn"
    else:
        # A protected seat may show its declaration, as the last to declare does.
        stage = _stage(state, "declare", "open", "seal" if command.signed else "")
    if stage == "open":
        _check_opening(table, command)
    else:
        if command.by == "default":
            is_late = stage == "turn" or command.actor in state.awaited
            _require_default(command, is_late and command.declaration == HOLD)
        check_declaration(state, command.actor, command.declaration, command.by)
    return stage


def _check_opening(table: LiveTable, command: Declare) -> None:
    state, actor = table.state, command.actor
    if actor not in state.awaited:
        raise Refused("not_asked", f"{name_of(state, actor)} has no seal to open")
    _require_default(command, False)
    seal = seal_of(state.start.fight, state.round, actor, command.declaration, command.salt)
    if seal != state.this_round.seals[actor]:
        whose = name_of(state, actor)
        raise Refused("bad_seal", f"this declaration and salt do not match {whose}'s seal")
    try:
        check_declaration(state, actor, command.declaration, command.by)
    except Refused:
        # The GM may have stepped in since. What was legal when it was sealed stands.
        sealed_at = max(
            line
            for line, event in enumerate(table.past.history(0), 1)
            if isinstance(event, Seal) and event.actor == actor
        )
        then = fold(islice(table.past.history(0), sealed_at))
        check_declaration(then, actor, command.declaration, command.by)


def _declare(table: LiveTable, command: Declare) -> Events:
    stage = check_declare(table, command)
    return _answering(table, command) if stage == "turn" else _hand_in(table, command, stage)


def _answering(table: LiveTable, command: Answer) -> Events:
    """Log an answer, and resume the rule that asked for it."""
    yield command
    table.answer = command
    yield from carry_on(table)


def _seal(table: LiveTable, command: Seal) -> Events:
    able(table.state, command.actor)
    _require_default(command, False)
    stage = _stage(table.state, "seal", "declare" if command.signed else "")
    return _hand_in(table, command, stage)


def _forfeit(table: LiveTable, command: Forfeit) -> Events:
    able(table.state, command.actor)
    stage = _stage(table.state, "seal", "open")
    if command.actor not in table.state.awaited:
        raise _not_asked(table.state)
    return _hand_in(table, command, stage)


def _proceed(table: LiveTable, command: Proceed) -> Events:
    stage = _stage(table.state, "declare", "seal")
    if table.state.awaited:
        raise _not_asked(table.state)
    if unrolled(table.state):
        return chain((command,), carry_on(table, roll_for_newcomers(table, stage)))
    return _hand_in(table, command, stage)


def _attend(table: LiveTable, command: Attend) -> Events:
    if not command.signed:
        raise Refused("malformed", "`attend` needs `signed`, with the device's key and its pledge")
    return iter((command,))


def _salt(table: LiveTable, command: Salt) -> Events:
    state, signed = table.state, command.signed
    if not (state.salting and type(state.asked) is SaltsAsked):
        raise _not_asked(state)
    if not (signed.salt if signed else command.by in ("default", "gm")):
        raise Refused("malformed", "`salt` needs `signed`, with the salt that was pledged")
    is_last = not signed or state.salting.due.keys() == {command.seat}
    return _answering(table, command) if is_last else iter((command,))


def _choose(table: LiveTable, command: Choose) -> Events:
    asked = _asked_of(table.state, command.actor, ChoiceAsked)
    require_offered("answer", command.answer, asked.options)
    _require_default(command, command.answer == asked.default)
    return _answering(table, command)


def _roll(table: LiveTable, command: Roll) -> Events:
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
            f"give {faces_wanted(dice)}",
        )
    return _answering(table, command)


def _rule(table: LiveTable, command: Rule) -> Events:
    if command.by not in ("gm", "default"):
        raise Refused("gm_only", "only the GM may say what an action does (C11)")
    _asked_of(table.state, command.actor, RulingAsked)
    _require_default(command, not command.does)
    check_deeds(table.state, command.does)
    yield command
    table.rulings[command.actor] = command
    yield from carry_on(table)


def _concede(table: LiveTable, command: Concede) -> Events:
    state = table.state
    require_offered("side", command.side, contenders(state))
    _require_default(command, False)
    members = [state.combatants[who] for who in state.ids]
    members = [who for who in members if who.side == command.side and who.in_fight]
    leaving = (event for who in members for event in stop_standing(who, "fled", "C9"))
    yield command
    yield from interrupt(table, leaving)


_DECIDERS: dict[type[Command], Callable[[LiveTable, Any], Events]] = {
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
    Attend: _attend,
    Salt: _salt,
}
