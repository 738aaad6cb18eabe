"""A duel as a Markov chain. Each move is a leg: a turn, or a round where there are no turns."""

from collections.abc import Collection, Hashable
from fractions import Fraction
from functools import reduce
from itertools import accumulate, product
from math import gcd, prod
from typing import Any, NamedTuple

from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.playing import CHECKED, Blow, Notes, Path
from affray.engine.odds.tree import Branch, Node, Question, Tree
from affray.engine.odds.watching import HpMatters
from affray.engine.state import State

MOST_STAGES = 600
_SAMPLE = 3  # stages, from which the size of the whole is guessed
_FEW_PAIRS = 20
_MOST_SPLITS = 10  # it takes more to tell apart the rounds of a long condition, which never merge
UNHURT = 10**12  # more hit points than anyone has

# Where a move leads: a stage's number or, below 0, an end.
FIRST_WINS, SECOND_WINS, NEITHER_STANDS = -1, -2, -3

_Course = tuple[Notes, Path]  # a leg's notes and, where no claim makes them enough, its path
_Reached = tuple[Node, _Course]


class Move(NamedTuple):
    """The damage to each of the two, and where it leads if neither falls.

    A fall may cut it short. The first of `falls` whose two figures the hit points do not exceed
    says how the fight ends then.
    """

    first: int
    second: int
    to: int
    falls: tuple[tuple[int, int, int], ...]


class Stage(NamedTuple):
    """A state in which a leg can begin. The duel begins at the first."""

    opens_round: bool
    moves: dict[Move, Fraction]


def chain_of(start: State, pair: tuple[str, str], question: Question) -> list[Stage]:
    """Moves do damage only to the unfellable. A stage holds the hit points of anyone else."""
    return _lumped(_Survey(Tree(start, question), pair, question).stages())


