"""Who has which abilities, and can pay for them (A1)."""

from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Deed, Moment
from affray.events.sheets import Weapon

MORALE = "morale"  # a kind of save, and the ability of all who have a morale


def carried(
    state: State, who: Combatant, moment: Moment, weapon: Weapon | None = None
) -> list[tuple[str, Ability]]:
    """Its abilities for a moment, in order of name, from every source that A1 lists."""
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
    """The kinds of its damage with a weapon. Stats such as `magic` count only with abilities."""
    rules = state.rules
    if not rules.abilities:
        return weapon.tags
    return (*weapon.tags, *(stat for stat in rules.kind_stats if who.stats[stat] > 0))


def uses_left(who: Combatant, name: str, ability: Ability) -> int | None:
    """None if its uses are not counted."""
    return who.uses.get(name, ability.uses)


def counted_uses(state: State, who: Combatant) -> dict[str, int]:
    """The uses left of its own abilities, which the GM may `set` unless a stat has the name."""
    left = {name: uses_left(who, name, state.rules.abilities[name]) for name in who.abilities}
    stats = {"hp", "max_hp", "speed", *who.stats}
    return {name: uses for name, uses in left.items() if uses is not None and name not in stats}


def item_spent(who: Combatant, name: str, ability: Ability) -> str:
    """The item that a use takes, or "": the one it `spends`, or the one that gives the ability."""
    return ability.spends or (name if name in who.items and name not in who.abilities else "")


def holds_charges(state: State, who: Combatant, name: str, ability: Ability) -> bool:
    """Whether it comes from an item with charges, such as a wand, which goes with its last use."""
    is_given = item_spent(who, name, ability) and not ability.spends
    return bool(is_given and ability.uses) and state.rules.common_revision > 1


def uses_in_all(state: State, who: Combatant, name: str, ability: Ability) -> int | None:
    """How often it can still use it, counting all its items. None if there is no limit."""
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
