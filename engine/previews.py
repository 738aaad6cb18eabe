"""The checks and previews of all that a combatant may declare, for a player who seals.

To ask about one declaration would show it to the host. So the host answers for all of them at once,
and the client looks its own up.
"""

from collections.abc import Iterator
from itertools import groupby, permutations
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.commands.declarations import check_declaration
from affray.engine.commands.requests import Menu, Usable, first_request, menu_for
from affray.engine.fight import CoreFight
from affray.engine.ground import SQUARE, distance, pace
from affray.engine.preview import FARTHEST, Preview, Previewer
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Square
from affray.events.errors import Refused

MOST_SQUARES = 900  # a map of up to so many is listed whole
NEAR = 10  # squares that are listed each way on other ground, or as far as it walks
AROUND_TARGETS = 3  # squares, for an area
MOST_PAIRED = 24  # the nearest targets that are tried two at a time
MOST_CHECKS = 20_000
WORK = 16_000  # the declarations that are played out, times the size of the fight

Run = tuple[int, int, int]
_Extra = dict[str, Any]


class Drawing(Struct, frozen=True):
    """A `Preview`, whose `reach` and `area` are each the index of a shape."""

    path: list[Square]
    arrives: bool
    advice: str
    reach: int
    area: int
    caught: list[str]


class Answer(Struct, frozen=True, omit_defaults=True):
    """Why a declaration is refused or, if it is not and the work allowed, what it would do.

    With `beyond`, its check also holds for every square that is not listed.
    """

    declaration: Declaration
    refusal: str = ""
    drawing: Drawing | None = None
    beyond: bool = False


class Previews(Struct, frozen=True):
    """To look a declaration up, take the `answers` with its action, ability, targets and square.

    Keep those with its weapon, if any has it. Then take the last whose `stay` and options it all
    has. Several targets are looked up as the first with each other one, and a teleport's square
    apart from its targets. A square that is not listed takes the answers that hold `beyond`,
    without their drawings. Anything else that is not listed is unchecked.

    Each of `shapes` is runs of squares: x, y, and how many lie in a row eastward.
    """

    answers: list[Answer]
    shapes: list[tuple[Run, ...]]


