"""Ids and option words as people type them, put into the fight's own spelling.

A word that fits nothing is left as it is, for the fight to refuse.
"""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from affray.engine.actions import ACTIONS
from affray.engine.groups import group_words
from affray.engine.ruleset import ruleset_of
from affray.engine.state import State
from affray.events.commands import Act, Declaration, Deeds
from affray.events.errors import BadInput
from affray.events.lenient import loose, spelt


def referred(reference: str, names: Collection[str]) -> str:
    """The user's own name, such as an id, that `reference` alone fits but for case and spaces."""
    if not reference or reference in names:
        return reference
    wanted = loose(reference)
    fits = {name for name in names if loose(name) == wanted}
    return fits.pop() if len(fits) == 1 else reference


def respell_declaration(state: State, who: str, declaration: Declaration) -> Declaration:
    if not (actor := state.combatants.get(who)):
        return declaration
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
    stats = ("hp", "max_hp", "speed", *state.rules.stats)
    sides = {who.side for who in state.combatants.values()} if act.winner or act.add else ()
    values = act.set and {spelt(stat, stats): value for stat, value in act.set.items()}
    if values and len(values) < len(act.set or ()):
        raise BadInput("a stat is given twice; keep one", "set")
    return replace(
        act,
        target=_aimed_at(state, act.target),
        effect=act.effect and spelt(act.effect, effects),
        lift=act.lift and spelt(act.lift, effects),
        set=values,
        winner=act.winner and referred(act.winner, sides),
        add=act.add and replace(act.add, side=referred(act.add.side, sides)),
    )


def _aimed_at(state: State, reference: str) -> str:
    if not reference or (who := referred(reference, state.combatants)) in state.combatants:
        return reference and who
    return referred(reference, group_words(list(state.combatants.values())))
