"""The table at which a command is decided: the state, the dice, and the ways to pause."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from affray.engine.dice import Cup
from affray.engine.notation import Dice
from affray.engine.phases import Trigger, advance
from affray.engine.ruleset import NONE
from affray.engine.state import Combatant, Round, State
from affray.events.commands import Choose, Declaration, Event, Roll, Source
from affray.events.consequences import Asked, ChoiceAsked, PhaseChanged, RollAsked, Rolled, Term

D20 = Dice(1, 20)

Plan = tuple[Combatant, Declaration]
History = Callable[[], Iterable[Event]]


class Waiting(Exception):
    """The round cannot go on without an answer. It unwinds the rules, and the ask is logged."""

    def __init__(self, ask: Asked) -> None:
        self.ask = ask


class Decided(Exception):
    """At most one side stands, so nothing later in the round happens (C9)."""


class Table:
    """`history` gives the events before this command, for the few rules that look back."""

    __slots__ = ("_plans", "_plans_of", "answer", "cup", "history", "state")

    def __init__(self, state: State, cup: Cup, history: History = tuple) -> None:
        self.state = state
        self.cup = cup
        self.history = history
        self.answer: Roll | Choose | None = None
        self._plans: list[Plan] = []
        self._plans_of: Round | None = None

    def enter(self, trigger: Trigger) -> PhaseChanged:
        return PhaseChanged(advance(self.state.phase, trigger), self.state.round)

    def check_end(self) -> None:
        if len(self.state.sides) <= 1:
            raise Decided

    def declared(self, since: str = "") -> Sequence[Plan]:
        """From contest on: those who declared, standing or not, in id order from `since`."""
        now = self.state.this_round
        if self._plans_of is not now:
            everyone = self.state.combatants
            self._plans = [
                (everyone[who], now.declares[who].declaration) for who in sorted(now.declares)
            ]
            self._plans_of = now
        if not since:
            return self._plans
        return self._plans[bisect_left(self._plans, since, key=lambda plan: plan[0].id) :]

    def roll(
        self,
        who: str,
        purpose: str,
        against: str,
        dice: Dice,
        terms: Iterable[Term],
        rule: str,
        die: int = 0,
    ) -> Rolled:
        """A roll for the caller to yield. Terms of 0 are left out, and the dice's own added."""
        state = self.state
        plain, written = _unmodified(dice)
        faces: tuple[int, ...] | None = None
        source: Source = "entered"
        if "entered" in state.start.dice:
            answer, self.answer = self.answer, None
            if not isinstance(answer, Roll):
                raise Waiting(RollAsked(state.request + 1, who, purpose, against, written))
            faces = answer.faces
        if faces is None:
            faces, source = self.cup.throw(state, who, purpose, against, plain, die)
        kept: tuple[Term, ...] = ()
        total = sum(faces)
        for term in (*terms, ("dice", dice.modifier, rule)):
            if term[1]:
                kept += (term,)
                total += term[1]
        return Rolled(who, purpose, against, written, faces, source, kept, total, rule, die)

    def choose(
        self,
        who: str,
        purpose: str,
        against: str,
        options: tuple[str, ...],
        default: str,
        rule: str,
    ) -> str:
        """The answer to a choice (C8)."""
        if options == (NONE,):
            return NONE
        answer, self.answer = self.answer, None
        if not isinstance(answer, Choose):
            request = self.state.request + 1
            raise Waiting(ChoiceAsked(request, who, purpose, against, options, default, rule))
        return answer.answer


@lru_cache(maxsize=256)
def _unmodified(dice: Dice) -> tuple[Dice, str]:
    plain = Dice(dice.number, dice.sides)
    return plain, str(plain)
