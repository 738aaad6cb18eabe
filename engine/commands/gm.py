"""The GM's acts (C12). Each of `_ACTS` refuses at once, or returns a generator of its events."""

from collections.abc import Callable, Iterable
from itertools import chain

from msgspec.structs import replace

from affray.engine.abilities.carrying import counted_uses
from affray.engine.abilities.checking import checked_dice, checked_orders
from affray.engine.abilities.kinds import Outcome
from affray.engine.abilities.landing import land
from affray.engine.commands.declarations import combatant, require_door, require_offered
from affray.engine.commands.groups import group_words, members
from affray.engine.commands.items import respell_item
from affray.engine.commands.rewind import rewind
from affray.engine.commands.roster import DEFAULT_SQUARES, enlist
from affray.engine.dice.notation import parse_dice
from affray.engine.ground import (
    DOOR_ACTIONS,
    SQUARE,
    change_square,
    distance,
    has_room,
    is_blocked,
    nearest_free,
    stand_up,
)
from affray.engine.hiding.blinds import PrivateDice
from affray.engine.kit.options import Events
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.map_text import LEGEND
from affray.engine.maps import SOLID, Map
from affray.engine.round import reserves
from affray.engine.round.asking import Asker, Playing
from affray.engine.round.conditions import can_declare
from affray.engine.round.course import carry_on, end, interrupt
from affray.engine.round.effects import Blame, inflict, restock, stop_standing
from affray.engine.round.hit_points import require_dice_for, with_hit_points
from affray.engine.round.live_table import LiveTable
from affray.engine.state import Combatant, State
from affray.engine.telling.words import name_of
from affray.events.abilities import Deed
from affray.events.commands import Act, Roll
from affray.events.consequences import (
    ConditionLost,
    DeclarationsAsked,
    Joined,
    Moved,
    OrdersChanged,
    Square,
    StatSet,
    StatusChanged,
)
from affray.events.errors import BadInput, Refused, quoted, suggest
from affray.events.ground import MARKS
from affray.events.lenient import convert, spelt
from affray.events.limits import MAX_COMBATANTS, MAX_HP, MAX_LIST, MAX_STAT
from affray.events.sheets import Sheet

_BY_GM = Blame("", "gm", "C12")
_CROWD = 100  # with so many yet to declare, `add` asks only the newcomer
_ON_A_TARGET = (
    *("damage", "heal", "set", "place", "effect", "lift", "remove"),
    *("give", "take", "bring_back", "orders"),
)
_GOES_WITH = {
    "target": (*_ON_A_TARGET, "note", "roll"),
    "rounds": ("effect",),
    "winner": ("end",),
    "needs": ("roll",),
    "faces": ("roll", "damage", "heal"),
    "count": ("give", "take"),
    "kind": ("damage",),
    "mark": ("square",),
}


def kind_of(act: Act) -> str:
    """Which of `KINDS` an act is."""
    given = [kind for kind in KINDS if getattr(act, kind) not in (None, False)]
    if len(given) != 1:
        raise Refused("bad_act", f"a GM act is exactly one of {', '.join(KINDS)}")
    return given[0]


def step_in(table: LiveTable, act: Act) -> Events:
    if act.by != "gm":
        raise Refused("gm_only", "only the GM may step in (C12)")
    kind = kind_of(act)
    if table.state.rules.common_revision > 1:
        act = respell_item(table.state, act)
    _check_fit(table.state, act, kind)
    try:
        events = _ACTS[kind](table, act)
    except BadInput as error:
        raise Refused("bad_act", str(error)) from None
    yield act
    is_salted = kind == "roll" and not act.private and table.needs_salts()
    # These change nothing that is asked, or leave the round.
    if kind in ("note", "roll", "end", "rewind") and not is_salted:
        yield from events
    elif act.add and table.state.start.format >= 3 and _is_crowded(table, act.add):
        yield from carry_on(table, _joining_a_crowd(table, act.add.id, events))
    else:
        yield from interrupt(table, events)


