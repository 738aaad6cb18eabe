"""How the bot `sensible` uses the options of `steps`."""

from collections.abc import Iterator
from typing import Any

from affray.engine.dice.notation import worth
from affray.engine.ground import reaches
from affray.engine.kit.options import NONE
from affray.engine.kit.ruleset import Situation
from affray.engine.state import State
from affray.events.consequences import ChoiceAsked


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


def preference(state: State, asked: ChoiceAsked) -> str | None:
    """The reaction that is worth most, in hit points. A scenario's own must be tried out."""
    if asked.purpose != "reaction":
        return None
    me, attacker = state.combatants[asked.actor], state.combatants[asked.against]
    worths = {
        "harm": worth(me.weapon) / 2,
        "riposte": worth(me.weapon) / 4,
        "disarm": 0 if attacker.hp <= worth(me.weapon) // 2 else worth(attacker.weapon) / 4,
        "unbalance": 0.1,
        NONE: 0,
    }
    is_known = worths.keys() >= set(asked.options)
    return max(asked.options, key=worths.__getitem__) if is_known else None
