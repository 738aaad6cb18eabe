"""What every fight at the terminal has: its story, the prompt, and `look`, `why` and `help`."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout

from affray.cli.explain import print_explanations
from affray.cli.play.field import show_ground, show_sheet
from affray.cli.play.questions import Question
from affray.cli.play.terminal import Terminal
from affray.cli.play.words import Abandoned, Words, groups_of
from affray.cli.telling import StoryPrinter, print_standing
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
    def __init__(self, state: State) -> None:
        self._terminal = Terminal()
        self._terminal.completions = self._completions
        self._story, self._told = StoryPrinter(), 0  # and how many lines it has had
        self._question = Question(state)
        self._request: Request | None = None
        self._last: dict[tuple[str, str], Declaration] = {}  # by who declared, and the purpose
        self._round_shown: object = None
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
        """Ask until something changes. It says whether that was an answer to the question."""
        terminal = self._terminal
        self._question, self._request, self._is_stale = question, request, False
        self._set_scene()
        question.show(terminal)
        line = ""
        while not self._is_stale:
            words = Words(line or terminal.ask(question.prompt), terminal)
            line = ""
            try:
                run = self._commands.get(loose(words.peek()))
                command = self._run(run, words) if run else self._answer(question, words)
            except Abandoned as abandoned:
                line = abandoned.line
                continue
            except (BadInput, Refused) as error:
                terminal.complain(error)
                continue
            if (command and self._accepted(command)) or not (command or run):
                return not run
        return False

    def _run(self, run: Callable[[Words], Command | None], words: Words) -> Command | None:
        words.word("")
        return run(words)

    def _answer(self, question: Question, words: Words) -> Command | None:
        return question.answer(words)

    def _keep(self, declare: Declare, asked: Asked | None) -> None:
        purpose = asked.purpose if isinstance(asked, TurnAsked) else ""
        self._last[declare.actor, purpose] = declare.declaration

    def _keep_all(self, events: Iterable[Event]) -> None:
        asked = None
        for event in events:
            if isinstance(event, Asked):
                asked = event
            elif isinstance(event, Declare):
                self._keep(event, asked)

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

    def _skip_to(self, length: int | None) -> None:
        with redirect_stdout(io.StringIO()):
            self._tell_story(length)

    def _show_round(self, state: State, playing: object) -> None:
        """`playing` is one object for as long as it is the same playing of the same round."""
        terminal, is_turn = self._terminal, isinstance(state.asked, TurnAsked)
        if state.phase == "declare" and self._round_shown is not playing:
            self._round_shown = playing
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
            found = [explain(lines, words.number(""))]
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