def _is_crowded(table: LiveTable, newcomer: Sheet) -> bool:
    """Whether to ask only the newcomer. After a pause for salts, everyone must be asked again."""
    return len(table.state.awaited) >= _CROWD and not (newcomer.hp_dice and table.needs_salts())


def _joining_a_crowd(table: LiveTable, who: str, events: Events) -> Events:
    """Ask only the newcomer. To list everyone again for each of a `count` would be quadratic."""
    state, asked = table.state, table.state.asked
    assert isinstance(asked, DeclarationsAsked)
    yield from table.link_all(events, (state.this_round.commands[-1],))
    table.check_end()
    owes = asked.stage != "open" and can_declare(state, state.combatants[who])
    yield DeclarationsAsked(state.request + 1, asked.stage, (who,) if owes else (), also=True)


def _check_fit(state: State, act: Act, kind: str) -> None:
    if state.ended and kind not in ("note", "rewind"):
        raise Refused("fight_over", "the fight is over; the GM may add a note, or rewind")
    if kind in _ON_A_TARGET and not act.target:
        raise Refused("bad_act", f"`{kind}` needs a `target`")
    for extra, kinds in _GOES_WITH.items():
        if getattr(act, extra) not in (None, "", ()) and kind not in kinds:
            raise Refused("bad_act", f"`{extra}` does not go with `{kind}`")
    if act.private and kind not in ("note", "roll"):
        raise Refused("bad_act", "only a `note` or a `roll` can be `private`")
    blinds = {state.blind, act.blind} - {""}
    if len(blinds) > 1 or (act.private and not blinds and state.start.seed is None):
        raise Refused("bad_act", "a log with a private act has one `blind`, or else a seed")
    aimed_at = _aimed_at(state, act) if act.target else []
    is_gone = aimed_at and all(who.status == "fled" for who in aimed_at)
    if is_gone and kind not in ("note", "bring_back"):
        whom = name_of(state, act.target)
        raise Refused("bad_target", f"{whom} has fled, and nothing touches it (C11)")


def _aimed_at(state: State, act: Act) -> list[Combatant]:
    if act.target in state.combatants:
        return [state.combatants[act.target]]
    everyone = [state.combatants[who] for who in state.ids]
    return members(everyone, act.target) or [combatant(state, act.target)]


def _targets(
    table: LiveTable, act: Act, fit: Callable[[Combatant], object] = bool, unfit: str = "is down"
) -> list[Combatant]:
    """The targets that `fit` the act. With none it is refused, and `unfit` says why."""
    present = [who for who in _aimed_at(table.state, act) if who.status != "fled"]
    if not (fitting := list(filter(fit, present))):
        raise Refused("bad_target", f"{name_of(table.state, act.target)} {unfit}")
    return fitting


def _each(targets: Iterable[Combatant], do: Callable[[Combatant], Events]) -> Events:
    return (event for who in targets for event in do(who))


def _rolling(table: LiveTable, act: Act, written: str, purpose: str) -> Playing[int]:
    """The GM's own dice. Where dice are entered, their faces come with the act."""
    dice = parse_dice(checked_dice(written))
    sources = table.state.start.dice
    if act.faces is not None and "entered" not in sources:
        raise Refused("bad_faces", "this fight rolls its own dice, and takes no entered faces")
    if act.faces is None and sources == ("entered",):
        raise Refused("bad_faces", f"this fight has no seed, so roll {dice} and give its `faces`")
    if act.faces is not None and not dice.can_show(act.faces):
        raise Refused("bad_faces", f"{dice} cannot show {quoted(list(act.faces))}")
    against = act.target if act.target in table.state.combatants else ""
    needs = [] if act.needs is None else [("target", act.needs, "C12")]

    def rolling() -> Playing[int]:
        asker = Asker(table.state, PrivateDice(table.state)) if act.private else table
        asker.answer = Roll("GM", act.faces, by="gm") if "entered" in sources else None
        return (yield from asker.roll(None, purpose, against, dice, rule="C12", needs=needs)).total

    return rolling()


