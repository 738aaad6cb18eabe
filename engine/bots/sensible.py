"""The `sensible` bot: it follows its orders, and then rules of thumb."""

from collections.abc import Iterator
from functools import partial

from affray.engine.abilities.aiming import aim_of, in_area, range_of
from affray.engine.abilities.carrying import carried, item_spent, kinds_of, uses_left
from affray.engine.abilities.changes import usable
from affray.engine.abilities.deeds import is_immune
from affray.engine.abilities.kinds import mean
from affray.engine.abilities.occasions import Occasion, passes
from affray.engine.abilities.using import USE
from affray.engine.bots.attacking import attack_for, weapon_for
from affray.engine.bots.judging import best_use
from affray.engine.bots.means import can_finish, is_hopeless
from affray.engine.bots.rollouts import BATCH, Rollouts
from affray.engine.bots.scoring import LANDS
from affray.engine.bots.view import BotView, believing, state_behind
from affray.engine.commands.requests import Request
from affray.engine.commands.turns import part_of
from affray.engine.dice.notation import worth
from affray.engine.ground import (
    DIRECTIONS,
    SQUARE,
    Goal,
    clear_line,
    distance,
    in_melee,
    pace,
    stride,
    way_out,
    way_to,
    way_to_enemy,
)
from affray.engine.kit.ruleset import Ruleset
from affray.engine.state import HOLD, Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import ChoiceAsked
from affray.events.lenient import spelt
from affray.events.orders import Orders

_NO_ORDERS = Orders()
_FEEBLE = 4  # the worth of a dagger
_OVERKILL = 4  # times the damage that is needed
_BUDGET = 200  # the turns that it may play out for a choice that it has no rule of thumb for


class Unweighed(str):
    """A choice's default, taken for want of any reason."""

    __slots__ = ()


def sensible(view: BotView, request: Request) -> Declaration | str:
    view = believing(view)
    answer = rules_of_thumb(view, request)
    if isinstance(answer, Unweighed):
        most = _BUDGET // sum(map(len, state_behind(view).sides.values()), 1)
        return tried_out(view, request, answer, most) or answer
    return answer


def tried_out(view: BotView, request: Request, first: str, most: int) -> str | None:
    """The best answer to a choice, by `most` rollouts. None if they cannot tell any apart."""
    answers = list(dict.fromkeys((str(first), *request.options)))
    if most < BATCH * len(answers):
        return None
    rollouts = Rollouts(view, request, rules_of_thumb, rounds=2)
    better = rollouts.best(answers, most)
    return better[0] if better else None if rollouts.are_alike() else answers[0]


def rules_of_thumb(view: BotView, request: Request) -> Declaration | str:
    """All of `sensible` that needs no rollout, and so how rollouts are played."""
    if request.kind == "choose":
        return _answer(view, request)
    me, enemies = view.me, view.enemies()
    if not enemies:
        return HOLD
    if not (me.orders or view.rules.abilities or request.options or me.conditions):
        return attack_for(view, enemies)
    plans = _plans(view, enemies)
    if request.options:  # it may declare only some actions
        plans = (part_of(state_behind(view), me, plan, request.options) for plan in plans)
    plan = next(plan for plan in plans if view.is_legal(plan))
    for option, value in me.orders.always.items() if me.orders else ():
        plan = _with_option(view, plan, option, value)
    return plan


def _answer(view: BotView, request: Request) -> str:
    me = view.me
    if request.ability:
        cues = [cue for cue in (me.orders or _NO_ORDERS).use if cue.ability == request.ability]
        other = view.combatants.get(request.against)
        occasion = Occasion("about_to_be_wounded", me, other, request.amount)
        if cues:
            is_due = any(passes(state_behind(view), cue, occasion, other or me) for cue in cues)
        else:  # what guards against one blow is kept for a bad one, unless it is free
            is_bad = not request.amount or request.amount * 2 >= me.hp
            is_due = is_bad or not _is_scarce(state_behind(view), me, request.ability)
        return USE if is_due else request.default
    if me.orders and me.orders.hold and "stay" in request.options:
        return "stay"
    state = state_behind(view)
    assert isinstance(state.asked, ChoiceAsked)
    return view.rules.preference(state, state.asked) or Unweighed(request.default)


