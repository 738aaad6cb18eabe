"""Random fights with the pack `basic` and a busy GM, under any ruleset and on maps too."""

import random
from contextlib import suppress

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.commands.requests import is_legal
from affray.engine.dice.notation import parse_dice, sides_of
from tests.fights import SECRET, SIDES

ROWS = ["#########", ">.......#", "#..~.=..+", "#.......#", "####/####", "####>####"]
RULESETS = ["greatswords", "steps", "classic"]
SPELLS = ["magic_missile", "sleep", "fireball", "cure", "bless", "hold", "fire_breath"]
TRAITS = ["paralysis", "lingering_poison", "regeneration", "drain", "backstab", "blade_resistance"]
OWN = {
    "hex": {"range": 30, "does": [{"damage": "1d6+1d4-1"}], "save": {"kind": "spells"}},
    "spite": {"when": "wounded", "optional": True, "whom": "other", "does": [{"damage": "d4"}]},
}


def combatant(rng, name, side):
    weapons = [
        {"name": "sword", "damage": "1d8", "tags": ["blade"]},
        {"name": "claws", "damage": ["1d4", "1d4"], "natural": True},
        {"name": "bow", "damage": "1d6", "range": 40, "ammo": "arrow"},
    ]
    abilities = rng.sample([*SPELLS, "hex"], 2) + rng.sample(TRAITS, rng.randint(0, 1))
    abilities += [one for one in ("last_stand", "splinter", "spite") if rng.random() < 0.4]
    return {
        "id": name,
        "side": side,
        "hp": rng.randint(4, 16),
        "ac": rng.randint(8, 13),
        "cr": rng.randint(0, 3),
        "weapons": rng.sample(weapons, rng.randint(1, 2)),
        "abilities": abilities,
        "items": {"arrow": 3, "shield": 1, "healing_potion": rng.randint(0, 2)},
        "saves": rng.randint(8, 15),
        "morale": rng.choice([None, 7, 9]),
        "conditions": rng.choice([{}, {}, {}, {"blessed": 3}, {"poisoned": 2}]),
    }


def scenario(rng, ruleset):
    count = rng.randint(2, 5)
    sides = SIDES[:2] + rng.choices(SIDES[:2], k=count - 2)
    squares = rng.sample([[x, y] for x in range(1, 8) for y in range(2, 5)], count)
    ground = {"ground": {"rows": ROWS, "per_square": 1}} if rng.random() < 0.5 else {}
    return ground | {
        "ruleset": ruleset,
        "packs": ["basic"],
        "abilities": OWN,
        "rules": {"max_rounds": rng.randint(2, 6), "pursuit": rng.random() < 0.8},
        "combatants": [
            combatant(rng, "abcde"[n], sides[n]) | {"at": squares[n], "reserve": n == 3 and 2}
            for n in range(count)
        ],
    }


def faces_for(rng, dice):
    return [rng.randint(1, sides) for sides in sides_of(parse_dice(dice))]


def act(rng, state):
    target = rng.choice([*state.ids, *SIDES[:2]])
    is_entered = "entered" in state.start.dice and rng.random() < 0.7
    faces = {"faces": faces_for(rng, "2d6+1d4")} if is_entered else {}
    return rng.choice(
        [
            {"target": target, "damage": "2d6+1d4", "kind": "fire"} | faces,
            {"target": target, "damage": rng.randint(1, 15)},
            {"target": target, "damage": rng.randint(1, 15)},
            {"target": target, "heal": "2d6+1d4"} | faces,
            {"roll": "2d6+1d4", "needs": 9, "reason": "a noise"} | faces,
            {"target": target, "give": "healing_potion", "count": 2},
            {"target": target, "take": "arrow"},
            {"target": target, "effect": "asleep", "rounds": 2},
            {"target": rng.choice(state.ids), "remove": True},
            {"target": target, "bring_back": True},
            {"add": combatant(rng, "orc", rng.choice(SIDES)) | {"count": 2}},
            {"target": target, "orders": rng.choice([{}, {"keep_at": 15}, {"hold": True}])},
            {"square": [rng.randint(1, 7), 3], "mark": rng.choice("#+~")},
            {"rewind": rng.randint(1, state.round)},
        ]
    )


def _answer(rng, fight):
    state, request = fight.state, rng.choice(fight.pending)
    if request.kind == "roll" and rng.random() < 0.8:
        return fight.roll(request.actor, faces_for(rng, request.dice))
    if request.kind == "choose":
        return fight.choose(request.actor, rng.choice(request.options))
    if request.kind == "declare" and (usable := request.menu.abilities) and rng.random() < 0.4:
        name = rng.choice(sorted(usable))
        targets = usable[name].targets
        use = affray.Declaration(ability=name, targets=targets and (rng.choice(targets),))
        if is_legal(state, request.actor, use):
            return fight.declare(request.actor, use, salt=str(rng.random()))
    bot = find_bot(rng.choice(["random", "sensible"]) if not state.start.sealed else "random")
    return fight.send(command_for(bot, state, fight.key_for("bots"), request))


def playing(number):
    """Yields one fight, after each command."""
    rng = random.Random(number)
    dice = rng.choice(["seed", "entered", "entered", "committed"])
    source = {"secret": SECRET} if dice == "committed" else {"seed": number}
    written = scenario(rng, RULESETS[number % len(RULESETS)])
    fight = affray.Fight.start(written, dice=dice, sealed=rng.random() < 0.2, **source)
    acts = 8
    while not fight.over:
        if acts and rng.random() < 0.15:
            acts -= 1
            with suppress(affray.Refused):
                fight.gm(**act(rng, fight.state))
        else:
            try:
                _answer(rng, fight)
            except affray.Refused:  # as for a seal that the GM has since made illegal
                fight.default(fight.pending[0])
        yield fight


def played(number):
    *_, fight = playing(number)
    return fight
