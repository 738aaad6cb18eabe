"""A draft tried out for the builder: the figures that it would play with, and its faults."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.commands.opening import options_of
from affray.engine.commands.roster import enlist
from affray.engine.kit.ruleset import Ruleset
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert
from affray.events.sheets import Sheet
from affray.scenarios import Scenario, load_scenario
from affray.scenarios.packs import TABLES
from affray.scenarios.roster import RosterReader, for_ruleset
from affray.scenarios.spelling import Speller

Table = dict[str, Any]

_OF_THE_ROSTER = ("ground", "seats", "hidden", "orders", "rounds", "expect")
_MISSING = re.compile(r"'(\w+)' is missing; add it")
_IN_PLAYERS_WORDS = {
    "has no `at`": "has no square",
    "give it for all or for none": "give one to all or to none",
    "give it for everyone": "everyone needs one",
    "is given twice; rename one": "is taken; change one's name or id",
    'write it, or name its pack: packs = ["basic"]': "tick the pack that has it",
    ', as from packs = ["basic"]': "; tick the pack that has it",
    "its hp of": "its hit points of",
}


class Fault(Struct, frozen=True):
    """`path` leads to a field of the scenario, or of the combatant `who`: an id or a place."""

    message: str
    path: list[str]
    who: str | int | None = None


class Trial(Struct, frozen=True):
    """`combatants` has the first sheet of each entry that is sound, as the rules complete it.

    `conditions` has a line on each that the rules know.
    `squares` and `hidden` are known only if there are no `faults`.
    """

    faults: list[Fault]
    rules: Table = {}
    conditions: dict[str, str] = {}
    combatants: list[Sheet | None] = []
    carried: list[Sheet] = []
    squares: dict[str, tuple[int, int] | None] = {}
    hidden: tuple[str, ...] = ()


def trial_of(scenario: Table, earlier: Sequence[bytes] | None) -> Trial:
    entries = convert(scenario.get("combatants", []), list[Table], "combatants")
    try:
        whole = load_scenario(scenario, carry_over=earlier)
    except BadInput as error:
        try:
            trial = _figures(load_scenario(_bare(scenario, entries), carry_over=earlier), entries)
        except BadInput:
            trial = Trial([])
        sheets = [*trial.carried, *filter(None, trial.combatants)]
        return replace(trial, faults=trial.faults or [_fault_among(sheets, error)])
    squares = {sheet.id: sheet.at for sheet in whole.setup.roster}
    return replace(_figures(whole, entries), faults=[], squares=squares, hidden=whole.hidden)


def _bare(scenario: Table, entries: list[Table]) -> Table:
    """With stand-ins for its roster, so that its rules and those carried over can be read."""
    bare = {key: value for key, value in scenario.items() if key not in _OF_THE_ROSTER}
    if isinstance(wish := bare.get("carry_over"), dict):
        bare["carry_over"] = wish | {"at": None}
    # A roster with abilities or morale takes in the pack `basic` by itself.
    morale = 12 if any(one.get("abilities") or one.get("morale") for one in entries) else None
    stand_ins = [{"id": f"stand-in {n}", "side": n, "hp": 1, "morale": morale} for n in "ab"]
    return bare | {"combatants": stand_ins}


def _figures(loaded: Scenario, entries: list[Table]) -> Trial:
    rules, roster = loaded.setup
    sheets, faults = _each_alone(rules, entries)
    return Trial(
        faults,
        rules={name: value for name, value in options_of(rules).items() if name not in TABLES},
        conditions={name: rules.help_for("effect", name) for name in rules.effects},
        combatants=sheets,
        carried=list(roster[: len(loaded.follows.carried)]) if loaded.follows else [],
    )


def _each_alone(rules: Ruleset, entries: list[Table]) -> tuple[list[Sheet | None], list[Fault]]:
    reader, speller = RosterReader(type(rules)), Speller(rules)
    sheets: list[Sheet | None] = []
    faults = []
    for place, entry in enumerate(entries):
        try:
            first = for_ruleset(type(rules), reader.read(entry)[0])
            sheets.append(enlist(rules, speller.sheet(first)))
        except BadInput as error:
            sheets.append(None)
            faults.append(_fault(error.problem, error.place, place))
    return sheets, faults


def _fault_among(sheets: Sequence[Sheet], error: BadInput) -> Fault:
    """An error of the whole roster, as a fault of the last combatant that it names, if any."""
    problem, place, who = error.problem, error.place, None
    for sheet in sheets:
        if error.place.startswith(own := f"combatants.{sheet.id}."):
            who, place = sheet.id, error.place.removeprefix(own)
        elif error.place == "combatants" and quoted(sheet.id) in error.problem:
            who, place = sheet.id, "id" if "twice" in problem else "at"
        if "twice" not in problem:
            problem = problem.replace(quoted(sheet.id), sheet.name or sheet.id)
    return _fault(problem, place, who)


def _fault(problem: str, place: str, who: str | int | None = None) -> Fault:
    path = place.split(".") if place else []
    if missing := _MISSING.fullmatch(problem):
        return Fault("this must be filled in", [*path, missing[1]], who)
    for written, plain in _IN_PLAYERS_WORDS.items():
        problem = problem.replace(written, plain)
    return Fault(problem.replace("`", ""), path, who)
