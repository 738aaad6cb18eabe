"""Every way that a leg of a fight can go. A leg is a turn, or a round where there are no turns.

With entered dice the rules pause at each roll. Here the state is copied at the pause, each throw is
played, and states that are alike are merged. Nobody falls, so that one tree serves any hit points:
`retrace` then asks the rules what a fall would have changed.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from msgspec.structs import replace

from affray.engine.decide import enact, perform
from affray.engine.dice import Cup
from affray.engine.fold import evolve
from affray.engine.notation import Dice, parse_dice
from affray.engine.odds.alike import (
    Faces,
    Throws,
    live_rolls,
    opposed_roll,
    posture,
    sums_of,
    verdict_of,
)
from affray.engine.odds.plans import Plans, commands_for
from affray.engine.rounds import open_round
from affray.engine.state import State
from affray.engine.table import Table
from affray.events.commands import Choose, Command, Event, Roll
from affray.events.consequences import ChoiceAsked, Contested, Judged, RollAsked, StatSet
from affray.events.errors import BadInput

MOST_PLAYS = 80_000  # some seconds' work
UNLIKELIEST = 10**9  # an exploding die is followed until its run is rarer than one in this many
_UNFELLABLE = 10**15
_NO_CUP = Cup(b"")

Notes = tuple[Any, ...]
Path = tuple[Faces, ...]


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
    ways: Counter[Notes]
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
    enact(state, open_round(Table(state, _NO_CUP), state.round, None))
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

    Past `enough` damage an exploding die no longer matters. Without it, rare runs are left out.
    With `purposes`, a leg ends at any other roll.
    """

    def __init__(
        self,
        plans: Plans,
        note: Callable[[Event], Hashable],
        enough: int | None = None,
        purposes: Collection[str] = (),
    ) -> None:
        self._plans = plans
        self._note = note
        self._enough = enough
        self._purposes = purposes
        self._anywhere = not any(plan.to for plan in plans.values())
        self._plays = 0.0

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

    def leaves(self, start: State) -> list[Leaf]:
        """Their chances come to 1, less what is left out."""
        leg, leaves = _leg_of(start), dict[Hashable, Leaf]()
        kinds: dict[tuple[str, str], Throws] = {}
        state, notes = self._begin(start.copy())
        first = _Node(state, Counter({notes: 1}), {notes: ()})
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
            layer, parts = self._throw_all(layer, kinds)
            whole *= parts
        return list(leaves.values())

    def retrace(self, start: State, path: Path, hp: Mapping[str, int]) -> tuple[State, Notes]:
        """The leg played along `path` by those with these hit points, so that they can fall."""
        self.spend(len(path))
        leg = _leg_of(start)
        state, notes = self._begin(_with_hp(start.copy(), hp))
        for faces in path:
            if asked := self._asked(state, leg):
                notes += self._noted(self._give(state, Roll(asked.actor, faces, by="gm")))
        return unfellable(state), notes

    def _asked(self, state: State, leg: tuple[int, int]) -> RollAsked | None:
        asked = state.asked
        if not isinstance(asked, RollAsked) or _leg_of(state) != leg:
            return None
        return asked if not self._purposes or asked.purpose in self._purposes else None

    def _begin(self, state: State) -> tuple[State, Notes]:
        self.spend(len(state.combatants))
        commands = commands_for(state, self._plans) if state.phase == "declare" else []
        return state, self._noted([event for one in commands for event in self._give(state, one)])

    def _give(self, state: State, command: Command) -> list[Event]:
        table = Table(state, _NO_CUP)
        events = perform(table, command)
        while isinstance(asked := state.asked, ChoiceAsked):
            events += perform(table, Choose(asked.actor, asked.default, by="default"))
        return events

    def _noted(self, events: list[Event]) -> Notes:
        return tuple(filter(None, map(self._note, events)))

    def _throw_all(self, layer: _Layer, kinds: dict[tuple[str, str], Throws]) -> tuple[_Layer, int]:
        """The layer one roll later, and into how many parts each of its ways was split."""
        throws = {key: self._throws(node.state, kinds) for key, node in layer.items()}
        parts = lcm(*(sum(n for _, n in some) for some in throws.values() if some))
        self.spend(sum(_plays_for(layer[key].state, some) for key, some in throws.items()))
        following: _Layer = {}
        played: dict[Hashable, tuple[_Node, Notes]] = {}
        for key, node in layer.items():
            asked = node.state.asked
            assert isinstance(asked, RollAsked)
            attack, total = opposed_roll(node.state, asked), sum(n for _, n in throws[key])
            self.spend(len(throws[key]) * len(node.ways) / 100)
            for faces, count in throws[key]:
                same = (key[0], attack.total - faces[0]) if attack else (key, faces)
                if same not in played:
                    state = node.state.copy()
                    noted = self._noted(self._give(state, Roll(asked.actor, faces, by="gm")))
                    place = self.posture(state), live_rolls(state)
                    played[same] = following.setdefault(place, _Node(state, Counter(), {})), noted
                child, noted = played[same]
                for notes, ways in node.ways.items():
                    child.ways[notes + noted] += ways * count * (parts // total)
                    child.paths.setdefault(notes + noted, (*node.paths[notes], faces))
        return following, parts

    def _throws(self, state: State, kinds: dict[tuple[str, str], Throws]) -> Throws:
        """The throws worth playing for the roll that is asked, or none if it is left out."""
        asked = state.asked
        assert isinstance(asked, RollAsked)
        dice = parse_dice(asked.dice)
        if asked.purpose == "combat":
            if (pair := (asked.actor, asked.against)) not in kinds:
                kinds[pair] = self._kinds_of_face(state, asked, dice)
            return kinds[pair]
        if asked.purpose == "critical":
            label, rolls = (asked.actor, asked.purpose, asked.against), state.this_round.rolls
            run = [roll.total for key, roll in rolls.items() if key[:3] == label]
            if self._enough is None and dice.sides ** (dice.number * len(run)) > UNLIKELIEST:
                return ()
            if self._enough is not None and sum(run) >= self._enough:
                return (((1,) * dice.number, 1),)
        self.spend(dice.number * dice.maximum / 100)
        return sums_of(dice)

    def _kinds_of_face(self, state: State, asked: RollAsked, dice: Dice) -> Throws:
        """A combat roll's faces that are judged alike, as one. In a contest, each face counts."""
        pair = {asked.actor, asked.against}
        kinds: dict[Hashable, list[Faces]] = {}
        for faces, _ in sums_of(dice):
            for event in self._probe(state.copy(), Roll(asked.actor, faces, by="gm")):
                if isinstance(event, Contested) and {event.who, event.against} == pair:
                    return sums_of(dice)
                if isinstance(event, Judged) and (event.who, event.against) == (
                    asked.actor,
                    asked.against,
                ):
                    kinds.setdefault(verdict_of(event), []).append(faces)
                    break
        return tuple((alike[0], len(alike)) for alike in kinds.values())

    def _probe(self, state: State, roll: Roll) -> Iterator[Event]:
        """What follows from a roll if every later die shows 1."""
        yield from self._give(state, roll)
        while isinstance(asked := state.asked, RollAsked):
            self.spend(1)
            ones = (1,) * parse_dice(asked.dice).number
            yield from self._give(state, Roll(asked.actor, ones, by="gm"))


def _plays_for(state: State, throws: Throws) -> float:
    """In plays of a duel. A crowd is slower to copy, and most defenses repeat a margin."""
    assert isinstance(state.asked, RollAsked)
    plays = 2 if opposed_roll(state, state.asked) else len(throws)
    return plays * (len(state.combatants) + 6) / 8