def previews(fight: CoreFight, actor: str, seen: State, *, draw: bool = True) -> Previews:
    """For a viewer who knows the fight as `seen`. Unless it is to `draw`, it only checks."""
    request = first_request(seen)
    if not request or request.kind not in ("declare", "seal"):
        raise Refused("not_asked", "no declaration is asked for now")
    in_hand = menu_for(seen, actor)
    menus = {"": in_hand} | {
        name: menu_for(seen, actor, name) for name in in_hand.weapons if name != in_hand.weapon
    }
    usable = {name: one for menu in menus.values() for name, one in menu.abilities.items()}
    lister = _Lister(fight, actor, seen, usable, WORK // (len(seen.ids) + 10) if draw else 0)
    who = seen.combatants[actor]
    # The likeliest come first, since the work may run out.
    aimed = [
        (menu, Declaration(weapon=weapon, **parts))
        for weapon, menu in menus.items()
        for parts in _aims_at_combatants(seen, who, menu)
    ]
    for menu, plain in sorted(aimed, key=lambda one: len(one[1].targets)):
        lister.add(plain, _extras(menu, plain.action))
    listed = set()
    for weapon, menu in menus.items():
        for action, ability, squares in _aims_at_squares(seen, who, menu):
            if (action, ability) not in listed:
                listed.add((action, ability))
                plain = Declaration(action, weapon=weapon, ability=ability)
                lister.add_squares(plain, squares, _extras(menu, action))
    return Previews(lister.answers, list(lister.shapes))


class _Lister:
    def __init__(
        self, fight: CoreFight, actor: str, seen: State, usable: dict[str, Usable], most_plays: int
    ) -> None:
        self._usable = usable
        self.answers: list[Answer] = []
        self.shapes: dict[tuple[Run, ...], int] = {}
        self._actor, self._seen, self._most_plays = actor, seen, most_plays
        self._previewer = Previewer(fight, actor, seen)
        self._reaches: dict[int, int] = {}  # by the identity of a list that the previewer keeps
        self._checks = 0

    def add(self, plain: Declaration, extras: list[_Extra], beyond: bool = False) -> list[_Extra]:
        """List it, and each mix of `extras` that changes its answer. Gives the extras that do."""
        if self._checks > MOST_CHECKS:
            return []
        found, mattering = [self._answer(plain)], []
        for extra in extras:
            for known in [one for one in found if one is found[0] or not one.refusal]:
                if any(known.declaration.option(name) for name in extra):
                    continue
                answer = self._answer(known.declaration.having(**extra))
                is_redrawn = answer.drawing and answer.drawing != known.drawing
                if is_redrawn or bool(answer.refusal) != bool(known.refusal):
                    found.append(answer)
                    mattering.append(extra)
        self.answers += [replace(one, beyond=True) for one in found] if beyond else found
        return [extra for extra in extras if extra in mattering]

    def add_squares(self, plain: Declaration, squares: list[Square], extras: list[_Extra]) -> None:
        """Only the extras that matter for the nearest or the farthest are tried for the rest."""
        ends = dict.fromkeys([*squares[:1], *squares[-1:]])
        usable = self._usable.get(plain.ability)
        # On open ground, only a teleport or a ruleset's own action can be refused for its square.
        is_boundless = not self._seen.map and plain.action in ("move", "use")
        is_boundless = is_boundless and not (usable and usable.teleports)
        mattering = [
            extra
            for at in ends
            for extra in self.add(plain.having(to=at), extras, is_boundless and at == squares[-1])
        ]
        for at in squares[1:-1]:
            self.add(plain.having(to=at), [extra for extra in extras if extra in mattering])

    def _answer(self, declared: Declaration) -> Answer:
        self._checks += 1
        whole = self._whole(declared)
        try:
            check_declaration(self._seen, self._actor, whole, "seat")
        except Refused as refusal:
            return Answer(declared, str(refusal))
        if self._previewer.plays >= self._most_plays or declared.targets[1:] or whole != declared:
            return Answer(declared)
        try:
            return Answer(declared, drawing=self._drawing(self._previewer.preview(declared)))
        except Refused:  # it depends on what is hidden
            return Answer(declared)

    def _whole(self, declared: Declaration) -> Declaration:
        """A teleport is listed by its square or its targets, and tried with both."""
        usable = self._usable.get(declared.ability)
        if not (usable and usable.teleports):
            return declared
        to = declared.to or self._seen.combatants[self._actor].at
        return declared.having(to=to, targets=declared.targets or usable.targets[:1])

    def _drawing(self, found: Preview) -> Drawing:
        if found.reach and id(found.reach) not in self._reaches:
            self._reaches[id(found.reach)] = self._shape(found.reach)
        reach = self._reaches[id(found.reach)] if found.reach else self._shape([])
        area = self._shape(found.area)
        return Drawing(found.path, found.arrives, found.advice, reach, area, found.caught)

    def _shape(self, squares: list[Square]) -> int:
        """Of squares that come row by row, from the west."""
        rows = groupby(enumerate(squares), lambda one: (one[1][0] - one[0], one[1][1]))
        runs = ([at for _, at in run] for _, run in rows)
        return self.shapes.setdefault(tuple((*run[0], len(run)) for run in runs), len(self.shapes))


def _extras(menu: Menu, action: str) -> list[_Extra]:
    """`stay`, and each value of each option of this action, beside any option that it follows."""
    extras: list[_Extra] = [{"stay": True}] if action in ("attack", "use") else []

    def value_of(name: str, value: object) -> object:
        return (value,) if name in menu.lists else value

    for name, values in menu.options.items():
        leader = menu.follows.get(name, "")
        if action in menu.goes_with[name]:
            extras += [{name: value_of(name, value)} for value in values]
        elif action in menu.goes_with.get(leader, ()):
            first = {leader: value_of(leader, menu.options[leader][0])}
            extras += [first | {name: value_of(name, value)} for value in values]
    return extras


def _aims_at_combatants(state: State, who: Combatant, menu: Menu) -> Iterator[dict[str, Any]]:
    """With the actions that are aimed at nothing."""

    def picks(ids: tuple[str, ...], most: int) -> list[tuple[str, ...]]:
        near = sorted(ids, key=lambda one: distance(who.at, state.combatants[one].at))
        return [*zip(near), *(permutations(near[:MOST_PAIRED], 2) if most > 1 else ())]

    for action in menu.actions:
        if action == "attack":
            for targets in picks(menu.targets, menu.max_targets):
                yield {"action": action, "targets": targets}
        elif action == "use":
            for name, one in menu.abilities.items():
                for targets in picks(one.targets, one.max_targets) if one.range else [()]:
                    yield {"action": action, "ability": name, "targets": targets}
        elif action in state.rules.actions:
            for targets in [(), *picks(tuple(state.ids), 1)]:
                yield {"action": action, "targets": targets}
        elif action in menu.doors:
            yield from ({"action": action, "to": at} for at in menu.doors[action])
        elif action != "move":
            yield {"action": action}


def _aims_at_squares(
    state: State, who: Combatant, menu: Menu
) -> Iterator[tuple[str, str, list[Square]]]:
    """Each action and ability that takes any square, with those to list, the nearest first."""
    rows = state.map.rows if state.map else ()
    if rows and len(rows) * len(rows[0]) <= MOST_SQUARES:
        near = {(x, y) for x in range(len(rows[0])) for y in range(len(rows))}
    else:
        near = _block(who.at, min(max(NEAR, pace(who)), FARTHEST))

    def in_order(squares: set[Square]) -> list[Square]:
        return sorted(squares, key=lambda at: (distance(who.at, at), at))

    for action in menu.actions:
        if action == "move" or action in state.rules.actions:
            yield action, "", in_order(near)
    for name, one in menu.abilities.items():
        if (one.teleports or (one.area and one.range)) and "use" in menu.actions:
            spots = in_order({state.combatants[target].at for target in one.targets})
            within = one.range + SQUARE * (pace(who) + AROUND_TARGETS)
            spots = [at for at in spots if distance(who.at, at) <= within][:MOST_PAIRED]
            yield "use", name, in_order(near.union(*(_block(at, AROUND_TARGETS) for at in spots)))


def _block(middle: Square, radius: int) -> set[Square]:
    offsets = range(-radius, radius + 1)
    return {(middle[0] + dx, middle[1] + dy) for dx in offsets for dy in offsets}
