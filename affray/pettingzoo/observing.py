"""An agent's observation: numbers that are read from the fight as its side sees it."""

from collections.abc import Mapping
from itertools import repeat
from struct import Struct
from zlib import crc32

import numpy as np

from affray.engine.abilities.carrying import carried, uses_left
from affray.engine.ground import distance
from affray.engine.state import Combatant, State
from affray.events.codec import encode
from affray.events.consequences import ChoiceAsked, TurnAsked
from affray.events.ground import MARKS

_QUESTION_BITS = 16
_NO_QUESTION = [0] * _QUESTION_BITS
_WINDOW = [(dx, dy) for dy in range(3, -4, -1) for dx in range(-3, 4)]
_MARKS = {mark: number for number, mark in enumerate(MARKS)}
_FIGURES = (
    *("present", "ally", "hidden", "standing", "in_fight", "against"),
    *("hp", "max_hp", "speed", "x", "y", "distance", "reach", "range", "conditions"),
)


class Observer:
    """Its columns are settled by `seen`, the fight as the side sees it at the start."""

    def __init__(self, seen: State, actor: Combatant, rows: int) -> None:
        self._actor, self._side, self._rows = actor.id, actor.side, rows
        self._stats = tuple(seen.rules.stats)
        usable = carried(seen, actor, "used")
        self._counted = {name: one for name, one in usable if uses_left(actor, name, one)}
        row = [*_FIGURES, *(f"stat {name}" for name in self._stats)]
        self._row = Struct(f"{len(row)}f")
        self._columns = {name: n for n, name in enumerate(sorted(seen.rules.effects), len(row))}
        row += [f"condition {name}" for name in self._columns]
        self._width = len(row)
        self.names = [
            *("round", "declaring", "choosing", "amount"),
            *(f"question {bit}" for bit in range(_QUESTION_BITS)),
            *(f"uses {name}" for name in self._counted),
            *(f"ground {dx} {dy}" for dx, dy in (_WINDOW if seen.map else ())),
        ]
        self._head = Struct(f"{len(self.names)}f")
        self.names += [f"row {number} {name}" for number in range(rows) for name in row]

    def rows_in(self, seen: State, first: Mapping[str, int]) -> Mapping[str, int]:
        """Each one's row: those of `first`, and then those who have joined.

        If those do not all fit, the nearest who are still in the fight come first.
        """
        if len(first) == self._rows:
            return first
        joined = [who for who in seen.combatants.values() if who.id not in first]
        if len(first) + len(joined) > self._rows and (me := seen.combatants.get(self._actor)):
            joined.sort(key=lambda who: (not who.in_fight, distance(me.at, who.at)))
        order = [*first, *(who.id for who in joined)]
        return {who: row for row, who in enumerate(order[: self._rows])}

    def first_rows(self, seen: State) -> dict[str, int]:
        """Itself, its allies and then the rest, each in the roster's order."""
        present = sorted(seen.combatants.values(), key=lambda who: who.side != self._side)
        order = dict.fromkeys([self._actor, *(who.id for who in present)])
        return {who: row for row, who in enumerate(order)}

    def observe(self, seen: State, rows: Mapping[str, int], *, is_asked: bool) -> np.ndarray:
        """One who has yet to enter sees nothing."""
        array = np.zeros(len(self.names), np.float32)
        if not (me := seen.combatants.get(self._actor)):
            return array
        asked, against = seen.asked if is_asked else None, ""
        if isinstance(asked, ChoiceAsked):
            question = _bits(asked.purpose, asked.ability, asked.options)
            numbers, against = [seen.round, 0, 1, asked.amount, *question], asked.against
        elif isinstance(asked, TurnAsked):
            numbers = [seen.round, 1, 0, 0, *_bits(asked.purpose, asked.actions)]
        else:
            numbers = [seen.round, is_asked, 0, 0, *_NO_QUESTION]
        for name, ability in self._counted.items():
            numbers.append(uses_left(me, name, ability) or 0)
        if ground := seen.map:
            x, y = me.at
            numbers += [_MARKS[ground.mark((x + dx, y + dy))] for dx, dy in _WINDOW]
        memory = array.data  # `struct` writes numbers more quickly than numpy does
        self._head.pack_into(memory, 0, *numbers)
        for name, row in rows.items():
            who, at = seen.combatants[name], len(numbers) + row * self._width
            self._row.pack_into(
                memory, at * array.itemsize,
                True, who.side == self._side, who.hidden, who.stands, who.in_fight, name == against,
                who.hp, who.max_hp, who.speed, *who.at, distance(me.at, who.at),
                who.weapon.reach, who.weapon.range, len(who.conditions),
                *map(who.stats.get, self._stats, repeat(0)),
            )  # fmt: skip
            for effect in who.conditions:
                if effect in self._columns:
                    array[at + self._columns[effect]] = 1
        return array


def _bits(*question: object) -> list[int]:
    """A fingerprint, since a ruleset's questions cannot be listed before they are asked."""
    number = crc32(encode(question))
    return [number >> bit & 1 for bit in range(_QUESTION_BITS)]
