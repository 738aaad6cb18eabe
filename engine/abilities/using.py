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
from affray.engine.abilities.deeds import Outcome as Outcome
from affray.engine.abilities.deeds import kind_of
from affray.engine.dice.notation import Dice
from affray.engine.ground import Goal
from affray.engine.kit.options import NONE
from affray.engine.round.asking import D20, Asker, Playing
from affray.engine.round.causes import Causes, Figure
from affray.engine.round.effects import Blame, restock
from affray.engine.state import Combatant
from affray.events.abilities import Ability, Deed, Save
from affray.events.commands import Declaration
from affray.events.consequences import DamageAdjusted, Lapsed, Rolled, Square, Used
from affray.events.limits import MAX_HP, MAX_ROUNDS

USE = "use"
_MORALE_DICE = Dice(2, 6)


Outcomes = list[Outcome]


class _Affected(NamedTuple):
    who: Combatant
    save: Rolled | None = None
    halved: bool = False


def use(table: Asker, user: Combatant, declared: Declaration) -> Playing[Outcomes]:
    """The ability that was declared, from where its user now stands."""
    state, name = table.state, declared.ability
    ability = dict(carried(state, user, "used")).get(name)
    if not ability or not can_pay(user, name, ability):
        yield Lapsed(user.id, USE, "used_up", "A1", ability=name)
        return []
    aim, targets = aim_of(state, user, declared), []
    occasion = Occasion("used", user, because=(user,))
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
    return (yield from _take_effect(table, name, occasion, targets))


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
                spared = Lapsed(bearer.id, USE, "unaffected", "A4", who.id, name)
                yield table.link(spared, *occasion.because)
        return []
    if ability.optional:
        options, other, amount = (USE, NONE), occasion.other, occasion.damage
        answer = yield from table.choose(
            bearer, "ability", other, options, NONE, "A7",
            ability=name, amount=amount, because=occasion.because,
        )  # fmt: skip
        if answer == NONE:
            return []
        occasion = occasion._replace(because=(*occasion.because, table.last_choice))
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
    used = Used(bearer.id, name, occasion.moment, tuple(passing), rule, left and left - 1, at)
    yield table.link(used, *occasion.because)
    if item:
        yield table.link(restock(bearer, item, -1, "A1", name), used)
    affected: list[_Affected] = []
    morale_rolls: dict[int, Rolled] = {}
    for who in targets:
        if not passing[who.id]:
            yield table.link(Lapsed(bearer.id, USE, "unaffected", "A4", who.id, name), used)
        elif not (save := ability.save) or who is slain_by(state, occasion):
            affected.append(_Affected(who))
        else:
            roll = yield from _save(table, save, used, who, morale_rolls)
            saved = not roll or bool(roll.success)
            if save.then == "half" or saved == (save.then == "allows"):
                affected.append(_Affected(who, roll, saved and save.then == "half"))
    return (yield from _outcomes(table, used, ability, occasion, affected))


def _save(
    table: Asker, save: Save, used: Used, who: Combatant, shared: dict[int, Rolled]
) -> Playing[Rolled | None]:
    """Those who have the same morale share one roll, and the fearless need none (A8)."""
    if save.kind != MORALE:
        return (yield from table.afresh(_saving_throw, table, save, used, who))
    if who.morale is None or who.morale + save.modifier >= _MORALE_DICE.maximum:
        return None
    if who.morale not in shared:
        needs = [(MORALE, who.morale, "A8"), ("modifier", save.modifier, "A8")]
        shared[who.morale] = yield from table.roll(
            who, MORALE, None, _MORALE_DICE, rule="A8", ability=used.ability, because=(used,),
            needs=[term for term in needs if term[1]], succeeds=lambda _, over: over <= 0,
        )  # fmt: skip
    return shared[who.morale]


def _saving_throw(table: Asker, save: Save, used: Used, who: Combatant) -> Playing[Rolled]:
    kinds = (same_word(kind, who.saves) for kind in (save.kind, "any"))
    number = next((who.saves[kind] for kind in kinds if kind in who.saves), save.needs)
    against, terms = None if who.id == used.who else used.who, [("modifier", save.modifier, "A5")]
    return table.roll(
        who, "save", against, D20, terms, "A5",
        needs=[(save.kind, number, "A5")], ability=used.ability, because=(used,),
    )  # fmt: skip


def _outcomes(
    table: Asker, used: Used, ability: Ability, occasion: Occasion, affected: list[_Affected]
) -> Playing[Outcomes]:
    bearer, name = occasion.bearer, used.ability
    blame, outcomes, slain = Blame(bearer.id, "ability", "A6"), [], slain_by(table.state, occasion)
    for deed in ability.does if affected else ():
        shared = None  # an area's damage or healing is rolled once for all
        if ability.area and not deed.target and (deed.damage or deed.heal):
            shared = yield from worked_out(table, deed, occasion, None, (used,), "A6", name)
        for who, save, halved in [_Affected(bearer)] if deed.target else affected:
            if (halved and not deed.damage) or (who is slain and not deed.target):
                continue
            if shared:
                done, because = shared[0], (*shared[1], save)
            else:
                why = used, save
                done, because = yield from worked_out(table, deed, occasion, who, why, "A6", name)
            if halved and isinstance(whole := done.damage, int) and whole:
                half = DamageAdjusted(who.id, bearer.id, "saved", whole, whole // 2, name, "A5")
                yield table.link(half, *because)
                done, because = replace(done, damage=whole // 2), (half,)
            outcomes.append(Outcome(who, done, blame, name, because=because))
    return outcomes


def worked_out(
    table: Asker,
    deed: Deed,
    occasion: Occasion,
    who: Combatant | None,
    because: Causes,
    rule: str,
    name: str = "",
) -> Playing[tuple[Deed, Causes]]:
    """The deed with its bearer's dice rolled and figures read, and `because` with those added."""
    bearer, kind = occasion.bearer, kind_of(deed)
    for key, purpose in kind.amounts.items() if kind else ():
        if isinstance(written := getattr(deed, key), str):
            if written == "damage":
                amount = occasion.damage
            elif written.isidentifier():  # dice are spelt with their number first
                amount = figure(bearer, written)
                because += (Figure(bearer.id, written, amount),)
            else:
                roll = yield from table.roll(
                    bearer, purpose, who, written, rule=rule, ability=name, because=because
                )
                amount, because = roll.total, (*because, roll)
            least, most = (1, MAX_ROUNDS) if key == "rounds" else (0, MAX_HP)
            deed = replace(deed, **{key: min(max(amount, least), most)})
    return deed, because
