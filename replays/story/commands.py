"""What people asked for, in words: declarations, choices and the GM's acts."""

from collections.abc import Iterator
from typing import Any

from affray.engine.abilities.deeds import kind_of
from affray.engine.ground import DOOR_ACTIONS
from affray.engine.round.actions import action_of
from affray.engine.telling.words import (
    damage_of,
    filled,
    lasting,
    listed,
    number,
    plain,
    signed,
    square,
    stat_name,
    worded,
)
from affray.events.commands import Act, Command, Declaration, Deed, Deeds
from affray.events.consequences import OrdersChanged
from affray.replays.story.abilities import so_many
from affray.replays.story.changes import square_kind
from affray.replays.story.standing_orders import standing_orders
from affray.replays.story.words import Wording

_VERBS = {
    "attack": "attacks",
    "hold": "holds",
    "recover": "goes for a dropped weapon",
    "retreat": "retreats",
}
# The rulesets' options that have fields of their own.
_FIELDS = Declaration.__struct_fields__
_OPTION_FIELDS = _FIELDS[_FIELDS.index("modifier") + 1 : _FIELDS.index("ability")]


def is_late(command: Command) -> bool:
    """Whether the clock gave it. A script takes defaults too, but only a host's have a time."""
    return command.by == "default" and command.time is not None


def intent(declared: Declaration, name: Wording) -> str:
    """What follows the actor's name, as in "attacks Orc, and has +2 from the GM"."""
    given = {option: value for option in _OPTION_FIELDS if (value := getattr(declared, option))}
    given |= declared.options
    clauses: dict[str, str] = {}
    for teller in name.tellers if given else ():
        clauses.update(teller.clauses(declared))
    main = _action(declared, name)
    if others := [_option(one, given[one], name) for one in given if one not in clauses]:
        main += f" ({', '.join(others)})"
    rest = [*_extras(declared, [clauses[one] for one in given if clauses.get(one)])]
    return f"{', '.join([main, *rest[:-1]])}, and {rest[-1]}" if rest else main


def _action(declared: Declaration, name: Wording) -> str:
    action, targets = action_of(declared), listed(map(name, declared.targets))
    verb = next(filter(None, (teller.verb(declared) for teller in name.tellers)), None)
    verb = verb or _VERBS.get(action)
    weapon = f" with the {declared.weapon}" if declared.weapon and declared.targets else ""
    at = square(declared.to) if declared.to else ""
    if verb:
        return f"{verb} {targets}{weapon}" if declared.targets else verb
    if action == "move" and at:
        return f"makes for {at}"
    if action in DOOR_ACTIONS and at:
        return f"goes to {action} the door at {at}"
    if action == "other":
        note = f" (“{declared.note}”)" if declared.note else ""
        does = f" for {deeds(declared.does, name)}" if declared.does else ""
        return f"takes a ruled action{note}{does}"
    if declared.ability or action == "use":
        does = f"uses {plain(declared.ability) or 'some ability'}"  # a copy may not say which
    else:
        does = f"takes the action “{plain(action)}”"
    return does + (f" on {targets}{weapon}" if declared.targets else "") + (at and f" at {at}")


def _option(option: str, value: Any, name: Wording) -> str:
    """An option for which its ruleset has no clause."""
    words = listed(map(worded, value)) if isinstance(value, tuple) else worded(value)
    usual = plain(option) + ("" if value is True else ": {value}")
    return filled(name.phrases.get(f"option.{option}", usual), value=words)


def _extras(declared: Declaration, clauses: list[str]) -> Iterator[str]:
    if declared.weapon and not declared.targets:
        yield f"takes the {declared.weapon} in hand"
    yield from clauses
    if declared.stay:
        yield "will not walk"
    if declared.careful:
        yield "will hold off if it would catch an ally"
    if declared.item:
        yield f"has an eye on the {plain(declared.item)}"
    if declared.modifier:
        yield f"has {signed(declared.modifier)} from the GM"
    if declared.note and declared.action != "other":
        yield f"adds “{declared.note}”"


def deeds(does: Deeds, name: Wording) -> str:
    return listed(_deed(deed, name(deed.target)) for deed in does)


def _deed(deed: Deed, target: str) -> str:
    return kind.words(deed, target) if (kind := kind_of(deed)) else f"nothing for {target}"


def orders_changed(event: OrdersChanged, name: Wording) -> str:
    words = standing_orders(event.orders, name)
    return f"{name(event.who)} has {f'orders to {words}' if words else 'no orders now'}."


def answer(word: str, name: Wording) -> str:
    """What follows "chooses"."""
    return name.phrases.get(f"answer.{word}", f"“{worded(word)}”")


def ruling(act: Act, name: Wording) -> str:
    gm = "The GM" if act.author == "GM" else f"{act.author}, as GM,"
    gm += " privately" if act.private else ""
    return f"{gm} {_act(act, name)}" + (f" (“{act.reason}”)." if act.reason else ".")


def _act(act: Act, name: Wording) -> str:
    target = name(act.target)
    if act.damage:
        return f"deals {damage_of(act.damage, act.kind)} to {target}"
    if act.heal:
        return f"heals {target} by {act.heal}"
    if act.set:
        values = (f"{stat_name(stat)} to {number(value)}" for stat, value in act.set.items())
        return f"sets {target}'s {listed(values)}"
    if act.place:
        return f"places {target} at {square(act.place)}"
    if act.effect:
        return f"puts {plain(act.effect)} on {target}{lasting(act.rounds)}"
    if act.lift:
        return f"lifts {plain(act.lift)} from {target}"
    if act.add:
        return f"brings in {act.add.name or act.add.id}"
    if act.enter:
        return f"calls {name(act.enter)} in from the reserve"
    if act.remove:
        return f"removes {target}"
    if act.bring_back:
        return f"brings back {target}"
    if item := act.give or act.take:
        things = so_many(act.count or 1, plain(item))
        return f"gives {target} {things}" if act.give else f"takes {things} from {target}"
    if act.roll:
        needing = "" if act.needs is None else f", needing {number(act.needs)}"
        return f"calls for a roll of {act.roll}{f' for {target}' if target else ''}{needing}"
    if act.orders is not None:
        words = standing_orders(act.orders, name)
        return f"orders {target} to {words}" if words else f"clears {target}'s orders"
    if door := act.open or act.shut:
        return f"{'opens' if act.open else 'shuts'} the door at {square(door)}"
    if act.square:
        return f"makes the square {square(act.square)} {square_kind(act.mark or '')}"
    if act.end:
        return "ends the fight"
    if act.rewind:
        return f"rewinds to the start of round {act.rewind}"
    return f"notes{f' of {target}' if target else ''}: “{act.note or ''}”"
