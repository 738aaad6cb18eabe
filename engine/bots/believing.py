"""What a bot supposes of hidden enemies: that anything may work, until its side sees it fail.

A belief is written in the rules' own words, so that judging and rollouts need no special case.
"""

from collections import Counter
from collections.abc import Iterator
from copy import copy

from msgspec.structs import replace

from affray.engine.abilities.carrying import carried
from affray.engine.abilities.occasions import Occasion, passes
from affray.engine.commands.groups import stem_of
from affray.engine.state import Combatant, Resisted, State
from affray.events.abilities import Ability, Deed, Test

Kinds = frozenset[str]

_DOUBT = 3  # rounds for which one stopped blow counts, since a shield may have been spent on it
_PROOF = 3  # stopped blows after which a fight may be given up
_MORALE = 7
_IN_PLAIN_SIGHT = {"hp_percent", "damage", "distance", "round"}


def believed(state: State, me: Combatant) -> State:
    """`state` is the fight as its side sees it, and stays as it is."""
    seen = sorted(one for one in state.resisted if _is_of_side(state, one.source, me.side))
    abilities = dict(state.rules.abilities)
    for name, ability in carried(state, me, "used"):
        abilities[name] = _hoped(state, me, name, ability, seen)
    belief = copy(state)
    belief.combatants = dict(state.combatants)
    guards = dict(_guards(state, seen))
    ours = _kinds_at_hand(state, me.side) if guards or state.risers else frozenset()
    scares = any(one.save and one.save.kind == "morale" for _, one in carried(state, me, "used"))
    for who in state.combatants.values() if guards or state.risers or scares else ():
        if not who.hidden:
            continue
        supposed = {
            f"resists {sorted(kinds)} {how}": _guard(kinds, how, ours)
            for (group, kinds), how in guards.items()
            if group == _group(who.id)
        }
        if who.rises > 0:
            # A blow that would keep it down has not been struck yet.
            blows = (one for one in seen if (one.target, one.how) == (who.id, "outlasted"))
            untried = ours.difference(*(_kinds_in(state, blow) for blow in blows))
            mending = Deed(regenerate=1, except_=tuple(sorted(untried)))
            supposed["regenerates"] = Ability(when=("round_ends",), does=(mending,))
        abilities |= supposed
        belief.moments = belief.moments.union(*(one.when for one in supposed.values()))
        morale = _MORALE if scares else None
        belief.combatants[who.id] = replace(who, abilities=tuple(supposed), morale=morale)
    belief.rules = replace(state.rules, abilities=abilities)
    return belief


def is_proved(state: State, side: str, who: Combatant) -> bool:
    """Whether a side has seen enough to be sure of what it believes `who` to be proof against."""
    seen = (one for one in state.resisted if (one.target, one.how) == (who.id, "stopped"))
    return not who.hidden or sum(_is_of_side(state, one.source, side) for one in seen) >= _PROOF


def _is_of_side(state: State, who: str, side: str) -> bool:
    return who in state.combatants and state.combatants[who].side == side


def _group(who: str) -> str:
    """What is true of one ghoul is taken to be true of all."""
    return stem_of(who) or who


def _hoped(
    state: State, me: Combatant, name: str, ability: Ability, seen: list[Resisted]
) -> Ability:
    """With its tests of hidden figures replaced by a list of those who are known to fail them."""
    if all(map(_can_be_seen, (*ability.if_, *ability.unless))):
        return ability
    spared = [_group(one.target) for one in seen if (one.how, one.ability) == ("unaffected", name)]
    occasion = Occasion("used", me)
    in_view = (who for who in state.combatants.values() if not who.hidden)
    spared += [who.id for who in in_view if not passes(state, ability, occasion, who)]
    unless = [*filter(_can_be_seen, ability.unless), *[Test(who=tuple(spared))] * bool(spared)]
    return replace(ability, if_=tuple(filter(_can_be_seen, ability.if_)), unless=tuple(unless))


def _can_be_seen(test: Test) -> bool:
    figures = {*test.at_least, *test.at_most}
    return test.of == "self" or (not (test.tag or test.item) and figures <= _IN_PLAIN_SIGHT)


def _guards(state: State, seen: list[Resisted]) -> Iterator[tuple[tuple[str, Kinds], str]]:
    """For a group and some kinds of damage, how much seems to be prevented. The last counts."""
    blows = [(one, _kinds_in(state, one)) for one in seen if one.how in ("stopped", "softened")]
    times = Counter((one.target, kinds) for one, kinds in blows)
    for one, kinds in sorted(blows, key=lambda blow: blow[0].how == "softened"):
        if times[one.target, kinds] > 1 or state.round - one.round <= _DOUBT:
            yield (_group(one.target), kinds), "all" if one.how == "stopped" else "half"


def _kinds_in(state: State, blow: Resisted) -> Kinds:
    if ability := state.rules.abilities.get(blow.ability):
        return frozenset(kind for deed in ability.does for kind in deed.kind)
    source = state.combatants[blow.source]
    return _weapon_kinds(state, source, blow.tags)


def _weapon_kinds(state: State, who: Combatant, tags: tuple[str, ...]) -> Kinds:
    """As in a fight with abilities, which this one may not be known to be."""
    return frozenset((*tags, *(stat for stat in state.rules.kind_stats if who.stats[stat] > 0)))


def _kinds_at_hand(state: State, side: str) -> Kinds:
    kinds = {
        kind for one in state.rules.abilities.values() for deed in one.does for kind in deed.kind
    }
    for who in map(state.combatants.__getitem__, state.sides.get(side, ())):
        kinds.update(*(_weapon_kinds(state, who, weapon.tags) for weapon in who.weapons))
    return frozenset(kinds)


def _guard(kinds: Kinds, how: str, ours: Kinds) -> Ability:
    """Against blows of these kinds, unless they are also of one that has not been tried."""
    untried = ours - kinds
    return Ability(
        when=("about_to_be_wounded",),
        if_=(Test(kind=tuple(sorted(kinds))),) if kinds else (),
        unless=(Test(kind=tuple(sorted(untried))),) if untried else (),
        does=(Deed(prevent="all" if how == "all" else "half"),),
    )
