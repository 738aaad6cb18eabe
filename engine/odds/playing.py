"""A round, played from its declarations on given faces, up to the first roll that has none."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from affray.engine.abilities.kinds import Outcome
from affray.engine.dice.notation import AnyDice, sides_of
from affray.engine.dice.sources import DiceSource, Throw
from affray.engine.fold import ASSIGNMENTS, evolve
from affray.engine.kit.claims import claims_of, overridden
from affray.engine.kit.options import Events
from affray.engine.odds.abilities import condition_needs_hp, require_followed
from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.plans import Default, Policy
from affray.engine.odds.throws import Faces, Succeeds, Wanted
from affray.engine.odds.watching import HpMatters, number_in
from affray.engine.round.asking import Playing, id_of
from affray.engine.round.course import carry_on, close_stage
from affray.engine.round.live_table import LiveTable
from affray.engine.state import State
from affray.events.commands import Declare, Event
from affray.events.consequences import (
    ConditionGained,
    Damaged,
    Healed,
    Rolled,
    StatSet,
    TurnAsked,
    labelled,
)


class Thrown(NamedTuple):
    """The faces of a roll, and the `damage` that its ruleset claims they settle."""

    label: tuple[str, str, str, str]  # roller, purpose, opponent and dice
    faces: Faces
    damage: int | None = None


Path = tuple[Thrown, ...]


def thrown(roll: Rolled, damage: int | None = None) -> Thrown:
    label = roll.who, labelled(roll.purpose, roll.ability), roll.against, roll.dice
    return Thrown(label, roll.faces, damage)


class Blow(NamedTuple):
    """`ability` is the one that dealt it, if any."""

    who: str
    amount: int
    ability: str = ""


ALL_HP = 10**14  # the blow that slays one who cannot otherwise fall
_OF_HP = frozenset({ConditionGained, Damaged, Declare, Healed, StatSet})

# Blows, other things that befall someone, as (who, what), and CHECKED.
Notes = tuple[Any, ...]
CHECKED = "checked"  # here a fall would end the fight
_Claimed = tuple[str, str, int]  # a blow's source, victim and amount


class PathDice(DiceSource):
    """Gives a path's faces, in order under each label, and then all ones."""

    def __init__(self, path: Path) -> None:
        super().__init__(b"")
        self.last: Thrown | None = None  # none if the last roll was past the path
        self._used: set[Hashable] = set()
        self._left: dict[Hashable, list[Thrown]] = {}
        for one in reversed(path):
            self._left.setdefault(one.label, []).append(one)

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        if (label := (state.this_round.turn, who, purpose, against, die)) in self._used:
            raise Unsolvable(f"{state.rules.name} repeats a die's label, and so its face")
        self._used.add(label)
        left = self._left.get((who, purpose, against, str(dice)))
        self.last = left.pop() if left else None
        return self.last.faces if self.last else (1,) * len(sides_of(dice)), "seed"


class QuietTable(LiveTable):
    """A table that never waits, since its policy answers at once. It notes what is under way."""

    def __init__(self, state: State, dice_source: DiceSource, policy: Policy) -> None:
        super().__init__(state, dice_source)
        self.succeeds: Succeeds = None  # of the last roll
        self.notes: list[Hashable] = []
        self.settled: list[_Claimed] = []  # blows that are rolled, but not yet made
        self.held: list[Outcome] = []  # and those that are made, but have yet to land
        self._policy = policy

    def roll(self, *roll: Any, **named: Any) -> Playing[Rolled]:
        self.succeeds = named.get("succeeds")
        return super().roll(*roll, **named)

    def blow(self, *blow: Any, **named: Any) -> Outcome:
        self.held.append(made := super().blow(*blow, **named))
        pair = made.blame.source, made.victim.id
        if rolled := [one for one in self.settled if one[:2] == pair]:
            self.settled.remove(rolled[0])
        return made

    def land(self, outcomes: Sequence[Outcome]) -> Events:
        self.held = [one for one in self.held if not any(one is each for each in outcomes)]
        return super().land(outcomes)

    def check_end(self) -> None:
        self.notes.append(CHECKED)
        super().check_end()

    def wound(self, *blow: Any, **named: Any) -> Events:
        held = self.held.copy()
        landing = super().wound(*blow, **named)
        self.held = held
        return landing

    def wait_for(self, asked: TurnAsked) -> Events:
        evolve(self.state, asked)  # as yielding it would stop the round
        yield self._policy.on_turn(self.state, asked)

    def choose(
        self,
        who: Any,
        purpose: str,
        against: Any,
        options: Any,
        default: str,
        rule: str,
        *,
        ability: str = "",
        **_: Any,
    ) -> Playing[str]:
        if len(options) > 1:
            self._policy.defaults.add(Default(id_of(who), ability or purpose, default))
        yield from ()
        return default


