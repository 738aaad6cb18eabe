"""What `greatswords` asks of a declaration (G6, G8, G10, G13 to G15)."""

from typing import TYPE_CHECKING

from affray.engine.commands.declarations import (
    check_clashes,
    given_options,
    require_melee_weapon,
    require_mobile,
    require_offered,
)
from affray.engine.ground import DIRECTIONS, reaches, threatens
from affray.engine.kit.options import Option
from affray.engine.round.actions import attacked
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.errors import Refused
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.rulesets.greatswords import Greatswords

LONG = 10  # feet of reach (G10h)

OPTIONS = {
    "defend": Option(
        "Move your CR from your rolls to your AC this round. You may still attack.",
        actions=(),
        clashes=("retreat",),
        rule="G15h",
    ),
    "beleaguer": Option(
        "Gang up: +1 for each ally who also beleaguers your target.",
        clashes=("targets",),
        rule="G15h",
    ),
    "interpose": Option(
        "Hold your ground with a long weapon. A target that you out-roll does you no damage.",
        clashes=("disengage",),
        rule="G15h",
    ),
    "disengage": Option(
        "Out-roll all who threaten you, and step clear. Next round you can flee untouched."
    ),
    "force": Option(
        "Whoever rolls higher may push the other one square. You may be the one pushed."
    ),
    "maneuver": Option(
        "Out-roll the target to inflict this, in place of all damage.",
        values=(),
        clashes=("on_critical",),
        rule="G15h",
    ),
    "on_critical": Option("On a natural 20, inflict this in place of the extra damage.", ()),
    "direction": Option(
        "Which way you run or step clear, if not straight back.",
        values=tuple(DIRECTIONS),
        actions=("retreat",),
        follows="disengage",
        rule="G16h",
    ),
}


def check(
    rules: "Greatswords", state: State, actor: Combatant, weapon: Weapon, declared: Declaration
) -> None:
    if not (declared.targets[1:] or given_options(declared)):
        return
    check_clashes(rules, declared)
    if weapon.range:
        for option in ("beleaguer", "interpose", "disengage", "force", "maneuver"):
            if getattr(declared, option):
                require_melee_weapon(weapon, option)
    if declared.defend:
        _check_defend(rules, actor, declared.defend)
    if len(attacked(declared)) > 1:
        _check_sweep(rules, state, actor, weapon, declared)
    if declared.interpose and weapon.reach < LONG:
        message = f"to interpose takes a reach of {LONG} ft, and {weapon.name} has {weapon.reach}"
        raise Refused("needs_weapon", message + " (G10h)")
    if declared.disengage:
        require_mobile(state, actor, "disengage")
    if declared.maneuver:
        require_offered("maneuver", declared.maneuver, rules.maneuvers)
    if declared.on_critical:
        if not rules.criticals:
            raise Refused("unknown_option", "`on_critical` needs the rule `criticals` (G14h)")
        require_offered("effect", declared.on_critical, rules.effect_names())
    if declared.direction:
        require_offered("direction", declared.direction, DIRECTIONS)


def _check_defend(rules: "Greatswords", actor: Combatant, defend: int) -> None:
    rating = actor.stats["cr"]
    if defend is True or defend == rating:
        return
    if not rules.split_defense:
        message = f"{actor.name} defends with its whole CR of {rating} or none of it"
        raise Refused("bad_defend", message + ", as `split_defense` is off (G6)")
    if not 0 <= defend <= rating:
        raise Refused(
            "bad_defend", f"{actor.name} can defend with 0 to {rating}, not {defend} (G6)"
        )


def _check_sweep(
    rules: "Greatswords", state: State, actor: Combatant, weapon: Weapon, declared: Declaration
) -> None:
    require_melee_weapon(weapon, "sweep")
    if len(declared.targets) > (most := rules.most_targets(weapon)):
        message = f"{actor.name} names {len(declared.targets)} targets, and {weapon.name} allows"
        raise Refused("too_many_targets", f"{message} {most}: half its cap (G8)")
    for name in () if declared.interpose else declared.targets:
        target = state.combatants[name]
        threatened = declared.disengage and threatens(target, actor, state.map)
        if not threatened and not reaches(weapon, actor.at, target.at, state.map):
            message = f"{target.name} is beyond {actor.name}'s reach for a sweep (G8)"
            raise Refused("out_of_reach", message)
