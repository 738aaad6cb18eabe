"""Whether a side has any means of putting an enemy out of the fight for good."""

from collections.abc import Iterator

from affray.engine.abilities.carrying import can_pay, carried, kinds_of, regeneration
from affray.engine.abilities.deeds import is_immune
from affray.engine.abilities.occasions import share_a_word
from affray.engine.bots.believing import is_proved
from affray.engine.bots.scoring import each_round
from affray.engine.ground import Goal, pace, way_to
from affray.engine.state import Combatant, State
from affray.events.abilities import Deed

_MOST_LOOKED_AT = 50  # a larger side is taken to have the means


def is_hopeless(state: State, me: Combatant, enemies: list[Combatant]) -> bool:
    """Whether its side can finish none of them, though one of them could finish it.

    One that regenerates is felled first, since that is the time to leave.
    """
    for enemy in enemies:
        if not (enemy.rises > 0 or _is_proof(state, me, enemy)) or can_finish(
            state, me.side, enemy
        ):
            return False
    return any(can_finish(state, enemy.side, me) for enemy in enemies)


def _is_proof(state: State, me: Combatant, enemy: Combatant) -> bool:
    """Whether it is sure to stop the weapon in hand."""
    guards = carried(state, enemy, "about_to_be_wounded") if enemy.abilities else []
    if not guards or any(guard.optional for _, guard in guards):
        return False
    is_stopped = is_immune(state, enemy, kinds_of(state, me, me.weapon))
    return is_stopped and is_proved(state, me.side, enemy)


def can_finish(state: State, side: str, who: Combatant, *, by_hand: bool = False) -> bool:
    """With a weapon or, unless it must be `by_hand`, an ability."""
    members = [one for one in state.combatants.values() if one.side == side and one.in_fight]
    if len(members) > _MOST_LOOKED_AT:
        return True
    found = regeneration(state, who)
    for member in members:
        if by_hand and not _can_get_at(state, member, who):
            continue
        loaded = (one for one in member.weapons if not one.ammo or one.ammo in member.items)
        blows = [kinds_of(state, member, weapon) for weapon in (*loaded, member.weapon)]
        for deed in () if by_hand else _deeds(state, member):
            effect = state.rules.effects.get(deed.effect or "")
            is_other_way = deed.drain or deed.gone or deed.summon or deed.zone
            if (
                is_other_way
                or (deed.slay and not found)
                or (effect and (effect.flees or effect.joins))
            ):
                return True
            later = each_round(state, effect) if effect else []
            blows += [one.kind for one in (deed, *later) if one.damage]
        for kinds in blows:
            lasts = not found or share_a_word(kinds, found[1].except_)
            if lasts and not is_immune(state, who, kinds):
                return True
    return False


def _can_get_at(state: State, who: Combatant, target: Combatant) -> bool:
    """In any number of rounds."""
    goal = Goal(target, who.weapon.range or who.weapon.reach)
    if goal.is_reached(state, who.at):
        return True
    return bool(state.rules.walking and pace(who) and (not state.map or way_to(state, who, goal)))


def _deeds(state: State, who: Combatant) -> Iterator[Deed]:
    of_weapons = (name for weapon in who.weapons for name in weapon.abilities)
    for name in (*who.abilities, *who.items, *of_weapons):
        if (ability := state.rules.abilities.get(name)) and can_pay(who, name, ability):
            yield from (deed for deed in ability.does if not deed.target)
