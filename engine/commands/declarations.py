"""Whether a declaration is legal (C6, C10). One check serves refusals, menus and bots.

It reads the declaration and public state alone, so a refusal never leaks a hidden declaration.
"""

from collections.abc import Callable, Collection
from functools import cache
from itertools import compress
from operator import attrgetter

from affray.engine.abilities.aiming import fits, range_of, whom_of
from affray.engine.abilities.carrying import can_pay, carried
from affray.engine.abilities.changes import forbids_attack, forbids_use
from affray.engine.abilities.checking import checked_deed
from affray.engine.ground import DOOR_ACTIONS, distance, in_melee
from affray.engine.kit.options import Rules
from affray.engine.kit.ruleset import Ruleset, ruleset_of
from affray.engine.maps import Map
from affray.engine.round.actions import ACTIONS, MAP_ACTIONS, action_of, actions_in, works_door
from affray.engine.round.conditions import is_immobile, overruling
from affray.engine.state import Combatant, State
from affray.engine.telling.words import afflicted, counted, plain
from affray.events.commands import Declaration, Deeds, Giver
from affray.events.consequences import Square, TurnAsked
from affray.events.errors import BadInput, Refused, quoted, suggest
from affray.events.ground import MARKS, WALL
from affray.events.sheets import Weapon

_GONE = {"down": "is down", "fled": "has fled"}
COMMON = (
    *("action", "targets", "weapon", "to", "item", "note", "does", "modifier"),
    *("ability", "stay", "careful"),
)
# The bundled rulesets' older options, which are fields. Any other is in `Declaration.options`.
_WITH_FIELDS = [name for name in Declaration.__struct_fields__ if name not in (*COMMON, "options")]
_fields_of = attrgetter(*_WITH_FIELDS)
_UNSET = _fields_of(Declaration())
# The common parts of a declaration, with the actions that they go with.
_NEEDS = {
    "targets": ("attack", "use"),
    "modifier": ("attack",),
    "to": ("move", "use", *MAP_ACTIONS),
    "does": ("other",),
    "ability": ("use",),
    "stay": ("attack", "use"),
    "careful": ("use",),
}


def combatant(state: State, who: str) -> Combatant:
    try:
        return state.combatants[who]
    except KeyError:
        message = f"there is no combatant {quoted(who)}{suggest(who, state.combatants)}"
        raise Refused("unknown_combatant", message) from None


def able(state: State, who: str) -> Combatant:
    """That combatant, if it may declare this round."""
    actor = state.combatants.get(who) or combatant(state, who)
    if actor.status != "standing":
        raise Refused("cannot_act", f"{actor.name} cannot act: it {_GONE[actor.status]} (C1)")
    if actor.conditions and (condition := overruling(state, actor)):
        message = f"{actor.name} is {afflicted(condition)}, and loses this round (C7)"
        raise Refused("cannot_act", message)
    return actor


def check_declaration(state: State, who: str, declaration: Declaration, by: Giver) -> None:
    actor, rules = able(state, who), ruleset_of(state)
    action = action_of(declaration)
    if action not in ACTIONS:
        require_offered("action", action, actions_in(state))
    if type(asked := state.asked) is TurnAsked and asked.actions and asked.actor == who:
        require_offered("action", action, {*asked.actions, "hold"})
    if given := given_options(declaration):
        _check_options(rules, actor, declaration, given)
    if by != "gm" and (declaration.does or declaration.modifier):
        raise Refused("gm_only", "only the GM may give `does` or a `modifier` (C11)")
    if given or any(_misfit_parts(action)(declaration)):
        _check_fit(rules, action, declaration, given)
    if action == "attack":
        _check_targets(state, actor, declaration.targets)
    elif action == "move":
        _check_move(state, actor, declaration)
    elif action == "retreat":
        require_mobile(state, actor, "retreat")
    elif action == "other":
        check_deeds(state, declaration.does)
    elif action != "use":  # a ruleset's own action may have targets
        for name in declaration.targets:
            combatant(state, name)
    if state.map:
        _check_square(state, state.map, declaration)
    weapon = weapon_for(actor, declaration.weapon) if declaration.weapon else actor.weapon
    if action == "use":
        _check_use(state, actor, weapon, declaration)
    elif action == "attack" and weapon.ammo and weapon.ammo not in actor.items:
        message = f"{actor.name} has no {plain(weapon.ammo)} left for its {weapon.name} (C2)"
        raise Refused("needs_weapon", message)
    elif action == "attack" and actor.conditions:
        _require_allowed(actor, forbids_attack(state, actor, weapon), f"attack with {weapon.name}")
    if declaration.targets[1:] and action == "attack":
        most = rules.most_targets(weapon)
        if len(declaration.targets) > most and not rules.checks_own_options:
            raise Refused("too_many_targets", f"this attack allows {counted(most, 'target')} (C10)")
    if given and not rules.checks_own_options:
        check_clashes(rules, declaration)
    rules.check(state, actor, weapon, declaration)


