"""Runs under a release, plays random fights, and prints what a user could have stored of each.

It uses only what was public in release 1.0.0. Never bring it up to date.
"""

import json
import random
import sys
from contextlib import suppress
from pathlib import Path

import affray
from affray.engine import D20, Blame, wound
from tests.differential import choices

RULESETS = [*["greatswords", "steps"] * 5, "slugfest"]


@affray.register
class Slugfest(affray.Ruleset, frozen=True):
    """The example of release 1.0.0's manual. Today's code cannot play it, but reads its logs."""

    name = "slugfest"
    revision = 1
    stats = {"guard": 10}

    def play(self, table, pause):
        state = table.state
        if not pause:
            yield table.enter("resolve")
        for who, declared in table.declared(since=pause.actor if pause else ""):
            for target in [state.combatants[name] for name in declared.targets[:1]]:
                if who.stands and target.stands:
                    guard = ("guard", -target.stats["guard"], "X1")
                    yield (roll := table.roll(who.id, "punch", target.id, D20, [guard], "X1"))
                    yield from wound(target, roll.total, Blame(who.id, "attack", "X1"))
                    table.check_end()
        yield table.enter("settle")


class Player:
    """Gives one fight random commands, of which some are refused."""

    def __init__(self, number):
        self.rng = rng = random.Random(number)
        self.ruleset, self.sealed = RULESETS[number % len(RULESETS)], {}
        self.act_rate = rng.choice([0, 0.1, 0.3])
        dice = rng.choice(["seed", "committed", "entered", "entered", "entered"])
        self.seeded = dice != "entered" or rng.random() < 0.7
        source = {"secret": choices.SECRET} if dice == "committed" else {"seed": number}
        self.fight = affray.Fight.start(
            choices.scenario(rng, self.ruleset),
            dice=dice,
            sealed=rng.random() < 0.2,
            fight_id=rng.choice(["", "f1"]),
            **(source if self.seeded else {}),
        )

    def play(self):
        rng = self.rng
        by_bots = self.seeded and rng.random() < 0.3
        for _ in range(rng.randint(0, 40) if by_bots else 150):
            if not self.fight.over:
                self.turn()
            elif rng.random() < 0.2:
                self.give("gm", rewind=rng.randint(1, self.fight.state.round), reason="again")
            else:
                break
        if by_bots and not self.fight.over:
            affray.play_out(self.fight, rng.choice(["sensible", "random"]))
        return self.fight

    def turn(self):
        rng, state = self.rng, self.fight.state
        request = rng.choice(self.fight.pending)
        actor, by = request.actor, rng.choice(["gm", "seat"])
        if rng.random() < self.act_rate / (3 if request.kind in ("declare", "seal") else 1):
            for _ in range(rng.choice([1, 1, 2, 4])):
                self.give("gm", **choices.act(rng, self.ruleset, self.fight.state, request))
        elif rng.random() < 0.04 or request.kind == "proceed":
            self.give("default", request)
        elif request.kind in ("declare", "seal"):
            self.declare(request, by)
        elif request.kind == "open":
            self.give("declare", actor, **self.sealed[actor])
            if any(one.id == request.id and one.actor == actor for one in self.fight.pending):
                self.give("default", request)
        elif request.kind == "choose":
            self.give("choose", actor, rng.choice(request.options), by=by)
        elif request.kind == "roll":
            faces = choices.faces(rng, request.dice) if rng.random() < 0.8 else None
            self.give("roll", actor, faces, request=request.id)
        else:
            self.give("rule", actor, choices.deeds(rng, state))

    def declare(self, request, by):
        rng, actor = self.rng, request.actor
        if rng.random() < 0.1:  # perhaps in place of an earlier declaration
            actor = rng.choice(sorted(self.fight.state.combatants))
        try:
            menu = self.fight.menu(actor)
            if rng.random() < 0.3:
                menu = self.fight.menu(actor, rng.choice(menu.weapons))
        except affray.Refused:
            return
        fields = choices.declaration(rng, self.fight.state, menu, by) | {"by": by}
        if request.kind == "seal" or self.fight.secret:
            fields["salt"] = f"salt {rng.random()}"
        if self.give(request.kind, actor, **fields):
            self.sealed[actor] = fields

    def give(self, method, *args, **fields):
        with suppress(affray.Refused):
            getattr(self.fight, method)(*args, **fields)
            return True
        return False


def fights(count):
    """The samples bring in what release 1.1.0 added: maps, abilities, reserves and hiding."""
    yield from (Player(number).play() for number in range(count))
    for sample in sorted(Path().glob("**/samples/*.toml")):
        for seed in range(max(count // 30, 1)):
            fight = affray.Fight.start(sample, seed=seed)
            affray.play_out(fight, ["sensible", "random"][seed % 2])
            yield fight


def stored(fight):
    case = {"log": b"".join(fight.lines).decode(), "result": fight.result()}
    with suppress(affray.BadInput):  # no round was played
        case["scenario"] = affray.extract(fight.lines)
    return case


if __name__ == "__main__":
    assert Path(affray.__file__).samefile("affray/__init__.py")
    for each in fights(int(sys.argv[1])):
        print(json.dumps(stored(each)))
