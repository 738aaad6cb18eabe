"""What an event leaves unsaid, read from the state just after it: distances, options, tables.

A log that is explained need not be sound, so nothing here counts on an id or a die being known.
"""

from collections.abc import Iterator, Mapping

from affray.engine import ground
from affray.engine.abilities.carrying import regeneration
from affray.engine.abilities.landing import MOST_WAVES
from affray.engine.state import Combatant, State
from affray.engine.telling.words import Remark, gap, listed, plain, some, square
from affray.events import consequences as did
from affray.events.commands import Declaration, Declare
from affray.replays.explain.causes import Entry
from affray.replays.story.changes import spent
from affray.replays.story.words import Wording

Said = Iterator[Remark]

_ON_A_MAP = {
    "no_path": "Walls or shut doors bar every way, and nobody cuts a wall's corner.",
    "blocked": "Nobody walks through an enemy, so it goes as far as it can.",
    "queued": "A walker may pass through friends, but must end on a square with room.",
    "no_way_out": "It can reach no way out, and so cowers where it is.",
}


def circumstances(entry: Entry, state: State, walks: Mapping[str, Entry], name: Wording) -> Said:
    """Remarks on an entry. `walks` has each combatant's steps so far in this round."""
    event, causes = entry.event, [cause.event for cause in entry.causes]
    own = list(name.teller_for(event).remarks(event, state, causes, name))
    match event:
        case Declare():
            yield from _own_help(event.declaration, state, name)
        case did.Moved(gait="walk"):
            if (walk := walks.get(event.who)) and walk.event.steps > event.steps:
                yield f"That makes {walk.event.steps * ground.SQUARE} ft this round.", event.rule
        case did.Lapsed(why="too_far") if who := state.combatants.get(event.who):
            yield from _distance(event, who, state, name)
            own = own or list(_halt(state, walks.get(who.id), who, name))
        case did.Lapsed(why="no_line") if who := state.combatants.get(event.who):
            yield from _no_line(event, who, state, name)
        case did.Lapsed() if event.why in _ON_A_MAP:
            yield _ON_A_MAP[event.why], event.rule
            if event.why == "queued" and state.map and state.map.per_square:
                yield f"A square here has room for {state.map.per_square}.", event.rule
        case did.Moved(gait="aside"):
            yield "One who has no room where it is goes to the nearest free square.", event.rule
        case did.StatusChanged(rule="M7"):
            yield "On a map, one who retreats has fled only on reaching a way out.", event.rule
        case did.Lapsed(why="trigger_limit"):
            yield f"One blow sets off at most {MOST_WAVES} waves of triggers.", event.rule
        case did.Used() | did.Scarred() | did.Lapsed(why="unaffected"):
            yield from _about(event.ability, state)
            if isinstance(event, did.Lapsed) and (who := state.combatants.get(event.target)):
                yield from () if who.hidden else _traits(who, name)
        case did.Rolled(purpose="morale", rule="A8"):
            yield "All of its side who have that morale share this roll.", event.rule
        case did.ConditionGained():
            yield from _condition(event.effect, state)
        case did.Skipped(rule="C7") | did.Compelled():
            if did.ConditionGained not in map(type, causes):  # which would quote it already
                yield from _condition(event.why, state)
        case did.StatusChanged(rule="A9") if event.rises:
            yield "One who will rise can still be attacked, and the fight goes on.", event.rule
            if found := regeneration(state, state.combatants[event.who]):
                yield from _about(found[0], state)
    yield from own


def _about(ability: str, state: State) -> Said:
    """Quote an ability's `about`. That of an effect is quoted where it is gained."""
    known = state.rules.abilities.get(ability)
    if known and known.about and ability not in state.rules.effects:
        yield f"Of {plain(ability)}: “{known.about}”", "A1"


def _condition(effect: str, state: State) -> Said:
    if (condition := state.rules.effects.get(effect)) and condition.about:
        yield f"Of {plain(effect)}: “{condition.about}”", "C7"


def _traits(who: Combatant, name: Wording) -> Said:
    """What an ability's tests most often ask about."""
    tags = [f"the tag {plain(tag)}" for tag in who.tags]
    conditions = [f"the condition {plain(effect)}" for effect in sorted(who.conditions)]
    traits = listed([*tags, *conditions, f"{who.hp} of {who.max_hp} hp"])
    yield f"{name(who.id)} has {traits}.", "A4"


def _own_help(declared: Declaration, state: State, name: Wording) -> Said:
    """Quote a ruleset's help for the declared action, and for options that it gives no words."""
    rules = state.rules
    if about := rules.actions.get(declared.action):
        yield f"Of {plain(declared.action)}: “{about}”", ""
    for option in declared.options:
        if option in rules.declares and option not in name.teller.clauses(declared):
            yield f"Of {plain(option)}: “{rules.declares[option].about}”", ""


def _distance(lapse: did.Lapsed, who: Combatant, state: State, name: Wording) -> Said:
    target, ability = state.combatants.get(lapse.target), state.rules.abilities.get(lapse.ability)
    if target and not lapse.ability:
        yield gap(who, target, name)
    elif ability and (at := target.at if target else state.declaration(who.id).to):
        apart = f"{name(lapse.target) or 'The spot'} is {ground.distance(who.at, at)} ft away"
        limit = f", and {plain(lapse.ability)}'s range is {ability.range} ft"
        yield f"{apart}{limit if ability.range else ''}.", "A3"


def _no_line(lapse: did.Lapsed, who: Combatant, state: State, name: Wording) -> Said:
    target = state.combatants.get(lapse.target)
    if at := target.at if target else state.declaration(who.id).to:
        between = f"between {name(who.id)} at {square(who.at)} and {square(at)}"
        yield f"A wall or a shut door stands {between}: no clear line.", lapse.rule


def _halt(state: State, walk: Entry | None, who: Combatant, name: Wording) -> Said:
    """Why it got no nearer."""
    if state.declaration(who.id).stay:
        yield f"{name(who.id)} declared that it would not walk.", "C5"
    elif not state.rules.walking:
        yield "Nobody walks in this fight, as the option `walking` is off.", "C5"
    elif beside := sorted(ground.pinning(state, who.side, who.at)):
        yield f"Nobody walks while next to an enemy, here {some(beside, name)}.", "C5"
    elif (spent(walk.event) if walk else 0) >= ground.pace(who) and not who.hidden:
        yield f"{name(who.id)}'s speed of {who.speed} ft allows no further step.", "C5"
