"""An ability as it is used or triggered: its cost, its saves and its dice (A2, A5, A7).

What it does is returned as outcomes, which have yet to land.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.abilities.aiming import (
    Occasion,
    aim_of,
    figure,
    fits,
    in_area,
    passes,
    same_word,
    slain_by,
    struck_by,
)
from affray.engine.abilities.carrying import MORALE, can_pay, carried, item_spent, uses_left
from affray.engine.dice.notation import Dice
from affray.engine.ground import Goal
from affray.engine.kit.options import NONE
from affray.engine.round.asking import D20, Asker, Playing
from affray.engine.round.effects import Blame, restock
from affray.engine.state import Combatant
from affray.events.abilities import Ability, Deed, Save
from affray.events.commands import Declaration
from affray.events.consequences import DamageAdjusted, Lapsed, Square, Used
from affray.events.limits import MAX_HP, MAX_ROUNDS
from affray.events.sheets import Weapon

USE = "use"
# The amounts of a deed, each with the purpose of its roll.
_AMOUNTS = {
    "damage": "damage",
    "heal": "healing",
    "regenerate": "healing",
    "by": "drain",
    "rounds": "duration",
}
_MORALE_DICE = Dice(2, 6)


class Outcome(NamedTuple):
    """A deed whose amounts are numbers. One with a `weapon` is the blow of an attack."""

    victim: Combatant
    deed: Deed
    blame: Blame
    ability: str = ""
    weapon: Weapon | None = None
    multipliers: Sequence["Outcome"] = ()


Outcomes = list[Outcome]


def use(table: Asker, user: Combatant, declared: Declaration) -> Playing[Outcomes]:
    """The ability that was declared, from where its user now stands."""
    state, name = table.state, declared.ability
    ability = dict(carried(state, user, "used")).get(name)
    if not ability or not can_pay(user, name, ability):
        yield Lapsed(user.id, USE, "used_up", "A1", ability=name)
        return []
    aim, targets = aim_of(state, user, declared), []
    for mark in [aim.mark, *map(state.combatants.__getitem__, declared.targets[1:])]:
        goal = Goal(mark, aim.within)
        if isinstance(mark, Combatant) and (
            mark.status == "fled" or not (ability.area or mark is user or fits(ability, user, mark))
        ):
            yield Lapsed(user.id, USE, "target_gone", "A3", goal.id, name)
        elif not goal.is_reached(state, user.at):
            why = goal.why_not_reached(user.at)
            yield Lapsed(user.id, USE, why, "A3" if why == "too_far" else "M4", goal.id, name)
        elif ability.area:
            caught = in_area(state, ability, user, goal.at)
            occasion = Occasion("used", user)
            if declared.careful and not caught:
                yield Lapsed(user.id, USE, "nobody_in_area", "A3", ability=name)
                return []
            for ally in caught if declared.careful else ():
                if ally.side == user.side and passes(state, ability, occasion, ally):
                    yield Lapsed(user.id, USE, "ally_in_area", "A3", ally.id, name)
                    return []
            return (yield from _take_effect(table, name, occasion, caught, goal.at))
        elif isinstance(mark, Combatant):
            targets.append(mark)
    if not targets:
        return []
    return (yield from _take_effect(table, name, Occasion("used", user), targets))


def triggered(table: Asker, occasion: Occasion, but: Collection[str] = ()) -> Playing[Outcomes]:
    """Its bearer's abilities for this moment, `but` for some, in order of name."""
    outcomes = []
    own_weapon = occasion.weapon if occasion.moment in ("attacks", "wounds") else None
    for name, _ in carried(table.state, occasion.bearer, occasion.moment, own_weapon):
        if name not in but:
            outcomes += yield from table.afresh(trigger, table, name, occasion)
    return outcomes


def trigger(
    table: Asker, name: str, occasion: Occasion, targets: Sequence[Combatant] = ()
) -> Playing[Outcomes]:
    state, bearer = table.state, occasion.bearer
    ability = state.rules.abilities[name]
    if not can_pay(bearer, name, ability) or (ability.optional and not bearer.can_act):
        return []
    targets = targets or struck_by(state, ability, occasion)
    passing = [who for who in targets if passes(state, ability, occasion, who)]
    if not passing:
        # A table wants to hear that an elf is spared, and not that a club is no blade.
        for who in targets if occasion.moment == "wounds" else ():
            if who.in_fight:
                yield Lapsed(bearer.id, USE, "unaffected", "A4", who.id, name)
        return []
    if ability.optional:
        options, other, amount = (USE, NONE), occasion.other, occasion.damage
        answer = yield from table.choose(
            bearer, "ability", other, options, NONE, "A7", ability=name, amount=amount
        )
        if answer == NONE:
            return []
    return (yield from _take_effect(table, name, occasion, passing))


