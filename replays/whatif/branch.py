"""Giving a log's commands to a fight that may have taken another course."""

from collections import defaultdict, deque
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.abilities.using import USE
from affray.engine.bots import Bot, command_for
from affray.engine.commands.declarations import check_declaration
from affray.engine.commands.requests import Request, first_request
from affray.engine.commands.seals import seal_of
from affray.engine.round.actions import action_of
from affray.engine.state import State
from affray.engine.telling.words import listed, name_of
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declaration,
    Declare,
    Roll,
    Rule,
    Seal,
)
from affray.events.consequences import DeclarationsAsked, TurnAsked
from affray.events.errors import BadInput, Refused, quoted
from affray.events.lenient import spelt
from affray.events.text import inert
from affray.replays.fight import Fight
from affray.replays.recorded import UNASKED, Given, Waiting, take_declaration
from affray.replays.story import sentence
from affray.replays.whatif.changes import Changes
from affray.replays.whatif.timeline import Playing, Timeline
from affray.scenarios.spelling import respell_declaration

_CHANGED = 0  # the line of a command that no log holds


class Misfit(Struct, frozen=True):
    """A recorded command, at `line` of the parent, that the changed fight has no place for."""

    line: int
    round: int
    command: Command
    why: str

    def told(self, state: State) -> str:
        said = sentence(self.command, state)
        return f"Line {self.line}, round {self.round}: {said} Now {inert(self.why)}."


