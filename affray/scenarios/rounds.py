"""A scenario's script, as people write it: each round's acts, declarations, dice and choices."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.commands.declarations import COMMON
from affray.engine.kit.ruleset import Ruleset
from affray.events.commands import Act, Command, Concede, Declaration, Deeds
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert, keyed
from affray.events.limits import Name, Stat, Whole
from affray.scenarios.roster import RosterReader, for_ruleset

# The fields before `author` are a host's.
ACT_KEYS = (
    *(key for key in Act.__struct_fields__ if key not in Command.__struct_fields__),
    "concede",
)


class Interruption(Struct, frozen=True):
    """A GM act within a round: `after` these have declared, or at its `pause`-th wait from then."""

    act: Act | Concede
    after: tuple[Name, ...] = ()
    pause: Whole | None = None


class ScriptedRound(Struct, frozen=True):
    """Ids are as the file spelt them, since a GM act may add the combatant that one refers to."""

    gm: tuple[Act | Concede, ...] = ()
    declare: dict[Name, tuple[Declaration, ...]] = {}  # in the order in which it is asked
    dice: dict[Name, tuple[Stat, ...]] = {}
    choose: dict[Name, tuple[Name, ...]] = {}
    expect: dict[str, Any] = {}
    rule: dict[Name, tuple[Deeds, ...]] = {}
    interrupt: tuple[Interruption, ...] = ()
    stop: Whole | None = None


def one_or_more(given: object) -> tuple[Declaration, ...]:
    """A combatant's declaration for a round, or a list if it is asked for several."""
    if isinstance(given, list | tuple):
        return convert(given, tuple[Declaration, ...])
    return (convert(given, Declaration),)


def _rulings(who: str, given: object) -> tuple[Deeds, ...]:
    """A list of deeds, or a list of such lists for one who takes several `other` actions."""
    with located(f"rule.{who}"):
        if isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple):
            return convert(given, tuple[Deeds, ...])
        return (convert(given, Deeds),)


class ScriptReader:
    def __init__(self, ruleset: type[Ruleset], roster: RosterReader, ids: set[str]) -> None:
        self._ruleset, self._roster, self._ids = ruleset, roster, ids
        roster.joined = set(ids)

    def round(self, entry: object, number: int) -> ScriptedRound:
        with located(f"rounds.{number}"):
            if isinstance(entry, ScriptedRound):
                return entry
            given = keyed({} if entry is None else entry, ScriptedRound.__struct_fields__)
            given = {key: value for key, value in given.items() if value is not None}
            acts, interruptions = [], []
            for index, act in enumerate(convert(given.pop("gm", []), list[Any], "gm"), 1):
                with located(f"gm.{index}"):
                    acts += self._acts(act)
            listed = convert(given.pop("interrupt", []), list[Any], "interrupt")
            for index, act in enumerate(listed, 1):
                with located(f"interrupt.{index}"):
                    interruptions += self._interruptions(act)
            declared = convert(given.pop("declare", {}), dict[Name, Any], "declare")
            ruled = convert(given.pop("rule", {}), dict[Name, Any], "rule")
            return replace(
                convert(given, ScriptedRound),
                gm=tuple(acts),
                interrupt=tuple(interruptions),
                declare={who: self._declarations(who, one) for who, one in declared.items()},
                rule={who: _rulings(who, one) for who, one in ruled.items()},
            )

    def _declarations(self, who: str, given: object) -> tuple[Declaration, ...]:
        """A key that is no option is a fault of the file's, and not a refusal."""
        known = (*COMMON, *self._ruleset.declares)
        with located(f"declare.{who}"):
            listed = one_or_more(given)
            return tuple(replace(one, options=keyed(one.options, known)) for one in listed)

    def _interruptions(self, entry: object) -> list[Interruption]:
        fields = keyed(entry, (*ACT_KEYS, "after", "pause"))
        when = {key: fields.pop(key) for key in ("after", "pause") if key in fields}
        if len(when) != 1:
            raise BadInput("say when the GM steps in, with one of `after` and `pause`")
        after = convert(when.get("after") or (), tuple[Name, ...], "after")
        pause = None if when.get("pause") is None else convert(when["pause"], Whole, "pause")
        return [Interruption(act, after, pause) for act in self._acts(fields)]

    def _acts(self, entry: object) -> list[Act | Concede]:
        fields = keyed(entry, ACT_KEYS)
        if (side := fields.pop("concede", None)) is not None:
            if fields:
                raise BadInput(f"{quoted(min(fields))} does not go with `concede`; drop it")
            return [Concede(convert(side, Name, "concede"), by="gm")]
        fields = {"by": "gm", "author": "GM"} | fields
        if fields.get("rewind"):  # those who joined may be gone again
            self._roster.joined = set(self._ids)
        if fields.get("add") is None:
            return [convert(fields, Act)]
        with located("add"):
            sheets = self._roster.read(fields["add"])
        self._roster.joined |= {sheet.id for sheet in sheets}
        return [convert(fields | {"add": for_ruleset(self._ruleset, one)}, Act) for one in sheets]