def _require_allowed(actor: Combatant, condition: str, doing: str) -> None:
    if condition:
        message = f"{actor.name} is {afflicted(condition)}, and cannot {doing} (A10)"
        raise Refused("forbidden", message)


def weapon_for(actor: Combatant, name: str) -> Weapon:
    """The weapon that a declaration naming `name` would be made with."""
    if not name:
        return actor.weapon
    if (slot := actor.slot_of(name)) is not None:
        return actor.weapon_in(slot)
    carried = [weapon.name for weapon in actor.weapons]
    if name in carried:
        raise Refused("needs_weapon", f"{actor.name} has dropped its {name}; `recover` picks it up")
    raise Refused("needs_weapon", f"{actor.name} has no {quoted(name)}{suggest(name, carried)}")


def require_offered(what: str, word: str, offered: Collection[str]) -> None:
    if word not in offered:
        message = f"the {what} {quoted(word)} is not on offer{suggest(word, offered)}"
        raise Refused("unknown_option", message)


def require_mobile(state: State, actor: Combatant, doing: str) -> None:
    if is_immobile(state, actor):
        raise Refused("immobile", f"{actor.name} is immobile, and cannot {doing} (C7)")


def require_melee_weapon(weapon: Weapon, doing: str) -> None:
    if weapon.range:
        raise Refused("needs_weapon", f"{weapon.name} is a missile weapon, and cannot {doing} (C2)")


def check_deeds(state: State, deeds: Deeds) -> None:
    for deed in deeds:
        combatant(state, deed.target)
        if deed.effect:
            require_offered("effect", deed.effect, state.rules.effect_names())
        try:
            checked_deed(state.rules, deed)
        except BadInput as error:
            raise Refused("conflicting_options", f"in `does`, {error} (C11)") from None


def given_options(declaration: Declaration) -> list[str]:
    """The names of the ruleset's options that a declaration sets."""
    values = _fields_of(declaration)
    given = [] if values == _UNSET else list(compress(_WITH_FIELDS, values))
    return [*given, *declaration.options] if declaration.options else given


def _check_options(
    rules: Ruleset, actor: Combatant, declaration: Declaration, given: list[str]
) -> None:
    for name in given:
        if name not in rules.declares or (name in declaration.options and name in _WITH_FIELDS):
            ending = suggest(name, (*COMMON, *rules.declares))
            raise Refused("unknown_option", f"{rules.name} has no option {quoted(name)}{ending}")
        if name in declaration.options or (
            rules.declares[name].values and not rules.checks_own_options
        ):
            _check_value(name, declaration.option(name), rules.offers(actor).get(name, ()))


def _check_value(name: str, value: object, offered: Collection[object]) -> None:
    """An option that takes a list is offered its entries, each as a list of one."""
    for part in [(one,) for one in value] if isinstance(value, tuple) else [value]:
        if part and offered and not any(part == one and type(part) is type(one) for one in offered):
            shown = [str(one[0] if isinstance(one, tuple) else one).lower() for one in offered]
            problem = f"{quoted(value)} is not on offer for `{name}`{suggest(str(value), shown)}"
            raise Refused("unknown_option", problem)


def check_clashes(rules: Rules, declaration: Declaration) -> None:
    """Refuse options that do not go together, as the ruleset describes them."""
    action = action_of(declaration)
    for name in filter(declaration.option, given_options(declaration)):
        option = rules.declares[name]
        if option.follows and not (action in option.actions or declaration.option(option.follows)):
            message = f"`{name}` goes with {' or '.join((*option.actions, option.follows))}"
            raise Refused("conflicting_options", f"{message} ({option.rule})")
        for other in option.clashes:
            if other == "targets":
                other, clashes = "several targets", len(declaration.targets) > 1
            else:
                clashes = other == action or declaration.option(other)
            if clashes:
                message = f"{plain(name)} and {plain(other)} cannot be combined ({option.rule})"
                raise Refused("conflicting_options", message)


def _check_fit(rules: Rules, action: str, declaration: Declaration, given: list[str]) -> None:
    for part in _misfits(action):
        if getattr(declaration, part) and not (
            action in rules.actions and part in ("targets", "to")
        ):
            raise _misfit(part, _NEEDS[part][0], action)
    for name in given:
        option = rules.declares[name]
        fits_not = option.actions and action not in option.actions and not option.follows
        if fits_not and declaration.option(name):
            raise _misfit(name, option.actions[0], action)