class Played(NamedTuple):
    """`wanted` is the roll that stopped it. `pending` is a key of unlanded blows and flights."""

    state: State
    events: list[Event]
    notes: Notes
    wanted: Wanted | None
    pending: Hashable


def play(
    declared: State,
    path: Path,
    note: Callable[[Event], Hashable],
    policy: Policy,
    unfellable: Collection[str],
    hp: Mapping[str, Any],
) -> Played:
    """Of the `unfellable`, only those in `hp` can fall. It raises HpMatters if that is unsound."""
    state = declared.copy()
    for who, left in hp.items():
        state.combatants[who].hp = left
    dice_source, events = PathDice(path), list[Event]()
    table, assignment = QuietTable(state, dice_source, policy), ASSIGNMENTS.get
    notes = table.notes
    unlanded: list[_Claimed] = []  # on the unfellable
    for event in carry_on(table, close_stage(table, "declare")):
        if type(event) is Rolled:
            if not dice_source.last:
                pending = _pending(table, unlanded, unfellable)
                return Played(state, events, tuple(notes), Wanted(event, table.succeeds), pending)
            if (amount := dice_source.last.damage) and event.against not in unfellable:
                table.settled.append((event.who, event.against, amount))
            elif amount:
                if event.against in hp and _joins_in(state, event, unlanded):
                    raise HpMatters  # a routine stops at the blow that would fell it unaided
                notes.append(Blow(event.against, amount))
                unlanded.append((event.who, event.against, amount))
        elif type(event) is Damaged:
            if not event.ability and (blow := (event.source, event.who, event.amount)) in unlanded:
                unlanded.remove(blow)
            else:
                notes.append(Blow(event.who, min(event.amount, ALL_HP), event.ability))
        elif noted := note(event):
            notes.append(noted)
        if type(event) is ConditionGained and not event.ability:  # from a ruleset or a ruling
            require_followed(state.rules, [("effects", event.effect)])
        if unfellable and type(event) in _OF_HP and _needs_hp(state, event, unfellable):
            raise HpMatters
        events.append(event)
        if assign := assignment(type(event)):
            assign(state, event)
    if unlanded:
        raise HpMatters
    return Played(state, events, tuple(notes), None, ())


def _joins_in(state: State, roll: Rolled, unlanded: list[_Claimed]) -> bool:
    """Whether a blow is one of a routine, and will land on its victim with another's."""
    is_routine = state.rules.plays_routines and state.combatants[roll.who].weapon.routine[1:]
    return bool(is_routine) and any(a != roll.who and b == roll.against for a, b, _ in unlanded)


def _pending(table: QuietTable, unlanded: list[_Claimed], unfellable: Collection[str]) -> Hashable:
    pairs, fleeing = [one[:2] for one in unlanded], tuple([who.id for who, _ in table.fleeing])
    if not table.state.rules.abilities:
        return frozenset(pairs), fleeing
    # Each blow may set off a trigger of its own.
    held = [_told_apart(one, one.victim.id not in unfellable) for one in table.held]
    return tuple(pairs), fleeing, tuple(table.settled), *held


def _told_apart(blow: Outcome, by_size: bool) -> Hashable:
    weapon, number = blow.weapon, blow.swing.blow
    carries = (
        [number in some for some in (weapon.harmless, *weapon.blows.values())] if weapon else ()
    )
    return blow.blame.source, blow.victim.id, by_size and blow.deed.damage, *carries


def _needs_hp(state: State, event: Any, unfellable: Collection[str]) -> bool:
    if isinstance(event, Declare):  # a subclass's own `check` is not bound by the claims
        return claims_of(state.rules).hp_only_fells and "check" in overridden(type(state.rules))
    if isinstance(event, ConditionGained):
        return condition_needs_hp(state, event.effect)
    if event.who not in unfellable:
        return False
    if isinstance(event, Damaged):
        had = number_in(state.combatants[event.who].hp)
        if event.amount >= ALL_HP and 0 < had < event.amount:  # slain along with another blow
            return True
        return number_in(event.hp) != max(had - event.amount, 0) or event.amount < 0
    return not isinstance(event, StatSet) or event.stat == "hp"
