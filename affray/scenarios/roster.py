"""A scenario's combatants as people write them: flat, counted, or taken from a bestiary."""

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from affray.engine.bots import find_bot
from affray.engine.commands.groups import stem_of
from affray.engine.dice.notation import average, parse_dice
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.kit.oldschool import RATED_BY, OldSchool
from affray.engine.kit.registry import every_ruleset
from affray.engine.kit.ruleset import Ruleset, ruleset_of
from affray.engine.round.reserves import waiting
from affray.engine.state import State
from affray.events.codec import encode
from affray.events.errors import BadInput, Refused, UnknownKey, located
from affray.events.lenient import convert, keyed, loose, spelt
from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_LINE_BYTES,
    MAX_REACH,
    MAX_ROUNDS,
    Count,
    Name,
    Stat,
    Text,
)
from affray.events.sheets import Sheet, Weapon
from affray.scenarios.beside import beside
from affray.scenarios.orders import with_known_options
from affray.scenarios.spelling import Speller, items_from, referred

if TYPE_CHECKING:
    from affray.bestiary import Bestiary

SHEET_KEYS = tuple(key for key in Sheet.__struct_fields__ if key != "stats")
_ENTRY_KEYS = ("count", "bot", "from", "bestiary", "bestiary_style")
_FEW = 100  # beside a roster of up to this many, numbers that hide its size start at 101
Headcount = Annotated[int, Meta(ge=1, le=MAX_COMBATANTS)]
_Entries = Annotated[list[Any], Meta(max_length=MAX_COMBATANTS)]


