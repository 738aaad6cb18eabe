"""Standing orders, and the tests in them, in words."""

from collections.abc import Iterator
from itertools import starmap

from affray.engine.telling.words import listed, number, plain, square, stat_name, worded
from affray.events.abilities import Test, Tests
from affray.events.orders import Orders
from affray.replays.story.words import Wording


def standing_orders(orders: Orders, name: Wording) -> str:
    """What follows "has orders to"."""
    return "; ".join(_parts(orders, name))


def _parts(orders: Orders, name: Wording) -> Iterator[str]:
    if orders.always:
        yield f"always add {listed(starmap(_option, orders.always.items()))}"
    if orders.hold:
        yield f"hold {square(orders.hold) if isinstance(orders.hold, tuple) else 'its ground'}"
    if orders.keep_at:
        yield f"keep {orders.keep_at} ft away"
    if orders.prefer:
        yield f"prefer {', then '.join(_test(test, name) for test in orders.prefer)}"
    for cue in orders.use:
        only = f" for {_any(cue.if_, name)}" if cue.if_ else ""
        never = f", but not for {_any(cue.unless, name)}" if cue.unless else ""
        yield f"use {plain(cue.ability)}{only}{never}"
    if orders.retreat_below:
        yield f"retreat below {orders.retreat_below} hp"


def _option(option: str, value: object) -> str:
    values = value if isinstance(value, tuple) else (value,)
    return plain(option) + ("" if value is True else f" ({listed(map(worded, values))})")


def _any(tests: Tests, name: Wording) -> str:
    return listed((_test(test, name) for test in tests), "or")


def _test(test: Test, name: Wording) -> str:
    """As in "a target (undead, hp at most 5)"."""
    whom = listed(map(name, test.who), "or") if test.who else "a target"
    traits = [
        *(listed(map(plain, one), "or") for one in (test.tag, test.condition, test.kind) if one),
        *(f"{stat_name(stat)} at least {number(n)}" for stat, n in test.at_least.items()),
        *(f"{stat_name(stat)} at most {number(n)}" for stat, n in test.at_most.items()),
        *(
            ("" if is_so else "not ") + trait
            for trait, is_so in (("in melee", test.melee), ("distracted", test.distracted))
            if is_so is not None
        ),
    ]
    return ("itself" if test.of == "self" else whom) + (f" ({', '.join(traits)})" if traits else "")
