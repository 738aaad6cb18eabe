"""The state of a fight. Everyone may read it, and only the fold changes it."""

from copy import copy
from functools import cache
from typing import Any, Literal, NamedTuple, Self, get_origin

from msgspec import Struct, field
from msgspec.structs import fields

from affray.engine.fair.salting import Salting
from affray.engine.kit.options import Rules
from affray.engine.maps import Map
from affray.events.commands import Command, Declaration, Declare, Deeds, Event, Start
from affray.events.consequences import (
    DYING,
    Asked,
    DeclarationsAsked,
    Ended,
    Joined,
    Phase,
    Rolled,
    Square,
    StatSet,
    Status,
    ZoneChanged,
)
from affray.events.orders import Orders
from affray.events.sheets import Weapon

UNARMED = Weapon("unarmed", 2, reach=5, natural=True)
NO_SLOT = -1
HOLD = Declaration()

Loans = dict[tuple[int, str, str, str, str, int], tuple[int, ...]]  # faces, by `Lent.label`

# Who stands on a square, by side and reach, so that a crowd is searched as quickly as one.
# The helpless are filed under a reach of their own.
HELPLESS = -1
Crowd = dict[tuple[str, int], list[str]]


class Unwatched(int):
    """A number that the common rules set against hit points or the round.

    Exact odds watch whether a ruleset reads those, and know by this type that it is not doing so.
    """


class Combatant(Struct):
    """`slot` and `dropped` index `weapons`. A condition maps to its first and last round.

    The fold replaces its tables and never changes them, so a shallow copy keeps its values.
    """

    id: str
    name: str
    side: str
    hp: int
    max_hp: int
    speed: int
    at: Square
    stats: dict[str, int]
    weapons: tuple[Weapon, ...]
    items: tuple[str, ...]
    meta: dict[str, str]
    weapon: Weapon = UNARMED
    slot: int = NO_SLOT
    status: Status = "standing"
    dropped: tuple[int, ...] = ()
    conditions: dict[str, tuple[int, int]] = {}
    disengaged: int | None = None  # the round in which it last did
    tags: tuple[str, ...] = ()
    abilities: tuple[str, ...] = ()
    uses: dict[str, int] = {}  # those left, where that is not the ability's own number
    saves: dict[str, int] = {}
    morale: int | None = None
    orders: Orders | None = None
    helpless: bool = False
    scars: int = 0  # damage that it cannot regenerate
    rises: int = 0  # while it is down: the round at whose end it will rise, or DYING
    memory: dict[str, int] = {}  # what its ruleset remembers of it
    hidden: bool = False  # as a player sees it: its figures are stand-ins, not to be shown
    fate: str = ""  # what it is, if it is gone for good
    figures: dict[str, int] = {}  # those that only abilities read
    boosts: dict[str, int] = {}  # how much of a figure comes from its conditions
    sources: dict[str, str] = {}  # of conditions that need to know; "" for a zone
    remedies: tuple[str, ...] = ()  # the abilities that its conditions give to its side
    home: str = ""  # its own side, while it is on another
    charmer: str = ""
    summoner: str = ""  # this and `charmer` are each one's `played_as`

    @property
    def played_as(self) -> str:
        """The combatant whose player or bot plays it."""
        return self.charmer or self.summoner or self.id

    @property
    def in_fight(self) -> bool:
        """Whether it stands, will rise again or is dying, and so can be attacked."""
        return self.status == "standing" or self.rises != 0

    @property
    def dying(self) -> bool:
        return self.rises == DYING

    @property
    def can_act(self) -> bool:
        return self.status == "standing" and not self.helpless

    @property
    def stands(self) -> bool:
        return self.status == "standing"

    def weapon_in(self, slot: int) -> Weapon:
        return UNARMED if slot == NO_SLOT else self.weapons[slot]

    def slot_of(self, name: str) -> int | None:
        """Where it has an undropped weapon of that name, looking in its hand first."""
        if name == self.weapon.name:
            return self.slot
        for slot, weapon in enumerate(self.weapons):
            if weapon.name == name and slot not in self.dropped:
                return slot
        return None


class Resisted(NamedTuple):
    """An `ability`, or else a weapon with these `tags`, was seen to do less to a hidden target."""

    round: int
    source: str
    target: str
    how: Literal["unaffected", "stopped", "softened", "outlasted"]
    ability: str
    tags: tuple[str, ...]


class Round(Struct):
    """What has happened in this round, and enough to play it again from its opening."""

    opening: DeclarationsAsked | None = None
    arrivals: tuple[Joined | StatSet, ...] = ()  # reserves and hit points, before that
    commands: list[Command] = []
    before: dict[str, Combatant | None] = {}  # all who have changed, or joined, as they were
    shaken_before: dict[str, str] = {}
    memory_before: dict[str, int] = {}
    map_before: Map | None = None
    salting_before: Salting | None = None
    zones_before: dict[int, ZoneChanged] = {}
    has_turncoats: bool = False  # whether anyone has changed sides
    declares: dict[str, Declare] = {}
    seals: dict[str, str] = {}
    forfeits: set[str] = set()
    rulings: dict[str, Deeds] = {}
    salts: str = ""  # their digest, once mixed
    rolls: dict[tuple[str, str, str, int], Rolled] = {}  # by roller, purpose, opponent and die
    # A ruleset's events that it reads again, by their class and their `filing_key`.
    filed: dict[tuple[type[Event], Any], Any] = {}
    order: tuple[str, ...] = ()
    turn: int = -1

    def changes(self) -> "Round":
        """With only what it takes to undo it."""
        return Round(
            before=self.before,
            shaken_before=self.shaken_before,
            memory_before=self.memory_before,
            map_before=self.map_before,
            zones_before=self.zones_before,
        )


