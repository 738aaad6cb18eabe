"""The course of a round, as every ruleset shares it: its opening, its pauses and its end."""

from collections.abc import Iterator
from typing import Literal

from affray.engine.abilities.moments import end_of_round
from affray.engine.dice.sources import CommittedDice, dice_key, salts_digest
from affray.engine.ground import kept_on_map
from affray.engine.kit.adapter import OldTable
from affray.engine.kit.dropped import WatchedTable
from affray.engine.kit.options import Events
from affray.engine.kit.registry import is_bundled
from affray.engine.kit.ruleset import Ruleset, ruleset_of
from affray.engine.round import reserves
from affray.engine.round.actions import works_door
from affray.engine.round.asking import PAUSES, Decided
from affray.engine.round.conditions import can_declare, fleeing, skipping
from affray.engine.round.live_table import LiveTable
from affray.engine.round.phases import Trigger, advance
from affray.engine.round.table import Table
from affray.events.consequences import (
    Committed,
    Compelled,
    ConditionLost,
    DeclarationsAsked,
    Ended,
    Lapsed,
    Mixed,
    PhaseChanged,
    Revealed,
    RulingAsked,
    Skipped,
    Unopened,
    Wielded,
)
from affray.events.limits import MAX_ROUNDS

Stage = Literal["declare", "seal", "open"]


def carry_on(table: LiveTable, rules: Events | None = None) -> Events:
    """Play `rules`, and then those that were waiting, up to the next ask or the end."""
    waiting = table.waiting
    if rules:
        waiting.append(kept_on_map(table.state, rules) if table.state.map else rules)
    try:
        while waiting:
            for event in waiting[-1]:
                yield event
                if type(event) in PAUSES:
                    table.ask = event
                    return
            waiting.pop()
    except Decided:
        waiting.clear()
        winner = next(iter(table.state.contenders()), None)
        yield from end(table, winner, "last_standing", "C9")


def interrupt(table: LiveTable, events: Events) -> Events:
    """Make changes while the fight waits. What it waited for is then asked anew."""
    asked = table.state.asked

    def interruption() -> Events:
        yield from events
        table.check_end()
        if isinstance(asked, DeclarationsAsked):
            yield from _ask_again(table, asked.stage)

    return carry_on(table, interruption())


def open_round(table: Table, number: int, trigger: Trigger | None) -> Events:
    """`trigger` is None for the first round, which opens in the machine's initial phase."""
    state = table.state
    if isinstance(table.dice_source, CommittedDice) and number not in state.reused_keys:
        yield Committed(number, table.dice_source.commitment(number))
    yield PhaseChanged(advance(state.phase, trigger) if trigger else state.phase, number)
    if state.start.format > 1:
        yield from reserves.enter(state, reserves.due(state))
    actors = tuple([who for who in state.ids if can_declare(state, state.combatants[who])])
    yield DeclarationsAsked(state.request + 1, "seal" if state.start.sealed else "declare", actors)


def _ask_again(table: Table, stage: Stage) -> Events:
    """Ask whoever still owes this stage a command, and go on if nobody does."""
    state, now = table.state, table.state.this_round
    answered = now.forfeits | (now.seals if stage == "seal" else now.declares).keys()
    actors = tuple(
        who
        for who in (sorted(now.seals) if stage == "open" else state.ids)
        if who not in answered and can_declare(state, state.combatants[who])
    )
    # Where nobody has declared or can, the GM may still want to act, so `proceed` is awaited.
    if actors or not (answered or stage == "open"):
        yield DeclarationsAsked(state.request + 1, stage, actors)
    else:
        yield from close_stage(table, stage)


def close_stage(table: Table, stage: str) -> Events:
    """The last command of a stage of declare is in."""
    return _ask_again(table, "open") if stage == "seal" else _play(table)


def _play(table: Table) -> Events:
    state, rules = table.state, ruleset_of(table.state)
    yield from _begin_contest(table)
    is_old = type(rules).play is not Ruleset.play
    if is_old:
        yield from OldTable(table).played(rules.play)
    elif is_bundled(type(rules)) or type(table) is not LiveTable:  # odds have a table of their own
        yield from rules.play_round(table)
    else:
        yield from WatchedTable(table).played(rules.play_round)
    if not is_old or rules.abilities or rules.pursuit or rules.ground:
        yield from _finish(table)
    if state.round == (rules.max_rounds or MAX_ROUNDS):
        yield from end(table, None, "max_rounds", "C9")
    else:
        yield from _close_round(table)
        yield from open_round(table, state.round + 1, "next_round")


def _begin_contest(table: Table) -> Events:
    """Who does not act as it declared, the GM's rulings (C11), and the switch of weapons (C2)."""
    state, now = table.state, table.state.this_round
    yield table.enter("reveal")
    if state.commitment:
        yield Mixed(salts_digest({who: declare.salt for who, declare in now.declares.items()}))
    for who in state.ids:
        actor = state.combatants[who]
        if who in now.seals and who not in now.declares:
            yield Unopened(who)
        if actor.conditions and (condition := skipping(state, actor)):
            yield Skipped(who, condition, "C7")
        elif actor.conditions and (condition := fleeing(state, actor)):
            yield Compelled(who, condition, "C7")
        elif actor.status != "standing" and who in now.declares:
            yield Skipped(who, actor.status, "C1")
    table.begin_contest()
    for actor, declaration in table.plans:
        if declaration.action == "other" and now.declares[actor.id].by == "seat":
            while actor.stands and actor.id not in now.rulings:
                yield RulingAsked(state.request + 1, actor.id, declaration.note, "C11")
    for actor, declaration in table.plans:
        if declaration.weapon and actor.stands:
            slot = actor.slot_of(declaration.weapon)
            if slot is None:
                yield Lapsed(actor.id, "weapon", "weapon_dropped", "C2")
            elif slot != actor.slot:
                yield Wielded(actor.id, declaration.weapon, slot, "switch", "C2")


def _finish(table: Table) -> Events:
    """What the ruleset has left undone, flights that were put off, and the round's own triggers."""
    state = table.state
    yield from table.end_step()
    for who, declared in table.plans if state.rules.abilities or state.map else ():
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
    if state.rules.abilities:
        yield from end_of_round(table)
        yield from table.end_step()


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
    counts = state.phase != "declare"
    yield from _close_round(table) if counts else reveal_key(table)
    yield table.enter("end")
    yield Ended(winner, state.round if counts else state.round - 1, why, rule)
