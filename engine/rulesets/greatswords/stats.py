"""What goes into a roll and an AC (G2, G3, G6)."""

from affray.engine.abilities.changes import defense_changes
from affray.engine.ground import cover_terms
from affray.engine.round.conditions import attack_terms, defense_terms
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Term


def defended(who: Combatant, declaration: Declaration) -> int:
    """How much of its CR it has moved to its AC (G6)."""
    if not declaration.defend:
        return 0
    rating = who.stats["cr"]
    return rating if declaration.defend is True else min(declaration.defend, rating)


def roll_terms(state: State, who: Combatant, declaration: Declaration) -> list[Term]:
    """What a combat roll and a resisting roll have in common (G3, G5h)."""
    stats = who.stats
    return [
        ("cr", stats["cr"], "G3"),
        ("defend", -defended(who, declaration) if declaration.defend else 0, "G6"),
        ("ability", stats["ability"], "G3"),
        ("magic", stats["magic"], "G3"),
        ("weapon", who.weapon.bonus, "G3"),
        *(attack_terms(state, who, "G3h") if who.conditions else ()),
    ]


def runs_from(state: State, target: Combatant, attacker: Combatant) -> bool:
    """Whether `attacker` has the advantage of G11. A missile weapon gains nothing (C2)."""
    return state.declaration(target.id).action == "retreat" and not attacker.weapon.range


def armor_terms(state: State, target: Combatant, attacker: Combatant) -> tuple[Term, ...]:
    terms, declared = [("ac", target.stats["ac"], "G1")], state.declaration(target.id)
    if declared.defend and (moved := defended(target, declared)):
        terms.append(("defend", moved, "G6"))
    if target.stats["shield"] and runs_from(state, target, attacker):
        terms.append(("shield", -target.stats["shield"], "G11"))
    if state.map:
        terms += cover_terms(state, attacker, target)
    if target.conditions:
        terms += defense_terms(state, target, "G3h")
    if "always" in state.moments:
        terms += defense_changes(state, target, attacker)
    return tuple(terms)
