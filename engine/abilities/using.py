"""An ability as it is used or triggered: its cost, its saves and its dice (A2, A5, A7).

What it does is returned as outcomes, for `landing` to apply.
"""

from collections.abc import Collection, Sequence
from itertools import cycle, islice

from msgspec.structs import replace

from affray.engine.abilities.aiming import (
    aim_of,
    fits,
    in_area,
    is_taken_alone,
    slain_by,
    struck_by,
    within_budget,
    words_for,
)
from affray.engine.abilities.amounts import amount_of, worked_out
from affray.engine.abilities.areas import spreads_from, squares_in
from affray.engine.abilities.carrying import (
    MORALE,
    can_pay,
    carried,
    holds_charges,
    item_spent,
    uses_left,
)
from affray.engine.abilities.changes import forbids_trigger, forbids_use, interruption, terms_for
from affray.engine.abilities.deeds import Modifier, kind_of
from affray.engine.abilities.kinds import Outcome
from affray.engine.abilities.occasions import Occasion, passes, same_word, signed_figure
from affray.engine.abilities.table import AbilityTable
from affray.engine.dice.notation import Dice
from affray.engine.ground import Goal, distance
from affray.engine.kit.options import NONE, Events
from affray.engine.round.asking import D20, Playing
from affray.engine.round.causes import Cause, Causes
from affray.engine.round.effects import Blame, restock
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Amount, Deed, Moment, Save
from affray.events.commands import Declaration
from affray.events.consequences import (
    DamageAdjusted,
    Hindrance,
    Lapsed,
    Rolled,
    Square,
    StatSet,
    Used,
)

USE = "use"
_MORALE_DICE = Dice(2, 6)

Outcomes = list[Outcome]

# The moments at which the weapon of the occasion is the bearer's own.
_WITH_OWN_WEAPON: tuple[Moment, ...] = ("attacks", "hits", "wounds", "kills")


def use(table: AbilityTable, user: Combatant, declared: Declaration) -> Playing[Outcomes]:
    """Use the ability that was declared, from where its user now stands."""
    state, name = table.state, declared.ability
    ability = dict(carried(state, user, "used")).get(name)
    if not ability or not can_pay(user, name, ability):
        yield Lapsed(user.id, USE, "used_up", "A1", ability=name)
        return []
    if why := _hindrance(state, user, declared, ability):
        yield Lapsed(user.id, USE, why, "A10" if why == "forbidden" else "A3", ability=name)
        return []
    aim, targets = aim_of(state, user, declared), []
    occasion = Occasion("used", user, because=(user,), at=declared.to)
    if user.id in table.hurt and interruption(state, user, ability):
        used = yield from _pay(table, name, occasion, ())
        yield table.link(interrupted(user, name), used)
        return []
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
            return (yield from _use_area(table, declared, occasion, goal))
        elif isinstance(mark, Combatant):
            targets.append(mark)
    if not targets:
        return []
    if ability.repeats:
        targets = list(islice(cycle(targets), ability.targets))
    return (yield from _take_effect(table, name, occasion, targets))


def _use_area(
    table: AbilityTable, declared: Declaration, occasion: Occasion, aim: Goal
) -> Playing[Outcomes]:
    state, user, name = table.state, occasion.bearer, declared.ability
    ability = state.rules.abilities[name]
    caught = in_area(state, ability, user, aim.at)
    if declared.careful and not caught:
        yield Lapsed(user.id, USE, "nobody_in_area", "A3", ability=name)
        return []
    for ally in caught if declared.careful else ():
        if ally.side == user.side and passes(state, ability, occasion, ally):
            yield Lapsed(user.id, USE, "ally_in_area", "A3", ally.id, name)
            return []
    occasion, budget, mark = replace(occasion, at=aim.at), ability.budget, aim.mark
    if budget and isinstance(mark, Combatant) and mark in caught:
        caught = [mark] if is_taken_alone(state, budget, occasion, mark) else caught
    return (yield from _take_effect(table, name, occasion, caught, aim.at))


def _hindrance(
    state: State, user: Combatant, declared: Declaration, ability: Ability
) -> Hindrance | None:
    if user.conditions and forbids_use(state, user, declared.ability, ability):
        return "forbidden"
    is_too_far = declared.to and 0 < ability.teleports < distance(user.at, declared.to)
    return "too_far" if is_too_far else None


def interrupted(user: Combatant, name: str) -> Lapsed:
    return Lapsed(user.id, USE, "interrupted", "A10", ability=name)


