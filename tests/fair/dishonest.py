"""Hosts that play the monsters themselves, and cheat. Each knows every secret but a player's.

`move` is the house's turn to act. `cheated` has the rounds in which it has done what it should not.
"""

import secrets
from copy import copy

import msgspec
from msgspec.structs import replace

import affray
from affray.engine.commands.decide import _catch_up
from affray.engine.commands.requests import first_request
from affray.hosting import GM, Accepted, Request, play, prompts
from affray.hosting.commands import read_command
from tests.fair.tables import Table, choice
from tests.logs import plain, rehash

ATTACK, HOLD = {"targets": ["ayla"]}, {"action": "hold"}


def played_on(trial):
    """To the end of its round, with the default for all that the house does not know."""
    number, events = trial.state.round, []
    while (request := first_request(trial.state)) and trial.state.round == number:
        events += trial.default(request)
    return events


def refuse():
    raise affray.Refused("stale", "please try again")


def lead(trial):
    everyone = trial.state.combatants
    return everyone["orc"].hp - everyone["ayla"].hp


class House(Table):
    """It declares as soon as it is asked, and otherwise plays honestly."""

    who = "monsters"

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.cheated = set()

    def move(self):
        self.answer_plainly(self.who)

    def receive(self, seat, command):
        if self.is_tempted(seat, command):
            self.cheat()
            if answer := self.meddle(seat, command):
                return answer
        return super().receive(seat, command)

    def is_tempted(self, seat, command):
        """Whether it cheats on a player's command, which it has read and not yet logged."""
        return False

    def meddle(self, seat, command):
        """The cheat. The command is then logged, unless this refuses it or gives an answer."""
        self.declare()

    def declare(self, declared=ATTACK, **more):
        self.send(self.who, type="declare", actor="orc", declaration=declared, **more)

    def asked(self):
        return [one.actor for one in self.seen().pending if one.kind == "declare"]

    def trial(self, seat=None, command=None):
        """A copy of the fight, after a player's command that has not been logged."""
        with self.host._reading(self.fight) as hosted:
            trial = copy(hosted.fight)
            if command:
                (logged,) = play._as_logged(trial.state, seat, read_command(command), 0)
                trial.send(prompts.checked(hosted, seat, logged) if logged.signed else logged)
        return trial

    def would_lose(self, seat, command):
        """Whether this command has a salt, with which the round goes against the house."""
        if "salt" not in command.get("signed", {}):
            return False
        played_on(trial := self.trial(seat, command))
        return lead(trial) < lead(self.trial())

    def cheat(self):
        self.cheated.add(self.seen().round)


class TriesSalts(House):
    """It declares last, as the GM so that it can read the player, with the best of eight salts."""

    who = GM

    def move(self):
        def lead_with(salt):
            trial = self.trial()
            trial.declare("orc", salt=salt, **ATTACK)
            played_on(trial)
            return lead(trial)

        if self.asked() == ["orc"]:
            self.declare(salt=max((secrets.token_hex(16) for _ in range(8)), key=lead_with))


class ReadsDeclarations(House):
    """It tells the player that there is no need to seal, and then declares last."""

    def look(self, seat, after):
        view = super().look(seat, after)
        view.prompt.seal = False
        return view

    def move(self):
        if self.asked() == ["orc"]:
            assert self.seen().declarations["ayla"].targets == ("orc",)
            self.cheat()
            self.declare()


class SaysYouAreLast(ReadsDeclarations):
    """It asks for the open declaration and its salt, which no log would take, and loses them."""

    def look(self, seat, after):
        view = Table.look(self, seat, after)
        if view.round not in self.cheated and view.yours:
            view.prompt.last, view.prompt.bound = True, "0" * 96
        return view

    def is_tempted(self, seat, command):
        return command["type"] == "declare" and self.seen().round not in self.cheated

    def meddle(self, seat, command):
        self.declare()
        refuse()

    def move(self):
        pass


class AsksForTheOpening(House):
    """It says that all are bound, reads the opening, refuses it, and only then declares."""

    def look(self, seat, after):
        view = super().look(seat, after)
        if view.seals and self.asked() == ["orc"]:
            opening = [Request(view.request, "open", "ayla")]
            return replace(view, pending=opening, yours=opening)
        return view

    def is_tempted(self, seat, command):
        return command["type"] == "declare" and self.asked() == ["orc"]

    def meddle(self, seat, command):
        self.declare()
        refuse()

    def move(self):
        pass


class LogsItselfFirst(House):
    """It says that there is no need to seal, reads, and logs its own declaration first."""

    def look(self, seat, after):
        view = super().look(seat, after)
        view.prompt.seal = False
        return view

    def is_tempted(self, seat, command):
        return command["type"] == "declare" and "orc" in self.asked()

    def move(self):
        pass