@cache
def _misfits(action: str) -> list[str]:
    return [part for part, actions in _NEEDS.items() if action not in actions]


@cache
def _misfit_parts(action: str) -> Callable[[Declaration], tuple[object, ...]]:
    return attrgetter(*_misfits(action))


def _misfit(option: str, needs: str, action: str) -> Refused:
    message = f"`{option}` goes with the action `{needs}`, and this is `{action}` (C10)"
    return Refused("conflicting_options", message)


def _check_use(state: State, actor: Combatant, weapon: Weapon, declaration: Declaration) -> None:
    """The ability's tests are not tried, so that a refusal tells nothing of a target (A2, A3)."""
    name, targets, at = declaration.ability, declaration.targets, declaration.to
    usable = dict(carried(state, actor, "used", weapon))
    if name not in usable:
        hint = suggest(name, usable) if usable else ""
        message = f"{actor.name} has no ability {quoted(name)} to use{hint}"
        raise Refused("unknown_option", message)
    ability, called = usable[name], plain(name)
    if not can_pay(actor, name, ability):
        raise Refused("used_up", f"{actor.name} has no use of {called} left (A1)")
    _require_allowed(actor, forbids_use(state, actor, name, ability), f"use {called}")
    if feet := ability.teleports:
        if not at or distance(actor.at, at) > feet or (state.map and not state.map.is_open(at)):
            raise Refused(
                "bad_target", f"{called} needs an open square `to`, within {feet} ft (A6)"
            )
        at = None
    if not range_of(ability):
        if at or targets not in ((), (actor.id,)):
            raise Refused("bad_target", f"{called} is not aimed; give no target or square (A3)")
    elif ability.area and len(targets) + bool(at) != 1:
        raise Refused("bad_target", f"aim {called} at one of `targets`, or `to` a square (A3)")
    elif not ability.area and (at or not (targets or whom_of(ability) == "allies")):
        raise Refused("bad_target", f"{called} needs `targets`, and no square (A3)")
    if len(targets) > ability.targets:
        raise Refused(
            "too_many_targets", f"{called} allows {counted(ability.targets, 'target')} (A3)"
        )
    if len(set(targets)) < len(targets) and not ability.repeats:
        raise Refused("bad_target", f"{actor.name} names a target twice (C10)")
    for target in (combatant(state, one) for one in targets if range_of(ability)):
        if not (target.in_fight if ability.area else fits(ability, actor, target)):
            why = _GONE.get(target.status, f"is not one of {actor.name}'s {whom_of(ability)}")
            why = f"is {plain(target.fate)}" if target.fate else why
            raise Refused("bad_target", f"{called} cannot be used on {target.name}: it {why} (A3)")


def _check_targets(state: State, actor: Combatant, targets: tuple[str, ...]) -> None:
    if not targets:
        raise Refused("bad_target", "an attack needs `targets` (C6)")
    for name in targets:
        target = state.combatants.get(name) or combatant(state, name)
        if target.side == actor.side:
            whom = "itself" if target is actor else f"its ally {target.name}"
            raise Refused("bad_target", f"{actor.name} cannot attack {whom} (C10)")
        if target.status != "standing" and not target.in_fight:
            raise Refused(
                "bad_target", f"{target.name} cannot be attacked: it {_GONE[target.status]} (C1)"
            )
    if len(targets) > 1 and len(set(targets)) < len(targets):
        raise Refused("bad_target", f"{actor.name} names a target twice (C10)")


def _check_move(state: State, actor: Combatant, declaration: Declaration) -> None:
    require_mobile(state, actor, "move")
    if state.rules.melee_holds and in_melee(state, actor):
        raise Refused("in_melee", f"{actor.name} is in melee, and must retreat to leave it (C6)")
    if not declaration.to:
        raise Refused("bad_target", "a move needs a square to go `to` (C6)")


def _check_square(state: State, map: Map, declaration: Declaration) -> None:
    """A move may be to a shut door, since someone may open it first."""
    action, to = declaration.action, declaration.to
    if to and (to not in map or (action == "move" and map.mark(to) == WALL)):
        raise Refused("bad_target", f"{map.fault(to)} (M1)")
    if works_door(state, declaration):
        if not to:
            raise Refused("bad_target", f"give the square of the door to {action}, as `to` (M6)")
        require_door(map, action, to, "bad_target")


def require_door(map: Map, action: str, at: Square, code: str) -> None:
    if (found := map.mark(at)) != (needed := DOOR_ACTIONS[action][0]):
        message = f"there is no {MARKS[needed]} at {map.place(at)}: its mark is {MARKS[found]}"
        raise Refused(code, f"{message} (M6)")
