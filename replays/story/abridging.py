"""What a busy round tells in one line: its misses, and those who do as they did before.

The pages do the same, in `replays/page/parts/abridging.js`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from affray.engine.hiding.standins import filled
from affray.engine.telling.words import listed, number, some
from affray.events import consequences as did
from affray.events.commands import Declare, Event
from affray.replays.story.sentences import said
from affray.replays.story.words import Wording, owners

MOST_LISTED = 20
_WORTH_TELLING = ("damage", "critical", "barred", "free")  # a verdict with one of these is no miss


class Miss(NamedTuple):
    """`lines` are all that tell of it. A copy has no `total` for a hidden attacker."""

    who: str
    total: int | None
    lines: list[int]


class Abridger:
    """It hears every event, and notes the `misses`, and by line who `repeats` the last round."""

    def __init__(self, name: Wording) -> None:
        self.misses: list[Miss] = []
        self.repeats: dict[int, str] = {}
        self._name = name
        self._plans: dict[str, str] = {}  # in words, by who made them
        self._last_plans: dict[str, str] = {}
        self._attacks: dict[tuple[str, str], list[int]] = {}  # lines, by attacker and target
        self._turn = ""

    def hear(self, line: int, logged: Event) -> None:
        event = filled(logged) if isinstance(logged, did.Partial) else logged
        match event:
            case did.PhaseChanged(phase="declare"):
                self._last_plans, self._plans = self._plans, {}
                self._attacks, self._turn = {}, ""
            case did.Rewound():
                self._plans = {}
            case did.TurnAsked():
                self._turn = event.actor
            case Declare(actor=who, declaration=declared) if who == self._turn:
                self._attacks = {(who, target): [line] for target in declared.targets[:1]}
            case Declare(actor=who) | did.Skipped(who=who):
                self._plans[who] = said(logged, self._name)
                if self._plans[who] == self._last_plans.get(who):
                    self.repeats[line] = who
            case did.ChoiceAsked() if self.misses and self.misses[-1].lines[-1] == line - 1:
                self.misses.pop()  # something may come of it
            case did.Rolled(purpose="defense"):
                self._attacks.setdefault((event.against, event.who), []).append(line)
            case did.Rolled(purpose="attack" | "combat", success=None):
                self._attacks.setdefault((event.who, event.against), []).append(line)
            case _ if (is_miss := _is_miss(event)) is not None:
                who, against, total = (getattr(event, one) for one in ("who", "against", "total"))
                lines = [*self._attacks.pop((who, against), ()), line]
                has_total = not isinstance(logged, did.Partial) or "total" in logged.shown
                if is_miss:
                    self.misses.append(Miss(who, total if has_total else None, lines))


def _is_miss(event: Event) -> bool | None:
    """None, unless the event decides an attack: as a roll, or as a ruleset's verdict on one."""
    if isinstance(event, did.Rolled):
        return not event.success if event.purpose == "attack" else None
    if type(event) in owners() and hasattr(event, "damage"):
        return not any(getattr(event, one, None) for one in _WORTH_TELLING)
    return None


def missed(misses: Iterable[Miss], name: Wording) -> str:
    """As in "Missed: Ayla (9) and Orc (4, 11).", with the total of each roll."""
    totals: dict[str, list[int | None]] = {}
    for who, total, _ in misses:
        totals.setdefault(who, []).append(total)

    def with_totals(who: str) -> str:
        known = [number(total) for total in totals[who] if total is not None]
        return name(who) + (f" ({', '.join(known)})" if known else "")

    more = [f"{len(totals) - MOST_LISTED:,} more"] if len(totals) > MOST_LISTED else []
    return f"Missed: {listed([*map(with_totals, [*totals][:MOST_LISTED]), *more])}."


def repeated(ids: Iterable[str], name: Wording) -> str:
    return f"As in the last round: {some([*ids], name, MOST_LISTED)}."
