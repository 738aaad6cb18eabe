"""Playing a scenario's scripted rounds."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from affray.engine.commands.decide import awaiting
from affray.engine.commands.declarations import able, check_declaration, combatant
from affray.engine.commands.requests import Request, first_request
from affray.engine.commands.seals import seal_of
from affray.engine.dice.notation import parse_dice, sides_of
from affray.engine.round.actions import action_of
from affray.engine.state import HOLD, State
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declaration,
    Declare,
    Proceed,
    Roll,
    Rule,
    Seal,
)
from affray.events.consequences import TurnAsked
from affray.events.errors import BadInput, Refused, located, quoted, suggest
from affray.events.lenient import spelt
from affray.replays.fight import Fight, fresh_seed
from affray.replays.recorded import at_opening, take_declaration
from affray.scenarios import Scenario, ScriptedRound
from affray.scenarios.spelling import referred, respell_act, respell_declaration, respell_deeds

T = TypeVar("T")


class ScriptMisfit(BadInput):
    """The fight went another way than its script. In a test that once passed, a rule changed."""


class Script:
    """A scenario being played. Iterate to play it, a round at a time, on `fight`.

    With `finish`, the fight has a seed in any case, so that bots can go on after the script.
    """

    def __init__(self, scenario: Scenario, seed: str | int | None = None, finish: bool = False):
        self.scenario = scenario
        self._seeded = seed is not None or scenario.seed is not None
        entered = has_entered_dice(scenario)
        if finish and not self._seeded:
            seed = fresh_seed()
        self.fight = Fight.start(
            scenario, seed=seed, dice="entered" if entered else "seed", sealed=scenario.sealed
        )
        if scenario.rounds and not self.fight.state.rules.blind_declarations:
            # As in any round, the GM's first acts come before the turns begin.
            self.fight = at_opening(self.fight.state.start)

    def __iter__(self) -> Iterator[tuple[int, ScriptedRound]]:
        """Yields each round, with its place in the script from 1, once it has been played."""
        rounds = self.scenario.rounds or ()
        for number, scripted in enumerate(rounds, 1):
            with _in_round(number, self.scenario.file):
                if scripted.stop is not None and number < len(rounds):
                    raise BadInput("only the last round can stop unfinished; drop this", "stop")
                _Playing(self.fight, scripted, self._seeded).play()
            yield number, scripted


class _RefusedAt(Refused):
    """A refusal on its way out of a round, with its place in that round."""

    def __init__(self, refusal: Refused, place: str) -> None:
        super().__init__(refusal.code, refusal.message)
        self.place = place


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        with located(place):
            yield
    except Refused as refusal:
        raise _RefusedAt(refusal, place) from None


@contextmanager
def _in_round(number: int, file: str) -> Iterator[None]:
    place = f"rounds.{number}"
    try:
        with located(place, file):
            yield
    except Refused as refusal:
        if isinstance(refusal, _RefusedAt):
            place += f".{refusal.place}"
        where = ": ".join(filter(None, (file, place, refusal.message)))
        raise Refused(refusal.code, where) from None


def respelt(state: State, act: Act | Concede) -> Act | Concede:
    """An entry of `gm` or `interrupt`, in the fight's own spelling."""
    if isinstance(act, Concede):
        sides = {who.side for who in state.combatants.values()}
        return replace(act, side=referred(act.side, sides))
    return respell_act(state, act)


def has_entered_dice(scenario: Scenario) -> bool:
    """Whether its fight waits for each roll, as it must where `pause` or `stop` counts them."""
    return any(
        scripted.dice
        or scripted.stop
        or any(one.pause for one in scripted.interrupt)
        or any(act.faces for act in _acts_of(scripted))
        for scripted in scenario.rounds or ()
    )


def _acts_of(scripted: ScriptedRound) -> list[Act]:
    given = (*scripted.gm, *(one.act for one in scripted.interrupt))
    return [act for act in given if isinstance(act, Act)]


