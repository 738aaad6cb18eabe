"""Hit points that a sheet gives as dice, rolled on the record as it enters the fight (C1)."""

from collections.abc import Iterable

from affray.engine.hiding.blinds import PrivateDice
from affray.engine.kit.options import Events
from affray.engine.round.asking import Asker
from affray.events.commands import Roll, Start
from affray.events.consequences import Joined, StatSet
from affray.events.errors import Refused
from affray.events.limits import MAX_HP
from affray.events.sheets import HIT_POINTS, Sheet


def require_dice_for(start: Start, sheets: Iterable[Sheet]) -> None:
    """Nobody is asked for these faces, so the fight must be able to roll them."""
    for sheet in sheets if start.dice == ("entered",) else ():
        if sheet.hp_dice:
            problem = f"this fight has no seed, so roll {sheet.hp_dice} for {sheet.id}"
            raise Refused("bad_faces", f"{problem} and give its `hp` as a number")


def roll_hit_points(table: Asker, sheet: Sheet) -> Events:
    state = table.state
    # A round's key is revealed, and would give a hidden side's dice away.
    is_hidden = sheet.side in state.start.hidden
    asker = Asker(state, PrivateDice(state)) if is_hidden else table
    asker.answer = Roll(sheet.id, by="gm") if "entered" in state.start.dice else None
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
