"""What befell a combatant, and what came to nothing, in words."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray.engine.abilities.carrying import MORALE
from affray.engine.ground import SQUARE, toward
from affray.engine.telling.words import (
    COMPASS,
    afflicted,
    filled,
    listed,
    number,
    plain,
    some,
    square,
    stat_name,
)
from affray.events import consequences as did
from affray.events.ground import MARKS, OPEN_DOOR
from affray.replays.story.abilities import MOST_NAMED
from affray.replays.story.words import Wording

_ATTEMPTS = {
    "weapon": "change of weapon",
    "heal": "healing",
    "recover": "search for a weapon",
    "open": "try at the door",
    "shut": "try at the door",
}
_HALTS = {
    "no_path": "finds no path{to}",
    "blocked": "gets no nearer{to}, as enemies bar every way",
    "queued": "queues, with no free square nearer{to}",
}
_SQUARES = {
    "shut door": "a shut door",
    "open door": "an open door",
    "rough": "rough ground",
    "cover": "low cover",
    "way out": "a way out",
}
_PLURALS = ("saves", "hit_dice")
_WIELDS = {"switch": "switches to", "recover": "picks up", "fallback": "falls back on"}


def _origin(event: did.Damaged | did.Healed | did.ConditionGained, name: Wording) -> str:
    """What follows "from" or "by", if anything does."""
    other = "" if event.source in ("", event.who) else name(event.source)
    if event.ability == MORALE:  # which one of a side sets off for all
        return "a failure of morale"
    if not event.ability and (template := name.phrases.get(f"cause.{event.cause}")) is not None:
        if isinstance(event, did.Damaged) and event.source == event.who:
            other = "itself"
        return filled(template, source=other) if other or "{source}" not in template else ""
    what = plain(event.ability or event.cause)
    if name.rules and event.ability in name.rules.effects and not other:
        kinds = getattr(event, "kinds", ())
        return listed(map(plain, kinds)) if kinds else f"being {afflicted(event.ability)}"
    return f"{other}'s {what}" if other and what else other or what


def _after(word: str, origin: str) -> str:
    return f" {word} {origin}" if origin else ""


def coming_from(event: did.Damaged | did.Healed, name: Wording) -> str:
    return _after("from", _origin(event, name))


def damaged(blows: Sequence[did.Damaged], name: Wording) -> str:
    """Blows that land on one combatant together."""
    parts = listed(
        f"{blow.amount}{'' if index else ' damage'}{coming_from(blow, name)}"
        for index, blow in enumerate(blows)
    )
    return f"{name(blows[0].who)} takes {parts}, leaving {blows[-1].hp} hp."


def healed(event: did.Healed, name: Wording) -> str:
    if event.rule == "A9":
        return f"{name(event.who)} regenerates up to {event.amount} hp, and has {event.hp}."
    by = coming_from(event, name)
    result = "which stops at the maximum of" if event.hp < event.amount else "and has"
    return f"{name(event.who)} gets {event.amount} hp of healing{by}, {result} {event.hp}."


def status_changed(event: did.StatusChanged, name: Wording) -> str:
    if event.status == "fled":
        does = "leaves the fight" if event.rule in ("C9", "C12") else "flees the fight"
    elif event.status == "standing":
        does = {"A9": "rises again", "C12": "is back in the fight"}.get(event.rule, "is up again")
    elif event.fate:
        does = f"is {plain(event.fate)}"
    elif event.rises == did.DYING:
        does = "goes down, dying"
    elif event.rises:
        does = f"goes down, but will rise at the end of round {event.rises}"
    else:
        does = "will not rise again" if event.rule == "A9" else "goes down"
    return f"{name(event.who)} {does}."


def joined_steps(first: did.Moved, then: did.Moved) -> did.Moved:
    """Two parts of a walk as one."""
    steps, cost = first.steps + then.steps, spent(first) + spent(then)
    return replace(first, to=then.to, steps=steps, path=(), cost=0 if cost == steps else cost)


def spent(move: did.Moved) -> int:
    """How much of its speed a move took, in steps."""
    return move.cost or move.steps


def moved(event: did.Moved, name: Wording) -> str:
    who, far = name(event.who), f"{event.steps * SQUARE} ft"
    if event.gait == "place":
        return f"{who} is now at {square(event.to)}."
    if not event.steps:
        blocked = name.phrases.get(f"blocked.{event.gait}", plain(event.gait))
        return f"{who} cannot {blocked}, and stays put."
    how = name.phrases.get(f"gait.{event.gait}", "moves {far} {way}")
    if event.gait == "walk" and not event.other:
        how = "walks {far}"
    way = COMPASS.get(toward(event.origin, event.to), "away")
    rough = f" (rough going: {event.cost * SQUARE} ft of its speed)" if event.cost else ""
    how = filled(how, far=far, way=way, other=name(event.other))
    return f"{who} {how}, to {square(event.to)}{rough}."


def fell_short(walk: did.Moved, lapse: did.Lapsed, name: Wording) -> str:
    """A walk, with why it ended or did not get there."""
    why = _HALTS.get(lapse.why, "is still too far away to attack").format(to="")
    return f"{moved(walk, name)[:-1]}, and {why}."


def ground_changed(event: did.GroundChanged, name: Wording) -> str:
    if event.who:
        verb = "opens" if event.mark == OPEN_DOOR else "shuts"
        return f"{name(event.who)} {verb} the door at {square(event.at)}."
    was, now = square_kind(event.was), square_kind(event.mark)
    return f"The square {square(event.at)} goes from {was} to {now}."


def square_kind(mark: str) -> str:
    """From a map's mark, or its name."""
    kind = MARKS.get(mark, mark)
    return _SQUARES.get(kind, kind)


