"""Every way that a fight can go under fixed declarations.

A node is a round's opening and a path of faces. To branch, the round is played again with each
throw of its next roll. The ruleset's claims say which throws, and which nodes, are alike.

One whose hit points matter only to its fall is made unfellable, so that one tree serves for any.
`felled` and `retrace` then ask the rules what a fall changes.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm
from statistics import mean, median
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from affray.engine.commands.decide import enact
from affray.engine.kit.claims import Claims, overridden
from affray.engine.odds.abilities import abilities_matter
from affray.engine.odds.budget import MOST_PLAYS, Budget
from affray.engine.odds.groups import Group, Grouping, is_common
from affray.engine.odds.openings import state_key
from affray.engine.odds.plans import Policy, commands_for
from affray.engine.odds.playing import Blow, Notes, Path, Played, play
from affray.engine.odds.watching import Calendar, WatchedHp, unwatched
from affray.engine.state import State
from affray.events.commands import Event
from affray.events.consequences import FOR_GOOD, Rolled

T = TypeVar("T", bound=Hashable)

UNLIKELIEST = 10**9  # exploding dice are followed until they are rarer than one in this many
_UNFELLABLE = 10**15
_EVENTS_A_PLAY = 25
_WORTH_PROBING, _PROBES, _DEEPEST_PROBE = 300, 15, 24
_GOLDEN = 0.6180339887  # its multiples spread evenly


class Branch(NamedTuple):
    """The throws that lead to a node, how many they stand for, and what happens on the way.

    Those of one `group` differ only in the size of their first blow. `falls` numbers the notes at
    which someone falls, and `fallen` gives each such one the hit points that run out there.
    """

    path: Path
    ways: int
    node: "Node"
    notes: Notes
    group: int
    falls: tuple[int, ...] = ()
    fallen: tuple[tuple[str, int], ...] = ()


@dataclass(eq=False, slots=True)
class Node:
    """A round's opening, a roll, or the end. The ways of its `branches` come to `parts`.

    `declared` is the state that its round is played from. In that, the `fallen` have such hit
    points as run out along the `path`.
    """

    played: Played
    declared: State | None = None
    path: Path = ()
    fallen: Mapping[str, int] = field(default_factory=dict)
    branches: list[Branch] | None = None
    parts: int = 1

    @property
    def state(self) -> State:
        return self.played.state

    def taken(self, who: str) -> int:
        """The damage so far this round."""
        return damage_in(self.played.notes, who)


def damage_in(notes: Notes, who: str) -> int:
    return sum(one.amount for one in notes if type(one) is Blow and one.who == who)


def _always_lasts(lowest: Rolled, rounds: int) -> bool:
    """Whether it is a roll for a condition's length, which even all ones make so many rounds."""
    subtracts = "-" in lowest.dice  # then ones may not be the lowest
    is_duration = lowest.purpose == "duration" and is_common(lowest)
    return is_duration and lowest.total >= rounds and not subtracts


class Question(NamedTuple):
    """What a tree is for.

    `note` says what matters about an event besides damage. With `only`, the tree is true of that
    combatant alone. Without a claim to allow it, the hit points of the `unfellable` are watched.
    Nothing matters past `horizon` rounds from now.
    Exploding dice do not matter past `enough` damage, and without that they are left out once they
    are rarer than one in `rarest`.
    """

    policy: Policy
    claims: Claims
    budget: Budget
    horizon: int
    note: Callable[[Event], Hashable]
    unfellable: frozenset[str] = frozenset()
    is_one_round: bool = False
    only: str = ""
    enough: int | None = None
    rarest: int = UNLIKELIEST
    calendar: Calendar | None = None  # if the round's number is to be watched
    rolled: Path = ()  # already, in the first round


