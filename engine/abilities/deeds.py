"""The kinds of deed that are done to a combatant or to a blow, and the list of all kinds.

A new one is a field of `Deed`, named in `DEEDS`, and a `Kind`, listed in `KINDS`.
"""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from affray.engine.abilities import ground_deeds
from affray.engine.abilities.carrying import carried, regeneration, uses_left
from affray.engine.abilities.kinds import (
    Direct,
    Kind,
    OnlyTriggered,
    Outcome,
    Prospect,
    burden,
    mean,
)
from affray.engine.abilities.occasions import OWN_FIGURES, Occasion, figure, passes, share_a_word
from affray.engine.abilities.table import AbilityTable
from affray.engine.dice.notation import Dice
from affray.engine.ground import stand_up
from affray.engine.kit.options import Events, Rules
from affray.engine.round.causes import Figure
from affray.engine.round.effects import inflict, vanish
from affray.engine.state import Combatant, State
from affray.engine.telling.words import damage_of, lasting, plain, stat_name
from affray.events.abilities import Deed, Moment
from affray.events.commands import Event
from affray.events.consequences import (
    FOR_GOOD,
    ConditionLost,
    Healed,
    Scarred,
    StatSet,
    StatusChanged,
)
from affray.events.limits import MAX_STAT

if TYPE_CHECKING:
    from affray.engine.abilities.landing import Wave

_HELPLESS = 0.1  # a bot should not waste a spell on one who is helpless
_PERCENT = Dice(1, 100)
_RESCUE = 10  # a bot's reward for standing an ally up, or keeping an enemy down


class Damage(Kind):
    key, extras, lands_first = "damage", ("kind", "per"), True
    amounts: ClassVar = {"damage": "damage"}

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        wave.blows.append(outcome)
        return ()

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        state, me, who, _ = prospect
        found = regeneration(state, who)
        lasts = bool(found and share_a_word(deed.kind, found[1].except_))
        if is_immune(state, who, deed.kind) or not who.stands:
            return _RESCUE * lasts
        amount = mean(deed.damage, me) * mean(deed.per or 1, me)
        return min(amount, who.hp) * (1 + lasts) * (_HELPLESS if who.helpless else 1)

    def words(self, deed: Deed, target: str) -> str:
        return f"{damage_of(deed.damage or 0, deed.kind)} to {target}"


class Slay(Kind):
    key, extras, lands_first = "slay", ("kind",), True

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        left = Figure(outcome.victim.id, "hp", outcome.victim.hp)
        wave.blows.append(outcome.dealing(left.value, (*outcome.because, left)))
        return ()

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return prospect.who.hp * prospect.who.stands

    def words(self, deed: Deed, target: str) -> str:
        return f"the slaying of {target}"


class Heal(Direct):
    key, extras, lands_first = "heal", ("per",), True
    amounts: ClassVar = {"heal": "healing"}

    def events(self, table: AbilityTable, outcome: Outcome) -> Events:
        patient, deed, blame, name = outcome[:4]
        if patient.status == "fled" or not patient.max_hp or patient.fate:
            yield replace(blame.lapsed("heal", "target_gone", patient), ability=name)
        else:
            amount = int(deed.heal or 0)
            hp = min(patient.hp + amount, patient.max_hp)
            yield Healed(patient.id, amount, hp, *blame, name)
            yield from stand_up(table.state, patient, blame.rule)
        if patient.scars > patient.max_hp - patient.hp:
            yield Scarred(patient.id, patient.max_hp - patient.hp, name, "A9")

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        _, me, who, ordered = prospect
        is_due = ordered or who.hp * 2 <= who.max_hp
        return -is_due * (min(mean(deed.heal, me), who.max_hp - who.hp) + _RESCUE * (not who.hp))

    def words(self, deed: Deed, target: str) -> str:
        return f"{deed.heal} hp of healing for {target}"


