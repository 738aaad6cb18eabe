"""Damage, healing and effects from typed words: in a ruling (C11), or as the GM's act (C12)."""

from collections.abc import Mapping
from typing import Any

from affray.cli.play.words import Words, ids_by_name, table_of
from affray.engine.state import Combatant, State
from affray.events.commands import Deed, Deeds
from affray.events.lenient import convert

DEEDS = ("damage", "heal", "effect")


def present(state: State) -> list[Combatant]:
    return [who for who in state.combatants.values() if who.status != "fled"]


def read_deeds(state: State, words: Words) -> Deeds:
    """What a ruled action does, as in `damage orc 2d6, heal ayla 4, effect orc stun`."""
    deeds = []
    while words:
        kind = words.pick("", "deed", table_of(DEEDS))
        deeds.append(convert(read_deed(state, words, kind, ids_by_name(state)), Deed))
        words.skip("and")
    return tuple(deeds)


def read_deed(state: State, words: Words, kind: str, names: Mapping[str, str]) -> dict[str, Any]:
    """A target, which is one of `names`, with its damage, healing or effect, in either order."""
    effects = table_of(state.rules.effect_names())
    value: int | str | None = None
    if not (target := words.take(names)):
        if kind == "effect":
            value = words.take(effects)
        elif words.at_amount:
            value = words.amount()
        words.skip("to", "on")
        target = words.combatant("Whom?", state, present(state), names)
    if value is None:
        words.skip("by", "for")
        if kind == "effect":
            value = words.pick("Which effect?", kind, effects)
        else:
            value = words.amount("How much? (a number, or dice)")
    fields: dict[str, Any] = {"target": target, kind: value}
    while kind == "damage" and words.skip("kind", "of"):
        fields.setdefault("kind", []).append(words.word("Of what kind? (such as fire)"))
    if kind == "effect" and (words.skip("for", "rounds") or words.at_number):
        fields["rounds"] = words.number("For how many rounds?")
        words.skip("round", "rounds")
    return fields
