"""The course of a round, as every ruleset shares it: its opening, its pauses and its end."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

from affray.engine.abilities.upkeep import kept_up
from affray.engine.dice.sources import CommittedDice, dice_key, salts_digest
from affray.engine.ground import kept_on_map
from affray.engine.kit.dropped import WatchedTable
from affray.engine.kit.options import Events
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import works_door
from affray.engine.round.asking import PAUSES
from affray.engine.round.causes import Causes
from affray.engine.round.conditions import fleeing
from affray.engine.round.ending import Decided, contenders
from affray.engine.round.entering import enter, unrolled
from affray.engine.round.hit_points import roll_hit_points
from affray.engine.round.live_table import LiveTable
from affray.engine.round.phases import advance, leads_to, owing, stage_of
from affray.engine.round.readying import loss_of_turn, ruling, switch
from affray.engine.round.table import Table
from affray.events.causes import Caused
from affray.events.consequences import (
    Committed,
    ConditionLost,
    DeclarationsAsked,
    Ended,
    Mixed,
    Phase,
    PhaseChanged,
    Revealed,
    Rolled,
    Unopened,
)

Stage = Literal["declare", "seal", "open"]


def carry_on(table: LiveTable, rules: Events | None = None) -> Events:
    """Play `rules`, and then those that were waiting, up to the next ask or the end."""
    waiting = table.waiting
    if rules:
        rules = kept_up(table, rules) if table.has_content else rules
        waiting.append(kept_on_map(table.state, rules) if table.state.map else rules)
    try:
        while waiting:
            for event in waiting[-1]:
                yield event
                if type(event) in PAUSES:
                    table.waits_for = event
                    return
            waiting.pop()
    except Decided:
        waiting.clear()
        winner = next(iter(contenders(table.state)), None)
        yield from end(table, winner, "last_standing", "C9")


def interrupt(table: LiveTable, events: Events) -> Events:
    """Make a command's changes while the fight waits. What it waited for is then asked anew."""
    asked = table.state.asked

    def interruption() -> Events:
        because: Causes = (table.state.this_round.commands[-1],)
        for event in events:
            if not table.causes and isinstance(event, Caused):
                table.causes = because
            yield event
            if isinstance(event, Rolled) and event.rule == "C12":  # the GM's own dice
                because = (event,)
        table.check_end()
        if isinstance(asked, DeclarationsAsked):
            yield from _ask_again(table, asked.stage)

    return carry_on(table, interruption())


def open_round(table: Table, number: int, phase: Phase) -> Events:
    """`phase` is where the machine has led, or where it starts."""
    state = table.state
    if isinstance(table.dice_source, CommittedDice) and number not in state.reused_keys:
        yield Committed(number, table.dice_source.commitment(number))
    yield PhaseChanged(phase, number)
    may_enter = number == 1 or table.has_reserves
    if may_enter:
        yield from enter(table)
    stage: Stage = advance(state, phase, "take_seals") if state.start.sealed else "declare"
    actors = () if may_enter and unrolled(state) else owing(state, stage)
    yield DeclarationsAsked(state.request + 1, stage, actors)


def roll_for_newcomers(table: Table, stage: Stage) -> Events:
    for sheet in unrolled(table.state):
        yield from roll_hit_points(table, sheet)
    yield from _ask_again(table, stage)


def _ask_again(table: Table, stage: Stage) -> Events:
    """Ask whoever still owes this stage a command, and go on if nobody does."""
    state, now = table.state, table.state.this_round
    answered = now.forfeits or now.seals or now.declares
    actors = owing(state, stage)
    # Where nobody has declared or can, the GM may still want to act, so `proceed` is awaited.
    if actors or not (answered or stage == "open"):
        yield DeclarationsAsked(state.request + 1, stage, actors)
    else:
        yield from close_stage(table, stage)


def close_stage(table: Table, stage: str) -> Events:
    """The last command of a stage of declare is in."""
    return chain.from_iterable(_parts(table, stage))


