"""Outcomes that land together, and the triggers that they set off (A6, A7, A9).

The order is healing, prevention, damage, falling, other deeds, and then the triggers of wounds.
What triggers do lands as the next wave.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from affray.engine.abilities.aiming import Occasion, figure, share_a_word
from affray.engine.abilities.carrying import carried, regeneration
from affray.engine.abilities.using import Outcome, Outcomes, trigger, triggered
from affray.engine.kit.options import Events
from affray.engine.round.asking import Asker, Playing
from affray.engine.round.causes import Causes, Figure
from affray.engine.round.effects import damage, fall, heal, inflict, rise, stop_standing
from affray.engine.state import Combatant
from affray.events.abilities import Moment
from affray.events.commands import Event
from affray.events.consequences import (
    ConditionLost,
    DamageAdjusted,
    Damaged,
    Healed,
    Lapsed,
    Scarred,
    StatSet,
    StatusChanged,
)
from affray.events.limits import MAX_HP

MOST_WAVES = 16
MOST_TRIGGERED = 1_000  # deeds in one landing, and so many more for each combatant:
MOST_TRIGGERED_EACH = 10


def land(table: Asker, outcomes: Sequence[Outcome], struck: Iterable[Combatant] = ()) -> Events:
    """Those `struck` may have lost hit points in some other way."""
    room = MOST_TRIGGERED + MOST_TRIGGERED_EACH * len(table.state.ids)
    for _ in range(MOST_WAVES):
        wave = _Wave(table, room, struck)
        yield from wave.land(outcomes)
        if not (outcomes := wave.following):
            return
        if (room := room - len(outcomes)) < 0:
            break
        struck = ()
    first = outcomes[0]
    cut = Lapsed(first.blame.source, "use", "trigger_limit", "A7", first.victim.id, first.ability)
    yield table.link(cut)


class _Wave:
    def __init__(self, table: Asker, room: int, struck: Iterable[Combatant]) -> None:
        self.following: Outcomes = []
        self._table, self._state, self._room = table, table.state, room
        self._struck: dict[str, list[Outcome]] = {who.id: [] for who in struck}

    def land(self, outcomes: Sequence[Outcome]) -> Events:
        table, state, blows, others = self._table, self._state, [], []
        has_abilities = bool(state.rules.abilities)
        for outcome in outcomes:
            deed = outcome.deed
            if deed.damage:
                blows.append(outcome)
            elif deed.slay:
                all_left = Figure(outcome.victim.id, "hp", outcome.victim.hp)
                blows.append(_dealing(outcome, all_left.value, (*outcome.because, all_left)))
            elif deed.heal or deed.regenerate:
                yield from self._heal(outcome)
            else:
                others.append(outcome)
        for index, blow in enumerate(blows if has_abilities else ()):
            blows[index] = yield from self._adjusted(blow)
        for index, blow in enumerate(blows):
            if blow.deed.damage:
                table.causes = blow.because
                yield (wound := _damage(blow))
                blows[index] = blow = Outcome(*blow[:6], (wound,))  # the cause of all that follows
                self._struck.setdefault(blow.victim.id, []).append(blow)
        for name in sorted(self._struck):
            victim = state.combatants[name]
            if has_abilities:
                yield from self._scar(victim)
            if not victim.hp and victim.stands:
                yield from self._fall(victim, _causes(self._struck[name]))
        if is_revised := state.rules.common_revision > 1:
            # A blow may end the very condition that it brings again, as when it wakes a sleeper.
            others.sort(key=lambda outcome: not outcome.deed.lift)
        for outcome in others:
            yield from self._do(outcome)
        gained = self._gained(others) if is_revised else {}
        for blow in blows if has_abilities else ():
            if blow.deed.damage and (is_revised or blow.victim.in_fight):
                if blow.weapon:
                    yield from self._set_off("wounds", blow)
                if blow.victim.stands:
                    yield from self._set_off("wounded", blow, gained.get(blow.victim.id, ()))

    def _gained(self, outcomes: Sequence[Outcome]) -> dict[str, set[str]]:
        """The abilities that come with this wave's conditions, which its blows came before."""
        gained: dict[str, set[str]] = {}
        for victim, deed, *_ in outcomes:
            if condition := self._state.rules.effects.get(deed.effect or ""):
                new = {name for name in condition.abilities if name not in victim.abilities}
                gained.setdefault(victim.id, set()).update(new)
        return gained

    def _occasion(self, moment: Moment, blow: Outcome) -> Occasion:
        source = self._state.combatants.get(blow.blame.source)
        bearer, other = (source, blow.victim) if moment == "wounds" else (blow.victim, source)
        assert bearer
        amount, kinds = _amount(blow), blow.deed.kind
        return Occasion(moment, bearer, other, amount, kinds, blow.weapon, blow.because)

    def _set_off(self, moment: Moment, blow: Outcome, but: Collection[str] = ()) -> Events:
        if len(self.following) <= self._room:
            self.following += yield from triggered(self._table, self._occasion(moment, blow), but)

    def _adjusted(self, blow: Outcome) -> Playing[Outcome]:
        """Multiplied, and then less what is prevented. Nothing softens slaying or the GM."""
        victim = blow.victim
        for multiplier in blow.multipliers:
            amount = min(_amount(blow) * (multiplier.deed.multiply or 1), MAX_HP)
            blow = yield from self._adjust(blow, "multiplied", amount, multiplier)
        if blow.deed.slay or blow.blame.cause == "gm":
            return blow
        # One that costs something is not spent on a blow that a free one would have stopped.
        guards = carried(self._state, victim, "about_to_be_wounded")
        for name, _ in sorted(guards, key=lambda guard: guard[1].optional):
            if not _amount(blow):
                break
            occasion = self._occasion("about_to_be_wounded", blow)
            for outcome in (yield from self._table.afresh(trigger, self._table, name, occasion)):
                if not (how := outcome.deed.prevent):
                    self.following.append(outcome)
                    continue
                was = _amount(blow)
                left = max(was - how, 0) if isinstance(how, int) else was // 2 * (how == "half")
                blow = yield from self._adjust(blow, "prevented", left, outcome)
        return blow

    def _adjust(
        self, blow: Outcome, how: Literal["multiplied", "prevented"], amount: int, by: Outcome
    ) -> Playing[Outcome]:
        who, source = blow.victim.id, blow.blame.source
        change = DamageAdjusted(who, source, how, _amount(blow), amount, by.ability, "A6")
        yield self._table.link(change, *blow.because, *by.because)
        return _dealing(blow, amount, (change,))

    def _scar(self, victim: Combatant) -> Events:
        if not victim.in_fight or not (found := regeneration(self._state, victim)):
            return
        name, deed = found
        blows = [
            one for one in self._struck[victim.id] if share_a_word(one.deed.kind, deed.except_)
        ]
        if lasting := sum(map(_amount, blows)):
            scars = min(victim.scars + lasting, victim.max_hp) if victim.hp else victim.max_hp
            yield self._table.link(scar := Scarred(victim.id, scars, name, "A9"), *_causes(blows))
            if victim.rises:
                yield self._table.link(StatusChanged(victim.id, "down", "A9"), scar)

    def _fall(self, victim: Combatant, because: Causes) -> Events:
        state, rises = self._state, 0
        if state.rules.abilities:
            blows = self._struck[victim.id]
            occasion = self._occasion("falls", blows[-1]) if blows else Occasion("falls", victim)
            occasion = occasion._replace(because=because)
            for outcome in (yield from triggered(self._table, occasion)):
                if outcome.deed.heal and outcome.victim is victim:
                    yield from self._heal(outcome)
                else:
                    self.following.append(outcome)
            if victim.scars < victim.max_hp and (found := regeneration(state, victim)):
                rises = state.round + int(found[1].rounds or 1)
        if rises and victim.stands and not victim.hp:
            yield from self._table.link_all(stop_standing(victim, "down", "A9", rises), because)
        yield from self._table.link_all(fall(state, victim), because)

    def _heal(self, outcome: Outcome) -> Events:
        return self._table.link_all(_heal(outcome), outcome.because)

    def _do(self, outcome: Outcome) -> Events:
        victim, deed, blame, name = outcome[:4]
        table, because = self._table, outcome.because
        if deed.effect:
            rounds = int(deed.rounds) if deed.rounds else None
            events = _named(inflict(self._state, victim, deed.effect, blame, rounds), name)
            yield from table.link_all(events, because)
        elif deed.lift in victim.conditions:
            lifted = ConditionLost(victim.id, deed.lift, "lifted", blame.rule, name)
            yield table.link(lifted, *because)
        elif deed.drain and victim.in_fight and (by := 1 if deed.by is None else int(deed.by)):
            least = int(self._state.rules.common_revision == 1)
            changes = list(_drain(outcome, deed.drain, by, least))
            for change in changes:
                yield table.link(change, *because)
            if not victim.max_hp and victim.rises:
                yield table.link(StatusChanged(victim.id, "down", blame.rule), *changes)
            if deed.drain == "max_hp" and not victim.hp and victim.stands:
                self._struck.setdefault(victim.id, [])
                yield from self._fall(victim, tuple(changes))


