"""Whether a declaration is legal (C6, C10). One check serves refusals, menus and bots.

It reads the declaration and public state alone, so a refusal never leaks a hidden declaration.
"""

from collections.abc import Collection
from functools import cache

from affray.engine.conditions import is_immobile, skipping
from affray.engine.ground import in_melee
from affray.engine.ruleset import Ruleset
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration, Deeds, Giver
from affray.events.errors import Refused, quoted, suggest
from affray.events.sheets import Weapon

ACTIONS = ("attack", "hold", "move", "retreat", "recover", "other")
_GONE = {"down": "is down", "fled": "has fled"}
_COMMON = ("action", "targets", "weapon", "to", "item", "note", "does", "modifier")


def action_of(declaration: Declaration) -> str:
    return declaration.action or ("attack" if declaration.targets else "hold")


def combatant(state: State, who: str) -> Combatant:
    try:
        return state.combatants[who]
    except KeyError:
        message = f"there is no combatant {quoted(who)}{suggest(who, state.combatants)}"
        raise Refused("unknown_combatant", message) from None


def able(state: State, who: str) -> Combatant:
    """That combatant, if it may declare this round."""
    actor = combatant(state, who)
    if actor.status != "standing":
        raise Refused("cannot_act", f"{who} cannot act: it {_GONE[actor.status]} (C1)")
    if actor.conditions and (condition := skipping(state, actor)):
        raise Refused("cannot_act", f"{who} loses this round to {condition} (C7)")
    return actor


def check_declaration(state: State, who: str, declaration: Declaration, by: Giver) -> None:
    actor = able(state, who)
    action = action_of(declaration)
    require_offered("action", action, ACTIONS)
    for option in _foreign_options(type(state.rules)):
        if getattr(declaration, option):
            raise Refused("unknown_option", f"{state.rules.name} has no option `{option}`")
    if by != "gm" and (declaration.does or declaration.modifier):
        raise Refused("gm_only", "only the GM may give `does` or a `modifier` (C11)")
    _check_fit(state, action, declaration)
    if action == "attack":
        _check_targets(state, actor, declaration.targets)
    elif action == "move":
        _check_move(state, actor, declaration)
    elif action == "retreat":
        require_mobile(state, actor, "retreat")
    elif action == "other":
        check_deeds(state, declaration.does)
    state.rules.check(state, actor, weapon_for(actor, declaration.weapon), declaration)


def weapon_for(actor: Combatant, name: str) -> Weapon:
    """The weapon that a declaration naming `name` would be made with."""
    if not name:
        return actor.weapon
    if (slot := actor.slot_of(name)) is not None:
        return actor.weapon_in(slot)
    carried = [weapon.name for weapon in actor.weapons]
    if name in carried:
        raise Refused("needs_weapon", f"{actor.id} has dropped its {name}; `recover` picks it up")
    raise Refused("needs_weapon", f"{actor.id} has no {quoted(name)}{suggest(name, carried)}")


def require_offered(what: str, word: str, offered: Collection[str]) -> None:
    if word not in offered:
        message = f"the {what} {quoted(word)} is not on offer{suggest(word, offered)}"
        raise Refused("unknown_option", message)


def require_mobile(state: State, actor: Combatant, doing: str) -> None:
    if is_immobile(state, actor):
        raise Refused("immobile", f"{actor.id} is immobile, and cannot {doing} (C7)")


def require_melee_weapon(weapon: Weapon, doing: str) -> None:
    if weapon.range:
        raise Refused("needs_weapon", f"{weapon.name} is a missile weapon, and cannot {doing} (C2)")


def check_deeds(state: State, deeds: Deeds) -> None:
    for deed in deeds:
        combatant(state, deed.target)
        if [deed.damage, deed.heal, deed.effect].count(None) != 2:
            message = "each entry of `does` has exactly one of `damage`, `heal` and `effect` (C11)"
            raise Refused("conflicting_options", message)
        if deed.effect:
            require_offered("effect", deed.effect, state.rules.effect_names())


@cache
def _foreign_options(ruleset: type[Ruleset]) -> list[str]:
    own = (*_COMMON, *ruleset.options)
    return [option for option in Declaration.__struct_fields__ if option not in own]


def _check_fit(state: State, action: str, declaration: Declaration) -> None:
    if action != "attack":
        for option in ("targets", "modifier", *state.rules.attack_options):
            if getattr(declaration, option):
                raise _misfit(option, "attack", action)
    if declaration.to and action != "move":
        raise _misfit("to", "move", action)
    if declaration.does and action != "other":
        raise _misfit("does", "other", action)


def _misfit(option: str, needs: str, action: str) -> Refused:
    message = f"`{option}` goes with the action `{needs}`, and this is `{action}` (C10)"
    return Refused("conflicting_options", message)


def _check_targets(state: State, actor: Combatant, targets: tuple[str, ...]) -> None:
    if not targets:
        raise Refused("bad_target", "an attack needs `targets` (C6)")
    for name in targets:
        target = combatant(state, name)
        if target.side == actor.side:
            whom = "itself" if target is actor else f"its ally {name}"
            raise Refused("bad_target", f"{actor.id} cannot attack {whom} (C10)")
        if target.status != "standing":
            raise Refused(
                "bad_target", f"{name} cannot be attacked: it {_GONE[target.status]} (C1)"
            )
    if len(targets) > 1 and len(set(targets)) < len(targets):
        raise Refused("bad_target", f"{actor.id} names a target twice (C10)")


def _check_move(state: State, actor: Combatant, declaration: Declaration) -> None:
    require_mobile(state, actor, "move")
    if in_melee(state, actor):
        raise Refused("in_melee", f"{actor.id} is in melee, and must retreat to leave it (C6)")
    if not declaration.to:
        raise Refused("bad_target", "a move needs a square to go `to` (C6)")
