"""Outcomes that land together, and the triggers that they set off (A6, A7, A9).

The order is healing, prevention, damage, falling, other deeds, and then the triggers of wounds.
What triggers do lands as the next wave.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from affray.engine.abilities.aiming import Occasion, share_a_word
from affray.engine.abilities.carrying import carried, regeneration
from affray.engine.abilities.deeds import Heal, Outcome, kind_of
from affray.engine.abilities.using import Outcomes, trigger, triggered
from affray.engine.kit.options import Events
from affray.engine.round.asking import Asker, Playing
from affray.engine.round.causes import Causes
from affray.engine.round.effects import damage, fall, stop_standing
from affray.engine.state import Combatant
from affray.events.abilities import Moment
from affray.events.commands import Event
from affray.events.consequences import (
    DamageAdjusted,
    Damaged,
    Lapsed,
    Scarred,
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
        wave = Wave(table, room, struck)
        yield from wave.land(outcomes)
        if not (outcomes := wave.following):
            return
        if (room := room - len(outcomes)) < 0:
            break
        struck = ()
    first = outcomes[0]
    cut = Lapsed(first.blame.source, "use", "trigger_limit", "A7", first.victim.id, first.ability)
    yield table.link(cut)


class Wave:
    def __init__(self, table: Asker, room: int, struck: Iterable[Combatant]) -> None:
        self.blows: Outcomes = []
        self.following: Outcomes = []
        self.table, self._state, self._room = table, table.state, room
        self._struck: dict[str, list[Outcome]] = {who.id: [] for who in struck}

    def land(self, outcomes: Sequence[Outcome]) -> Events:
        table, state, blows, later = self.table, self._state, self.blows, []
        has_abilities = bool(state.rules.abilities)
        for outcome in outcomes:
            if (kind := kind_of(outcome.deed)) and kind.lands_first:
                yield from kind.land(self, outcome)
            elif kind:
                later.append((kind, outcome))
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
                yield from self.fall(victim, _causes(self._struck[name]))
        if is_revised := state.rules.common_revision > 1:
            # A blow may end the very condition that it brings again, as when it wakes a sleeper.
            later.sort(key=lambda one: not one[1].deed.lift)
        for kind, outcome in later:
            yield from kind.land(self, outcome)
        gained = self._gained([one for _, one in later]) if is_revised and later else {}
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
            self.following += yield from triggered(self.table, self._occasion(moment, blow), but)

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
            for outcome in (yield from self.table.afresh(trigger, self.table, name, occasion)):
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
        yield self.table.link(change, *blow.because, *by.because)
        return blow.dealing(amount, (change,))

    def _scar(self, victim: Combatant) -> Events:
        if not victim.in_fight or not (found := regeneration(self._state, victim)):
            return
        name, deed = found
        blows = [
            one for one in self._struck[victim.id] if share_a_word(one.deed.kind, deed.except_)
        ]
        if lasting := sum(map(_amount, blows)):
            scars = min(victim.scars + lasting, victim.max_hp) if victim.hp else victim.max_hp
            yield self.table.link(scar := Scarred(victim.id, scars, name, "A9"), *_causes(blows))
            if victim.rises:
                yield self.table.link(StatusChanged(victim.id, "down", "A9"), scar)

    def fall(self, victim: Combatant, because: Causes) -> Events:
        """Unless a trigger saves it. A save that fails to is among the causes."""
        state, rises = self._state, 0
        if state.rules.abilities:
            blows, rolled = self._struck.get(victim.id), len(rolls := state.this_round.rolls)
            occasion = self._occasion("falls", blows[-1]) if blows else Occasion("falls", victim)
            occasion = occasion._replace(because=because)
            for outcome in (yield from triggered(self.table, occasion)):
                if outcome.deed.heal and outcome.victim is victim:
                    yield from Heal().land(self, outcome)
                else:
                    self.following.append(outcome)
            since = islice(reversed(rolls.values()), len(rolls) - rolled)
            because += tuple([one for one in since if (one.who, one.success) == (victim.id, False)])
            if victim.scars < victim.max_hp and (found := regeneration(state, victim)):
                rises = state.round + int(found[1].rounds or 1)
        if rises and victim.stands and not victim.hp:
            yield from self.table.link_all(stop_standing(victim, "down", "A9", rises), because)
        yield from self.table.link_all(fall(state, victim), because)


def _causes(blows: Iterable[Outcome]) -> Causes:
    return tuple([cause for blow in blows for cause in blow.because])


def _amount(blow: Outcome) -> int:
    return int(blow.deed.damage or 0)


def _damage(blow: Outcome) -> Event:
    event = damage(blow.victim, _amount(blow), blow.blame)
    if blow.deed.kind and isinstance(event, Damaged):
        event = replace(event, kinds=blow.deed.kind)
    return replace(event, ability=blow.ability) if blow.ability else event
