"""Random scenarios and commands, in the words of release 1.0.0."""

SECRET = b"a secret that only tests may know"
SIDES = ["red", "blue", "green"]
EFFECTS = ["blind", "maim", "grapple", "hobble", "stun", "unbalance", "dazed", "disarm", "snatch"]


def stats_of(ruleset):
    if ruleset == "greatswords":
        return ["cr", "shield", "ability", "magic"]
    return ["attack", "dodge", "parry", "initiative"] if ruleset == "steps" else ["guard"]


def combatant(rng, ruleset, name, side):
    steps = ruleset == "steps"
    damage = ["d4", "d6", "d12", "2d8"] if steps else [4, 6, "1d8", "2d4", "1d6+1", "1d2"]
    kinds = [{}, {}, {}, {"reach": 10}, {"reach": 15}, {"range": 30}, {"natural": True}]
    return {
        "id": name,
        "side": side,
        "hp": rng.randint(3, 25),
        "speed": rng.choice([0, 20, 30, 30, 40]),
        "items": rng.sample(["key", "map", "ring"], rng.randint(0, 2)),
        "weapons": [
            {"name": f"w{slot}", "damage": rng.choice(damage), **rng.choice(kinds)}
            for slot in range(rng.choice([0, 1, 1, 2, 3]))
        ],
        **{stat: rng.randint(0, 4) for stat in stats_of(ruleset)},
    }


def rules(rng, ruleset):
    options = {"walking": rng.random() < 0.7}
    if ruleset == "greatswords":
        for option in ("criticals", "exploding", "fumbles", "split_defense"):
            options[option] = rng.random() < 0.8
        options["fumble_effect"] = rng.choice(["stun", "disarm", "dazed", "none"])
        options["maneuvers"] = rng.sample(EFFECTS, 4)
        options["classes"] = {"duelist": [3, 2]}
    elif ruleset == "steps":
        options |= {
            "passive": rng.randint(3, 10),
            "step_size": rng.randint(1, 4),
            "tie_rung": rng.randint(0, 2),
            "ladder": ["d2", "d4", "d6", "d12", "2d8", "3d6"],
            "styles": {"wild": {"roll": -3, "size": 2}},
            "goals": {"snatch": 1, "dazed": 1, "close": 1},
            "reactions": {"blind": 1, "riposte": 2, "harm": 2},
        }
    effects = {"dazed": {"defense": -2, "rounds": 2}, "maim": {"rounds": rng.randint(1, 3)}}
    given = {option: value for option, value in options.items() if rng.random() < 0.75}
    return given | {"max_rounds": rng.randint(2, 8), "effects": effects}


def scenario(rng, ruleset):
    count = rng.randint(2, 6)
    sides = SIDES[:2] + rng.choices(SIDES, k=count - 2)
    roster = [combatant(rng, ruleset, "abcdef"[n], sides[n]) for n in range(count)]
    options = rules(rng, ruleset)
    if "classes" in options:
        del roster[0]["cr"]
        roster[0] |= {"class": "duelist", "level": rng.randint(1, 4)}
    if rng.random() < 0.6:
        squares = rng.sample([[x, y] for x in range(5) for y in range(3)], count)
        roster = [one | {"at": at} for one, at in zip(roster, squares, strict=True)]
    rng.shuffle(roster)
    return {"ruleset": ruleset, "rules": options, "combatants": roster}


def act(rng, ruleset, state, request):
    """A GM act, which may well be refused. It favours those whom the fight is waiting for."""
    everyone = sorted(state.combatants)
    target = rng.choice([request.actor, request.against, ""])
    if target not in everyone:  # as after a rewind to before it joined
        target = rng.choice(everyone)
    stat = rng.choice(["hp", "speed", *stats_of(ruleset)])
    conditions = state.combatants[target].conditions
    acts = [
        {"target": target, "damage": rng.choice([1, 3, 8, 40])},
        {"target": target, "heal": rng.randint(1, 9)},
        {"target": rng.choice(everyone), "heal": rng.randint(1, 9)},
        {"target": target, "set": {stat: rng.randint(0, 9)}},
        {"target": target, "place": [rng.randint(0, 9), rng.randint(0, 3)]},
        {"target": target, "effect": rng.choice(EFFECTS)},
        {"target": target, "effect": rng.choice(EFFECTS), "rounds": rng.randint(1, 3)},
        {"target": target, "lift": min(conditions, default="stun")},
        {"add": combatant(rng, ruleset, rng.choice("0cz") + str(len(everyone)), rng.choice(SIDES))},
        {"rewind": rng.randint(1, state.round)},
    ]
    rare = [
        {"note": "it rains"},
        {"target": target, "remove": True},
        {"target": target, "remove": True},
        {"end": True, "winner": rng.choice([None, *SIDES])},
    ]
    return {"reason": "a test"} | rng.choice(rare if rng.random() < 0.1 else acts)


def deeds(rng, state):
    kinds = [{"damage": 5}, {"heal": 6}, {"effect": rng.choice(EFFECTS)}]
    everyone = sorted(state.combatants)
    return [{"target": rng.choice(everyone), **deed} for deed in rng.sample(kinds, 2)]


def declaration(rng, state, menu, by):
    """Fields that are each on the menu, and may be refused together."""
    fields = {"weapon": menu.weapon} if rng.random() < 0.5 else {}
    action = rng.choice([*["attack"] * 12, "hold", "retreat", "move", "other", *menu.actions])
    if action == "attack" and menu.targets:
        most = min(len(menu.targets), menu.max_targets + (rng.random() < 0.1))
        fields["targets"] = rng.sample(menu.targets, rng.choice([1, rng.randint(1, most)]))
    elif action == "move":
        fields["to"] = [rng.randint(0, 6), rng.randint(0, 3)]
    elif action == "other":
        fields |= {"note": "a spell"} | ({"does": deeds(rng, state)} if by == "gm" else {})
    for option, values in sorted(menu.options.items()):
        if rng.random() < (0.3 if action in menu.goes_with[option] else 0.02):
            value = rng.choice(values)
            fields[option] = [value] if option == "goals" else value
    if "snatch" in (fields.get("maneuver"), *fields.get("goals", ())) and rng.random() < 0.5:
        fields["item"] = rng.choice(["key", "map", "ring"])
    if rng.random() < 0.05:
        fields["modifier"] = rng.randint(-3, 3)
    return fields | {"action": action}


def faces(rng, dice):
    """Highest and lowest faces are common, for the rules that they set off. A few cannot be."""
    number, sides = map(int, dice.split("d"))
    if rng.random() < 0.02:
        return [sides + 1] * number
    return [rng.choice([1, sides, *rng.choices(range(1, sides + 1), k=3)]) for _ in range(number)]
