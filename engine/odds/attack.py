"""The damage that one attack of a log could have done, as things stood before its dice."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from affray.engine.fold import evolve
from affray.engine.kit.claims import claims_of
from affray.engine.odds.budget import Budget
from affray.engine.odds.groups import Grouping
from affray.engine.odds.plans import Policy
from affray.engine.odds.playing import Path, PathDice, QuietTable
from affray.engine.odds.throws import Wanted
from affray.engine.odds.tree import UNLIKELIEST
from affray.engine.round.asking import Playing
from affray.engine.state import Combatant, State
from affray.events.consequences import Rolled


class _AttackTable(QuietTable):
    """Nothing lands, and the attack's first roll has the terms that the log gives it."""

    def __init__(self, state: State, path: Path, opening: Rolled) -> None:
        alone = replace(state, this_round=replace(state.this_round, rolls={}))
        self.path_dice = PathDice(path)
        super().__init__(alone, self.path_dice, Policy({}))
        self._opening = opening

    def roll_attack(
        self,
        who: Combatant,
        purpose: str,
        target: Combatant,
        dice: Any,
        terms: Iterable[Any] = (),
        rule: str = "",
        **test: Any,
    ) -> Playing[Rolled]:
        opening = self._opening
        if (who.id, purpose, target.id) == opening.label[:3]:
            dice, terms, test["needs"] = opening.dice, opening.terms, opening.needs
        return self.roll(who, purpose, target, dice, terms, rule, **test)

    def wound(self, *_: Any, **named: Any) -> Playing[None]:
        yield from ()


def attack_odds(state: State, roll: Rolled) -> dict[int, Fraction]:
    """The chance of each amount, from `state` just before a `roll` that opens an attack."""
    state = replace(state, start=replace(state.start, dice=("seed",)))
    claims, budget = claims_of(state.rules), Budget()
    grouping = Grouping(claims, budget)

    def play(path: Path) -> tuple[State, Wanted | None, int]:
        budget.spend(0.3)
        table = _AttackTable(state, path, roll)
        playing = claims.attack(table, roll)
        try:
            while True:
                if type(event := next(playing)) is Rolled:
                    if not table.path_dice.last:
                        return table.state, Wanted(event, table.succeeds), 0
                    evolve(table.state, event)
        except StopIteration as done:
            return table.state, None, done.value

    odds = defaultdict[int, Fraction](Fraction)
    paths: list[tuple[Path, int, int]] = [((), 1, 1)]  # each with its ways, out of how many
    for path, ways, whole in paths:  # which grows meanwhile
        now, wanted, damage = play(path)
        if not wanted:
            odds[damage] += Fraction(ways, whole)
        elif claims.rarity(now, wanted.roll) <= UNLIKELIEST:
            groups = grouping.of(now, wanted, lambda more, path=path: play(path + more)[1])  # type: ignore[misc]
            parts = sum(count for [(_, count)] in groups)
            paths += [(path + more, ways * count, whole * parts) for [(more, count)] in groups]
    return dict(sorted(odds.items()))


def attack_key(state: State, roll: Rolled) -> Hashable:
    """Two attacks of one fight that agree in this have the same odds, whoever makes them."""
    own = claims_of(state.rules).attack_key(state, roll)
    return roll.purpose, roll.dice, roll.terms, roll.needs, own
