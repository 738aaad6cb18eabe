"""What a bot sees: public state, from where one combatant stands, and luck of its own."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self, TypeVar

from affray.engine.bots.believing import believed
from affray.engine.commands.listing import declarations_for
from affray.engine.commands.requests import Menu, Request, is_legal, menu_for
from affray.engine.dice.sources import keyed_hash
from affray.engine.forks import Fork, Snapshot
from affray.engine.ground import crowds_near, distance
from affray.engine.kit.ruleset import Ruleset, ruleset_of
from affray.engine.state import Combatant, State
from affray.events.codec import encode
from affray.events.commands import Declaration
from affray.events.consequences import TurnAsked

T = TypeVar("T")

_GLANCE = 12  # how many of a crowd one looks at
_NEARBY = (5, 15, 40)  # feet


class BotView:
    """It shows no declaration, seed or key. `me` is the combatant to play. Change nothing.

    `state` is the fight as its side sees it. Only a `Snapshot` reads the `whole`.
    """

    def __init__(
        self, state: State, key: bytes, request: Request, whole: State | None = None
    ) -> None:
        self._state = state
        self._whole = whole or state
        self._key = key
        self._label: tuple[object, ...] = (
            state.round,
            request.actor,
            request.purpose,
            request.against,
        )
        if type(state.asked) is TurnAsked:
            self._label += (state.asked.number,)
        self._draws = 0
        self._luck = 0
        self.me = state.combatants[request.actor]

    def detached(self) -> Self:
        """One that stays as it is while the fight goes on, for a bot on another thread."""
        twin = copy(self)
        twin._state = self._state.copy()
        twin._whole = twin._state if self._whole is self._state else self._whole.copy()
        twin.me = twin._state.combatants[self.me.id]
        return twin

    @property
    def round(self) -> int:
        return self._state.round

    @property
    def rules(self) -> Ruleset:
        return ruleset_of(self._state)

    @property
    def combatants(self) -> Mapping[str, Combatant]:
        return self._state.combatants

    @property
    def has_allies(self) -> bool:
        return len(self._state.sides.get(self.me.side, ())) > 1

    @property
    def has_enemies(self) -> bool:
        state, own = self._state, self.me.side
        return len(state.sides) > (own in state.sides) or any(
            state.combatants[who].side != own for who in state.risers
        )

    @property
    def rank(self) -> int:
        """How many standing allies come before it in id order."""
        return bisect_left(self._state.sides.get(self.me.side, ()), self.me.id)

    def menu(self, weapon: str = "") -> Menu:
        """All that it may declare. This lists every enemy, so in a large fight prefer `enemies`."""
        return menu_for(self._state, self.me.id, weapon)

    def is_legal(self, declaration: Declaration) -> bool:
        return is_legal(self._state, self.me.id, declaration)

    def declarations(self) -> list[Declaration]:
        """Distinct ones that it may make now. This is much quicker than `menu`."""
        return declarations_for(self._state, self.me.id)

    def fork(self, *, seed: str | int) -> Fork:
        """The fight as its side knows it, to play on with fresh dice.

        Those who are hidden have stand-ins, and blind declarations are asked for anew.
        """
        return Fork(snapshot_of(self), seed)

    def enemies(self) -> list[Combatant]:
        """Some enemies, the nearest first: in a small fight all, and in a crowd a few.

        On a map, the first is one that it can see, if it can see any of the nearest.
        """
        state, me = self._state, self.me
        armies = [ids for side, ids in state.sides.items() if side != me.side]
        if state.risers and not armies:
            armies = [sorted(who for who in state.risers if state.combatants[who].side != me.side)]
        elif sum(map(len, armies)) > _GLANCE:
            armies = self._nearby() or armies
        # Neighbours in the ranks look at the same few, so that they gang up but do not all pile on.
        rank = self.rank
        seen = [state.combatants[who] for ids in armies for who in _glance(ids, rank)]
        seen.sort(key=lambda enemy: (distance(me.at, enemy.at), enemy.id))
        if (ground := state.map) and not ground.sees(me.at, seen[0].at):
            near = seen[:_GLANCE]
            seen[:_GLANCE] = sorted(near, key=lambda enemy: not ground.sees(me.at, enemy.at))
        return seen

    def _nearby(self) -> list[list[str]]:
        for feet in _NEARBY:
            crowds = crowds_near(self._state, self.me.at, feet, self.me.side)
            near = [
                ids
                for _, crowd in crowds
                for (side, _), ids in crowd.items()
                if side != self.me.side
            ]
            if near:
                return near
        return []

    def pick(self, options: Sequence[T]) -> T:
        """One at random, the same for the same seed. It does not touch the fight's dice."""
        if self._luck.bit_length() < 96:
            self._draws += 1
            label = encode((*self._label, self._draws))
            self._luck = int.from_bytes(keyed_hash(self._key, label))
        self._luck, index = divmod(self._luck, len(options))
        return options[index]


def state_behind(view: BotView) -> State:
    """For Affray's own bots, which ask the rules about reach and areas, and read no secret."""
    return view._state


def believing(view: BotView) -> BotView:
    """The view, with what its side supposes of those who are hidden."""
    if not view._state.start.copy:
        return view
    twin = copy(view)
    twin._state = believed(view._state, view.me)
    return twin


def snapshot_of(view: BotView) -> Snapshot:
    return Snapshot(view._whole, view._state, view.me.side)


def _glance(ids: list[str], rank: int) -> list[str]:
    if len(ids) <= _GLANCE:
        return ids
    first = rank // 3 * 3
    return [ids[(first + offset) % len(ids)] for offset in range(_GLANCE)]
