"""What can be checked in a player's copy alone: its dice, its seals and its sums."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from affray.engine.commands.seals import seal_of
from affray.engine.dice.notation import parse_dice, shown
from affray.engine.dice.sources import dice_key, salts_digest
from affray.engine.fair.checks import check_protocol
from affray.engine.fair.salting import is_gathering, salted
from affray.engine.fold import evolve
from affray.engine.hiding.standins import filled
from affray.events import consequences as did
from affray.events.commands import Command, Declare, Event, Start
from affray.events.errors import Refused
from affray.events.log import LogSource, check_line
from affray.replays.folding import UNFOLDABLE, opened, read_log, unfoldable
from affray.replays.rerun import Difference, contrast
from affray.replays.rerun.revealed import RevealedDice, Unfounded, is_digest


class CopyCheck:
    """Stands in for a `Rerun` where hidden figures keep the rules from being played."""

    mid_command = False

    def __init__(self, source: LogSource) -> None:
        self.difference: Difference | None = None
        self._reader = read_log(source)
        number, _, start = next(iter(self._reader))
        self.state = opened(start, number, self._reader.name)
        self.revealed = RevealedDice(source) if "committed" in self.state.start.dice else None

    @property
    def reformatted(self) -> bool:
        return self._reader.reformatted

    def __iter__(self) -> Iterator[tuple[int, bytes, Event]]:
        state = self.state
        for entry in self._reader:
            number, line, event = entry
            check_line(line, number)
            try:
                if found := self._compare(number, event):
                    self.difference = found
                    return
                yield entry
                evolve(state, event)
            except Unfounded as error:
                self.difference = Difference(number, state.round, str(error), event)
                return
            except UNFOLDABLE as error:
                raise unfoldable(number, self._reader.name) from error

    def compare_damaged(self, number: int, recorded: Event) -> Difference | None:
        """How the line at which the chain broke differs from what the copy gives there."""
        with suppress(Unfounded, *UNFOLDABLE):
            return self._compare(number, recorded)
        return None

    def _compare(self, number: int, event: Event) -> Difference | None:
        whole = filled(event) if isinstance(event, did.Partial) else event
        if (due := self._expected(whole, is_whole=whole is event)) == whole:
            return None
        expected = due
        if isinstance(event, did.Partial):
            expected = replace(event, shown={name: getattr(due, name) for name in event.shown})
        return Difference(number, self.state.round, contrast(whole, due), event, expected)

    def _expected(self, event: Event, *, is_whole: bool) -> Event:
        """The event, with each value that can be worked out from the copy put right."""
        state, dice_source = self.state, self.revealed
        if dice_source:
            dice_source.recorded = event
        if isinstance(event, Command) and (state.salting or event.signed):
            try:
                check_protocol(state, event)
            except Refused as refusal:
                raise Unfounded(refusal.message) from None
        match event:
            case Start() if state.round:
                raise Unfounded("the fight has started already")
            case Command() if not is_digest(event.binds):
                raise Unfounded("this command does not bind the host to the whole log")
            case Declare() if not isinstance(state.asked, did.TurnAsked):
                self._check_seal(event)
            case did.Committed() if dice_source:
                return replace(event, commitment=dice_source.commitment(event.round))
            case did.Mixed():
                salts = {who: one.salt for who, one in state.this_round.declares.items()}
                return replace(event, salts=salts_digest(salts))
            case did.SaltsAsked():
                due = state.salting.due if state.salting else ()
                return replace(event, seats=tuple(sorted({*event.seats, *due})))
            case did.Salted():
                return self._salted(event)
            case did.Revealed() if dice_source:
                key = dice_source.round_key(state.round)
                mixed = dice_key(key, state.this_round.salts)
                return did.Revealed(state.round, key.hex(), mixed.hex())
            case did.Rolled():
                return self._roll(event, has_total=is_whole)
            case did.Damaged() if is_whole:
                return replace(event, hp=max(state.combatants[event.who].hp - event.amount, 0))
        return event

    def _salted(self, event: did.Salted) -> did.Salted:
        """A salt given without a new pledge may be absent, as a hidden decision cancels it."""
        salting = self.state.salting
        if not salting or salting.due:
            raise Unfounded("these are not the salts that were asked for")
        kept = {*event.seats, *salting.pledges}
        given = {seat: salt for seat, salt in salting.given.items() if seat in kept}
        return did.Salted(tuple(sorted(given)), salted(self.state.this_round.salts, given))

    def _check_seal(self, declare: Declare) -> None:
        state, actor = self.state, declare.actor
        is_opening = is_gathering(state.asked) or (state.start.sealed and not declare.signed)
        if state.combatants[actor].hidden or not is_opening:
            return
        seal = seal_of(state.start.fight, state.round, actor, declare.declaration, declare.salt)
        if seal != state.this_round.seals.get(actor):
            raise Unfounded(f"this declaration and salt do not match {actor}'s seal")

    def _roll(self, roll: did.Rolled, *, has_total: bool) -> did.Rolled:
        dice, state = parse_dice(roll.dice), self.state
        if roll.source not in state.start.dice or not dice.can_show(roll.faces):
            raise Unfounded(f"this fight's dice cannot give these faces for {roll.dice}")
        if self.revealed:
            who, purpose, against, die = roll.label
            faces, _ = self.revealed.throw(state, who, purpose, against, dice, die)
            roll = replace(roll, faces=faces)
        total = shown(dice, roll.faces) + sum(amount for _, amount, _ in roll.terms)
        return replace(roll, total=total) if has_total else roll
