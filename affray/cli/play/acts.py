"""The GM's acts (C12) from typed words."""

from collections.abc import Callable
from copy import copy
from typing import Any

from msgspec.structs import replace

from affray.cli.play.declaring import read_door, read_value
from affray.cli.play.deeds import present, read_deed
from affray.cli.play.newcomers import read_newcomers
from affray.cli.play.vocabulary import own_options
from affray.cli.play.words import Abandoned, Words, groups_of, sides_of, table_of
from affray.cli.settings import parse_value
from affray.engine.abilities.carrying import counted_uses
from affray.engine.commands.groups import group_words, members
from affray.engine.dice.notation import parse_dice
from affray.engine.round import reserves
from affray.engine.state import Combatant, State
from affray.engine.telling.words import die_name, stat_name
from affray.events.commands import Act
from affray.events.errors import BadInput, quoted
from affray.events.ground import MARKS, OPEN_DOOR, SHUT_DOOR
from affray.events.lenient import convert
from affray.events.limits import Text
from affray.replays.fight import Fight
from affray.replays.story.words import Cast
from affray.scenarios.roster import newcomers
from affray.scenarios.spelling import respell_act

Fields = dict[str, Any]

_ON_A_MAP = ("open", "shut", "square")
_MOST_DOORS = 20


def read_acts(fight: Fight, words: Words, author: str) -> list[Act]:
    """The act that follows `gm`, or one for each newcomer.

    They are tried on a copy first, so that no reason is typed in vain, and all are made or none.
    """
    state = fight.state
    offered = (kind for kind in READERS if state.map or kind not in _ON_A_MAP)
    listed = table_of(("note", "rewind") if state.ended else offered)
    is_private = words.skip("private", "secret")
    kind = words.pick("Which act?", "GM act", table_of(READERS), listed)
    fields = {"by": "gm", "author": author, "private": is_private} | READERS[kind](state, words)
    dice = fields.get(kind) if kind in ("damage", "heal", "roll") else None
    if isinstance(dice, str):
        fields["faces"] = _faces(state, words, dice)
    joiners = [{"add": one} for one in newcomers(state, fields["add"])] if kind == "add" else [{}]
    acts = [respell_act(state, convert(fields | joiner, Act)) for joiner in joiners]
    if not (has_reason := words.at_reason):
        words.finish("put `because` before a reason")
    trial = copy(fight)
    for act in acts:
        trial.send(act, proceed=False)
    words.skip("because", "reason")
    reason = (
        words.rest()
        if has_reason or kind == "note"
        else words.ask_text("Why? (Enter for no reason)")
    )
    return [replace(act, reason=convert(reason, Text, "reason")) for act in acts]


def _faces(state: State, words: Words, dice: str) -> list[int] | None:
    """Those that the GM rolled at the table. With none, the fight rolls."""
    if words.skip("faces", "face", "showing"):
        return words.faces()
    if "entered" not in state.start.dice:
        return None
    rolled = ", or Enter to have it rolled" if "seed" in state.start.dice else ""
    plain = die_name(str(parse_dice(dice)._replace(modifier=0)))
    answer = words.ask_line(f"The faces of {plain}? (with nothing added{rolled})")
    faces = answer.faces()
    answer.finish()
    return faces or None


def _whom(state: State, words: Words) -> str:
    """A combatant, a counted group or a side."""
    return words.combatant("Whom?", state, present(state), groups_of(state))


def _members(state: State, target: str) -> list[Combatant]:
    return members(list(state.combatants.values()), target)


def _deed(kind: str) -> Callable[[State, Words], Fields]:
    return lambda state, words: read_deed(state, words, kind, groups_of(state))


def _set(state: State, words: Words) -> Fields:
    who, *others = _members(state, target := _whom(state, words))
    now = {"hp": who.hp, "max_hp": who.max_hp, "speed": who.speed, **who.stats}
    for member in who, *others:
        now |= counted_uses(state, member)
    values: dict[str, int] = {}
    while not values or (words and not words.at_reason):
        stat = words.pick("Which stat?", "stat", table_of(now), {stat_name(s): s for s in now})
        words.skip("to")
        values[stat] = words.number("To what?" if others else f"From {now[stat]} to what?")
        words.skip("and")
    return {"target": target, "set": values}


def _place(state: State, words: Words) -> Fields:
    return {"target": _whom(state, words), "place": words.square("On which square?")}


def _lift(state: State, words: Words) -> Fields:
    effects = table_of(state.rules.effects)
    effect = None
    if not (target := words.take(groups_of(state))):
        effect = words.take(effects)
        words.skip("from")
        afflicted = (who for who in present(state) if who.conditions)
        target = words.combatant("From whom?", state, afflicted, groups_of(state))
    held = table_of(name for who in _members(state, target) for name in who.conditions)
    return {"target": target, "lift": effect or words.pick("Which?", "condition", effects, held)}