def _damage_or_heal(table: LiveTable, act: Act) -> Events:
    """Dice are rolled once for all."""
    targets = _targets(table, act, lambda who: act.heal or who.in_fight)
    written = act.damage or act.heal or 0
    if isinstance(written, str):
        rolling = _rolling(table, act, written, "damage" if act.damage else "healing")
    elif act.faces is not None:
        raise Refused("bad_act", "`faces` go with dice")

    def events() -> Events:
        amount = written if isinstance(written, int) else (yield from rolling)
        amount = min(max(amount, 0), MAX_HP)
        deed = Deed(damage=amount, kind=act.kind) if act.damage else Deed(heal=amount)
        yield from land(table, [Outcome(who, deed, _BY_GM) for who in targets])

    return events()


def _effect(table: LiveTable, act: Act) -> Events:
    effect = act.effect or ""
    require_offered("effect", effect, ("disarm", *table.state.rules.effects))
    condition = table.state.rules.effects.get(effect)
    if condition and (condition.joins or condition.turns_on == "source"):
        problem = f"{effect} needs someone whom it comes from; give it in that one's ruled action"
        raise Refused("bad_act", f"{problem} (A11)")
    targets = _targets(table, act, lambda who: effect == "disarm" or who.stands)
    return _each(targets, lambda who: inflict(table.state, who, effect, _BY_GM, act.rounds))


def _lift(table: LiveTable, act: Act) -> Events:
    effect, targets = act.lift or "", _targets(table, act)
    if not (bearers := [who for who in targets if effect in who.conditions]):
        held = {name for who in targets for name in who.conditions}
        whom = name_of(table.state, act.target)
        message = f"{whom} has no condition {quoted(effect)}{suggest(effect, held)}"
        raise Refused("unknown_option", message)
    return iter([ConditionLost(who.id, effect, "gm", "C12") for who in bearers])


def _place(table: LiveTable, act: Act) -> Events:
    """On a map, those for whom the square has no room go to the nearest that have (M9)."""
    state, at, targets = table.state, act.place, _targets(table, act)
    assert at
    if state.map:
        _require_open(state.map, at)
        if any(who.stands and is_blocked(state, at, who.side) for who in targets):
            raise Refused("bad_act", f"an enemy stands on {state.map.place(at)} (M9)")

    def events() -> Events:
        for who in targets:
            to = at
            if state.map and who.stands and not has_room(state, who, at):
                to = nearest_free(state, at, who.side) or who.at
            yield _put(who, to)

    return events()


