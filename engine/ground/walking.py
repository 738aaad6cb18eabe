"""Walks, with or without a map (C5, M2, M3)."""

from collections.abc import Callable, Sequence

from affray.engine.ground.paths import Path, free_path, is_jammed, queue_path
from affray.engine.ground.reach import Goal, beside_enemy
from affray.engine.ground.room import is_blocked, is_full
from affray.engine.ground.squares import beside, pace, toward
from affray.engine.round.asking import Playing
from affray.engine.round.conditions import is_immobile
from affray.engine.state import Combatant, State
from affray.events.consequences import Gait, Hindrance, Lapsed, Moved, Square
from affray.events.ground import WAY_OUT

Halted = Callable[[Square], bool]


def walk(state: State, who: Combatant, goal: Goal, halted: Halted | None = None) -> Playing[int]:
    """A whole walk as one move, which ends early on a square where it is `halted`. Gives steps."""
    if state.map:
        walker = _walker(state, who, goal, halted)
        if path := walker.go():
            yield moved(state, who, path, "walk", "C5", goal.id)
        yield from walker.lapses(goal.id)
        return len(path)
    at, steps = who.at, 0
    while (step := _next_step(state, who, at, goal)) and steps < pace(who):
        if halted and halted(at):
            break
        at, steps = step, steps + 1
    if steps:
        yield Moved(who.id, "walk", who.at, at, steps, "C5", goal.id)
    return steps


def walk_together(state: State, walks: Sequence[tuple[Combatant, Goal]]) -> Playing[dict[str, int]]:
    """Each takes a step in turn, until none can. Gives how many each has taken."""
    if state.map:
        return (yield from _walk_together_on_map(state, walks))
    taken: dict[str, int] = {}
    moving = True
    while moving:
        moving = False
        for who, goal in walks:
            step = _next_step(state, who, who.at, goal)
            if step and taken.get(who.id, 0) < pace(who):
                taken[who.id] = taken.get(who.id, 0) + 1
                moving = True
                yield Moved(who.id, "walk", who.at, step, 1, "C5", goal.id)
    return taken


def _next_step(state: State, who: Combatant, at: Square, goal: Goal) -> Square | None:
    """With no map. Its speed is the caller's to count."""
    if goal.is_reached(state, at) or not state.rules.walking or is_immobile(state, who):
        return None
    if state.rules.melee_holds and beside_enemy(state, who.side, at):
        return None
    step = beside(at, toward(at, goal.at))
    return None if is_blocked(state, step, who.side) else step  # as by one who is helpless


def _walk_together_on_map(
    state: State, walks: Sequence[tuple[Combatant, Goal]]
) -> Playing[dict[str, int]]:
    walkers = [(who, goal.id, _walker(state, who, goal)) for who, goal in walks]
    taken: dict[str, int] = {}
    moving = True
    while moving:
        moving = False
        for who, other, walker in walkers:
            if path := walker.hop():
                taken[who.id] = taken.get(who.id, 0) + len(path)
                moving = True
                yield moved(state, who, path, "walk", "C5", other)
    for _, other, walker in walkers:
        yield from walker.lapses(other)
    return taken


def _walker(state: State, who: Combatant, goal: Goal, halted: Halted | None = None) -> "Seeker":
    def stops(at: Square) -> bool:
        is_held = state.rules.melee_holds and beside_enemy(state, who.side, at)
        return is_held or bool(halted and halted(at))

    is_able = state.rules.walking and not is_immobile(state, who)
    return Seeker(state, who, pace(who) if is_able else 0, goal, stops)


def moved(state: State, who: Combatant, path: Path, gait: Gait, rule: str, other: str) -> Moved:
    """Along a path on a map."""
    assert state.map
    steps, cost = len(path), 0 if gait in UNPACED else sum(map(state.map.cost, path))
    return Moved(
        who.id, gait, who.at, path[-1] if path else who.at, steps, rule, other,
        tuple(path) if steps > 1 else (), cost if cost > steps else 0,
    )  # fmt: skip


