"""Standing orders as a scenario gives them: to a side, a counted group or one combatant."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from affray.engine.bots.sensible import offered_words
from affray.engine.commands.groups import group_words, stem_of
from affray.engine.kit.registry import every_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.engine.maps import map_of
from affray.engine.state import Combatant
from affray.events.codec import encode
from affray.events.errors import BadInput, located, nearest, quoted, suggest
from affray.events.lenient import convert, keyed, loose_key, spelt
from affray.events.limits import MAX_LINE_BYTES, Name
from affray.events.orders import Orders
from affray.events.sheets import Sheet
from affray.scenarios.spelling import known_name

_NONE = asdict(Orders())


def under_orders(sheets: Sequence[Sheet], written: object) -> tuple[Sheet, ...]:
    """The sheets with their orders. A group's override its side's, and a combatant's both."""
    given: dict[str, Orders] = {}
    known = group_words(sheets)
    for reference, orders in convert(written, dict[Name, Orders]).items():
        word = known_name(reference, known, "combatant, group or side")
        with located(reference):
            given[word] = with_known_options(orders)
    if not given:
        return tuple(sheets)
    ordered, size = [], 0
    for sheet in sheets:
        ordered.append(sheet := _ordered(sheet, given))
        if (size := size + len(encode(sheet.orders))) > MAX_LINE_BYTES:
            raise BadInput(
                f"with these the roster is beyond the limit of {MAX_LINE_BYTES >> 20} MiB for a "
                "line of the log; shorten them, or give them to fewer"
            )
    return tuple(ordered)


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
    """Refuse an `always` option that no ruleset has. One of another ruleset is let through."""
    if not orders.always:
        return orders
    with located("always"):
        known = {option for ruleset in every_ruleset() for option in ruleset.declares}
        return replace(orders, always=keyed(orders.always, known))


def check_orders(rules: Ruleset, roster: Sequence[Sheet], sides: Mapping[str, str]) -> None:
    """Refuse a misspelt order, which a bot would silently ignore.

    `sides` has everyone by id, with those whom the script brings in.
    """
    if not (ordered := [(sheet, sheet.orders) for sheet in roster if sheet.orders]):
        return
    known = {*sides, *sides.values(), *map(stem_of, sides)} - {""}
    spellings = set(map(loose_key, known))
    ground = rules.ground and map_of(rules.ground)
    for sheet, orders in ordered:
        with located(f"combatants.{sheet.id}.orders"):
            _check_words(rules, sheet, orders)
            for word in (word for test in orders.prefer for word in test.who):
                if word not in known and loose_key(word) not in spellings:
                    raise BadInput(f"there is no {quoted(word)}{suggest(word, known)}", "prefer")
            if not ground or isinstance(post := orders.hold, bool):
                continue
            if post not in ground or ground.mark(post) == "#":  # a door may yet be opened
                raise BadInput(ground.fault(post), "hold")


def _check_words(rules: Ruleset, sheet: Sheet, orders: Orders) -> None:
    """Only a near miss is refused, since a side's order may suit only some of its members."""
    stats = {stat: int(value) for stat, value in sheet.stats.items()}
    who = Combatant(
        sheet.id, sheet.name, sheet.side, sheet.hp, sheet.max_hp or sheet.hp, sheet.speed,
        sheet.at or (0, 0), stats, sheet.weapons, sheet.items, sheet.meta,
    )  # fmt: skip
    for option, value in orders.always.items():
        offered = offered_words(rules, who, option)
        for word in value if isinstance(value, tuple) else [str(value)]:
            if spelt(word, offered) not in offered and nearest(word, offered):
                problem = f"{quoted(word)} is not on offer{suggest(word, offered)}"
                raise BadInput(problem, f"always.{option}")