class RosterReader:
    """`file` is the scenario's. With none, no other file is read either.

    With `whole`, a monster brings its morale, saves, routine and abilities from a bestiary, as far
    as those are among `abilities`. `notes` say what of each monster was left out or assumed.
    """

    def __init__(
        self,
        ruleset: type[Ruleset],
        file: str = "",
        defaults: Mapping[str, Any] | None = None,
        *,
        whole: bool = False,
        abilities: Collection[str] = (),
    ) -> None:
        self.joined: set[str] = set()  # the ids that a counted group is numbered on from
        self._first_number, self._named = 1, set[str]()
        self._whole, self._abilities = whole, abilities if whole else ()
        self.notes: list[str] = []
        self.bots: dict[str, str] = {}
        self._ruleset = ruleset
        self._file = file
        self._defaults = defaults or {}  # the scenario's own `bestiary` and `bestiary_style`
        self._bestiaries: dict[tuple[str, str | None], Bestiary] = {}
        self._sides: dict[str, str] = {}
        self._count = 0
        self._bytes = 0

    def number_past(self, roster: int, script: object = ()) -> None:
        """Number groups from beyond any roster of this size, so that no id counts its reserves.

        A group keeps its usual ids if the `script` names one of them, as those for 1.x do.
        """
        self._first_number = 1 + (_FEW if roster <= _FEW else MAX_COMBATANTS)
        self._named = set(re.split("['\"]", loose(repr(script))))

    def read_all(self, entries: object) -> tuple[Sheet, ...]:
        if _is_by_id(entries):
            raise BadInput(
                "this is a table by id; give a list, with an `id` in each entry (in TOML, each "
                "under [[combatants]])"
            )
        sheets = []
        for number, entry in enumerate(convert(entries, _Entries), 1):
            with located(_label(entry, number)):
                sheets += self.read(entry)
        return tuple(sheets)

    def read(self, entry: object) -> list[Sheet]:
        """The combatants that one entry stands for."""
        if isinstance(entry, Sheet):
            stats = entry.stats
            if isinstance(stats, Mapping):
                stats = {stat: _stat(value) for stat, value in stats.items()}
            return self._counted(
                self._with_side_respelt(convert(replace(entry, stats=stats), Sheet)), None
            )
        stat_keys = _stats_of(self._ruleset)
        try:
            given = keyed(entry, (*SHEET_KEYS, *stat_keys, *_ENTRY_KEYS))
        except UnknownKey:  # a roster may carry the stats of several rulesets
            stat_keys = (*stat_keys, *sorted(_every_stat() - {*stat_keys, *SHEET_KEYS}))
            given = keyed(entry, (*SHEET_KEYS, *stat_keys, *_ENTRY_KEYS))
        given = {key: value for key, value in given.items() if value is not None}
        if "from" in given:
            given = self._from_bestiary(given)
            stat_keys = (
                *stat_keys,
                *(key for key in given if key not in (*SHEET_KEYS, *_ENTRY_KEYS)),
            )
        stats = {key: _stat(given[key]) for key in stat_keys if key in given}
        for key, value in stats.items():
            convert(value, Stat | Name, key)  # type: ignore[arg-type]
        # A ruleset may have had a stat `morale` before a sheet did.
        given = {key: value for key, value in given.items() if key not in stats}
        given |= _shorthands(given)
        _check_lengths(given.get("weapons", ()))
        sheet = convert({key: given[key] for key in SHEET_KEYS if key in given}, Sheet)
        with located("orders"):
            sheet = replace(sheet, orders=sheet.orders and with_known_options(sheet.orders))
        sheets = self._counted(
            self._with_side_respelt(replace(sheet, stats=stats)), given.get("count")
        )
        if "bot" in given:
            find_bot(bot := convert(given["bot"], Name, "bot"))
            self.bots |= dict.fromkeys((one.id for one in sheets), bot)
        return sheets

    def _with_side_respelt(self, sheet: Sheet) -> Sheet:
        # "Party" and "party " are one side, spelt as it first was.
        return replace(sheet, side=self._sides.setdefault(loose(sheet.side), sheet.side))

    def _counted(self, sheet: Sheet, count: object) -> list[Sheet]:
        number = 1 if count is None else convert(count, Headcount, "count")
        self._count += number
        if self._count > MAX_COMBATANTS:
            raise BadInput(f"the limit is {MAX_COMBATANTS:,} combatants")
        self._bytes += number * len(encode(sheet))  # checked before any copy is made
        if self._bytes > MAX_LINE_BYTES:
            raise BadInput(
                f"the roster is beyond the limit of {MAX_LINE_BYTES >> 20} MiB for a line of the "
                "log; shorten its `meta`, `weapons` or `items`"
            )
        if count is None:
            return [sheet]
        usual = numbered(sheet, number, self.joined)
        if self._first_number == 1 or any(loose(one.id) in self._named for one in usual):
            return usual
        return numbered(sheet, number, self.joined, self._first_number)

    def _from_bestiary(self, given: dict[str, Any]) -> dict[str, Any]:
        from affray.bestiary import OVERRIDABLE, read_bestiary  # few scenarios need it
        from affray.bestiary.style import checked

        chosen = {**self._defaults, **given}
        path = convert(chosen.get("bestiary", ""), Text, "bestiary")
        style = convert(chosen.get("bestiary_style", ""), Text, "bestiary_style") or None
        if not self._file:
            raise BadInput(
                "only a scenario in a file may read a bestiary; in a dict, give the fields that "
                "`read_bestiary(path).fields(name)` returns",
                "from",
            )
        if not path:
            raise BadInput('name the table to look in, as in bestiary = "monsters.csv"', "from")
        if (path, style) not in self._bestiaries:
            found = read_bestiary(beside(self._file, path), style=checked(style))
            self._bestiaries[path, style] = found
        overrides = {key: given[key] for key in given.keys() & OVERRIDABLE}
        name, bestiary = convert(given["from"], Name, "from"), self._bestiaries[path, style]
        with located("from"):
            monster = bestiary.monster(name, overrides, full=self._whole)
            monster = monster.with_only(self._abilities, is_armed="weapons" in overrides)
            fields = monster.fields(full=self._whole)
            if not (self._whole or issubclass(self._ruleset, OldSchool)):
                # Only these take the sum of a routine for its damage.
                fields["weapons"] = monster.fields(full=True)["weapons"]
        if given.keys() & {"cr", *RATED_BY}:  # the block's figures would win over these
            fields.pop("attack_bonus", None)
        if given.keys() & set(RATED_BY):
            fields = {key: value for key, value in fields.items() if key not in ("cr", "hit_dice")}
        self.notes += (note for note in monster.caveats() if note not in self.notes)
        slug = "-".join(re.findall(r"\w+", fields["name"].casefold())) or fields["name"]
        return {"id": slug} | fields | given


def _stats_of(ruleset: type[Ruleset]) -> tuple[str, ...]:
    return (*ruleset.stats, *ruleset.sheet_only)


def _every_stat() -> set[str]:
    return {stat for ruleset in every_ruleset() for stat in _stats_of(ruleset)}


def for_ruleset(ruleset: type[Ruleset], sheet: Sheet) -> Sheet:
    """Without the stats that it carries for other rulesets."""
    own = _stats_of(ruleset)
    if not (others := {stat for stat in sheet.stats if spelt(stat, own) not in own}):
        return sheet
    others &= _every_stat() | {*OldSchool.stats}
    return replace(sheet, stats={k: value for k, value in sheet.stats.items() if k not in others})


