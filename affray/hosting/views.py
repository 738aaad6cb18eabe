"""What a seat, a spectator and the GM may each see. All that leaves a host is made here."""

from copy import deepcopy
from typing import cast

from msgspec import json
from msgspec.structs import replace

from affray.engine.abilities.carrying import uses_left
from affray.engine.abilities.using import USE
from affray.engine.requests import Pending, Request
from affray.engine.state import Combatant, State
from affray.events.codec import HASH, AnyEvent, event_of
from affray.events.commands import Act, Declaration, Event, Start
from affray.events.consequences import ChoiceAsked, Joined
from affray.events.errors import Refused
from affray.hosting.answers import CombatantView, EventView, View
from affray.hosting.hosted import HostedFight
from affray.hosting.play import DUE_NOW
from affray.hosting.results import outcome_of
from affray.hosting.seating import GM, Role, Seating, Who
from affray.replays.story import sentence

PAGE = 1000


def view_of(hosted: HostedFight, who: Who, after: int | None) -> View:
    state, seating, start = hosted.state, hosted.seating, hosted.state.start
    seating.require_present(who)
    combatants = {one.id: _shown(state, seating, one, who) for one in state.combatants.values()}
    # A copy of a request has no hold on the state.
    pending = [replace(request) for request in Pending(state)]
    length = _length(hosted, who)
    first = length if after is None else min(after, length)
    position = min(first + PAGE, length)

    def told(line: int | None, event: Event) -> EventView:
        event = _unseeded(event) if who is GM else _without_meta(_unseeded(event))
        return EventView(line, cast("AnyEvent", event), sentence(event, state))

    return View(
        fight=hosted.name,
        role=who.value if isinstance(who, Role) else "seat",
        seat=None if isinstance(who, Role) else who,
        ruleset=start.ruleset,
        rules=json.decode(json.encode(start.rules)),
        stats=tuple(state.rules.stats),
        effects=tuple(state.rules.effect_names()),
        dice=start.dice,
        sealed=start.sealed,
        round=state.round,
        phase=state.phase,
        outcome=outcome_of(state),
        winner=state.winner,
        request=state.request,
        deadline=None if hosted.deadline == DUE_NOW else hosted.deadline,
        combatants=combatants,
        pending=pending,
        yours=[request for request in pending if _is_asked(who, request, combatants)],
        declarations=_declarations(state, who, combatants),
        seals=dict(state.this_round.seals),
        events=[told(n + 1, event_of(hosted.lines[n])) for n in range(first, position)],
        meanwhile=[] if who is GM else [told(None, deepcopy(e)) for e in hosted.public.meanwhile],
        position=position,
        length=length,
        head=None if _hides_seed(state, who) else hosted.lines[length - 1][HASH].decode(),
        meta=dict(start.meta) if who is GM else {},
        final=hosted.settings.final,
        paused=hosted.settings.paused,
        time_limit=hosted.settings.time_limit,
        title=start.meta.get("title", ""),
        help=_help(state),
        map=ground.rows if (ground := getattr(state, "map", None)) else (),
    )


def log_of(hosted: HostedFight, who: Who) -> list[bytes]:
    hosted.seating.require_present(who)
    if _hides_seed(hosted.state, who):
        raise Refused("hidden", "this log holds the fight's seed, so it is hidden until the end")
    return hosted.lines[: _length(hosted, who)]


def _length(hosted: HostedFight, who: Who) -> int:
    return len(hosted.lines) if who is GM else hosted.public.length


def _hides_seed(state: State, who: Who) -> bool:
    """The seed is in the first line, and so could be guessed against any hash."""
    return who is not GM and state.start.seed is not None and not state.ended


def _is_asked(who: Who, request: Request, combatants: dict[str, CombatantView]) -> bool:
    if who is GM or request.kind in ("rule", "proceed"):
        return who is GM
    return combatants[request.actor].yours


def _help(state: State) -> dict[str, str]:
    if not isinstance(asked := state.asked, ChoiceAsked):
        return {}
    lines = {answer: state.rules.help_for(asked.purpose, answer) for answer in asked.options}
    if asked.ability in state.rules.abilities:
        lines[USE] = state.rules.abilities[asked.ability].about
    return {answer: line for answer, line in lines.items() if line}


def _declarations(
    state: State, who: Who, combatants: dict[str, CombatantView]
) -> dict[str, Declaration]:
    allied = {one.side for one in combatants.values() if one.yours}
    declares = state.this_round.declares
    return {
        actor: declares[actor].declaration
        for actor in sorted(declares)
        if who is GM or state.phase != "declare" or combatants[actor].side in allied
    }


def _shown(state: State, seating: Seating, one: Combatant, who: Who) -> CombatantView:
    seat = seating.seat_of(one)
    return CombatantView(
        id=one.id,
        name=one.name,
        side=one.side,
        hp=one.hp,
        max_hp=one.max_hp,
        speed=one.speed,
        at=one.at,
        status=one.status,
        stats=dict(one.stats),
        weapon=one.weapon.name,
        weapons=one.weapons,
        dropped=one.dropped,
        items=one.items,
        conditions=dict(one.conditions),
        seat=seat,
        bot=seating.bot_of(one),
        yours=who is GM or seat == who,
        declared=one.id in state.this_round.declares,
        meta=dict(one.meta) if who is GM else {},
        tags=one.tags,
        abilities={
            name: uses_left(one, name, state.rules.abilities[name]) for name in one.abilities
        },
        helpless=one.helpless,
        rises=one.rises,
        orders=deepcopy(one.orders) if one.orders else None,
    )


def _unseeded(event: Event) -> Event:
    return replace(event, seed=None, parent=None) if isinstance(event, Start) else event


def _without_meta(event: Event) -> Event:
    match event:
        case Start():
            roster = tuple(replace(sheet, meta={}) for sheet in event.roster)
            return replace(event, meta={}, roster=roster)
        case Act(add=sheet) if sheet:
            return replace(event, add=replace(sheet, meta={}))
        case Joined():
            return replace(event, sheet=replace(event.sheet, meta={}))
    return event