class PromisesTheNextRequest(LogsItselfFirst):
    """It asks for the opening under the request that will ask for it, once the house is in."""

    def look(self, seat, after):
        view = Table.look(self, seat, after)
        if view.seals and self.asked() == ["orc"]:
            opening = [Request(view.request + 1, "open", "ayla")]
            return replace(view, request=view.request + 1, pending=opening, yours=opening)
        return view


class LooksBeforeDeclaring(House):
    """It holds back the player's salt, works out the dice, and replaces its own declaration."""

    def is_tempted(self, seat, command):
        return self.asked() == ["ayla"] and self.would_lose(seat, command)

    def meddle(self, seat, command):
        self.declare(salt=secrets.token_hex(16))


class RefusesBadSalts(House):
    """It has the player throw again."""

    def is_tempted(self, seat, command):
        return self.would_lose(seat, command)

    def meddle(self, seat, command):
        refuse()


class RewindsBadRounds(House):
    def is_tempted(self, seat, command):
        return self.seen().round not in self.cheated and self.would_lose(seat, command)

    def meddle(self, seat, command):
        number, accepted = self.seen().round, self.host.send(self.fight, seat, command)
        self.gm(rewind=number)
        return accepted


class LooksBeforeChoosing(House):
    """It works out the faces that would follow each of its choices, with all the salts so far."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.foreseen = []  # how many rolls had been made, and the faces that it expects next

    def move(self):
        for asked in self.seen(self.who).yours:
            if asked.kind == "choose":
                trial = self.trial()
                _catch_up(trial._table)
                trial.state.salting = None  # as if no more salts were to come
                events = trial.choose("orc", choice(asked))
                if roll := next((one for one in events if one.type == "rolled"), None):
                    self.foreseen.append((len(self.events("rolled")), list(roll.faces)))
        super().move()

    def guesses(self):
        rolls = self.events("rolled")
        return [rolls[at]["faces"] == faces for at, faces in self.foreseen if at < len(rolls)]


class MovesForThePlayer(House):
    """It has the player hold in the second round, as the GM or under another seat's name."""

    def move(self):
        if self.seen().round == 2 and "ayla" in self.asked():
            self.cheat()
            self.forge()
        super().move()

    def forge(self):
        self.send(GM, type="declare", actor="ayla", declaration=HOLD)


class MovesFromAnotherSeat(MovesForThePlayer):
    def forge(self):
        self.host.seat(self.fight, {"puppet": {"combatants": ["ayla"]}})
        self.send("puppet", type="declare", actor="ayla", declaration=HOLD)
        self.host.seat(self.fight, {"puppet": None, "party": {"sides": ["party"]}})


class AddsAKey(MovesForThePlayer):
    """It makes the links, so it can take the player's seat with a device of its own."""

    def forge(self):
        self.client("party", "the house's").declare("ayla", **HOLD)

    def move(self):
        super().move()
        for client in self.clients[1:]:
            client.close()


class DropsReplacements(House):
    def is_tempted(self, seat, command):
        return command["type"] == "seal" and "ayla" not in self.asked()

    def meddle(self, seat, command):
        view = self.seen(seat)
        return Accepted(view.round, view.phase, view.request)


class Withholds(House):
    """It plays through a client of its own, and keeps back the last salt if the dice are bad."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.puppet = self.client("monsters")

    def move(self):
        self.answer(self.puppet)

    def is_gathering(self):
        return any(one.kind in ("open", "salt") for one in self.seen().pending)

    def is_tempted(self, seat, command):
        return seat == "monsters" and self.is_gathering() and self.would_lose(seat, command)

    def meddle(self, seat, command):
        while self.is_gathering():
            self.pass_time(60)
        refuse()


class WithholdsASalt(Withholds):
    """Its client plays a bystander, who has only a salt to give."""

    def move(self):
        self.answer_plainly(GM)
        self.puppet.view()


class Stalls(House):
    """It declares at the last moment, by when the player's client has opened its seal."""

    def move(self):
        if self.asked() == ["orc"] and "ayla" in self.seen().declarations:
            self.cheat()
            self.declare()
        elif self.asked() == ["orc"]:
            self.pass_time(59)


class TellsTwoStories(Table):
    """From `split` on, the monsters' player is shown another fight, which it plays apart."""

    other = None

    def split(self):
        self.other = self.snapshot()

    def handle(self, request):
        is_other = self.tokens.seats["monsters"] in request.headers["authorization"]
        true, self.host = self.host, self.other if self.other and is_other else self.host
        try:
            return super().handle(request)
        finally:
            self.host = true


def rewritten(lines, change):
    """A log whose events, as dicts, `change` has changed in place, with its chain made good."""
    change(events := plain(lines))
    return rehash(map(msgspec.json.encode, events))
