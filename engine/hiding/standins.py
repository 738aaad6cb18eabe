"""A hidden combatant's outline, and what stands in for it and its events where they are read.

A stand-in's figures are the same for everyone. They are for the rules' checks and for bots, and are
never to be shown.
"""

from functools import cache
from typing import Any, Literal, get_args, get_origin

import msgspec

from affray.engine.hiding.fields import PARTIAL
from affray.engine.kit.options import Rules
from affray.engine.state import Combatant
from affray.events.codec import ILL_FORMED
from affray.events.commands import Event
from affray.events.consequences import DYING
from affray.events.copies import Partial
from affray.events.limits import MAX_ROUNDS
from affray.events.outlines import Health, Held, Outline
from affray.events.sheets import Weapon

_HP: dict[Health, int] = {"unhurt": 12, "hurt": 9, "badly hurt": 4, "down": 0}
_SPEED = 30
_DAMAGE = "1d6"
_PARTIAL: dict[object, type[Event]] = {kind.__struct_config__.tag: kind for kind in PARTIAL}


def health_of(who: Combatant) -> Health:
    """It is badly hurt with half of its hit points or fewer."""
    if who.hp and who.hp >= who.max_hp:
        return "unhurt"
    return "hurt" if who.hp * 2 > who.max_hp else "badly hurt" if who.hp else "down"


def outline_of(who: Combatant) -> Outline:
    weapon = who.weapon
    return Outline(
        who.id,
        who.side,
        who.at,
        who.status,
        health_of(who),
        Held(weapon.name, weapon.reach, weapon.range, weapon.natural),
        "" if who.name == who.id else who.name,
        who.rises > 0,
        who.conditions,
        who.disengaged,
        who.dying,
        who.fate,
        who.sources,
        who.home,
        who.charmer,
        who.summoner,
    )


def stand_in(outline: Outline, rules: Rules) -> Combatant:
    held, effects = outline.weapon, rules.effects
    weapon = Weapon(held.name, _DAMAGE, 0, held.reach, held.range, held.natural)
    return Combatant(
        id=outline.id,
        name=outline.name or outline.id,
        side=outline.side,
        hp=_HP[outline.health],
        max_hp=_HP["unhurt"],
        speed=_SPEED,
        at=outline.at,
        stats=dict(rules.stats),
        weapons=(weapon,),
        items=(),
        meta={},
        weapon=weapon,
        slot=0,
        status=outline.status,
        conditions=outline.conditions,
        disengaged=outline.disengaged,
        helpless=any(effects[name].helpless for name in outline.conditions),
        rises=DYING if outline.dying else MAX_ROUNDS * outline.rising,
        hidden=True,
        fate=outline.fate,
        sources=outline.sources,
        remedies=tuple([one for name in outline.conditions for one in effects[name].remedies]),
        home=outline.home,
        charmer=outline.charmer,
        summoner=outline.summoner,
    )


def filled(partial: Partial) -> Event:
    """Its event, with blanks for what is withheld. Raises ValueError if there is no such event."""
    try:
        kind = _PARTIAL[partial.of]
        return msgspec.convert({**_blanks(kind), **partial.shown}, kind)
    except (KeyError, *ILL_FORMED) as error:
        raise ValueError(f"no `{partial.of}` has these fields") from error


@cache
def _blanks(kind: type[Event]) -> dict[str, Any]:
    required = (one for one in msgspec.structs.fields(kind) if one.required)
    return {one.encode_name: _blank(one.type) for one in required}


def _blank(kind: Any) -> object:
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    return () if get_origin(kind) is tuple else 0 if kind is int else ""
