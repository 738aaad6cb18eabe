"""Every move but a walk, with or without a map: pushes, runs, pursuit and flight (M7, M8)."""

from affray.engine.ground.paths import Path, path_out
from affray.engine.ground.reach import Goal, can_strike, nearest_enemy
from affray.engine.ground.room import is_blocked, is_free
from affray.engine.ground.squares import DIRECTIONS, SQUARE, beside, pace, straight_back, toward
from affray.engine.ground.walking import UNPACED, Mover, Seeker, moved
from affray.engine.kit.options import Events
from affray.engine.round.effects import stop_standing
from affray.engine.state import Combatant, State
from affray.events.consequences import Gait, Lapsed, Moved
from affray.events.ground import WAY_OUT


def can_step(state: State, who: Combatant, direction: str) -> bool:
    """Whether it could be moved one square that way."""
    to = beside(who.at, direction)
    return is_free(state, to, who.side) and (not state.map or state.map.can_step(who.at, to))


def stride(
    state: State, who: Combatant, direction: str, most: int, gait: Gait, rule: str, other: str = ""
) -> Moved:
    """Up to `most` steps in one direction, stopping short of what is in the way."""
    at, steps = who.at, 0
    if state.map:
        line: Path = []
        while direction and len(line) < most and state.map.can_step(at, beside(at, direction)):
            line.append(at := beside(at, direction))
        mover = Mover(state, who, most, line, leaves=gait == "run", paced=gait not in UNPACED)
        return moved(state, who, mover.go(), gait, rule, other)
    while direction and steps < most:
        to = beside(at, direction)
        if to in state.squares and is_blocked(state, to, who.side):
            break
        at, steps = to, steps + 1
    return Moved(who.id, gait, who.at, at, steps, rule, other)


def close_in(state: State, who: Combatant, target: Combatant, rule: str) -> Moved:
    """Until it can strike one who can reach it, whatever its speed and whoever is next to it."""
    if state.map:
        goal = Goal(target, who.weapon.reach)
        path = Seeker(state, who, 2 * state.longest_reach // SQUARE, goal).go()
        return moved(state, who, path, "close", rule, target.id)
    at, steps = who.at, 0
    while not can_strike(who, at, target) and steps < state.longest_reach:
        step = beside(at, toward(at, target.at))
        if is_blocked(state, step, who.side):
            break
        at, steps = step, steps + 1
    return Moved(who.id, "close", who.at, at, steps, rule, target.id)


def way_to_run(state: State, who: Combatant) -> str:
    """For one who names no direction: toward a way out, or else straight back."""
    if state.map and (path := path_out(state, who)):
        return toward(who.at, path[0])
    return straight_back(who, nearest_enemy(state, who))


def run(state: State, who: Combatant, direction: str, rule: str, *, chosen: bool) -> Moved:
    """Out of melee, at its speed. Unless it has `chosen` its direction, it seeks a way out."""
    if state.map and not chosen and (path := path_out(state, who)) is not None:
        return moved(
            state, who, Mover(state, who, pace(who), path, leaves=True).go(), "run", rule, ""
        )
    return stride(state, who, direction, pace(who), "run", rule)


def follow(
    state: State, who: Combatant, runner: Combatant, direction: str, steps: int, rule: str
) -> Moved:
    """After one who ran so many `steps` in that `direction`."""
    if state.map:
        path = Seeker(state, who, pace(who), Goal(runner, who.weapon.reach)).go()
        return moved(state, who, path, "follow", rule, runner.id)
    return stride(state, who, direction, steps, "follow", rule, runner.id)


def flee(state: State, who: Combatant, rule: str) -> Events:
    """Out of the fight at once or, on a map, the way it declared or to the nearest way out."""
    declared = state.declaration(who.id)
    is_steered = state.rules.common_revision > 1 and declared.action == "retreat"
    direction = declared.option("direction")  # of any ruleset that has that option
    if not state.map:
        yield from stop_standing(who, "fled", rule)
    elif is_steered and direction in DIRECTIONS and pace(who):
        yield stride(state, who, direction, pace(who), "run", "M7")
        yield from leave(state, who)
    elif (path := path_out(state, who)) is None:
        yield Lapsed(who.id, "retreat", "no_way_out", "M7")
    elif path and not pace(who):
        yield Lapsed(who.id, "retreat", "immobile", "M7")
    else:
        runner = Mover(state, who, pace(who), path, leaves=True)
        if taken := runner.go():
            yield moved(state, who, taken, "flee", "M7", "")
        yield from runner.lapses()
        yield from leave(state, who)


def leave(state: State, who: Combatant) -> Events:
    """A runner who is on a way out has fled."""
    if state.map and state.map.mark(who.at) == WAY_OUT:
        yield from stop_standing(who, "fled", "M7")
