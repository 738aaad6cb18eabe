"""What an event leaves unsaid, read from the state just after it: distances, options, tables.

A log that is explained need not be sound, so nothing here counts on an id or a die being known.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from affray.engine import ground
from affray.engine.conditions import skipping
from affray.engine.state import Combatant, State
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.explain.ledger import Ledger, Remark
from affray.replays.story.words import Names, die_name, listed

Said = Iterator[Remark]

_MOST_NAMED = 4


def circumstances(event: Event, state: State, book: Ledger, name: Names) -> Said:
    if isinstance(event, did.Moved) and event.gait == "walk":
        if (walk := book.walk(event.who)) and walk.steps > event.steps:
            yield f"That makes {walk.steps * ground.SQUARE} ft this round.", event.rule
    elif isinstance(event, did.Lapsed) and (who := state.combatants.get(event.who)):
        target = state.combatants.get(event.target)
        if event.why == "still_threatened":
            yield from _unbeaten(state, who, name)
        elif event.why in ("too_far", "held_off") and target:
            yield _gap(who, target, name)
            yield from _halt(state, book, who, event.why, name)
    elif isinstance(event, did.Judged):
        yield from _natural_twenty(event, state)
    elif isinstance(event, did.Measured):
        who, other = state.combatants.get(event.who), state.combatants.get(event.against)
        if who and other:
            yield from _slide(event, getattr(state.rules, "ladder", ()))
            yield from _undeclared(event, state, name)
            yield from _comeback(event, state, who, other, name)


def _some(ids: Iterable[str], name: Names) -> str:
    ordered = sorted(ids)
    more = [f"{len(ordered) - _MOST_NAMED:,} more"] if len(ordered) > _MOST_NAMED else []
    return listed([*map(name, islice(ordered, _MOST_NAMED)), *more])


def _gap(who: Combatant, other: Combatant, name: Names) -> Remark:
    weapon, apart = who.weapon, ground.distance(who.at, other.at)
    limit = f"range is {weapon.range}" if weapon.range else f"reach is {weapon.reach}"
    whose = f"{name(who.id)}'s {limit} ft ({weapon.name})"
    return f"{name(other.id)} is {apart} ft away, and {whose}.", "C2"


def _halt(state: State, book: Ledger, who: Combatant, why: str, name: Names) -> Said:
    """Why it got no nearer."""
    declared, walk = state.declaration(who.id), book.walk(who.id)
    if why == "held_off":
        longer = _some(ground.threats(state, who.side, who.at, who.weapon.reach), name)
        yield f"Nobody walks while threatened by a longer reach, here by {longer}.", "S7h"
    elif not state.rules.walking:
        yield "Nobody walks in this fight, as the option `walking` is off.", "C5"
    elif declared.interpose or declared.disengage or declared.targets[1:]:
        yield "One who sweeps, interposes or disengages does not walk.", "G4h"
    elif beside := list(ground.enemies_near(state, who.side, who.at, ground.SQUARE)):
        yield f"Nobody walks while next to an enemy, here {_some(beside, name)}.", "C5"
    elif (walk.steps if walk else 0) >= ground.pace(who):
        yield f"{name(who.id)}'s speed of {who.speed} ft allows no further step.", "C5"


def _unbeaten(state: State, who: Combatant, name: Names) -> Said:
    contests = state.this_round.contests
    enemies = ground.threats(state, who.side, who.at)
    left = (one for one in enemies if contests.get(("disengage", who.id, one)) != who.id)
    yield f"It takes beating every enemy that threatens, and so {_some(left, name)} too.", "G16h"


def _natural_twenty(verdict: did.Judged, state: State) -> Said:
    roll = state.this_round.rolls.get((verdict.who, "combat", verdict.against, 0))
    if verdict.critical and (effect := state.declaration(verdict.who).on_critical):
        yield f"The declared effect, {effect}, comes in place of the extra damage.", "G14"
    elif roll and roll.faces == (20,) and not getattr(state.rules, "criticals", True):
        yield "A natural 20 adds nothing here, as the option `criticals` is off.", "G14"


def _slide(verdict: did.Measured, ladder: tuple[str, ...]) -> Said:
    if verdict.base in ladder and verdict.damage in ladder and verdict.damage != verdict.base:
        start, stop = ladder.index(verdict.base), ladder.index(str(verdict.damage))
        way = 1 if stop > start else -1
        sizes = ", ".join(die_name(ladder[size]) for size in range(start, stop + way, way))
        end = ", which is its end" if stop in (0, len(ladder) - 1) else ""
        yield f"{'Up' if way > 0 else 'Down'} the ladder: {sizes}{end}.", "S5h"


def _undeclared(verdict: did.Measured, state: State, name: Names) -> Said:
    """Where the exchange was not the one that either had declared."""
    defender, declared = name(verdict.against), state.declaration(verdict.against).defense
    if (declared, verdict.defense) == ("parry", "dodge"):
        yield f"{defender} holds no weapon that can parry, and so dodges.", "S3h"
    elif (declared, verdict.defense) == ("counter", "dodge"):
        yield f"Nobody counters a free attack, so {defender} dodges.", "S9h"
    wanted = not verdict.free and "close" in state.declaration(verdict.who).goals
    if wanted and "close" not in verdict.goals:
        yield f"{defender} is in reach already, so the goal close is dropped at no cost.", "S7h"


def _comeback(
    verdict: did.Measured, state: State, who: Combatant, defender: Combatant, name: Names
) -> Said:
    if verdict.free or not (verdict.passive or verdict.depth):
        return
    if verdict.passive:
        yield "One who counters strikes back, if still standing and in reach.", "S3h"
    elif skipping(state, defender):
        yield f"{name(defender.id)} is losing the round, and so has no reaction.", "S8h"
        return
    elif needs := sorted(getattr(state.rules, "reactions", {}).items(), key=lambda one: one[1]):
        depths = listed(f"{depth} for {reaction}" for reaction, depth in needs)
        yield f"It takes a depth of {depths}.", "S8h"
    if defender.weapon.range:
        yield f"{name(defender.id)} holds a missile weapon, and has nobody in reach.", "C2"
    elif not ground.threatens(defender, who):
        yield _gap(defender, who, name)