def _items(kind: str) -> Callable[[State, Words], Fields]:
    """`ayla 3 arrow`, or `3 arrow to ayla`."""

    def read(state: State, words: Words) -> Fields:
        everyone, names = state.combatants.values(), groups_of(state)
        target = words.take(names) if words else _whom(state, words)
        count = words.number() if words.at_number else 1
        holders = _members(state, target) if target else everyone
        if kind == "take":
            item = words.pick(
                "Which item?", "item", table_of(i for who in holders for i in who.items)
            )
        else:
            known = (*state.rules.abilities, *(item for who in everyone for item in who.items))
            item = words.take(table_of(known)) or _new_item(words, is_last=bool(target))
        words.skip("to", "from")
        counted = {"count": count} if count != 1 else {}
        return {kind: item, "target": target or _whom(state, words)} | counted

    return read


def _new_item(words: Words, is_last: bool) -> str:
    if not words:
        return words.ask_text("Which item?")
    return words.text(lambda: words.at_reason or (not is_last and words.peek().lower() == "to"))


def _bring_back(state: State, words: Words) -> Fields:
    gone = (who for who in state.combatants.values() if who.status == "fled")
    return {"target": words.combatant("Whom?", state, gone, groups_of(state)), "bring_back": True}


def _enter(state: State, words: Words) -> Fields:
    if not (waiting := reserves.waiting(state)):
        raise BadInput("nobody is in reserve")
    return {"enter": words.pick("Who enters?", "reserve", table_of(sorted(group_words(waiting))))}


def _roll(state: State, words: Words) -> Fields:
    dice = words.amount("Which dice? (such as 2d6)")
    fields: Fields = {"roll": dice if isinstance(dice, str) else f"d{dice}"}
    while True:
        if words.skip("needs", "against"):
            fields["needs"] = words.number("What total does it need?")
        elif words.skip("for"):
            fields["target"] = _whom(state, words)
        else:
            return fields


def _orders(state: State, words: Words) -> Fields:
    """In words, or as a scenario's table in braces. They take the place of the old ones."""
    target = _whom(state, words)
    if words.peek().startswith("{"):
        text = words.text(lambda: words.at_reason)
        if not isinstance(table := parse_value(text), dict):
            raise BadInput(f"{quoted(text)} is no table; write like {{ keep_at = 30 }}")
        return {"target": target, "orders": table}
    keys = table_of(("always", "hold", "keep_at", "prefer", "use", "retreat_below", "none"))
    orders: Fields = {}
    is_first = True
    while is_first or (words and not words.at_reason):
        is_first = False
        match key := words.pick("Which order?", "order", keys):
            case "always":
                options = own_options(state, _members(state, target)[0])
                option = words.pick("Always what?", "option", options)
                value = read_value(words, option)
                orders.setdefault(key, {})[option.name] = [value] if option.takes_several else value
            case "hold":
                orders[key] = words.square() if words.at_square else True
            case "prefer":
                orders.setdefault(key, []).append({"who": _whom(state, words)})
            case "use":
                ability = words.pick("Use what?", "ability", table_of(state.rules.abilities))
                orders.setdefault(key, []).append({"ability": ability})
            case "keep_at" | "retreat_below":
                orders[key] = words.number(
                    "How many feet?" if key == "keep_at" else "Below what hp?"
                )
                words.skip("ft", "feet", "hp")
        words.skip("and")
    return {"target": target, "orders": orders}


def _door(kind: str) -> Callable[[State, Words], Fields]:
    def read(state: State, words: Words) -> Fields:
        doors = state.map.squares(SHUT_DOOR if kind == "open" else OPEN_DOOR) if state.map else ()
        return {kind: read_door(words, kind, tuple(doors)[:_MOST_DOORS])}

    return read


def _square(state: State, words: Words) -> Fields:
    at, names = words.square("Which square?"), {name: mark for mark, name in MARKS.items()}
    words.skip("to")
    return {
        "square": at,
        "mark": words.pick("What is it now?", "mark", names | table_of(MARKS), names),
    }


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


# In the order of their menu. Add a new one last, so that the others keep their numbers.
READERS: dict[str, Callable[[State, Words], Fields]] = {
    "damage": _deed("damage"),
    "heal": _deed("heal"),
    "set": _set,
    "place": _place,
    "effect": _deed("effect"),
    "lift": _lift,
    "add": lambda state, words: {"add": read_newcomers(state, words)},
    "remove": lambda state, words: {"target": _whom(state, words), "remove": True},
    "note": _note,
    "end": _end,
    "rewind": _rewind,
    "roll": _roll,
    "give": _items("give"),
    "take": _items("take"),
    "bring_back": _bring_back,
    "orders": _orders,
    "open": _door("open"),
    "shut": _door("shut"),
    "square": _square,
    "enter": _enter,
}
