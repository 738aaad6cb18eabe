"""A duel as a chain of legs that holds for any hit points."""

from collections import defaultdict
from collections.abc import Hashable
from fractions import Fraction
from itertools import accumulate, product
from typing import NamedTuple

from affray.engine.odds.plans import Plans
from affray.engine.odds.round import Blow, blow_in
from affray.engine.odds.tree import Leaf, Tree, Unsolvable
from affray.engine.state import State

MOST_STATIONS = 600
UNHURT = 10**12  # more hit points than anyone has

# Where a move leads: a station's number or, below 0, an end.
FIRST_WINS, SECOND_WINS, NEITHER_STANDS = -1, -2, -3


class Move(NamedTuple):
    """The damage to each of the two, and where it leads if neither falls.

    A fall may cut it short. The first of `falls` whose two figures the hit points do not exceed
    says how the fight ends then.
    """

    first: int
    second: int
    to: int
    falls: tuple[tuple[int, int, int], ...]


class Station(NamedTuple):
    """A posture in which a leg can begin. The duel begins at the first."""

    opens_round: bool
    moves: dict[Move, Fraction]


def chain_of(start: State, pair: tuple[str, str], plans: Plans, most_hp: int) -> list[Station]:
    return _lumped(_Survey(start, pair, Tree(plans, blow_in, enough=most_hp)).stations())


class _Survey:
    def __init__(self, start: State, pair: tuple[str, str], tree: Tree) -> None:
        self._pair = pair
        self._tree = tree
        self._states = [start]
        self._numbers = {tree.posture(start): 0}

    def stations(self) -> list[Station]:
        stations = []
        for state in self._states:  # which grows meanwhile
            stations.append(self._station(state))
            self._tree.foresee(len(self._states) / len(stations))
        return stations

    def _station(self, state: State) -> Station:
        moves = defaultdict[Move, Fraction](Fraction)
        ends: dict[Hashable, int] = {}
        for leaf in self._tree.leaves(state):
            blows = [note for note in leaf.notes if isinstance(note, Blow)]
            shape = tuple([(blow.who, blow.cause) for blow in blows])
            first, second = (
                [0, *accumulate(blow.amount for blow in blows if blow.who == who)]
                for who in self._pair
            )
            falls = []
            limits = product(enumerate([*first[1:], UNHURT]), enumerate([*second[1:], UNHURT]))
            for (one, hp), (other, other_hp) in list(limits)[:-1]:
                if (shape, one, other) not in ends:
                    at_risk = dict(zip(self._pair, (hp, other_hp), strict=True))
                    after, _ = self._tree.retrace(state, leaf.path, at_risk)
                    ends[shape, one, other] = self._end(after)
                falls.append((hp, other_hp, ends[shape, one, other]))
            moves[Move(first[-1], second[-1], self._number(leaf), tuple(falls))] += leaf.chance
        return Station(state.phase == "declare", moves)

    def _number(self, leaf: Leaf) -> int:
        if leaf.state.ended:
            return self._end(leaf.state)
        if leaf.posture not in self._numbers:
            if len(self._states) == MOST_STATIONS:
                raise Unsolvable("the two can come to stand in too many ways to work out exactly")
            self._numbers[leaf.posture] = len(self._states)
            self._states.append(leaf.state)
        return self._numbers[leaf.posture]

    def _end(self, state: State) -> int:
        assert state.ended
        if state.winner is None:
            return NEITHER_STANDS
        return FIRST_WINS if state.winner == state.combatants[self._pair[0]].side else SECOND_WINS


def _lumped(stations: list[Station]) -> list[Station]:
    """With stations that no hit point can tell apart made into one."""
    kinds, count = [0] * len(stations), 0
    while True:
        merged: dict[Hashable, tuple[int, Station]] = {}
        refined = []
        for kind, station in zip(kinds, stations, strict=True):
            moves: dict[Move, Fraction] = {}
            for (first, second, to, falls), chance in station.moves.items():
                move = Move(first, second, kinds[to] if to >= 0 else to, falls)
                moves[move] = moves[move] + chance if move in moves else chance
            ratios = frozenset([(move, p.as_integer_ratio()) for move, p in moves.items()])
            entry = len(merged), Station(station.opens_round, moves)
            refined.append(merged.setdefault((kind, station.opens_round, ratios), entry)[0])
        if len(merged) == count:
            return [station for _, station in merged.values()]
        kinds, count = refined, len(merged)