def wielded(event: did.Wielded, name: Wording) -> str:
    if event.slot < 0:
        return f"{name(event.who)} is unarmed."
    return f"{name(event.who)} {_WIELDS[event.how]} the {event.weapon}."


def disarmed(event: did.Disarmed, name: Wording) -> str:
    by = _after("with", plain(event.ability))
    if event.source in ("", event.who):
        return f"{name(event.who)} drops the {event.weapon}."
    return f"{name(event.source)} disarms {name(event.who)}{by}, who drops the {event.weapon}."


def robbed(event: did.Robbed, name: Wording) -> str:
    return f"{name(event.source)} snatches the {plain(event.item)} from {name(event.who)}."


def condition_gained(event: did.ConditionGained, name: Wording) -> str:
    state = afflicted(event.effect)
    origin = "" if event.cause == "gm" else _origin(event, name)
    by = _after("by" if state.endswith(("ed", "held")) else "from", origin)
    rounds = f"rounds {event.first} to {event.last}"
    if event.first == event.last:
        rounds = f"round {event.last}"
    elif event.cause == "zone":
        return f"{name(event.who)} is in the zone of {plain(event.effect)}."
    elif event.ability and name.outlasts(event.last):
        rounds = "the rest of the fight"
    return f"{name(event.who)} is {state}{by}, for {rounds}."


def condition_lost(event: did.ConditionLost, name: Wording) -> str:
    by = f" ({plain(event.ability)})" if event.ability else ""
    return f"{name(event.who)} is no longer {afflicted(event.effect)}{by}."


def stat_set(event: did.StatSet, name: Wording) -> str:
    figure, goes = stat_name(event.stat), "go" if event.stat in _PLURALS else "goes"
    if name.rules and event.stat in name.rules.abilities.keys() - name.rules.stats:
        figure, goes = f"uses of {figure}", "go"
    change = f"{figure} {goes} from {number(event.was)} to {number(event.value)}"
    # `shield` only says how much of AC comes from one.
    if event.stat == "shield" and (not name.rules or "ac" in name.rules.stats):
        change += ", and by that AC is unchanged"
    return f"{name(event.who)}'s {change}{f' ({plain(event.ability)})' if event.ability else ''}."


def skipped(event: did.Skipped, name: Wording) -> str:
    why = event.why if event.rule == "C1" else afflicted(event.why)
    return f"{name(event.who)} {'has' if why == 'fled' else 'is'} {why}, and loses the round."


def compelled(event: did.Compelled, name: Wording) -> str:
    does = f"attack {name(event.target)}" if event.target else "retreat"
    return f"{name(event.who)} is {afflicted(event.why)}, and must {does}."


def unaffected(lapses: Sequence[did.Lapsed], name: Wording) -> str:
    """Those whom one ability passes over."""
    whom = some([lapse.target for lapse in lapses], name, MOST_NAMED)
    return f"{name(lapses[0].who)}'s {plain(lapses[0].ability)} does not affect {whom}."


def lapsed(event: did.Lapsed, name: Wording) -> str:
    who, target = name(event.who), name(event.target)
    if event.what == "turn":
        state = "helpless" if event.why == "helpless" else "out of the fight"
        return f"{who} is {state}, and has no turn."
    if event.why == "halted":
        return f"{who} is stopped by {plain(event.ability)}."
    if event.why in _HALTS:
        return f"{who} {_HALTS[event.why].format(to=_after('to', target))}."
    if event.why == "unaffected" and event.ability:
        return unaffected([event], name)
    if event.why == "trigger_limit":
        rest = f"{plain(event.ability) or 'the next'} and all after it"
        return f"Abilities have set each other off up to the limit, so {rest} come to nothing."
    whose = "The" if event.who == event.target and event.what != "use" else f"{who}'s"
    return f"{whose} {_attempt(event)} comes to nothing: {_hindrance(event, name)}."


def _attempt(event: did.Lapsed) -> str:
    what = plain(event.ability) if event.what == "use" else _ATTEMPTS.get(event.what)
    return what or plain(event.what)


def _hindrance(event: did.Lapsed, name: Wording) -> str:
    why = name.phrases.get(f"hindrance.{event.why}", plain(event.why))
    if event.why == "used_up" and event.what == "attack":
        why = "there is no ammunition left"
    elif event.why == "used_up" and _is_remedy(event.ability, name):
        why = "it is no longer needed"
    place = "the door" if event.what in ("open", "shut") else "the spot"
    target = name(event.target)
    parts = {"who": name(event.who), "target": target or place, "to": _after("to", target)}
    return filled(why, what=event.what, **parts)


def _is_remedy(ability: str, name: Wording) -> bool:
    """Such as waking a sleeper, which can be done only while the condition lasts."""
    conditions = name.rules.effects.values() if name.rules else ()
    return any(ability in condition.remedies for condition in conditions)


def is_fruitless(event: did.Lapsed) -> bool:
    """Whether it is only an attempt that came to nothing, and no news of an ability."""
    return event.what != "turn" and event.why not in ("halted", "trigger_limit", "unaffected")


def came_to_nothing(lapses: Sequence[tuple[did.Lapsed, bool]], name: Wording) -> str:
    """Several in one sentence, each with whether it came after a walk that is not told."""
    alike: dict[tuple[bool, str, str], dict[str, None]] = {}
    for one, has_walked in lapses:
        key = has_walked, _attempt(one), _hindrance(one, name)
        alike.setdefault(key, {})[one.who] = None
    parts = (
        f"the {what} by {some([*ids], name, MOST_NAMED)}{', after some steps' * has_walked} ({why})"
        for (has_walked, what, why), ids in alike.items()
    )
    return f"Came to nothing: {'; '.join(parts)}."
