"""What a ruleset claims of its rules, for the shortcuts of exact odds, and for `luck`.

With no claim the odds play every face. `affray.engine.odds.check_claims` tests those that are made.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from affray.engine.dice.notation import parse_dice, sides_of
from affray.engine.kit.options import Rules
from affray.engine.round.asking import Playing
from affray.engine.round.table import Table
from affray.engine.state import State
from affray.events.commands import Declaration, Event
from affray.events.consequences import Rolled

# What a subclass of any ruleset may override, since none of it is called in a round.
_DESCRIPTIVE = frozenset(
    {
        *("name", "revision", "help", "help_for", "titles", "teller", "discloses"),
        *("tactics", "offers"),
        *("stats", "sheet_only", "kind_stats", "takes_whole_monsters", "enlist"),
        *("resolve", "tables", "reserved_words", "settled"),
        *("declares", "checks_own_options", "most_targets", "added_options"),
        "check",  # which a duel watches as it declares
    }
)


@dataclass(frozen=True, kw_only=True)
class Claims:
    """Give the broad claims as arguments. A subclass overrides methods for the finer ones.

    They are of the ruleset's own code: the odds themselves allow for abilities and maps.
    """

    # Several dice that are rolled together count only by their total.
    totals_only: bool = False
    # Hit points are only ever lost, and matter only in that one with none left falls.
    hp_only_fells: bool = False
    # The round's number matters only to conditions, to having just disengaged, and to `round_key`.
    rounds_are_alike: bool = False
    # Only where combatants stand from each other matters.
    squares_are_alike: bool = False
    # One who holds, and whom nobody names, only keeps its side standing, blocks and threatens.
    bystanders_are_idle: bool = False

    # How to say each name that `effect_of` gives, where the name itself will not do.
    effect_words: ClassVar[Mapping[str, str]] = {}

    def effect_of(self, event: Event) -> tuple[str, str] | None:
        """Whom an event of its own befalls, and a name for that, if a round's odds should list it.

        This is no claim, so every subclass of the ruleset keeps it.
        """
        return None

    def for_subclass(self, overridden: Collection[str]) -> "Claims":
        """What still holds for a subclass of the ruleset that overrides these."""
        return Claims()

    def for_round(self, state: State, plans: Mapping[str, Declaration]) -> "Claims":
        """The claims for one round under these plans, where no map or ability comes into it."""
        return self

    # Rolls that are alike. Each method gets the state from just before its roll.

    def reading(self, state: State, roll: Rolled) -> Hashable:
        """All that matters of a roll, besides its `damage`. Equal readings are played once."""
        return roll.faces

    def damage(self, state: State, roll: Rolled) -> int | None:
        """The blow that its roller will deal for it, if this roll settles that."""
        return None

    def read_with(self, state: State, roll: Rolled) -> str:
        """The purpose of a roll that may come next, and matter only by their `joint_reading`."""
        return ""

    def joint_reading(self, rules: Any, first: Rolled, second: Rolled) -> Hashable:
        return first.faces, second.faces

    def run_damage(self, state: State, roll: Rolled) -> int | None:
        """For exploding dice, which a throw of ones ends: the damage that the run has come to."""
        return None

    def rarity(self, state: State, roll: Rolled) -> int:
        """How seldom a run of exploding dice gets as far as this roll: once in so many rounds.

        The rarest are left out, and the answer says how much that is.
        """
        rarity = 1
        for label, earlier in state.this_round.rolls.items() if roll.die else ():
            dice = parse_dice(earlier.dice)
            if label[:3] == roll.label[:3] and earlier.faces == sides_of(dice):
                for sides in earlier.faces:
                    rarity *= sides
        return rarity

    # Rounds that are alike. These serve only with `hp_only_fells`.

    def memory(self, state: State, roll: Rolled, events: list[Event]) -> Hashable:
        """All that the rest of the round needs of its `events` so far, or None if that is unknown.

        The combatants as they now are, their declarations, and the `damage` of blows that have yet
        to land need not be in it.
        """
        return None

    def spent_conditions(self, state: State) -> Collection[str]:
        """The conditions that no longer matter, if this round is their last."""
        return ()

    def turn(self, state: State) -> int:
        """Which turn is being played, if a fall is always settled within its own turn."""
        return 0

    def round_key(self, state: State) -> Hashable:
        """With `rounds_are_alike`, what still matters of the round's number, such as its parity."""
        return None

    def outcomes_are_independent(self, state: State, plans: Iterable[Declaration]) -> bool:
        """Whether each one's fate depends only on the rolls against it, and on `reading_for`."""
        return False

    def reading_for(self, who: str, state: State, roll: Rolled) -> Hashable:
        """All that matters to `who` of a roll that is not against it."""
        return roll.faces

    # Luck

    def opens_attack(self, roll: Rolled) -> bool:
        """Whether luck should weigh an attack from this roll on, by the next three methods."""
        return False

    def attack(self, table: Table, roll: Rolled) -> Playing[int]:
        """Play that attack alone, and give its damage. Only its rolls change `table.state`."""
        raise NotImplementedError

    def attack_key(self, state: State, roll: Rolled) -> Hashable:
        """What the odds of `attack` depend on, besides the roll's own purpose, terms and needs."""
        raise NotImplementedError

    def attack_settled(self, state: State, event: Event) -> tuple[str, str, int] | None:
        """Who attacked whom, and the damage, if an event of a log settles that."""
        return None

    def attack_of(self, roll: Rolled) -> tuple[str, str] | None:
        """The attacker and target among whose faces a roll's are listed."""
        return roll.who, roll.against


def claims_of(rules: Rules) -> Claims:
    """The claims that hold. A subclass that changes how rounds are played must make its own."""
    return _claims_of(type(rules))


@cache
def _claims_of(ruleset: Any) -> Claims:
    claims: Claims = ruleset.claims
    changes = overridden(ruleset) - _DESCRIPTIVE
    return claims.for_subclass(changes) if changes else claims


@cache
def overridden(ruleset: type[Rules]) -> frozenset[str]:
    """What it overrides of the class that made its claims. Options' defaults do not count."""
    owner = next(base for base in ruleset.__mro__ if "claims" in vars(base))
    return frozenset(
        name
        for base in ruleset.__mro__
        if base not in owner.__mro__
        for name in vars(base)
        if hasattr(owner, name) and not name.startswith("__")
    ) - {*ruleset.__struct_fields__}
