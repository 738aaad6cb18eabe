"""A fight at the terminal: bots answer what is theirs, and people are asked the rest."""

from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from affray.cli.combatants import print_standing
from affray.cli.play.acts import READERS, read_acts
from affray.cli.play.field import show_ground
from affray.cli.play.help import show_help
from affray.cli.play.logfile import LogFile
from affray.cli.play.prompts import Prompts
from affray.cli.play.questions import Declaring, Question, Rolling, Ruling, rolled_before
from affray.cli.play.seats import Seats
from affray.cli.play.sight import Sight
from affray.cli.play.terminal import Terminal
from affray.cli.play.words import Words, sides_of
from affray.engine.bots import bot_names, command_for, find_bot
from affray.engine.commands.decide import awaiting
from affray.engine.commands.declarations import able
from affray.engine.commands.requests import Request
from affray.engine.round.conditions import can_declare
from affray.engine.state import State
from affray.engine.telling.words import listed
from affray.events.codec import event_of
from affray.events.commands import Act, Command, Concede, Declare, Event
from affray.events.consequences import Asked, DeclarationsAsked, TurnAsked
from affray.events.errors import BadInput, Refused
from affray.events.lenient import convert, loose
from affray.events.limits import Name
from affray.replays.fight import Fight
from affray.replays.story import sentence
from affray.replays.story.words import Cast


class Preferences(Struct):
    """How this table likes to play. None of it is in the log."""

    author: str
    pause: bool
    bots_roll: bool


