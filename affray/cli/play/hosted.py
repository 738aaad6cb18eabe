"""`affray play LINK`: one seat of a hosted fight, with the menus of a local one."""

import shlex
import signal
import sys
from contextlib import suppress

import click

from affray.cli.output import print_error, print_notes
from affray.cli.play.following import Following
from affray.cli.play.help import show_help
from affray.cli.play.prompts import Prompts
from affray.cli.play.questions import Declaring, Question, Rolling
from affray.cli.play.terminal import Terminal
from affray.cli.play.words import Words, table_of
from affray.client import Client, Departure
from affray.engine.commands.declarations import able
from affray.engine.commands.requests import Request
from affray.engine.kit.registry import find_ruleset
from affray.engine.state import Combatant, State
from affray.engine.telling.words import counted, listed, some
from affray.events.causes import Caused
from affray.events.codec import event_of
from affray.events.commands import Act, Choose, Command, Concede, Declare, Forfeit, Roll
from affray.events.consequences import Asked
from affray.events.errors import AffrayError, BadInput, Refused
from affray.events.files import write_whole
from affray.replays.audit import audit
from affray.replays.standing import round_opened
from affray.replays.story import sentence
from affray.replays.story.abilities import MOST_NAMED
from affray.replays.story.words import Cast

_PATIENCE_SECONDS = 10
_GLANCE_SECONDS = 0.05  # between looks at the keyboard, while others are awaited
_NOT_SENT = "That was not sent: the fight has moved on."
_ANSWERED = ("declare", "seal", "choose", "roll")  # the client sees to the rest


def play_hosted(link: str) -> None:
    terminal = Terminal()
    for name in {"SIGHUP", "SIGTERM"} & {*signal.Signals.__members__}:
        signal.signal(signal.Signals[name], lambda number, _: sys.exit(128 + number))
    client = Client(link, notify=terminal.interject, patience=_PATIENCE_SECONDS)
    try:
        with client, suppress(EOFError):  # closing it opens any seal
            HostedGame(client, terminal).play()
    except Departure as departure:
        print_error(departure)
        raise click.exceptions.Exit(1) from None
    finally:
        _save_proof(client)


def _save_proof(client: Client) -> None:
    if proof := client.proof():
        path = client.file.with_suffix(".proof.jsonl")
        write_whole(path, proof, overwrite=True, mode=0o600)
        check = shlex.join(["affray", "audit", str(path)])
        with suppress(OSError):  # the terminal may be gone
            print_notes(f"The same link goes on. To check your proof: {check}")


