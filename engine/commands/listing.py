"""A combatant's distinct legal declarations, listed quickly enough for an agent's every step."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from affray.engine.abilities.aiming import fits, range_of
from affray.engine.abilities.changes import usable
from affray.engine.commands.declarations import able, check_clashes
from affray.engine.commands.requests import is_legal
from affray.engine.ground import (
    DIRECTIONS,
    distance,
    doors_near,
    in_melee,
    pace,
    reaches,
    stride,
    toward,
)
from affray.engine.kit.options import Option
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import action_of
from affray.engine.state import HOLD, Combatant, State
from affray.events.commands import Declaration
from affray.events.errors import Refused
from affray.events.sheets import Weapon

_Offers = tuple[tuple[str, Any], ...]  # options, each with a value
_RETREAT, _RECOVER = Declaration("retreat"), Declaration("recover")


def declarations_for(state: State, who: str) -> list[Declaration]:
    """Each action on each target: plain, and then with each value of one of the ruleset's options.

    A move is a full one in each direction, or goes up to an enemy. An area is aimed at combatants,
    and several targets are the weakest in reach.
    """
    actor, rules = able(state, who), ruleset_of(state)
    offered = rules.offers(actor)
    offers: dict[str, _Offers] = {}  # by action
    found = []
    for plain, weapon in _plain(state, actor):
        if not is_legal(state, who, plain):
            continue
        found.append(plain)
        if (action := action_of(plain)) not in offers:
            offers[action] = tuple(
                (name, value)
                for name, values in offered.items()
                if _goes_with(option := rules.declares[name], action)
                for value in values
                if value and value != option.default
            )
        # The common checks have passed, so only the ruleset can object to an option.
        for declaration in _with_options(plain, offers[action]):
            try:
                if not rules.checks_own_options:
                    check_clashes(rules, declaration)
                rules.check(state, actor, weapon, declaration)
            except Refused:
                continue
            found.append(declaration)
    return found


def _goes_with(option: Option, action: str) -> bool:
    return action in (option.actions or (action,)) and action not in option.clashes


@lru_cache(maxsize=4096)
def _with_options(plain: Declaration, offers: _Offers) -> list[Declaration]:
    return [plain.having(**{name: value}) for name, value in offers]


def _plain(state: State, actor: Combatant) -> Iterator[tuple[Declaration, Weapon]]:
    """The declarations that have no option, each with its weapon. Some may not be legal."""
    everyone = [state.combatants[name] for name in state.ids]
    enemies = [who for who in everyone if who.side != actor.side and who.in_fight]
    held = {actor.weapon.name: actor.weapon}
    for slot, weapon in enumerate(actor.weapons):
        if slot not in actor.dropped:
            held.setdefault(weapon.name, weapon)
    for weapon in held.values():
        name = "" if weapon is actor.weapon else weapon.name
        for enemy in enemies:
            yield Declaration("", (enemy.id,), name), weapon
        if enemies[1:] and (most := state.rules.most_targets(weapon)) > 1:
            near = [who for who in enemies if reaches(weapon, actor.at, who.at, state.map)]
            weakest = tuple(who.id for who in sorted(near, key=lambda who: who.hp))
            for count in range(2, min(most, len(near)) + 1):
                yield Declaration("", weakest[:count], name), weapon
    for other in _other_actions(state, actor, everyone, enemies):
        yield other, actor.weapon


def _other_actions(
    state: State, actor: Combatant, everyone: list[Combatant], enemies: list[Combatant]
) -> Iterator[Declaration]:
    yield HOLD
    yield _RETREAT
    if actor.dropped:
        yield _RECOVER
    for name, ability in usable(state, actor) if state.rules.abilities else ():
        if not range_of(ability):
            yield Declaration(ability=name)
        else:
            marks = [who for who in everyone if fits(ability, actor, who)]
            yield from (Declaration(targets=(who.id,), ability=name) for who in marks)
            foes = tuple(who.id for who in marks if who.side != actor.side)
            if len(several := (foes or tuple(who.id for who in marks))[: ability.targets]) > 1:
                yield Declaration(targets=several, ability=name)
    if state.rules.walking and not (state.rules.melee_holds and in_melee(state, actor)):
        squares = [stride(state, actor, way, pace(actor), "walk", "").to for way in DIRECTIONS]
        for enemy in enemies:
            if distance(actor.at, enemy.at) > actor.weapon.reach > 0:
                dx, dy = DIRECTIONS[toward(enemy.at, actor.at)]
                squares.append((enemy.at[0] + dx, enemy.at[1] + dy))
        yield from (Declaration("move", to=to) for to in dict.fromkeys(squares) if to != actor.at)
    for action, doors in doors_near(state, actor.at).items() if state.map else ():
        if action not in state.rules.actions:
            yield from (Declaration(action, to=door) for door in doors)
    for action in state.rules.actions:
        if is_legal(state, actor.id, alone := Declaration(action)):
            yield alone
        else:
            yield from (Declaration(action, (who.id,)) for who in everyone if who.in_fight)