def triggered(
    table: AbilityTable, occasion: Occasion, but: Collection[str] = ()
) -> Playing[Outcomes]:
    """Set off the bearer's abilities for this moment, in order of name, `but` for some."""
    outcomes = []
    own_weapon = occasion.weapon if occasion.moment in _WITH_OWN_WEAPON else None
    for name, _ in carried(table.state, occasion.bearer, occasion.moment, own_weapon):
        blows = own_weapon and own_weapon.blows.get(name)
        if name not in but and (not blows or occasion.is_blow(blows)):
            outcomes += yield from table.afresh(trigger, table, name, occasion)
    return outcomes


def modifies(ability: Ability) -> bool:
    """Whether it changes the roll or the blow that sets it off."""
    return any(isinstance(kind_of(deed), Modifier) for deed in ability.does)


def trigger(
    table: AbilityTable, name: str, occasion: Occasion, targets: Sequence[Combatant] = ()
) -> Playing[Outcomes]:
    """Set off one ability, if its bearer can pay, its tests pass, and any choice is to use it."""
    state, bearer = table.state, occasion.bearer
    ability = state.rules.abilities[name]
    if not can_pay(bearer, name, ability) or (ability.optional and not bearer.can_act):
        return []
    if bearer.conditions and forbids_trigger(state, bearer, name, ability):
        return []
    targets = targets or struck_by(state, ability, occasion)
    passing = [who for who in targets if passes(state, ability, occasion, who)]
    if not passing:
        # Log that an elf is immune to a ghoul's touch, but not every test that merely fails.
        is_told = occasion.moment == "wounds" or (
            occasion.moment == "hits" and any(one.tag or one.condition for one in ability.unless)
        )
        for who in targets if is_told else ():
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
        occasion = replace(occasion, because=(*occasion.because, table.last_choice))
    return (yield from _take_effect(table, name, occasion, passing))


def _pay(
    table: AbilityTable,
    name: str,
    occasion: Occasion,
    targets: Sequence[Combatant],
    at: Square | None = None,
) -> Playing[Used]:
    bearer, ability = occasion.bearer, table.state.rules.abilities[name]
    left, item = uses_left(bearer, name, ability), item_spent(bearer, name, ability)
    ids, rule = tuple([who.id for who in targets]), "A2" if occasion.moment == "used" else "A7"
    is_charged = holds_charges(table.state, bearer, name, ability)
    if is_charged and left == ability.uses == 1:  # only the items are counted
        left = None
    used = Used(bearer.id, name, occasion.moment, ids, rule, left and left - 1, at)
    yield table.link(used, *occasion.because)
    if item and not (is_charged and used.left):
        yield table.link(restock(bearer, item, -1, "A1", name), used)
        if is_charged and left and ability.uses:  # for the next such item
            yield table.link(StatSet(bearer.id, name, 0, ability.uses, "A1", name), used)
    return used


def _take_effect(
    table: AbilityTable,
    name: str,
    occasion: Occasion,
    targets: Sequence[Combatant],
    at: Square | None = None,
) -> Playing[Outcomes]:
    state = table.state
    ability = state.rules.abilities[name]
    passing = {who.id for who in targets if passes(state, ability, occasion, who)}
    used = yield from _pay(table, name, occasion, targets, at)
    return (yield from _Use(table, ability, occasion, used).play(targets, passing))