class Effect(Direct):
    key, extras = "effect", ("rounds", "per", "uses", "for_good")
    amounts: ClassVar = {"rounds": "duration", "uses": "number"}

    def names(self, rules: Rules) -> Collection[str]:
        return rules.effect_names()

    def events(self, table: AbilityTable, outcome: Outcome) -> Events:
        (victim, deed, blame, name), state = outcome[:4], table.state
        effect, rounds = deed.effect or "", FOR_GOOD if deed.for_good else int(deed.rounds or 0)
        for event in inflict(state, victim, effect, blame, rounds, now=table.is_opening):
            is_credited = name and "ability" in event.__struct_fields__
            yield replace(event, ability=name) if is_credited else event
        if deed.uses is not None and effect in victim.conditions:
            for one in state.rules.effects[effect].abilities:
                if (was := uses_left(victim, one, state.rules.abilities[one])) is not None:
                    yield StatSet(victim.id, one, was, min(int(deed.uses), MAX_STAT), "A6", name)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        who = prospect.who
        return burden(prospect, deed.effect or "") * (
            who.can_act and deed.effect not in who.conditions
        )

    def words(self, deed: Deed, target: str) -> str:
        return f"{plain(deed.effect or '')} on {target}{lasting(deed.rounds)}"


class Lift(Kind):
    """It names a condition, or a kind of them. With `squares`, it ends the zones on those."""

    key, extras = "lift", ("resists",)

    def names(self, rules: Rules) -> Collection[str]:
        return {*rules.effects, *(kind for one in rules.effects.values() for kind in one.kind)}

    def _ends(self, state: State, deed: Deed, effect: str) -> bool:
        kinds = state.rules.effects[effect].kind
        return effect == deed.lift or share_a_word(kinds, [deed.lift or ""])

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        victim, deed, blame, name = outcome[:4]
        state = wave.table.state
        for zone in ground_deeds.zones_on(state, outcome.squares):
            if self._ends(state, deed, zone.effect):
                yield from self._dispel(wave, outcome, zone.source, ground_deeds.ended(zone, name))
        for effect in () if outcome.squares else sorted(victim.conditions):
            if self._ends(state, deed, effect):
                loss = ConditionLost(victim.id, effect, "lifted", blame.rule, name)
                yield from self._dispel(wave, outcome, victim.sources.get(effect, ""), loss)

    def _dispel(self, wave: "Wave", outcome: Outcome, source: str, ending: Event) -> Events:
        """Yield `ending`, unless the work of a `source` with more Hit Dice resists it (A12)."""
        table, everyone, because = wave.table, wave.table.state.combatants, outcome.because
        if outcome.deed.resists and source in everyone:
            lifter = everyone[outcome.blame.source]
            if (gap := figure(everyone[source], "hit_dice") - figure(lifter, "hit_dice")) > 0:
                roll = yield from table.roll(
                    lifter, "dispelling", source, _PERCENT, (), "A12", ability=outcome.ability,
                    needs=[("resistance", gap * outcome.deed.resists + 1, "A12")], because=because,
                )  # fmt: skip
                if not roll.success:
                    return
                because = (roll,)
        yield table.link(ending, *because)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        lifted = (one for one in prospect.who.conditions if self._ends(prospect.state, deed, one))
        return -sum(burden(prospect, one) for one in lifted)

    def words(self, deed: Deed, target: str) -> str:
        return f"an end to {plain(deed.lift or '')} on {target}"


