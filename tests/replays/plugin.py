"""Rulesets with no Teller of their own, which are found only while `installed`."""

from contextlib import contextmanager
from typing import ClassVar
from unittest.mock import patch

import affray
from affray.engine import D20, Greatswords, Option
from affray.engine.kit.registry import RULESETS


class Tavern(affray.Ruleset, frozen=True):
    name = "tavern"
    revision = 1
    stats: ClassVar = {"guard": 10, "venom": 0}
    actions: ClassVar = {"drink": "Regain a d4."}
    declares: ClassVar = {"stance": Option("How you stand.", ("low", "high"))}
    titles: ClassVar = {"T1": "Punches", "S1": "Swigs"}

    rowdy: bool = True

    def play_round(self, table):
        for who, declared in table.declared():
            if declared.action == "drink":
                swig = yield from table.roll(who, "swig", None, "1d4", rule="S1")
                yield from table.heal(who, swig.total, who, "S1", "ale")
            yield from table.attack(who, self._punch)
        for who, _ in table.declared():
            yield from table.wound(who, who.stats["venom"], who, "T3", "poison")

    def _punch(self, table, who, target):
        needs = [("guard", target.stats["guard"], "T1")]
        if (yield from table.roll(who, "punch", target, D20, rule="T1", needs=needs)).success:
            yield from table.roll(target, "duck", who, "1d6", rule="T1")
            force = yield from table.roll(who, "heft", target, "2d6x10", rule="T2")
            yield from table.tell("roar", who, "{who} roars {times} times", "T2", target, times=3)
            yield from table.wound(target, force.total, who, "T2", "punch")


class Housebound(Greatswords, frozen=True):
    name = "housebound"


@contextmanager
def installed(ruleset):
    with patch.dict(RULESETS, {ruleset.name: {1: ruleset}}):
        yield


def brawl():
    """The hero drinks and is punched, and then misses the troll, who has venom in it."""
    combatants = [
        {"id": "hero", "side": "party", "hp": 90, "max_hp": 99, "guard": 12},
        {"id": "troll", "side": "foes", "hp": 30, "venom": 2},
    ]
    fight = affray.Fight.start({"ruleset": "tavern", "combatants": combatants}, dice="entered")
    fight.declare("hero", action="drink")
    fight.declare("troll", targets=["hero"], stance="low")
    for who, faces in ("hero", [3]), ("troll", [12]), ("hero", [1]), ("troll", [3, 4]):
        fight.roll(who, faces)
    fight.declare("hero", targets=["troll"])
    fight.declare("troll")
    fight.roll("hero", [9])
    return fight.lines
