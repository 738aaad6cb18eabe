"""A d20 game in which each combatant decides on its own turn: a ruleset for Affray.

Initiative is rolled once. A turn is a move and then an action. One who leaves an enemy's reach is
struck as it goes, and a hero who falls makes saves against death.
"""

from affray.engine import D20, Claims, Discloses, OldSchool

SAVES = 3  # so many against death, made or failed, settle it
ACTIONS = ("attack", "use", "recover", "retreat", "other", "dodge", "withdraw")


class Shortcuts(Claims):
    """Which rolls are alike, so that exact odds need not play every face."""

    def reading(self, state, roll):
        return roll.success if roll.purpose == "attack" else roll.total

    def read_with(self, state, roll):
        return "initiative" if roll.purpose == "initiative" and len(state.ids) == 2 else ""

    def joint_reading(self, rules, first, second):
        return first.total >= second.total


class Skirmish(OldSchool, frozen=True):
    name = "skirmish"
    revision = 1
    blind_declarations = False
    melee_holds = False
    claims = Shortcuts(totals_only=True, hp_only_fells=True)
    discloses = Discloses(rolls=True, facts=("parting", "dodge", "stable"))
    actions = {
        "dodge": "Attacks on you have disadvantage, until your next turn.",
        "withdraw": "Nobody strikes you for leaving their reach, this turn or the next.",
    }
    titles = {
        "X1": "Initiative",
        "X2": "Attacks",
        "X3": "Dodging",
        "X4": "Leaving reach",
        "X5": "Saves against death",
    }

    def falls_dying(self, who):
        return "hero" in who.tags

    def is_beaten(self, state, side):
        """The dying cannot hold the field, though a troll that will rise can."""
        members = [who for who in state.combatants.values() if who.side == side and who.in_fight]
        return bool(members) and all(who.dying for who in members)

    def play_round(self, table):
        everyone = table.combatants()
        for who in everyone:
            if "initiative" not in who.memory:  # in round 1, or as it joins
                roll = yield from table.roll(who, "initiative", None, D20, rule="X1")
                yield from table.remember(who, "initiative", roll.total)
        for who in sorted(everyone, key=lambda who: -who.memory["initiative"]):
            if who.dying:
                yield from self.save_against_death(table, who)
            if who.stands:
                yield from self.turn(table, who)
            yield from table.end_step()

    def turn(self, table, who):
        for fresh in "dodging", "reacted", "made", "failed":
            if who.memory.get(fresh):
                yield from table.remember(who, fresh, 0)

        move = yield from table.ask(who, "move", actions=["move"])
        if move.to:
            yield from self.leave(table, who, move.to)
            yield from table.walk(who)

        doors = ("open", "shut") if table.state.map else ()
        action = yield from table.ask(who, "action", actions=[*ACTIONS, *doors])
        if action.action == "retreat":
            yield from self.leave(table, who, None)
        elif action.action == "dodge":
            yield from table.remember(who, "dodging", 1)
            yield from table.tell("dodge", who, "{who} dodges.", "X3")
        elif action.action == "withdraw":
            yield from table.remember(who, "withdrew", table.state.round)
        yield from table.attack(who, self.strike)
        if action.action not in self.actions:
            yield from table.act(who)

    def leave(self, table, who, to):
        """Each enemy strikes once between its turns at one who sets out of its reach."""
        if who.memory.get("withdrew", -1) >= table.state.round - 1:
            return
        for enemy in table.combatants():
            if enemy.side == who.side or enemy.memory.get("reacted") or not who.stands:
                continue
            stays = to is not None and feet(enemy.at, to) <= enemy.weapon.reach
            if enemy.weapon.reach and table.can_attack(enemy, who) and not stays:
                yield from table.remember(enemy, "reacted", 1)
                text = "{who} strikes as {against} leaves its reach."
                yield from table.tell("parting", enemy, text, "X4", who)
                yield from table.afresh(self.blow, table, enemy, who, enemy.weapon.routine[0])

    def strike(self, table, who, target):
        for dice in who.weapon.routine:
            yield from table.afresh(self.blow, table, who, target, dice)
            if not target.stands:
                break

    def blow(self, table, who, target, dice):
        if not table.can_attack(who, target):  # the GM has stepped in
            return
        bonus = [("cr", who.stats["cr"], "X2"), ("weapon", who.weapon.bonus, "X2")]
        bonus += table.attack_terms(who, target, "X2")
        armor = [("ac", target.stats["ac"], "X2"), *table.defense_terms(target, who, "X2")]
        d20 = self.attack_dice(target)
        hit = yield from table.roll_attack(who, "attack", target, d20, bonus, "X2", needs=armor)
        if hit.success:
            was_dying = target.dying
            damage = yield from table.roll(who, "damage", target, dice, rule="X2", because=(hit,))
            yield from table.wound(target, damage.total, who, "X2", because=(damage,))
            if was_dying and target.dying:
                yield from self.count(table, target, "failed")

    def attack_dice(self, target):
        """Advantage against one who cannot act, and disadvantage against one who dodges."""
        if not target.can_act:
            return "2d20kh1"
        return "2d20kl1" if target.memory.get("dodging") else D20

    def save_against_death(self, table, who):
        if who.memory.get("made", 0) >= SAVES:
            return
        needs = [("death", 10, "X5")]
        save = yield from table.roll(who, "death_save", None, D20, rule="X5", needs=needs)
        if save.total == 20:
            yield from table.heal(who, 1, who, "X5", "will to live")
        else:
            yield from self.count(table, who, "made" if save.success else "failed")

    def count(self, table, who, how):
        yield from table.remember(who, how, who.memory.get(how, 0) + 1)
        if who.memory[how] == SAVES and how == "made":
            yield from table.tell("stable", who, "{who} is stable.", "X5")
        elif who.memory[how] == SAVES:
            yield from table.slay(who, "X5")


def feet(here, there):
    return 5 * max(abs(here[0] - there[0]), abs(here[1] - there[1]))