class Drain(Kind):
    """Only saves are drained below 0. One whose maximum comes to that has no hit points left."""

    key, extras = "drain", ("by", "fate")
    amounts: ClassVar = {"by": "drain"}

    def names(self, rules: Rules) -> Collection[str]:
        return ("max_hp", "speed", *rules.stats, *OWN_FIGURES, "saves", "level")

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        victim, deed, blame, name = outcome[:4]
        table, stat, by = wave.table, deed.drain or "", 1 if deed.by is None else int(deed.by)
        if not (victim.in_fight and by):
            return
        changes = []
        for changed, value in self._values(table.state, victim, stat, by).items():
            if value != (was := figure(victim, changed)):
                changes.append(StatSet(victim.id, changed, was, value, blame.rule, name))
                yield table.link(changes[-1], *outcome.because)
        is_level = stat == "level" and stat not in victim.stats
        if deed.fate and figure(victim, "hit_dice" if is_level else stat) <= 0:
            because = tuple(changes) or outcome.because
            yield from table.link_all(vanish(victim, deed.fate, blame.rule, name), because)
            return
        if not victim.max_hp and victim.rises:
            yield table.link(StatusChanged(victim.id, "down", blame.rule), *changes)
        if (stat == "max_hp" or is_level) and not victim.hp and victim.stands:
            yield from wave.fall(victim, tuple(changes))

    def _values(self, state: State, victim: Combatant, stat: str, by: int) -> dict[str, int]:
        if stat == "level" and stat not in victim.stats:
            return self._levels(victim, by)
        was = figure(victim, stat)
        if stat == "saves" and stat not in victim.stats:
            return {stat: max(was - by, -MAX_STAT)}
        value = max(was - by, min(was, 0))
        if stat != "max_hp":
            return {stat: value}
        least = int(state.rules.common_revision == 1)
        return {"hp": min(victim.hp, value), stat: max(value, least)}

    def _levels(self, victim: Combatant, by: int) -> dict[str, int]:
        """Each level takes its share of hit points and skill. Every third makes saves 2 worse."""
        had = max(figure(victim, "hit_dice"), 1)
        left = max(had - by, 0)
        lost = victim.max_hp - -(-victim.max_hp * left // had)
        skills = (name for name in ("cr", "attack") if victim.stats.get(name, 0) > 0)
        steps = (had - 1) // 3 - max(left - 1, 0) // 3
        return {
            "hit_dice": left,
            "hp": max(victim.hp - lost, min(victim.hp, left, 1)),
            "max_hp": victim.max_hp - lost,
            **{name: (2 * victim.stats[name] * left + had) // (2 * had) for name in skills},
            "saves": figure(victim, "saves") - 2 * steps,
        }

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return 2 * prospect.who.stands

    def words(self, deed: Deed, target: str) -> str:
        return f"a drain of {deed.by or 1} from {target}'s {stat_name(deed.drain or '')}"


class Gone(Direct):
    key = "gone"

    def events(self, table: AbilityTable, outcome: Outcome) -> Events:
        return vanish(outcome.victim, outcome.deed.gone or "", outcome.blame.rule, outcome.ability)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return prospect.who.hp or _RESCUE * prospect.who.in_fight

    def words(self, deed: Deed, target: str) -> str:
        return f"{target} {deed.gone}"


class Regenerate(Direct, OnlyTriggered):
    key, extras, only_when, lands_first = "regenerate", ("rounds", "except_"), ("round_ends",), True
    amounts: ClassVar = {"regenerate": "healing"}

    def events(self, table: AbilityTable, outcome: Outcome) -> Events:
        patient, deed, blame, name = outcome[:4]
        if can_regenerate(patient):
            amount = int(deed.regenerate or 0)
            hp = min(patient.hp + amount, patient.max_hp - patient.scars)
            yield Healed(patient.id, amount, hp, blame.source, blame.cause, "A9", name)
            yield from stand_up(table.state, patient, "A9")


class Modifier(OnlyTriggered):
    """It changes the roll or the blow that set it off, and is read there. It never lands."""

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        return ()


class Prevent(Modifier):
    key, extras, only_when = "prevent", ("per",), ("about_to_be_wounded", "targeted")


class Bonus(Modifier):
    key, only_when = "bonus", ("attacks", "attacked")


class Multiply(Modifier):
    key, only_when = "multiply", ("attacks", "hits", "about_to_be_wounded")


class Instead(Modifier):
    key, only_when = "instead", ("hits",)
    amounts: ClassVar = {"instead": "damage"}


class Decide(Modifier):
    key, only_when = "decide", ("attacks", "attacked")


KINDS: tuple[Kind, ...] = (
    *(Damage(), Heal(), Effect(), Lift(), Slay(), Drain(), Regenerate(), Gone()),
    *(ground_deeds.Push(), ground_deeds.Pull(), ground_deeds.Teleport(), ground_deeds.Halt()),
    *(ground_deeds.Attack(), ground_deeds.Summon(), ground_deeds.Zone()),
    *(Prevent(), Bonus(), Multiply(), Instead(), Decide()),
)


def kind_of(deed: Deed) -> Kind | None:
    """None if its amount has come to 0, so that it does nothing."""
    for kind in KINDS:
        if getattr(deed, kind.key):
            return kind
    return None


def can_regenerate(who: Combatant) -> bool:
    return who.in_fight and who.hp < who.max_hp - who.scars


def is_immune(
    state: State, who: Combatant, kinds: tuple[str, ...], moment: Moment = "about_to_be_wounded"
) -> bool:
    """Whether all damage of these kinds, or any ability of them, is prevented at no cost."""
    if not (guards := carried(state, who, moment)):
        return False
    occasion = Occasion(moment, who, kinds=kinds)
    return any(
        not (ability.spends or ability.save or ability.roll or ability.uses is not None)
        and any(
            deed.prevent == "all" and passes(state, deed, occasion, who) for deed in ability.does
        )
        and passes(state, ability, occasion, who)
        for _, ability in guards
    )
