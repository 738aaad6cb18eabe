"""The actions that every ruleset has (C6), and what can keep one from being carried out."""

from affray.engine.abilities.aiming import aim_of
from affray.engine.abilities.changes import forbids_attack
from affray.engine.ground import SQUARE, Goal, can_strike, pace
from affray.engine.round.conditions import is_immobile, raging
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Hindrance, Lapsed

ACTIONS = {
    "attack": "Strike a target, after walking up to it if need be.",
    "hold": "Do nothing this round.",
    "move": "Walk to a square.",
    "retreat": "Try to leave the fight. One who has fled does not come back.",
    "recover": "Pick up a dropped weapon, in place of an attack.",
    "other": "Anything else: say what, and the GM rules on it.",
    "use": "Use an ability or an item, after walking into range if need be.",
}
MAP_ACTIONS = {
    "open": "Open a door, after walking up to it if need be.",
    "shut": "Shut a door that nobody stands in, after walking up to it if need be.",
}
_RULES = {"no_line": "M4", "forbidden": "A10", "allies": "A11"}


def actions_in(state: State) -> dict[str, str]:
    """Each action of this fight, with its line of help."""
    rules = state.rules
    move = {"move": f"{ACTIONS['move']} Not from melee."} if rules.melee_holds else {}
    return {**ACTIONS, **move, **(MAP_ACTIONS if state.map else {}), **rules.actions}


def works_door(state: State, declaration: Declaration) -> bool:
    """A ruleset's own action of the same name comes first."""
    action = declaration.action
    return action in MAP_ACTIONS and action not in state.rules.actions


def action_of(declaration: Declaration) -> str:
    if declaration.action:
        return declaration.action
    return "use" if declaration.ability else "attack" if declaration.targets else "hold"


def attacked(declaration: Declaration) -> tuple[str, ...]:
    """Its targets, if it is an attack."""
    is_attack = not declaration.ability and declaration.action in ("", "attack")
    return declaration.targets if is_attack else ()


def goal_of(state: State, who: Combatant, declared: Declaration) -> Goal | None:
    """What it walks toward, if anything (C5)."""
    if declared.stay:
        return None
    if declared.ability:
        aim = aim_of(state, who, declared)
        return None if isinstance(aim.mark, Combatant) and aim.mark.status == "fled" else aim
    if declared.to:
        return Goal(declared.to, SQUARE if works_door(state, declared) else 0)
    if not declared.targets or not (target := state.combatants[declared.targets[0]]).in_fight:
        return None
    return Goal(target, who.weapon.range or who.weapon.reach)


def unable(who: Combatant) -> Hindrance | None:
    return "not_standing" if who.status != "standing" else "helpless" if who.helpless else None


def hindrance(state: State, who: Combatant, target: Combatant) -> Hindrance | None:
    """Why it cannot attack from where it stands."""
    if who.status != "standing" or who.helpless:
        return unable(who)
    if target.status != "standing" and not target.rises:
        return "target_gone"
    if who.conditions and forbids_attack(state, who, who.weapon):
        return "forbidden"
    if who.side == target.side and state.this_round.has_turncoats and not raging(state, who):
        return "allies"
    if who.weapon.ammo and who.weapon.ammo not in who.items:
        return "used_up"
    if not can_strike(who, who.at, target):
        return "too_far"
    return "no_line" if state.map and not state.map.sees(who.at, target.at) else None


def lapsed_attack(who: Combatant, why: Hindrance, target: str) -> Lapsed:
    return Lapsed(who.id, "attack", why, _RULES.get(why, "C6"), target)


def cannot_run(state: State, who: Combatant) -> bool:
    return is_immobile(state, who) or (state.rules.pursuit and not pace(who))


def overtakes(attacker: Combatant, runner: Combatant) -> bool:
    """Whether it strikes before the runner is gone, under the option `pursuit` (C13)."""
    return attacker.can_act and (attacker.weapon.range > 0 or attacker.speed > runner.speed)