def _causes(blows: Iterable[Outcome]) -> Causes:
    return tuple([cause for blow in blows for cause in blow.because])


def _amount(blow: Outcome) -> int:
    return int(blow.deed.damage or 0)


def _dealing(blow: Outcome, amount: int, because: Causes) -> Outcome:
    return blow._replace(deed=replace(blow.deed, damage=amount), because=because)


def _damage(blow: Outcome) -> Event:
    event = damage(blow.victim, _amount(blow), blow.blame)
    if blow.deed.kind and isinstance(event, Damaged):
        event = replace(event, kinds=blow.deed.kind)
    return replace(event, ability=blow.ability) if blow.ability else event


def _named(events: Events, ability: str) -> Events:
    for event in events:
        is_done = ability and "ability" in event.__struct_fields__
        yield replace(event, ability=ability) if is_done else event


def _heal(outcome: Outcome) -> Events:
    patient, deed, blame, name = outcome[:4]
    if deed.heal:
        yield from _named(heal(patient, int(deed.heal), blame), name)
        if patient.scars > patient.max_hp - patient.hp:
            yield Scarred(patient.id, patient.max_hp - patient.hp, name, "A9")
    elif can_regenerate(patient):
        amount = int(deed.regenerate or 0)
        hp = min(patient.hp + amount, patient.max_hp - patient.scars)
        yield Healed(patient.id, amount, hp, blame.source, blame.cause, "A9", name)
        yield from rise(patient, "A9")


def can_regenerate(who: Combatant) -> bool:
    return who.in_fight and who.hp < who.max_hp - who.scars


def _drain(outcome: Outcome, stat: str, by: int, least_max_hp: int) -> Events:
    """No stat is drained below 0. One whose maximum would come to that has no hit points left."""
    victim, rule, name = outcome.victim, outcome.blame.rule, outcome.ability
    was = figure(victim, stat)
    values = {stat: max(was - by, min(was, 0))}
    if stat == "max_hp":
        values = {"hp": min(victim.hp, values[stat]), stat: max(values[stat], least_max_hp)}
    for changed, value in values.items():
        if value != (was := figure(victim, changed)):
            yield StatSet(victim.id, changed, was, value, rule, name)