UNPACED = ("set_back", "force", "disengage", "push")  # moves that rough ground does not slow


class Mover:
    """One who follows a path on a map, from free square to free square, for so many `steps`.

    It goes no further from a square on which it `stops`. One who `leaves` needs no room on a way
    out, and one who is not `paced` pays nothing more for rough ground.
    """

    def __init__(
        self,
        state: State,
        who: Combatant,
        steps: int,
        path: Path,
        stops: Halted | None = None,
        *,
        leaves: bool = False,
        paced: bool = True,
    ) -> None:
        self._state, self._who, self._stops = state, who, stops
        self._leaves, self._paced = leaves, paced
        self._path, self._passed = path, 0
        self._steps, self._spent = steps, 0
        self._at = who.at
        self._why: Hindrance | None = None

    def go(self) -> Path:
        """As far as it can."""
        path = []
        while hop := self.hop():
            path += hop
        return path

    def hop(self) -> Path:
        """To the next free square of its path, or nowhere."""
        state, spent = self._state, self._spent
        hop: Path = []
        map = state.map
        assert map
        for index in range(self._passed, len(self._path)):
            square = self._path[index]
            spent += map.cost(square) if self._paced else 1
            # A first step is always allowed, or the slowest could never cross rough ground.
            if spent > self._steps and (self._spent or hop or not self._steps):
                break
            is_taken = square in state.squares
            if is_taken and is_blocked(state, square, self._who.side):
                self._why = "blocked"
                return []
            hop.append(square)
            is_leaving = self._leaves and map.mark(square) == WAY_OUT
            if is_leaving or not (is_taken and is_full(state, square)):
                self._at, self._spent, self._why = square, spent, None
                self._passed = len(self._path) if is_leaving else index + 1
                return hop
            if self._stops and self._stops(square):
                break
        if hop:
            self._why = "queued"
        return []

    def lapses(self, target: str = "") -> list[Lapsed]:
        """Why it got no further, where the map is the reason."""
        rule = "M2" if self._why == "queued" else "M3"
        return [Lapsed(self._who.id, "walk", self._why, rule, target)] if self._why else []


class Seeker(Mover):
    """A mover that finds its own path to a goal."""

    def __init__(
        self, state: State, who: Combatant, steps: int, goal: Goal, stops: Halted | None = None
    ) -> None:
        super().__init__(state, who, steps, [], stops)
        self._goal = goal
        self._sought: Square | None = None  # where the goal was when the path was found
        self._is_free = self._is_barred = False  # whether that path had room, or had enemies

    def hop(self) -> Path:
        state, at = self._state, self._at
        if self._spent >= self._steps:
            return []
        if self._goal.is_reached(state, at) or (self._stops and self._stops(at)):
            self._why = None
            return []
        if self._is_stale():
            self._plan()
        hop = super().hop()
        if self._why == "blocked" and self._is_free:  # an enemy has stepped in its way
            self._plan()
            hop = super().hop()
        return hop

    def lapses(self, target: str = "") -> list[Lapsed]:
        if self._goal.is_reached(self._state, self._at):
            return []
        if self._is_barred and not self._why:
            self._why = "blocked"
        return super().lapses(target)

    def _is_stale(self) -> bool:
        state, there = self._state, self._goal.at
        assert state.map
        if not self._sought:
            return True
        is_used_up = self._passed == len(self._path)
        if there != self._sought:
            return is_used_up or state.map.sees(self._at, there)
        return self._is_free and is_jammed(state, self._who.side, self._path[-1])

    def _plan(self) -> None:
        state, side, at, goal = self._state, self._who.side, self._at, self._goal
        free = free_path(state, side, at, goal)
        path = free or queue_path(state, side, at, goal) or []
        self._path, self._passed, self._sought = path, 0, goal.at
        self._is_free, self._why = bool(free), None if path else "no_path"
        self._is_barred = not free and any(
            is_blocked(state, one, side) for one in state.squares.keys() & path
        )
