"""The resolve phase: contests, damage and effects (G3, G5, G7, G10, G13, G14)."""

from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from affray.engine.abilities.kinds import Outcome
from affray.engine.dice.notation import AnyDice, largest, most_damage, sides_of
from affray.engine.ground import can_strike
from affray.engine.kit.options import NONE, Events
from affray.engine.round.asking import D20, Playing
from affray.engine.round.causes import Causes
from affray.engine.round.effects import Blame, inflict
from affray.engine.round.table import Plan, Table
from affray.engine.rulesets.greatswords import contest
from affray.engine.rulesets.greatswords.contest import challenges
from affray.engine.rulesets.greatswords.stats import armor_terms
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Bar, Contested, Judged, Lapsed, Rolled

if TYPE_CHECKING:
    from affray.engine.rulesets.greatswords import Greatswords

MOST_EXPLOSIONS = 100
_amount = itemgetter(1)  # of a term
_BARRED_BY = {"fumble": "G14h", "fended_off": "G10", "maneuver": "G13h", "beyond_reach": "G4h"}

Contests = dict[tuple[str, str, str], Contested]  # by kind, challenger and opponent
Effect = tuple[str, str, Blame, int | None, Causes]  # victim, name, blame, rounds and causes


def play(
    rules: "Greatswords", table: Table, attacks: list[contest.Attack], challengers: list[Plan]
) -> Playing[Contests]:
    yield table.enter("resolve")
    state = table.state
    contests = (yield from decide_contests(rules, table)) if challengers else {}
    verdicts = []
    for who, declared, target in attacks:
        if roll := state.this_round.rolls.get((who.id, "combat", target.id, 0)):
            attack = CombatRoll(rules, state, contests, who, declared, roll)
            while rules.criticals and (yield from table.afresh(attack.roll_critical, table)):
                pass
            verdict = attack.judged()
            # The target's declaration settles its AC, also where it does not defend.
            table.causes = (roll, target, *attack.criticals)
            if verdict.barred == "fended_off":
                table.causes += (contests["interpose", target.id, who.id],)
            yield verdict
            verdicts.append(verdict)
    yield from _land(rules, table, contests, verdicts)
    yield from table.end_step()
    return contests


def further_attack(rules: "Greatswords", table: Table, who: Combatant, target: Combatant) -> Events:
    """A plain combat roll of its own, which lands at once (A14)."""
    state = table.state
    declared = Declaration(targets=(target.id,), defend=state.declaration(who.id).defend)
    terms = rules.combat_terms(state, who, declared, target)
    roll = yield from table.roll_attack(who, "combat", target, D20, terms, "G3")
    attack = CombatRoll(rules, state, {}, who, declared, roll)
    while rules.criticals and (yield from table.afresh(attack.roll_critical, table)):
        pass
    yield table.link(verdict := attack.judged(), roll, *attack.criticals)
    if _lands(table, verdict):
        yield from table.land([_blow(table, verdict)])


def _is_fumble(rules: "Greatswords", roll: Rolled) -> bool:
    return rules.fumbles and roll.purpose == "combat" and roll.faces == (1,)


def decide_contests(rules: "Greatswords", table: Table) -> Playing[Contests]:
    state, rolls = table.state, table.state.this_round.rolls
    contests: Contests = {}
    for who, declared in table.declared():
        for kind in challenges(who, declared):
            for name in declared.targets:
                own = rolls.get((who.id, "combat", name, 0))
                theirs = rolls.get((name, "combat", who.id, 0))
                theirs = theirs or rolls.get((name, "resist", who.id, 0))
                # Two who force each other have one contest (G13h).
                if not own or (kind == "force" and (kind, name, who.id) in contests):
                    continue
                if theirs:
                    higher = own if own.total > theirs.total else theirs
                    unwon = own.total == theirs.total or _is_fumble(rules, higher)
                    winner = "" if unwon else higher.who
                    contest = Contested(who.id, kind, name, own.total, theirs.total, winner, "G5")
                elif state.combatants[name].helpless:
                    winner = "" if _is_fumble(rules, own) else who.id
                    contest = Contested(who.id, kind, name, own.total, 0, winner, "G5", True)
                else:
                    continue
                contests[kind, who.id, name] = contest
                yield table.link(contest, own, theirs)
    return contests


def won(contests: Contests, kind: str, who: str, against: str) -> Contested | None:
    """The contest, if there was one and its challenger won it."""
    contest = contests.get((kind, who, against))
    return contest if contest and contest.winner == who else None


