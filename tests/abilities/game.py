"""A fight with the pack `basic` and entered dice, which reads the same under every ruleset.

The party acts first. Everyone has 20 hit points and a d8 sword, and saves on 15.
"""

import copy

import pytest

import affray
from affray.engine import D20


class Brawl(affray.Ruleset, frozen=True):
    """A plug-in that knows nothing of abilities."""

    name, revision = "abilities-brawl", 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.punch)

    def punch(self, table, who, target):
        terms = table.attack_terms(who, target, "X1")
        yield from table.roll_attack(who, "attack", target, D20, terms, "X1")
        damage = yield from table.roll(who, "damage", target, who.weapon.damage, rule="X1")
        yield from table.wound(target, damage.total, who, "X1")


RULESETS = ["greatswords", "steps", "classic", Brawl.name]
everywhere = pytest.mark.parametrize("ruleset", RULESETS)


def use(ability, *targets, **fields):
    return {"ability": ability, "targets": list(targets), **fields}


class Game:
    def __init__(self, ruleset, *roster, **scenario):
        document = {"ruleset": ruleset, "packs": ["basic"], "combatants": list(roster)}
        self.fight = affray.Fight.start(document | scenario, dice="entered")
        self._d20 = []

    def __getitem__(self, who):
        return self.fight.state.combatants[who]

    def hp(self, *ids):
        return [self[who].hp for who in ids]

    def events(self, kind):
        return [event for event in self.fight.events if isinstance(event, kind)]

    def play(self, *, blow=None, answers=(), dice=(), d20=(), **declarations):
        """One round. Each attack does `blow`, and other rolls take `dice`, all in order.

        Attack rolls show `d20`, if that is given, and must be just so many.
        """
        fight, number = self.fight, self.fight.state.round
        for request in list(fight.pending):
            fight.declare(request.actor, **declarations.pop(request.actor, {}))
        assert not declarations, "these were not asked to declare"
        self._d20 = list(d20)
        self.answer(number, blow, answers, dice)
        assert not self._d20
        return self

    def answer(self, number, blow=None, answers=(), dice=()):
        dice, answers = list(dice), list(answers)
        while self.fight.pending and (request := self.fight.pending[0]).kind != "declare":
            self.fight = copy.copy(self.fight)  # so that every pause is picked up afresh
            if request.kind == "choose":
                self.fight.choose(request.actor, answers.pop(0) if request.ability else "none")
            else:
                self.fight.roll(request.actor, self._faces(request, blow, dice))
        assert (dice, answers) == ([], [])
        assert self.fight.over or self.fight.state.round >= number
        assert affray.audit(self.fight.lines).sound
        return self

    def _faces(self, request, blow, dice):
        if request.ability:
            return dice.pop(0)
        if request.purpose == "attack" and self._d20:
            return self._d20.pop(0)
        if request.purpose == "initiative":
            return 6 if self[request.actor].side == "party" else 1
        if request.purpose in ("combat", "damage"):
            return blow + 10 if request.purpose == "combat" else blow
        return {"attack": 14, "defense": 10}[request.purpose]  # two steps up: the base die
