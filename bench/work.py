"""The fights that the benchmarks play. Nobody falls, so a fight is as long as it is asked to be."""

from functools import cache

import affray

RULESETS = ("greatswords", "steps", "classic")
_STATS = {"greatswords": {"ac": 14, "cr": 3}, "steps": {"attack": 3, "dodge": 1}}
_STATS["classic"] = _STATS["greatswords"]


def armies(ruleset, size=2, ground="none", hp=10**9):
    """Two sides of `size` in all. They share two squares, or face each other in a "line"."""
    combatants = [
        {"id": f"{side}-{rank}", "side": side, "hp": hp, **_STATS[ruleset]}
        | {"weapons": [{"name": "sword", "damage": "1d8"}]}
        | ({"at": [rank, y]} if ground == "line" else {})
        for side, y in (("red", 0), ("blue", 4))
        for rank in range(size // 2)
    ]
    return {"ruleset": ruleset, "rules": {"max_rounds": 0}, "combatants": combatants}


def opponent(who):
    side, rank = who.split("-")
    return f"{'blue' if side == 'red' else 'red'}-{rank}"


def play(fight, rounds):
    """Everyone attacks its opposite number, through the public API. Choices take their defaults."""
    state = fight.state
    targets = {who: [opponent(who)] for who in state.ids}
    for _ in range(rounds):
        for who, target in targets.items():
            fight.declare(who, targets=target)
        while state.phase != "declare":
            request = fight.pending[0]
            fight.choose(request.actor, "none")
    return fight


def played(ruleset, rounds, size=2):
    return play(affray.Fight.start(armies(ruleset, size), seed=1), rounds)


@cache
def long_duel(ruleset):
    return played(ruleset, 1000)


def scripted(ruleset, size, ground, rounds):
    scenario = armies(ruleset, size, ground)
    declare = {one["id"]: {"targets": [opponent(one["id"])]} for one in scenario["combatants"]}
    return scenario | {"seed": 1, "rounds": [{"declare": declare}] * rounds}