def _parts(table: Table, stage: str) -> Iterator[Events]:
    """Of a round, from its last declaration on. Their events skip one more frame this way."""
    state, rules = table.state, ruleset_of(table.state)
    if stage == "seal" or (stage == "declare" and state.this_round.seals):
        yield _ask_again(table, advance(state, stage, "open_seals"))
        return
    yield _begin_contest(table, stage)
    if table.is_bundled or type(table) is not LiveTable:  # odds have a table of their own
        yield rules.play_round(table)
    else:
        yield WatchedTable(table).played(rules.play_round)
    yield _finish(table)
    if phase := leads_to(state, state.phase, "next_round"):
        yield _close_round(table)
        yield open_round(table, state.round + 1, phase)
    else:
        yield end(table, None, "max_rounds", "C9")


def _begin_contest(table: Table, stage: str) -> Events:
    """Who does not act as it declared, the GM's rulings (C11), and the switch of weapons (C2)."""
    state, now = table.state, table.state.this_round
    yield PhaseChanged(advance(state, stage, "reveal"), state.round)
    if state.commitment:
        yield Mixed(salts_digest({who: declare.salt for who, declare in now.declares.items()}))
    yield from table.open_contest()
    for who in state.ids if state.rules.blind_declarations else ():
        actor = state.combatants[who]
        if who in now.seals and who not in now.declares:
            yield Unopened(who)
        if (actor.conditions or actor.status != "standing") and (
            loss := loss_of_turn(state, actor)
        ):
            yield loss
    table.begin_contest()
    for actor, declaration in table.plans:
        if declaration.action == "other":
            yield from ruling(state, actor, declaration)
    for actor, declaration in table.plans:
        if declaration.weapon:
            yield from switch(actor, declaration.weapon)


def _finish(table: Table) -> Events:
    """What the ruleset has left undone, flights that were put off, and the round's own triggers."""
    state = table.state
    yield from table.end_step()
    for name in sorted(state.this_round.declares) if state.rules.abilities or state.map else ():
        who, declared = state.combatants[name], state.declaration(name)
        is_due = (
            declared.ability
            or works_door(state, declared)
            or (declared.action == "retreat" and fleeing(state, who))
        )
        if is_due and who.id not in table.acted and who.can_act:
            if who.id not in table.moved:
                yield from table.walk(who)
            yield from table.act(who)
            yield from table.end_step()
    if state.phase == "contest":
        yield table.enter("resolve")
    if state.phase == "resolve":
        yield table.enter("settle")
    if table.fleeing:
        yield from table.end_flights()
        yield from table.end_step()
    if table.has_content:
        yield from table.end_round()


def _close_round(table: Table) -> Events:
    state = table.state
    for who in state.ids:
        if conditions := state.combatants[who].conditions:
            for effect, (_, last) in sorted(conditions.items()):
                if last <= state.round:
                    yield ConditionLost(who, effect, "expired", "C7")
    if state.commitment:
        yield from reveal_key(table)


def reveal_key(table: Table) -> Iterator[Revealed]:
    """The round's committed key, if dice may have come from it."""
    state, now = table.state, table.state.this_round
    is_used = now.salts or any(roll.source != "private" for roll in now.rolls.values())
    if state.commitment and is_used and isinstance(table.dice_source, CommittedDice):
        key = table.dice_source.round_key(state.round)
        yield Revealed(state.round, key.hex(), dice_key(key, now.salts).hex())


def end(
    table: Table, winner: str | None, why: Literal["last_standing", "max_rounds", "gm"], rule: str
) -> Events:
    state = table.state
    counts, stage = state.phase != "declare", stage_of(state)
    yield from _close_round(table) if counts else reveal_key(table)
    yield PhaseChanged(advance(state, stage, "end"), state.round)
    yield Ended(winner, state.round if counts else state.round - 1, why, rule)
