import re

import affray
from affray.cli.telling import tell
from tests.replays.plugin import installed


class Ambush(affray.Ruleset, frozen=True):
    """A move and an action. Whoever sets out to move is struck for 5."""

    name = "ambush"
    revision = 1
    blind_declarations = False

    def play_round(self, table):
        for who in table.combatants():
            if (yield from table.ask(who, "move")).to:
                yield from table.wound(who, 5, None, "X1", "trap")
            yield from table.walk(who)
            yield from table.ask(who, "action")


def test_declarations_on_a_turn_are_told_where_they_are_made_and_the_fallen_do_not_walk(capsys):
    combatants = [
        {"id": who, "side": side, "hp": 5, "at": [x, 0]}
        for who, side, x in (("ann", "party", 0), ("bo", "party", 1), ("orc", "foes", 9))
    ]
    with installed(Ambush):
        fight = affray.Fight.start({"ruleset": "ambush", "combatants": combatants}, seed=1)
        fight.declare("ann", action="move", to=[0, 3])
        for who in "bo", "bo", "orc", "orc":
            fight.declare(who)
        tell(fight.lines)
    assert re.findall(r"^ +\d+  (.+)", capsys.readouterr().out, re.MULTILINE) == [
        "ann makes for [0, 3].",
        "ann takes 5 damage from trap, leaving 0 hp.",
        "ann goes down.",
        "ann is down, and loses the round.",
        "bo holds.",
        "orc holds.",
    ]
