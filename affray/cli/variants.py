"""The options that change a scenario's rules or stats."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from affray.cli.settings import parse_settings
from affray.engine.commands.opening import WholeTable, restarted
from affray.engine.kit.options import CONDITIONS, Rules
from affray.events.commands import Start
from affray.events.documents import read_document
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert, loose_key, spelt
from affray.scenarios.packs import PACKS, TABLES, Library, shipped_pack

rule_option = click.option(
    "--rule", "rules", metavar="NAME=VALUE", multiple=True, help="Change a rule option."
)
pack_option = click.option(
    "--pack", metavar="FILE", help="Play with this pack's abilities, effects and options."
)
revision_option = click.option(
    "--revision", metavar="N|latest", help="Play under this revision of the rules."
)
ruleset_option = click.option(
    "--ruleset", metavar="NAME", help="Play the roster under this ruleset, and not its own."
)
stat_option = click.option(
    "--stat",
    "stats",
    type=(str, str),
    metavar="WHO NAME=VALUE",
    multiple=True,
    help="Change a stat, or the first weapon's, of a combatant, a counted group or a side.",
)


def parse_changes(rules: Sequence[str], stats: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The `rules` and `stats` of a variant."""
    each = {
        who: parse_settings([text for name, text in stats if name == who], "--stat")
        for who, _ in stats
    }
    return {"rules": parse_settings(rules, "--rule"), "stats": each}


def with_pack(
    rules: dict[str, Any], pack: str | None, start: Start | None = None
) -> dict[str, Any]:
    """The changes of --rule, and those of --pack. Given a `start`, only those that change it."""
    if pack is None:
        return rules
    library = Library(Rules, "")
    try:
        library.add_packs([pack if pack in PACKS else convert(read_document(pack), dict[str, Any])])
    except BadInput as error:
        raise BadInput(
            error.problem, error.place.removeprefix("packs.1").lstrip("."), pack
        ) from None
    changes = library.options
    for table in changes.keys() & TABLES:
        changes[table] = {name: _laid(table, name, one) for name, one in changes[table].items()}
    if start:
        with located(file=pack):
            packed = restarted(start, rules=changes).rules
        for table in changes.keys() & TABLES:
            old, new = _entries(start.rules, table), _entries(packed, table)
            entries = {spelt(name, new): entry for name, entry in changes.pop(table).items()}
            if changed := {name: entries[name] for name in entries if new[name] != old.get(name)}:
                changes[table] = changed
    if both := [option for option in rules if spelt(option, changes) in changes]:
        raise BadInput(f"the pack changes {quoted(both[0])} too; make the change there", "--rule")
    return changes | rules


def _laid(table: str, name: str, entry: object) -> object:
    """A pack's own definition is whole, so that a key which was deleted from it is seen to go."""
    if not isinstance(entry, Mapping):
        return entry
    laid = {key: WholeTable(one) if isinstance(one, Mapping) else one for key, one in entry.items()}
    shipped = [*shipped_pack("basic")[table], *(CONDITIONS if table == "effects" else ())]
    is_defined = table == "effects" or {"does", "changes"} & set(map(loose_key, entry))
    return WholeTable(laid) if is_defined and spelt(name, shipped) not in shipped else laid


def _entries(options: Mapping[str, Any], table: str) -> dict[str, Any]:
    """Each with the abilities that it gives, since a log has a condition's deeds among those."""
    return {
        name: (entry, [options["abilities"][one] for one in entry.get("abilities", ())])
        for name, entry in options.get(table, {}).items()
    }
