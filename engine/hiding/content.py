"""Which abilities and effects players know of. The others would tell what the hidden can do."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from affray.engine.abilities.carrying import MORALE
from affray.engine.kit.options import CONDITIONS, Rules
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.state import Combatant, State
from affray.events.codec import encode

TABLES = ("abilities", "effects")
_KEPT = (*TABLES, "zones")  # zones that lie ready are secret, since they may be traps
BY_NAME = "by name"  # of an effect: players may choose it, but have yet to see what it does
Entry = tuple[str, str]  # one of those tables or BY_NAME, and a name


def content_known(state: State, unseen: frozenset[str], own: Collection[str] = ()) -> set[Entry]:
    """The effects of the rules themselves, all that is in force, and what those in view carry.

    `own` are the viewer's sides. A copy gives none, since all who know the same sides share it.
    """
    rules = state.rules
    options = encode({key: value for key, value in state.start.rules.items() if key not in _KEPT})
    common = {name for name in rules.effects if name in CONDITIONS or encode(name) in options}
    house = set(rules.effects) - common
    if state.start.format < 3:
        common, house = common | _unnamed(rules, house), set()
    elif house and house & (offered := {*_offered(state, unseen, own)}):
        house = _unnamed(rules, house) & offered
    else:
        house = set()
    borne = (entry for who in state.combatants.values() for entry in borne_by(who, unseen, own))
    common |= {zone.effect for zone in state.zones.values() if zone.zone > 0}
    shared = [("abilities", name) for name in rules.everyone]
    known = with_all_they_name(rules, [*(("effects", name) for name in common), *shared, *borne])
    return known | {(BY_NAME, name) for name in house}


def _unnamed(rules: Rules, effects: set[str]) -> set[str]:
    """Those that no ability, effect or zone names."""
    everything = [(table, name) for table in TABLES for name in getattr(rules, table)]
    named = {entry for source in everything for entry in _named_by(rules, source)}
    named |= {("effects", zone.effect) for zone in rules.zones}
    return {name for name in effects if ("effects", name) not in named}


def _offered(state: State, unseen: frozenset[str], own: Collection[str]) -> Iterator[object]:
    """What a declaration can name, as the value of one of its ruleset's options."""
    for who in state.combatants.values():
        if not is_unseen(who, unseen, own):
            for value in chain.from_iterable(ruleset_of(state).offers(who).values()):
                yield from value if isinstance(value, tuple) else [value]


def is_unseen(who: Combatant, unseen: frozenset[str], own: Collection[str] = ()) -> bool:
    """One of a hidden side who is charmed stays hidden, except from the side that plays it."""
    return (who.home or who.side) in unseen and who.side not in own


def borne_by(who: Combatant, unseen: frozenset[str], own: Collection[str] = ()) -> Iterator[Entry]:
    yield from (("effects", name) for name in who.conditions)
    if not is_unseen(who, unseen, own):
        of_weapons = (name for weapon in who.weapons for name in weapon.abilities)
        names = {*who.abilities, *who.items, *of_weapons, *([MORALE] if who.morale else ())}
        yield from (("abilities", name) for name in names)


def with_all_they_name(
    rules: Rules, entries: Iterable[Entry], *, tested: bool = True
) -> set[Entry]:
    """Those that are not defined are left out, as are those only `tested` for if that is off."""
    found, pending = set(), list(set(entries))
    while pending:
        table, name = entry = pending.pop()
        if entry not in found and name in getattr(rules, table):
            found.add(entry)
            pending += _named_by(rules, entry, tested)
    return found


def _named_by(rules: Rules, entry: Entry, tested: bool = True) -> list[Entry]:
    table, name = entry
    if table == "effects":
        condition = rules.effects[name]
        abilities = [*condition.abilities, *condition.remedies]
        deeds, changes, tests = condition.each_round, condition.changes, [*condition.bars]
    else:
        ability, abilities = rules.abilities[name], []
        deeds, changes = ability.does, ability.changes
        tests = [*ability.if_, *ability.unless, *(ability.budget.alone if ability.budget else ())]
    tests += [test for change in changes for test in change.against]
    effects: list[str | None] = []
    for deed in deeds:
        tests += [*deed.if_, *deed.unless]
        effects += [deed.effect, deed.lift if tested else None, deed.zone, deed.replaces]
        if creature := deed.summon:
            abilities += [*creature.abilities, *([MORALE] if creature.morale else ())]
            effects += creature.conditions
    effects += [one for test in tests if tested for one in test.condition]
    return [("abilities", one) for one in abilities] + [("effects", one) for one in effects if one]


def only(options: dict[str, Any], known: set[Entry], blank: object = None) -> dict[str, Any]:
    """Rule options, with no ability or effect but these. One known only by name is `blank`."""
    kept = {key: value for key, value in options.items() if key != "zones"}
    for table in TABLES:
        entries = {
            name: one if (table, name) in known else blank or {}
            for name, one in kept.pop(table, {}).items()
            if (table, name) in known or (table == "effects" and (BY_NAME, name) in known)
        }
        if entries:
            kept[table] = entries
    return kept
