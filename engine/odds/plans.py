"""How the odds decide for everyone: by a plan for each, and by the default of each choice."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.commands.declarations import check_declaration
from affray.engine.commands.turns import part_of
from affray.engine.odds.budget import Unsolvable
from affray.engine.round.actions import action_of
from affray.engine.state import HOLD, State
from affray.events.commands import Command, Declaration, Declare, Proceed
from affray.events.consequences import TurnAsked
from affray.events.errors import Refused

Plans = Mapping[str, Declaration]


class Default(NamedTuple):
    """A choice, by its purpose or its ability, and the answer that the odds took for it."""

    who: str
    choice: str
    answer: str


class Policy:
    """It answers for those who have `plans`, and remembers what came up. Anyone else holds."""

    def __init__(self, plans: Plans) -> None:
        self.plans = plans
        self.defaults: set[Default] = set()
        self._offered: dict[str, set[str]] = {}  # the actions that each was asked for

    def on_turn(self, state: State, asked: TurnAsked) -> Declare:
        who = asked.actor
        plan = self.plans.get(who, HOLD)
        self._offered.setdefault(who, set()).update(asked.actions or [action_of(plan)])
        if asked.actions:
            plan = part_of(state, state.combatants[who], plan, asked.actions)
            plan = plan if action_of(plan) in asked.actions else HOLD
        return Declare(who, next(_allowed(state, who, plan)), by="gm")

    def check_followed(self, state: State) -> None:
        """Odds in which someone was never able to do as planned would only mislead."""
        for who, offered in () if state.rules.blind_declarations else self._offered.items():
            if (action := action_of(self.plans.get(who, HOLD))) not in {*offered, "hold"}:
                raise Unsolvable(
                    f"{who} is never asked for the action {action!r}, "
                    f"so declare one of {', '.join(sorted(offered))} for it"
                )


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
