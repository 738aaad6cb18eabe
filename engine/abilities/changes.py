"""What conditions and lasting abilities change, and what they forbid (A10).

A figure on the sheet is really changed, so that every ruleset reads it. The others are added to a
roll as it is made.
"""

from collections.abc import Iterator

from affray.engine.abilities.carrying import can_pay, carried, kinds_of
from affray.engine.abilities.occasions import Occasion, figure, holds, share_a_word, signed_figure
from affray.engine.round.conditions import in_force
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Change
from affray.events.consequences import SideChanged, StatSet, Term
from affray.events.limits import MAX_HP, MAX_SPEED, MAX_STAT
from affray.events.sheets import Weapon

ADDED_TO_ROLLS = ("attack", "defense", "damage", "saves")
READ_IN_PLAY = (*ADDED_TO_ROLLS, "morale", "attacks")
FORBIDDABLE = ("attack", "melee", "missile", "use", "item")
MOST_ATTACKS = 20
_BOUNDS = {"max_hp": (1, MAX_HP), "speed": (0, MAX_SPEED)}


def _changes(state: State, who: Combatant) -> list[tuple[str, Change]]:
    found: list[tuple[str, Change]] = []
    if "always" not in state.moments:
        return found
    conditions = in_force(state, who) if who.conditions else ()
    for name, giver in (*conditions, *carried(state, who, "always")):
        found += [(name, change) for change in giver.changes]
    return found


def _changed(value: int, change: Change, who: Combatant, round: int = 0) -> int:
    if change.to is not None:
        return change.to
    if change.half and change.figure == "attacks":  # the odd one comes in every other round
        value += round % 2
    return value * (change.times or 1) // (1 + change.half) + signed_figure(who, change.by)


def terms_for(state: State, name: str, occasion: Occasion, value: int = 0) -> list[Term]:
    """A term for each change to the bearer's figure, now `value`, that holds on this occasion."""
    who, terms = occasion.bearer, []
    for giver, change in _changes(state, who):
        if change.figure == name and all(
            holds(state, test, occasion, occasion.other or who) for test in change.against
        ):
            was, value = value, _changed(value, change, who, state.round)
            terms.append((giver, value - was, "A10"))
    return terms


def has_changes(state: State, who: Combatant) -> bool:
    return bool(_changes(state, who))


def defense_changes(state: State, target: Combatant, attacker: Combatant) -> list[Term]:
    if not has_changes(state, target):
        return []
    kinds = kinds_of(state, attacker, attacker.weapon)
    occasion = Occasion("attacked", target, attacker, 0, kinds, attacker.weapon)
    return terms_for(state, "defense", occasion)


def attacks_of(state: State, who: Combatant, target: Combatant) -> int:
    """How many times it makes its attack."""
    if not has_changes(state, who):
        return 1
    occasion = Occasion("attacks", who, target, 0, kinds_of(state, who, who.weapon), who.weapon)
    more = sum([term[1] for term in terms_for(state, "attacks", occasion, 1)])
    return min(max(1 + more, 1), MOST_ATTACKS)


def slowed_by(state: State, occasion: Occasion) -> str:
    """What leaves its bearer with no attack in this round, or "" if it has one."""
    terms = terms_for(state, "attacks", occasion, 1)
    return min(terms, key=lambda term: term[1])[0] if sum([term[1] for term in terms]) < 0 else ""


def settle(state: State, who: Combatant) -> Iterator[StatSet | SideChanged]:
    """Update its figures and its side to match its conditions and lasting abilities."""
    changes = [one for one in _changes(state, who) if one[1].figure not in READ_IN_PLAY]
    for name in sorted({*who.boosts, *(change.figure for _, change in changes)} - {"hp"}):
        was, giver = figure(who, name), ""
        value = own = was - who.boosts.get(name, 0)
        for one, change in changes:
            if change.figure == name:
                value, giver = _changed(value, change, who), one
        least, most = _BOUNDS.get(name, (-MAX_STAT, MAX_STAT))
        if (value := min(max(value, min(least, was)), most)) != was:
            yield StatSet(who.id, name, was, value, "A10", giver, value - own)
            if name == "max_hp":
                yield from _lend_hit_points(who, max(was - own, 0), max(value - own, 0), giver)
    if who.sources or who.home:
        yield from _take_sides(state, who)


def _lend_hit_points(who: Combatant, was: int, now: int, giver: str) -> Iterator[StatSet]:
    """A raised maximum brings as many hit points. When it ends, those not yet lost go with it."""
    had = who.boosts.get("hp", 0)
    lent = min(had + max(now - was, 0), now) * who.stands
    hp = min(max(who.hp + lent - had, min(who.hp, 1)), who.max_hp)
    if (hp, lent) != (who.hp, had):
        yield StatSet(who.id, "hp", who.hp, hp, "A10", giver, lent)


def _take_sides(state: State, who: Combatant) -> Iterator[SideChanged]:
    """The latest charm decides."""
    side, charmer = who.home or who.side, ""
    for name, given_by in who.sources.items():
        if state.rules.effects[name].joins and (source := state.combatants.get(given_by)):
            side, charmer = source.side, source.played_as
    if side == (who.home or who.side):
        charmer = ""
    if (side, charmer) != (who.side, who.charmer):
        yield SideChanged(who.id, who.side, side, "A11", charmer)


def _forbidding(state: State, who: Combatant, words: tuple[str, ...]) -> str:
    for name in who.conditions:  # one that forbids is in force at once
        if (banned := state.rules.effects[name].forbids) and share_a_word(banned, words):
            return name
    return ""


def forbids_attack(state: State, who: Combatant, weapon: Weapon) -> str:
    """The condition that forbids it, or "" if none does."""
    return _forbidding(state, who, ("attack", "missile" if weapon.range else "melee"))


def _bannable_as(who: Combatant, name: str, ability: Ability) -> tuple[str, ...]:
    return (name, *ability.kind, *(["item"] if name in who.items or ability.spends else ()))


def forbids_use(state: State, who: Combatant, name: str, ability: Ability) -> str:
    return _forbidding(state, who, ("use", *_bannable_as(who, name, ability)))


def forbids_trigger(state: State, who: Combatant, name: str, ability: Ability) -> bool:
    """What a zone or a condition does to it is not its own doing, so silence stops none of that."""
    is_its_own = name in (*who.abilities, *who.weapon.abilities, *who.items, *state.rules.everyone)
    return is_its_own and bool(_forbidding(state, who, _bannable_as(who, name, ability)))


def usable(state: State, who: Combatant, weapon: Weapon | None = None) -> list[tuple[str, Ability]]:
    """The abilities that it could declare now."""
    return [
        (name, ability)
        for name, ability in carried(state, who, "used", weapon)
        if can_pay(who, name, ability)
        and not (who.conditions and forbids_use(state, who, name, ability))
    ]


def interruption(state: State, who: Combatant, ability: Ability) -> str:
    """The lasting ability by which a wound costs it this one, or "" if it has none."""
    rules = carried(state, who, "always") if ability.kind else ()
    return next((name for name, one in rules if share_a_word(one.interrupts, ability.kind)), "")
