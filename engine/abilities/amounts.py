"""A deed's amounts made into numbers: dice are rolled, and figures are read (A6)."""

from msgspec.structs import replace

from affray.engine.abilities.deeds import kind_of
from affray.engine.abilities.occasions import Occasion, figure
from affray.engine.abilities.table import AbilityTable
from affray.engine.dice.notation import Dice, parse_dice
from affray.engine.round.asking import Playing
from affray.engine.round.causes import Causes, Figure
from affray.engine.state import Combatant
from affray.events.abilities import Amount, Deed
from affray.events.limits import MAX_DICE, MAX_HP, MAX_ROUNDS


def worked_out(
    table: AbilityTable,
    deed: Deed,
    occasion: Occasion,
    who: Combatant | None,
    because: Causes,
    rule: str,
    name: str = "",
) -> Playing[tuple[Deed, Causes]]:
    """The deed with each amount made a number, and `because` with the rolls and figures added."""
    bearer, kind = occasion.bearer, kind_of(deed)
    for number, (key, purpose) in enumerate(kind.amounts.items()) if kind else ():
        written = getattr(deed, key)
        if written and deed.per and not number:
            times = max(figure(bearer, deed.per), 1)
            written = _times(written, times)
            because = (*because, Figure(bearer.id, deed.per, times))
        elif not isinstance(written, str):
            continue
        amount, because = yield from amount_of(
            table, written, purpose, occasion, who, because, rule, name
        )
        least, most = (1, MAX_ROUNDS) if key == "rounds" else (0, MAX_HP)
        deed = replace(deed, **{key: min(max(amount, least), most)})
    return deed, because


def _times(written: Amount, times: int) -> Amount:
    if isinstance(written, int):
        return written * times
    dice = parse_dice(written)
    assert isinstance(dice, Dice)
    times = min(times, MAX_DICE // dice.number)
    return str(dice._replace(number=dice.number * times, modifier=dice.modifier * times))


def amount_of(
    table: AbilityTable,
    written: Amount,
    purpose: str,
    occasion: Occasion,
    who: Combatant | None,
    because: Causes,
    rule: str,
    name: str,
) -> Playing[tuple[int, Causes]]:
    bearer = occasion.bearer
    if isinstance(written, int):
        return written, because
    if written == "damage":
        return occasion.damage, because
    if written.isidentifier():  # dice are spelt with their number first
        amount = figure(bearer, written)
        return amount, (*because, Figure(bearer.id, written, amount))
    roll = yield from table.roll(
        bearer, purpose, who, written, rule=rule, ability=name, because=because
    )
    return roll.total, (*because, roll)
