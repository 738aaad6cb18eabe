"""The occasion on which an ability is tried, and the tests, words and figures read there (A4)."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from affray.engine.commands.groups import stem_of
from affray.engine.ground import distance, threats
from affray.engine.round.causes import Causes
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Deed, Moment, Test
from affray.events.consequences import Square, Term
from affray.events.lenient import loose_key
from affray.events.orders import Cue
from affray.events.sheets import Weapon

# Figures that anyone has, under any ruleset, and that only abilities read.
OWN_FIGURES = ("hit_dice", "hit_dice_plus", "strength")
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