class Branch:
    """Plays a timeline's commands into `fight`. The bots in `cast` play where none fits."""

    def __init__(self, fight: Fight, cast: Mapping[str, Bot], changes: Changes) -> None:
        self.misfits: list[Misfit] = []
        self.improvised_from: int | None = None  # the first round in which a bot decided something
        self._borrows = "borrowed" in fight.state.start.dice  # or else faces are entered anew
        self._fight, self._changes, self._cast = fight, changes, cast
        self._key = fight.key_for("bots")
        self._is_blind = fight.state.rules.blind_declarations
        self._round = 0
        self._last_round: int | None = None  # of a fight that was not finished
        self._turns: dict[str, deque[Declaration]] = {}  # this round's changed own turns
        self._sealed: dict[str | int, Given] = {}  # the openings of this round's seals
        self._waiting = Waiting(())
        self._answers: dict[str, deque[str]] = {}  # this round's changed choices
        self._offered: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def play(self, timeline: Timeline) -> None:
        """Play to the end if the parent was finished, and otherwise only as far as it went."""
        finished = timeline.state.ended is not None
        self._last_round = None if finished else timeline.state.round
        while not self._fight.over and self._fight.state.round > self._round:
            self._round += 1
            playing = timeline.rounds.get(self._round, Playing())
            if self._is_blind != timeline.state.rules.blind_declarations:
                playing = playing.as_blind() if self._is_blind else playing.as_turns()
            self._open(playing)
            self._declare(playing, fill=finished or playing.contested)
            self._answer_pauses()
            self._close()
        for place, changed in ("declare", self._changes.declare), ("choose", self._changes.choose):
            if (last := max(changed, default=0)) > self._round:
                raise BadInput(f"the fight stops in round {self._round}, before {last}", place)

    def _open(self, playing: Playing) -> None:
        self._waiting = Waiting(
            map(_without_faces, playing.later) if self._borrows else playing.later
        )
        self._offered.clear()
        declared = self._changes.declare.get(self._round, {})
        first = 1 if self._is_blind else 0  # a blind round opens with the first of them
        self._turns = {who: deque(given[first:]) for who, given in declared.items()}
        chosen = self._changes.choose.get(self._round, {})
        self._answers = {who: deque(changed) for who, changed in chosen.items()}

    def _asking(self, stage: str) -> bool:
        state = self._fight.state
        asked = state.asked
        in_stage = isinstance(asked, DeclarationsAsked) and asked.stage == stage
        return in_stage and state.round == self._round

    def _declare(self, playing: Playing, fill: bool) -> None:
        """Give the round's opening declarations. With `fill`, bots give any that are lacking."""
        changed = {
            who: Given(_CHANGED, Declare(who, declarations[0], by="gm"))
            for who, declarations in self._changes.declare.get(self._round, {}).items()
            if declarations
        }
        recorded = {
            stage: {who: given for who, given in commands.items() if self._still_meant(given)}
            for stage, commands in playing.stages.items()
        }
        if not self._is_blind:  # so there are only the GM's acts, before the turns begin
            for stage in "declare", "seal":
                self._stage(stage, recorded.get(stage, {}), fill)
            return
        if not self._fight.state.start.sealed:
            self._stage("declare", recorded.get("declare", {}) | changed, fill)
            return
        # Each seal is made afresh from its opening, which is checked at the time of sealing.
        openings = recorded.get("open", {}) | changed
        known = {who: one for who, one in openings.items() if isinstance(one.command, Declare)}
        self._sealed.clear()
        self._stage("seal", recorded.get("seal", {}) | known, fill)
        due = {who: one for who, one in openings.items() if who not in known or who in self._sealed}
        self._stage("open", due | self._sealed, fill)

    def _still_meant(self, given: Given) -> bool:
        """False for what a bot declared under orders that the what-if changes."""
        command = given.command
        is_bots = isinstance(command, Declare | Seal) and command.by == "bot"
        return not (is_bots and getattr(command, "actor", "") in self._changes.reordered)

    def _stage(self, stage: str, commands: Mapping[str | int, Given], fill: bool) -> None:
        state, closing = self._fight.state, None
        for who, given in commands.items():
            # The last command ends the stage, so it waits for whatever else was recorded.
            if self._asking(stage) and len(state.awaited) == 1 and who in state.awaited:
                closing = given
            else:
                self._give(given, stage)
                self._answer_pauses()
        if closing:
            self._give(closing, stage)
        while fill and self._asking(stage) and (request := first_request(state)):
            self._improvise(request)

    def _answer_pauses(self) -> None:
        """Answer each request, until the fight asks for declarations again or is over."""
        state = self._fight.state
        while not isinstance(state.asked, DeclarationsAsked) and (request := first_request(state)):
            self._offered[request.actor].update(dict.fromkeys(request.options))
            due = self._waiting.due(state)
            acts_first = due and isinstance(due.command, UNASKED)
            if not acts_first and isinstance(state.asked, TurnAsked):
                if self._round == self._last_round and self._is_spent():
                    return  # where the parent waits too
                self._take_turn(request, due)
            elif not acts_first and (answer := _answer(request, self._answers.get(request.actor))):
                self._send(Choose(request.actor, answer, by="gm"))
                if due:
                    self._waiting.remove(due)
            elif due:
                self._give(self._waiting.remove(due))
            else:
                self._improvise(request)

    def _is_spent(self) -> bool:
        """Whether no recorded or changed command is left for this round."""
        return not any((*self._waiting, *self._turns.values(), *self._answers.values()))

    def _take_turn(self, request: Request, due: Given | None) -> None:
        if due:
            self._waiting.remove(due)
        who = request.actor
        if changed := take_declaration(self._fight.state, self._turns.get(who, deque())):
            self._give(Given(_CHANGED, Declare(who, changed, by="gm")))
        elif not (due and self._still_meant(due) and self._give(due)):
            self._improvise(request)

    def _close(self) -> None:
        """End a round: refuse changes that found no place, and deal with unused commands."""
        state = self._fight.state
        for who, unasked in self._turns.items():
            if unasked:
                action = action_of(unasked[0])
                problem = f"{name_of(state, who)} is asked for no further declaration that may be "
                problem += f"`{action}`"
                raise BadInput(problem, f"declare.{self._round}")
        for who, left in self._answers.items():
            if left:
                choice = f"{quoted(left[0])} in round {self._round}"
                problem = f"{name_of(state, who)} is offered no choice of {choice}"
                if offers := self._offered.get(who):
                    problem += f"; there it may choose {listed(offers, 'or')}"
                raise BadInput(problem, "choose")
        unused, self._waiting = self._waiting, Waiting(())
        for given in unused:
            self._unasked(given)
            self._answer_pauses()

    def _unasked(self, given: Given) -> None:
        if isinstance(given.command, Choose | Declare | Rule):
            self._misfit(given, "it is no longer asked for")
        elif isinstance(given.command, Act) and given.command.note is not None:
            self._give(given)
        elif isinstance(given.command, UNASKED) and self._give(given):
            self._misfit(given, "the round no longer pauses there, so it is made after the round")

    def _give(self, given: Given, stage: str = "") -> bool:
        """Send a command, and say whether it fitted. A recorded one that does not is a misfit."""
        command = given.command
        try:
            if isinstance(command, Act):
                joiner = command.add and self._changes.sheet(command.add)
                faces = None if self._borrows and not command.private else command.faces
                command = replace(command, add=joiner, faces=faces)
            elif stage and not isinstance(command, Concede) and not self._asking(stage):
                raise Refused("not_asked", "it is no longer asked for")
            elif isinstance(command, Declare) and stage in ("declare", "seal"):
                command = self._declaration(given.line, command)
            self._send(command)
        except Refused as refusal:
            if given.line == _CHANGED:
                raise BadInput(refusal.message, f"declare.{self._round}") from None
            self._misfit(given, refusal.message)
            return False
        return True

    def _declaration(self, line: int, declare: Declare) -> Declare | Seal:
        state, who = self._fight.state, declare.actor
        if line == _CHANGED:
            declare = replace(
                declare, declaration=respell_declaration(state, who, declare.declaration)
            )
        if not state.start.sealed:
            return declare
        check_declaration(state, who, declare.declaration, declare.by)
        self._sealed[who] = Given(line, declare)
        seal = seal_of(state.start.fight, state.round, who, declare.declaration, declare.salt)
        return Seal(who, seal, by=declare.by)

    def _improvise(self, request: Request) -> None:
        if request.kind not in ("roll", "proceed"):
            self.improvised_from = self.improvised_from or self._round
        state = self._fight.state
        bot = self._cast[request.actor and state.combatants[request.actor].played_as]
        self._send(command_for(bot, state, self._key, request))

    def _send(self, command: Command) -> None:
        # Stop even at a round in which nobody can declare, as the GM may have acted there.
        self._fight.send(command, proceed=False)

    def _misfit(self, given: Given, why: str) -> None:
        self.misfits.append(Misfit(given.line, self._round, given.command, why))


def _answer(request: Request, answers: deque[str] | None) -> str:
    """The next changed answer, if this choice offers it. An ability's name says to use it."""
    if answers and request.ability and spelt(answers[0], [request.ability]) == request.ability:
        answers.popleft()
        return USE
    if answers and spelt(answers[0], request.options) in request.options:
        return spelt(answers.popleft(), request.options)
    return ""


def _without_faces(given: Given) -> Given:
    """A branch borrows its parent's faces, so they are not entered anew."""
    if isinstance(given.command, Roll):
        return given._replace(command=replace(given.command, faces=None))
    return given
