"""Which abilities and effects players know of. The others would tell what the hidden can do."""

from collections.abc import Iterable, Iterator
from typing import Any

from affray.engine.abilities.carrying import MORALE
from affray.engine.kit.options import CONDITIONS, Rules
from affray.engine.state import Combatant, State
from affray.events.codec import encode

TABLES = ("abilities", "effects")
Entry = tuple[str, str]  # one of those tables, and a name in it


def content_known(state: State, unseen: frozenset[str]) -> set[Entry]:
    """The house's own effects, all that is in force, and what those in plain view carry."""
    rules = state.rules
    if not rules.abilities:
        return {("effects", name) for name in rules.effects}
    everything = [(table, name) for table in TABLES for name in getattr(rules, table)]
    named = {entry for source in everything for entry in _named_by(rules, source)}
    options = encode({key: value for key, value in state.start.rules.items() if key not in TABLES})
    common = [
        ("effects", name)
        for name in rules.effects
        if name in CONDITIONS or ("effects", name) not in named or encode(name) in options
    ]
    borne = (entry for who in state.combatants.values() for entry in borne_by(who, unseen))
    return with_all_they_name(rules, [*common, *borne])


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


def only(options: dict[str, Any], known: set[Entry]) -> dict[str, Any]:
    """Rule options, with no ability or effect but these."""
    kept = dict(options)
    for table in TABLES:
        entries = kept.pop(table, {})
        if entries := {name: one for name, one in entries.items() if (table, name) in known}:
            kept[table] = entries
    return kept
