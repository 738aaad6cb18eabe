"""Each kind of deed in one place: how it is written, what it does, its worth to a bot, its words.

A new one is a field of `Deed`, named in `DEEDS`, and a class here, listed in `KINDS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from msgspec.structs import replace

from affray.engine.abilities.aiming import Occasion, figure, passes, share_a_word
from affray.engine.abilities.carrying import carried, regeneration
from affray.engine.dice.notation import average, parse_dice
from affray.engine.kit.options import Condition, Events, Rules
from affray.engine.round.causes import Causes, Figure
from affray.engine.round.effects import Blame, heal, inflict, rise
from affray.engine.state import Combatant, State
from affray.engine.telling.words import damage_of, lasting, stat_name
from affray.events.abilities import Amount, Deed, Moment
from affray.events.commands import Event
from affray.events.consequences import ConditionLost, Healed, Scarred, StatSet, StatusChanged
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.abilities.landing import Wave

_HELPLESS = 0.1  # a sword will do for a sleeper
_RESCUE = 10  # for standing an ally up, or keeping an enemy down


class Outcome(NamedTuple):
    """A deed whose amounts are numbers. One with a `weapon` is the blow of an attack."""

    victim: Combatant
    deed: Deed
    blame: Blame
    ability: str = ""
    weapon: Weapon | None = None
    multipliers: Sequence["Outcome"] = ()
    because: Causes = ()

    def dealing(self, amount: int, because: Causes) -> "Outcome":
        return self._replace(deed=replace(self.deed, damage=amount), because=because)


class Prospect(NamedTuple):
    """A bot, `me`, thinks of a deed for `who`. Its standing orders may have `ordered` that."""

    state: State
    me: Combatant
    who: Combatant
    ordered: bool


class Kind(ABC):
    key: ClassVar[str]  # the field of `Deed` that makes a deed one of these
    extras: ClassVar[tuple[str, ...]] = ()  # the other fields that it may have
    # Those that may be dice or a figure, each with the purpose of its roll.
    amounts: ClassVar[Mapping[str, str]] = {}
    only_when: ClassVar[Moment | None] = None
    lands_first: ClassVar[bool] = False  # in its wave: before anyone falls, and not after

    def names(self, rules: Rules) -> Collection[str] | None:
        """Where its field names something, all that it can name."""
        return None

    @abstractmethod
    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        """Its events, each linked to `outcome.because`."""

    @abstractmethod
    def harm(self, deed: Deed, prospect: Prospect) -> float:
        """In hit points, for a bot that might use it. Help is harm below 0."""

    @abstractmethod
    def words(self, deed: Deed, target: str) -> str:
        """As in "3 fire damage to Orc"."""


class Damage(Kind):
    key, extras, lands_first = "damage", ("kind",), True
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
        return min(mean(deed.damage, me), who.hp) * (1 + lasts) * (_HELPLESS if who.helpless else 1)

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


class Heal(Kind):
    key, lands_first = "heal", True
    amounts: ClassVar = {"heal": "healing"}

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        return wave.table.link_all(self._events(outcome), outcome.because)

    def _events(self, outcome: Outcome) -> Events:
        patient, deed, blame, name = outcome[:4]
        yield from _named(heal(patient, int(deed.heal or 0), blame), name)
        if patient.scars > patient.max_hp - patient.hp:
            yield Scarred(patient.id, patient.max_hp - patient.hp, name, "A9")

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        _, me, who, ordered = prospect
        is_due = ordered or who.hp * 2 <= who.max_hp
        return -is_due * (min(mean(deed.heal, me), who.max_hp - who.hp) + _RESCUE * (not who.hp))

    def words(self, deed: Deed, target: str) -> str:
        return f"{deed.heal} hp of healing for {target}"


class Effect(Kind):
    key, extras = "effect", ("rounds",)
    amounts: ClassVar = {"rounds": "duration"}

    def names(self, rules: Rules) -> Collection[str]:
        return rules.effect_names()

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        victim, deed, blame, name = outcome[:4]
        rounds = int(deed.rounds) if deed.rounds else None
        events = inflict(wave.table.state, victim, deed.effect or "", blame, rounds)
        return wave.table.link_all(_named(events, name), outcome.because)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        who, effects = prospect.who, prospect.state.rules.effects
        is_new = who.can_act and deed.effect not in who.conditions
        return harm_of(effects.get(deed.effect or ""), who.hp) * is_new

    def words(self, deed: Deed, target: str) -> str:
        return f"{deed.effect} on {target}{lasting(deed.rounds)}"


class Lift(Kind):
    key = "lift"

    def names(self, rules: Rules) -> Collection[str]:
        return rules.effects

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        victim, deed, blame, name = outcome[:4]
        if deed.lift in victim.conditions:
            lifted = ConditionLost(victim.id, deed.lift, "lifted", blame.rule, name)
            yield wave.table.link(lifted, *outcome.because)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        who, effects = prospect.who, prospect.state.rules.effects
        return -harm_of(effects[deed.lift], who.hp) if deed.lift in who.conditions else 0

    def words(self, deed: Deed, target: str) -> str:
        return f"an end to {deed.lift} on {target}"


class Drain(Kind):
    """No stat is drained below 0. One whose maximum comes to that has no hit points left."""

    key, extras = "drain", ("by",)
    amounts: ClassVar = {"by": "drain"}

    def names(self, rules: Rules) -> Collection[str]:
        return ("max_hp", "speed", *rules.stats)

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        victim, deed, blame, name = outcome[:4]
        table, stat, by = wave.table, deed.drain or "", 1 if deed.by is None else int(deed.by)
        if not (victim.in_fight and by):
            return
        was, changes = figure(victim, stat), []
        values = {stat: max(was - by, min(was, 0))}
        if stat == "max_hp":
            least = int(table.state.rules.common_revision == 1)
            values = {"hp": min(victim.hp, values[stat]), stat: max(values[stat], least)}
        for changed, value in values.items():
            if value != (was := figure(victim, changed)):
                changes.append(StatSet(victim.id, changed, was, value, blame.rule, name))
                yield table.link(changes[-1], *outcome.because)
        if not victim.max_hp and victim.rises:
            yield table.link(StatusChanged(victim.id, "down", blame.rule), *changes)
        if stat == "max_hp" and not victim.hp and victim.stands:
            yield from wave.fall(victim, tuple(changes))

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return 2 * prospect.who.stands

    def words(self, deed: Deed, target: str) -> str:
        return f"a drain of {deed.by or 1} from {target}'s {stat_name(deed.drain or '')}"


class _OnlyTriggered(Kind):
    """Nobody can declare one, so no bot weighs it, and it is in no sentence of a sound log."""

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return 0

    def words(self, deed: Deed, target: str) -> str:
        return f"nothing for {target}"


class Regenerate(_OnlyTriggered):
    key, extras, only_when, lands_first = "regenerate", ("rounds", "except_"), "round_ends", True
    amounts: ClassVar = {"regenerate": "healing"}

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        return wave.table.link_all(self._events(outcome), outcome.because)

    def _events(self, outcome: Outcome) -> Events:
        patient, deed, blame, name = outcome[:4]
        if can_regenerate(patient):
            amount = int(deed.regenerate or 0)
            hp = min(patient.hp + amount, patient.max_hp - patient.scars)
            yield Healed(patient.id, amount, hp, blame.source, blame.cause, "A9", name)
            yield from rise(patient, "A9")


class _Modifier(_OnlyTriggered):
    """It changes the roll or the blow that set it off, and is read there. It never lands."""

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        return ()


class Prevent(_Modifier):
    key, only_when = "prevent", "about_to_be_wounded"


class Bonus(_Modifier):
    key, only_when = "bonus", "attacks"


class Multiply(_Modifier):
    key, only_when = "multiply", "attacks"


KINDS: tuple[Kind, ...] = (
    *(Damage(), Heal(), Effect(), Lift(), Slay(), Drain(), Regenerate()),
    *(Prevent(), Bonus(), Multiply()),
)


def kind_of(deed: Deed) -> Kind | None:
    """None for one whose amount has come to 0, which does nothing."""
    for kind in KINDS:
        if getattr(deed, kind.key):
            return kind
    return None


def _named(events: Events, ability: str) -> Events:
    for event in events:
        is_done = ability and "ability" in event.__struct_fields__
        yield replace(event, ability=ability) if is_done else event


def can_regenerate(who: Combatant) -> bool:
    return who.in_fight and who.hp < who.max_hp - who.scars


def harm_of(condition: Condition | None, hp: int) -> float:
    if not condition:
        return 2  # it is disarmed, or robbed
    if condition.helpless or condition.flees:
        return hp
    burdens = condition.skip * 3 + condition.immobile + condition.last
    return burdens - condition.attack - condition.defense


def mean(amount: Amount | None, me: Combatant) -> float:
    if not isinstance(amount, str):
        return amount or 0
    return figure(me, amount) if amount.isidentifier() else max(average(parse_dice(amount)), 0)


def is_immune(state: State, who: Combatant, kinds: tuple[str, ...]) -> bool:
    """Whether all damage of these kinds is prevented, at no cost."""
    occasion = Occasion("about_to_be_wounded", who, kinds=kinds)
    return any(
        not (ability.spends or ability.save or ability.uses is not None)
        and any(deed.prevent == "all" for deed in ability.does)
        and passes(state, ability, occasion, who)
        for _, ability in carried(state, who, "about_to_be_wounded")
    )
