"""The GM's acts (C12). Each is checked at once, and returns its events still to come."""

from collections.abc import Callable

from msgspec.structs import replace

from affray.engine.declarations import combatant, require_offered
from affray.engine.effects import Blame, fall, heal, inflict, rise, stop_standing, wound
from affray.engine.ground import distance, is_blocked
from affray.engine.opening import DEFAULT_SQUARES, enlist
from affray.engine.rewind import rewind
from affray.engine.rounds import end, end_with_last_side, pick_up
from affray.engine.ruleset import Events
from affray.engine.state import Combatant, State
from affray.engine.table import Table
from affray.events.commands import Act
from affray.events.consequences import ConditionLost, Joined, Moved, StatSet
from affray.events.errors import BadInput, Refused, quoted, suggest
from affray.events.lenient import convert
from affray.events.limits import MAX_COMBATANTS
from affray.events.sheets import Sheet

_BY_GM = Blame("", "gm", "C12")
_ON_A_TARGET = ("damage", "heal", "set", "place", "effect", "lift", "remove")
KINDS = (*_ON_A_TARGET, "add", "note", "end", "rewind")


def kind_of(act: Act) -> str:
    """Which of `KINDS` an act is."""
    given = [kind for kind in KINDS if getattr(act, kind) not in (None, False)]
    if len(given) != 1:
        raise Refused("bad_act", f"a GM act is exactly one of {', '.join(KINDS)}")
    return given[0]


def step_in(table: Table, act: Act) -> Events:
    state = table.state
    if act.by != "gm":
        raise Refused("gm_only", "only the GM may step in (C12)")
    kind = kind_of(act)
    _check_fit(state, act, kind)
    events = _ACTS[kind](table, act)
    yield act
    yield from events
    if kind not in ("note", "end", "rewind"):
        yield from pick_up(table) if len(state.sides) > 1 else end_with_last_side(table)


def _check_fit(state: State, act: Act, kind: str) -> None:
    if state.ended and kind not in ("note", "rewind"):
        raise Refused("fight_over", "the fight is over; the GM may add a note, or rewind")
    if kind in _ON_A_TARGET and not act.target:
        raise Refused("bad_act", f"`{kind}` needs a `target`")
    for extra, kinds in (
        ("target", (*_ON_A_TARGET, "note")),
        ("rounds", ("effect",)),
        ("winner", ("end",)),
    ):
        if getattr(act, extra) and kind not in kinds:
            raise Refused("bad_act", f"`{extra}` does not go with `{kind}`")
    if act.target and combatant(state, act.target).status == "fled" and kind != "note":
        raise Refused("bad_target", f"{act.target} has fled, and nothing touches it (C11)")


def _target(table: Table, act: Act) -> Combatant:
    return table.state.combatants[act.target]


def _standing(table: Table, act: Act) -> Combatant:
    if not _target(table, act).stands:
        raise Refused("bad_target", f"{act.target} is down")
    return _target(table, act)


def _effect(table: Table, act: Act) -> Events:
    assert act.effect
    require_offered("effect", act.effect, ("disarm", *table.state.rules.effects))
    target = _target(table, act) if act.effect == "disarm" else _standing(table, act)
    return inflict(table.state, target, act.effect, _BY_GM, act.rounds)


def _lift(table: Table, act: Act) -> Events:
    assert act.lift
    held = _target(table, act).conditions
    if act.lift not in held:
        message = f"{act.target} has no condition {quoted(act.lift)}{suggest(act.lift, held)}"
        raise Refused("unknown_option", message)
    return iter([ConditionLost(act.target, act.lift, "gm", "C12")])


def _place(table: Table, act: Act) -> Events:
    assert act.place
    origin = _target(table, act).at
    steps = distance(origin, act.place) // 5
    return iter([Moved(act.target, "place", origin, act.place, steps, "C12")])


def _set(table: Table, act: Act) -> Events:
    who = _target(table, act)
    was = {"hp": who.hp, "max_hp": who.max_hp, "speed": who.speed, **who.stats}
    if not act.set:
        raise Refused("bad_act", "`set` needs a stat and its value")
    for stat in sorted(act.set):
        require_offered("stat", stat, was)
    now = was | act.set
    if "hp" not in act.set:
        now["hp"] = min(now["hp"], now["max_hp"])
    # A sheet with these values must be one that could enter a fight, but for being down.
    stats = {stat: now[stat] for stat in who.stats}
    sheet = {"id": who.id, "side": who.side, "stats": stats, "speed": now["speed"]}
    _enlisted(table.state, sheet | {"hp": now["hp"] or 1, "max_hp": now["max_hp"]})

    def events() -> Events:
        for stat in sorted(now):
            if now[stat] != was[stat]:
                yield StatSet(who.id, stat, was[stat], now[stat], "C12")
        yield from fall(who)
        yield from rise(who, "C12")

    return events()


def _enlisted(state: State, sheet: object) -> Sheet:
    try:
        return enlist(state.rules, convert(sheet, Sheet))
    except BadInput as error:
        raise Refused("bad_act", str(error)) from None


def _add(table: Table, act: Act) -> Events:
    state = table.state
    sheet = _enlisted(state, act.add)
    if sheet.id in state.combatants:
        raise Refused("bad_act", f"there is a combatant {quoted(sheet.id)} already")
    if len(state.combatants) >= MAX_COMBATANTS:
        raise Refused("bad_act", f"the limit is {MAX_COMBATANTS:,} combatants")
    allies = [who.at for who in state.combatants.values() if who.side == sheet.side and who.stands]
    for square in [sheet.at] if sheet.at else [*allies, *DEFAULT_SQUARES]:
        if not is_blocked(state, square, sheet.side):
            return iter([Joined(replace(sheet, at=square), "C12")])
    raise Refused("bad_act", f"give {sheet.id} a square, `at`, that holds no enemy (C3)")


def _end(table: Table, act: Act) -> Events:
    if act.winner is not None:
        require_offered("side", act.winner, {who.side for who in table.state.combatants.values()})
    return end(table, act.winner, "gm", "C12")


def _rewind(table: Table, act: Act) -> Events:
    assert act.rewind
    if act.rewind > table.state.round:
        raise Refused("bad_act", f"rewind to a round from 1 to {table.state.round}")
    return rewind(table, act.rewind)


_ACTS: dict[str, Callable[[Table, Act], Events]] = {
    "damage": lambda table, act: wound(_standing(table, act), act.damage or 0, _BY_GM),
    "heal": lambda table, act: heal(_target(table, act), act.heal or 0, _BY_GM),
    "set": _set,
    "place": _place,
    "effect": _effect,
    "lift": _lift,
    "remove": lambda table, act: stop_standing(_target(table, act), "fled", "C12"),
    "add": _add,
    "note": lambda table, act: iter(()),
    "end": _end,
    "rewind": _rewind,
}
