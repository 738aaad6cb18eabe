"""Which abilities and effects players know of. The others would tell what the hidden can do."""

from collections.abc import Iterable, Iterator
from typing import Any

from affray.engine.abilities.carrying import MORALE
from affray.engine.kit.options import CONDITIONS, Rules
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.state import Combatant, State
from affray.events.codec import encode

TABLES = ("abilities", "effects")
BY_NAME = "by name"  # of an effect: players may choose it, but have yet to see what it does
Entry = tuple[str, str]  # one of those tables or BY_NAME, and a name


def content_known(state: State, unseen: frozenset[str]) -> set[Entry]:
    """The effects of the rules themselves, all that is in force, and what those in view carry."""
    rules = state.rules
    everything = [(table, name) for table in TABLES for name in getattr(rules, table)]
    named = {entry for source in everything for entry in _named_by(rules, source)}
    options = encode({key: value for key, value in state.start.rules.items() if key not in TABLES})
    common = {name for name in rules.effects if name in CONDITIONS or encode(name) in options}
    house = {name for name in rules.effects if ("effects", name) not in named} - common
    if state.start.format < 3:
        common, house = common | house, set()
    borne = (entry for who in state.combatants.values() for entry in borne_by(who, unseen))
    known = with_all_they_name(rules, [*(("effects", name) for name in common), *borne])
    return known | {(BY_NAME, name) for name in house and house & {*_offered(state, unseen)}}


def _offered(state: State, unseen: frozenset[str]) -> Iterator[object]:
    """What a declaration can name, as the value of one of its ruleset's options."""
    for who in state.combatants.values():
        for values in () if who.side in unseen else ruleset_of(state).offers(who).values():
            for value in values:
                yield from value if isinstance(value, tuple) else [value]


def borne_by(who: Combatant, unseen: frozenset[str]) -> Iterator[Entry]:
    yield from (("effects", name) for name in who.conditions)
    if who.side not in unseen:
        of_weapons = (name for weapon in who.weapons for name in weapon.abilities)
        names = {*who.abilities, *who.items, *of_weapons, *([MORALE] if who.morale else ())}
        yield from (("abilities", name) for name in names)


def with_all_they_name(rules: Rules, entries: Iterable[Entry]) -> set[Entry]:
    """Those that are not defined are left out."""
    found, pending = set(), list(set(entries))
    while pending:
        table, name = entry = pending.pop()
        if entry not in found and name in getattr(rules, table):
            found.add(entry)
            pending += _named_by(rules, entry)
    return found


def _named_by(rules: Rules, entry: Entry) -> list[Entry]:
    table, name = entry
    if table == "effects":
        condition = rules.effects[name]
        deeds, named = condition.each_round, [("abilities", one) for one in condition.abilities]
    else:
        ability = rules.abilities[name]
        tests = (*ability.if_, *ability.unless)
        deeds, named = ability.does, [("effects", one) for test in tests for one in test.condition]
    return named + [("effects", one) for deed in deeds for one in (deed.effect, deed.lift) if one]


def only(options: dict[str, Any], known: set[Entry], blank: object = None) -> dict[str, Any]:
    """Rule options, with no ability or effect but these. One known only by name is `blank`."""
    kept = dict(options)
    for table in TABLES:
        entries = {
            name: one if (table, name) in known else blank or {}
            for name, one in kept.pop(table, {}).items()
            if (table, name) in known or (table == "effects" and (BY_NAME, name) in known)
        }
        if entries:
            kept[table] = entries
    return kept
