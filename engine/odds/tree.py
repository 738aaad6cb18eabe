"""Every way that a leg of a fight can go. A leg is a turn, or a round where there are no turns.

With entered dice the rules pause at each roll. Here the state is copied at the pause, each throw is
played, and states that are alike are merged. Nobody falls, so that one tree serves any hit points:
`retrace` then asks the rules what a fall would have changed.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from msgspec.structs import replace

from affray.engine.decide import enact
from affray.engine.fold import evolve
from affray.engine.notation import parse_dice
from affray.engine.odds.alike import Throws, live_rolls, posture, sums_of, throws_beside
from affray.engine.odds.plans import Plans, commands_for
from affray.engine.odds.throws import (
    NO_CUP,
    Pair,
    Path,
    asked_of,
    branches,
    give,
    kinds_of_face,
    plays_for,
    throw,
    ways_in,
)
from affray.engine.referee import Referee
from affray.engine.rounds import open_round
from affray.engine.state import State
from affray.events.commands import Event
from affray.events.consequences import RollAsked, StatSet
from affray.events.errors import BadInput

MOST_PLAYS = 80_000  # some seconds' work
UNLIKELIEST = 10**9  # exploding dice are followed until they are rarer than one in this many
_UNFELLABLE = 10**15

Notes = tuple[Any, ...]


class Unsolvable(BadInput):
    """A question that is beyond exact odds."""

    code = "unsolvable"

    def __str__(self) -> str:
        return f"{super().__str__()}; `affray simulate` can estimate it"


class Leaf(NamedTuple):
    """One way for a leg to end, with one `path` of throws that leads there."""

    chance: Fraction
    notes: Notes
    posture: Hashable
    state: State
    path: Path


class _Node(NamedTuple):
    state: State
    ways: dict[Notes, int]
    paths: dict[Notes, Path]


_Layer = dict[tuple[Hashable, Hashable], _Node]  # by posture and live rolls


def table_copy(state: State) -> State:
    """A copy that takes entered dice and open declarations, and has no last round."""
    state = state.copy()
    state.start = replace(state.start, dice=("entered",), sealed=False)
    state.rules = replace(state.rules, max_rounds=0)
    state.commitment = ""
    return unfellable(state)


def check_round_start(state: State) -> None:
    if state.phase != "declare":
        when = "is over" if state.ended else "is in the middle of a round"
        raise BadInput(f"the fight {when}, and odds are worked out from a round's start")


def round_opened(state: State) -> State:
    """A `table_copy` in which nobody has declared yet."""
    check_round_start(state)
    state = table_copy(state)
    enact(state, open_round(Referee(state, NO_CUP), state.round, None))
    return state


def unfellable(state: State) -> State:
    standing = [who.id for who in state.combatants.values() if who.stands]
    return _with_hp(state, dict.fromkeys(standing, _UNFELLABLE))


def _with_hp(state: State, hp: Mapping[str, int]) -> State:
    for who, value in hp.items():
        evolve(state, StatSet(who, "hp", state.combatants[who].hp, value, "C12"))
    return state


def _leg_of(state: State) -> tuple[int, int]:
    return state.round, max(state.this_round.turn, 0)


class Tree:
    """`note` says what matters about an event, if anything does. Choices take their defaults.

    Past `enough` damage an exploding die no longer matters. Without it, a round whose runs are
    rarer than one in `rarest` is left out. With `purposes`, a leg ends at any other roll.
    """

    def __init__(
        self,
        plans: Plans,
        note: Callable[[Event], Hashable],
        enough: int | None = None,
        purposes: Collection[str] = (),
        rarest: int = UNLIKELIEST,
    ) -> None:
        self._plans = plans
        self._note = note
        self._enough = enough
        self._purposes = purposes
        self._rarest = rarest
        self._anywhere = not any(plan.to for plan in plans.values())
        self._plays = 0.0
        self._kinds: dict[Hashable, dict[Pair, Throws]] = {}  # by the posture that a leg begins in

    def posture(self, state: State) -> Hashable:
        return posture(state, anywhere=self._anywhere)

    def spend(self, plays: float) -> None:
        """Count work before it is done, so that too much is refused at once."""
        self._plays += plays
        self.foresee(1)

    def foresee(self, times: float) -> None:
        """Give up now if so many `times` the work done so far would be too much."""
        if self._plays * times > MOST_PLAYS:
            raise Unsolvable("this can go too many ways to work out exactly")

    def leaves(self, start: State, only: str = "") -> list[Leaf]:
        """Their chances come to 1, less what is left out. They may be true of `only` one."""
        leg, leaves = _leg_of(start), dict[Hashable, Leaf]()
        kinds = self._kinds.setdefault(self.posture(start), {})
        state, notes = self._begin(start.copy())
        first = _Node(state, {notes: 1}, {notes: ()})
        layer, whole = {(self.posture(state), live_rolls(state)): first}, 1
        while layer:
            for (stance, rolls), node in list(layer.items()):
                if not self._asked(node.state, leg):
                    del layer[stance, rolls]
                    for notes, ways in node.ways.items():
                        leaf = Leaf(
                            Fraction(ways, whole), notes, stance, node.state, node.paths[notes]
                        )
                        if known := leaves.get((stance, notes)):
                            leaf = known._replace(chance=known.chance + leaf.chance)
                        leaves[stance, notes] = leaf
            layer, parts = self._throw_all(layer, kinds, only)
            whole *= parts
        return list(leaves.values())

    def retrace(self, start: State, path: Path, hp: Mapping[str, int]) -> tuple[State, Notes]:
        """The leg played along `path` by those with these hit points, so that they can fall."""
        self.spend(len(path))
        leg = _leg_of(start)
        state, notes = self._begin(_with_hp(start.copy(), hp))
        for faces in path:
            if self._asked(state, leg):
                notes += self._noted(throw(state, faces))
        return unfellable(state), notes

    def _asked(self, state: State, leg: tuple[int, int]) -> RollAsked | None:
        asked = state.asked
        if not isinstance(asked, RollAsked) or _leg_of(state) != leg:
            return None
        return asked if not self._purposes or asked.purpose in self._purposes else None

    def _begin(self, state: State) -> tuple[State, Notes]:
        self.spend(len(state.combatants))
        commands = commands_for(state, self._plans) if state.phase == "declare" else []
        return state, self._noted([event for one in commands for event in give(state, one)])

    def _noted(self, events: list[Event]) -> Notes:
        return tuple(filter(None, map(self._note, events)))

    def _throw_all(self, layer: _Layer, kinds: dict[Pair, Throws], only: str) -> tuple[_Layer, int]:
        """The layer one roll later, and into how many parts each of its ways was split."""
        rolls = [
            (node, asked_of(node.state), throws)
            for node in layer.values()
            if (throws := self._throws(node.state, kinds, only))
        ]
        parts = lcm(*(ways_in(asked, throws) for _, asked, throws in rolls))
        for node, asked, throws in rolls:
            crowd = (len(node.state.combatants) + 6) / 8  # slower to copy than a duel
            self.spend(plays_for(asked, throws) * crowd + len(throws) * len(node.ways) / 100)
        following: _Layer = {}
        for node, asked, throws in rolls:
            each, last = parts // ways_in(asked, throws), None
            for path, count, state, events in branches(node.state, throws, self._note):
                if state is not last:
                    last, place = state, (self.posture(state), live_rolls(state))
                    child = following.setdefault(place, _Node(state, {}, {}))
                noted = self._noted(events)
                for before, ways in node.ways.items():
                    if (notes := before + noted) not in child.ways:
                        child.ways[notes], child.paths[notes] = 0, node.paths[before] + path
                    child.ways[notes] += ways * count * each
        return following, parts

    def _throws(self, state: State, kinds: dict[Pair, Throws], only: str) -> Throws:
        """The throws worth playing for the roll that is asked, or none if it is left out."""
        asked = asked_of(state)
        dice = parse_dice(asked.dice)
        if asked.purpose == "combat":
            if only and only != asked.against:
                return throws_beside(state, asked, only)
            if (pair := (asked.actor, asked.against)) not in kinds:
                kinds |= kinds_of_face(state, self.spend)
            return kinds[pair]
        if asked.purpose == "critical":
            label, rolls = (asked.actor, asked.purpose, asked.against), state.this_round.rolls
            run = [roll.total for key, roll in rolls.items() if key[:3] == label]
            if self._enough is None and run and _rarity(state) > self._rarest:
                return ()
            if self._enough is not None and sum(run) >= self._enough:
                return (((1,) * dice.number, 1),)
        self.spend(dice.number * dice.maximum / 100)
        return sums_of(dice)


def _rarity(state: State) -> int:
    """One in how many rounds has these natural 20s, and critical dice that explode as often."""
    rarity = 1
    for roll in state.this_round.rolls.values():
        dice = parse_dice(roll.dice)
        if roll.purpose in ("combat", "critical") and sum(roll.faces) == dice.maximum:
            rarity *= dice.sides**dice.number
    return rarity
