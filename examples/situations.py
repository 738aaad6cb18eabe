"""For each published option, a situation in which `tactician` takes it: python situations.py"""

import sys

import affray

BUDGET = 16_000  # enough to look four rounds ahead
SWORD, DAGGER = {"name": "sword", "damage": "1d8"}, {"name": "dagger", "damage": "1d4"}
SPEAR = {"name": "spear", "damage": "1d6", "reach": 10}
BOW = {"name": "bow", "damage": "1d6", "range": 120}
AXE = {"name": "great axe", "damage": "1d12"}
CLAWS = {"name": "claws", "damage": "1d12", "natural": True}


def one(id, x, hp, weapon=SWORD, y=0, **stats):
    side = "party" if id in ("me", "ally") else "foes"
    return {"id": id, "side": side, "hp": hp, "at": [x, y], "weapons": [weapon], **stats}


ARCHER = {"weapons": [DAGGER, BOW | {"damage": "1d8"}], "cr": 4}
SITUATIONS = {
    "greatswords": {
        "defend": [one("me", 0, 12, DAGGER, cr=4, ac=14), one("ogre", 1, 20, AXE, cr=2)],
        "sweep": [one("me", 0, 20, cr=5), one("rat", 1, 2, DAGGER, count=3)],
        "beleaguer": [one("me", 0, 12), one("ally", 0, 12, count=2), one("knight", 1, 30, ac=17)],
        "interpose": [one("me", 0, 12, SPEAR, cr=3), one("orc", 5, 12, cr=1)],
        "retreat": [
            one("me", 0, 20, BOW | {"damage": "1d8"}, ability=3),
            one("zombie", 1, 14, speed=5, cr=2, ac=12),
        ],
        "disengage": [
            one("me", 1, 14, ac=16, shield=2, **ARCHER),
            one("vine", 2, 40, speed=0, cr=1),
        ],
        "force": [one("me", 0, 14, **ARCHER), one("vine", 1, 40, speed=0, cr=1)],
        "grapple": [
            one("me", 0, 8, SPEAR, cr=4, speed=10),
            one("ally", -2, 8, BOW | {"damage": "1d8"}, cr=4, speed=10, count=2),
            one("bear", 2, 30, CLAWS, cr=1, ac=19, speed=40),
        ],
        "maneuver": [one("me", 0, 20, DAGGER, cr=3), one("knight", 1, 30, AXE, ac=20)],
        "on_critical": [
            one("me", 0, 24, DAGGER),
            one("ally", 0, 24, AXE, cr=6),
            one("ogre", 1, 60, AXE, cr=8),
        ],
    },
    "steps": {
        "heavy": [one("me", 0, 20, BOW, attack=10), one("bear", 24, 24, CLAWS, speed=20)],
        "quick": [one("me", 0, 10), one("duelist", 1, 1, dodge=3)],
        "disarm": [
            one("me", 0, 12, DAGGER, attack=7),
            one("ally", 0, 12, AXE, attack=3),
            one("orc", 1, 30, AXE, attack=8),
        ],
        "stun": [
            one("me", 0, 12, DAGGER, attack=8),
            one("ally", 0, 12, AXE, attack=3),
            one("bear", 1, 50, CLAWS, attack=10),
        ],
        "hobble": [
            one("me", 0, 10, BOW, attack=7, initiative=1),
            one("bear", 7, 30, CLAWS, attack=5),
        ],
        "close": [one("me", 0, 20, attack=4), one("guard", 2, 12, SPEAR)],
        "dodge": [one("me", 0, 12, dodge=5), one("orc", 1, 12)],
        "parry": [one("me", 0, 12, parry=5), one("orc", 1, 12)],
        "counter": [one("me", 0, 30, AXE, attack=6), one("orc", 1, 30, DAGGER)],
    },
}
# The foe has rolled a 1 to attack. Each has the face that "me" then rolls to dodge.
REACTIONS = {
    "unbalance": (10, [one("me", 0, 8), one("orc", 1, 8, initiative=1)]),
    "disarming": (16, [one("me", 0, 12, DAGGER), one("orc", 1, 20, AXE, initiative=1)]),
    "riposte": (16, [one("me", 0, 12, AXE, attack=6), one("goblin", 1, 6, DAGGER, initiative=1)]),
    "harm": (19, [one("me", 0, 12, AXE), one("orc", 1, 12, initiative=1)]),
}
RULES = {
    "disengage": {"ground": {"rows": ["..."], "per_square": 1}},
    "maneuver": {"maneuvers": ["grapple", "disarm"]},
    "on_critical": {"criticals": True},
}


def first_answer(fight):
    """What `tactician` does when "me" is next asked."""
    answers = []

    def think_once(view, request):
        if not answers:
            answers.append(affray.tactician(view, request, budget=BUDGET))
        return request.default or affray.Declaration()

    affray.play_out(fight, {"me": think_once})
    return answers[0]


def declaration(ruleset, option):
    rules, roster = RULES.get(option, {}) | {"max_rounds": 20}, SITUATIONS[ruleset][option]
    scenario = {"ruleset": ruleset, "rules": rules, "combatants": roster}
    return first_answer(affray.Fight.start(scenario, seed=1))


def reaction(name):
    face, roster = REACTIONS[name]
    fight = affray.Fight.start({"ruleset": "steps", "combatants": roster}, dice="entered", seed=1)
    foe = roster[1]["id"]
    fight.declare("me", targets=[foe])
    fight.declare(foe, targets=["me"])
    fight.roll(foe, 1)
    fight.roll("me", face)
    return first_answer(fight)


if __name__ == "__main__":
    for ruleset, situations in SITUATIONS.items():
        for option in situations:
            if option in (sys.argv[1:] or situations):
                plan = declaration(ruleset, option)
                given = {name: plan.option(name) for name in plan.__struct_fields__}
                print(f"{option}:", {name: value for name, value in given.items() if value})
    for name in REACTIONS:
        if name in (sys.argv[1:] or REACTIONS):
            print(f"{name}:", reaction(name))
