"""A transcript's parts as the lines of a scenario, with whatever is a default left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import to_builtins

from affray.engine.opening import DEFAULT_REACH, DEFAULT_SQUARES, options_of
from affray.engine.ruleset import Ruleset
from affray.engine.state import HOLD
from affray.events.commands import Act, Concede
from affray.events.sheets import Sheet
from affray.regression.extract.toml import assignment
from affray.regression.extract.transcript import Played, Result, Unasked
from affray.scenarios import Interruption

Lines = Iterator[str]
Table = dict[str, Any]


def options(ruleset: type[Ruleset], chosen: Mapping[str, Any]) -> Lines:
    defaults, tables = options_of(ruleset.resolve({})), ruleset.tables()
    for option, value in chosen.items():
        if option in tables:
            for name, entry in value.items():
                if entry != defaults[option].get(name):
                    yield assignment(option, name, value=entry)
        elif value != defaults[option]:
            yield assignment(option, value=value)


def roster(ruleset: type[Ruleset], sheets: Sequence[Sheet]) -> Lines:
    squares = dict(zip(dict.fromkeys(one.side for one in sheets), DEFAULT_SQUARES, strict=False))
    needs_map = any(one.at != squares.get(one.side) for one in sheets)
    for sheet in sheets:
        yield from ("", "[[combatants]]")
        for key, value in _combatant(sheet).items():
            if (key != "at" or needs_map) and value != ruleset.stats.get(key):
                yield assignment(key, value=value)


def _combatant(sheet: Sheet) -> Table:
    fields: Table = to_builtins(sheet)
    if sheet.max_hp == sheet.hp:
        del fields["max_hp"]
    for weapon in fields.get("weapons", ()):
        if weapon.get("reach") == DEFAULT_REACH:
            del weapon["reach"]
    stats: Table = fields.pop("stats", {})
    first = [key for key in ("id", "name", "side", "hp", "max_hp") if key in fields]
    return {key: fields[key] for key in first} | stats | fields


def acts(made: Sequence[Unasked]) -> Lines:
    if made:
        yield assignment("gm", value=[_act(act) for act in made])


def _act(act: Unasked) -> Table:
    if isinstance(act, Concede):
        return {"concede": act.side}
    fields: Table = to_builtins(act)
    for hosts in ("type", "by", "seat", "id", "time"):
        fields.pop(hosts, None)
    if act.author == "GM":
        del fields["author"]
    if act.add:
        fields["add"] = _combatant(act.add)
    last = {key: fields.pop(key) for key in ("target", "reason", "author") if key in fields}
    return fields | last


def _interruption(one: Interruption) -> Table:
    return ({"after": one.after} if one.pause is None else {"pause": one.pause}) | _act(one.act)


def script(played: Played, staging: Sequence[Act]) -> Lines:
    if not played.contested:  # its declarations were never opened, and changed nothing
        yield from acts([*staging, *played.acts_before_contest()])
        if not played.finished:
            yield assignment("stop", value=0, remark="the log ends before the declarations are in")
        return
    first, interruptions = played.acts_in_order()
    yield from acts([*staging, *first])
    for who, declaration in sorted(played.declared.items()):
        if declaration != HOLD:
            yield assignment("declare", who, value=to_builtins(declaration))
    for who, deeds in played.rulings.items():
        yield assignment("rule", who, value=to_builtins(deeds))
    if interruptions:
        yield assignment("interrupt", value=[_interruption(one) for one in interruptions])
    yield from _dice(played)
    for who, answers in sorted(played.choices.items()):
        yield assignment("choose", who, value=answers)
    if not played.finished:
        yield assignment("stop", value=played.answered + 1, remark="the log ends at this pause")


def _dice(played: Played) -> Lines:
    faces: dict[str, list[int]] = {}
    uses: dict[str, list[str]] = {}
    for roll in played.rolls:
        faces.setdefault(roll.who, []).extend(roll.faces)
        use = f"{roll.purpose.replace('_', ' ')} {roll.dice.removeprefix('1')} v {roll.against}"
        uses.setdefault(roll.who, []).append(use)
    for who in sorted(faces):
        yield assignment("dice", who, value=faces[who], remark=", ".join(uses[who]))


def changes(played: Played) -> Lines:
    """A round's `expect`: the figures that it changed, and the hit points that its rolls risked.

    Without those, a miss that a new rule turned into a wound could pass unseen.
    """
    at_risk = {roll.against for roll in played.rolls}
    for who, figures in played.after["combatants"].items():
        before = played.before["combatants"].get(who, {})
        changed = {
            key: value
            for key, value in figures.items()
            if value != before.get(key) or (key == "hp" and who in at_risk)
        }
        if changed:
            yield assignment("expect", "combatants", who, value=changed)


def expectation(result: Result) -> Lines:
    for key, value in result.items():
        if key != "combatants" and value is not None:
            yield assignment(key, value=value)
    for who, figures in result["combatants"].items():
        yield assignment("combatants", who, value=figures)