class _Playing:
    """One scripted round as it is played. All that it lists must be used."""

    def __init__(self, fight: Fight, scripted: ScriptedRound, seeded: bool) -> None:
        self._fight, self._state = fight, fight.state
        self._scripted, self._seeded = scripted, seeded
        self._interruptions = deque(scripted.interrupt)
        self._declares: dict[str, Declare] = {}
        self._ruled: set[str] = set()
        self._pause = 1  # the round's next wait for a turn, roll, choice or ruling
        self._has_stopped = False
        self._round = fight.state.this_round
        # The GM may bring someone in during the round, who can then roll and choose in it.
        known = {*fight.state.combatants, *(act.add.id for act in _acts_of(scripted) if act.add)}
        known |= {sheet.id for sheet in fight.state.start.roster}  # those in reserve too
        self._written = _by_id(known, scripted.declare, "declare")
        first_turn = int(fight.state.rules.blind_declarations)  # which is after the opening one
        self._turns = {who: deque(listed[first_turn:]) for who, listed in self._written.items()}
        self._rulings = _queues(known, scripted.rule, "rule")
        self._dice = _queues(known, scripted.dice, "dice")
        self._answers = _queues(known, scripted.choose, "choose")

    def play(self) -> None:
        scripted, state = self._scripted, self._state
        for index, act in enumerate(scripted.gm, 1):
            if self._has_stopped:
                raise BadInput("the round stops before this; drop it", f"gm.{index}")
            with _at(f"gm.{index}"):
                self._step_in(act)
            self._round = state.this_round  # which a rewind opens anew
            self._answer()
        left = self._interruptions, *self._dice.values(), *self._answers.values()
        goes_on = any((scripted.declare, scripted.rule, *left))
        if state.ended and (goes_on or not scripted.gm):
            raise ScriptMisfit(f"the fight was over after {state.rounds} round(s); drop this one")
        if scripted.stop == 0 and goes_on:
            raise BadInput("0 stops before the declarations, so keep only `gm`", "stop")
        if state.ended or scripted.stop == 0:
            return
        self._declare()
        self._answer()
        if scripted.stop and not self._has_stopped:
            raise ScriptMisfit(f"the round was over before pause {scripted.stop}", "stop")
        self._check_spent()

    def _send(self, command: Command) -> None:
        # A round in which nobody can declare is still one of the script's.
        self._fight.send(command, proceed=False)

    def _step_in(self, act: Act | Concede) -> None:
        self._send(respelt(self._state, act))

    def _stage(self) -> str:
        """What this round waits for, or "" once it is over."""
        request = first_request(self._state)
        if not request or self._state.this_round is not self._round:
            return ""
        return "turn" if isinstance(self._state.asked, TurnAsked) else request.kind

    def _declare(self) -> None:
        state, interruptions = self._state, self._interruptions
        handing_in = ("declare", "seal", "proceed")
        while interruptions and interruptions[0].pause is None and self._stage() in handing_in:
            after = [referred(who, state.combatants) for who in interruptions[0].after]
            if after and not state.awaited.keys() - {*after, *self._declares}:
                problem = "once all have declared the round goes on, so give a `pause`"
                raise BadInput(problem, self._next_interruption())
            self._hand_in(after)
            self._interrupt()
            self._answer()
        opening = [who for who, listed in self._written.items() if self._is_opening(listed)]
        if self._stage() == "proceed":
            self._hand_in(opening)  # only to refuse them
            self._send(Proceed(by="default"))
        elif self._stage() in handing_in:
            self._hand_in([*state.awaited, *opening])
        while self._stage() == "open":
            if self._interrupted(0):
                self._answer()
            else:
                who = next(iter(state.awaited))
                with _at(f"declare.{who}"):
                    self._send(self._declares[who])

    def _is_opening(self, listed: tuple[Declaration, ...]) -> bool:
        """Whether a list has something for the declarations with which a round opens."""
        is_passed_over = len(listed) > 1 and listed[0] == HOLD
        return self._state.rules.blind_declarations and bool(listed) and not is_passed_over

    def _hand_in(self, actors: Iterable[str]) -> None:
        state = self._state
        # The last declaration that is needed opens contest, so all are checked before any is made.
        fresh = {}
        for who in actors:
            if who not in self._declares and who not in fresh:
                with _at(f"declare.{who}"):
                    fresh[who] = self._checked(who)
        self._declares |= fresh
        for who, declare in fresh.items():
            if state.start.sealed:
                seal = seal_of(state.start.fight, state.round, who, declare.declaration, "")
                self._send(Seal(who, seal, by=declare.by))
            else:
                self._send(declare)

    def _checked(self, who: str) -> Declare:
        state = self._state
        able(state, who)
        if not (listed := self._written.get(who)):
            return Declare(who, by="gm" if state.start.sealed else "default")
        declare = self._command(who, respell_declaration(state, who, listed[0]))
        if not state.start.sealed:  # a seal is checked when it is opened
            check_declaration(state, who, declare.declaration, declare.by)
        return declare

    def _command(self, who: str, declaration: Declaration) -> Declare:
        is_ruled = self._rulings.get(who) and action_of(declaration) == "other"
        return Declare(who, declaration, by="seat" if is_ruled else "gm")

    def _take_turn(self, who: str) -> None:
        with _at(f"declare.{who}"):
            written = take_declaration(self._state, self._turns.get(who, deque()))
            self._send(self._command(who, written) if written else Declare(who, by="default"))

    def _interrupted(self, pause: int) -> bool:
        """Make the next interruption, if it belongs at this pause."""
        if is_due := bool(self._interruptions) and self._interruptions[0].pause == pause:
            self._interrupt()
        return is_due

    def _interrupt(self) -> None:
        with _at(self._next_interruption()):
            self._step_in(self._interruptions.popleft().act)

    def _answer(self) -> None:
        """Every turn, roll, choice and ruling that is asked for, or that a GM's act sets off."""
        while self._stage() in ("turn", "roll", "choose", "rule") and not self._has_stopped:
            request = first_request(self._state)
            assert request
            if request.kind == "rule":
                self._ruled.add(request.actor)
            if self._interrupted(self._pause):
                continue
            if self._pause == self._scripted.stop:
                self._has_stopped = True
            else:
                self._give(request)
                self._pause += 1

    def _give(self, request: Request) -> None:
        who = request.actor
        if request.kind == "roll":
            self._roll(request, self._dice.get(who))
        elif request.kind == "declare":
            self._take_turn(who)
        elif request.kind == "rule":
            with _at(f"rule.{who}"):
                deeds = respell_deeds(self._state, self._rulings[who].popleft())
                self._send(Rule(who, deeds, by="gm"))
        elif answers := self._answers.get(who):
            with _at(f"choose.{who}"):
                self._send(Choose(who, spelt(answers.popleft(), request.options), by="gm"))
        else:
            self._send(Choose(who, request.default, by="default"))

    def _roll(self, request: Request, faces: deque[int] | None) -> None:
        who, place = request.actor, f"dice.{request.actor}"
        roll = awaiting(self._state) + (request.against and f" against {request.against}")
        if faces is None:
            if not self._seeded:
                raise ScriptMisfit(f"there is no face for {roll}; list it, or give a seed", place)
            self._send(Roll(who, by="gm"))
            return
        number = len(sides_of(parse_dice(request.dice), list(faces)))
        if len(faces) < number:
            raise ScriptMisfit(f"a face is missing for {roll}; add one for each die", place)
        try:
            self._send(Roll(who, tuple(faces.popleft() for _ in range(number)), by="gm"))
        except Refused as refusal:
            raise ScriptMisfit(refusal.message, place) from None

    def _next_interruption(self) -> str:
        return f"interrupt.{len(self._scripted.interrupt) - len(self._interruptions) + 1}"

    def _check_spent(self) -> None:
        if self._interruptions:
            problem = "the round never came to this; list interruptions in the order they happen"
            raise ScriptMisfit(problem, self._next_interruption())
        state = self._state
        for who, listed in sorted(self._written.items()):
            if self._is_opening(listed) and who not in self._declares:
                problem = "an interruption closed the declarations before this; name it in `after`"
                raise BadInput(problem, f"declare.{who}")
            with _at(f"declare.{who}"):
                actor = combatant(state, who) if self._turns[who] else None
            # One who falls before its turn comes has lost it, as with an opening declaration.
            if actor and actor.can_act and not state.ended:
                action = action_of(self._turns[who][0])
                problem = f"{who} was asked for no further declaration that may be `{action}`"
                raise ScriptMisfit(f"{problem}; remove it", f"declare.{who}")
        for who in sorted(self._rulings.keys() - self._ruled):
            problem = f"no ruling was asked for, as {who} took no `other` action; remove it"
            raise ScriptMisfit(problem, f"rule.{who}")
        _check_spent(self._dice, "dice", "made no further roll")
        _check_spent(self._answers, "choose", "was given no further choice")


def _by_id(known: set[str], given: Mapping[str, T], place: str) -> dict[str, T]:
    table = {}
    for reference, value in given.items():
        if (who := referred(reference, known)) in table:
            raise BadInput(f"{quoted(who)} is given twice; keep one", place)
        table[who] = value
    return table


def _queues(known: set[str], given: Mapping[str, tuple[T, ...]], place: str) -> dict[str, deque[T]]:
    table = _by_id(known, given, place)
    for who in table:
        if who not in known:
            raise BadInput(f"there is no combatant {quoted(who)}{suggest(who, known)}", place)
    return {who: deque(values) for who, values in table.items()}


def _check_spent(queues: Mapping[str, deque[T]], place: str, because: str) -> None:
    for who, left in queues.items():
        if left:
            problem = f"{quoted(list(left))} is left over, as {who} {because}; remove it"
            raise ScriptMisfit(problem, f"{place}.{who}")