def _shorthands(given: Mapping[str, Any]) -> dict[str, Any]:
    """What a sheet has in two fields, or at length, and people write more briefly."""
    fields: dict[str, Any] = {}
    if isinstance(hp := given.get("hp"), str) and re.search(r"\d\s*-|[dD]\s*\d", hp):
        with located("hp"):
            dice = parse_dice(hp)
        fields |= {"hp": max(int(average(dice)), 1), "hp_dice": str(dice)}
    if isinstance(given.get("abilities"), Mapping):
        written = convert(given["abilities"], dict[Name, Count | bool], "abilities")
        fields["abilities"] = [name for name, uses in written.items() if uses is not False]
        counted = {name: uses for name, uses in written.items() if not isinstance(uses, bool)}
        fields["uses"] = counted | convert(given.get("uses", {}), dict[Name, Count], "uses")
    if isinstance(given.get("items"), Mapping):
        counts = convert(given["items"], dict[Name, Count], "items")
        with located("items"):
            fields["items"] = items_from(counts.items())
    if "conditions" in given and not isinstance(given["conditions"], Mapping):
        lasting = convert(given["conditions"], tuple[Name, ...], "conditions")
        fields["conditions"] = dict.fromkeys(lasting, MAX_ROUNDS)
    if "saves" in given and not isinstance(given["saves"], Mapping):
        fields["saves"] = {"any": convert(given["saves"], Stat, "saves")}
    return fields


def numbered(sheet: Sheet, count: int, taken: Collection[str] = (), first: int = 1) -> list[Sheet]:
    """So many alike, each with a number after its id and name: from `first`, or on from `taken`."""
    if taken and any(f"{sheet.id}-{each}" in taken for each in range(first, first + count)):
        first = 1 + max(int(who.rpartition("-")[2]) for who in taken if stem_of(who) == sheet.id)
    return [
        replace(sheet, id=f"{sheet.id}-{each}", name=sheet.name and f"{sheet.name} {each}")
        for each in range(first, first + count)
    ]


def newcomers(state: State, entry: object) -> list[Sheet]:
    """Those whom a GM act adds to a fight in play, numbered on and with its spelling of the side.

    Both are settled before the act is logged, so that an audit never depends on them.
    """
    ruleset = type(ruleset_of(state))
    reader = RosterReader(ruleset)
    reader.joined = {*state.combatants, *(sheet.id for sheet in waiting(state))}
    if starts_with_secrets(state.start):
        reader.number_past(len(state.start.roster))
    try:
        with located("add"):
            is_sheet = isinstance(entry, Mapping) and "stats" in entry
            sheets = reader.read(convert(entry, Sheet) if is_sheet else entry)
            speller = Speller(state.rules)
            sheets = [speller.sheet(for_ruleset(ruleset, sheet)) for sheet in sheets]
    except BadInput as error:
        raise Refused("bad_act", str(error)) from None
    side = referred(sheets[0].side, {who.side for who in state.combatants.values()})
    return [replace(sheet, side=side) for sheet in sheets]


def _check_lengths(weapons: object) -> None:
    """In a Weapon, 0 stands for "not given", so one that was written would pass for 5 ft."""
    for number, weapon in enumerate(convert(weapons, list[Any]), 1):
        if isinstance(weapon, Mapping):
            with located(f"weapons.{number}"):
                given = keyed(weapon, Weapon.__struct_fields__)
                keys = [key for key in ("reach", "range") if given.get(key) is not None]
                feet = {key: convert(given[key], int, key) for key in keys}
                if feet and (not any(feet.values()) or min(feet.values()) < 0):
                    problem = "this is in feet, and the next square is 5 ft away; give 5 or more"
                    raise BadInput(problem, min(feet, key=feet.__getitem__))
                if feet.get("reach", 0) > MAX_REACH:
                    problem = f"the limit is {MAX_REACH} ft; give a missile weapon a `range`"
                    raise BadInput(problem, "reach")


def _is_by_id(entries: object) -> bool:
    """As TOML's [combatants.ayla] makes it. A lone combatant has plain values too."""
    values = list(entries.values()) if isinstance(entries, Mapping) else []
    return bool(values) and all(isinstance(value, Mapping) for value in values)


def _stat(value: Any) -> Any:
    """Hit Dice may be a fraction, which a sheet holds as text."""
    return str(value) if isinstance(value, float) and not value.is_integer() else value


def _label(entry: object, number: int) -> str:
    """What to call an entry in an error: its id, if it has a usable one."""
    name = entry.get("id") if isinstance(entry, Mapping) else getattr(entry, "id", None)
    return name if isinstance(name, str) and 0 < len(name.strip()) <= 60 else str(number)
