"""A combatant's options for one round, ranked by their exact odds."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.commands.requests import is_legal, menu_for
from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.openings import at_round_start, round_opened
from affray.engine.odds.plans import Plans
from affray.engine.odds.playing import Path
from affray.engine.odds.round import Prospect, RoundOdds, checked, is_touched, round_odds
from affray.engine.state import HOLD, State
from affray.events.commands import Declaration

Progress = Callable[[int, int], object]  # how many options are weighed, and of how many

_MOST_VALUES = 12  # of one option, such as the ways to split a defense
_RAREST = 10**6  # exploding dice that are rarer than one in this many change no choice


class Option(Struct, frozen=True):
    """The hit points that the enemies, and the combatant itself, can expect to lose.

    An option with too many dice to work out has no `odds`, and comes last.
    """

    declaration: Declaration
    odds: RoundOdds | None = None
    dealt: Fraction = Fraction()
    taken: Fraction = Fraction()


def rank_options(
    state: State,
    who: str,
    against: str,
    plans: Plans,
    progress: Progress | None = None,
    rolled: Path = (),
) -> list[Option]:
    """The best first, by `dealt` less `taken`, but flight after all that stays in the fight.

    Everyone else keeps to its plan. Of options with the same odds, only the plainest is kept.
    """
    state = at_round_start(state)
    start = round_opened(state)
    checked(start, plans)
    tried = [one for one in _candidates(start, who, against) if is_legal(start, who, one)]
    options, weighed = list[Option](), dict[Declaration, Option]()
    for done, one in enumerate(distinct := dict.fromkeys([*tried, plans[who]])):
        if progress:
            progress(done, len(distinct))
        if one != plans[who] and _is_too_wide(one, weighed):
            continue
        option = weighed[one] = _weighed(state, who, {**plans, who: one}, rolled)
        known = [_touched(other.odds) for other in options if other.odds]
        if one == plans[who] or not option.odds or _touched(option.odds) not in known:
            options.append(option)
    if not any(option.odds for option in options):
        raise Unsolvable("every option can go too many ways to work out exactly")

    def rank(option: Option) -> tuple[bool, bool, Fraction]:
        flees = bool(option.odds and "fled" in option.odds.combatants[who].effects)
        return not option.odds, flees, option.taken - option.dealt

    return sorted(options, key=rank)


def _is_too_wide(sweep: Declaration, weighed: Mapping[Declaration, Option]) -> bool:
    """Whether neither of the next two narrower sweeps was found to deal more than one attack."""
    if len(sweep.targets) < 4:
        return False
    single, *narrower = (
        weighed.get(replace(sweep, targets=sweep.targets[:n])) for n in (1, -2, -1)
    )
    return not any(one and single and one.dealt > single.dealt for one in narrower)


def _touched(odds: RoundOdds) -> dict[str, Prospect]:
    return {who: one for who, one in odds.combatants.items() if is_touched(one)}


def _candidates(state: State, who: str, against: str) -> Iterator[Declaration]:
    """Each weapon with each option by itself, each ability and other action, and each sweep."""
    held, sweeps = menu_for(state, who), list[Declaration]()
    for weapon in held.weapons:
        menu = menu_for(state, who, weapon)
        attack = Declaration(targets=(against,), weapon="" if weapon == held.weapon else weapon)
        yield attack
        for option, values in menu.options.items():
            for value in values[:_MOST_VALUES]:
                listed = isinstance(attack.option(option), tuple)
                yield attack.having(**{option: (value,) if listed else value})
        others = set(menu.in_reach) - {against}
        targets = (against, *(enemy for enemy in state.combatants if enemy in others))
        widths = range(2, min(menu.max_targets, len(targets), _MOST_VALUES) + 1)
        sweeps += (replace(attack, targets=targets[:width]) for width in widths)
    for name, ability in held.abilities.items():
        yield Declaration(ability=name, targets=(against,) if ability.range else ())
    for action in state.rules.actions:
        yield from (Declaration(action), Declaration(action, (against,)))
    yield from (HOLD, Declaration("retreat"), *sweeps)


def _weighed(state: State, who: str, plans: Plans, rolled: Path) -> Option:
    try:
        odds = round_odds(state, plans, _RAREST, rolled=rolled)
    except Unsolvable:
        return Option(plans[who])
    everyone = state.combatants
    lost = {name: one.expected(everyone[name].hp) for name, one in odds.combatants.items()}
    enemies = (name for name in lost if everyone[name].side != everyone[who].side)
    return Option(plans[who], odds, sum((lost[name] for name in enemies), Fraction()), lost[who])