class HostedGame(Prompts):
    def __init__(self, client: Client, terminal: Terminal) -> None:
        self._client, self._fight = client, Following(client, terminal)
        super().__init__(self._fight.state, terminal)
        self._last_told, self._round_told = b"", 0
        self._meanwhile_told = 0
        self._playing = -1  # how many rounds had opened when the last was headed
        self._awaited = ""
        self._commands |= {
            "as": self._switch,
            "concede": self._concede,
            "forfeit": self._forfeit,
            "endorse": self._endorse,
        }

    @property
    def _seen(self) -> State:
        return self._fight.state

    @property
    def _lines(self) -> list[bytes]:
        return self._fight.lines

    @property
    def _own(self) -> list[Combatant]:
        shown = self._fight.view.combatants
        return [who for who in self._seen.combatants.values() if shown[who.id].yours]

    def play(self) -> None:
        """Until the player quits. The end of input raises EOFError."""
        self._open()
        while not self._has_quit:
            view = self._fight.view
            if request := next((one for one in view.yours if one.kind in _ANSWERED), None):
                self._awaited = ""
                self._ask(self._question_for(request), request)
            else:
                self._wait()
            while not (self._has_quit or self._fight.refresh()):
                self._fight.news.wait()

    def _open(self) -> None:
        start, say = self._seen.start, self._terminal.say
        find_ruleset(start.ruleset, start.revision)  # the menus are made here, from its rules
        self._remember_all(map(event_of, self._lines))
        self._recap()
        self._last_told, self._round_told = self._lines[-1], self._seen.round
        own = some([who.id for who in self._own], Cast(self._seen), MOST_NAMED) or "nobody yet"
        say()
        say(f"You play {own}, in the seat {self._fight.view.seat}.")
        say("Type numbers or words. `help` says more, and `quit` leaves.", "dim")

    def _question_for(self, request: Request) -> Question:
        if request.kind == "roll":
            return Rolling(self._seen, request, None)
        return self._decision(self._seen, request)

    def _tell(self) -> None:
        lines, meanwhile = self._lines, self._fight.view.meanwhile
        if lines[self._told - 1 : self._told] != [self._last_told]:
            # It was revealed, its seed came out, or lines were lost. The last round is told anew.
            opened = enumerate(map(round_opened, map(event_of, lines)), 1)
            starts = (line for line, number in opened if 0 < number <= self._round_told)
            self._start_story_again(max(starts, default=0))
        if self._told < len(lines):
            self._meanwhile_told, self._awaited = 0, ""
        self._tell_story()
        self._last_told, self._round_told = lines[-1], self._seen.round
        for one in meanwhile[self._meanwhile_told :]:
            if isinstance(one.event, Act | Concede | Caused) and not isinstance(one.event, Asked):
                self._terminal.say(f"  {sentence(one.event, self._seen)}", "magenta")
        self._meanwhile_told = len(meanwhile)

    def _set_scene(self) -> None:
        self._tell()
        if self._request:
            view = self._fight.view
            events = [*map(event_of, self._lines), *(one.event for one in view.meanwhile)]
            before, self._playing = self._playing, sum(bool(round_opened(one)) for one in events)
            self._show_round(self._seen, self._playing != before)
            if view.prompt and (left := view.prompt.time_left) is not None:
                self._terminal.say(f"You have {counted(left // 1000, 'second')}.", "yellow")

    def _wait(self) -> None:
        """Until there is news. At a terminal, `look` and its like can be typed meanwhile."""
        self._tell()
        terminal, is_over = self._terminal, bool(self._seen.ended)
        awaited = "The fight is over." if is_over else self._whom_it_awaits()
        if awaited not in ("", self._awaited):
            self._awaited = awaited
            terminal.say(awaited, "dim")
            if is_over:
                self._sum_up()
        self._has_quit = is_over and not terminal.is_live
        while not (self._has_quit or self._fight.news.wait(_GLANCE_SECONDS)):
            if (line := terminal.typed()) == "":
                self._has_quit = is_over
            elif line:
                self._question, self._request = Question(self._seen, awaited), None
                self._take(line)

    def _whom_it_awaits(self) -> str:
        view, cast = self._fight.view, Cast(self._seen)
        if view.prompt and view.prompt.waiting_for:
            return f"Waiting for {listed(view.prompt.waiting_for)} to take a seat."
        if unopened := [one.actor for one in view.yours if one.kind == "open"]:
            return f"Waiting for the device that sealed this. If it is lost: forfeit {unopened[0]}"
        if any(one.kind in ("rule", "proceed") for one in view.pending):
            return "Waiting for the GM."
        others = [one.actor for one in view.pending if one.kind in _ANSWERED]
        return f"Waiting for {some(others, cast, MOST_NAMED)}." if others else ""

    def _sum_up(self) -> None:
        for finding in audit(self._client.proof()).summary():
            self._terminal.say(finding.text, "green" if finding.standing == "shown" else "yellow")
        if self._terminal.is_live:
            self._terminal.say("The GM may still rewind it or reveal it. Enter leaves.", "dim")

    def _answer(self, question: Question, words: Words) -> Command | None:
        if not (self._request and self._fight.has_moved_on):
            return question.answer(words)
        if words:
            self._terminal.say(_NOT_SENT, "yellow")
        return None

    def _accepted(self, command: Command) -> bool:
        client, request = self._client, self._fight.view.request
        try:
            match command:
                case Declare():
                    client.declare(command.actor, command.declaration, request=request)
                    self._remember(command, self._seen.asked)
                    if self._seen.phase == "declare":  # it is told only later
                        self._terminal.say(f"  {sentence(command, self._seen)}", "cyan")
                case Choose():
                    client.choose(command.actor, command.answer, request=request)
                case Roll():
                    client.roll(command.actor, command.faces or (), request=request)
                case Forfeit():
                    client.forfeit(command.actor)
                case Concede():
                    client.concede(command.side)
        except Refused as refusal:
            if refusal.code not in ("stale", "fight_over"):
                self._terminal.complain(refusal)
                return False
            self._terminal.say(_NOT_SENT, "yellow")
        except AffrayError as error:
            self._fight.survive(error)
        self._fight.news.set()
        return True

    def _switch(self, words: Words) -> Command | None:
        state, own = self._seen, self._own
        if state.phase != "declare":
            raise BadInput("declarations are closed")
        who = able(state, words.combatant("As whom?", state, own))
        if who not in own:
            raise BadInput(f"{who.name} is not yours to play")
        request = Request(self._fight.view.request, "declare", who.id)
        if words:
            return Declaring(state, request, None).answer(words)
        self._ask(self._question_for(request), request)
        self._is_stale = True
        return None

    def _concede(self, words: Words) -> Command:
        side = words.pick("Which side concedes?", "side", table_of(who.side for who in self._own))
        words.finish()
        return Concede(side, by="seat")

    def _forfeit(self, words: Words) -> Command:
        who = words.combatant("Whose seal?", self._seen, self._own)
        words.finish()
        return Forfeit(who, by="seat")

    def _endorse(self, words: Words) -> None:
        key = words.word("Which key?")
        words.finish()
        self._client.endorse(key)
        self._terminal.say("That device now counts as yours.")

    def _help(self, words: Words) -> None:
        show_help(self._terminal, self._seen, is_seat=True)
