"""What an audit counts and lists: rolls, salts, defaults, takeovers and the GM's acts."""

from collections.abc import Callable
from typing import Any

from affray.engine.fair.salting import is_gathering
from affray.engine.hiding.copying import is_open
from affray.engine.hiding.standins import filled
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declare,
    Event,
    Forfeit,
    Roll,
    Rule,
    Seal,
)
from affray.events.consequences import (
    ItemsChanged,
    Mixed,
    OrdersChanged,
    Partial,
    Rolled,
    Salted,
    StatSet,
    TurnAsked,
    Unopened,
)
from affray.replays.audit.copies import CopyCheck
from affray.replays.audit.report import MOST_NAMED, Audit, Listed, SecretAct
from affray.replays.rerun import Rerun
from affray.replays.story import sentence


class Tally:
    """`TALLIED` has the method for each type of event. Call it before the event is folded."""

    def __init__(self, report: Audit, rerun: Rerun | CopyCheck) -> None:
        self._report, self._state, self._revealed = report, rerun.state, rerun.revealed
        self._salts: dict[str, str] = {}  # each combatant's last
        self._seated: set[str] = set()  # those whose last decision came from a player's seat

    def _listed(self, line: int, event: Event) -> Listed:
        return Listed(line, self._state.round, event)

    def rolled(self, line: int, event: Rolled) -> None:
        report, number = self._report, self._state.round
        rolls = report.rolls
        if event.source == "seed":
            rolls.seeded += 1
        elif event.source == "entered":
            rolls.entered += 1
        elif event.source == "borrowed":
            rolls.borrowed += 1
        elif event.source == "private":
            rolls.private += 1
            self.changed(line, event)
        elif number in self._state.reused_keys:
            rolls.foreseeable += 1
            if number not in report.foreseeable_rounds[-1:]:
                report.foreseeable_rounds.append(number)
        elif self._revealed and self._revealed.knows(number):
            rolls.verified += 1
            report.early_rolls += not self._state.this_round.salts
        else:
            rolls.unrevealed += 1

    def partial(self, line: int, event: Partial) -> None:
        if isinstance(whole := filled(event), Rolled):
            self.rolled(line, whole)
        elif isinstance(whole, Act):
            self._report.gm.append(self._listed(line, event))

    def mixed(self, line: int, event: Mixed) -> None:
        report, unforeseen = self._report, False
        for who, declare in self._state.this_round.declares.items():
            if not declare.salt:
                report.empty_salts += not declare.signed
                continue
            # A host that can tell a salt in advance can commit to a key that suits it.
            is_repeated = self._salts.get(who) == declare.salt
            self._salts[who] = declare.salt
            report.salts += 1
            report.repeated_salts += is_repeated
            unforeseen |= not is_repeated and declare.by != "bot"  # a bot is the host's own
        if not unforeseen:
            report.unsalted_rounds.append(self._state.round)

    def salted(self, line: int, event: Salted) -> None:
        report = self._report
        report.salts += len(event.seats)
        if event.seats and report.unsalted_rounds[-1:] == [self._state.round]:
            report.unsalted_rounds.pop()

    def changed(self, line: int, event: StatSet | ItemsChanged | OrdersChanged | Rolled) -> None:
        """If a secret act of the GM's caused this, add it to what is told of that act."""
        acts, commands = self._report.secret_acts, self._state.this_round.commands
        if acts and commands and commands[-1] is acts[-1].event and event.rule == "C12":
            acts[-1].changes.append(sentence(event, self._state))

    def answered(self, line: int, event: Command) -> None:
        if event.by == "default":
            self._report.defaults += 1
            if len(self._report.default_lines) < MOST_NAMED:
                self._report.default_lines.append(line)

    def decided(self, line: int, event: Declare | Seal | Forfeit | Choose) -> None:
        """Note a decision that replaces one, is a default, or is taken over from a player."""
        state = self._state
        is_awaited = isinstance(state.asked, TurnAsked) or event.actor in state.awaited
        is_awaited |= isinstance(event, Choose)
        self._report.replaced += not is_awaited
        if event.by == "default" and is_awaited:
            self.answered(line, event)
        elif event.by == "seat":
            self._seated.add(event.actor)
        elif event.actor in self._seated and not _is_ruled(event):
            self._seated.remove(event.actor)
            self._report.taken_over.append(self._listed(line, event))

    def declared(self, line: int, event: Declare) -> None:
        if is_gathering(self._state.asked):
            # The seal was the decision. A copy lacks those of the hidden.
            self._report.seals_opened += not self._state.combatants[event.actor].hidden
        else:
            self.decided(line, event)
        if _is_ruled(event):
            self._report.gm.append(self._listed(line, event))

    def unopened(self, line: int, event: Unopened) -> None:
        self._report.unopened.append(self._listed(line, event))

    def ruled(self, line: int, event: Rule) -> None:
        if event.by == "default":
            self.answered(line, event)
        else:
            self._report.gm.append(self._listed(line, event))

    def conceded(self, line: int, event: Concede) -> None:
        self._report.conceded.append(self._listed(line, event))

    def stepped_in(self, line: int, event: Act) -> None:
        state, now = self._state, self._state.this_round
        self._report.gm.append(self._listed(line, event))
        if event.private or not is_open(state, event, state.start.hidden):
            self._report.secret_acts.append(SecretAct(line, state.round, event, []))
        # An opening that the host has read need not be in the log, so a seal is enough.
        is_unfixed = state.phase == "declare" and state.commitment
        if event.rewind and is_unfixed and (now.declares or now.seals):
            self._report.redrawn_rounds.append(state.round)


def _is_ruled(event: Command) -> bool:
    """Whether it is a declaration with something in it that only the GM may add."""
    return isinstance(event, Declare) and bool(event.declaration.does or event.declaration.modifier)


TALLIED: dict[type[Event], Callable[[Tally, int, Any], None]] = {
    Rolled: Tally.rolled,
    Partial: Tally.partial,
    Mixed: Tally.mixed,
    Salted: Tally.salted,
    **dict.fromkeys((StatSet, ItemsChanged, OrdersChanged), Tally.changed),
    Declare: Tally.declared,
    Seal: Tally.decided,
    Forfeit: Tally.decided,
    Choose: Tally.decided,
    Roll: Tally.answered,
    Unopened: Tally.unopened,
    Rule: Tally.ruled,
    Concede: Tally.conceded,
    Act: Tally.stepped_in,
}
