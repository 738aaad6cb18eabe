"""The GM's acts (C12) from typed words."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from affray.cli.play.declaring import present, read_deed
from affray.cli.play.words import Abandoned, Words, callings, sides_of, table_of
from affray.engine.decide import decide
from affray.engine.opening import cup_for
from affray.engine.referee import Referee
from affray.engine.ruleset import ruleset_of
from affray.engine.state import Combatant, State
from affray.events.commands import Act
from affray.events.errors import BadInput
from affray.events.lenient import convert, loose
from affray.events.limits import Text
from affray.replays.story.words import Cast
from affray.scenarios.roster import RosterReader
from affray.scenarios.spelling import respell_act

Fields = dict[str, Any]

_BECAUSE = ("because", "reason")


def read_act(state: State, words: Words, author: str) -> Act:
    """The act that follows `gm`. It is checked first, so that no reason is typed in vain."""
    listed = table_of(("note", "rewind") if state.ended else READERS)
    kind = words.pick("Which act?", "GM act", table_of(READERS), listed)
    fields = {"by": "gm", "author": author} | READERS[kind](state, words)
    act = respell_act(state, convert(fields, Act))
    has_reason = words.skip(*_BECAUSE)
    if not has_reason:
        words.finish("put `because` before a reason")
    next(decide(Referee(state, cup_for(state.start, None)), act))  # any refusal comes before this
    if has_reason or kind == "note":
        reason = words.rest()
    else:
        reason = words.ask_text("Why? (Enter for no reason)")
    return replace(act, reason=convert(reason, Text, "reason"))


def _at_reason(words: Words) -> bool:
    return loose(words.peek()) in _BECAUSE


def _whom(state: State, words: Words) -> Combatant:
    return state.combatants[words.combatant("Whom?", state, present(state))]


def _set(state: State, words: Words) -> Fields:
    who = _whom(state, words)
    now = {"hp": who.hp, "max_hp": who.max_hp, "speed": who.speed, **who.stats}
    values: dict[str, int] = {}
    while not values or (words and not _at_reason(words)):
        stat = words.pick("Which stat?", "stat", table_of(now))
        words.skip("to")
        values[stat] = words.number(f"From {now[stat]} to what?")
        words.skip("and")
    return {"target": who.id, "set": values}


def _place(state: State, words: Words) -> Fields:
    return {"target": _whom(state, words).id, "place": words.square("On which square?")}


def _effect(state: State, words: Words) -> Fields:
    fields = read_deed(state, words, "effect")
    if words.skip("for", "rounds") or words.at_number:
        fields["rounds"] = words.number("For how many rounds?")
        words.skip("round", "rounds")
    return fields


def _lift(state: State, words: Words) -> Fields:
    effects = table_of(state.rules.effects)
    effect = None
    if not (target := words.take(callings(state))):
        effect = words.take(effects)
        words.skip("from")
        afflicted = (who for who in present(state) if who.conditions)
        target = words.combatant("From whom?", state, afflicted)
    held = table_of(state.combatants[target].conditions)
    return {"target": target, "lift": effect or words.pick("Which?", "condition", effects, held)}


def _note(state: State, words: Words) -> Fields:
    if not (note := words.text() if words else words.ask_text("The note?")):
        raise Abandoned
    about, _, text = note.partition(":")
    if text.strip() and (who := Cast(state).find(about)) in state.combatants:
        return {"note": text.strip(), "target": who}
    return {"note": note}


def _end(state: State, words: Words) -> Fields:
    endings: dict[str, Fields] = {"draw": {}}
    endings |= {side: {"winner": side} for side in sides_of(state)}
    return {"end": True} | words.pick("Who has won?", "side", endings)


def _rewind(state: State, words: Words) -> Fields:
    words.skip("to")
    words.skip("round")
    return {"rewind": words.number(f"To the start of which round? (1 to {state.round})")}


def _add(state: State, words: Words) -> Fields:
    entry: Fields = {"id": words.word("Its id?")}
    _read_sheet(state, words, entry)
    is_guided = not entry.keys() >= {"side", "hp"} and not words
    if is_guided and "side" not in entry:
        entry["side"] = _side(
            state, words, f"Its side? ({', '.join(sides_of(state))} or a new one)"
        )
    if is_guided and "hp" not in entry:
        entry["hp"] = words.number("Its hit points?")
    if is_guided and not words:
        stat = next(iter(state.rules.stats))
        words.ask_more(f"Anything else? (such as: {stat} 12 weapon bite d6 at 3 0)")
    _read_sheet(state, words, entry)
    return {"add": RosterReader(type(ruleset_of(state))).read(entry)[0]}


def _side(state: State, words: Words, question: str) -> str:
    return words.take(sides_of(state)) or words.word(question)


def _read_sheet(state: State, words: Words, entry: Fields) -> None:
    """Keys and values as a scenario has them. A weapon's own follow the weapon."""
    rules = state.rules
    plain = ("name", "hp", "max_hp", "speed", *rules.stats, *rules.sheet_only)
    of_weapon = ("bonus", "reach", "range", "natural")
    keys = table_of((*plain, *of_weapon, "side", "at", "weapon", "item", "like"))
    while words and not _at_reason(words):
        match key := words.pick("", "key", keys):
            case "like":
                model = _entry_for(state.combatants[words.combatant("Like whom?", state, ())])
                entry.update(model | entry)
            case "side":
                entry[key] = _side(state, words, "Its side?")
            case "at":
                entry[key] = words.square("On which square?")
            case "item":
                entry.setdefault("items", []).append(words.word("Which item?"))
            case "weapon":
                weapon = {"name": words.word("Its name?"), "damage": words.word("Its damage?")}
                entry.setdefault("weapons", []).append(weapon)
            case _ if key in plain:
                entry[key] = words.word(f"Its {key}?")
            case _ if entry.get("weapons"):
                entry["weapons"][-1][key] = key == "natural" or words.number(f"Its {key}?")
            case _:
                raise BadInput(f"`{key}` follows a weapon, as in: weapon spear d6 reach 10")


def _entry_for(model: Combatant) -> Fields:
    """Another of its kind, unhurt."""
    weapons = msgspec.to_builtins(list(model.weapons))
    sheet = {"side": model.side, "hp": model.max_hp, "speed": model.speed, "weapons": weapons}
    return sheet | model.stats


READERS: dict[str, Callable[[State, Words], Fields]] = {
    "damage": lambda state, words: read_deed(state, words, "damage"),
    "heal": lambda state, words: read_deed(state, words, "heal"),
    "set": _set,
    "place": _place,
    "effect": _effect,
    "lift": _lift,
    "add": _add,
    "remove": lambda state, words: {"target": _whom(state, words).id, "remove": True},
    "note": _note,
    "end": _end,
    "rewind": _rewind,
}
