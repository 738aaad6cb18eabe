"""Random fights on random maps, under any ruleset, with doors, flight, spells and a busy GM."""

import random
from contextlib import suppress

import affray
from affray.engine.bots import command_for, find_bot
from affray.events.commands import Roll
from tests import dungeons
from tests.fights import SECRET, SIDES

WIDTH, HEIGHT = 9, 6
SQUARES = [[x, y] for x in range(WIDTH) for y in range(HEIGHT)]
_MARKS = "." * 16 + "#####++//~~==>"
_SPEAR = {"name": "spear", "damage": "1d6", "reach": 10}


def scenario(rng, ruleset):
    marks = [rng.choices(_MARKS, k=WIDTH) for _ in range(HEIGHT)]
    combatants = []
    for number, (x, y) in enumerate(rng.sample(SQUARES, rng.randint(3, 8))):
        marks[-1 - y][x] = rng.choice(".../=")
        one = dungeons.combatant(rng, "abcdefgh"[number], SIDES[number % 2])
        one["weapons"].insert(rng.randint(0, 2), _SPEAR)
        combatants.append(one | {"at": [x, y], "speed": rng.choice([5, 20, 30, 30, 40])})
    return {
        "ruleset": ruleset,
        "packs": ["basic"],
        "abilities": dungeons.OWN,
        "rules": {"max_rounds": rng.randint(3, 6), "pursuit": rng.random() < 0.5},
        "ground": {"rows": list(map("".join, marks)), "per_square": rng.choice([1, 1, 2, None])},
        "combatants": combatants,
    }


def act(rng, state):
    """The fields of a GM act, which the fight may well refuse."""
    target, square = rng.choice([*state.ids, *SIDES[:2]]), rng.choice(SQUARES)
    newcomer = {"id": f"n{len(state.ids)}", "side": rng.choice(SIDES), "hp": 5}
    under = state.combatants[rng.choice(state.ids)].at
    return rng.choice(
        [
            {"square": rng.choice([square, under]), "mark": rng.choice("##+.>")},
            {"open": rng.choice(state.map.squares("+") or [square])},
            {"shut": rng.choice(state.map.squares("/") or [square])},
            {"target": target, "place": rng.choice([square, under])},
            {"add": newcomer | {"at": rng.choice([square, under, None])}},
            {"target": rng.choice(state.ids), "damage": 20},
            {"target": target, "heal": 5},
            {"target": target, "effect": "asleep"},
            {"target": rng.choice(state.ids), "remove": True},
            {"target": target, "bring_back": True},
            {"rewind": rng.randint(1, state.round)},
        ]
    )


def _answer(rng, fight):
    request = rng.choice(fight.pending)
    if request.kind == "roll":
        faces = tuple(dungeons.faces_for(rng, request.dice))
        return fight.send(Roll(request.actor, faces, by="gm"))
    if request.kind == "declare" and rng.random() < 0.25:
        doors = request.menu.doors
        plans = [{"action": action, "to": squares[0]} for action, squares in doors.items()]
        with suppress(affray.Refused):
            return fight.declare(request.actor, **rng.choice([*plans, {"action": "retreat"}]))
    bot = find_bot(rng.choice(["random", "sensible"]))
    return fight.send(command_for(bot, fight.state, fight.key_for("bots"), request))


def playing(number, *, gm=True, ruleset=None, dice=None):
    """Yields one fight, after its start and after each command."""
    rng = random.Random(number)
    ruleset = ruleset or rng.choice(dungeons.RULESETS)
    dice = dice or rng.choice(["seed", "entered", "committed"])
    source = {"secret": SECRET} if dice == "committed" else {"seed": number}
    fight = affray.Fight.start(scenario(rng, ruleset), dice=dice, **source)
    yield fight
    acts = 12 if gm else 0
    while not fight.over:
        if acts and rng.random() < 0.15:
            acts -= 1
            with suppress(affray.Refused):
                fight.gm(**act(rng, fight.state))
        else:
            _answer(rng, fight)
        yield fight


def played(number, **options):
    *_, fight = playing(number, **options)
    return fight
