"""What a what-if changes, checked and put into the fight's own spelling."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from affray.engine.ruleset import Ruleset
from affray.events.commands import Act, Declaration
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, keyed
from affray.events.limits import MAX_TEXT, Name, RoundNumber
from affray.events.nesting import check_nesting
from affray.events.sheets import Sheet, Weapon
from affray.replays.spelling import referred
from affray.replays.story.orders import intent
from affray.replays.whatif.timeline import Timeline

T = TypeVar("T")

_OF_THE_SHEET = ("hp", "max_hp", "speed", "at")
_OF_THE_WEAPON = ("damage", "bonus", "reach", "range")


class Changes:
    """`declare` and `choose` are by round, and then by combatant."""

    def __init__(
        self, timeline: Timeline, rules: object, stats: object, declare: object, choose: object
    ) -> None:
        check_nesting([rules, stats, declare, choose])
        start = timeline.state.start
        self._ruleset: Ruleset = timeline.state.rules
        joined = [e.add for _, _, e in timeline.events() if isinstance(e, Act) and e.add]
        sheets = {sheet.id: sheet for sheet in (*start.roster, *joined)}
        self.rules = convert(rules, dict[str, Any], "rules")
        with located("stats"):
            self._stats = _by_id(convert(stats, dict[Name, dict[str, Any]]), sheets)
        for sheet in joined:
            self.sheet(sheet)  # or a mistake would show only if the fight got so far
        with located("declare"):
            declared = convert(declare, dict[RoundNumber, dict[Name, Declaration]])
            self.declare = {number: _by_id(given, sheets) for number, given in declared.items()}
        with located("choose"):
            chosen = convert(choose, dict[RoundNumber, dict[Name, tuple[Name, ...]]])
            self.choose = {number: _by_id(given, sheets) for number, given in chosen.items()}

    def sheet(self, sheet: Sheet) -> Sheet:
        """A combatant as it enters the changed fight. A weapon's stats are its first weapon's."""
        if sheet.id not in self._stats:
            return sheet
        with located(f"stats.{sheet.id}"):
            known = (*_OF_THE_SHEET, *self._ruleset.stats, *_OF_THE_WEAPON)
            given = keyed(self._stats[sheet.id], known)
            fields = asdict(sheet) | _only(given, _OF_THE_SHEET)
            fields["stats"] = sheet.stats | _only(given, self._ruleset.stats)
            if arms := _only(given, _OF_THE_WEAPON):
                if not sheet.weapons:
                    raise BadInput("it has no weapon to change")
                span = {"reach": 0, "range": 0} if arms.keys() & {"reach", "range"} else {}
                first = convert(asdict(sheet.weapons[0]) | span | arms, Weapon)
                fields["weapons"] = (first, *sheet.weapons[1:])
            changed = convert(fields, Sheet)
        if "max_hp" in given and "hp" not in given:
            return replace(changed, hp=min(changed.hp, changed.max_hp or changed.hp))
        if "max_hp" not in given and sheet.max_hp:  # one that began unhurt still does
            unhurt = sheet.hp == sheet.max_hp
            return replace(changed, max_hp=changed.hp if unhurt else max(changed.hp, sheet.max_hp))
        return changed

    def __str__(self) -> str:
        text = "; ".join(self._told()) or "nothing"
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"

    def _told(self) -> Iterator[str]:
        if self.rules:
            yield f"the rules have {_settings(self.rules)}"
        for who, stats in self._stats.items():
            yield f"{who} has {_settings(stats)}"
        for number, declarations in self.declare.items():
            for who, declaration in declarations.items():
                yield f"in round {number}, {who} {intent(declaration, str)}"
        for number, choices in self.choose.items():
            for who, answers in choices.items():
                yield f"in round {number}, {who} chooses {' and then '.join(answers)}"


def _settings(given: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {_written(value)}" for key, value in given.items())


def _written(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {_settings(value)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _only(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key in keys}


def _by_id(given: Mapping[str, T], ids: Collection[str]) -> dict[str, T]:
    table = {}
    for reference, value in given.items():
        if (who := referred(reference, ids)) not in ids:
            raise BadInput(f"there is no combatant {quoted(who)}{suggest(who, ids)}")
        if who in table:
            raise BadInput(f"{quoted(who)} is given twice; keep one")
        table[who] = value
    return table