def _put(who: Combatant, to: Square) -> Moved:
    return Moved(who.id, "place", who.at, to, distance(who.at, to) // SQUARE, "C12")


def _require_open(map: Map, at: Square) -> None:
    if fault := map.fault(at):
        raise Refused("bad_act", f"{fault} (M9)")


def _change_map(table: LiveTable, act: Act) -> Events:
    state, kind = table.state, kind_of(act)
    map, at = state.map, getattr(act, kind)
    if not map:
        raise Refused("bad_act", f"`{kind}` needs a map, and this fight has none (M9)")
    if at not in map:
        raise Refused("bad_act", f"{map.fault(at)} (M9)")
    if kind in DOOR_ACTIONS:
        require_door(map, kind, at, "bad_act")
    mark = DOOR_ACTIONS[kind][1] if kind in DOOR_ACTIONS else _mark(act.mark or "")
    if mark in SOLID and at in state.squares:
        who = name_of(state, min(ids[0] for ids in state.squares[at].values()))
        raise Refused(
            "bad_act", f"{who} stands on {map.place(at)}; `place` it elsewhere first (M9)"
        )
    return change_square(state, at, mark, "M9")


def _mark(written: str) -> str:
    by_name = {name: mark for mark, name in MARKS.items()}
    if (mark := by_name.get(spelt(written, by_name), written.strip())) not in MARKS:
        raise Refused("bad_act", f"`square` needs a `mark`, or its name: {LEGEND} (M9)")
    return mark


def _give(table: LiveTable, act: Act) -> Events:
    item, count = act.give or "", act.count or 1
    targets = _targets(table, act)
    if any(len(who.items) + count > MAX_LIST for who in targets):
        raise Refused("bad_act", f"the limit is {MAX_LIST:,} items for one combatant")
    return iter([restock(who, item, count, "C12") for who in targets])


def _take(table: LiveTable, act: Act) -> Events:
    item = act.take or ""
    held = {one for who in _targets(table, act) for one in who.items}
    unfit = f"has no {quoted(item)}{suggest(item, held)}"
    targets = _targets(table, act, lambda who: item in who.items, unfit)
    return iter([restock(who, item, -(act.count or 1), "C12") for who in targets])


def _orders(table: LiveTable, act: Act) -> Events:
    assert act.orders
    orders = checked_orders(table.state.rules, act.orders)
    return iter([OrdersChanged(who.id, orders, "C12") for who in _targets(table, act)])


def _bring_back(table: LiveTable, act: Act) -> Events:
    """Each returns to its square, or to an ally's if an enemy has taken that."""
    state = table.state
    if not (gone := [who for who in _aimed_at(state, act) if who.status == "fled"]):
        raise Refused("bad_target", f"{name_of(state, act.target)} has not left the fight")
    squares = {}  # on a map, `kept_on_map` finds them room
    if not state.map:
        squares = {who.id: _free_square(state, who.side, who.at, anywhere=True) for who in gone}
    elif not all(nearest_free(state, who.at, who.side) for who in gone):
        raise Refused("bad_act", f"the map has no room for {name_of(state, act.target)} (M2)")

    def events() -> Events:
        for who in gone:
            yield StatusChanged(who.id, "standing" if who.hp else "down", "C12")
            if (at := squares.get(who.id)) and at != who.at:
                yield _put(who, at)

    return events()


def _set(table: LiveTable, act: Act) -> Events:
    if not act.set:
        raise Refused("bad_act", "`set` needs a stat and its value")
    state, targets = table.state, _targets(table, act)
    counted = {who.id: counted_uses(state, who) for who in targets}
    abilities = {name for uses in counted.values() for name in uses}
    stats = {name: value for name, value in act.set.items() if name not in abilities}
    changes = []
    for who in targets:
        changes += _stats_set(state, who, stats, abilities)
        changes += _uses_set(who, counted[who.id], act.set)

    def events() -> Events:
        yield from changes
        yield from land(table, (), targets)
        yield from _each(targets, lambda who: stand_up(state, who, "C12"))

    return events()


def _uses_set(who: Combatant, was: dict[str, int], values: dict[str, int]) -> list[StatSet]:
    """Of a group, only those who have an ability get its uses."""
    now = {name: values[name] for name in sorted(was) if name in values}
    if any(not 0 <= left <= MAX_STAT for left in now.values()):
        raise Refused("bad_act", f"give an ability from 0 to {MAX_STAT:,} uses")
    return [
        StatSet(who.id, name, was[name], now[name], "C12") for name in now if now[name] != was[name]
    ]


def _stats_set(
    state: State, who: Combatant, values: dict[str, int], abilities: set[str]
) -> list[StatSet]:
    was = {"hp": who.hp, "max_hp": who.max_hp, "speed": who.speed, **who.stats}
    for stat in sorted(values):
        require_offered("stat", stat, {*was, *abilities})
    now = was | values
    if "hp" not in values:
        now["hp"] = min(now["hp"], now["max_hp"])
    # A sheet with these values must be one that could enter a fight, but for being down.
    stats = {stat: now[stat] for stat in who.stats}
    sheet = {"id": who.id, "side": who.side, "stats": stats, "speed": now["speed"]}
    _enlisted(state, sheet | {"hp": now["hp"] or 1, "max_hp": now["max_hp"]})
    changed = [stat for stat in sorted(now) if now[stat] != was[stat]]
    return [StatSet(who.id, stat, was[stat], now[stat], "C12") for stat in changed]


def _enlisted(state: State, sheet: object) -> Sheet:
    return enlist(ruleset_of(state), convert(sheet, Sheet))


def _add(table: LiveTable, act: Act) -> Events:
    state = table.state
    sheet = _enlisted(state, act.add)
    if sheet.id in state.combatants:
        raise Refused("bad_act", f"there is a combatant {quoted(sheet.id)} already")
    name = sheet.name or sheet.id
    if sheet.reserve:
        raise Refused("bad_act", "a `reserve` is planned in the scenario; leave it out here (C14)")
    if any(one.id == sheet.id for one in reserves.waiting(state)):
        raise Refused("bad_act", f"{name} is in reserve; `enter` brings it in (C14)")
    if len(state.combatants) >= MAX_COMBATANTS:
        raise Refused("bad_act", f"the limit is {MAX_COMBATANTS:,} combatants")
    if sheet.down:
        raise Refused("bad_act", "one who joins must be standing")
    if state.map and sheet.at:
        _require_open(state.map, sheet.at)
    if not (at := _free_square(state, sheet.side, sheet.at, anywhere=not sheet.at)):
        raise Refused("bad_act", f"give {name} a square, `at`, that holds no enemy (C3)")
    if state.map and not (at := nearest_free(state, at, sheet.side)):
        raise Refused("bad_act", f"the map has no room for {name} (M2)")
    require_dice_for(state.start, [sheet])
    return with_hit_points(table, iter([Joined(replace(sheet, at=at), "C12")]))


def _enter(table: LiveTable, act: Act) -> Events:
    state, word = table.state, act.enter or ""
    waiting = reserves.waiting(state)
    if not (called := members(waiting, word)):
        known = group_words(waiting)
        raise Refused("bad_target", f"there is no {quoted(word)} in reserve{suggest(word, known)}")
    if not reserves.square_for(state, called[0]):
        raise Refused("bad_act", f"there is no room for {called[0].name or called[0].id} (C14)")
    return with_hit_points(table, reserves.enter(state, called))


def _free_square(state: State, side: str, at: Square | None, *, anywhere: bool) -> Square | None:
    """`at`, if no enemy is there. Or with `anywhere`, an ally's square or a default one."""
    allies = (who.at for who in state.combatants.values() if who.side == side and who.stands)
    squares = chain([at], allies, () if state.map else DEFAULT_SQUARES) if anywhere else [at]
    return next((one for one in squares if one and not is_blocked(state, one, side)), None)


def _end(table: LiveTable, act: Act) -> Events:
    if act.winner is not None:
        require_offered("side", act.winner, {who.side for who in table.state.combatants.values()})
    return end(table, act.winner, "gm", "C12")


def _rewind(table: LiveTable, act: Act) -> Events:
    assert act.rewind
    if act.rewind > table.state.round:
        raise Refused("bad_act", f"rewind to a round from 1 to {table.state.round}")
    return rewind(table, act.rewind)


_ACTS: dict[str, Callable[[LiveTable, Act], Events]] = {
    "damage": _damage_or_heal,
    "heal": _damage_or_heal,
    "set": _set,
    "place": _place,
    "effect": _effect,
    "lift": _lift,
    "remove": lambda table, act: _each(
        _targets(table, act), lambda who: stop_standing(who, "fled", "C12")
    ),
    "give": _give,
    "take": _take,
    "bring_back": _bring_back,
    "orders": _orders,
    "add": _add,
    "enter": _enter,
    "note": lambda table, act: iter(()),
    "end": _end,
    "rewind": _rewind,
    "roll": lambda table, act: _rolling(
        table, act, act.roll or "", "private" if act.private else "gm"
    ),
    **dict.fromkeys(("open", "shut", "square"), _change_map),
}
KINDS = tuple(_ACTS)
