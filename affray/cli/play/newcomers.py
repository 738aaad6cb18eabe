"""Those whom the GM brings in, from typed words."""

from typing import Any

import msgspec

from affray.cli.play.words import Words, ids_by_name, sides_of, table_of
from affray.engine.commands.groups import members, stem_of
from affray.engine.state import State
from affray.events.errors import BadInput

Fields = dict[str, Any]

_OF_A_WEAPON = ("bonus", "reach", "range", "natural", "ammo")


def read_newcomers(state: State, words: Words) -> Fields:
    """A combatant as a scenario writes it, from `2 orc` or `wolf side wild hp 7`."""
    entry: Fields = {}
    if words.at_number and words.peek(1) and words.peek(1) not in _keys(state):
        entry["count"] = words.number()
        words.skip("more")
    models = _models(state) if entry else table_of(filter(None, map(stem_of, state.ids)))
    entry["id"] = words.take(models) or words.word("Its id?")
    _read_sheet(state, words, entry)
    if entry["id"] in models.values() and not entry.keys() >= {"side", "hp"}:
        model = members(list(state.combatants.values()), entry["id"])[0]
        called = model.name.removesuffix(f" {model.id.rpartition('-')[2]}")
        named = {"name": called} if model.name != model.id else {}
        entry = {"count": 1} | named | _another(state, model.id) | entry
    is_guided = not entry.keys() >= {"side", "hp"} and not words
    if is_guided and "side" not in entry:
        question = f"Its side? ({', '.join(sides_of(state))} or a new one)"
        entry["side"] = _side(state, words, question)
    if is_guided and "hp" not in entry:
        entry["hp"] = words.number("Its hit points?")
    if is_guided and not words:
        stat = next(iter(state.rules.stats), "speed")
        words.ask_more(f"Anything else? (such as: {stat} 10 weapon bite d6 at 3 0)")
    _read_sheet(state, words, entry)
    return entry


def _models(state: State) -> dict[str, str]:
    """The id of each kind that there can be more of, by all that it may be called."""
    kinds = {name: stem_of(who) or who for name, who in ids_by_name(state).items()}
    kinds |= table_of(kinds.values())
    return {f"{name}s": kind for name, kind in kinds.items()} | kinds


def _side(state: State, words: Words, question: str) -> str:
    return words.take(sides_of(state)) or words.word(question)


def _plain_keys(state: State) -> tuple[str, ...]:
    own = (*state.rules.stats, *state.rules.sheet_only)
    return ("name", "hp", "max_hp", "speed", "count", "saves", "morale", *own)


def _keys(state: State) -> dict[str, str]:
    others = ("side", "at", "weapon", "like", "item", "tag", "with")
    return table_of((*_plain_keys(state), *_OF_A_WEAPON, *others))


def _read_sheet(state: State, words: Words, entry: Fields) -> None:
    """Keys and values as a scenario has them. A weapon's own follow the weapon."""
    while words and not words.at_reason:
        match key := words.pick("", "key", _keys(state)):
            case "like":
                model = _another(state, words.combatant("Like whom?", state, ()))
                entry.update(model | entry)
            case "side":
                entry[key] = _side(state, words, "Its side?")
            case "at":
                entry[key] = words.square("On which square?")
            case "item" | "tag":
                entry[f"{key}s"] = [*entry.get(f"{key}s", ()), words.word(f"Which {key}?")]
            case "with":
                name = words.pick("Which ability?", "ability", table_of(state.rules.abilities))
                entry["abilities"] = [*entry.get("abilities", ()), name]
            case "weapon":
                weapon = {"name": words.word("Its name?"), "damage": words.amount("Its damage?")}
                entry.setdefault("weapons", []).append(weapon)
            case _ if key in _plain_keys(state):
                entry[key] = words.word(f"Its {key}?")
            case _ if entry.get("weapons"):
                entry["weapons"][-1][key] = key == "natural" or words.word(f"Its {key}?")
            case _:
                raise BadInput(f"`{key}` follows a weapon, as in: weapon spear d6 reach 10")


def _another(state: State, who: str) -> Fields:
    """Another of its kind, unhurt, and with the uses and items that it entered with."""
    model = state.combatants[who]
    entered = next((sheet for sheet in state.start.roster if sheet.id == who), model)
    fields = {
        "side": model.side,
        "hp": model.max_hp,
        "speed": model.speed,
        "weapons": model.weapons,
    }
    traits = {
        key: getattr(model, key) for key in ("tags", "abilities", "saves", "morale", "orders")
    }
    # Its ammunition and potions belong to its kind, and its purse does not.
    needed = {weapon.ammo for weapon in model.weapons} | state.rules.abilities.keys()
    traits |= {"uses": entered.uses, "items": [item for item in entered.items if item in needed]}
    written: Fields = msgspec.to_builtins(fields | {k: v for k, v in traits.items() if v})
    return written | {"weapons": list(written["weapons"])} | model.stats
