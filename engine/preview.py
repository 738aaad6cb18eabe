"""What a declaration would do on the ground if everyone else held, for a client to draw.

The rules themselves play the round on a copy of the fight, with made-up dice: once with the best
luck and once with the worst. A preview promises only what happens both times. On an own turn, the
round is taken up where it waits.
"""

from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.abilities.aiming import in_area, range_of
from affray.engine.abilities.areas import affects
from affray.engine.abilities.upkeep import squares_entered
from affray.engine.commands.decide import decide
from affray.engine.commands.declarations import weapon_for
from affray.engine.commands.requests import default_for, first_request
from affray.engine.dice.notation import AnyDice, sides_of
from affray.engine.dice.sources import DiceSource, Throw
from affray.engine.fight import CoreFight
from affray.engine.fold import evolve, set_zones
from affray.engine.ground import SQUARE, Goal
from affray.engine.hiding.sight import declaration_seen
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import action_of, goal_of
from affray.engine.round.conditions import can_declare
from affray.engine.state import Combatant, State, overwrite
from affray.events.abilities import Area
from affray.events.commands import Declaration, Declare, Event
from affray.events.consequences import DeclarationsAsked, Moved, Rolled, Square, StatusChanged
from affray.events.errors import Refused

FARTHEST = 30  # squares of a reach or an area that are listed, each way


class Preview(Struct, frozen=True):
    """`path` runs from where it stands, and leaves out any move that depends on the dice.

    `arrives` says whether that takes it far enough to act or, for a retreat, out of the fight. If
    the ruleset stops it short, `advice` is its line on that.

    From the path's end it could strike or aim at the squares in `reach`. An ability's `area` would
    hold those who are `caught`. Neither lists a square more than 150 ft from its middle.
    """

    path: list[Square]
    arrives: bool
    advice: str
    reach: list[Square]
    area: list[Square]
    caught: list[str]


def preview(fight: CoreFight, actor: str, declared: Declaration, seen: State) -> Preview:
    """Preview a declaration that has been checked, for a viewer who knows the fight as `seen`."""
    return Previewer(fight, actor, seen).preview(declared)


class Previewer:
    """Previews one combatant's declarations, and does only once the work that they share."""

    def __init__(self, fight: CoreFight, actor: str, seen: State) -> None:
        self._fight, self._actor, self._seen = fight, actor, seen
        self._plays: dict[Declaration, tuple[list[Event], list[Event]]] = {}
        self._reaches: dict[tuple[Square, int], list[Square]] = {}

    @property
    def plays(self) -> int:
        """How many declarations it has played out, which is most of its cost."""
        return len(self._plays)

    def preview(self, declared: Declaration) -> Preview:
        actor, seen = self._actor, self._seen
        best, worst = self._played(declared)
        both = zip(_squares(seen, actor, best), _squares(seen, actor, worst), strict=False)
        path = [at for at, _ in takewhile(lambda pair: pair[0] == pair[1], both)]

        state = seen.copy()
        evolve(state, Moved(actor, "place", path[0], path[-1], 0, ""))
        who = state.combatants[actor]
        who.weapon = weapon_for(who, declared.weapon)
        goal = goal_of(state, who, declared.having(stay=False))
        if action_of(declared) == "retreat":
            arrives = _flees(actor, best) and _flees(actor, worst)
        else:
            arrives = (
                not goal or goal.is_reached(state, who.at) or _rolls_against(actor, goal, worst)
            )
        rules = ruleset_of(state)
        is_held_off = goal and not arrives and rules.holds_off(state, who, who.at)
        advice = rules.help.get("held_off", "") if is_held_off else ""

        ability = rules.abilities.get(declared.ability)
        feet = who.weapon.range or who.weapon.reach if action_of(declared) == "attack" else 0
        feet = range_of(ability) if ability else feet
        area, caught = [], []
        if ability and ability.area and goal and (arrives or not feet):
            aim = goal.at if feet else who.at
            area, caught = _area(state, ability.area, who, aim), in_area(state, ability, who, aim)
        reach = self._reach(who.at, feet) if feet else []
        return Preview(path, arrives, advice, reach, area, [one.id for one in caught])

    def _played(self, declared: Declaration) -> tuple[list[Event], list[Event]]:
        """Its events with the best luck, and the worst. All squares in range share one play."""
        who, key = self._seen.combatants[self._actor], declared
        goal = goal_of(self._seen, who, declared.having(stay=False))
        ability = self._seen.rules.abilities.get(declared.ability)
        is_aimed = ability and declared.to and not ability.teleports
        if is_aimed and goal and goal.is_reached(self._seen, who.at):
            key = declared.having(to=who.at)
        if key not in self._plays:
            play = partial(_rehearse, self._fight, Declare(who.id, declared, by="gm"), self._seen)
            self._plays[key] = play(lucky=True), play(lucky=False)
        return self._plays[key]

    def _reach(self, start: Square, feet: int) -> list[Square]:
        if (start, feet) not in self._reaches:
            near = _around(self._seen, start, feet)
            reached = [at for at in near if Goal(at, feet).is_reached(self._seen, start)]
            self._reaches[start, feet] = reached
        return self._reaches[start, feet]


