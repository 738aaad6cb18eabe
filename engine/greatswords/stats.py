"""Combat Rating, the cap, and what goes into a roll and an AC (G1 to G3, G6)."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from affray.engine.conditions import attack_terms, defense_terms
from affray.engine.notation import parse_dice
from affray.engine.ruleset import word_of
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Term
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, keyed
from affray.events.limits import Count
from affray.events.sheets import Sheet, Weapon

if TYPE_CHECKING:
    from affray.engine.greatswords import Greatswords

CLASSES = {"fighter": (1, 1), "cleric": (2, 3), "thief": (2, 3), "mage": (1, 2)}

_HIT_DICE = re.compile(r"\+?([0-9]{0,6})(?:\.[0-9]+|/([1-9][0-9]{0,5}))?")


def rated(rules: "Greatswords", sheet: Sheet) -> Sheet:
    """The sheet with its `cr` worked out (G1h)."""
    stats = keyed(sheet.stats, (*rules.stats, *rules.sheet_only))
    convert(stats.get("shield", 0), Count, "shield")
    derived = _derived_rating(rules, stats)
    return replace(sheet, stats=stats | {"cr": convert(stats.get("cr", derived), Count, "cr")})


def _derived_rating(rules: "Greatswords", stats: Mapping[str, int | str]) -> int:
    if "cr" in stats:
        return 0
    if "hit_dice" in stats:
        found = _HIT_DICE.fullmatch("".join(str(stats["hit_dice"]).split()))
        if not found or not found[0].strip("+"):
            problem = f"{quoted(stats['hit_dice'])} is not a number such as 3, 0.5 or 1/2"
            raise BadInput(problem + "; give one, or give `cr`", "hit_dice")
        return int(found[1] or 0) // int(found[2] or 1)
    if "class" not in stats:
        return 0
    share, whole = rules.classes[word_of(str(stats["class"]), rules.classes, "class")]
    return convert(stats.get("level", 0), Count, "level") * share // whole


def cap_of(weapon: Weapon) -> int:
    return parse_dice(weapon.damage).maximum


def defended(who: Combatant, declaration: Declaration) -> int:
    """How much of its CR it has moved to its AC (G6)."""
    rating = who.stats["cr"]
    return rating if declaration.defend is True else min(declaration.defend, rating)


def roll_terms(state: State, who: Combatant, declaration: Declaration) -> list[Term]:
    """What a combat roll and a resisting roll have in common (G3, G5h)."""
    stats = who.stats
    return [
        ("cr", stats["cr"], "G3"),
        ("defend", -defended(who, declaration), "G6"),
        ("ability", stats["ability"], "G3"),
        ("magic", stats["magic"], "G3"),
        ("weapon", who.weapon.bonus, "G3"),
        *attack_terms(state, who, "G3h"),
    ]


def runs_from(state: State, target: Combatant, attacker: Combatant) -> bool:
    """Whether `attacker` has the advantage of G11. A missile weapon gains nothing (C2)."""
    return state.declaration(target.id).action == "retreat" and not attacker.weapon.range


def armor_terms(state: State, target: Combatant, attacker: Combatant) -> tuple[Term, ...]:
    terms = [("ac", target.stats["ac"], "G1")]
    if moved := defended(target, state.declaration(target.id)):
        terms.append(("defend", moved, "G6"))
    if target.stats["shield"] and runs_from(state, target, attacker):
        terms.append(("shield", -target.stats["shield"], "G11"))
    return (*terms, *defense_terms(state, target, "G3h"))
