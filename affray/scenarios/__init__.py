"""Scenarios: an encounter, a transcript of a fight, or a regression test."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.ground_deeds import id_stem
from affray.engine.bots import find_bot
from affray.engine.commands.roster import muster
from affray.engine.kit.options import Rules
from affray.engine.kit.registry import find_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.engine.round.hit_dice import with_hit_dice
from affray.events.commands import Act, Earlier
from affray.events.documents import read_document
from affray.events.errors import BadInput, UnknownKey, located, quoted
from affray.events.files import StrPath
from affray.events.lenient import convert, keyed
from affray.events.limits import MAX_ROUNDS, Labels, Name, Names, Text, Word
from affray.events.log import LogSource
from affray.events.nesting import check_nesting
from affray.events.sheets import Sheet
from affray.scenarios.carry_over import carried_over
from affray.scenarios.expectations import read_expect
from affray.scenarios.misplaced import home_of
from affray.scenarios.orders import check_orders, under_orders
from affray.scenarios.packs import Library, shipped_pack
from affray.scenarios.roster import RosterReader, for_ruleset
from affray.scenarios.rounds import Interruption as Interruption
from affray.scenarios.rounds import ScriptedRound as ScriptedRound
from affray.scenarios.rounds import ScriptReader
from affray.scenarios.samples import find_scenario
from affray.scenarios.seats import Seat, read_seats
from affray.scenarios.spelling import Speller, known_name, referred

SCENARIO_KEYS = (
    *("ruleset", "revision", "rules", "seed", "bot", "bestiary", "bestiary_style", "meta"),
    *("combatants", "rounds", "sealed", "expect", "packs", "abilities", "effects", "ground"),
    *("everyone", "zones", "orders", "carry_over", "hidden", "seats"),
)

_Rounds = Annotated[list[Any], Meta(max_length=MAX_ROUNDS)]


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
    follows: Earlier | None = None
    hidden: tuple[str, ...] = ()  # the sides whose figures only they and the GM may know
    seats: dict[str, Seat] = {}  # of the players, if it is hosted
    notes: tuple[str, ...] = ()  # what of its bestiary's monsters was left out or assumed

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
            speller, own = Speller(rules), []
            for sheet in sheets:
                with located(f"combatants.{sheet.id}"):
                    own.append(speller.sheet(for_ruleset(ruleset, with_hit_dice(rules, sheet))))
            speller.check_saves(own)
            setup = Setup(rules, muster(rules, own))
            check_orders(rules, setup.roster, self.sides)
            ids = self._ids_under(rules)
            read_expect(self.expect, ids)
            for number, scripted in enumerate(self.rounds or (), 1):
                with located(f"rounds.{number}"):
                    read_expect(scripted.expect, ids, refusable=False)
            return setup

    @cached_property
    def ids(self) -> frozenset[str]:
        """Those that `expect` may name: everyone, and 20 of each kind that can be summoned."""
        return self._ids_under(self.setup.rules)

    def _ids_under(self, rules: Rules) -> frozenset[str]:
        deeds = (deed for one in rules.abilities.values() for deed in one.does)
        stems = {id_stem(deed.summon) for deed in deeds if deed.summon}
        return frozenset([*self.sides, *(f"{stem}-{n}" for stem in stems for n in range(1, 21))])

    @cached_property
    def sides(self) -> dict[str, str]:
        """The side of everyone in its roster, and of those whom its GM brings in."""
        return _sides(self.combatants, self.rounds or ())

    def casting(self) -> dict[str, str]:
        """The bots that it names, by combatant or side."""
        sides = {sheet.side: self.bot for sheet in self.combatants if self.bot}
        return sides | self.bots


ScenarioSource = Scenario | Mapping[str, Any] | StrPath


def load_scenario(
    source: ScenarioSource, *, ruleset: str | None = None, carry_over: LogSource | None = None
) -> Scenario:
    """A scenario from a TOML, JSON or YAML file, a dict of the same shape, or a sample's name.

    A dict is untrusted: it cannot name a file. Under another `ruleset` than its own, it keeps the
    options that the two share. `carry_over` is a log to take the place of the one that it names.
    """
    try:
        if isinstance(source, Scenario):
            is_read = "setup" in vars(source) and not ruleset and carry_over is None
            scenario = source if is_read else _reread(source, ruleset, carry_over)
        elif isinstance(source, str | os.PathLike):
            path = find_scenario(source) if isinstance(source, str) else source
            with located(file=os.fspath(path)):
                scenario = _read(read_document(path), os.fspath(path), ruleset, carry_over)
        else:
            check_nesting(source)
            scenario = _read(source, "", ruleset, carry_over)
        scenario.setup  # noqa: B018  (an error belongs here, not where the fight starts)
    except UnknownKey as error:
        if home := home_of(error.key, error.place):
            error.problem += f"{'' if error.problem.endswith('?') else '.'} {home}"
        raise
    return scenario


def _reread(built: Scenario, ruleset: str | None, earlier: LogSource | None) -> Scenario:
    """Nothing checks a Struct as it is built, so it is read as a file would be."""
    fields = asdict(built)
    file, notes = os.fspath(fields.pop("file")), fields.pop("notes")
    with located(file=file):
        bots = convert(fields.pop("bots") or {}, dict[Name, Name], "bots")
        follows = convert(fields.pop("follows"), Earlier | None, "follows")  # type: ignore[arg-type]
        fields["hidden"] = fields["hidden"] or None  # so that an earlier fight's is carried over
        scenario = _read(fields, file, ruleset, earlier)
    follows = scenario.follows or follows
    scenario = replace(scenario, bots=scenario.bots | bots, follows=follows, notes=notes)
    return built if scenario == built else scenario


def seed_text(seed: object) -> str:
    """A seed is kept as text, so 7 and "7" are the same."""
    if isinstance(seed, float) and seed.is_integer() and abs(seed) < 2**53:
        seed = int(seed)  # some JSON writers have no other kind of number
    return convert(seed, Text, "seed")


def _read(document: object, file: str, instead: str | None, earlier: LogSource | None) -> Scenario:
    given = {
        key: value for key, value in keyed(document, SCENARIO_KEYS).items() if value is not None
    }
    for key in ("ruleset", "combatants"):
        if key not in given:
            raise BadInput(f"{quoted(key)} is missing; add it")
    revision = convert(given["revision"], int, "revision") if "revision" in given else None
    ruleset = find_ruleset(convert(given["ruleset"], Name, "ruleset"), revision)
    is_pinned = revision is not None
    if instead and (other := find_ruleset(convert(instead, Name, "ruleset"))).name != ruleset.name:
        with located("rules"):
            own = keyed(
                given.get("rules", {}), {*ruleset.__struct_fields__, *other.__struct_fields__}
            )
        given["rules"] = {key: own[key] for key in own if key in other.__struct_fields__}
        ruleset, revision = other, None
    library = Library(ruleset, file)
    library.add_scenario(given, is_pinned=is_pinned)
    basic = shipped_pack("basic", unrevised=library.is_unrevised())
    # Under the first common rules, a bestiary gave a monster's powers only on request.
    whole = bool(given.get("packs")) or ruleset.takes_whole_monsters or not library.is_unrevised()
    bestiary = {key: convert(given[key], Text, key) for key in given if key.startswith("bestiary")}
    reader = RosterReader(ruleset, file, bestiary, whole=whole, abilities=basic["abilities"])
    with located("combatants"):
        combatants = reader.read_all(given["combatants"])
    follows = None
    hidden_before: Sequence[str] = ()
    if "carry_over" in given or earlier is not None:
        carried = carried_over(given.get("carry_over", {}), file, earlier)
        sheets, follows, hidden_before = carried.sheets, carried.earlier, carried.start.hidden
        sides = {sheet.side for sheet in sheets}
        combatants = (
            *sheets,
            *(replace(one, side=referred(one.side, sides)) for one in combatants),
        )
        library.fill_in(carried.start.rules)
        library.options = carried.options_for(ruleset) | library.options
    with located("orders"):
        combatants = under_orders(combatants, given.get("orders", {}))
    rounds = None
    if "rounds" in given:
        listed = convert(given["rounds"], _Rounds, "rounds")
        has_secrets = given.get("hidden", hidden_before) or any(one.reserve for one in combatants)
        if has_secrets and not library.is_unrevised():
            reader.number_past(len(combatants), [listed, given.get("expect"), given.get("orders")])
        script = ScriptReader(ruleset, reader, {sheet.id for sheet in combatants})
        rounds = tuple(script.round(entry, number) for number, entry in enumerate(listed, 1))
    if whole and _abilities_in(combatants) - library.options.get("abilities", {}).keys():
        library.fill_in(basic)  # whose abilities a bestiary's monsters have
    library.check()
    sides = set(_sides(combatants, rounds or ()).values())
    return Scenario(
        ruleset=ruleset.name,
        combatants=combatants,
        rules=library.options,
        revision=revision,
        seed=seed_text(given["seed"]) if "seed" in given else None,
        bot=convert(given.get("bot", ""), Word, "bot"),
        bots=reader.bots,
        meta=convert(given.get("meta", {}), Labels, "meta"),
        rounds=rounds,
        expect=convert(given.get("expect", {}), dict[str, Any], "expect"),
        follows=follows,
        hidden=_hidden(given.get("hidden"), hidden_before, sides),
        seats=read_seats(given.get("seats", {}), combatants),
        file=file,
        notes=tuple(reader.notes),
        sealed=convert(given.get("sealed", False), bool, "sealed"),
    )


def _sides(roster: Sequence[Sheet], rounds: Sequence[ScriptedRound]) -> dict[str, str]:
    acts = [act for scripted in rounds for act in scripted.gm]
    acts += [one.act for scripted in rounds for one in scripted.interrupt]
    joiners = [act.add for act in acts if isinstance(act, Act) and act.add]
    return {sheet.id: sheet.side for sheet in (*roster, *joiners)}


def _hidden(written: object, before: Sequence[str], sides: set[str]) -> tuple[str, ...]:
    """As written, or else as in the fight `before`. A misspelt side would be left in plain view."""
    if written is None:
        return tuple(sorted({referred(word, sides) for word in before} & sides))
    with located("hidden"):
        return tuple(sorted({known_name(word, sides, "side") for word in convert(written, Names)}))


def _abilities_in(sheets: Sequence[Sheet]) -> set[str]:
    own = {name for sheet in sheets for name in sheet.abilities}
    weapons = [weapon for sheet in sheets for weapon in sheet.weapons]
    own |= {name for weapon in weapons for name in (*weapon.abilities, *weapon.blows)}
    return own | {MORALE for sheet in sheets if sheet.morale}
