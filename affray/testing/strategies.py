"""Hypothesis strategies for scenarios and whole legal fights, from a ruleset's description."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any

import msgspec.inspect as types
from hypothesis import note
from hypothesis import strategies as st

from affray.engine.kit.options import COMMON_REVISION
from affray.engine.kit.registry import find_ruleset, register
from affray.engine.kit.ruleset import Ruleset
from affray.events.errors import BadInput
from affray.events.lenient import convert
from affray.replays.fight import DiceMode, Fight
from affray.scenarios import ScenarioSource, load_scenario
from affray.testing.plans import (
    ACTIONS,
    ACTS,
    SQUARES,
    WIDTH,
    Move,
    Plan,
    PlannedAct,
    Player,
    RoundPlan,
    square,
)
from affray.testing.printing import Printout

Document = dict[str, Any]
RulesetSource = str | type[Ruleset]
Scenarios = st.SearchStrategy[ScenarioSource]

_IDS = "abcdefghijklmnopqrstuvwxyz"
_SIDES = ("red", "blue", "green")
_MARKS = "###++/~=>"
_DAMAGE = ("1d4", "1d8", 6, "2d4", "1d6+1", "1d12", ["1d3", "1d3", "1d6"], "1d4+1d6")
_SHAPES: Sequence[Document] = ({}, {}, {"reach": 10}, {"range": 30}, {"natural": True})
_DICE: Sequence[DiceMode] = ("entered", "entered", "seed", "committed")
_numbers = st.sampled_from(range(SQUARES))
# From 100 up, Hypothesis mixes in numbers from the source of whatever has been imported.
_seeds = st.integers(0, 99)


def ruleset_from(source: RulesetSource) -> type[Ruleset]:
    return find_ruleset(source) if isinstance(source, str) else register(source)


def scenarios(
    ruleset: RulesetSource,
    *,
    max_combatants: int = 4,
    rules: Mapping[str, Any] | None = None,
    packs: Sequence[str | Mapping[str, Any]] = (),
    maps: bool = False,
    secrets: bool = False,
) -> st.SearchStrategy[Document]:
    """Scenarios with no script, as dicts. A ruleset that is given as a class is registered.

    Stats, and options that `rules` does not fix, vary around their defaults. Combatants carry the
    abilities of `packs`. With `maps`, each has a small one. With `secrets`, a side is hidden, and
    there are reserves and standing orders.
    """
    kind = ruleset_from(ruleset)
    if not 2 <= max_combatants <= len(_IDS):
        raise BadInput(f"give a number from 2 to {len(_IDS)}", "max_combatants")
    fixed = {"common_revision": COMMON_REVISION, **(rules or {})}
    base: Document = {"ruleset": kind.name, "revision": kind.revision, "rules": fixed}
    base |= {"packs": list(packs)} if packs else {}
    resolved = load_scenario(_duel(base, {})).setup.rules

    @st.composite
    def documents(draw: st.DrawFn) -> Document:
        entries = draw(combatants)
        placed = maps or draw(st.sampled_from((False, True, True)))
        roster = []
        sides: dict[int, str] = {}
        for index, (side, place, fields) in enumerate(entries):
            side = _SIDES[index] if index < 2 else side
            while sides.setdefault(place, side) != side:  # enemies never share a square (C3)
                place = (place + 1) % SQUARES
            at = {"at": list(square(place))} if placed else {}
            roster.append({"id": _IDS[index], "side": side, **fields, **at})
        ground = {"ground": _ground(draw(features), sides)} if maps else {}
        document = base | {"rules": draw(options) | ground | base["rules"], "combatants": roster}
        return draw(_with_secrets(document, resolved)) if secrets else document

    entry = _row(st.sampled_from(_SIDES), _numbers, _combatants(base, resolved))
    combatants = st.lists(entry, min_size=2, max_size=max_combatants)
    features = st.lists(_row(_numbers, st.sampled_from(_MARKS)), max_size=12)
    options = _some(_options(kind))
    return documents().filter(_loads)


@st.composite
def _with_secrets(draw: st.DrawFn, document: Document, rules: Ruleset) -> Document:
    roster = document["combatants"]
    tests = [{"who": one["id"]} for one in roster] + [{"condition": one} for one in rules.effects]
    orders = {"prefer": _few(tests)}
    if rules.abilities:
        orders["use"] = _few({"ability": name} for name in rules.abilities)
    for index, one in enumerate(roster):
        reserve = {"reserve": st.sampled_from((2, True, 3))} if index > 1 else {}
        one |= draw(_some({"orders": _some(orders), **reserve}))
    hidden = draw(st.sampled_from((["blue"], ["red"], ["red", "blue"])))
    return document | {"hidden": hidden}


def _ground(features: list[tuple[int, str]], taken: Collection[int]) -> Document:
    marks = {place: mark for place, mark in features if place not in taken}
    squares = "".join(marks.get(place, ".") for place in range(SQUARES))
    return {"rows": wrap(squares, WIDTH)[::-1]}


def _duel(base: Document, fields: Document) -> Document:
    return base | {"combatants": [{"id": s, "side": s, "hp": 1} | fields for s in _SIDES[:2]]}


def _loads(document: Document) -> bool:
    try:
        load_scenario(document)
    except BadInput:
        return False
    return True


# Hypothesis tries to explain a failure by varying each part of its own `tuples`, `builds` and
# `fixed_dictionaries` hundreds of times, which for a fight takes minutes. It leaves these alone.
@st.composite
def _row(draw: st.DrawFn, *parts: st.SearchStrategy[Any]) -> tuple[Any, ...]:
    return tuple([draw(part) for part in parts])


@st.composite
def _some(
    draw: st.DrawFn, /, optional: Mapping[str, st.SearchStrategy[Any]], **always: Any
) -> Document:
    fields = {key: draw(values) for key, values in always.items()}
    return fields | {key: draw(values) for key, values in optional.items() if draw(st.booleans())}


def _few(things: Iterable[Any], most: int = 2) -> st.SearchStrategy[list[Any]]:
    return st.lists(st.sampled_from(list(things)), min_size=1, max_size=most)


def _options(ruleset: type[Ruleset]) -> dict[str, st.SearchStrategy[Any]]:
    """Other values for each option that is a truth, a number or one of some words."""
    described = types.type_info(ruleset)
    assert isinstance(described, types.StructType)
    options = {}
    for field in described.fields:
        kind, default = field.type, field.default
        kind = kind.type if isinstance(kind, types.Metadata) else kind
        values: list[Any] = []
        if isinstance(kind, types.BoolType):
            values = [not default]
        elif isinstance(kind, types.LiteralType):
            values = list(kind.values)
        elif isinstance(kind, types.IntType) and isinstance(default, int):
            values = [default + step for step in (1, -1, 2, -2, 5, -5)]
        values = [value for value in values if _resolves(ruleset, {field.name: value})]
        if values and field.name != "max_rounds":
            options[field.name] = st.sampled_from(values)
    return options


def _resolves(ruleset: type[Ruleset], options: Document) -> bool:
    try:
        ruleset.resolve(options)
    except BadInput:
        return False
    return True


def _combatants(base: Document, rules: Ruleset) -> st.SearchStrategy[Document]:
    def taken(key: str, values: Iterable[Any]) -> list[Any]:
        return [value for value in values if _loads(_duel(base, {key: value}))]

    fields: dict[str, st.SearchStrategy[Any]] = {"speed": st.sampled_from((40, 20, 0))}
    for stat, default in rules.stats.items():
        if values := taken(stat, [default + step for step in (1, 2, 3, 5, -1, -3)]):
            fields[stat] = st.sampled_from(values)
    arms = [[{"name": "club", "damage": damage}] for damage in _DAMAGE]
    weapon: dict[str, st.SearchStrategy[Any]] = {"bonus": st.sampled_from((1, -1, 3))}
    always: dict[str, st.SearchStrategy[Any]] = {"hp": st.integers(1, 20)}
    if names := list(rules.abilities):
        always["abilities"] = st.lists(st.sampled_from(names), max_size=4, unique=True)
        fields |= {"items": _few([*names, "shield", "arrow"], 3), "tags": _few(("undead", "elf"))}
        fields |= {"morale": st.integers(2, 12)} if taken("morale", [7]) else {}
        weapon |= {"tags": _few(("blade", "silver", "fire")), "abilities": _few(names)}
        weapon["ammo"] = st.just("arrow")
    else:
        fields["items"] = _few(("key", "map"))
    if damage := [one[0]["damage"] for one in taken("weapons", arms)]:
        parts = _row(_some(weapon, damage=st.sampled_from(damage)), st.sampled_from(_SHAPES))
        fields["weapons"] = st.lists(parts, min_size=1, max_size=2).map(_named)
    return _some(fields, **always).map(_without_empties)


def _named(weapons: list[tuple[Document, Document]]) -> list[Document]:
    return [
        {"name": name, **fields, **shape}
        for name, (fields, shape) in zip(("club", "cane"), weapons, strict=False)
    ]


def _without_empties(fields: Document) -> Document:
    return {key: value for key, value in fields.items() if value != []}


def plans(
    of: RulesetSource | Scenarios,
    *,
    max_rounds: int = 4,
    dice: DiceMode | None = None,
    gm: bool = True,
) -> st.SearchStrategy[Plan]:
    if max_rounds < 1:
        raise BadInput("give 1 or more", "max_rounds")
    modes = _DICE if dice is None else [convert(dice, DiceMode, "dice")]  # type: ignore[arg-type]
    extras = st.lists(_row(_numbers, _numbers), max_size=3)
    move = _row(st.sampled_from(ACTIONS), _numbers, extras).map(Move._make)
    when = st.sampled_from((False, True, True)), st.sampled_from((0, 0, 0, 1, 1, 2, 3, 5))
    planned_act = _row(*when, st.sampled_from(ACTS), _numbers, _numbers)
    planned = _row(
        st.lists(move, min_size=1, max_size=4),
        _seeds,
        st.lists(planned_act.map(PlannedAct._make), max_size=2 if gm else 0),
    )
    return _row(
        of if isinstance(of, st.SearchStrategy) else scenarios(of),
        st.lists(planned.map(RoundPlan._make), min_size=1, max_size=max_rounds),
        st.sampled_from(modes),
        _seeds,
        st.sampled_from((False, False, False, True)),
    ).map(Plan._make)


def fights(
    of: RulesetSource | Scenarios,
    *,
    max_rounds: int = 4,
    dice: DiceMode | None = None,
    gm: bool = True,
) -> st.SearchStrategy[Fight]:
    """Fights that are over, `of` a ruleset or of a strategy of scenarios.

    They have any kind of `dice`, seals, time-outs and, with `gm`, GM acts at any pause. When a
    test fails, the smallest fight is printed as a scenario.
    """
    return plans(of, max_rounds=max_rounds, dice=dice, gm=gm).map(_fight)


def _fight(plan: Plan) -> Fight:
    player = Player(plan)
    try:
        return player.play()
    finally:
        note(Printout(player))
