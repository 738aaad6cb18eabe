"""A transcript's parts as the lines of a scenario, with whatever is a default left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import to_builtins

from affray.engine.commands.opening import options_of
from affray.engine.commands.roster import DEFAULT_REACH, DEFAULT_SQUARES
from affray.engine.kit.options import COMMON_REVISION
from affray.engine.kit.registry import find_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.engine.telling.words import die_name
from affray.events.commands import Act, Command, Concede, Declaration, Start
from affray.events.errors import BadInput
from affray.events.sheets import Sheet
from affray.regression.extract.toml import assignment, column
from affray.regression.extract.transcript import Played, Result, Unasked
from affray.scenarios import Interruption
from affray.scenarios.packs import PACKS, TABLES, Library

Lines = Iterator[str]
Table = dict[str, Any]


def setup(start: Start) -> Lines:
    """Its options, map and roster."""
    ruleset, rules = find_ruleset(start.ruleset, start.revision), dict(start.rules)
    ground = rules.pop("ground", None)
    yield from options(ruleset, rules)
    if ground:
        yield from _ground(ground)
    yield from _roster(ruleset, start.roster, on_a_map=bool(ground))


def options(ruleset: type[Ruleset], chosen: Mapping[str, Any], *, is_pinned: bool = True) -> Lines:
    """Any shipped pack that the options take in, and then how they differ from that.

    A scenario that pins its `revision` has the first common rules, unless it names others.
    """
    common = {"common_revision": chosen.get("common_revision", 1)}
    chosen, defaults = {**chosen, **common}, options_of(ruleset.resolve(common))
    for pack in PACKS:
        library = Library(ruleset, "")
        library.add_packs([pack], unrevised=common["common_revision"] == 1)
        with suppress(BadInput):  # a ruleset may have its own meaning for one of the pack's words
            if _extends(chosen, packed := options_of(ruleset.resolve(library.options | common))):
                yield assignment("packs", value=[pack])
                defaults = packed
                break
    defaults["common_revision"] = 1 if is_pinned else COMMON_REVISION
    if changed := list(_differences(ruleset, defaults, chosen)):
        yield from ("", "[rules]", *changed)


def _extends(chosen: Mapping[str, Any], packed: Mapping[str, Any]) -> bool:
    """A scenario can add to a pack's entries and change their keys, but take nothing away."""
    return all(
        name in chosen.get(table, ()) and entry.keys() <= chosen[table][name].keys()
        for table in TABLES
        for name, entry in packed.get(table, {}).items()
    )


def _differences(
    ruleset: type[Ruleset], defaults: Mapping[str, Any], chosen: Mapping[str, Any]
) -> Lines:
    switched_off = {option: False for option, value in defaults.items() if value is True}
    for option, value in sorted({**switched_off, **chosen}.items()):
        if option in ruleset.tables():
            for name, entry in value.items():
                if entry != defaults.get(option, {}).get(name):
                    yield assignment(option, name, value=entry)
        elif value != defaults.get(option):
            yield assignment(option, value=value)


def _ground(table: Mapping[str, Any]) -> Lines:
    yield from ("", "[ground]")
    yield from (assignment(key, value=value) for key, value in table.items() if key != "rows")
    yield column("rows", entries=table["rows"])


def _roster(ruleset: type[Ruleset], sheets: Sequence[Sheet], on_a_map: bool) -> Lines:
    squares = dict(zip(dict.fromkeys(one.side for one in sheets), DEFAULT_SQUARES, strict=False))
    needs_at = on_a_map or any(one.at != squares.get(one.side) for one in sheets)
    for sheet in sheets:
        yield from ("", "[[combatants]]")
        for key, value in _combatant(sheet).items():
            if (key != "at" or needs_at) and value != ruleset.stats.get(key):
                yield assignment(key, value=value)


def _combatant(sheet: Sheet) -> Table:
    fields: Table = to_builtins(sheet)
    if sheet.max_hp == sheet.hp:
        del fields["max_hp"]
    for weapon in fields.get("weapons", ()):
        if weapon.get("reach") == DEFAULT_REACH:
            del weapon["reach"]
    if _is_stock(sheet.items):
        fields["items"] = Counter(sheet.items)
    stats: Table = fields.pop("stats", {})
    first = [key for key in ("id", "name", "side", "hp", "max_hp") if key in fields]
    return {key: fields[key] for key in first} | stats | fields


def _is_stock(items: Sequence[str]) -> bool:
    """Whether counts say the same more briefly, as for twenty arrows."""
    counts = Counter(items)
    return len(counts) < len(items) and list(counts.elements()) == list(items)


def acts(made: Sequence[Unasked]) -> Lines:
    if made:
        yield assignment("gm", value=[_act(act) for act in made])


def _act(act: Unasked) -> Table:
    if isinstance(act, Concede):
        return {"concede": act.side}
    fields: Table = to_builtins(act)
    for hosts in ("type", *Command.__struct_fields__):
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
    first, interruptions = played.acts_in_order()
    yield from acts([*staging, *first])
    for who in sorted(played.declared | played.turns) if played.contested else ():
        if listed := [_declaration(one) for one in played.declarations(who)]:
            yield assignment("declare", who, value=listed if listed[1:] else listed[0])
    for who, rulings in played.rulings.items():
        yield assignment("rule", who, value=to_builtins(rulings if rulings[1:] else rulings[0]))
    if interruptions:
        yield assignment("interrupt", value=[_interruption(one) for one in interruptions])
    yield from _dice(played)
    for who, answers in sorted(played.choices.items()):
        yield assignment("choose", who, value=answers)
    if played.finished:
        return
    if played.is_paused:
        yield assignment("stop", value=played.answered + 1, remark="the log ends at this pause")
    else:
        yield assignment("stop", value=0, remark="the log ends before the declarations are in")


def _declaration(declaration: Declaration) -> Table:
    fields: Table = to_builtins(declaration)
    own: Table = fields.pop("options", {})
    return fields | own


def _dice(played: Played) -> Lines:
    faces: dict[str, list[int]] = {}
    uses: dict[str, list[str]] = {}
    for roll in played.rolls:
        if roll.who:  # the GM's faces are in its acts
            faces.setdefault(roll.who, []).extend(roll.faces)
            what = roll.purpose if roll.ability in ("", roll.purpose) else roll.label[1]
            use = f"{what.replace('_', ' ')} {die_name(roll.dice)}"
            uses.setdefault(roll.who, []).append(use + (roll.against and f" v {roll.against}"))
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
            yield assignment("expect", "combatants", who, value=_expected(changed, before))


def expectation(result: Result) -> Lines:
    for key, value in result.items():
        if key != "combatants" and value is not None:
            yield assignment(key, value=value)
    for who, figures in result["combatants"].items():
        yield assignment("combatants", who, value=_expected(figures, {}))


def _expected(figures: Table, before: Table) -> Table:
    if not _is_stock(figures.get("items", ())):
        return figures
    counts = dict.fromkeys(before.get("items", ()), 0) | Counter(figures["items"])
    return figures | {"items": counts}
