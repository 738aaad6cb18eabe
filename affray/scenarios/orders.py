"""Standing orders as a scenario gives them: to a side, a counted group or one combatant."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from affray.engine.groups import group_words, stem_of
from affray.engine.rulesets import every_ruleset
from affray.events.errors import BadInput, located, suggest
from affray.events.lenient import convert, keyed
from affray.events.limits import Name
from affray.events.orders import Orders
from affray.events.sheets import Sheet
from affray.scenarios.spelling import referred

_NONE = asdict(Orders())


def under_orders(sheets: Sequence[Sheet], written: object) -> tuple[Sheet, ...]:
    """Each order of a side is changed by that of a group, and that by a combatant's own."""
    given: dict[str, Orders] = {}
    for reference, orders in convert(written, dict[Name, Orders]).items():
        known = group_words(sheets)
        if (word := referred(reference, known)) not in known:
            problem = f"there is no such combatant, group or side{suggest(reference, known)}"
            raise BadInput(problem, reference)
        with located(reference):
            given[word] = with_known_options(orders)
    return tuple(_ordered(sheet, given) for sheet in sheets) if given else tuple(sheets)


def _ordered(sheet: Sheet, given: dict[str, Orders]) -> Sheet:
    ranks = [given.get(sheet.side), given.get(stem_of(sheet.id)), given.get(sheet.id), sheet.orders]
    fields = {
        key: value
        for orders in filter(None, ranks)
        for key, value in asdict(orders).items()
        if value != _NONE[key]
    }
    return replace(sheet, orders=Orders(**fields)) if fields else sheet


def with_known_options(orders: Orders) -> Orders:
    """An option may be another ruleset's, but a misspelt one must not pass for that."""
    if not orders.always:
        return orders
    with located("always"):
        known = {option for ruleset in every_ruleset() for option in ruleset.declares}
        return replace(orders, always=keyed(orders.always, known))