class State(Struct):
    """The GM's view: it holds hidden declarations and any seed."""

    start: Start
    rules: Rules
    combatants: dict[str, Combatant] = {}
    ids: list[str] = []  # in id order, as are the lists in `sides` and `squares`
    sides: dict[str, list[str]] = {}  # who stands, for each side that does
    squares: dict[Square, Crowd] = {}
    risers: dict[str, None] = {}  # who is down, and will rise again or is dying
    conceded: dict[str, int] = {}  # the round in which each such side did
    memory: dict[str, int] = {}  # what its ruleset remembers of the fight
    sizes: dict[str, int] = {}  # how many have stood for each side
    shaken: dict[str, str] = {}  # the worst loss for which each side's morale was checked
    resisted: set[Resisted] = set()  # for bots to learn from. A rewind does not make them forget
    zones: dict[int, ZoneChanged] = {}  # replaced, and never changed
    zoned: dict[Square | str, tuple[int, ...]] = {}  # their numbers, by square and by combatant
    ties: dict[str, tuple[str, ...]] = {}  # who has a condition from each source
    zone_bound: dict[str, tuple[str, ...]] = {}  # who has each condition from a zone
    remedies: dict[tuple[str, str], tuple[str, ...]] = {}  # who needs one, by side and ability
    summoned: int = 0
    # Of every ability that anyone has had, so that a fight pays nothing for the others.
    moments: frozenset[str] = frozenset()
    longest_reach: int = 5
    map: Map | None = None  # as it is now
    held: dict[str, int] = {}  # on a map: the squares on which each side stands, as `Map` has sets
    full: int = 0  # and those that have no room for more
    phase: Phase = "declare"
    round: int = 0
    this_round: Round = field(default_factory=Round)
    request: int = 0
    asked: Asked | None = None
    awaited: dict[str, None] = {}  # who has yet to declare, in id order
    commitment: str = ""
    blind: str = ""  # once the log has a secret
    reused_keys: dict[int, str] = {}
    reused_faces: Loans = {}  # of those rounds' rolls that came from an earlier key
    salting: Salting | None = None  # once a seat has attended
    ended: Ended | None = None

    def __repr__(self) -> str:
        return f"<State of {self.rules.name}: round {self.round}, {self.phase}>"

    @property
    def rounds(self) -> int:
        """How many are finished."""
        return self.ended.rounds if self.ended else max(self.round - 1, 0)

    @property
    def outcome(self) -> Literal["ongoing", "won", "draw"]:
        return "ongoing" if not self.ended else "draw" if self.winner is None else "won"

    @property
    def winner(self) -> str | None:
        return self.ended.winner if self.ended else None

    def declaration(self, who: str) -> Declaration:
        declare = self.this_round.declares.get(who)
        return declare.declaration if declare else HOLD

    def result(self) -> dict[str, Any]:
        """The outcome so far, as `affray run --json` prints it."""
        coming = self.rounds + 1 if self.phase in ("declare", "ended") else self.round + 1
        return {
            "outcome": self.outcome,
            "winner": self.winner,
            "rounds": self.rounds,
            "combatants": {
                who.id: {
                    "hp": None if who.hidden else who.hp,
                    "status": who.status,
                    "at": list(who.at),
                    "weapon": who.weapon.name,
                    "conditions": sorted(
                        name for name, (_, last) in who.conditions.items() if last >= coming
                    ),
                    "items": list(who.items),
                }
                | ({"uses": who.uses} if who.uses else {})
                for who in self.combatants.values()
            },
        }

    def copy(self) -> Self:
        """A state that can be folded on without touching this one."""
        twin = _copied(self)
        twin.combatants = {who.id: copy(who) for who in self.combatants.values()}
        twin.this_round = _copied(self.this_round)
        twin.sides = {side: ids[:] for side, ids in self.sides.items()}
        twin.squares = {
            square: {kind: ids[:] for kind, ids in crowd.items()}
            for square, crowd in self.squares.items()
        }
        return twin  # type: ignore[no-any-return]

    def become(self, other: "State") -> None:
        """Take over `other`, in place, for whoever holds this state or one of its combatants."""
        for who in other.combatants.keys() & self.combatants.keys():
            overwrite(self.combatants[who], other.combatants[who])
            other.combatants[who] = self.combatants[who]
        overwrite(self, other)


def overwrite(struct: Struct, other: Struct) -> None:
    """In place, for whoever holds it."""
    for name in struct.__struct_fields__:
        setattr(struct, name, getattr(other, name))


def _copied(struct: Struct) -> Any:
    twin = copy(struct)
    for name in _containers(type(struct)):
        setattr(twin, name, getattr(struct, name).copy())
    return twin


@cache
def _containers(kind: type[Struct]) -> list[str]:
    return [one.name for one in fields(kind) if get_origin(one.type) in (dict, set, list)]
