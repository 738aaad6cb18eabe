"""The damage that one attack of a log could have done, as things stood before its dice."""

from collections import defaultdict
from collections.abc import Hashable
from fractions import Fraction

from msgspec.structs import replace

from affray.engine.conditions import in_force
from affray.engine.fold import evolve
from affray.engine.ground import can_strike
from affray.engine.odds.crowd import among
from affray.engine.odds.tree import Tree, Unsolvable, table_copy
from affray.engine.state import Round, State
from affray.events.commands import Declaration, Declare, Event
from affray.events.consequences import Judged, Measured, RollAsked, Rolled, StatusChanged

# The roll that opens an attack, and all that belong to it.
ATTACKS = {
    "combat": ("combat", "resist", "critical"),
    "attack": ("attack", "defense", "damage"),
    "free_attack": ("free_attack", "free_defense", "free_damage"),
    "harm": ("harm",),
}


def damage_settled(event: Event) -> tuple[str, str, int] | None:
    """Who attacked whom, and for how much, if this event is the one that settles it."""
    match event:
        case Judged(who, against):
            return who, against, event.damage + event.extra
        case Measured(who, against, damage=int(amount)):
            return who, against, amount
        case Rolled(who, "damage" | "free_damage" | "harm", against):
            return who, against, max(event.total, 0)
    return None


def attack_odds(state: State, roll: Rolled) -> dict[int, Fraction]:
    """The chance of each amount, from `state` just before the attack's first `roll`."""
    raise Unsolvable("not yet")

    def note(event: Event) -> Hashable:
        settled = damage_settled(event)
        return settled if settled and settled[:2] == (roll.who, roll.against) else None

    odds = defaultdict[int, Fraction](Fraction)
    tree = Tree({}, note, purposes=ATTACKS[roll.purpose])
    for leaf in tree.leaves(table_copy(_alone(state, roll))):
        odds[leaf.notes[0][2]] += leaf.chance
    return dict(sorted(odds.items()))


def likeness(state: State, roll: Rolled) -> Hashable:
    """Two attacks of one fight that agree in this have the same odds, whoever makes them."""
    pair = state.combatants[roll.who], state.combatants[roll.against]
    sheets = [
        (who.weapon, *who.stats.values(), *in_force(state, who), _anonymous(state, who.id, roll))
        for who in pair
    ]
    reaches = can_strike(pair[0], pair[0].at, pair[1]), can_strike(pair[1], pair[1].at, pair[0])
    groups = state.this_round.groups
    crowds = [groups.get((other.id, who.side)) for who, other in (pair, pair[::-1])]
    return roll.purpose, roll.terms, *sheets, reaches, *crowds


def _anonymous(state: State, name: str, roll: Rolled) -> Hashable:
    declared = _reduced(state, name, roll)
    return len(declared.targets), replace(declared, targets=(), to=None)


def _alone(state: State, roll: Rolled) -> State:
    """The fight of these two only, paused at that roll, however many others there are."""
    now, who, against = state.this_round, roll.who, roll.against
    declared = {name: _reduced(state, name, roll) for name in sorted((who, against))}
    swept = [name for one in declared.values() for name in one.targets if name not in declared]
    pair = among(state, dict.fromkeys([*declared, *swept]))
    for name in swept:
        evolve(pair, StatusChanged(name, "fled", "C12"))
    groups = (against, state.combatants[who].side), (who, state.combatants[against].side)
    pair.this_round = Round(
        declares={name: Declare(name, one, by="gm") for name, one in declared.items()},
        groups={group: now.groups[group] for group in groups if group in now.groups},
        order=now.order[now.turn : now.turn + 1],
        turn=0 if now.order else -1,
    )
    # An interposer's roll can bar this one, so it is made again even if it came first.
    if against < who and (against, "combat", who, 0) in now.rolls and declared[against].targets:
        who, against = against, who
    pair.asked = RollAsked(0, who, roll.purpose, against, roll.dice)
    return pair


def _reduced(state: State, name: str, roll: Rolled) -> Declaration:
    """Its declaration, less whatever cannot bear on this attack's damage."""
    declared = replace(state.declaration(name), does=(), note="", force=False)
    if name == roll.who:
        return replace(declared, interpose=False)
    if roll.purpose == "combat" and not (declared.interpose and roll.who in declared.targets):
        return replace(declared, targets=())
    return declared
