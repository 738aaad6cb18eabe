"""What can be done to a combatant: damage, falling and effects (C1, C2, C7, C11).

Nothing here rolls or asks. `Table.wound` and `Table.land` add what abilities make of it.
"""

from typing import NamedTuple

from affray.engine.kit.options import Events
from affray.engine.state import NO_SLOT, Combatant, State, Unwatched
from affray.events.consequences import (
    DYING,
    FOR_GOOD,
    Cause,
    ConditionGained,
    ConditionLost,
    Damaged,
    Disarmed,
    Hindrance,
    ItemsChanged,
    Lapsed,
    Robbed,
    StatSet,
    Status,
    StatusChanged,
    Wielded,
)

_FOR_GOOD = Unwatched(FOR_GOOD)


class Blame(NamedTuple):
    """Who did it ("" for the GM), how, and by which rule."""

    source: str
    cause: Cause
    rule: str

    def lapsed(self, what: str, why: Hindrance, victim: Combatant) -> Lapsed:
        return Lapsed(self.source or victim.id, what, why, self.rule, victim.id)


def damage(victim: Combatant, amount: int, blame: Blame) -> Damaged | Lapsed:
    """The blow alone. `fall` follows, once all that lands with it has landed."""
    if not victim.in_fight:
        return blame.lapsed("damage", "target_gone", victim)
    return Damaged(victim.id, amount, max(victim.hp - Unwatched(amount), 0), *blame)


def fall(state: State, victim: Combatant) -> Events:
    if victim.stands and not victim.hp:
        is_dying = victim.max_hp > 0 and state.rules.falls_dying(victim)
        yield from stop_standing(victim, "down", "C1", DYING if is_dying else 0)


def stop_standing(
    who: Combatant, status: Status, rule: str, rises: int = 0, fate: str = ""
) -> Events:
    yield StatusChanged(who.id, status, rule, rises, fate)
    for effect, (_, last) in sorted(who.conditions.items()):
        if fate or last < _FOR_GOOD:
            yield ConditionLost(who.id, effect, "not_standing", "C7")


def vanish(who: Combatant, fate: str, rule: str, ability: str = "") -> Events:
    """It is gone for good, as stone or as dust."""
    if who.status != "fled" and not who.fate:
        if who.hp:
            yield StatSet(who.id, "hp", who.hp, 0, rule, ability)
        yield from stop_standing(who, "down", rule, fate=fate)


def inflict(
    state: State,
    victim: Combatant,
    effect: str,
    blame: Blame,
    rounds: int | None = None,
    *,
    now: bool = False,
) -> Events:
    """With `now`, nobody has acted yet, so this round is its first."""
    if victim.status == "fled":
        yield blame.lapsed(effect, "target_gone", victim)
    elif effect == "disarm":
        yield from _disarm(victim, blame)
    elif effect == "snatch":
        yield _snatch(victim, state.declaration(blame.source).item, blame)
    elif not victim.stands and (rounds != FOR_GOOD or victim.fate):
        yield blame.lapsed(effect, "target_gone", victim)
    else:
        # Only the GM acts before contest, and then the round to come is this one. With own turns
        # alone there is no such time, so what the GM adds always counts from this round.
        is_early = state.phase == "declare" or (
            blame.cause == "gm" and not state.rules.blind_declarations
        )
        coming = state.round if now or is_early else state.round + 1
        condition = state.rules.effects[effect]
        first = state.round if condition.is_immediate else coming
        last = FOR_GOOD if rounds == FOR_GOOD else coming + (rounds or condition.rounds) - 1
        held_from, held_until = victim.conditions.get(effect, (first, last))
        if state.rules.longest_effect:
            last = max(last, held_until)
        yield ConditionGained(victim.id, effect, min(first, held_from), last, *blame)


def _disarm(victim: Combatant, blame: Blame) -> Events:
    if victim.weapon.natural:
        yield blame.lapsed("disarm", "natural_weapon", victim)
        return
    yield Disarmed(victim.id, victim.weapon.name, victim.slot, *blame)
    kept = (slot for slot in range(len(victim.weapons)) if slot not in victim.dropped)
    slot = next(kept, NO_SLOT)
    yield Wielded(victim.id, victim.weapon_in(slot).name, slot, "fallback", "C2")


def _snatch(victim: Combatant, wanted: str, blame: Blame) -> Robbed | Lapsed:
    if not victim.items:
        return blame.lapsed("snatch", "nothing_to_take", victim)
    return Robbed(victim.id, wanted if wanted in victim.items else victim.items[0], *blame)


def recover(who: Combatant) -> Wielded | Lapsed:
    if not who.dropped:
        return Lapsed(who.id, "recover", "nothing_dropped", "C6")
    return Wielded(who.id, who.weapons[who.dropped[0]].name, who.dropped[0], "recover", "C6")


def restock(who: Combatant, item: str, more: int, rule: str, ability: str = "") -> ItemsChanged:
    was = who.items.count(item)
    return ItemsChanged(who.id, item, was, max(was + more, 0), rule, ability)
