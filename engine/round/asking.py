"""Rolls and choices: the places at which a round may wait.

A rule that waits is a suspended generator, which has just yielded its ask. It is resumed with
`answer` set, or with none if the GM has stepped in. Such generators are only a cache: `decide`
makes them anew from the round's commands.
"""

from collections.abc import Callable, Generator, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from affray.engine.dice.notation import AnyDice, Dice, parse_dice, shown
from affray.engine.dice.sources import CommittedDice, DiceSource
from affray.engine.fair.salting import salted
from affray.engine.kit.options import NONE, Events, Rules
from affray.engine.round.causes import Cause, Causes, Linker
from affray.engine.round.ending import Decided, contenders
from affray.engine.round.phases import Trigger, advance, leads_to
from affray.engine.state import Combatant, State
from affray.events.commands import Choose, Declare, Event, Roll, Salt, Source
from affray.events.consequences import (
    ChoiceAsked,
    PhaseChanged,
    RollAsked,
    Rolled,
    RulingAsked,
    Salted,
    SaltsAsked,
    Term,
    TurnAsked,
    labelled,
)

T = TypeVar("T")
E = TypeVar("E", bound=Event)
Playing = Generator[Event, None, T]  # use it with `yield from`, which gives the T
Answer = Roll | Choose | Declare | Salt
Someone = Combatant | str | None

D20 = Dice(1, 20)
PAUSES = frozenset({RollAsked, ChoiceAsked, RulingAsked, TurnAsked, SaltsAsked})


def id_of(who: Someone) -> str:
    return who.id if isinstance(who, Combatant) else who or ""


