"""The course of a round, as both rulesets share it: its opening, its pauses and its end."""

from typing import Literal

from affray.engine.conditions import can_declare, skipping
from affray.engine.dice import CommittedCup, dice_key, salts_digest
from affray.engine.phases import Trigger, advance
from affray.engine.ruleset import Events, Pause
from affray.engine.table import Decided, Table, Waiting
from affray.events.consequences import (
    Committed,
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


def open_round(table: Table, number: int, trigger: Trigger | None) -> Events:
    """`trigger` is None for the first round, which opens in the machine's initial phase."""
    state = table.state
    if isinstance(table.cup, CommittedCup) and number not in state.reused_keys:
        yield Committed(number, table.cup.commitment(number))
    yield PhaseChanged(advance(state.phase, trigger) if trigger else state.phase, number)
    actors = tuple([who for who in state.ids if can_declare(state, state.combatants[who])])
    yield DeclarationsAsked(state.request + 1, "seal" if state.start.sealed else "declare", actors)


def ask_again(table: Table, stage: Literal["declare", "seal", "open"]) -> Events:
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
    if stage == "seal":
        yield from ask_again(table, "open")
        return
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
        elif actor.status != "standing" and who in now.declares:
            yield Skipped(who, actor.status, "C1")
    yield from play_on(table, None)


def play_on(table: Table, pause: Pause | None, since: str = "") -> Events:
    """Play from `pause`, or from the rulings of `since` on, up to the next ask or the end."""
    state = table.state
    try:
        if pause is None:
            yield from _prepare(table, since)
        yield from state.rules.play(table, pause)
    except Waiting as waiting:
        yield waiting.ask
    except Decided:
        yield from end_with_last_side(table)
    else:
        if state.round == (state.rules.max_rounds or MAX_ROUNDS):
            yield from end(table, None, "max_rounds", "C9")
        else:
            yield from _close_round(table)
            yield from open_round(table, state.round + 1, "next_round")


def _prepare(table: Table, since: str) -> Events:
    """The GM's rulings (C11), and then the switch of weapons (C2)."""
    state, now = table.state, table.state.this_round
    for actor, declaration in table.declared(since):
        unruled = declaration.action == "other" and actor.id not in now.rulings
        if unruled and actor.stands and now.declares[actor.id].by == "seat":
            raise Waiting(RulingAsked(state.request + 1, actor.id, declaration.note, "C11"))
    for actor, declaration in table.declared():
        if declaration.weapon and actor.stands:
            slot = actor.slot_of(declaration.weapon)
            if slot is None:
                yield Lapsed(actor.id, "weapon", "weapon_dropped", "C2")
            elif slot != actor.slot:
                yield Wielded(actor.id, declaration.weapon, slot, "switch", "C2")


def _close_round(table: Table) -> Events:
    state = table.state
    for who in state.ids:
        if conditions := state.combatants[who].conditions:
            for effect, (_, last) in sorted(conditions.items()):
                if last <= state.round:
                    yield ConditionLost(who, effect, "expired", "C7")
    yield from reveal_key(table)


def reveal_key(table: Table) -> Events:
    """The round's committed key, if dice may have come from it."""
    state = table.state
    if state.this_round.salts and isinstance(table.cup, CommittedCup):
        key = table.cup.round_key(state.round)
        yield Revealed(state.round, key.hex(), dice_key(key, state.this_round.salts).hex())


def end_with_last_side(table: Table) -> Events:
    return end(table, next(iter(table.state.sides), None), "last_standing", "C9")


def end(
    table: Table, winner: str | None, why: Literal["last_standing", "max_rounds", "gm"], rule: str
) -> Events:
    state = table.state
    counts = state.phase != "declare"
    if counts:
        yield from _close_round(table)
    yield table.enter("end")
    yield Ended(winner, state.round if counts else state.round - 1, why, rule)


def pick_up(table: Table) -> Events:
    """Go on from what the fight was waiting for, now that it is answered or things have changed."""
    asked = table.state.asked
    if isinstance(asked, DeclarationsAsked):
        return ask_again(table, asked.stage)
    if isinstance(asked, RulingAsked):
        return play_on(table, None, asked.actor)
    assert isinstance(asked, Pause)
    return play_on(table, asked)
