"""What a ruleset says of itself, and the options that all share. `Ruleset` adds how it plays."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from inspect import get_annotations
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct

from affray.engine.map_text import tidied
from affray.events.abilities import Ability, Changes, Laid, OwnDeeds, Tests, Until
from affray.events.commands import Event
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.ground import Ground
from affray.events.lenient import convert, keyed, spelt
from affray.events.limits import (
    MAX_LIST,
    MAX_PARTS,
    MAX_ROUNDS,
    Name,
    RoundNumber,
    Stat,
    Text,
    Words,
)
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.state import Combatant, State

Events = Iterator[Event]

COMMON_REVISION = 2  # the latest revision of the rules that all rulesets share
OFF_AT_FIRST = ("longest_effect", "pursuit")  # off by default in revision 1
NONE = "none"
INSTANT_EFFECTS = ("disarm", "snatch")
_Entries = Annotated[dict[Name, Any], Meta(max_length=MAX_LIST)]


class Option(NamedTuple):
    """A ruleset's own part of a declaration.

    It takes one of `values`, and goes with `actions`, or with any if there are none. It can also
    join any action beside the option that it `follows`. It never goes with those that it `clashes`
    with, which may be options, actions, or "targets" for more than one. `rule` is cited then.
    To give its `default`, if it has one, is the same as to leave it out.
    """

    about: str
    values: tuple[Any, ...] = (True,)
    actions: tuple[str, ...] = ("attack",)
    clashes: tuple[str, ...] = ()
    follows: str = ""
    rule: str = "C10"
    default: Any = None


class Condition(Struct, frozen=True):
    """What an effect does while it is in force (C7)."""

    attack: Stat = 0
    defense: Stat = 0
    immobile: bool = False
    skip: bool = False
    last: bool = False
    rounds: RoundNumber = 1
    helpless: bool = False
    flees: bool = False
    each_round: OwnDeeds = ()
    abilities: Words = ()
    about: Text = ""
    kind: Words = ()
    at_once: bool = False
    changes: Changes = ()
    forbids: Words = ()
    joins: bool = False
    turns_on: Literal["allies", "source"] | None = None
    until: Annotated[tuple[Until, ...], Meta(max_length=MAX_PARTS)] = ()
    at_end: OwnDeeds = ()
    remedies: Words = ()
    bars: Tests = ()

    @property
    def needs_upkeep(self) -> bool:
        """Whether gaining or losing it has consequences, which `abilities/upkeep.py` adds."""
        return bool(self.changes or self.joins or self.until)

    @property
    def is_immediate(self) -> bool:
        """Whether it is in force in the round in which it is gained."""
        return bool(self.helpless or self.at_once or self.changes or self.forbids or self.joins)

    @property
    def knows_its_source(self) -> bool:
        return bool(self.kind or self.joins or self.turns_on or self.until)

    def lingers(self, abilities: Mapping[str, Ability]) -> bool:
        """Whether those in a zone of it get the condition: if it does more than bar or trigger."""
        plain = Condition(rounds=self.rounds, about=self.about, kind=self.kind, until=self.until)
        return msgspec.structs.replace(self, abilities=(), bars=()) != plain or any(
            abilities[name].when != ("enters",) for name in self.abilities if name in abilities
        )


CONDITIONS = {
    "blind": Condition(attack=-4),
    "grapple": Condition(immobile=True),
    "hobble": Condition(immobile=True),
    "maim": Condition(attack=-2),
    "stun": Condition(skip=True),
    "unbalance": Condition(last=True),
}
# Not in `about`, which the first line of every log would have to spell out.
_BUILT_IN_HELP = {
    "blind": "Its attacks are at −4 next round.",
    "grapple": "It cannot move away, now or next round.",
    "hobble": "It cannot move away, now or next round.",
    "maim": "Its attacks are at −2 next round.",
    "stun": "It loses its next round.",
    "unbalance": "It goes last next round.",
    "disarm": "It drops its weapon.",
    "snatch": "Take an item from it.",
}


def about(text: str) -> Meta:
    """A rule option's line of help, as in `Annotated[bool, about("…")]`."""
    return Meta(description=text)