class _LoadedDice(DiceSource):
    """The highest faces for the actor's side and the lowest for all others, or the other way round.

    A roll that is made again gets ordinary faces, so that a rule such as "reroll ties" ends. An
    unprovoked blow, as at one who leaves, is always low, or the weak would be shown no path.
    """

    def __init__(self, actor: str, lucky: bool) -> None:
        super().__init__(b"preview")
        self._actor, self._lucky = actor, lucky
        self._thrown: set[tuple[str, str, str]] = set()

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        if (who, purpose, against) in self._thrown:
            return super().throw(state, who, purpose, against, dice, die)
        self._thrown.add((who, purpose, against))
        is_opposed = any((one, other) == (against, who) for one, _, other in self._thrown)
        is_unprovoked = against == self._actor != who and not is_opposed
        is_ally = who in state.sides.get(state.combatants[self._actor].side, ())
        is_high = is_ally == self._lucky and not is_unprovoked
        faces: tuple[int, ...] = ()
        while len(faces) != len(sides := sides_of(dice, faces)):  # a die may explode
            faces = sides if is_high else (1,) * len(sides)
        return faces, "seed"


def _rehearse(fight: CoreFight, declare: Declare, seen: State, *, lucky: bool) -> list[Event]:
    """Play the rest of the round on a copy. Every other request gets its default."""
    table = copy(fight)._table
    state, table.linker = table.state, None
    events: list[Event] = []
    if state.phase == "declare":  # what the others have declared or sealed is their secret
        actors = tuple(who for who in state.ids if can_declare(state, state.combatants[who]))
        evolve(state, DeclarationsAsked(state.request, "declare", actors))
    happening = decide(table, declare)
    # Any part of the round that is past has now been played again, so the real figures can go.
    table.dice_source = _LoadedDice(declare.actor, lucky)
    state.start = replace(state.start, dice=("seed",), sealed=False)
    _hide(state, seen)
    try:
        while True:
            for event in happening:
                evolve(state, event)
                if state.ended or state.round != seen.round:
                    return events
                events.append(event)
            request = first_request(state)
            assert request
            default = default_for(state, request)
            assert default
            happening = decide(table, default)
    except Exception as error:
        if not seen.start.copy:
            raise
        # A plug-in may count on a figure or an item that a stand-in lacks.
        raise Refused("hidden", "what this would do depends on what is hidden from you") from error


def _hide(state: State, seen: State) -> None:
    """Swap what is hidden for stand-ins. It is done in place, as waiting rules hold these."""
    declares = state.this_round.declares
    if seen.start.copy:  # or a path that stops short would show where a trap lies
        set_zones(state, {number: zone for number, zone in state.zones.items() if number > 0})
    for who in seen.combatants.values():
        if who.hidden:
            overwrite(state.combatants[who.id], who)
        if who.hidden and who.id in declares:
            declares[who.id] = replace(
                declares[who.id],
                declaration=declaration_seen(state.declaration(who.id), state.rules),
            )


def _squares(state: State, actor: str, events: list[Event]) -> Iterator[Square]:
    """Where it starts, and each square that it enters."""
    yield state.combatants[actor].at
    for move in events:
        if isinstance(move, Moved) and move.who == actor:
            yield from squares_entered(state, move)


def _flees(actor: str, events: list[Event]) -> bool:
    changes = (event for event in events if isinstance(event, StatusChanged))
    return any(change.who == actor and change.status == "fled" for change in changes)


def _rolls_against(actor: str, goal: Goal, events: list[Event]) -> bool:
    """A ruleset may allow an attack from beyond its reach, as `steps` does with the goal Close."""
    rolls = (event for event in events if isinstance(event, Rolled) and event.against)
    return any((roll.who, roll.against) == (actor, goal.id) for roll in rolls)


def _area(state: State, area: Area, user: Combatant, aim: Square) -> list[Square]:
    near = _around(state, user.at if area.length else aim, area.extent)
    return [at for at in near if affects(state, area, user.at, aim, at)]


def _around(state: State, middle: Square, feet: int) -> list[Square]:
    most = min(feet // SQUARE, FARTHEST)
    offsets = range(-most, most + 1)
    squares = [(middle[0] + dx, middle[1] + dy) for dy in offsets for dx in offsets]
    return list(filter(state.map.is_open, squares)) if state.map else squares