class Tree:
    def __init__(self, opened: State, question: Question) -> None:
        self._question = asked = question
        self._grouping = Grouping(asked.claims, asked.budget, asked.unfellable, asked.only)
        # A subclass's own `check` is not bound by the claims, and may change what is declared.
        self._has_own_check = not asked.is_one_round and "check" in overridden(type(opened.rules))
        self._anywhere = asked.claims.squares_are_alike and not (
            opened.map or self._has_own_check or any(one.to for one in asked.policy.plans.values())
        )
        self._abilities_matter = abilities_matter(opened, asked.policy.plans)
        # What these do may be rolled early and land later, which no ruleset's `memory` tells.
        self._has_deeds = any(one.ability or one.does for one in asked.policy.plans.values())
        self._crowd = (len(opened.combatants) + 6) / 8  # slower to copy than a duel
        self._nodes: dict[Hashable, Node] = {}
        self._felled: dict[Hashable, tuple[Node, Notes]] = {}
        # With rolls already made, the first round is like no later one.
        first = opened.copy()
        self.root = Node(Played(first, [], (), None, ())) if asked.rolled else self._opening(first)

    def spread(
        self,
        start: Node,
        first: T,
        advance: Callable[[Node, Branch, T], tuple[Node, T]],
        stops: Callable[[Node], bool],
    ) -> dict[tuple[Node, T], Fraction]:
        """Carry a value down every branch, to the nodes at which it `stops`.

        Their chances come to 1, less what is left out.
        """
        reached: dict[tuple[Node, T], Fraction] = {}
        layer, whole = {start: {first: 1}}, 1
        while layer:
            self._expand([node for node in layer if node.branches is None])
            steps = sum(len(node.branches or ()) * len(values) for node, values in layer.items())
            self._question.budget.spend(steps / 60)
            parts = lcm(*(node.parts for node in layer))
            following = defaultdict[Node, dict[T, int]](dict)
            for node, values in layer.items():
                for branch in node.branches or ():
                    share = branch.ways * (parts // node.parts)
                    for value, ways in values.items():
                        child, after = advance(node, branch, value)
                        so_far = following[child]
                        so_far[after] = so_far.get(after, 0) + ways * share
            layer, whole = following, whole * parts
            for node in list(filter(stops, layer)):
                for value, ways in layer.pop(node).items():
                    chance, known = Fraction(ways, whole), reached.get((node, value))
                    reached[node, value] = known + chance if known else chance
        return reached

    def felled(self, node: Node, branch: Branch, number: int) -> Branch:
        """The branch as it is if its note of that `number`, a blow, fells its victim too."""
        victim = branch.notes[number - 1].who
        hp = node.taken(victim) + damage_in(branch.notes[:number], victim)
        falls, fallen = (*branch.falls, number), (*branch.fallen, (victim, hp))
        if (key := (node, branch.group, falls)) not in self._felled:
            self._question.budget.spend(self._cost(node))
            self._felled[key] = self._child(node, branch.path, {**node.fallen, **dict(fallen)})
        child, notes = self._felled[key]
        notes = (branch.notes[0], *notes[1:]) if self._claimed(branch.path) else notes
        return branch._replace(node=child, notes=notes, falls=falls, fallen=fallen)

    def retrace(self, node: Node, path: Path, hp: Mapping[str, int]) -> tuple[State, Notes]:
        """What comes of `path`, for those who have these hit points at `node`."""
        self._question.budget.spend(self._cost(node))
        whole = {who: self._hp(node.taken(who) + left) for who, left in hp.items()}
        played = self._play(node, path, whole)
        return played.state, played.notes[len(node.played.notes) :]

    def _claimed(self, path: Path) -> int | None:
        """The blow that its first throw settles, if the victim is unfellable."""
        return path[0].damage if path and path[0].label[2] in self._question.unfellable else None

    def _cost(self, node: Node) -> float:
        return self._crowd * (0.6 + len(node.played.events) / _EVENTS_A_PLAY)

    def _expand(self, nodes: Iterable[Node]) -> None:
        planned = []
        for node in nodes:
            planned.append((node, groups := self._groups(node)))
            self._question.budget.spend(len(groups) * self._cost(node))
        self._look_ahead(planned)
        for node, groups in planned:
            node.parts = sum(ways for group in groups for _, ways in group) or 1
            node.branches = []
            for number, group in enumerate(groups):
                child, notes = self._child(node, group[0][0], node.fallen)
                for path, ways in group:
                    if amount := self._claimed(path):
                        notes = (notes[0]._replace(amount=amount), *notes[1:])
                    node.branches.append(Branch(path, ways, child, notes, number))

    def _look_ahead(self, planned: list[tuple[Node, list[Group]]]) -> None:
        """Give up early on what would be given up in the end."""
        budget, plays = self._question.budget, sum(len(groups) for _, groups in planned)
        if plays <= _WORTH_PROBING:
            return
        if budget.wants_forecast():
            each = [self._probe(planned, number) for number in range(1, 4 * _PROBES + 1)]
            budget.forecast(plays * median(mean(each[start::5]) for start in range(5)))
        else:
            each = [self._probe(planned, number) for number in range(1, _PROBES + 1)]
            budget.expect(plays * median(each) / 2)

    def _probe(self, planned: list[tuple[Node, list[Group]]], number: int) -> float:
        """The work that follows one of these plays, if all are like one path down from it (Knuth).

        The mean of that is at least half its median, which one long path cannot inflate.
        """
        choices = [(node, group) for node, groups in planned for group in groups]
        work, width = 0.0, 1
        for depth in range(1, _DEEPEST_PROBE):
            node, group = choices[int(number * depth * _GOLDEN % 1 * len(choices))]
            child, _ = self._child(node, group[0][0], node.fallen)
            if not child.played.wanted or self._roll_key(child.played):
                break
            choices = [(child, group) for group in self._groups(child)]
            width *= len(choices)
            work += width * self._cost(child)
            if not 0 < width < MOST_PLAYS:
                break
        return work

    def _groups(self, node: Node) -> list[Group]:
        asked, wanted = self._question, node.played.wanted
        claims, state = asked.claims, node.state
        if not wanted:
            node.declared = self._declared(state)
            groups: list[Group] = [[(asked.rolled if node is self.root else (), 1)]]
        elif claims.rounds_are_alike and _always_lasts(wanted.roll, asked.horizon):
            groups = self._grouping.lowest(wanted)
        elif asked.enough and (run := claims.run_damage(state, wanted.roll)) is not None:
            is_enough = run >= asked.enough
            groups = (
                self._grouping.lowest(wanted) if is_enough else self._grouping.of(state, wanted)
            )
        elif claims.rarity(state, wanted.roll) > asked.rarest:
            groups = []
        else:
            groups = self._grouping.of(
                state, wanted, lambda path: self._play(node, path, node.fallen).wanted
            )
        return groups

    def _declared(self, opened: State) -> State:
        asked = self._question
        state = declaring = asked.calendar.watched(opened) if asked.calendar else opened.copy()
        if self._has_own_check and asked.unfellable:
            declaring = Calendar().watched(opened)
            self._make_unfellable(declaring, WatchedHp(_UNFELLABLE))
        enact(state, commands_for(declaring, asked.policy.plans))
        if asked.unfellable and not self._abilities_matter:
            state.rules = replace(state.rules, abilities={})  # which is quicker
        self._make_unfellable(state, self._hp(_UNFELLABLE))
        return state

    def _make_unfellable(self, state: State, hp: Any) -> None:
        for who in state.combatants.values():
            if who.hp and who.id in self._question.unfellable:
                who.hp = hp

    def _hp(self, number: int) -> Any:
        return number if self._question.claims.hp_only_fells else WatchedHp(number)

    def _play(self, node: Node, path: Path, fallen: Mapping[str, int]) -> Played:
        assert node.declared
        asked, whole = self._question, node.path + path
        return play(node.declared, whole, asked.note, asked.policy, asked.unfellable, fallen)

    def _child(self, node: Node, path: Path, fallen: Mapping[str, int]) -> tuple[Node, Notes]:
        played = self._play(node, path, fallen)
        state, notes = played.state, played.notes[len(node.played.notes) :]
        if played.wanted:
            child = Node(played, node.declared, node.path + path, fallen)
            if key := self._roll_key(played):
                child = self._nodes.setdefault((key, frozenset(fallen)), child)
        elif self._question.is_one_round or state.ended:
            end = state.ended and (state.ended.winner, state.ended.why)
            child = self._nodes.setdefault(("end", end), Node(played, branches=[]))
        else:
            child = self._opening(unwatched(state) if self._question.calendar else state)
        return child, notes

    def _opening(self, state: State) -> Node:
        return self._nodes.setdefault(self._state_key(state), Node(Played(state, [], (), None, ())))

    def _state_key(self, state: State) -> Hashable:
        asked = self._question
        claims, calendar = asked.claims, asked.calendar
        hp = [who.hp for who in state.combatants.values() if who.id not in asked.unfellable]
        key = state_key(
            state,
            claims,
            with_hp=False,
            anywhere=self._anywhere,
            with_ages=bool(calendar and state.round <= calendar.horizon),
            horizon=asked.horizon if claims.rounds_are_alike else FOR_GOOD,
        )
        return key, *hp, calendar.key(state.round) if calendar else claims.round_key(state)

    def _roll_key(self, played: Played) -> Hashable:
        """What tells this point of a round from others, or None if it must be kept apart."""
        assert played.wanted
        state, roll, now = played.state, played.wanted.roll, played.state.this_round
        rolls = [roll, *now.rolls.values()] if self._has_deeds else [roll]
        if not self._question.unfellable or any(map(is_common, rolls)):
            return None
        if (memory := self._question.claims.memory(state, roll, played.events)) is None:
            return None
        return (
            (self._state_key(state), memory, played.pending),
            (roll.who, roll.purpose, roll.against, roll.dice, roll.terms, roll.needs),
            tuple([declare.declaration for declare in now.declares.values()]),
        )