class _Survey:
    def __init__(self, tree: Tree, pair: tuple[str, str], question: Question) -> None:
        self._tree, self._pair, self._question = tree, pair, question
        self._counted = [who for who in pair if who not in question.unfellable]
        self._nodes = [tree.root]
        self._numbers = {tree.root: 0}

    def stages(self) -> list[Stage]:
        """Those at the first hit points come first, to show early how large the whole is."""
        stages, budget = dict[int, Stage](), self._question.budget
        before, full = budget.spent, self._hp(self._tree.root)
        if not self._question.unfellable:  # much the same round, for each pair of hit points
            budget.repeats = min(prod(full), _FEW_PAIRS)
        while waiting := [node for node in self._nodes if self._numbers[node] not in stages]:
            node = min(waiting, key=lambda node: self._hp(node) != full)
            stages[self._numbers[node]] = self._stage(node)
            budget.repeats, due = 1, len(self._nodes)
            if len(stages) >= _SAMPLE:
                unhurt = sum(self._hp(one) == full for one in self._nodes)
                due = max(due, unhurt * self._hp_pairs())
            if due > MOST_STAGES:
                raise Unsolvable("the two can come to stand in too many ways to work out exactly")
            budget.expect((budget.spent - before) * (due / len(stages) - 1))
        return [stages[number] for number in range(len(stages))]

    def _hp(self, node: Node) -> list[int]:
        return [node.state.combatants[who].hp for who in self._counted]

    def _hp_pairs(self) -> int:
        """About how many there will be among the stages, going by the losses so far."""
        pairs = 1
        for seen in zip(*map(self._hp, self._nodes), strict=True):
            if step := gcd(*(seen[0] - hp for hp in seen)):
                pairs *= max(seen[0] // step, 1)
        return pairs

    def _stage(self, node: Node) -> Stage:
        if node.state.ended:  # by the round limit, which the flow sees to
            return Stage(True, {Move(0, 0, self._numbers[node], ()): Fraction(1)})
        moves = dict[Move, Fraction]()
        ends: dict[Hashable, int] = {}
        reached, paths = self._leg(node)
        for (last, (notes, path)), chance in reached.items():
            to, blows = self._number(last), _blows(notes)
            # In legs of one shape, the same falls end the duel alike.
            shape = path, *(one._replace(amount=0) if type(one) is Blow else one for one in notes)
            first, second = (
                [0, *accumulate(blow.amount for blow in blows if blow.who == who)]
                for who in self._pair
            )
            falls, way = [], paths.get((last, (notes, path)), path)
            limits = product(enumerate([*first[1:], UNHURT]), enumerate([*second[1:], UNHURT]))
            for (one, hp), (other, other_hp) in list(limits)[:-1]:
                if (case := (shape, min(to, 0), one, other)) not in ends:
                    at_risk = dict(zip(self._pair, (hp, other_hp), strict=True))
                    ends[case] = self._fall(node, way, blows, at_risk)
                falls.append((hp, other_hp, ends[case]))
            move = Move(first[-1], second[-1], to, tuple(falls))
            moves[move] = moves[move] + chance if move in moves else chance
        return Stage(not node.played.wanted, moves)

    def _leg(self, start: Node) -> tuple[dict[_Reached, Fraction], dict[_Reached, Path]]:
        """How the turn or round can end, with its blows, and one path to each."""
        unfellable, turn = self._question.unfellable, self._question.claims.turn
        is_claimed = self._question.claims.hp_only_fells
        paths: dict[_Reached, Path] = {(start, ((), ())): ()}

        def advance(node: Node, branch: Branch, course: _Course) -> _Reached:
            if not unfellable:
                return branch.node, course
            notes = branch.notes
            if self._counted:  # of a blow on one of them, only its place in the leg matters
                notes = tuple(
                    [(n.who, n.ability) if _is_on(n, self._counted) else n for n in notes]
                )
            if not is_claimed:
                return branch.node, (course[0] + notes, course[1] + branch.path)
            after = branch.node, (reduce(_with_note, notes, course[0]), ())
            if after not in paths:
                paths[after] = paths[node, course] + branch.path
            return after

        def stops(node: Node) -> bool:
            if not node.played.wanted:
                return True
            return bool(unfellable) and turn(node.state) != turn(start.state)

        return self._tree.spread(start, ((), ()), advance, stops), paths

    def _fall(self, node: Node, path: Path, blows: list[Blow], hp: dict[str, int]) -> int:
        """How the duel ends. A fall must settle it, and can only cut the leg's blows short."""
        hp = {who: left for who, left in hp.items() if who not in self._counted}
        state, notes = self._tree.retrace(node, path, hp)
        landed = _blows(notes)
        for who in () if self._question.claims.hp_only_fells else hp:
            due, done = ([one.amount for one in some if one.who == who] for some in (blows, landed))
            if due[: len(done)] != done:
                raise HpMatters
        if not state.ended or state.ended.why == "max_rounds":
            raise HpMatters
        return self._end(state)

    def _number(self, node: Node) -> int:
        if node.state.ended and node.state.ended.why != "max_rounds":
            return self._end(node.state)
        if node not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]

    def _end(self, state: State) -> int:
        first, second = (state.combatants[who].side for who in self._pair)
        ends = {first: FIRST_WINS, second: SECOND_WINS, None: NEITHER_STANDS}
        if state.winner not in ends:
            raise Unsolvable(f"a duel is between two sides, and {state.winner} may win here")
        return ends[state.winner]


def _blows(notes: Notes) -> list[Blow]:
    return [one for one in notes if type(one) is Blow]


def _is_on(note: object, victims: Collection[str]) -> bool:
    return type(note) is Blow and note.who in victims


def _with_note(notes: Notes, note: Any) -> Notes:
    """A weapon's blows in a row on one victim count as one, as do checks for the end."""
    last: Any = notes[-1] if notes else CHECKED
    if (
        type(note) is type(last) is Blow
        and note.who == last.who
        and note.ability == last.ability == ""
    ):
        return (*notes[:-1], Blow(note.who, last.amount + note.amount))
    return notes if note is last is CHECKED else (*notes, note)


def _lumped(stages: list[Stage]) -> list[Stage]:
    """With stages that no hit point can tell apart made into one."""
    kinds, count = [0] * len(stages), 0
    for _ in range(_MOST_SPLITS):
        merged: dict[Hashable, tuple[int, Stage]] = {}
        refined = []
        for kind, stage in zip(kinds, stages, strict=True):
            moves: dict[Move, Fraction] = {}
            for (first, second, to, falls), chance in stage.moves.items():
                move = Move(first, second, kinds[to] if to >= 0 else to, falls)
                moves[move] = moves[move] + chance if move in moves else chance
            ratios = frozenset([(move, p.as_integer_ratio()) for move, p in moves.items()])
            entry = len(merged), Stage(stage.opens_round, moves)
            refined.append(merged.setdefault((kind, stage.opens_round, ratios), entry)[0])
        if len(merged) == count:
            return [stage for _, stage in merged.values()]
        kinds, count = refined, len(merged)
    return stages
