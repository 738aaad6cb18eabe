"""Ids and option words as people type them, put into the fight's own spelling.

A word that fits nothing is left as it is, for the fight to refuse.
"""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from affray.engine.abilities.aiming import same_word
from affray.engine.commands.groups import group_words
from affray.engine.kit.options import Rules
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import ACTIONS
from affray.engine.state import State
from affray.events.commands import Act, Declaration, Deeds
from affray.events.errors import BadInput
from affray.events.lenient import loose, spelt
from affray.events.sheets import Sheet, Weapon


def referred(reference: str, names: Collection[str]) -> str:
    """The user's own name, such as an id, that `reference` alone fits but for case and spaces."""
    if not reference or reference in names:
        return reference
    wanted = loose(reference)
    fits = {name for name in names if loose(name) == wanted}
    return fits.pop() if len(fits) == 1 else reference


def _items_read(rules: Rules, weapons: Iterable[Weapon]) -> set[str]:
    """The items that the rules look for: potions, what abilities spend, and ammunition."""
    spent = (ability.spends for ability in rules.abilities.values())
    return {*rules.abilities, *spent, *(weapon.ammo for weapon in weapons)} - {""}


def respell_items(rules: Rules, sheet: Sheet) -> Sheet:
    """Or its "Healing Potions" would heal nobody, and its bow never find its "Arrows"."""
    if not (sheet.items and (known := _items_read(rules, sheet.weapons))):
        return sheet
    names = {item: same_word(item, known) for item in set(sheet.items)}
    return replace(sheet, items=tuple(names[item] for item in sheet.items))


def respell_declaration(state: State, who: str, declaration: Declaration) -> Declaration:
    if not (actor := state.combatants.get(who)):
        return declaration
    if spelt(declaration.action, ACTIONS) == "use" and not declaration.ability:
        item = same_word(declaration.item, actor.items)
        declaration = replace(declaration, ability=item, item="")
    targets = tuple(referred(target, state.combatants) for target in declaration.targets)
    changes: dict[str, Any] = {
        "action": spelt(declaration.action, (*ACTIONS, *state.rules.actions)),
        "ability": spelt(declaration.ability, state.rules.abilities),
        "targets": targets,
        "weapon": referred(declaration.weapon, [w.name for w in (actor.weapon, *actor.weapons)]),
        "does": respell_deeds(state, declaration.does),
    }
    if declaration.item:
        items = [item for other in state.combatants.values() for item in other.items]
        changes["item"] = referred(declaration.item, items)
    options = {spelt(name, state.rules.declares): v for name, v in declaration.options.items()}
    declaration = replace(declaration, options=options)
    for option, offered in ruleset_of(state).offers(actor).items():
        given = declaration.option(option)
        if given and isinstance(given, str):
            changes[option] = spelt(given, [one for one in offered if isinstance(one, str)])
        elif given and isinstance(given, tuple):
            changes[option] = tuple(spelt(word, [one for (one,) in offered]) for word in given)
    return declaration.having(**changes)


def respell_deeds(state: State, deeds: Deeds) -> Deeds:
    return tuple(
        replace(
            deed,
            target=referred(deed.target, state.combatants),
            effect=deed.effect and spelt(deed.effect, state.rules.effect_names()),
        )
        for deed in deeds
    )


def respell_act(state: State, act: Act) -> Act:
    effects = state.rules.effect_names()
    stats = ("hp", "max_hp", "speed", *state.rules.stats, *state.rules.abilities)
    sides = {who.side for who in state.combatants.values()} if act.winner or act.add else ()
    values = act.set and {spelt(stat, stats): value for stat, value in act.set.items()}
    if values and len(values) < len(act.set or ()):
        raise BadInput("a stat is given twice; keep one", "set")
    weapons = (weapon for who in state.combatants.values() for weapon in who.weapons)
    held = (item for who in state.combatants.values() for item in who.items)
    joiner = act.add and respell_items(state.rules, act.add)
    return replace(
        act,
        give=act.give and same_word(act.give, _items_read(state.rules, weapons)),
        take=act.take and same_word(act.take, set(held)),
        target=_aimed_at(state, act.target),
        effect=act.effect and spelt(act.effect, effects),
        lift=act.lift and spelt(act.lift, effects),
        set=values,
        winner=act.winner and referred(act.winner, sides),
        add=joiner and replace(joiner, side=referred(joiner.side, sides)),
    )


def _aimed_at(state: State, reference: str) -> str:
    if not reference or (who := referred(reference, state.combatants)) in state.combatants:
        return reference and who
    return referred(reference, group_words(list(state.combatants.values())))
