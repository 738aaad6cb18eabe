"""What a ruleset is: its options, and the few methods through which the engine plays it."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
from msgspec import Meta, Struct

from affray.events.commands import Declaration, Event
from affray.events.consequences import ChoiceAsked, RollAsked
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, keyed, spelt
from affray.events.limits import MAX_LIST, MAX_ROUNDS, Name, RoundNumber, Stat
from affray.events.sheets import Sheet, Weapon

if TYPE_CHECKING:
    from affray.engine.state import Combatant, State
    from affray.engine.table import Table

Events = Iterator[Event]
Pause = RollAsked | ChoiceAsked

NONE = "none"
AT_ONCE = ("disarm", "snatch")
_Entries = Annotated[dict[Name, Any], Meta(max_length=MAX_LIST)]


class Condition(Struct, frozen=True):
    """What an effect does while it is in force (C7)."""

    attack: Stat = 0
    defense: Stat = 0
    immobile: bool = False
    skip: bool = False
    last: bool = False
    rounds: RoundNumber = 1


CONDITIONS = {
    "blind": Condition(attack=-4),
    "grapple": Condition(immobile=True),
    "hobble": Condition(immobile=True),
    "maim": Condition(attack=-2),
    "stun": Condition(skip=True),
    "unbalance": Condition(last=True),
}


class Ruleset(Struct, frozen=True):
    """One revision of a ruleset. A subclass's fields are its options, as `[rules]` gives them.

    A released revision never changes: a corrected rule is a subclass with the next `revision`.
    """

    name: ClassVar[str]
    revision: ClassVar[int]
    stats: ClassVar[Mapping[str, int]]  # each stat in play, with its default
    sheet_only: ClassVar[tuple[str, ...]] = ()  # stats that only serve to work out others
    options: ClassVar[tuple[str, ...]] = ()  # the fields of a declaration that are its own
    attack_options: ClassVar[tuple[str, ...]] = ()  # those of them that need an attack

    max_rounds: Annotated[int, Meta(ge=0, le=MAX_ROUNDS)] = 100
    walking: bool = True
    effects: dict[Name, Condition] = {}

    @classmethod
    def resolve(cls, given: object) -> Self:
        """The options that a scenario gave, with every default filled in. Raises BadInput."""
        options = keyed(given, cls.__struct_fields__)
        for option, built_in in cls.tables().items():
            with located(option):
                options[option] = cls._extended(option, built_in, options.get(option) or {})
        rules = convert(options, cls)
        if taken := rules.effects.keys() & {NONE, *AT_ONCE, *rules.reserved_words()}:
            raise BadInput(f"{quoted(min(taken))} has a meaning already; rename it", "effects")
        return rules.settled()

    @classmethod
    def _extended(cls, option: str, built_in: Mapping[str, Any], given: object) -> dict[str, Any]:
        table, seen = dict(built_in), set()
        for written, entry in convert(given, _Entries).items():
            name = spelt(written.strip(), built_in)
            if name in seen:
                raise BadInput(f"{quoted(name)} is given twice; keep one")
            seen.add(name)
            if option == "effects" and name in built_in:
                with located(name):
                    changes = keyed(entry or {}, Condition.__struct_fields__)
                entry = msgspec.structs.asdict(built_in[name]) | changes
            table[name] = {} if entry is None else entry
        return dict(sorted(table.items()))

    @classmethod
    def tables(cls) -> dict[str, Mapping[str, Any]]:
        """The options that add to or change a built-in table."""
        return {"effects": CONDITIONS}

    def reserved_words(self) -> tuple[str, ...]:
        """What an effect may not be called."""
        return ()

    def settled(self) -> Self:
        """These options, checked against each other and spelt one way. Raises BadInput."""
        return self

    def effect_names(self) -> tuple[str, ...]:
        return (*AT_ONCE, *self.effects)

    def enlist(self, sheet: Sheet) -> Sheet:
        """The sheet with exactly this ruleset's `stats`, all numbers. Raises BadInput."""
        given = keyed(sheet.stats, (*self.stats, *self.sheet_only))
        stats: dict[str, int | str] = {
            stat: convert(given.get(stat, default), Stat, stat)
            for stat, default in self.stats.items()
        }
        return msgspec.structs.replace(sheet, stats=stats)

    def most_targets(self, weapon: Weapon) -> int:
        return 1

    def offers(self, actor: "Combatant") -> dict[str, tuple[Any, ...]]:
        """The values worth trying for each of `options`. `check` says which are legal."""
        return {}

    def check(
        self, state: "State", actor: "Combatant", weapon: Weapon, declaration: Declaration
    ) -> None:
        """Raise Refused if this ruleset forbids a declaration that the common rules allow."""

    def play(self, table: "Table", pause: Pause | None) -> Events:
        """A round from contest to the end of aftermath, or the rest of it after `pause`."""
        raise NotImplementedError


def word_of(word: str, known: Collection[str], place: str) -> str:
    """An option's word, as `known` spells it."""
    if (found := spelt(word, known)) not in known:
        raise BadInput(f"{quoted(word)} is not on offer{suggest(word, known)}", place)
    return found
