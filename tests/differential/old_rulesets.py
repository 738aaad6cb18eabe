"""Rulesets as their authors wrote them for release 1.0.0. Never bring them up to date."""

import affray
from affray.engine import D20, Blame, Dice, Greatswords, Steps, heal, inflict, wound


@affray.register
class Slugfest(affray.Ruleset, frozen=True):
    """The manual's."""

    name = "old-slugfest"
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


@affray.register
class HitThenDamage(affray.Ruleset, frozen=True):
    """A hit, a choice and a damage roll, each of which finds its place again by hand."""

    name = "old-hit-then-damage"
    revision = 1
    stats = {"guard": 8}

    damage_die: int = 8

    def play(self, table, pause):
        if not pause:
            yield table.enter("resolve")
        for who, declared in table.declared(since=pause.actor if pause else ""):
            stage = pause.purpose if pause and pause.actor == who.id else "hit"
            for target in [table.state.combatants[name] for name in declared.targets[:1]]:
                if who.stands and target.stands:
                    yield from self.strike(table, who, target, stage)
        yield table.enter("settle")

    def strike(self, table, who, target, stage):
        blame = Blame(who.id, "attack", "X2")
        if stage == "hit":
            yield (roll := table.roll(who.id, "hit", target.id, D20, [], "X1"))
            if roll.total < target.stats["guard"]:
                return
        if stage != "damage":
            answer = table.choose(who.id, "blow", target.id, ("wound", "blind"), "wound", "X2")
            if answer == "blind":
                yield from inflict(table.state, target, "blind", blame)
                return
        dice = Dice(2, self.damage_die, -1)
        yield (roll := table.roll(who.id, "damage", target.id, dice, [], "X2"))
        yield from wound(target, roll.total, blame)
        table.check_end()


@affray.register
class TunedGreatswords(Greatswords, frozen=True):
    name = "old-tuned-greatswords"

    wounded_penalty: int = 2

    def combat_terms(self, state, actor, declaration, target):
        penalty = self.wounded_penalty if actor.hp < target.hp else 0
        terms = super().combat_terms(state, actor, declaration, target)
        return [*terms, ("wounded", -penalty, "X1")]

    def most_targets(self, weapon):
        return 1 if weapon.range else 2

    def offers(self, actor):
        return super().offers(actor) | {"force": ()}

    def check(self, state, actor, weapon, declaration):
        super().check(state, actor, weapon, declaration)
        if declaration.force:
            raise affray.Refused("unknown_option", "nobody forces at this table")


@affray.register
class TunedSteps(Steps, frozen=True):
    name = "old-tuned-steps"

    step_size: int = 2

    def steps_in(self, margin):
        return int(margin / self.step_size)

    def offers(self, actor):
        return super().offers(actor) | {"style": ("strike", "quick")}

    def check(self, state, actor, weapon, declaration):
        if declaration.style == "heavy":
            raise affray.Refused("unknown_option", "no heavy blows at this table")
        super().check(state, actor, weapon, declaration)


def regenerating(table, pause, play):
    """Wraps `play`, and leaves every pause to it."""
    if not pause:
        for who, _ in table.declared():
            if who.stands:
                yield from heal(who, 1, Blame(who.id, "attack", "X1"))
    yield from play(table, pause)
    for who, declared in table.declared():
        if who.stands and declared.action == "hold":
            yield from wound(who, 1, Blame(who.id, "attack", "X2"))
            table.check_end()


def ominous(table, pause, play):
    """Wraps `play` between rolls of its own, and passes on only the pauses that are not its own."""
    if not pause or pause.purpose == "omen":
        yield from roll_for_all(table, "omen", pause)
        pause = None
    if not pause or pause.purpose != "nerve":
        yield from play(table, pause)
        pause = None
    yield from roll_for_all(table, "nerve", pause)


def roll_for_all(table, purpose, pause):
    for who, declared in table.declared(since=pause.actor if pause else ""):
        if who.stands and declared.targets:
            foe = declared.targets[0]
            yield (roll := table.roll(who.id, purpose, foe, Dice(1, 6), [], "X1"))
            if roll.total == 1:
                yield from inflict(table.state, who, "maim", Blame(foe, "attack", "X1"))


def brawling(table, pause):
    """Replaces `play` wholly, and keeps the stats, options and checks."""
    if not pause:
        yield table.enter("resolve")
    for who, declared in table.declared(since=pause.actor if pause else ""):
        for target in [table.state.combatants[name] for name in declared.targets[:1]]:
            if who.stands and target.stands:
                yield (roll := table.roll(who.id, "brawl", target.id, Dice(2, 4), [], "X1"))
                yield from wound(target, roll.total, Blame(who.id, "attack", "X1"))
                table.check_end()
    yield table.enter("settle")


@affray.register
class RegeneratingGreatswords(Greatswords, frozen=True):
    name = "old-regenerating-greatswords"

    def play(self, table, pause):
        return regenerating(table, pause, super().play)


@affray.register
class RegeneratingSteps(Steps, frozen=True):
    name = "old-regenerating-steps"

    def play(self, table, pause):
        return regenerating(table, pause, super().play)


@affray.register
class OminousGreatswords(Greatswords, frozen=True):
    name = "old-ominous-greatswords"

    def play(self, table, pause):
        return ominous(table, pause, super().play)


@affray.register
class OminousSteps(Steps, frozen=True):
    name = "old-ominous-steps"

    def play(self, table, pause):
        return ominous(table, pause, super().play)


@affray.register
class BrawlingGreatswords(Greatswords, frozen=True):
    name = "old-brawling-greatswords"

    def play(self, table, pause):
        return brawling(table, pause)


@affray.register
class BrawlingSteps(Steps, frozen=True):
    name = "old-brawling-steps"

    def play(self, table, pause):
        return brawling(table, pause)
