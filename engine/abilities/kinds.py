"""What a kind of deed is: how it is written, what it does, its worth to a bot, and its words."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from msgspec.structs import replace

from affray.engine.abilities.occasions import Swing, figure
from affray.engine.abilities.table import AbilityTable
from affray.engine.dice.notation import average, parse_dice
from affray.engine.kit.options import Events, Rules
from affray.engine.round.causes import Causes
from affray.engine.round.effects import Blame
from affray.engine.state import Combatant, State
from affray.events.abilities import Amount, Deed, Moment
from affray.events.commands import Event
from affray.events.consequences import Rolled, Square
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.abilities.landing import Wave


class Outcome(NamedTuple):
    """A deed with its dice rolled, ready to land. One with a `weapon` is the blow of an attack."""

    victim: Combatant
    deed: Deed
    blame: Blame
    ability: str = ""
    weapon: Weapon | None = None
    multipliers: Sequence["Outcome"] = ()
    because: Causes = ()
    swing: Swing = Swing()
    faces: tuple[int, ...] = ()  # its `dice`, once their roll is no longer among its causes
    squares: tuple[Square, ...] = ()  # for a deed that is done to the ground

    @property
    def dice(self) -> tuple[int, ...]:
        """The faces that its damage came from."""
        for cause in self.because:
            if type(cause) is Rolled and cause.purpose.endswith("damage"):
                return cause.faces
        return self.faces

    def dealing(self, amount: int, because: Causes) -> "Outcome":
        deed = replace(self.deed, damage=amount)
        return self._replace(deed=deed, because=because, faces=self.dice)


class Prospect(NamedTuple):
    """A bot, playing `me`, weighs a deed on `who`. It is `ordered` if standing orders ask it."""

    state: State
    me: Combatant
    who: Combatant
    ordered: bool


class Kind(ABC):
    key: ClassVar[str]  # the field of `Deed` that makes a deed one of these
    extras: ClassVar[tuple[str, ...]] = ()  # the other fields that it may have
    # The fields that may be dice or a figure, each with the purpose of its roll.
    amounts: ClassVar[Mapping[str, str]] = {}
    only_when: ClassVar[tuple[Moment, ...]] = ()
    lands_first: ClassVar[bool] = False  # whether it lands before anyone falls

    def names(self, rules: Rules) -> Collection[str] | None:
        """The values that its field may have, if that is a name, such as a condition's."""
        return None

    @abstractmethod
    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        """Its events, each linked to `outcome.because`."""

    @abstractmethod
    def harm(self, deed: Deed, prospect: Prospect) -> float:
        """What a bot expects it to cost its target, in hit points. Help is below 0."""

    @abstractmethod
    def words(self, deed: Deed, target: str) -> str:
        """The deed in a sentence, as in "3 fire damage to Orc"."""


class Direct(Kind):
    """A kind that rolls nothing as it lands. Its first event is the cause of its others."""

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        return wave.table.link_all(self.events(wave.table, outcome), outcome.because)

    @abstractmethod
    def events(self, table: AbilityTable, outcome: Outcome) -> Events: ...


class OnlyTriggered(Kind):
    """A kind that no ruled action can have, so it needs no words, and bots do not weigh it."""

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return 0

    def words(self, deed: Deed, target: str) -> str:
        return f"nothing for {target}"


def mean(amount: Amount | None, me: Combatant) -> float:
    if not isinstance(amount, str):
        return amount or 0
    return figure(me, amount) if amount.isidentifier() else max(average(parse_dice(amount)), 0)


def burden(prospect: Prospect, effect: str) -> float:
    """The harm of having a condition, in hit points."""
    state, _, who, _ = prospect
    if not (condition := state.rules.effects.get(effect)):
        return 2  # it is disarmed, or robbed
    if condition.helpless or condition.flees or condition.joins or condition.turns_on:
        return who.hp * (1 + condition.joins)
    known = state.rules.abilities
    harm: float = condition.skip * 3 + condition.immobile + condition.last + 3 * len(condition.bars)
    barred = {word for name in who.abilities if name in known for word in known[name].kind}
    harm += who.hp / 2 * bool({"attack", "use", *barred} & {*condition.forbids})
    for change in condition.changes:
        by = change.by if isinstance(change.by, int) else 0
        more = (change.times or 1) - 1 - change.half + (by > 0) - (by < 0)
        harm -= more * (4 if change.figure == "attacks" else 1)
    for ability in (known[name] for name in condition.abilities if name in known):
        on_itself = ability.whom in (None, "self") and not {"hits", "wounds"} & {*ability.when}
        deeds = ability.does if on_itself else ()
        harm += 3 * any(one.damage or one.slay or one.gone or one.effect for one in deeds)
        harm -= 3 * any(one.prevent or one.heal or one.decide == "miss" for one in deeds)
    return harm - condition.attack - condition.defense
