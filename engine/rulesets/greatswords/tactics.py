"""How the bot `sensible` uses the options of `greatswords`."""

from collections.abc import Iterator
from typing import Any

from affray.engine.dice.notation import worth
from affray.engine.ground import distance, reaches, threatens
from affray.engine.kit.options import NONE, Rules
from affray.engine.kit.ruleset import Situation
from affray.engine.state import State
from affray.events.consequences import ChoiceAsked


def ideas(rules: Rules, situation: Situation) -> Iterator[dict[str, Any]]:
    me, weapon, target, enemies, has_allies, number, map = situation
    gap = distance(me.at, target.at)
    # Waiting only every other round keeps two cautious sides from waiting for ever.
    will_charge = 0 < target.weapon.reach < weapon.reach and gap <= target.speed + weapon.reach
    is_seen = not map or map.sees(me.at, target.at)
    if is_seen and (gap <= weapon.reach or (will_charge and number % 2)):
        yield {"interpose": True}
    weak = [
        enemy.id
        for enemy in enemies
        if enemy.hp * 2 <= worth(weapon) and reaches(weapon, me.at, enemy.at, map)
    ]
    most = min(rules.most_targets(weapon), 2 + me.stats["cr"] // 4)
    if len(weak) > 1 and most > 1:
        yield {"targets": tuple(weak[:most])}
    elif has_allies:
        yield {"beleaguer": True}
    if has_allies and me.hp * 4 <= me.max_hp and me.stats["cr"] and threatens(target, me, map):
        yield {"defend": True}


def preference(state: State, asked: ChoiceAsked) -> str | None:
    """It keeps an enemy at the distance that suits its own weapon."""
    if asked.purpose not in ("force", "follow"):
        return None
    own, other = (state.combatants[who].weapon for who in (asked.actor, asked.against))
    if asked.purpose == "follow":
        return "stay" if own.range else "follow"
    return asked.default if own.range or own.reach >= other.reach else NONE
