"""Fixed declarations, and what becomes of one that the rules no longer allow."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from msgspec.structs import replace

from affray.engine.commands.declarations import check_declaration
from affray.engine.state import HOLD, State
from affray.events.commands import Command, Declaration, Declare, Proceed
from affray.events.errors import Refused

Plans = Mapping[str, Declaration]


def commands_for(state: State, plans: Plans) -> list[Command]:
    """What closes the declare phase. Whoever has no plan holds."""
    declares: list[Command] = [
        Declare(who, next(_allowed(state, who, plans.get(who, HOLD))), by="gm")
        for who in state.awaited
    ]
    return declares or [Proceed(by="default")]


def _allowed(state: State, who: str, plan: Declaration) -> Iterator[Declaration]:
    """The plan with ever more of its parts given up, such as a parry once disarmed."""
    parts = [part for part in plan.__struct_fields__ if getattr(plan, part)]
    parts.sort(key=lambda part: part in ("action", "targets"))
    for number in range(len(parts) + 1):
        for lost in combinations(parts, number):
            rest = replace(plan, **{part: getattr(HOLD, part) for part in lost})
            try:
                check_declaration(state, who, rest, "gm")
            except Refused:
                continue
            yield rest
