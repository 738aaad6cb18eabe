"""A boxing match: a ruleset and a bot for Affray."""

from typing import Annotated

from affray import Declaration, Ruleset
from affray.engine import D20, Option, about


class Slugfest(Ruleset, frozen=True):
    name = "slugfest"
    revision = 1
    stats = {"guard": 10}
    declares = {"haymaker": Option("Swing at −4 to hit, for 2d8 in place of 1d8.")}
    actions = {"breathe": "Regain 1d4 hit points."}
    help = {
        "guard": "What a punch must roll to land.",
        "blow.stand": "Take all of it.",
        "blow.drop": "Take half, and lose the next round.",
    }
    titles = {"X1": "Punches", "X2": "Haymakers", "X3": "Heavy blows", "X4": "Breathers"}

    heavy: Annotated[int, about("The least damage of a heavy blow (X3).")] = 7

    def play_round(self, table):
        for who, declared in table.declared():
            yield from table.take_turn(who, self.punch)
            if declared.action == "breathe" and who.can_act:
                rest = yield from table.roll(who, "breather", None, "1d4", rule="X4")
                yield from table.heal(who, rest.total, who, "X4", "breather")

    def punch(self, table, who, target):
        wild = table.state.declaration(who.id).option("haymaker")
        terms = [("haymaker", -4 if wild else 0, "X2"), *table.attack_terms(who, target, "X1")]
        guard = [("guard", target.stats["guard"], "X1"), *table.defense_terms(target, who, "X1")]
        hit = yield from table.roll_attack(who, "punch", target, D20, terms, "X1", needs=guard)
        if not hit.success:
            return
        blow = yield from table.roll(who, "damage", target, "2d8" if wild else "1d8", rule="X1")
        amount = blow.total
        if amount >= self.heavy and target.can_act:
            answer = yield from table.choose(target, "blow", who, ("stand", "drop"), "stand", "X3")
            if answer == "drop":
                amount //= 2
                yield from table.tell("drop", target, "{who} rolls with the punch.", "X3")
                yield from table.inflict(target, "stun", who, "X3")
        yield from table.wound(target, amount, who, "X1")

    def tactics(self, situation):
        if situation.target.stats["guard"] <= 10:
            yield {"haymaker": True}


def slugger(view, request):
    """Swings wildly at the weakest, and never drops."""
    if request.kind == "choose":
        return request.default
    plain = Declaration(targets=(min(view.enemies(), key=lambda enemy: enemy.hp).id,))
    wild = plain.having(haymaker=True)
    return wild if view.is_legal(wild) else plain