class Rules(Struct, frozen=True):
    """The part of a `Ruleset` that state can hold, since none of it needs a state or a table."""

    name: ClassVar[str]
    revision: ClassVar[int]
    stats: ClassVar[Mapping[str, int]] = {}  # each stat in play, with its default
    sheet_only: ClassVar[tuple[str, ...]] = ()  # stats that only serve to work out others
    kind_stats: ClassVar[tuple[str, ...]] = ()  # above 0, each is a kind of its bearer's damage
    # Whether it takes all that a bestiary has, such as morale and routines, with no pack named.
    takes_whole_monsters: ClassVar[bool] = False
    # Whether all declare together as a round opens. If not, `table.ask` asks each on its turn.
    blind_declarations: ClassVar[bool] = True
    # Whether an adjacent enemy stops a walker, and one who is in melee cannot `move` (C5, C6).
    melee_holds: ClassVar[bool] = True
    # Whether it rolls each blow of a routine by itself, so that an ability can be on one alone.
    plays_routines: ClassVar[bool] = False
    # Options that were added to a released revision. A log leaves them out at their defaults.
    added_options: ClassVar[tuple[str, ...]] = ()
    declares: ClassVar[Mapping[str, Option]] = {}
    # Whether its `check` itself refuses values and clashes, so that a subclass can allow them.
    checks_own_options: ClassVar[bool] = False
    actions: ClassVar[Mapping[str, str]] = {}  # its own, each with a line of help
    # A line of help for each stat, for a common action that it plays in its own way, and under
    # "option.value" or "purpose.answer" for what can be chosen.
    help: ClassVar[Mapping[str, str]] = {}
    titles: ClassVar[Mapping[str, str]] = {}  # of its rules, by id

    common_revision: Annotated[
        int, Meta(ge=1, le=COMMON_REVISION), about("The revision of the common rules.")
    ] = COMMON_REVISION
    max_rounds: Annotated[
        int, Meta(ge=0, le=MAX_ROUNDS), about("The fight is a draw after so many rounds (C9).")
    ] = 100
    walking: Annotated[bool, about("Whether combatants walk to their targets (C5).")] = True
    effects: Annotated[dict[Name, Condition], about("Conditions, by name (C7).")] = {}
    abilities: Annotated[dict[Name, Ability], about("Abilities, by name (A1).")] = {}
    longest_effect: Annotated[
        bool, about("A condition that is gained again never ends sooner for it (C7).")
    ] = True
    pursuit: Annotated[
        bool, about("Archers and faster enemies strike before one flees, and it takes legs (C13).")
    ] = True
    ground: Annotated[Ground | None, about("A map, in place of an endless plain (M1).")] = None
    everyone: Annotated[Words, about("Abilities that every combatant has (A1).")] = ()
    zones: Annotated[
        tuple[Laid, ...], Meta(max_length=MAX_LIST), about("Zones that lie ready (A13).")
    ] = ()

    @classmethod
    def resolve(cls, given: object) -> Self:
        """The options that a scenario gave, with every default filled in. Raises BadInput."""
        options = keyed(given, cls.__struct_fields__)
        for option, built_in in cls.tables().items():
            with located(option):
                options[option] = cls._extended(option, built_in, options.get(option) or {})
        rules = convert(options, cls)
        if rules.common_revision == 1:
            off = {name: False for name in cls.off_at_first() if name not in options}
            rules = msgspec.structs.replace(rules, **off)
        if taken := rules.effects.keys() & {NONE, *INSTANT_EFFECTS, *rules.reserved_words()}:
            raise BadInput(f"{quoted(min(taken))} has a meaning already; rename it", "effects")
        if rules.ground:
            with located("ground"):
                ground = tidied(rules.ground, indents_count=rules.common_revision > 1)
                rules = msgspec.structs.replace(rules, ground=ground)
        return rules.settled()

    @classmethod
    @cache
    def off_at_first(cls) -> list[str]:
        """The options that are off in revision 1: `OFF_AT_FIRST`, unless this class sets them."""
        own = {
            name
            for kind in cls.__mro__[: cls.__mro__.index(Rules)]
            for name in get_annotations(kind)
        }
        defaults = {one.name: one.default for one in msgspec.structs.fields(cls)}
        return [name for name in OFF_AT_FIRST if not (name in own and defaults[name])]

    @classmethod
    def _extended(cls, option: str, built_in: Mapping[str, Any], given: object) -> dict[str, Any]:
        """A built-in table with a scenario's entries. An effect keeps the keys not given."""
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
        return {"effects": CONDITIONS, "abilities": {}}

    def reserved_words(self) -> tuple[str, ...]:
        """What an effect may not be called."""
        return ()

    def settled(self) -> Self:
        """These options, checked against each other and spelt one way. Raises BadInput."""
        return self

    def effect_names(self) -> tuple[str, ...]:
        return (*INSTANT_EFFECTS, *self.effects)

    def help_for(self, option: str, value: object) -> str:
        """A line on one value of an option, or on one answer to a choice."""
        if (line := self.help.get(f"{option}.{value}")) is not None:
            return line
        condition = self.effects.get(name := str(value))
        if condition and (condition.about or condition != CONDITIONS.get(name)):
            return condition.about
        return _BUILT_IN_HELP.get(name, "")

    def most_targets(self, weapon: Weapon) -> int:
        return 1

    def falls_dying(self, who: "Combatant") -> bool:
        """Whether it stays in the fight at 0 hit points, until it is healed or `table.slay`."""
        return False

    def is_beaten(self, state: "State", side: str) -> bool:
        """Whether a side has lost, though it has someone left in the fight (C9)."""
        return False


def is_bundled(ruleset: type[Rules]) -> bool:
    return ruleset.__module__.startswith("affray.engine.")


def word_of(word: str, known: Collection[str], place: str) -> str:
    """An option's word, as `known` spells it."""
    if (found := spelt(word, known)) not in known:
        raise BadInput(f"{quoted(word)} is not on offer{suggest(word, known)}", place)
    return found
