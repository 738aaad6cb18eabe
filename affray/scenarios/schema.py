"""A JSON Schema for scenarios, made from the reader's own types and the registered rulesets.

It describes the manual's spelling. The reader takes more, such as `Max HP` or a number in quotes.
"""

import re
from collections.abc import Collection, Mapping
from types import GenericAlias
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from msgspec import Meta

from affray.bestiary import Style
from affray.engine.bots import bot_names
from affray.engine.kit.options import Condition
from affray.engine.kit.registry import RULESETS, every_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.events.abilities import Ability
from affray.events.commands import Act, Concede, Declaration, Deed, Deeds
from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_HP,
    MAX_LIST,
    MAX_ROUNDS,
    Count,
    Labels,
    Name,
    Names,
    RoundNumber,
    Stat,
    Text,
)
from affray.events.orders import Orders
from affray.events.sheets import Sheet
from affray.scenarios import SCENARIO_KEYS, Interruption, Scenario, ScriptedRound
from affray.scenarios.carry_over import CarryOver
from affray.scenarios.expectations import COMBATANT_FIGURES, FIGHT_FIGURES, Refusal
from affray.scenarios.roster import SHEET_KEYS, Headcount
from affray.scenarios.rounds import ACT_KEYS
from affray.scenarios.seats import Seat

Json = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
_FILE_KEYS = ("bestiary", "bestiary_style", "from")
_AS_WRITTEN = {
    "bestiary_style": Style,
    "hp": Annotated[int, Meta(ge=0, le=MAX_HP)] | Annotated[str, Meta(pattern="[dD][0-9]")],
    "abilities": list[Name] | dict[Name, Count | bool] | Name,
    "items": list[Name] | dict[Name, Count] | Name,
    "conditions": list[Name] | dict[Name, RoundNumber] | Name,
    "saves": dict[Name, Stat] | Stat,
}
_ABOUT = {
    "packs": "Abilities and effects to take in: `basic`, a file, or a pack written here.",
    "ruleset": "How an attack is decided.",
    "revision": "The ruleset's revision, if not its latest.",
    "rules": "The ruleset's options.",
    "seed": "The same seed gives the same dice.",
    "bot": "The bot that plays it.",
    "bestiary": "The table in which `from` looks, by its path from this file.",
    "from": "A monster of the bestiary, whose stats the other keys override.",
    "count": "So many alike, numbered from 1.",
    "meta": "Your own notes, such as a `title`.",
    "rounds": "A script: what is declared and rolled in each round.",
    "sealed": "Whether the script's declarations are sealed, and then opened.",
    "hidden": "The sides whose figures are kept from other players.",
    "seats": "By each player's name, the combatants, groups or sides that they play.",
    "reserve": "It waits unseen until this round, or with true until the GM says.",
    "expect": "How it should come out.",
}


def scenario_schema() -> Json:
    """The schema of a scenario's file, in whichever of TOML, JSON and YAML."""
    (scenario, _), definitions = schemas("#/$defs/{name}", files=True)
    return {"$schema": DIALECT, "title": "An Affray scenario", **scenario, "$defs": definitions}


def schemas(ref: str, *, files: bool) -> tuple[tuple[Json, Json], dict[str, Json]]:
    """Those of a scenario and of one combatant, and the definitions that they refer to by `ref`.

    A scenario that is not in a file can name no other `files`.
    """
    rulesets = every_ruleset()
    scenarios, combatants = zip(*(_written(each, files) for each in rulesets), strict=True)
    found, definitions = msgspec.json.schema_components([*scenarios, *combatants], ref_template=ref)
    for definition in definitions.values():
        _as_read(definition)
    either = {"anyOf": list(found[: len(rulesets)])}, {"anyOf": list(found[len(rulesets) :])}
    return either, definitions


