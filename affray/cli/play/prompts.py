"""What every fight at the terminal has: its story, the prompt, and `look`, `why` and `help`."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout

from affray.cli.combatants import print_standing
from affray.cli.explain import print_explanations
from affray.cli.play.field import show_ground, show_sheet
from affray.cli.play.questions import Choosing, Declaring, Question
from affray.cli.play.terminal import Terminal
from affray.cli.play.words import Abandoned, Words, groups_of
from affray.cli.telling import StoryPrinter
from affray.engine.commands.groups import members
from affray.engine.commands.requests import Request
from affray.engine.state import State
from affray.events.codec import event_of
from affray.events.commands import Command, Declaration, Declare, Event
from affray.events.consequences import Asked, TurnAsked
from affray.events.errors import BadInput, Refused
from affray.events.lenient import loose
from affray.replays.explain import account, explain
from affray.replays.standing import round_opened


class Prompts(ABC):
    def __init__(self, state: State, terminal: Terminal) -> None:
        self._terminal = terminal
        self._terminal.completions = self._completions
        self._story = StoryPrinter()
        self._told = 0  # how many lines of the log the story has been given
        self._question = Question(state)
        self._request: Request | None = None
        self._last: dict[tuple[str, str], Declaration] = {}  # by who declared, and the purpose
        self._ground_shown: object = None
        self._has_quit = False
        self._is_stale = False  # whether the question at hand must be put anew
        self._commands: dict[str, Callable[[Words], Command | None]] = {
            "look": self._look,
            "why": self._why,
            "menu": lambda words: self._question.show(self._terminal, in_full=True),
            **dict.fromkeys(("help", "?"), self._help),
            **dict.fromkeys(("quit", "exit", "q"), self._quit),
        }

    @property
    @abstractmethod
    def _seen(self) -> State:
        """The fight as the people at the terminal may know it."""

    @property
    @abstractmethod
    def _lines(self) -> list[bytes]:
        """The log as they may read it."""

    @abstractmethod
    def _set_scene(self) -> None:
        """Show what comes before a question."""

    @abstractmethod
    def _accepted(self, command: Command) -> bool:
        """Send a command, or say why it was refused."""

    @abstractmethod
    def _help(self, words: Words) -> None: ...

    def _ask(self, question: Question, request: Request | None = None) -> bool:
        """Ask until something changes. True if the question itself was answered."""
        terminal = self._terminal
        self._question, self._request, self._is_stale = question, request, False
        self._set_scene()
        question.show(terminal)
        while not self._is_stale:
            if (is_answer := self._take(terminal.ask(question.prompt))) is not None:
                return is_answer
        return False

    def _take(self, line: str) -> bool | None:
        """Act on a line. True for an answer, False for another command, None to ask again."""
        words = Words(line, self._terminal)
        if run := self._commands.get(loose(words.peek())):
            words.word()
        try:
            command = run(words) if run else self._answer(self._question, words)
        except Abandoned as abandoned:
            return self._take(abandoned.line) if abandoned.line else None
        except (BadInput, Refused) as error:
            self._terminal.complain(error)
            return None
        is_done = self._accepted(command) if command else not run
        return not run if is_done else None

    def _decision(self, state: State, request: Request) -> Question:
        """The question for a choice or a declaration."""
        if request.kind == "choose":
            return Choosing(state, request)
        return Declaring(state, request, self._last.get((request.actor, request.purpose)))

    def _answer(self, question: Question, words: Words) -> Command | None:
        return question.answer(words)

    def _remember(self, declare: Declare, asked: Asked | None) -> None:
        purpose = asked.purpose if isinstance(asked, TurnAsked) else ""
        self._last[declare.actor, purpose] = declare.declaration

    def _remember_all(self, events: Iterable[Event]) -> None:
        asked = None
        for event in events:
            if isinstance(event, Asked):
                asked = event
            elif isinstance(event, Declare):
                self._remember(event, asked)

    def _recap(self) -> bool:
        """Tell the fight so far. True if it is long, and so told only from its last round."""
        rounds = [n for n, line in enumerate(self._lines, 1) if round_opened(event_of(line))]
        skipped = rounds[-2] if len(rounds) > 3 else 0
        self._skip_to(skipped)
        self._tell_story()
        return bool(skipped)

    def _tell_story(self, length: int | None = None) -> None:
        lines = self._lines[self._told : length]
        self._told += len(lines)
        self._story.follow(map(event_of, lines))

    def _start_story_again(self, after: int | None = None) -> None:
        """For a log that was replaced. The story goes on `after` that many lines, or at its end."""
        self._story, self._told = StoryPrinter(), 0
        self._skip_to(after)

    def _skip_to(self, length: int | None) -> None:
        with redirect_stdout(io.StringIO()):
            self._tell_story(length)

    def _show_round(self, state: State, is_new: bool) -> None:
        terminal, is_turn = self._terminal, isinstance(state.asked, TurnAsked)
        if state.phase == "declare" and is_new:
            terminal.say()
            terminal.say(
                f"── Declarations for round {state.round} ".ljust(terminal.width - 1, "─"), "blue"
            )
        elif not is_turn:
            return
        ground = {who.id: who.at for who in state.combatants.values() if who.stands}
        if ground != self._ground_shown and (is_turn or not state.map):  # which the story draws
            self._ground_shown = ground
            if is_turn:
                terminal.say()
            show_ground(terminal, state)

    def _completions(self) -> list[str]:
        return [*self._question.words(), *self._commands, *groups_of(self._seen)]

    def _look(self, words: Words) -> None:
        state, terminal = self._seen, self._terminal
        if words:
            name = words.pick("", "combatant or side", groups_of(state))
            for who in members(list(state.combatants.values()), name):
                show_sheet(terminal, state, who)
        else:
            print_standing(state)
            terminal.say()
            show_ground(terminal, state)

    def _why(self, words: Words) -> None:
        """A line, or else a combatant's last round. Declarations stay hidden until contest."""
        state, lines = self._seen, self._lines
        is_declaring = state.phase == "declare"
        if words.at_number:
            found = [explain(lines, words.number())]
            is_current = found[0].round == state.round and not found[0].undone_by
            if is_declaring and is_current and found[0].type == "declare":
                raise BadInput("a declaration is told only once all are in")
        else:
            who = words.combatant("Whose round?", state, state.combatants.values())
            if not (number := state.rounds if is_declaring or state.ended else state.round):
                raise BadInput("no round has been played yet")
            found = [one for one in account(lines, round=number, who=who) if not one.undone_by]
        words.finish()
        print_explanations(found)

    def _quit(self, words: Words) -> None:
        words.finish()
        self._has_quit = self._is_stale = True