class _Use:
    """One use of an ability, once it is paid for: its `roll`, budget, wards, saves and dice."""

    def __init__(
        self, table: AbilityTable, ability: Ability, occasion: Occasion, used: Used
    ) -> None:
        self._table, self._state, self._ability = table, table.state, ability
        self._occasion, self._used = occasion, used
        self._because: Causes = (used,)
        # By target and kind. Those who have the same morale share one roll.
        self._saves: dict[object, Rolled] = {}
        self._outcomes: Outcomes = []

    def play(self, targets: Sequence[Combatant], passing: Collection[str]) -> Playing[Outcomes]:
        ability, occasion, deeds = self._ability, self._occasion, self._ability.does
        if ability.roll:
            total = yield from self._roll("table", ability.roll)
            deeds = tuple([one for one in deeds if not one.on or one.on[0] <= total <= one.on[-1]])
        chosen = (yield from self._budgeted(targets, passing)) if ability.budget else passing
        affected, may_be_warded = [], ability.kind and "targeted" in self._state.moments
        for who in targets if deeds else ():
            if who.id not in chosen:
                yield self._lapse("over_budget" if who.id in passing else "unaffected", who)
            elif not (may_be_warded and (yield from self._is_warded(who))) and (
                fate := (yield from self._saving(ability.save, who))
            ):
                affected.append((who, *fate))
        for deed in deeds:
            yield from self._do(deed, affected)
        return self._outcomes if occasion.moment != "enters" else self._from_its_zone()

    def _from_its_zone(self) -> Outcomes:
        """Whoever laid a zone is the source of what it does."""
        source = self._occasion.other.id if self._occasion.other else self._used.who
        return [one._replace(blame=one.blame._replace(source=source)) for one in self._outcomes]

    def _lapse(self, why: Hindrance, who: Combatant, *because: Cause) -> Lapsed:
        rule = {"unaffected": "A4", "warded": "A7"}.get(why, "A3")
        lapse = Lapsed(self._used.who, USE, why, rule, who.id, self._used.ability)
        return self._table.link(lapse, *(because or self._because))

    def _roll(self, purpose: str, written: Amount) -> Playing[int]:
        total, self._because = yield from amount_of(
            self._table, written, purpose, self._occasion, None, self._because, "A6",
            self._used.ability,
        )  # fmt: skip
        return total

    def _budgeted(
        self, targets: Sequence[Combatant], passing: Collection[str]
    ) -> Playing[set[str]]:
        state, budget, occasion = self._state, self._ability.budget, self._occasion
        assert budget
        able = [who for who in targets if who.id in passing]
        if not able or (len(targets) == 1 and is_taken_alone(state, budget, occasion, able[0])):
            return set(passing)
        amount = yield from self._roll("budget", budget.up_to)
        return {who.id for who in within_budget(state, budget, amount, occasion, able)}

    def _is_warded(self, who: Combatant) -> Playing[bool]:
        if self._occasion.moment == "targeted" or who is slain_by(self._state, self._occasion):
            return False
        user, kinds = self._occasion.bearer, words_for(self._used.ability, self._ability)
        occasion = Occasion("targeted", who, user, kinds=kinds, because=self._because)
        for name, ward in carried(self._state, who, "targeted"):
            own = [who] if ward.whom in (None, "self") and not ward.area else []  # fallen or not
            found = yield from self._table.afresh(trigger, self._table, name, occasion, own)
            self._outcomes += [one for one in found if not one.deed.prevent]
            if stop := next((one for one in found if one.deed.prevent), None):
                yield self._lapse("warded", who, *stop.because)
                return True
        return False

    def _saving(
        self, save: Save | None, who: Combatant
    ) -> Playing[tuple[Rolled | None, bool] | None]:
        """Its saving roll and whether that halves the damage, or None if it is spared."""
        if not save or who is slain_by(self._state, self._occasion):
            return None, False
        if save.kind == MORALE:
            roll = yield from self._morale(save, who)
        elif self._ability.repeats or not (roll := self._saves.get((who.id, save.kind))):
            rolling = self._table.afresh(self._saving_throw, save, who)
            roll = self._saves[who.id, save.kind] = yield from rolling
        saved = not roll or bool(roll.success)
        is_spared = save.then != "half" and saved != (save.then == "allows")
        return None if is_spared else (roll, saved and save.then == "half")

    def _saver(self, save: Save, who: Combatant) -> Occasion:
        """What the changes to its save are tested against."""
        occasion, kinds = self._occasion, (*words_for(self._used.ability, self._ability), save.kind)
        other = occasion.other if who is occasion.bearer else occasion.bearer
        return Occasion("targeted", who, other, kinds=kinds)

    def _morale(self, save: Save, who: Combatant) -> Playing[Rolled | None]:
        """Its morale roll, or None if it is fearless (A8)."""
        if who.morale is None:
            return None
        modifier = signed_figure(self._occasion.bearer, save.modifier)
        changes = terms_for(self._state, MORALE, self._saver(save, who), who.morale)
        terms = [(MORALE, who.morale, "A8"), ("modifier", modifier, "A8"), *changes]
        if sum([term[1] for term in terms]) >= _MORALE_DICE.maximum:
            return None
        if (needs := tuple([term for term in terms if term[1]])) not in self._saves:
            self._saves[needs] = yield from self._table.roll(
                who, MORALE, None, _MORALE_DICE, rule="A8", ability=self._used.ability,
                because=self._because, needs=needs, succeeds=lambda _, over: over <= 0,
            )  # fmt: skip
        return self._saves[needs]

    def _saving_throw(self, save: Save, who: Combatant) -> Playing[Rolled]:
        user = self._occasion.bearer
        kinds = (same_word(kind, who.saves) for kind in (save.kind, "any"))
        number = next((who.saves[kind] for kind in kinds if kind in who.saves), save.needs)
        terms = [
            ("modifier", signed_figure(user, save.modifier), "A5"),
            ("saves", who.figures.get("saves", 0), "A5"),
        ]
        if "always" in self._state.moments:
            terms += terms_for(self._state, "saves", self._saver(save, who))
        return self._table.roll(
            who, "save", None if who is user else user, D20, terms, "A5",
            needs=[(save.kind, number, "A5")], ability=self._used.ability, because=self._because,
        )  # fmt: skip

    def _do(self, deed: Deed, affected: list[tuple[Combatant, Rolled | None, bool]]) -> Events:
        state, ability, occasion = self._state, self._ability, self._occasion
        bearer, slain = occasion.bearer, slain_by(state, occasion)
        if ability.area and not deed.target and (deed.lift or (deed.zone and not deed.area)):
            if deed.zone or state.zones:
                aim = occasion.at or (occasion.other if ability.area.length else None) or bearer
                at = aim.at if isinstance(aim, Combatant) else aim
                yield from self._on_ground(
                    deed, tuple(squares_in(state, ability.area, bearer.at, at))
                )
            if deed.zone:
                return
        if ability.area and occasion.at and _is_plain_summons(ability, deed):
            at = spreads_from(state, ability.area, bearer.at, occasion.at)
            yield from self._on_ground(deed, (at,))
            return
        if not affected:
            return
        is_once = deed.target or deed.attack == "nearest"
        taking = []
        for who, roll, halved in [(bearer, None, False)] if is_once else affected:
            if (halved and not deed.damage) or (who is slain and not is_once):
                continue
            if not passes(state, deed, occasion, who):
                continue
            if not deed.save:
                taking.append((who, roll, halved))
            elif own := (yield from self._saving(deed.save, who)):
                taking.append((who, own[0] or roll, halved or own[1]))
        shared = None  # an area's damage or healing is rolled once for all
        if ability.area and not is_once and (deed.damage or deed.heal) and taking:
            shared = yield from self._worked_out(deed, None)
        for who, roll, halved in taking:
            done, because = shared or (yield from self._worked_out(deed, who, roll))
            yield from self._add(done, who, (*because, roll) if shared else because, halved)

    def _worked_out(
        self, deed: Deed, who: Combatant | None, *because: Cause
    ) -> Playing[tuple[Deed, Causes]]:
        why = (*self._because, *because)
        return worked_out(self._table, deed, self._occasion, who, why, "A6", self._used.ability)

    def _on_ground(self, deed: Deed, squares: tuple[Square, ...]) -> Events:
        done, because = yield from self._worked_out(deed, None)
        if squares:
            self._outcomes.append(self._outcome(self._occasion.bearer, done, because, squares))

    def _add(self, deed: Deed, who: Combatant, because: Causes, halved: bool) -> Events:
        occasion, name = self._occasion, self._used.ability
        outcome = self._outcome(who, deed, because, ground_under(self._state, deed, occasion, who))
        if halved and isinstance(whole := deed.damage, int) and whole:
            half = DamageAdjusted(who.id, self._used.who, "saved", whole, whole // 2, name, "A5")
            yield self._table.link(half, *because)
            outcome = outcome.dealing(whole // 2, (half,))
        self._outcomes.append(outcome)
        if deed.lift and self._state.zones and not self._ability.area:
            self._outcomes.append(outcome._replace(squares=(who.at, *filter(None, [occasion.at]))))

    def _outcome(
        self, who: Combatant, deed: Deed, because: Causes, squares: tuple[Square, ...]
    ) -> Outcome:
        blame = Blame(self._used.who, "ability", "A6")
        return Outcome(who, deed, blame, self._used.ability, because=because, squares=squares)


def _is_plain_summons(ability: Ability, deed: Deed) -> bool:
    """Whether it is a summons with no test or save, which needs nobody in its area."""
    is_tested = any(part.if_ or part.unless or part.save for part in (ability, deed))
    return bool(deed.summon) and not (is_tested or deed.target)


def ground_under(
    state: State, deed: Deed, occasion: Occasion, who: Combatant
) -> tuple[Square, ...]:
    """Where a teleport leads, or where a zone is laid around its target."""
    if deed.teleport and occasion.at:
        return (occasion.at,)
    if deed.area:
        return tuple(squares_in(state, deed.area, occasion.bearer.at, who.at))
    return (who.at,) if deed.zone else ()
