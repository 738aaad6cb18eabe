"""What a ruleset is: its options, and the few methods through which the engine plays it."""

import marshal
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, Self, cast

from msgspec.structs import replace

from affray.engine.abilities.checking import checked_abilities
from affray.engine.hiding.disclosing import Discloses
from affray.engine.kit.claims import Claims
from affray.engine.kit.options import Events, Rules
from affray.engine.maps import Map
from affray.engine.round.table import Table
from affray.engine.state import Combatant, State
from affray.engine.telling.teller import Teller
from affray.events.commands import Declaration
from affray.events.consequences import ChoiceAsked, Square
from affray.events.errors import BadInput
from affray.events.lenient import convert, keyed
from affray.events.limits import Stat
from affray.events.sheets import Sheet, Weapon


class Situation(NamedTuple):
    """What a bot knows once it has chosen a weapon and a target. `enemies` are those near."""

    me: Combatant
    weapon: Weapon
    target: Combatant
    enemies: Sequence[Combatant]
    has_allies: bool
    round: int
    map: Map | None = None


_MOST_KEPT = 16
_RESOLVED: dict[tuple[type, bytes], Rules] = {}


def _fingerprint(options: object) -> bytes:
    """A key for the cache. It is empty unless the options are plain values, as a file's are."""
    try:
        return sha256(marshal.dumps(options, 2)).digest()  # type: ignore[arg-type]
    except ValueError:
        return b""


class Ruleset(Rules, frozen=True):
    """One revision of a ruleset. A subclass's fields are its options, as `[rules]` gives them.

    A released revision never changes: a corrected rule is a subclass with the next `revision`.
    """

    claims: ClassVar[Claims] = Claims()
    discloses: ClassVar[Discloses] = Discloses()
    teller: ClassVar[Teller] = Teller()

    @classmethod
    def resolve(cls, given: object) -> Self:
        """The last few results are kept, since one fight reads a long pack several times."""
        key = cls, _fingerprint(given)
        if not (rules := _RESOLVED.get(key)):
            rules = checked_abilities(super().resolve(given))
            if len(_RESOLVED) >= _MOST_KEPT:
                _RESOLVED.clear()
            if key[1]:
                _RESOLVED[key] = rules
        return cast("Self", rules)

    def enlist(self, sheet: Sheet) -> Sheet:
        """The sheet with exactly this ruleset's `stats`, all numbers. Raises BadInput."""
        given = keyed(sheet.stats, (*self.stats, *self.sheet_only))
        stats: dict[str, int | str] = {
            stat: convert(given.get(stat, default), Stat, stat)
            for stat, default in self.stats.items()
        }
        return replace(sheet, stats=stats)

    def is_converted(self, stats: Mapping[str, object], foreign: tuple[str, ...]) -> bool:
        """Whether a sheet has some `foreign` stats, of which a subclass has made none its own."""
        is_foreign = all(stat in self.sheet_only and stat not in self.stats for stat in foreign)
        return is_foreign and not stats.keys().isdisjoint(foreign)

    def offers(self, actor: Combatant) -> dict[str, tuple[Any, ...]]:
        """The values worth trying for each option. `check` says which are legal."""
        return {name: option.values for name, option in self.declares.items() if option.values}

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        """Raise Refused if this ruleset forbids a declaration that the common rules allow."""

    def holds_off(self, state: State, who: Combatant, at: Square) -> bool:
        """Whether a walker must stop on a square, by a rule that the common ones lack.

        `help["held_off"]` tells a player what to do about it.
        """
        return False

    def tactics(self, situation: Situation) -> Iterable[Mapping[str, Any]]:
        """Options worth adding to an attack. The bot `sensible` keeps each that is legal."""
        return ()

    def preference(self, state: State, asked: ChoiceAsked) -> str | None:
        """The bot `sensible`'s answer to a choice. With None it tries each out, which is slower."""
        return None

    def play_round(self, table: Table) -> Events:
        """A round, once all have declared, as straight-line code.

        It may be played again up to a pause, so it must depend on `table` alone.
        """
        raise BadInput(f"the ruleset {self.name} needs a method `play_round`")


def ruleset_of(state: State) -> Ruleset:
    """`state.rules` with its full type, which `State` cannot name without a circular import."""
    return state.rules  # type: ignore[return-value]
