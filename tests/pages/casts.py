"""Scenarios that strain a page: awkward names, and crowds."""

import affray
from affray.engine.bots import play_out

MARKUP = "</script><b>x"
IDS = ["__proto__", "constructor", "<!--<script>", "10", "2", "鬼😀"]
NAMES = [
    MARKUP,
    "<img src=x onerror=alert(1)>",
    "$data ${script}",
    "ليلى",
    "Åsa",
    "👩‍👩‍👧 \u202eevil",
]
BLADES = [{"name": "sword", "damage": "d8"}, {"name": "axe", "damage": "d12"}]
DUEL = {
    "ruleset": "steps",
    "combatants": [
        {"id": "ayla", "name": "Ayla", "side": "party", "hp": 14, "attack": 4, "weapons": BLADES},
        {"id": "orc", "name": "Orc", "side": "horde", "hp": 14, "attack": 4, "weapons": BLADES},
    ],
}


def fighter(id, side, **more):
    weapons = [{"name": "sword", "damage": 8}]
    return {"id": id, "side": side, "hp": 8, "ac": 10, "cr": 3, "weapons": weapons} | more


STURDY = {
    "ruleset": "classic",
    "combatants": [
        fighter("ayla", "party", name="Ayla", hp=99, weapons=BLADES),
        fighter("orc", "horde", name="Orc", hp=99),
    ],
}


def awkward():
    sides = ["__proto__", MARKUP]
    weapons = [{"name": MARKUP, "damage": 8}]
    return {
        "ruleset": "greatswords",
        "meta": {"title": f"</title>{MARKUP}"},
        "combatants": [
            fighter(id, sides[place % 2], name=name, weapons=weapons, items=[MARKUP])
            for place, (id, name) in enumerate(zip(IDS, NAMES, strict=True))
        ],
    }


def crowd(each=20):
    """With no map, each side stands on one square."""
    combatants = [fighter("guard", "keep", count=each), fighter("orc", "horde", count=each)]
    return {"ruleset": "greatswords", "rules": {"max_rounds": 3}, "combatants": combatants}


def fought(scenario):
    fight = affray.Fight.start(scenario, seed=1)
    play_out(fight)
    return fight


def battle_line():
    """Forty on two columns of eight squares, with up to seven on a square."""
    depths = [7, 1, 1, 5, 2, 2, 1, 1]
    combatants = [
        fighter(f"{side}-{y}", side, count=count, at=[x, y])
        for x, side in enumerate(["keep", "horde"])
        for y, count in enumerate(depths)
    ]
    return {"ruleset": "greatswords", "combatants": combatants}


def hall(**mira):
    """A mage in a hall, three orcs at its far end, and a closet behind a door at [8, 2]."""
    rows = ["###########", "#.......#.#", "#.......+.#", "#.......#.#", "###########"]
    mage = fighter("mira", "party", name="Mira", at=[1, 2], **mira)
    orcs = fighter("orc", "horde", name="Orc", count=3, at=[7, 1])
    ground = {"rows": rows}
    return {"ruleset": "classic", "packs": ["basic"], "ground": ground, "combatants": [mage, orcs]}
