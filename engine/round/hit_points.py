"""Hit points that a sheet gives as dice, rolled on the record as it enters the fight (C1)."""

from collections.abc import Iterable

from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import DiceSource, Throw
from affray.engine.hiding.blinds import PrivateDice
from affray.engine.kit.options import Events
from affray.engine.round.asking import Asker
from affray.engine.state import State
from affray.events.commands import Roll, Start
from affray.events.consequences import Joined, StatSet
from affray.events.errors import Refused
from affray.events.limits import MAX_HP
from affray.events.sheets import HIT_POINTS, Sheet


class _HiddenDice(DiceSource):
    """The fight's own dice, kept private. A committed key is revealed, so there the blind's."""

    def __init__(self, table: Asker) -> None:
        is_committed = "committed" in table.state.start.dice
        self._source = PrivateDice(table.state) if is_committed else table.dice_source

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        return self._source.throw(state, who, purpose, against, dice, die)[0], "private"


def require_dice_for(start: Start, sheets: Iterable[Sheet]) -> None:
    """Nobody is asked for these faces, so the fight must be able to roll them."""
    for sheet in sheets if start.dice == ("entered",) else ():
        if sheet.hp_dice:
            problem = f"this fight has no seed, so roll {sheet.hp_dice} for {sheet.id}"
            raise Refused("bad_faces", f"{problem} and give its `hp` as a number")


def roll_hit_points(table: Asker, sheet: Sheet) -> Events:
    state = table.state
    asker = Asker(state, _HiddenDice(table)) if sheet.side in state.start.hidden else table
    asker.answer = Roll(sheet.id, by="gm") if "entered" in state.start.dice else None
    if asker is not table:
        table.causes = ()  # which only the table passes on
    roll = yield from asker.roll(sheet.id, HIT_POINTS, None, sheet.hp_dice, rule="C1", because=())
    for stat in "max_hp", "hp":
        table.causes = (roll,)
        yield StatSet(sheet.id, stat, sheet.hp, min(max(roll.total, 1), MAX_HP), "C1")


def with_hit_points(table: Asker, events: Events) -> Events:
    """These events, and the roll of each who joins in them."""
    for event in events:
        yield event
        if type(event) is Joined and event.sheet.hp_dice:
            yield from roll_hit_points(table, event.sheet)
