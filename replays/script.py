"""Playing a scenario's scripted rounds."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from affray.engine.decide import awaiting
from affray.engine.declarations import check_declaration
from affray.engine.requests import Request, first_request
from affray.engine.state import State
from affray.events.commands import Choose, Command, Declaration, Declare, Proceed, Roll
from affray.events.errors import BadInput, Refused, located, quoted, suggest
from affray.events.lenient import spelt
from affray.replays.fight import Fight, fresh_seed
from affray.replays.scenario import Scenario, ScriptedRound
from affray.replays.spelling import referred, respell_act, respell_declaration

T = TypeVar("T")


class Script:
    """A scenario being played. Iterate to play it, a round at a time, on `fight`.

    With `finish`, the fight has a seed in any case, so that bots can go on after the script.
    """

    def __init__(self, scenario: Scenario, seed: str | int | None = None, finish: bool = False):
        self.scenario = scenario
        self._seeded = seed is not None or scenario.seed is not None
        entered = any(scripted.dice for scripted in scenario.rounds or ())
        if finish and not self._seeded:
            seed = fresh_seed()
        self.fight = Fight.start(scenario, seed=seed, dice="entered" if entered else "seed")

    def __iter__(self) -> Iterator[tuple[int, ScriptedRound]]:
        """Yields each round, with its place in the script from 1, once it has been played."""
        for number, scripted in enumerate(self.scenario.rounds or (), 1):
            with self._at(f"rounds.{number}"):
                self._play(scripted)
            yield number, scripted

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            with located(place, self.scenario.file):
                yield
        except Refused as refusal:
            where = ": ".join(filter(None, (self.scenario.file, place, refusal.message)))
            raise Refused(refusal.code, where) from None

    def _send(self, command: Command) -> None:
        # A round in which nobody can declare is still one of the script's.
        self.fight.send(command, proceed=False)

    def _play(self, scripted: ScriptedRound) -> None:
        state = self.fight.state
        for act in scripted.gm:
            self._send(respell_act(state, act))
        if state.ended:
            if scripted.declare or scripted.dice or scripted.choose or not scripted.gm:
                raise BadInput(f"the fight was over after {state.rounds} round(s); drop this one")
            return
        dice = _queues(state, scripted.dice, "dice")
        answers = _queues(state, scripted.choose, "choose")
        self._declare(scripted.declare)
        while state.phase != "declare" and (request := first_request(state)):
            if request.kind == "roll":
                self._roll(request, dice.get(request.actor))
            elif answers.get(request.actor):
                answer = spelt(answers[request.actor].popleft(), request.options)
                self._send(Choose(request.actor, answer, by="gm"))
            else:
                self._send(Choose(request.actor, request.default, by="default"))
        _check_spent(dice, "dice", "made no further roll")
        _check_spent(answers, "choose", "was given no further choice")

    def _declare(self, given: Mapping[str, Declaration]) -> None:
        state = self.fight.state
        declares = {}
        # The last declaration that is needed opens contest, so all are checked before any is made.
        for who, written in _by_id(state, given, "declare").items():
            declaration = respell_declaration(state, who, written)
            check_declaration(state, who, declaration, "gm")
            declares[who] = Declare(who, declaration, by="gm")
        awaited = list(state.awaited)
        for who in awaited:
            self._send(declares.get(who) or Declare(who, by="default"))
        if not awaited:
            self._send(Proceed(by="default"))

    def _roll(self, request: Request, faces: deque[int] | None) -> None:
        who, place = request.actor, f"dice.{request.actor}"
        roll = f"{awaiting(self.fight.state)} against {request.against}"
        if faces is None:
            if not self._seeded:
                raise BadInput(f"there is no face for {roll}; list it, or give a seed", place)
            self._send(Roll(who, by="gm"))
            return
        number = int(request.dice.partition("d")[0])
        if len(faces) < number:
            raise BadInput(f"a face is missing for {roll}; add one for each die", place)
        try:
            self._send(Roll(who, tuple(faces.popleft() for _ in range(number)), by="gm"))
        except Refused as refusal:
            raise BadInput(refusal.message, place) from None


def play_script(scenario: Scenario, seed: str | int | None = None) -> Fight:
    """The fight after the scenario's rounds. It raises Refused if the script breaks a rule."""
    script = Script(scenario, seed)
    deque(script, maxlen=0)
    return script.fight


def _by_id(state: State, given: Mapping[str, T], place: str) -> dict[str, T]:
    table = {}
    for reference, value in given.items():
        if (who := referred(reference, state.combatants)) in table:
            raise BadInput(f"{quoted(who)} is given twice; keep one", place)
        table[who] = value
    return table


def _queues(state: State, given: Mapping[str, tuple[T, ...]], place: str) -> dict[str, deque[T]]:
    queues = {who: deque(values) for who, values in _by_id(state, given, place).items()}
    for who in queues:
        if who not in state.combatants:
            raise BadInput(
                f"there is no combatant {quoted(who)}{suggest(who, state.combatants)}", place
            )
    return queues


def _check_spent(queues: Mapping[str, deque[T]], place: str, because: str) -> None:
    for who, left in queues.items():
        if left:
            problem = f"{quoted(list(left))} is left over, as {who} {because}; remove it"
            raise BadInput(problem, f"{place}.{who}")
