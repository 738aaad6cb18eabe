"""Small builders for fights with entered dice.

Everyone has 20 hit points, a d8 sword and no bonuses unless a test says otherwise. So in
greatswords a face of 13 does 3, and in steps the margin is the difference of the faces. The cast
is in id order: ayla and bo of the party, the foes orc and rat, and a wolf on a side of its own.
"""

from contextlib import contextmanager
from functools import partial

import pytest

import affray
from affray.events.consequences import ChoiceAsked, Rolled
from tests.scripts import play_script

SWORD = {"name": "sword", "damage": "d8"}
KNIFE = {"name": "knife", "damage": "d4"}
SPEAR = {"name": "spear", "damage": "d8", "reach": 10}
PIKE = {"name": "pike", "damage": "d8", "reach": 15}
BOW = {"name": "bow", "damage": "d8", "range": 30}
CLAWS = {"name": "claws", "damage": "d8", "natural": True}


def combatant(id, side, *at, **fields):
    sheet = {"id": id, "side": side, "hp": 20, "weapons": [SWORD]}
    return sheet | ({"at": list(at)} if at else {}) | fields


ayla = partial(combatant, "ayla", "party")
bo = partial(combatant, "bo", "party")
orc = partial(combatant, "orc", "foes")
rat = partial(combatant, "rat", "foes")
wolf = partial(combatant, "wolf", "wild")


def attack(*targets, **fields):
    return {"action": "attack", "targets": list(targets), **fields}


def hold(**fields):
    return {"action": "hold", **fields}


def move(x, y, **fields):
    return {"action": "move", "to": [x, y], **fields}


def retreat(**fields):
    return {"action": "retreat", **fields}


def recover(**fields):
    return {"action": "recover", **fields}


def deed(target, **what):
    return {"target": target, **what}


def spell(*deeds, **fields):
    return {"action": "other", "note": "a spell", "does": list(deeds), **fields}


def inflict(target, *effects, **fields):
    return spell(*(deed(target, effect=effect) for effect in effects), **fields)


def rolls(*faces, **fields):
    """The part of one who declares nothing, but has to roll."""
    return {"dice": list(faces), **fields}


def turn(**parts):
    """One round. Each part is a declaration, with that combatant's `dice` and `choose` in it."""
    script = {}
    for who, part in parts.items():
        declaration = dict(part)
        for key in ("dice", "choose"):
            if key in declaration:
                script.setdefault(key, {})[who] = declaration.pop(key)
        if declaration:
            script.setdefault("declare", {})[who] = declaration
    return script


class Played:
    """A fight's result by field, such as `hp["orc"]`, and what its events show."""

    def __init__(self, fight):
        self.fight = fight
        result = fight.result()
        self.end = (result["outcome"], result["winner"], result["rounds"])
        self.hp, self.status, self.at, self.weapon, self.conditions, self.items = (
            {who: figures[field] for who, figures in result["combatants"].items()}
            for field in ("hp", "status", "at", "weapon", "conditions", "items")
        )

    def events(self, kind):
        return [event for event in self.fight.events if isinstance(event, kind)]

    @property
    def rollers(self):
        return [roll.who for roll in self.events(Rolled)]

    @property
    def choices(self):
        return [(ask.actor, set(ask.options), ask.default) for ask in self.events(ChoiceAsked)]

    def totals(self, who):
        return [roll.total for roll in self.events(Rolled) if roll.who == who]

    def dice(self, who):
        rolled = [roll.dice for roll in self.events(Rolled) if roll.who == who]
        return [dice[1:] if dice.startswith("1d") else dice for dice in rolled]


class Ruleset:
    """Call it to play a script. A face that is left over or missing fails the test."""

    def __init__(self, name):
        self.name = name

    def load(self, roster, *rounds, **rules):
        document = {"ruleset": self.name, "rules": rules, "combatants": roster}
        return affray.load_scenario(document | ({"rounds": list(rounds)} if rounds else {}))

    def start(self, roster, **rules):
        return affray.Fight.start(self.load(roster, **rules), dice="entered")

    def __call__(self, roster, *rounds, **rules):
        if not rounds:
            return Played(self.start(roster, **rules))
        return Played(play_script(self.load(roster, *rounds, **rules)))


greatswords = Ruleset("greatswords")
steps = Ruleset("steps")
classic = Ruleset("classic")
both = pytest.mark.parametrize("play", [greatswords, steps], ids=lambda ruleset: ruleset.name)


def scratch(play, attacker, target, **fields):
    """Parts of a round in which an attack, made as declared, does 1 point."""
    if play is greatswords:
        return {attacker: attack(target, dice=[11], **fields)}
    return {attacker: attack(target, dice=[10], **fields), target: rolls(10)}


def waiting(fight):
    return sorted((request.kind, request.actor) for request in fight.pending)


@contextmanager
def refused(*codes):
    with pytest.raises(affray.Refused) as refusal:
        yield
    assert refusal.value.code in codes


@contextmanager
def unusable(place):
    with pytest.raises(affray.BadInput) as error:
        yield
    assert error.value.place == place
