"""How the bot `sensible` uses the options of `steps`. It is released, and never changes."""

from collections.abc import Iterator
from typing import Any

from affray.engine.dice.notation import worth
from affray.engine.ground import reaches
from affray.engine.kit.ruleset import Situation


def ideas(situation: Situation) -> Iterator[dict[str, Any]]:
    me, weapon, target = situation[:3]
    if me.stats["parry"] > me.stats["dodge"]:
        yield {"defense": "parry"}
    edge = me.stats["attack"] + weapon.bonus - max(target.stats["dodge"], target.stats["parry"])
    if target.weapon.reach > weapon.reach and not reaches(weapon, me.at, target.at, situation.map):
        yield {"goals": ("close",), "style": "quick"}
    elif edge >= 8 and not target.weapon.natural and target.hp > 2 * worth(weapon):
        yield {"goals": ("disarm",)}
    elif edge < 0 or target.hp <= 2:
        yield {"style": "quick"}