class Asker:
    """The part of a table that the common rules need."""

    def __init__(self, state: State, dice_source: DiceSource) -> None:
        self.state = state
        self.dice_source = dice_source
        self.answer: Answer | None = None
        self.last_choice: Choose | None = None  # the answer that `choose` last got, as a cause
        self.causes: Causes | None = None  # of the event that is being yielded
        self.linker: Linker | None = None
        # Whether a roll is made with no pause, so that nothing can go stale before it.
        self.rolls_at_once = not ("entered" in state.start.dice or state.rules.abilities)
        self._can_be_beaten = type(state.rules).is_beaten is not Rules.is_beaten

    def link(self, event: E, *causes: Cause) -> E:
        """Name an event's causes, as in `yield table.link(event, roll)`. Yield it at once."""
        self.causes = causes
        return event

    def link_all(self, events: Events, because: Causes | None) -> Events:
        """The first of `events` has these causes, and is the cause of the others."""
        return self._link_all(events, because) if self.linker else events

    def _link_all(self, events: Events, because: Causes | None) -> Events:
        first = None
        for event in events:
            self.causes = (first,) if first else because
            first = first or event
            yield event

    def enter(self, trigger: Trigger) -> PhaseChanged:
        """The next phase, to yield. A round goes through any that its ruleset leaves out."""
        state = self.state
        return PhaseChanged(advance(state, state.phase, trigger), state.round)

    def check_end(self) -> None:
        """End the round here, if the fight is decided (C9)."""
        if (len(self.state.sides) < 2 or self._can_be_beaten) and len(contenders(self.state)) < 2:
            raise Decided

    def roll(
        self,
        who: Someone,
        purpose: str,
        against: Someone,
        dice: AnyDice | str | int,
        terms: Iterable[Term] = (),
        rule: str = "",
        die: int | None = None,
        *,
        needs: Iterable[Term] = (),
        succeeds: Callable[[tuple[int, ...], int], bool] | None = None,
        ability: str = "",
        because: Causes | None = None,
    ) -> Playing[Rolled]:
        """Roll `dice` and add `terms`, each of which is (what, how much, by which rule).

        It is a `success` if its total reaches the sum of `needs`, or as `succeeds` says of its
        faces and of its margin over that sum.
        """
        state = self.state
        who = who.id if isinstance(who, Combatant) else who or ""  # `id_of`, without the calls
        against = against.id if isinstance(against, Combatant) else against or ""
        plain, written, modifier = _parts(dice)
        label = labelled(purpose, ability) if ability else purpose
        if die is None:
            die, made = 0, state.this_round.rolls
            while earlier := made.get((who, label, against, die)):
                die += parse_dice(earlier.dice).number  # so that an explosion shifts no later roll
        faces: tuple[int, ...] | None = None
        source: Source = "entered"
        if "entered" in state.start.dice:
            while not isinstance(answer := self._take_answer(), Roll):
                yield RollAsked(state.request + 1, who, purpose, against, written, ability)
            faces = answer.faces
        if faces is None:
            if state.salting and self.needs_salts():
                yield from self._mix_salts()
            faces, source = self.dice_source.throw(state, who, label, against, plain, die)
        kept: tuple[Term, ...] = ()
        total = sum(faces) if type(plain) is Dice else shown(plain, faces)
        for term in (*terms, ("dice", modifier, rule)) if modifier else terms:
            if term[1]:
                kept += (term,)
                total += term[1]
        success = None
        if needed := tuple(needs):
            margin = total - sum([term[1] for term in needed])
            success = succeeds(faces, margin) if succeeds else margin >= 0
        rolled = Rolled(
            who, purpose, against, written, faces, source, kept, total, rule, die,
            ability, needed, success,
        )  # fmt: skip
        self.causes = because
        yield rolled
        return rolled

    def needs_salts(self) -> bool:
        """Whether something was decided since protected seats last gave their salts."""
        salting = self.state.salting
        is_unmixed = salting and self.state.commitment and (salting.due or salting.given)
        return bool(is_unmixed) and isinstance(self.dice_source, CommittedDice)

    def _mix_salts(self) -> Events:
        """Nothing can be decided during this pause, so what was worked out for the roll holds."""
        state = self.state
        assert state.salting
        if stage := leads_to(state, state.phase, "take_salts"):
            yield SaltsAsked(state.request + 1, tuple(sorted(state.salting.due)))
            self._take_answer()
            advance(state, stage, "mix")
        given = state.salting.given
        yield Salted(tuple(sorted(given)), salted(state.this_round.salts, given))

    def choose(
        self,
        who: Someone,
        purpose: str,
        against: Someone,
        options: tuple[str, ...],
        default: str,
        rule: str,
        *,
        ability: str = "",
        amount: int = 0,
        because: Causes | None = None,
    ) -> Playing[str]:
        """Ask a combatant for one of `options` (C8)."""
        if options == (NONE,):
            self.last_choice = None
            return NONE
        if default not in options:
            raise ValueError(f"the default of the choice {purpose!r} must be one of its options")
        while not isinstance(answer := self._take_answer(), Choose):
            self.causes = because
            yield ChoiceAsked(
                self.state.request + 1, id_of(who), purpose, id_of(against), tuple(options),
                default, rule, ability, amount,
            )  # fmt: skip
        self.last_choice = answer
        return answer.answer

    def afresh(self, step: Callable[..., Playing[T]], *arguments: Any) -> Playing[T]:
        """Play `step`, and begin it again if the GM steps in before anything has come of it.

        So what it has worked out for a roll, or checked, is never out of date.
        """
        while True:
            playing = step(*arguments)
            try:
                first = next(playing)
            except StopIteration as done:
                return done.value  # type: ignore[no-any-return]
            yield first
            if self.answer or type(first) not in PAUSES:
                return (yield from playing)

    def _take_answer(self) -> Answer | None:
        answer, self.answer = self.answer, None
        return answer


@lru_cache(maxsize=256)
def _parts(dice: AnyDice | str | int) -> tuple[AnyDice, str, int]:
    """The dice alone, how a log writes them, and their modifier."""
    whole = dice if isinstance(dice, tuple) else parse_dice(dice)
    plain = parse_dice(str(whole._replace(modifier=0)))  # which refuses dice that cannot be
    return plain, str(plain), whole.modifier
