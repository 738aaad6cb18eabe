"""The odds of one round: what befalls each combatant, under given declarations."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from affray.engine.conditions import can_declare
from affray.engine.declarations import check_declaration, combatant
from affray.engine.odds.alike import fare_apart
from affray.engine.odds.crowd import thinned
from affray.engine.odds.plans import Plans
from affray.engine.odds.tree import (
    UNLIKELIEST,
    Leaf,
    Notes,
    Tree,
    Unsolvable,
    check_round_start,
    round_opened,
)
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.commands import Declaration, Event

_MOVES = {"force": "forced", "set_back": "set_back", "close": "closed"}


class Prospect(Struct, frozen=True):
    """What may befall one combatant, each with its chance.

    `damage` counts whole blows. `effects` has the effects of the rules by name, and `down`,
    `fled`, `forced`, `set_back`, `fended_off`, `disengaged` and `closed`.
    """

    damage: dict[int, Fraction]
    effects: dict[str, Fraction]

    def expected(self, most: int | None = None) -> Fraction:
        """The mean damage, counting no more than `most`."""
        amounts = (
            (amount if most is None else min(amount, most), p) for amount, p in self.damage.items()
        )
        return sum((amount * chance for amount, chance in amounts), Fraction())


class RoundOdds(Struct, frozen=True):
    """`combatants` has those who declare or are touched. `left_out` is from exploding dice."""

    declarations: dict[str, Declaration]
    combatants: dict[str, Prospect]
    left_out: Fraction


class Blow(NamedTuple):
    who: str
    amount: int
    cause: str


class _Story(NamedTuple):
    """What has befallen everyone so far."""

    damage: frozenset[tuple[str, int]] = frozenset()
    effects: frozenset[tuple[str, str]] = frozenset()


def checked(state: State, plans: Plans) -> dict[str, Declaration]:
    """The plans, if each is legal now. One who loses this round may have a plan for later."""
    for who, plan in plans.items():
        actor = combatant(state, who)
        if can_declare(state, actor) or not actor.stands:
            check_declaration(state, who, plan, "gm")
        if any(deed.heal for deed in plan.does):
            raise Unsolvable("healing is beyond exact odds")
    return dict(plans)


def round_odds(state: State, plans: Plans, rarest: int = UNLIKELIEST) -> RoundOdds:
    """The odds of the round that `state` has opened. Whoever has no plan holds."""
    check_round_start(state)
    declarations = checked(state, plans)
    state = thinned(state, plans)
    start = round_opened(state)
    named = dict.fromkeys([*plans, *(target for one in plans.values() for target in one.targets)])
    teller = _Teller(state, Tree(plans, _note, rarest=rarest))
    together = None if fare_apart(state, plans.values()) else teller.stories(start)
    prospects, left_out = {}, Fraction()
    for who in named | dict.fromkeys(deed.target for one in plans.values() for deed in one.does):
        stories = together or teller.stories(start, only=who)
        left_out = max(left_out, 1 - sum(stories.values(), Fraction()))
        prospect = _prospect(who, stories)
        if who in named or is_touched(prospect):
            prospects[who] = prospect
    return RoundOdds(declarations, prospects, left_out)


def is_touched(prospect: Prospect) -> bool:
    return any(prospect.damage) or bool(prospect.effects)


def _prospect(who: str, stories: dict[_Story, Fraction]) -> Prospect:
    damage, effects = defaultdict[int, Fraction](Fraction), defaultdict[str, Fraction](Fraction)
    for story, chance in stories.items():
        damage[dict(story.damage).get(who, 0)] += chance
        for victim, effect in story.effects:
            if victim == who:
                effects[effect] += chance
    return Prospect(dict(sorted(damage.items())), dict(sorted(effects.items())))


def blow_in(event: Event) -> Blow | None:
    return Blow(event.who, event.amount, event.cause) if type(event) is did.Damaged else None


def _note(event: Event) -> Hashable:
    match event:
        case did.ConditionGained(who, effect) | did.StatusChanged(who, effect):
            return who, effect
        case did.Disarmed(who):
            return who, "disarm"
        case did.Robbed(who):
            return who, "snatch"
        case did.Disengaged(who):
            return who, "disengaged"
        case did.Moved(who, gait) if gait in _MOVES and event.steps:
            return who, _MOVES[gait]
        case did.Judged(who, barred="fended_off"):
            return who, "fended_off"
    return blow_in(event)


class _Teller:
    """Joins a round's legs, and brings back the hit points that the tree left out."""

    def __init__(self, state: State, tree: Tree) -> None:
        self._hp = {who.id: who.hp for who in state.combatants.values()}
        self._tree = tree

    def stories(self, start: State, only: str = "") -> dict[_Story, Fraction]:
        told = defaultdict[_Story, Fraction](Fraction)
        open_legs = [(start, {_Story(): Fraction(1)})]
        while open_legs:
            later: dict[Hashable, tuple[State, dict[_Story, Fraction]]] = {}
            for state, stories in open_legs:
                for after, story, chance in self._leg(state, stories, only):
                    if after.state.ended or after.state.round > start.round:
                        told[story] += chance
                    else:
                        so_far = later.setdefault(after.posture, (after.state, {}))[1]
                        so_far[story] = so_far.get(story, 0) + chance
            open_legs = list(later.values())
        return told

    def _leg(
        self, state: State, stories: dict[_Story, Fraction], only: str
    ) -> Iterator[tuple[Leaf, _Story, Fraction]]:
        leaves = self._tree.leaves(state, only)
        self._tree.spend(len(leaves) * len(stories) / 10)
        for leaf in leaves:
            by_falls = {frozenset[tuple[str, int]](): leaf}
            for story, chance in stories.items():
                if (falls := self._falls(story, leaf.notes)) not in by_falls:
                    hp = self._hp | {who: max(self._hp[who] - n, 0) for who, n in story.damage}
                    after, notes = self._tree.retrace(state, leaf.path, hp)
                    posture = self._tree.posture(after)
                    by_falls[falls] = leaf._replace(state=after, notes=notes, posture=posture)
                yield (
                    by_falls[falls],
                    _continued(story, by_falls[falls].notes),
                    chance * leaf.chance,
                )

    def _falls(self, story: _Story, notes: Notes) -> frozenset[tuple[str, int]]:
        """Who runs out of hit points, and at which note."""
        taken, falls = dict(story.damage), dict[str, int]()
        for index, note in enumerate(notes):
            if isinstance(note, Blow):
                taken[note.who] = taken.get(note.who, 0) + note.amount
                if taken[note.who] >= self._hp[note.who]:
                    falls.setdefault(note.who, index)
        return frozenset(falls.items())


def _continued(story: _Story, notes: Notes) -> _Story:
    damage, effects = dict(story.damage), set(story.effects)
    for note in notes:
        if isinstance(note, Blow):
            damage[note.who] = damage.get(note.who, 0) + note.amount
        else:
            effects.add(note)
    return _Story(frozenset(damage.items()), frozenset(effects))
