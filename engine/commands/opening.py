"""A fight's first event: making it, changing it for a what-if, and checking it for an audit."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from affray.engine.commands.roster import enlist, muster
from affray.engine.dice.notation import Dice, parse_dice
from affray.engine.dice.sources import BorrowedDice, CommittedDice, DiceSource, seed_key
from affray.engine.ground import check_squares
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.kit.options import Condition
from affray.engine.kit.registry import StandIn, find_ruleset, options_in, rules_of
from affray.engine.kit.ruleset import Ruleset
from affray.engine.maps import map_of
from affray.events.codec import encode
from affray.events.commands import FORMAT, Start
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import spelt
from affray.events.limits import MAX_STAT
from affray.events.outlines import CopyOf, Outline
from affray.events.sheets import Sheet, Weapon

# What format 1 lacks. Of these options and traits, one that is off or empty is left out.
_NEWER_OPTIONS = {"abilities", "longest_effect", "pursuit", "ground", "everyone", "zones"}
_NEWER_TRAITS = set(Condition.__struct_fields__[Condition.__struct_fields__.index("helpless") :])
_OLD_SHEET = Sheet.__struct_fields__.index("meta") + 1
_OLD_WEAPON = Weapon.__struct_fields__.index("natural") + 1

_SOURCES = {
    ("seed",),
    ("entered",),
    ("entered", "seed"),
    ("committed",),
    ("borrowed", "seed"),
    ("borrowed", "entered", "seed"),
}


def opening(rules: Ruleset, roster: Sequence[Sheet], **fields: Any) -> Start:
    """The first event, for a roster that `muster` has completed."""
    return Start(
        by="gm",
        format=FORMAT,
        ruleset=rules.name,
        revision=rules.revision,
        rules=options_of(rules),
        roster=tuple(roster),
        **fields,
    )


def format_of(start: Start) -> int:
    """The format that a first event must name. With no `common_revision`, the lowest that fits."""
    if "common_revision" in start.rules:
        return FORMAT
    conditions = start.rules.get("effects", {}).values()
    is_new = (
        start.follows
        or start.hidden
        or start.copy
        or start.rules.keys() & _NEWER_OPTIONS
        or any(condition.keys() & _NEWER_TRAITS for condition in conditions)
        or any(map(_is_new, start.roster))
    )
    return 2 if is_new else 1


def _is_new(sheet: Sheet) -> bool:
    return any(astuple(sheet)[_OLD_SHEET:]) or not all(map(_is_old, sheet.weapons))


def _is_old(weapon: Weapon) -> bool:
    if isinstance(weapon.damage, tuple) or any(astuple(weapon)[_OLD_WEAPON:]):
        return False
    dice = parse_dice(weapon.damage)
    return isinstance(dice, Dice) and 1 <= dice.maximum <= 2 * MAX_STAT


class WholeTable(dict[str, Any]):
    """A table that takes the old one's place in `restarted`, so what it leaves out is gone."""


def restarted(
    start: Start,
    *,
    revision: int | None = None,
    rules: Mapping[str, Any] | None = None,
    roster: Sequence[Sheet] | None = None,
) -> Start:
    """A first event with another revision, some other options or another roster."""
    ruleset = find_ruleset(start.ruleset, start.revision if revision is None else revision)
    known = ruleset.__struct_fields__
    kept = {name: value for name, value in options_in(start).items() if name in known}
    with located("rules"):
        anew = remade(_merged(kept, rules or {}).get("effects"))
        resolved = ruleset.resolve(_merged(_unmade(kept, anew), rules or {}))
    changed = replace(
        start,
        revision=ruleset.revision,
        rules=_options_as_in(start, resolved),
        roster=muster(resolved, start.roster if roster is None else roster),
    )
    return replace(changed, format=format_of(changed))


def remade(effects: object) -> set[str]:
    """A log has an effect's deeds as abilities (A7). The names of those that are given anew."""
    return {
        name + ending
        for name, effect in (effects.items() if isinstance(effects, Mapping) else ())
        for key, ending in (("each_round", ""), ("at_end", "_ends"))
        if isinstance(effect, Mapping) and spelt(key, [*map(str, effect)]) in effect
    }


