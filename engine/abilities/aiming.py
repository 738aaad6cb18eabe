"""Whom an ability is for: its range, its area and its tests (A3, A4)."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from affray.engine.abilities.areas import affects
from affray.engine.commands.groups import stem_of
from affray.engine.ground import SQUARE, Goal, crowds_near, distance, threats
from affray.engine.round.causes import Causes
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Budget, Deed, Moment, Test, Whom
from affray.events.commands import Declaration
from affray.events.consequences import Square, Term
from affray.events.lenient import loose_key
from affray.events.orders import Cue
from affray.events.sheets import Weapon

# Figures that anyone has, under any ruleset, and that only abilities read.
OWN_FIGURES = ("hit_dice", "hit_dice_plus", "strength")
GROUPS: tuple[Whom, ...] = ("enemies", "allies", "anyone")
_AT_THE_OTHER: tuple[Moment, ...] = ("attacks", "hits", "wounds")
_HIT_DIE = 4.5
_as_word = lru_cache(maxsize=1024)(loose_key)


class Swing(Struct, frozen=True):
    """An attack as it is rolled. Its `blow` is 0 where a whole routine is one attack."""

    blow: int = 0
    walked: int = 0
    natural: int = 0
    margin: int | None = None  # with no number to hit, it is the damage
    decided: str | None = None  # "hit" or "miss", if an ability has settled it
    terms: Sequence[Term] = ()  # added to its damage, unless the ruleset has added them itself


class Occasion(Struct, frozen=True):
    """What an ability is triggered by and tested against: a moment, the parties, and any blow."""

    moment: Moment
    bearer: Combatant
    other: Combatant | None = None
    damage: int = 0
    kinds: tuple[str, ...] = ()
    weapon: Weapon | None = None
    because: Causes = ()
    swing: Swing = Swing()
    at: Square | None = None  # the square that is aimed at, or entered

    def is_blow(self, blows: Collection[int]) -> bool:
        """A routine that is one attack is rolled as its first blow, and lands as all of them."""
        if self.swing.blow:
            return self.swing.blow in blows
        return 1 in blows or self.moment not in ("attacks", "attacked")


def whom_of(ability: Ability, moment: Moment = "used") -> Whom:
    if ability.whom or ability.area:
        return ability.whom or "anyone"
    return "enemies" if moment == "used" else "other" if moment in _AT_THE_OTHER else "self"


def words_for(name: str, ability: Ability) -> tuple[str, ...]:
    """The words by which a ward, or a change to saves, can name this ability."""
    return (name, *ability.kind, *(kind for deed in ability.does for kind in deed.kind))


def range_of(ability: Ability) -> int:
    """In feet, or 0 if it is not aimed: it is for its user, or bursts from there."""
    if ability.area:
        return ability.area.length or ability.range or 0
    return 0 if ability.whom == "self" else ability.range or SQUARE


def fits(ability: Ability, user: Combatant, who: Combatant) -> bool:
    """Whether `who` is on the right side to be its target. Only healing is for the fallen."""
    whom = whom_of(ability)
    if whom != "anyone" and (who.side == user.side) == (whom == "enemies"):
        return False
    if who.in_fight:
        return True
    return who.status == "down" and not who.fate and any(deed.heal for deed in ability.does)


def aim_of(state: State, user: Combatant, declared: Declaration) -> Goal:
    ability = state.rules.abilities[declared.ability]
    mark = state.combatants[declared.targets[0]] if declared.targets else user
    is_at_a_square = declared.to and not ability.teleports
    return Goal(declared.to or mark if is_at_a_square else mark, range_of(ability))


def in_area(state: State, ability: Ability, user: Combatant, aim: Square) -> list[Combatant]:
    """Who is caught, in id order. One that spreads from its user spares it, unless for allies."""
    area = ability.area
    assert area
    crowds = crowds_near(state, user.at if area.length else aim, area.extent)
    near = [who for _, crowd in crowds for ids in crowd.values() for who in ids]
    is_own = area.length or not ability.range or ability.when
    spared = user if is_own and ability.whom != "allies" else None
    return [
        who
        for who in map(state.combatants.__getitem__, sorted([*near, *state.risers]))
        if who is not spared
        and fits(ability, user, who)
        and affects(state, area, user.at, aim, who.at)
    ]


def within_budget(
    state: State, budget: Budget, amount: float, occasion: Occasion, targets: Sequence[Combatant]
) -> list[Combatant]:
    """Whom `amount` pays for: the weakest first, and then the nearest to where it is aimed."""
    aim = occasion.at or occasion.bearer.at
    costs = {who.id: max(figure(who, budget.of), 1) if budget.of else 1 for who in targets}
    chosen = []
    for who in sorted(targets, key=lambda who: (costs[who.id], distance(aim, who.at), who.id)):
        if not is_taken_alone(state, budget, occasion, who):
            if (amount := amount - costs[who.id]) < 0:
                break
            chosen.append(who)
    return chosen


def is_taken_alone(state: State, budget: Budget, occasion: Occasion, who: Combatant) -> bool:
    return any(holds(state, test, occasion, who) for test in budget.alone)


def struck_by(state: State, ability: Ability, occasion: Occasion) -> list[Combatant]:
    """Whom a trigger is for, before its tests."""
    bearer, other = occasion.bearer, occasion.other
    if ability.area:
        aim = other.at if other and ability.area.length else bearer.at
        return in_area(state, ability, bearer, aim)
    if ability.whom in GROUPS:
        everyone = map(state.combatants.__getitem__, state.ids)
        return [who for who in everyone if who.in_fight and fits(ability, bearer, who)]
    who = bearer if whom_of(ability, occasion.moment) == "self" else other
    if who and who is slain_by(state, occasion) and any(deed.target for deed in ability.does):
        return [who]  # for what it does to its bearer, who may feed on a killing blow too
    return [who] if who and who.in_fight else []


def slain_by(state: State, occasion: Occasion) -> Combatant | None:
    """At `hits` or `wounds`, the victim, if that blow has put it out of the fight."""
    other = occasion.other
    is_slain = occasion.moment in ("hits", "wounds") and other and not other.in_fight
    return other if is_slain and state.rules.common_revision > 1 else None


def passes(
    state: State, tested: Ability | Cue | Deed, occasion: Occasion, target: Combatant
) -> bool:
    """Whether all of its `if` tests hold, and none of its `unless`."""
    for test in tested.if_:
        if not holds(state, test, occasion, target):
            return False
    for test in tested.unless:  # noqa: SIM110  (`any` would double the cost)
        if holds(state, test, occasion, target):
            return False
    return True


def holds(state: State, test: Test, occasion: Occasion, target: Combatant) -> bool:
    """Whether one test is true (A4)."""
    who = (
        target if test.of == "target" else occasion.bearer if test.of == "self" else occasion.other
    )
    if not who:
        return False
    if (
        (test.who and not share_a_word(test.who, (who.id, stem_of(who.id), who.side)))
        or (test.tag and not share_a_word(test.tag, who.tags))
        or (test.condition and not share_a_word(test.condition, who.conditions))
        or (test.kind and not share_a_word(test.kind, occasion.kinds))
        or (test.item and not share_a_word(test.item, who.items))
    ):
        return False
    for name, least in test.at_least.items():
        if _measure(state, name, occasion, who) < least:
            return False
    for name, most in test.at_most.items():
        if _measure(state, name, occasion, who) > most:
            return False
    return (
        (test.melee is None or test.melee == bool(occasion.weapon and not occasion.weapon.range))
        and (not test.blow or occasion.is_blow(test.blow))
        and (test.source is None or test.source == (who.id in occasion.bearer.sources.values()))
        and (test.distracted is None or test.distracted == _distracted(state, who, occasion.bearer))
    )


def share_a_word(some: Iterable[str], others: Iterable[str]) -> bool:
    """People type tags and kinds freely, so "Undead" matches "undead"."""
    return not set(map(_as_word, some)).isdisjoint(map(_as_word, others))


def same_word(word: str, known: Collection[str]) -> str:
    """A word as `known` spells it, if just one there differs only in case or a plural's s."""
    if word in known:
        return word
    stem = loose_key(word).removesuffix("s")
    fits = [name for name in known if loose_key(name).removesuffix("s") == stem]
    return fits[0] if len(fits) == 1 else word


