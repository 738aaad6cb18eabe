"""Outcomes that land together, and the triggers that they set off (A6, A7, A9).

The order is healing, prevention, damage, falling, other deeds, and then the triggers of wounds.
What triggers do lands as the next wave.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from affray.engine.abilities.carrying import carried, regeneration
from affray.engine.abilities.changes import interruption
from affray.engine.abilities.deeds import Heal, kind_of
from affray.engine.abilities.kinds import Outcome
from affray.engine.abilities.occasions import Occasion, share_a_word
from affray.engine.abilities.table import AbilityTable
from affray.engine.abilities.using import Outcomes, interrupted, modifies, trigger, triggered
from affray.engine.kit.options import Events
from affray.engine.round.asking import Playing
from affray.engine.round.causes import Causes
from affray.engine.round.effects import damage, fall, stop_standing
from affray.engine.state import Combatant
from affray.events.abilities import Ability, Moment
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


def land(
    table: AbilityTable, outcomes: Sequence[Outcome], struck: Iterable[Combatant] = ()
) -> Events:
    """Land outcomes, wave after wave. The `struck` lost hit points otherwise, and may fall too."""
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


def land_together(table: AbilityTable, outcomes: Sequence[Outcome]) -> Events:
    """As `land`, but a weapon's blow comes just before an ability that it can interrupt (A10)."""
    state, at_risk = table.state, {}
    for outcome in outcomes:
        if outcome.ability and (user := state.combatants.get(outcome.blame.source)):
            is_declared = outcome.ability == state.declaration(user.id).ability
            if is_declared and interruption(state, user, state.rules.abilities[outcome.ability]):
                at_risk[user.id] = outcome
    if first := [one for one in outcomes if one.weapon and one.victim.id in at_risk]:
        table.hurt -= at_risk.keys()
        yield from land(table, first)
        outcomes = [one for one in outcomes if not (one.weapon and one.victim.id in at_risk)]
        for name in sorted(table.hurt & at_risk.keys()):
            lost = at_risk[name].ability
            yield table.link(interrupted(state.combatants[name], lost), *at_risk[name].because)
            outcomes = [one for one in outcomes if (one.blame.source, one.ability) != (name, lost)]
    yield from land(table, outcomes)


