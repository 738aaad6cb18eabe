"""Who has which abilities, and can pay for them (A1)."""

from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Deed, Moment
from affray.events.sheets import Weapon

MORALE = "morale"  # a kind of save, and the ability of all who have a morale


def carried(
    state: State, who: Combatant, moment: Moment, weapon: Weapon | None = None
) -> list[tuple[str, Ability]]:
    """Its own, its weapon's, its items', its conditions' and everyone's, in order of name."""
    if moment not in state.moments and moment != "used":
        return []
    rules = state.rules
    names = who.abilities + (weapon or who.weapon).abilities + who.items + rules.everyone
    if who.morale:
        names += (MORALE,)
    for name, (first, _) in who.conditions.items():
        if first <= state.round:
            names += rules.effects[name].abilities
    if moment == "used" and state.remedies:
        names += tuple([name for side, name in state.remedies if side == who.side])
    known, found = rules.abilities, {}
    for name in names:
        if name in known and moment in (known[name].when or ("used",)):
            found[name] = known[name]
    return sorted(found.items()) if found else []


def kinds_of(state: State, who: Combatant, weapon: Weapon) -> tuple[str, ...]:
    """Of the damage that it does with this weapon. Its stats add some only beside abilities."""
    rules = state.rules
    if not rules.abilities:
        return weapon.tags
    return (*weapon.tags, *(stat for stat in rules.kind_stats if who.stats[stat] > 0))


def uses_left(who: Combatant, name: str, ability: Ability) -> int | None:
    """None if they are not counted."""
    return who.uses.get(name, ability.uses)


def counted_uses(state: State, who: Combatant) -> dict[str, int]:
    """The uses left of its own abilities, which the GM may `set` unless a stat has the name."""
    left = {name: uses_left(who, name, state.rules.abilities[name]) for name in who.abilities}
    stats = {"hp", "max_hp", "speed", *who.stats}
    return {name: uses for name, uses in left.items() if uses is not None and name not in stats}


def item_spent(who: Combatant, name: str, ability: Ability) -> str:
    """An item that gives the ability of its own name is used up by it."""
    return ability.spends or (name if name in who.items and name not in who.abilities else "")


def holds_charges(state: State, who: Combatant, name: str, ability: Ability) -> bool:
    """Whether an item gives it that has all its `uses`, and goes only with the last of them."""
    is_given = item_spent(who, name, ability) and not ability.spends
    return bool(is_given and ability.uses) and state.rules.common_revision > 1


def uses_in_all(state: State, who: Combatant, name: str, ability: Ability) -> int | None:
    """With all the items that it has. None if there is no limit."""
    left, item = uses_left(who, name, ability), item_spent(who, name, ability)
    if not item:
        return left
    count = who.items.count(item)
    if holds_charges(state, who, name, ability):
        return (left or 0) + (count - 1) * (ability.uses or 0)
    return count if left is None else min(left, count)


def can_pay(who: Combatant, name: str, ability: Ability) -> bool:
    return uses_left(who, name, ability) != 0 and (
        not ability.spends or ability.spends in who.items
    )


def regeneration(state: State, who: Combatant) -> tuple[str, Deed] | None:
    """The first ability by which it regenerates, and that deed (A9)."""
    for name, ability in carried(state, who, "round_ends"):
        for deed in ability.does:
            if deed.regenerate and can_pay(who, name, ability):
                return name, deed
    return None