def figure(who: Combatant, name: str) -> int:
    """One of its numbers, by name: a stat, one of `OWN_FIGURES`, or hp, max_hp or speed."""
    if name in who.stats:
        return who.stats[name]
    if name in who.figures:
        return who.figures[name]
    match name:
        case "hit_dice":  # of one whose sheet gives neither those nor a level
            return who.stats.get("cr") or max(round(who.max_hp / _HIT_DIE), 1)
        case "level":
            return figure(who, "hit_dice")
        case "strength":
            return 10
        case "hit_dice_plus" | "saves" | "ability":
            return 0
    return int(getattr(who, name))


def signed_figure(who: Combatant, written: int | str) -> int:
    """A number, or a figure such as "ability" or "-ability"."""
    if isinstance(written, int):
        return written
    return -figure(who, written[1:]) if written[0] == "-" else figure(who, written)


def _measure(state: State, name: str, occasion: Occasion, who: Combatant) -> int:
    match name:
        case "hp_percent":
            return -(-100 * who.hp // (who.max_hp or 1))
        case "damage":
            return occasion.damage
        case "distance":
            other = (occasion.other or who) if who is occasion.bearer else who
            return distance(occasion.bearer.at, other.at)
        case "round":
            return state.round
        case "margin" | "natural" | "walked" if name not in who.stats:
            return getattr(occasion.swing, name) or 0
    return figure(who, name)


def _distracted(state: State, who: Combatant, bearer: Combatant) -> bool:
    """It is helpless, or is threatened by someone else and has not named the bearer."""
    if not who.can_act:
        return True
    # Until contest, what it has declared is nobody else's to know.
    if state.phase != "declare" and bearer.id in state.declaration(who.id).targets:
        return False
    return any(other != bearer.id for other in threats(state, who.side, who.at))