def _unmade(options: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Without those of these abilities that its effects have."""
    effects, abilities = dict(options.get("effects", {})), dict(options.get("abilities", {}))
    for name, effect in effects.items():
        carried = effect.get("abilities", ())
        for made in names.intersection(carried, (name, f"{name}_ends")):
            carried = [one for one in carried if one != made]
            effects[name] = effect | {"abilities": carried}
            del abilities[made]
    return options | {"effects": effects, "abilities": abilities} if names else options


def _merged(old: Any, new: Any) -> Any:
    """A table changes the keys that it gives. Of a list, it changes entries by number, from 1."""
    if isinstance(new, WholeTable):
        return new
    if isinstance(old, list) and isinstance(new, Mapping):
        numbered = {str(number): entry for number, entry in enumerate(old, 1)}
        if not all(str(key).isdigit() for key in new):
            return [_merged(old[0], new)] if len(old) == 1 else new
        return list(_merged(numbered, new).values())
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    changes = {spelt(str(name), old): value for name, value in new.items()}
    return {**old, **{name: _merged(old.get(name), value) for name, value in changes.items()}}


def options_of(rules: Ruleset) -> dict[str, Any]:
    """Every option and table, as plain values."""
    options = msgspec.json.decode(encode(rules), type=dict[str, Any])
    for condition in options["effects"].values():
        for trait in _NEWER_TRAITS:
            if not condition[trait]:
                del condition[trait]
    late = rules.off_at_first() if rules.common_revision == 1 else ()
    for option in ("abilities", "ground", "everyone", "zones", *late):
        if not options[option]:
            del options[option]
    for option in rules.added_options:
        if options[option] == getattr(type(rules)(), option):
            del options[option]
    return options


def _options_as_in(start: Start, rules: Ruleset) -> dict[str, Any]:
    """An older log keeps its format while it keeps its common rules."""
    options = options_of(rules)
    if start.format < 3 and rules.common_revision == 1:
        del options["common_revision"]
    return options


def check_opening(start: Start) -> None:
    """Raise BadInput unless this is a first event that `opening` could have made."""
    rules = rules_of(start)
    if start.copy:  # which has only some of the roster
        _check_copy(rules, start, start.copy)
        return
    options = _options_as_in(start, rules)
    written = (rules.name, encode(options)) == (start.ruleset, encode(start.rules))
    if not (written or isinstance(rules, StandIn)):
        raise BadInput("the ruleset's name and every option must be written out in full", "rules")
    if encode(muster(rules, start.roster)) != encode(start.roster):
        raise BadInput("every combatant's stats and square must be written out in full", "roster")
    if start.dice not in _SOURCES:
        raise BadInput(f"{quoted(start.dice)} are not sources that go together", "dice")
    if ("seed" in start.dice) != (start.seed is not None):
        raise BadInput("a seed is recorded exactly when the dice come from one", "seed")
    if ("borrowed" in start.dice) != (start.parent is not None):
        raise BadInput("a parent is recorded exactly when dice are borrowed", "parent")
    for lent in start.parent.faces if start.parent else ():
        if not parse_dice(lent.dice).can_show(lent.faces):
            raise BadInput(f"{quoted(lent.dice)} cannot show {quoted(lent.faces)}", "parent")
    if starts_with_secrets(start) and (start.binds or not (start.blind or start.seed is not None)):
        raise BadInput("a whole log with secrets has a `blind` or a seed, and binds nothing")
    if (start.by, start.format) != ("gm", format_of(start)):
        raise BadInput(f"such a fight is started by the GM, in format {format_of(start)}")


def _check_copy(rules: Ruleset, start: Start, copy: CopyOf) -> None:
    # Orders and spent uses may name an ability or an effect that nobody in view has.
    roster = [replace(sheet, orders=None, uses={}, max_uses={}) for sheet in start.roster]
    everyone: list[Sheet | Outline] = [
        *(enlist(rules, sheet) for sheet in roster),
        *copy.outlines,
    ]
    if len({one.id for one in everyone}) < len(everyone):
        raise BadInput("an id is given twice", "roster")
    for one in everyone:
        if one.conditions.keys() - rules.effects.keys():
            raise BadInput(f"{quoted(one.id)} has a condition that is not defined", "roster")
    if encode(everyone[: len(roster)]) != encode(roster):
        raise BadInput("every combatant's stats must be written out in full", "roster")
    if rules.ground:
        check_squares(map_of(rules.ground), everyone)  # type: ignore[arg-type]


def dice_source_for(start: Start, secret: bytes | None = None) -> DiceSource:
    if "committed" in start.dice:
        if not secret:
            raise BadInput("this fight has committed dice, so only its host's secret can play it")
        return CommittedDice(secret, start.fight)
    key = seed_key(start.seed or "")
    return BorrowedDice(key, start.parent) if start.parent else DiceSource(key)
