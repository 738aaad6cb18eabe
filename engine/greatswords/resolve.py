"""The resolve phase: contests, damage and effects (G3, G5, G7, G10, G13, G14)."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from affray.engine.effects import Blame, damage, deeds_of, fall, heal, inflict
from affray.engine.greatswords.contest import challenges
from affray.engine.greatswords.stats import armor_terms, cap_of
from affray.engine.ground import can_strike
from affray.engine.notation import Dice, parse_dice
from affray.engine.ruleset import NONE, Events, Pause
from affray.engine.state import Combatant, State
from affray.engine.table import Table
from affray.events.commands import Declaration, Deed, Event
from affray.events.consequences import Bar, Contested, Judged, Lapsed, Rolled

if TYPE_CHECKING:
    from affray.engine.greatswords import Greatswords

MOST_EXPLOSIONS = 100
_BARRED_BY = {"fumble": "G14h", "fended_off": "G10", "maneuver": "G13h", "beyond_reach": "G4h"}

Ruled = list[tuple[Deed, Blame]]


def _is_fumble(rules: "Greatswords", roll: Rolled) -> bool:
    return rules.fumbles and roll.purpose == "combat" and roll.faces == (1,)


def contests(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    yield table.enter("resolve")
    now = table.state.this_round
    for who, declared in table.declared():
        for kind in challenges(who, declared):
            for name in declared.targets:
                own = now.rolls.get((who.id, "combat", name, 0))
                theirs = now.rolls.get((name, "combat", who.id, 0)) or now.rolls.get(
                    (name, "resist", who.id, 0)
                )
                # Two who force each other have one contest (G13h).
                if (
                    own
                    and theirs
                    and not (kind == "force" and (kind, name, who.id) in now.contests)
                ):
                    higher = own if own.total > theirs.total else theirs
                    unwon = own.total == theirs.total or _is_fumble(rules, higher)
                    winner = "" if unwon else higher.who
                    yield Contested(who.id, kind, name, own.total, theirs.total, winner, "G5")


def judge_rolls(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state, now = table.state, table.state.this_round
    for who, declared in table.declared(pause.actor if pause else ""):
        for name in declared.targets:
            roll = now.rolls.get((who.id, "combat", name, 0))
            if not roll or (who.id, name) in now.judged:
                continue
            target = state.combatants[name]
            armor = armor_terms(state, target, who)
            ac, cap = sum([term[1] for term in armor]), cap_of(who.weapon)
            barred = _bar(rules, state, who, declared, roll)
            done = 0 if barred else min(max(roll.total - ac, 0), cap)
            critical = rules.criticals and roll.faces == (20,) and not barred
            extra = 0
            if critical and not declared.on_critical:
                extra = yield from _critical_dice(rules, table, who, name)
            rule = _BARRED_BY.get(barred, "G3")
            yield Judged(
                who.id, name, who.weapon.name, roll.total, armor, ac, cap, done, rule,
                barred, critical, extra,
            )  # fmt: skip


def _bar(
    rules: "Greatswords", state: State, who: Combatant, declared: Declaration, roll: Rolled
) -> Bar:
    """Why a roll does no damage and is no critical, however good."""
    if _is_fumble(rules, roll):
        return "fumble"
    if state.this_round.contests.get(("interpose", roll.against, who.id)) == roll.against:
        return "fended_off"
    if declared.maneuver:
        return "maneuver"
    if declared.disengage and not can_strike(who, who.at, state.combatants[roll.against]):
        return "beyond_reach"
    return ""


def _critical_dice(
    rules: "Greatswords", table: Table, who: Combatant, against: str
) -> Generator[Event, None, int]:
    dice, extra = parse_dice(who.weapon.damage), 0
    explodes = rules.exploding and dice.sides > 1
    for again in range(1 + MOST_EXPLOSIONS if explodes else 1):
        die = again * dice.number
        roll = table.state.this_round.rolls.get((who.id, "critical", against, die))
        if not roll:
            thrown = Dice(dice.number, dice.sides) if again else dice  # a modifier counts once
            yield (roll := table.roll(who.id, "critical", against, thrown, (), "G14", die))
        extra += roll.total
        if min(roll.faces) < dice.sides:
            break
    return max(extra, 0)


def land(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    """Healing, then all damage together, then effects (G7, C11)."""
    state = table.state
    everyone = state.combatants
    ruled: Ruled = [
        (deed, Blame(who.id, "ruled", "C11"))
        for who, declared in table.declared()
        if declared.action == "other" and who.stands
        for deed in deeds_of(state, who.id)
    ]
    for deed, blame in ruled:
        if deed.heal:
            yield from heal(everyone[deed.target], deed.heal, blame)
    struck = set()
    for victim, amount, blame in _blows(state, ruled):
        struck.add(victim)
        yield damage(everyone[victim], amount, blame)
    for victim in sorted(struck):
        yield from fall(everyone[victim])
    disarmed = set()
    for victim, effect, blame in _effects(rules, state, ruled):
        if effect == "disarm" and victim in disarmed:
            yield Lapsed(blame.source, effect, "already_disarmed", "G7h", victim)
            continue
        if effect == "disarm" and not everyone[victim].weapon.natural:
            disarmed.add(victim)
        yield from inflict(state, everyone[victim], effect, blame)
    table.check_end()


def _blows(state: State, ruled: Ruled) -> Iterator[tuple[str, int, Blame]]:
    for judged in state.this_round.judged.values():
        if judged.extra:
            yield judged.against, judged.damage + judged.extra, Blame(judged.who, "critical", "G14")
        elif judged.damage:
            yield judged.against, judged.damage, Blame(judged.who, "combat", "G3")
    for deed, blame in ruled:
        if deed.damage:
            yield deed.target, deed.damage, blame


def _effects(rules: "Greatswords", state: State, ruled: Ruled) -> Iterator[tuple[str, str, Blame]]:
    now = state.this_round
    for (who, against), judged in now.judged.items():
        if judged.barred == "fumble" and rules.fumble_effect != NONE:
            yield who, rules.fumble_effect, Blame(who, "fumble", "G14h")
        elif now.contests.get(("maneuver", who, against)) == who:
            yield against, state.declaration(who).maneuver, Blame(who, "maneuver", "G13h")
        elif judged.critical and (effect := state.declaration(who).on_critical):
            yield against, effect, Blame(who, "critical", "G14")
    for deed, blame in ruled:
        if deed.effect:
            yield deed.target, deed.effect, blame