class CombatRoll:
    """One combat roll. All is read afresh, since the GM may step in between a critical's dice."""

    def __init__(
        self,
        rules: "Greatswords",
        state: State,
        contests: Contests,
        who: Combatant,
        declared: Declaration,
        roll: Rolled,
    ) -> None:
        self._rules, self._state, self._contests = rules, state, contests
        self._who, self._declared, self._roll = who, declared, roll
        self.criticals: Causes = ()

    def roll_critical(self, table: Table) -> Playing[bool]:
        """The next of a critical's rolls, if one is due."""
        if due := self._critical_dice(self._bar())[1]:
            dice, die = due
            who, roll = self._who, self._roll
            rolling = table.roll(
                who, "critical", roll.against, dice, (), "G14", die, because=(roll,)
            )
            extra = yield from rolling
            self.criticals += (extra,)
        return bool(due)

    def judged(self) -> Judged:
        who, roll, barred = self._who, self._roll, self._bar()
        armor = armor_terms(self._state, self._state.combatants[roll.against], who)
        ac, cap = sum(map(_amount, armor)), most_damage(who.weapon)
        done = 0 if barred else min(max(roll.total - ac, 0), cap)
        critical = self._rules.criticals and self._is_critical(barred)
        return Judged(
            who.id, roll.against, who.weapon.name, roll.total, armor, ac, cap, done,
            _BARRED_BY.get(barred, "G3"), barred, critical,
            self._critical_dice(barred)[0] if critical else 0,
        )  # fmt: skip

    def _bar(self) -> Bar:
        """Why it does no damage and is no critical, however good."""
        who, against, declared = self._who, self._roll.against, self._declared
        if self._rules.fumbles and _is_fumble(self._rules, self._roll):
            return "fumble"
        if self._contests and won(self._contests, "interpose", against, who.id):
            return "fended_off"
        if declared.maneuver:
            return "maneuver"
        state = self._state
        if declared.disengage and not can_strike(who, who.at, state.combatants[against], state.map):
            return "beyond_reach"
        return ""

    def _is_critical(self, barred: Bar) -> bool:
        return self._rules.criticals and self._roll.faces == (20,) and not barred

    def _critical_dice(self, barred: Bar) -> tuple[int, tuple[AnyDice, int] | None]:
        """The extra damage so far, and any dice that are still due, with their place."""
        if not self._is_critical(barred) or self._declared.on_critical:
            return 0, None
        dice, extra = largest(self._who.weapon), 0
        sides = sides_of(dice)
        explodes = self._rules.exploding and max(sides) > 1
        for again in range(1 + MOST_EXPLOSIONS if explodes else 1):
            label = self._who.id, "critical", self._roll.against, again * dice.number
            if not (roll := self._state.this_round.rolls.get(label)):
                thrown = dice._replace(modifier=0) if again else dice  # a modifier counts once
                return extra, (thrown, label[3])
            extra += roll.total
            if roll.faces != sides:
                break
        return max(extra, 0), None


def _land(rules: "Greatswords", table: Table, contests: Contests, verdicts: list[Judged]) -> Events:
    """Healing, then all damage together, then effects (G7, C11)."""
    state = table.state
    everyone = state.combatants
    outcomes = [_blow(table, verdict) for verdict in verdicts if _lands(table, verdict)]
    has_effects = contests or rules.fumbles or rules.criticals
    effects = list(_effects(rules, state, contests, verdicts)) if has_effects else []
    for who, declared in table.plans:
        if declared.ability or declared.action == "other":
            for outcome in (yield from table.outcomes(who)):
                victim, deed, blame, ability = outcome[:4]
                if deed.effect and not ability:
                    effects.append(
                        (victim.id, deed.effect, blame, int(deed.rounds or 0), outcome.because)
                    )
                else:
                    outcomes.append(outcome)
    if outcomes:
        yield from table.land(outcomes)
    disarmed = set()
    for name, effect, blame, rounds, because in effects:
        if effect == "disarm" and name in disarmed:
            yield table.link(
                Lapsed(blame.source, effect, "already_disarmed", "G7h", name), *because
            )
            continue
        if effect == "disarm" and not everyone[name].weapon.natural:
            disarmed.add(name)
        yield from table.link_all(inflict(state, everyone[name], effect, blame, rounds), because)


def _lands(table: Table, verdict: Judged) -> bool:
    if verdict.damage or verdict.extra:
        return True
    return table.has_content and not verdict.barred and table.is_sure(verdict.who, verdict.against)


def _blow(table: Table, verdict: Judged) -> Outcome:
    who, victim = table.state.combatants[verdict.who], table.state.combatants[verdict.against]
    rule, cause = ("G14", "critical") if verdict.extra else ("G3", "combat")
    return table.blow(victim, verdict.damage + verdict.extra, who, rule, cause, because=(verdict,))


def _effects(
    rules: "Greatswords", state: State, contests: Contests, verdicts: list[Judged]
) -> Iterator[Effect]:
    for verdict in verdicts:
        who, against = verdict.who, verdict.against
        if verdict.barred == "fumble" and rules.fumble_effect != NONE:
            yield who, rules.fumble_effect, Blame(who, "fumble", "G14h"), None, (verdict,)
        elif contests and (contest := won(contests, "maneuver", who, against)):
            blame = Blame(who, "maneuver", "G13h")
            yield against, state.declaration(who).maneuver, blame, None, (contest,)
        elif verdict.critical and (effect := state.declaration(who).on_critical):
            yield against, effect, Blame(who, "critical", "G14"), None, (verdict,)
