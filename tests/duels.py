"""Small fights whose odds can be worked out by other means."""

import affray

# No depth reaches these, so that a defense opens nothing.
NO_REACTIONS = dict.fromkeys(["unbalance", "disarm", "riposte", "harm"], 99)


def duel(ruleset, first, second, **rules):
    """`a` of the side `red` against `b` of `blue`. A weapon's fields go with the stats."""
    return {
        "ruleset": ruleset,
        "rules": rules,
        "combatants": [fighter("a", "red", **first), fighter("b", "blue", **second)],
    }


def fighter(who, side, damage=6, reach=5, **stats):
    weapons = [{"name": "sword", "damage": damage, "reach": reach}]
    return {"id": who, "side": side, "hp": 20, "weapons": weapons, **stats}


def attacker(view, request):
    """A bot that plays as the exact duel assumes."""
    if request.kind == "choose":
        return request.default
    return affray.Declaration(targets=(view.enemies()[0].id,))