class Wave:
    """One set of outcomes as it lands. It gathers what its triggers do in `following`.

    No more triggers are set off once that has more than `room`.
    """

    def __init__(self, table: AbilityTable, room: int, struck: Iterable[Combatant]) -> None:
        self.blows: Outcomes = []
        self.following: Outcomes = []
        self._fatal: Outcomes = []
        self.table, self._state, self._room = table, table.state, room
        self._struck: dict[str, list[Outcome]] = {who.id: [] for who in struck}

    def land(self, outcomes: Sequence[Outcome]) -> Events:
        table, state, blows, later = self.table, self._state, self.blows, []
        has_abilities = table.has_content
        for outcome in outcomes:
            if (kind := kind_of(outcome.deed)) and kind.lands_first:
                yield from kind.land(self, outcome)
            elif kind:
                later.append((kind, outcome))
        if has_abilities:
            blows[:] = [blow for blow in blows if blow.swing.decided != "miss"]
        for index, blow in enumerate(blows if has_abilities else ()):
            blows[index] = yield from self._adjusted(blow)
        for index, blow in enumerate(blows):
            if blow.deed.damage:
                table.causes = blow.because
                yield (wound := _damage(blow))
                # The wound is the cause of all that follows. (`_replace` would be slower.)
                blows[index] = blow = Outcome(*blow[:6], (wound,), blow.swing)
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
            if blow.weapon and "hits" in state.moments:
                modifiers, others = self._on_hits(blow)
                if others:
                    yield from self._set_off("hits", blow, but=modifiers)
            if blow.deed.damage and (is_revised or blow.victim.in_fight):
                if blow.weapon:
                    yield from self._set_off("wounds", blow)
                if blow.victim.stands:
                    yield from self._set_off("wounded", blow, gained.get(blow.victim.id, ()))
        for blow in self._fatal:
            yield from self._set_off("kills", blow)

    def _on_hits(self, blow: Outcome) -> tuple[list[str], list[str]]:
        """The attacker's `hits` abilities: those that change the blow, and those that follow it."""
        found = carried(self._state, self._state.combatants[blow.blame.source], "hits", blow.weapon)
        modifiers = [name for name, ability in found if modifies(ability)]
        return modifiers, [name for name, _ in found if name not in modifiers]

    def _gained(self, outcomes: Sequence[Outcome]) -> dict[str, set[str]]:
        """The abilities that this wave's conditions give, which its own blows do not trigger."""
        gained: dict[str, set[str]] = {}
        for victim, deed, *_ in outcomes:
            if condition := self._state.rules.effects.get(deed.effect or ""):
                new = {name for name in condition.abilities if name not in victim.abilities}
                gained.setdefault(victim.id, set()).update(new)
        return gained

    def _occasion(self, moment: Moment, blow: Outcome) -> Occasion:
        source = self._state.combatants.get(blow.blame.source)
        is_own = moment in ("hits", "wounds", "kills")
        bearer, other = (source, blow.victim) if is_own else (blow.victim, source)
        assert bearer
        amount, kinds = _amount(blow), self._kinds(blow)
        return Occasion(moment, bearer, other, amount, kinds, blow.weapon, blow.because, blow.swing)

    def _kinds(self, blow: Outcome) -> tuple[str, ...]:
        if not blow.ability:
            return blow.deed.kind
        return blow.deed.kind + self._state.rules.abilities[blow.ability].kind

    def _set_off(self, moment: Moment, blow: Outcome, but: Collection[str] = ()) -> Events:
        if moment in self._state.moments and len(self.following) <= self._room:
            self.following += yield from triggered(self.table, self._occasion(moment, blow), but)

    def _adjusted(self, blow: Outcome) -> Playing[Outcome]:
        """A blow after changes, multipliers and then prevention. The GM's cannot be prevented."""
        moments, weapon = self._state.moments, blow.weapon
        if weapon and (
            blow.multipliers or blow.swing.terms or weapon.harmless or "hits" in moments
        ):
            blow = yield from self._as_struck(blow)
        if blow.blame.cause == "gm" or "about_to_be_wounded" not in moments:
            return blow
        # One that costs something is not spent on a blow that a free one would have stopped.
        guards = carried(self._state, blow.victim, "about_to_be_wounded")
        for name, guard in sorted(guards, key=lambda guard: guard[1].optional):
            if not _amount(blow):
                break
            if blow.deed.slay and not self._stops_slaying(guard):
                continue
            occasion = self._occasion("about_to_be_wounded", blow)
            for outcome in (yield from self.table.afresh(trigger, self.table, name, occasion)):
                if times := outcome.deed.multiply:
                    blow = yield from self._adjust(blow, "worsened", _amount(blow) * times, outcome)
                elif outcome.deed.prevent and blow.deed.slay:  # whose amount may be a secret
                    ward = replace(blow.blame.lapsed("use", "warded", blow.victim), rule="A7")
                    yield self.table.link(replace(ward, ability=blow.ability), *outcome.because)
                    blow = blow.dealing(0, ())
                elif outcome.deed.prevent:
                    blow = yield from self._adjust(blow, "prevented", _left(blow, outcome), outcome)
                else:
                    self.following.append(outcome)
        return blow

    def _stops_slaying(self, guard: Ability) -> bool:
        """Only a ward that names a kind does, or proof against plain weapons would stop poison."""
        return (
            self._state.rules.common_revision > 1
            and any(test.kind for test in guard.if_)
            and any(deed.prevent == "all" for deed in guard.does)
        )

    def _as_struck(self, blow: Outcome) -> Playing[Outcome]:
        """A weapon's blow after the attacker's own changes and multipliers."""
        assert blow.weapon
        if blow.weapon.is_harmless(blow.swing.blow):
            blow = blow.dealing(0, blow.because)
        changes = [*blow.multipliers]
        modifiers, others = self._on_hits(blow)
        if modifiers:
            found = yield from triggered(self.table, self._occasion("hits", blow), but=others)
            for outcome in found:
                if instead := outcome.deed.instead:
                    blow = yield from self._adjust(blow, "changed", int(instead), outcome)
                else:
                    (changes if outcome.deed.multiply else self.following).append(outcome)
        for name, more, _ in blow.swing.terms if _amount(blow) else ():
            by = Outcome(blow.victim, blow.deed, blow.blame, name)
            blow = yield from self._adjust(blow, "changed", max(_amount(blow) + more, 1), by)
        for change in changes if _amount(blow) else ():
            amount = _amount(blow) * (change.deed.multiply or 1)
            blow = yield from self._adjust(blow, "multiplied", amount, change)
        return blow

    def _adjust(self, blow: Outcome, how: Any, amount: int, by: Outcome) -> Playing[Outcome]:
        who, source, amount = blow.victim.id, blow.blame.source, min(amount, MAX_HP)
        change = DamageAdjusted(who, source, how, _amount(blow), amount, by.ability, "A6")
        yield self.table.link(change, *blow.because, *by.because)
        return blow.dealing(amount, (change,))

    def _scar(self, victim: Combatant) -> Events:
        """Record the damage that it cannot regenerate, such as a troll's burns (A9)."""
        if not victim.in_fight or not (found := regeneration(self._state, victim)):
            return
        name, deed = found
        blows = [
            one for one in self._struck[victim.id] if share_a_word(self._kinds(one), deed.except_)
        ]
        if lasting := sum(map(_amount, blows)):
            scars = min(victim.scars + lasting, victim.max_hp) if victim.hp else victim.max_hp
            yield self.table.link(scar := Scarred(victim.id, scars, name, "A9"), *_causes(blows))
            if victim.rises:
                yield self.table.link(StatusChanged(victim.id, "down", "A9"), scar)

    def fall(self, victim: Combatant, because: Causes) -> Events:
        """It falls, unless a trigger keeps it up. A failed save is one of the fall's causes."""
        state, rises, side = self._state, 0, victim.side
        if state.rules.abilities:
            blows, rolled = self._struck.get(victim.id), len(rolls := state.this_round.rolls)
            occasion = self._occasion("falls", blows[-1]) if blows else Occasion("falls", victim)
            occasion = replace(occasion, because=because)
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
        if state.rules.abilities and blows and not victim.stands:
            killer = state.combatants.get(blows[-1].blame.source)
            if killer and killer.side != side:
                self._fatal.append(blows[-1])


def _causes(blows: Iterable[Outcome]) -> Causes:
    return tuple([cause for blow in blows for cause in blow.because])


def _amount(blow: Outcome) -> int:
    return int(blow.deed.damage or 0)


def _left(blow: Outcome, guard: Outcome) -> int:
    """The damage that is left after a guard's `prevent`. Each die keeps at least 1."""
    was, how = _amount(blow), guard.deed.prevent
    if not isinstance(how, int):
        return was // 2 * (how == "half")
    if guard.deed.per:
        how = sum(min(how, face - 1) for face in blow.dice)
    return max(was - how, 0)


def _damage(blow: Outcome) -> Event:
    event = damage(blow.victim, _amount(blow), blow.blame)
    if blow.deed.kind and isinstance(event, Damaged):
        event = replace(event, kinds=blow.deed.kind)
    return replace(event, ability=blow.ability) if blow.ability else event