def _written(ruleset: type[Ruleset], files: bool) -> tuple[Any, Any]:
    """The types of a scenario and of a combatant as people write them, for this ruleset."""
    latest = ruleset.revision == max(RULESETS[ruleset.name])
    prefix = re.sub(r"\W|_", "", ruleset.name.title()) + ("" if latest else str(ruleset.revision))
    bot: Any = Literal[tuple(bot_names())]

    def table(name: str, keys: Collection[str], kinds: Mapping[str, Any], *needed: str) -> Any:
        taken = (key for key in keys if files or key not in _FILE_KEYS)
        return _table(prefix + name, {key: kinds.get(key, Any) for key in taken}, needed)

    kinds = {key: kind for key, kind in _fields(Sheet).items() if key in SHEET_KEYS}
    for each in *every_ruleset(), ruleset:  # a sheet may carry the stats of the others too
        kinds |= dict.fromkeys(each.stats, Stat) | dict.fromkeys(each.sheet_only, float | Name)
    kinds |= {"count": Headcount, "bot": bot, "from": Name, "bestiary": Text}
    kinds |= _AS_WRITTEN
    combatant = table("Combatant", kinds, kinds, "side", *(() if files else ("id", "hp")))

    kinds = _fields(Act) | _fields(Interruption) | {"add": combatant}
    kinds["concede"] = _fields(Concede)["side"]
    act = table("Act", ACT_KEYS, kinds)
    interruption = table("Interruption", (*ACT_KEYS, "after", "pause"), kinds)
    kinds = _fields(ScriptedRound) | {"gm": _many(act), "interrupt": _many(interruption)}
    kinds["declare"] = dict[Name, Declaration | tuple[Declaration, ...]]
    kinds["rule"] = dict[Name, Annotated[list[Deed | Deeds], Meta(max_length=MAX_LIST)]]
    scripted = table("Round", kinds, kinds | {"expect": _ROUND_EXPECT})

    kinds = _fields(Scenario) | {
        "ruleset": Literal[ruleset.name],
        "revision": Literal[ruleset.revision],
        "rules": ruleset,
        "bot": bot,
        "bestiary": Text,
        "bestiary_style": Style,
        "meta": Labels,
        "packs": list[Text | dict[str, Any]],
        "abilities": dict[Name, Ability],
        "carry_over": CarryOver | Text,
        "seats": dict[Name, Seat | Names | Name],
        "orders": dict[Name, Orders],
        "ground": _fields(ruleset).get("ground", Any),
        "effects": dict[Name, Condition],
        **{option: _fields(ruleset)[option] for option in ("everyone", "zones")},
        "combatants": _many(combatant, MAX_COMBATANTS),
        "rounds": _many(scripted, MAX_ROUNDS),
        "expect": _EXPECT,
    }
    needed = "ruleset", "combatants", *(() if latest else ("revision",))
    return table("Scenario", SCENARIO_KEYS, kinds, *needed), combatant


def _fields(struct: type) -> dict[str, Any]:
    hints = get_type_hints(struct, include_extras=True)
    return {field.name: hints[field.name] for field in msgspec.structs.fields(struct)}


def _many(kind: Any, most: int | None = None) -> Any:
    listed: Any = GenericAlias(list, (kind,))
    return Annotated[listed, Meta(max_length=most)]


def _table(name: str, kinds: Mapping[str, Any], needed: Collection[str] = ()) -> Any:
    fields: list[Any] = []
    for key, kind in kinds.items():
        described: Any = Annotated[kind, Meta(description=_ABOUT.get(key))]
        fields.append((key, described) if key in needed else (key, described, msgspec.UNSET))
    return msgspec.defstruct(name, fields, kw_only=True)


def _as_read(definition: Json) -> None:
    """The reader refuses a key that it does not know, and takes one item for a list of one."""
    if "properties" not in definition:
        return
    # A creature that is summoned has its stats beside its other keys.
    definition["additionalProperties"] = definition.get("title") == "Creature"
    if "from" in definition["properties"]:
        definition |= {"if": {"required": ["from"]}, "else": {"required": ["id", "hp"]}}
    for schema in definition["properties"].values():
        for listed in schema, schema.get("additionalProperties"):
            if listed and listed.get("type") == "array" and listed.get("items"):
                notes = {key: listed.pop(key) for key in {"description", "default"} & set(listed)}
                either = [dict(listed), listed["items"]]
                listed.clear()
                listed |= notes | {"anyOf": either}


_EXPECTED_COMBATANT = _table("ExpectedCombatant", COMBATANT_FIGURES)
_FIGURES = FIGHT_FIGURES | {"combatants": GenericAlias(dict, (Name, _EXPECTED_COMBATANT))}
_ROUND_EXPECT = _table("ExpectedRound", _FIGURES)
_EXPECT = _table("Expected", _FIGURES | {"refused": Refusal})
