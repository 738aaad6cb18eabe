"""Scenarios: an encounter, a transcript of a fight, or a regression test."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from affray.engine.bots import find_bot
from affray.engine.opening import muster
from affray.engine.ruleset import Ruleset
from affray.engine.rulesets import find_ruleset
from affray.events.commands import Act, Declaration, Deeds
from affray.events.documents import read_document
from affray.events.errors import BadInput, UnknownKey, located, quoted
from affray.events.files import StrPath
from affray.events.lenient import convert, keyed
from affray.events.limits import MAX_ROUNDS, Labels, Name, Stat, Text, Whole, Word
from affray.events.nesting import check_nesting
from affray.events.sheets import Sheet
from affray.scenarios.expectations import read_expect
from affray.scenarios.misplaced import home_of
from affray.scenarios.roster import RosterReader
from affray.scenarios.samples import find_scenario

_KEYS = (
    *("ruleset", "revision", "rules", "seed", "bot", "bestiary", "meta"),
    *("combatants", "rounds", "sealed", "expect"),
)


class Interruption(Struct, frozen=True):
    """A GM act within a round: `after` these have declared, or at its `pause`-th wait from then."""

    act: Act
    after: tuple[Name, ...] = ()
    pause: Whole | None = None


class ScriptedRound(Struct, frozen=True):
    """Ids are as the file spelt them, since a GM act may add the combatant that one refers to."""

    gm: tuple[Act, ...] = ()
    declare: dict[Name, Declaration] = {}
    dice: dict[Name, tuple[Stat, ...]] = {}
    choose: dict[Name, tuple[Name, ...]] = {}
    expect: dict[str, Any] = {}
    rule: dict[Name, Deeds] = {}
    interrupt: tuple[Interruption, ...] = ()
    stop: Whole | None = None


class Setup(NamedTuple):
    rules: Ruleset
    roster: tuple[Sheet, ...]


class Scenario(Struct, frozen=True, dict=True):
    """`bots` names the bots of single combatants. `file` is where it came from, for errors."""

    ruleset: str
    combatants: tuple[Sheet, ...]
    rules: dict[str, Any] = {}
    revision: int | None = None
    seed: str | int | None = None
    bot: str = ""
    bots: dict[str, str] = {}
    meta: dict[str, str] = {}
    rounds: tuple[ScriptedRound, ...] | None = None
    expect: dict[str, Any] = {}
    file: str = ""
    sealed: bool = False  # whether the script's declarations are sealed, and then opened

    @cached_property
    def setup(self) -> Setup:
        """Its options and roster, checked and with every default filled in."""
        with located(file=self.file):
            ruleset = find_ruleset(convert(self.ruleset, Name, "ruleset"), self.revision)
            with located("rules"):
                rules = ruleset.resolve(self.rules)
            sheets = convert(self.combatants, tuple[Sheet, ...], "combatants")
            for bot in sorted({self.bot, *self.bots.values()} - {""}):
                find_bot(bot)
            setup = Setup(rules, muster(rules, sheets))
            read_expect(self.expect, self.ids)
            for number, scripted in enumerate(self.rounds or (), 1):
                with located(f"rounds.{number}"):
                    read_expect(scripted.expect, self.ids, refusable=False)
            return setup

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(self.sides)

    @cached_property
    def sides(self) -> dict[str, str]:
        """The side of everyone in its roster, and of those whom its GM brings in."""
        acts = [act for scripted in self.rounds or () for act in scripted.gm]
        acts += [one.act for scripted in self.rounds or () for one in scripted.interrupt]
        joiners = [act.add for act in acts if act.add]
        return {sheet.id: sheet.side for sheet in (*self.combatants, *joiners)}

    def casting(self) -> dict[str, str]:
        """The bots that it names, by combatant or side."""
        sides = {sheet.side: self.bot for sheet in self.combatants if self.bot}
        return sides | self.bots


ScenarioSource = Scenario | Mapping[str, Any] | StrPath


def load_scenario(source: ScenarioSource) -> Scenario:
    """A scenario from a TOML, JSON or YAML file, a dict of the same shape, or a sample's name.

    A dict is untrusted: it cannot name a bestiary file.
    """
    try:
        if isinstance(source, Scenario):
            scenario = source if "setup" in vars(source) else _reread(source)
        elif isinstance(source, str | os.PathLike):
            path = find_scenario(source) if isinstance(source, str) else source
            with located(file=os.fspath(path)):
                scenario = _read(read_document(path), os.fspath(path))
        else:
            check_nesting(source)
            scenario = _read(source, "")
        scenario.setup  # noqa: B018  (an error belongs here, not where the fight starts)
    except UnknownKey as error:
        if home := home_of(error.key, error.place):
            error.problem += f"{'' if error.problem.endswith('?') else '.'} {home}"
        raise
    return scenario


def _reread(built: Scenario) -> Scenario:
    """Nothing checks a Struct as it is built, so it is read as a file would be."""
    fields = asdict(built)
    file = os.fspath(fields.pop("file"))
    with located(file=file):
        bots = convert(fields.pop("bots") or {}, dict[Name, Name], "bots")
        scenario = _read(fields, file)
    scenario = replace(scenario, bots=scenario.bots | bots)
    return built if scenario == built else scenario


def seed_text(seed: object) -> str:
    """A seed is kept as text, so 7 and "7" are the same."""
    if isinstance(seed, float) and seed.is_integer() and abs(seed) < 2**53:
        seed = int(seed)  # some JSON writers have no other kind of number
    return convert(seed, Text, "seed")


def _read(document: object, file: str) -> Scenario:
    given = {key: value for key, value in keyed(document, _KEYS).items() if value is not None}
    for key in ("ruleset", "combatants"):
        if key not in given:
            raise BadInput(f"{quoted(key)} is missing; add it")
    revision = convert(given["revision"], int, "revision") if "revision" in given else None
    ruleset = find_ruleset(convert(given["ruleset"], Name, "ruleset"), revision)
    reader = RosterReader(ruleset, file, convert(given.get("bestiary", ""), Text, "bestiary"))
    with located("combatants"):
        combatants = reader.read_all(given["combatants"])
    rounds = None
    if "rounds" in given:
        listed = convert(given["rounds"], _Rounds, "rounds")
        rounds = tuple(_round(entry, number, reader) for number, entry in enumerate(listed, 1))
    return Scenario(
        ruleset=ruleset.name,
        combatants=combatants,
        rules=convert(given.get("rules", {}), dict[str, Any], "rules"),
        revision=revision,
        seed=seed_text(given["seed"]) if "seed" in given else None,
        bot=convert(given.get("bot", ""), Word, "bot"),
        bots=reader.bots,
        meta=convert(given.get("meta", {}), Labels, "meta"),
        rounds=rounds,
        expect=convert(given.get("expect", {}), dict[str, Any], "expect"),
        file=file,
        sealed=convert(given.get("sealed", False), bool, "sealed"),
    )


_Rounds = Annotated[list[Any], Meta(max_length=MAX_ROUNDS)]
# The fields before `author` are a host's.
_ACT_KEYS = tuple(key for key in Act.__struct_fields__ if key not in ("by", "seat", "id", "time"))


def _round(entry: object, number: int, reader: RosterReader) -> ScriptedRound:
    with located(f"rounds.{number}"):
        if isinstance(entry, ScriptedRound):
            return entry
        given = keyed({} if entry is None else entry, ScriptedRound.__struct_fields__)
        given = {key: value for key, value in given.items() if value is not None}
        acts = []
        for index, act in enumerate(convert(given.pop("gm", []), list[Any], "gm"), 1):
            with located(f"gm.{index}"):
                acts += _acts(act, reader)
        interruptions = []
        listed = convert(given.pop("interrupt", []), list[Any], "interrupt")
        for index, act in enumerate(listed, 1):
            with located(f"interrupt.{index}"):
                interruptions += _interruptions(act, reader)
        return convert(given | {"gm": acts, "interrupt": interruptions}, ScriptedRound)


def _interruptions(entry: object, reader: RosterReader) -> list[dict[str, Any]]:
    fields = keyed(entry, (*_ACT_KEYS, "after", "pause"))
    when = {key: fields.pop(key) for key in ("after", "pause") if key in fields}
    if len(when) != 1:
        raise BadInput("say when the GM steps in, with one of `after` and `pause`")
    return [when | {"act": act} for act in _acts(fields, reader)]


def _acts(entry: object, reader: RosterReader) -> list[Act]:
    fields = {"by": "gm", "author": "GM"} | keyed(entry, _ACT_KEYS)
    if fields.get("add") is None:
        return [convert(fields, Act)]
    with located("add"):
        sheets = reader.read(fields["add"])
    return [convert(fields | {"add": sheet}, Act) for sheet in sheets]