class Game(Prompts):
    def __init__(self, fight: Fight, log: LogFile, seats: Seats, preferences: Preferences) -> None:
        super().__init__(fight.state, Terminal())
        self._fight, self._log, self._seats, self._preferences = fight, log, seats, preferences
        self._sight = Sight(fight, seats)
        self._first = ""  # whom the table wants to declare for next
        self._waits_for_enter = self._pauses()  # whether bots must wait for Enter
        self._round_shown: object = None
        self._is_map_due = False
        self._commands |= {
            "gm": self._step_in,
            "concede": self._concede,
            "author": self._set_author,
            "as": self._switch,
            "auto": self._ask_a_bot,
            "bot": self._hand_over,
            "human": self._take_back,
            **({"reveal": self._reveal} if self._sight.unseen else {}),
        }

    @property
    def _seen(self) -> State:
        return self._sight.state

    @property
    def _lines(self) -> list[bytes]:
        return self._sight.lines

    def play(self) -> None:
        """Until someone quits. The end of input raises EOFError."""
        self._open()
        state = self._fight.state
        while not self._has_quit:
            if state.ended:
                over = "The GM may still add a note or rewind (`gm`). Enter leaves."
                if self._ask(Question(state, over)):
                    return
            elif request := self._switched() or self._for_people():
                self._ask(self._question_for(request), request)
            elif self._waits_for_enter:
                self._waits_for_enter = not self._ask(
                    Question(state, "Enter lets the bots play it.")
                )
            else:
                self._play_bots()

    def _open(self) -> None:
        fight, say = self._fight, self._terminal.say
        had_bots = any(isinstance(event, Declare) and event.by == "bot" for event in fight.events)
        self._remember_all(fight.events)
        self._is_map_due = self._recap() and bool(fight.state.map)
        say()
        self._pass_on_notices()
        say(f"{self._seats.summary(fight.state)} The log is {self._log.path}.")
        if unseen := self._sight.unseen:
            say(f"The figures of {listed(sorted(unseen))} are hidden. `reveal` shows them.")
        if had_bots and not any(self._seats.players(fight.state).values()) and not fight.over:
            say("Bots have played in this fight. `bot SIDE` hands a side to one again.", "yellow")
        say("Type numbers or words. `gm` steps in, `help` says more, and `quit` leaves.", "dim")

    def _pauses(self) -> bool:
        """Whether `--pause` applies, since only bots can declare in this round."""
        state = self._fight.state
        able = (who for who in state.combatants.values() if can_declare(state, who))
        return self._preferences.pause and all(map(self._seats.bot_of, able))

    def _switched(self) -> Request | None:
        who, self._first = self._first, ""
        return replace(self._fight.pending[0], actor=who) if who else None

    def _for_people(self) -> Request | None:
        """People declare before bots do, so that a bot sees whatever the GM changes meanwhile."""
        return next((one for one in self._fight.pending if not self._bot_for(one)), None)

    def _bot_for(self, request: Request) -> str | None:
        state = self._fight.state
        bots_roll = self._preferences.bots_roll and "seed" in state.start.dice
        if request.kind == "rule" or (request.kind == "roll" and not bots_roll):
            return None
        return self._seats.bot_of(state.combatants[request.actor])

    def _play_bots(self) -> None:
        """Answer every pending request; none is left for people."""
        for request in list(self._fight.pending):
            self._send(self._bot_command(self._bot_for(request) or "", request))

    def _bot_command(self, bot: str, request: Request) -> Command:
        return command_for(find_bot(bot), self._fight.state, self._fight.key_for("bots"), request)

    def _question_for(self, request: Request) -> Question:
        whole, seen = self._fight.state, self._sight.state
        if request.kind == "roll":
            return Rolling(seen, request, rolled_before(whole, request, self._fight.events))
        if request.kind == "rule":
            return Ruling(whole, request)
        return self._decision(self._state_for(request.actor), request)

    def _state_for(self, actor: str) -> State:
        """A hidden combatant's menu, as after `as`, needs the whole state."""
        seen = self._sight.state
        return self._fight.state if seen.combatants[actor].hidden else seen

    def _set_scene(self) -> None:
        self._tell()
        state = self._fight.state
        self._show_round(state, self._round_shown is not state.this_round)
        self._round_shown = state.this_round
        if self._is_map_due:
            self._is_map_due = False
            self._terminal.say()
            show_ground(self._terminal, state)

    def _answer(self, question: Question, words: Words) -> Command | None:
        typed = words.peek()
        try:
            return question.answer(words)
        except BadInput as error:
            if loose(typed) in READERS and self._request and self._request.kind != "rule":
                raise BadInput(f"that is the GM's to do; begin with `gm {loose(typed)}`") from error
            raise

    def _accepted(self, command: Command) -> bool:
        state = self._fight.state
        this_round = state.this_round
        try:
            self._send(command)
        except Refused as refusal:
            self._terminal.complain(refusal)
            return False
        if isinstance(command, Declare) and state.this_round is this_round:
            self._waits_for_enter = False  # people have had their say in this round
            if state.phase == "declare" and self._for_people():
                self._terminal.say(f"  {sentence(command, state)}", "cyan")  # it is told only later
        return True

    def _send(self, command: Command) -> None:
        state = self._fight.state
        before, old_map, asked = state.this_round, state.map, state.asked
        events = self._fight.send(command)
        self._log.save(self._fight)  # before anything is told, as the terminal may be gone
        if self._sight.unseen and isinstance(command, Act):
            self._echo_if_secret(events)
        if isinstance(command, Declare):
            self._remember(command, asked)
        if state.this_round is not before:
            is_rewind = isinstance(command, Act) and bool(command.rewind)
            self._waits_for_enter = self._pauses() or is_rewind
            self._tell()
        elif state.map != old_map and isinstance(command, Act):
            self._is_map_due = True

    def _echo_if_secret(self, events: list[Event]) -> None:
        """Whoever steps in is told what came of it, even if a player's story leaves that out."""
        untold = map(event_of, self._sight.lines[self._told :])
        if not any(isinstance(event, Act) for event in untold):
            for event in takewhile(lambda event: not isinstance(event, Asked), events):
                self._terminal.say(f"  {sentence(event, self._fight.state)}", "magenta")

    def _tell(self) -> None:
        """Called as late as possible, so that a roll and its result share a sentence."""
        self._tell_story()
        self._pass_on_notices()

    def _pass_on_notices(self) -> None:
        while self._log.notices:
            self._terminal.say(self._log.notices.pop(0), "yellow")

    def _completions(self) -> list[str]:
        state = self._sight.state
        return [*super()._completions(), "because", *READERS, *state.rules.effects, *bot_names()]

    def _step_in(self, words: Words) -> Command:
        *others, last = read_acts(self._fight, words, self._preferences.author)
        for act in others:
            self._send(act)
        return last

    def _set_author(self, words: Words) -> None:
        author = words.rest() or words.ask_text("Who gives the GM's acts?")
        self._preferences.author = convert(author or self._preferences.author, Name)
        self._terminal.say(f"The GM's acts are signed {self._preferences.author}.")

    def _switch(self, words: Words) -> Command | None:
        state = self._fight.state
        if isinstance(state.asked, TurnAsked):
            whose = Cast(state)(state.asked.actor)
            raise BadInput(f"it is {whose}'s turn, and each declares on its own")
        if state.phase != "declare":
            raise BadInput("declarations are closed; `gm rewind` opens a round again")
        if not isinstance(state.asked, DeclarationsAsked):
            raise BadInput(f"the fight waits for {awaiting(state)} first")
        standing = (who for who in state.combatants.values() if who.stands)
        who = able(state, words.combatant("As whom?", state, standing)).id
        if words:
            request = replace(self._fight.pending[0], actor=who)
            return Declaring(self._state_for(who), request, None).answer(words)
        self._first, self._is_stale = who, True
        return None

    def _concede(self, words: Words) -> Command:
        side = words.pick("Which side concedes?", "side", sides_of(self._fight.state))
        words.finish()
        return Concede(side, by="gm")

    def _ask_a_bot(self, words: Words) -> Command:
        words.finish()
        if not self._request or self._request.kind == "rule":
            raise BadInput("there is nothing here for a bot to answer")
        actor = self._fight.state.combatants[self._request.actor]
        return self._bot_command(self._seats.usual_bot(actor), self._request)

    def _hand_over(self, words: Words) -> None:
        self._seats.hand_over(self._fight.state, self._which_side(words))
        self._announce_players()

    def _take_back(self, words: Words) -> None:
        self._seats.take_back(self._fight.state, self._which_side(words))
        if self._sight.unseen & self._seats.sides_of_people(self._fight.state):
            self._show_all()
        self._announce_players()

    def _which_side(self, words: Words) -> str:
        return words.rest() or words.pick("Which side?", "side", sides_of(self._fight.state))

    def _announce_players(self) -> None:
        self._terminal.say(self._seats.summary(self._fight.state))
        self._is_stale = True

    def _reveal(self, words: Words) -> None:
        words.finish()
        self._show_all()

    def _show_all(self) -> None:
        self._sight = Sight(self._fight)
        self._start_story_again()
        self._terminal.say("Nothing is hidden now, and lines go by the whole log's numbers.")
        print_standing(self._fight.state)
        self._is_stale = True

    def _help(self, words: Words) -> None:
        show_help(self._terminal, self._sight.state)