def _plans(view: BotView, enemies: list[Combatant]) -> Iterator[Declaration]:
    """What it would do, the best first. The last is always legal."""
    me, state = view.me, state_behind(view)
    orders = me.orders or _NO_ORDERS
    if me.hp < (orders.retreat_below or 0) or (not orders.hold and is_hopeless(state, me, enemies)):
        if state.map and (way := way_out(state, me)) and way.door and not in_melee(state, me):
            yield Declaration("open", to=way.door)
        if not state.map or way_out(state, me):
            yield Declaration("retreat")
    attack = attack_for(view, enemies)
    ability = _ability(view, enemies, attack)
    post = me.at if orders.hold is True else orders.hold
    if ability:
        yield ability.having(stay=bool(post))
    if post and post != me.at:
        if state.map and (way := way_to(state, me, Goal(post))) and way.door:
            yield Declaration("open", to=way.door)
        yield Declaration("move", to=post)
    gap, weapon = distance(me.at, enemies[0].at), weapon_for(me, attack)
    is_shy = not (post or weapon.range) and _is_frail(state, me) and _is_shielded(state, me)
    keeps_at = orders.keep_at or is_shy * (enemies[0].speed + enemies[0].weapon.reach + SQUARE)
    is_seen = keeps_at and clear_line(state, me.at, enemies[0].at)
    # An archer who fell back in every round would never shoot.
    if is_seen and gap < keeps_at and not post and (view.round % 2 or not weapon.range):
        yield from _falling_back(state, me, enemies)
    if keeps_at and not (is_seen or post) and (way := way_to_enemy(state, me)):
        safe = way.path[: -keeps_at // SQUARE]
        if not way.door:
            yield from (Declaration("move", to=to) for to in safe[-1:])
        elif is_shy and way.door not in safe and attack.action == "move":  # another opens it
            yield from (Declaration("move", to=to) for to in safe[-1:])
            yield HOLD
    stays = post or (keeps_at and not weapon.range)
    if stays and attack.targets:
        yield attack_for(view, enemies, stay=True)
    yield attack
    yield HOLD


def offered_words(rules: Ruleset, who: Combatant, option: str) -> list[str]:
    offered = rules.offers(who).get(option, ())
    values = (one[0] if isinstance(one, tuple) else one for one in offered)
    return [value for value in values if isinstance(value, str)]


def _with_option(view: BotView, plan: Declaration, option: str, value: object) -> Declaration:
    """In place of the bot's own ideas, if it does not go with them."""
    orders = view.me.orders or _NO_ORDERS
    own_ideas = {name: getattr(HOLD, name, False) for name in view.rules.declares}
    plain = plan.having(**{k: v for k, v in own_ideas.items() if k not in orders.always})
    words = offered_words(view.rules, view.me, option)
    if isinstance(value, tuple):
        value = tuple(spelt(word, words) for word in value)
    elif isinstance(value, str):
        is_list = isinstance(getattr(HOLD, option, None), tuple)
        value = (spelt(value, words),) if is_list else spelt(value, words)
    for base in plan, plain.having(targets=plan.targets[: None if plan.ability else 1]):
        if option in view.rules.declares and view.is_legal(
            ordered := base.having(**{option: value})
        ):
            return ordered
    return plan


def _ability(view: BotView, enemies: list[Combatant], attack: Declaration) -> Declaration | None:
    """The first that its orders call for, or else the best, if that beats an attack."""
    me, state = view.me, state_behind(view)
    if not (names := [name for name, _ in usable(state, me)]):
        return None
    cues = (me.orders or _NO_ORDERS).use
    for cue in cues:
        wanted = partial(passes, state, cue, Occasion("used", me))
        if cue.ability in names and (use := best_use(state, me, cue.ability, enemies, wanted)):
            return use[1]
    free = [name for name in names if all(cue.ability != name for cue in cues)]
    uses = [use for name in free if (use := best_use(state, me, name, enemies))]
    uses = [use for use in uses if not _is_wasted(state, me, use[1])]
    if not uses:
        return None
    value, best = max(uses, key=lambda use: use[0])
    target = view.combatants[attack.targets[0]] if attack.targets else me
    weapon = weapon_for(me, attack)
    is_near = distance(me.at, target.at) <= (weapon.range or weapon.reach) + me.speed
    is_futile = not (is_near and target.stands) or is_immune(
        state, target, kinds_of(state, me, weapon)
    )
    return best if value > (0 if is_futile else min(worth(weapon) * LANDS, target.hp / 2)) else None


def _is_scarce(state: State, me: Combatant, name: str) -> bool:
    ability = state.rules.abilities[name]
    return uses_left(me, name, ability) is not None or bool(item_spent(me, name, ability))


def _is_wasted(state: State, me: Combatant, plan: Declaration) -> bool:
    """Whether something scarce would go on the helpless or the puny, for whom a weapon will do."""
    if not _is_scarce(state, me, plan.ability):
        return False
    ability = state.rules.abilities[plan.ability]
    struck = [state.combatants[one] for one in plan.targets]
    if ability.area:
        struck = in_area(state, ability, me, aim_of(state, me, plan).at)
    awake = sum(who.hp for who in struck if not who.helpless)
    if not struck or _OVERKILL * awake > sum(mean(deed.damage, me) for deed in ability.does):
        return False
    ours = sum(state.combatants[one].hp for one in state.sides[me.side])
    return _OVERKILL * awake <= ours and all(
        who.side != me.side and can_finish(state, me.side, who, by_hand=True) for who in struck
    )


def _is_frail(state: State, who: Combatant) -> bool:
    """A mage: it has spells of its own that work from afar, spent or not, and a feeble weapon."""
    spells = (ability for name, ability in carried(state, who, "used") if name in who.abilities)
    is_feeble = all(worth(weapon) <= _FEEBLE or weapon.range for weapon in who.weapons)
    return is_feeble and any(range_of(ability) > SQUARE for ability in spells)


def _is_shielded(state: State, me: Combatant) -> bool:
    allies = map(state.combatants.__getitem__, state.sides[me.side])
    return any(ally.can_act and not _is_frail(state, ally) for ally in allies)


def _falling_back(state: State, me: Combatant, enemies: list[Combatant]) -> Iterator[Declaration]:
    def room(at: tuple[int, int]) -> tuple[int, int]:
        gaps = [distance(at, enemy.at) for enemy in enemies]
        return min(gaps), sum(abs(at[0] - one.at[0]) + abs(at[1] - one.at[1]) for one in enemies)

    squares = [stride(state, me, way, pace(me), "walk", "").to for way in DIRECTIONS]
    if room(best := max(squares, key=room))[0] > room(me.at)[0]:
        yield Declaration("move", to=best)
