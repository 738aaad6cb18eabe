"""The `tactician` bot: it starts from what `sensible` would do, and tries other answers out."""

from collections.abc import Iterator
from itertools import zip_longest
from math import sqrt

from affray.engine.abilities.changes import usable
from affray.engine.bots.attacking import attack_for
from affray.engine.bots.judging import best_use
from affray.engine.bots.rollouts import BATCH, Rollouts
from affray.engine.bots.sensible import rules_of_thumb, tried_out
from affray.engine.bots.view import BotView, believing, state_behind
from affray.engine.commands.declarations import given_options
from affray.engine.commands.requests import Request
from affray.engine.commands.turns import part_of
from affray.engine.round.actions import action_of
from affray.engine.state import HOLD
from affray.events.commands import Declaration

BUDGET = 1000  # the most turns that it may play out for one answer
_SLIGHT = 0.01  # a gain in the score that the default budget is not spent on
_TARGETS = 3  # the nearest
_OPTIONS = 5  # that it tries in one round, by turns: they gain less than targets and abilities do


def tactician(view: BotView, request: Request, *, budget: int = BUDGET) -> Declaration | str:
    """A larger `budget` also looks further ahead. One who has standing orders just follows them."""
    view = believing(view)
    first = rules_of_thumb(view, request)
    if view.me.orders:
        return first
    state = state_behind(view)
    rounds = max(round(sqrt(budget / BUDGET)), 1)
    most = budget // (sum(map(len, state.sides.values())) * rounds)
    if isinstance(first, str):
        return tried_out(view, request, first, most // 6) or first
    plans = [first, *_rivals(view, request, first, rounds)][: most * 2 // 3 // BATCH]
    if not plans[1:]:
        return first
    rollouts = Rollouts(view, request, rules_of_thumb, rounds)
    batches = max(budget // BUDGET, 1)
    better = rollouts.best(plans, most, batches, _SLIGHT / batches**2)
    if better[1:] and (both := _merged(first, *better[:2])) not in plans and view.is_legal(both):
        better[:0] = rollouts.best([better[0], both], most // 8)
    return better[0] if better else first


def _merged(first: Declaration, one: Declaration, other: Declaration) -> Declaration:
    """`one`, with the targets and options in which `other` differs from `first`."""
    names = {*given_options(first), *given_options(other)}
    changed = [
        name for name in ("targets", *sorted(names)) if other.option(name) != first.option(name)
    ]
    return one.having(**{name: other.option(name) for name in changed})


def _rivals(view: BotView, request: Request, first: Declaration, rounds: int) -> list[Declaration]:
    """Legal ones, which take turns by their kind, so that a small budget tries some of each."""
    me, state, enemies = view.me, state_behind(view), view.enemies()
    attack = first if action_of(first) == "attack" else attack_for(view, enemies)
    uses = (best_use(state, me, name, enemies) for name, _ in usable(state, me))
    abilities = [use[1] for use in sorted(filter(None, uses), key=lambda use: -use[0])]
    plain = [one for one in view.declarations() if not given_options(one)]
    options = list(_other_options(view, attack if attack.targets else first))
    skipped = (view.round - 1) * _OPTIONS % (len(options) or 1)
    kinds = [
        [attack, *abilities],
        [attack.having(targets=(enemy.id,)) for enemy in enemies[:_TARGETS] if attack.targets],
        [one for one in plain if one.ability and _is_well_aimed(view, one)],
        [*options[skipped:], *options[:skipped]][: _OPTIONS * rounds**2],
        list(_other_actions(view, attack, plain)),
    ]
    if rounds > 1:  # these pay only in a later round
        kinds.append([one for one in plain if one.action in ("move", "retreat")])
    elif any(ability.area for enemy in enemies for _, ability in usable(state, enemy)):
        kinds.append([one for one in plain if one.action == "move"])  # out of a burst
    plans = [plan for some in zip_longest(*kinds) for plan in some if plan]
    if request.options:
        plans = [part_of(state, me, plan, request.options) for plan in plans]
    return [plan for plan in dict.fromkeys(plans) if plan != first and view.is_legal(plan)]


def _is_well_aimed(view: BotView, use: Declaration) -> bool:
    """At enemies, or if it is meant for allies, at those who are hurt."""
    is_help = view.rules.abilities[use.ability].whom == "allies"
    marks = (view.combatants[one] for one in use.targets)
    return all(who.hp < who.max_hp if is_help else who.side != view.me.side for who in marks)


def _other_options(view: BotView, plan: Declaration) -> Iterator[Declaration]:
    """Each of the ruleset's options taken away, or given another value."""
    for name in given_options(plan):
        yield plan.having(**{name: HOLD.option(name)})
    offers = view.rules.offers(view.me)
    values = [[(name, value) for value in values] for name, values in offers.items()]
    for some in zip_longest(*values):
        for name, value in filter(None, some):
            if value != view.rules.declares[name].default:
                yield plan.having(**{name: value})


def _other_actions(
    view: BotView, attack: Declaration, listed: list[Declaration]
) -> Iterator[Declaration]:
    me = view.me
    plain = Declaration(targets=attack.targets[:1])
    for weapon in me.weapons if attack.targets else ():
        if weapon.name != (attack.weapon or me.weapon.name):
            yield plain.having(weapon="" if weapon is me.weapon else weapon.name)
    for one in listed:
        if one.targets[1:] or one.action in ("recover", *view.rules.actions):
            yield one
    if me.dropped:
        yield Declaration(targets=(view.enemies()[0].id,))
    if attack.targets:
        yield attack.having(stay=True)