def _take_effect(
    table: Asker,
    name: str,
    occasion: Occasion,
    targets: Sequence[Combatant],
    at: Square | None = None,
) -> Playing[Outcomes]:
    state, bearer = table.state, occasion.bearer
    ability, rule = state.rules.abilities[name], "A2" if occasion.moment == "used" else "A7"
    left, item = uses_left(bearer, name, ability), item_spent(bearer, name, ability)
    passing = {who.id: passes(state, ability, occasion, who) for who in targets}
    yield Used(bearer.id, name, occasion.moment, tuple(passing), rule, left and left - 1, at)
    if item:
        yield restock(bearer, item, -1, "A1", name)
    affected: list[tuple[Combatant, bool]] = []  # and whether by half
    morale_held: dict[int, bool] = {}
    for who in targets:
        if not passing[who.id]:
            yield Lapsed(bearer.id, USE, "unaffected", "A4", who.id, name)
        elif not (save := ability.save) or who is slain_by(state, occasion):
            affected.append((who, False))
        else:
            saved = yield from _save(table, save, name, bearer, who, morale_held)
            if save.then == "half" or saved == (save.then == "allows"):
                affected.append((who, saved and save.then == "half"))
    return (yield from _outcomes(table, name, ability, occasion, affected))


def _save(
    table: Asker, save: Save, name: str, bearer: Combatant, who: Combatant, held: dict[int, bool]
) -> Playing[bool]:
    """Those who have the same morale share one roll, which `held` remembers (A8)."""
    if save.kind != MORALE:
        return (yield from table.afresh(_saving_throw, table, save, name, bearer, who))
    if who.morale is None or who.morale + save.modifier >= _MORALE_DICE.maximum:
        return True
    if who.morale not in held:
        needs = [(MORALE, who.morale, "A8"), ("modifier", save.modifier, "A8")]
        roll = yield from table.roll(
            who, MORALE, None, _MORALE_DICE, rule="A8", ability=name,
            needs=[term for term in needs if term[1]], succeeds=lambda _, over: over <= 0,
        )  # fmt: skip
        held[who.morale] = bool(roll.success)
    return held[who.morale]


def _saving_throw(
    table: Asker, save: Save, name: str, bearer: Combatant, who: Combatant
) -> Playing[bool]:
    kinds = (same_word(kind, who.saves) for kind in (save.kind, "any"))
    number = next((who.saves[kind] for kind in kinds if kind in who.saves), save.needs)
    needs = [(save.kind, number, "A5")]
    against, terms = None if who is bearer else bearer, [("modifier", save.modifier, "A5")]
    roll = yield from table.roll(who, "save", against, D20, terms, "A5", needs=needs, ability=name)
    return bool(roll.success)


def _outcomes(
    table: Asker,
    name: str,
    ability: Ability,
    occasion: Occasion,
    affected: list[tuple[Combatant, bool]],
) -> Playing[Outcomes]:
    bearer = occasion.bearer
    blame, outcomes, slain = Blame(bearer.id, "ability", "A6"), [], slain_by(table.state, occasion)
    for deed in ability.does if affected else ():
        shared = None  # an area's damage or healing is rolled once for all
        if ability.area and not deed.target and (deed.damage or deed.heal):
            shared = yield from worked_out(table, deed, occasion, None, "A6", name)
        for who, halved in [(bearer, False)] if deed.target else affected:
            if (halved and not deed.damage) or (who is slain and not deed.target):
                continue
            done = shared or (yield from worked_out(table, deed, occasion, who, "A6", name))
            if halved and isinstance(whole := done.damage, int) and whole:
                yield DamageAdjusted(who.id, bearer.id, "saved", whole, whole // 2, name, "A5")
                done = replace(done, damage=whole // 2)
            outcomes.append(Outcome(who, done, blame, name))
    return outcomes


def worked_out(
    table: Asker, deed: Deed, occasion: Occasion, who: Combatant | None, rule: str, name: str = ""
) -> Playing[Deed]:
    """The deed with its dice rolled and its figures read. Its bearer rolls."""
    bearer = occasion.bearer
    for key, purpose in _AMOUNTS.items():
        if isinstance(written := getattr(deed, key), str):
            if written == "damage":
                amount = occasion.damage
            elif written.isidentifier():  # dice are spelt with their number first
                amount = figure(bearer, written)
            else:
                roll = yield from table.roll(bearer, purpose, who, written, rule=rule, ability=name)
                amount = roll.total
            least, most = (1, MAX_ROUNDS) if key == "rounds" else (0, MAX_HP)
            deed = replace(deed, **{key: min(max(amount, least), most)})
    return deed
