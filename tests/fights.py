"""Honest fights: a duel as a host plays it, and random ones that follow from a number."""

import random

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.dice.notation import parse_dice
from affray.events.commands import Declaration, Declare, Forfeit, Roll

SECRET = b"a secret that only tests may know"
EFFECTS = ["blind", "maim", "grapple", "hobble", "stun", "unbalance", "dazed", "disarm"]
SIDES = ["red", "blue", "green"]
DUEL = {
    "ruleset": "greatswords",
    "combatants": [
        {"id": who, "side": side, "hp": 60, "ac": 11, "weapons": [{"name": "axe", "damage": 8}]}
        for who, side in (("ayla", "party"), ("orc", "raiders"))
    ],
}
FOES = {"ayla": "orc", "orc": "ayla"}


def hosted(rounds=3, scenario=DUEL, **options):
    options = {"dice": "committed", "secret": SECRET, "fight_id": "f1"} | options
    return fought(affray.Fight.start(scenario, **options), rounds)


def fought(fight, rounds):
    """The two attack each other, and any roll that is asked for shows 13."""
    for _ in range(rounds):
        moves = [fight.seal, fight.declare] if fight.state.start.sealed else [fight.declare]
        number = fight.state.round
        for move in moves:
            for who, foe in FOES.items():
                move(who, targets=[foe], salt=f"{who} {number}", by="seat")
        while not fight.over and fight.pending[0].kind == "roll":
            fight.roll(fight.pending[0].actor, [13])
    return fight


def random_combatant(rng, ruleset, name, side):
    greatswords = ruleset == "greatswords"
    damage = [4, 6, "1d8", "2d4", "1d6+1", "1d2"] if greatswords else ["d4", "d6", "d12", "2d8"]
    kinds = [{}, {}, {"reach": 10}, {"reach": 15}, {"range": 30}, {"natural": True}]
    stats = (
        ["cr", "shield", "ability"] if greatswords else ["attack", "dodge", "parry", "initiative"]
    )
    return {
        "id": name,
        "side": side,
        "hp": rng.randint(4, 25),
        "speed": rng.choice([0, 20, 30, 30, 40]),
        "items": rng.sample(["key", "map", "ring"], rng.randint(0, 2)),
        "weapons": [
            {"name": f"w{slot}", "damage": rng.choice(damage), **rng.choice(kinds)}
            for slot in range(rng.choice([0, 1, 1, 2, 3]))
        ],
        **{stat: rng.randint(0, 4) for stat in stats},
    }


def random_scenario(rng, ruleset=None):
    ruleset = ruleset or rng.choice(["greatswords", "steps"])
    rules = {"max_rounds": rng.randint(3, 12), "effects": {"dazed": {"defense": -2, "rounds": 2}}}
    if ruleset == "greatswords":
        for option in ("criticals", "exploding", "fumbles", "split_defense"):
            rules[option] = rng.random() < 0.7
        rules["fumble_effect"] = rng.choice(["stun", "stun", "disarm", "none"])
        rules["maneuvers"] = ["grapple", "disarm", "snatch", "dazed"]
    else:
        rules |= {"goals": {"snatch": 1, "dazed": 1}, "reactions": {"blind": 1}}
        rules["tie_rung"] = rng.choice([1, 1, 2])
    count = rng.randint(2, 6)
    sides = SIDES[:2] + rng.choices(SIDES, k=count - 2)
    combatants = [random_combatant(rng, ruleset, "abcdef"[n], sides[n]) for n in range(count)]
    if rng.random() < 0.7:
        squares = rng.sample([[x, y] for x in range(6) for y in range(3)], count)
        combatants = [one | {"at": at} for one, at in zip(combatants, squares, strict=True)]
    rng.shuffle(combatants)
    return {"ruleset": ruleset, "rules": rules, "combatants": combatants}


def random_act(rng, state):
    """The fields of a GM act, which the fight may well refuse."""
    target = rng.choice(state.ids)
    newcomer = random_combatant(rng, state.rules.name, f"n{len(state.ids)}", rng.choice(SIDES))
    stats = {stat: newcomer.pop(stat) for stat in state.rules.stats if stat in newcomer}
    return {"reason": "a test"} | rng.choice(
        [
            {"target": target, "damage": rng.randint(1, 9)},
            {"target": target, "heal": rng.randint(1, 9)},
            {"target": target, "set": {rng.choice(["hp", "speed", *stats]): rng.randint(0, 5)}},
            {"target": target, "place": [rng.randint(0, 5), rng.randint(0, 2)]},
            {"target": target, "effect": rng.choice(EFFECTS)},
            {"target": target, "effect": rng.choice(EFFECTS)},
            {"target": target, "lift": min(state.combatants[target].conditions, default="stun")},
            {"target": target, "remove": True},
            {"add": newcomer | {"stats": stats}},
            {"note": "it rains"},
            {"rewind": rng.randint(1, state.round)},
            {"end": True} if rng.random() < 0.2 else {"note": "it stops"},
        ]
    )


def random_deeds(rng, state):
    deeds = [{"damage": 5}, {"heal": 6}, {"effect": rng.choice([*EFFECTS, "snatch"])}]
    return [{"target": rng.choice(state.ids), **deed} for deed in rng.sample(deeds, 2)]


def _command(rng, fight):
    request = rng.choice(fight.pending)
    if request.kind == "rule":
        return fight.rule(request.actor, random_deeds(rng, fight.state))
    if request.kind == "roll" and rng.random() < 0.8:
        dice = parse_dice(request.dice)
        faces = [
            rng.choice([1, dice.sides, rng.randint(1, dice.sides)]) for _ in range(dice.number)
        ]
        return fight.send(Roll(request.actor, tuple(faces), by="gm"))
    if request.kind == "declare" and rng.random() < 0.05:
        return fight.send(Declare(request.actor, Declaration("other", note="a spell"), by="seat"))
    if request.kind in ("seal", "open") and rng.random() < 0.05:
        return fight.send(Forfeit(request.actor, by="default"))
    return fight.send(command_for(find_bot("random"), fight.state, fight.key_for("bots"), request))


def playing(number, *, gm=True, ruleset=None, dice=None):
    """Yields one fight, after its start and after each command."""
    rng = random.Random(number)
    scenario = random_scenario(rng, ruleset)
    dice = dice or rng.choice(["seed", "entered", "committed"])
    source = {"secret": SECRET} if dice == "committed" else {"seed": number}
    fight = affray.Fight.start(scenario, dice=dice, sealed=rng.random() < 0.2, **source)
    yield fight
    acts = 8 if gm else 0
    while not fight.over:
        if acts and rng.random() < 0.08:
            acts -= 1
            try:
                fight.gm(**random_act(rng, fight.state))
            except affray.Refused:
                continue
        else:
            _command(rng, fight)
        yield fight


def played(number, **options):
    *_, fight = playing(number, **options)
    return fight
