"""A fight as one viewer is shown it."""

from copy import deepcopy
from typing import cast

from msgspec import json
from msgspec.structs import replace

from affray.engine.abilities.carrying import uses_left
from affray.engine.abilities.using import USE
from affray.engine.commands.requests import Pending, Request
from affray.engine.hiding.meta import without_meta
from affray.engine.hiding.orders import OrdersSeen
from affray.engine.hiding.sight import NO_SEAL, declaration_seen
from affray.engine.hiding.standins import health_of
from affray.engine.round.reserves import waiting
from affray.engine.state import Combatant, State
from affray.events.codec import AnyEvent, event_of
from affray.events.commands import Command, Declaration, Event, Start
from affray.events.consequences import ChoiceAsked, SaltsAsked
from affray.events.sheets import Sheet
from affray.hosting.answers import CombatantView, EventView, View
from affray.hosting.hosted import DUE_NOW, HostedFight
from affray.hosting.knowing import Known, hides_seed, known_to
from affray.hosting.seating import GM, Role, Who
from affray.replays.story import sentence

PAGE = 1000


def view_of(hosted: HostedFight, who: Who, after: int | None) -> View:
    known = known_to(hosted, who)
    state, start, log, settings = known.state, known.state.start, known.log(), hosted.settings
    length, seen = log.length, OrdersSeen(state) if start.copy else None
    combatants = {
        one.id: _shown(hosted, state, one, who, seen) for one in state.combatants.values()
    }
    # A copy of a request has no hold on the state.
    pending = [replace(request, id=known.request) for request in Pending(state)]
    is_salting = type(state.asked) is SaltsAsked  # its deadline is not the players' clock
    first = length if after is None else min(after, length)
    position = min(first + PAGE, length)

    def told(line: int | None, event: Event) -> EventView:
        event = _unseeded(event if who is GM else without_meta(event))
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
        outcome=state.outcome,
        winner=state.winner,
        request=known.request,
        deadline=None if hosted.deadline == DUE_NOW or is_salting else hosted.deadline,
        combatants=combatants,
        pending=pending,
        yours=[request for request in pending if _is_asked(who, request, combatants, start)],
        declarations=_declarations(hosted.state, known, combatants),
        seals={
            actor: NO_SEAL if combatants[actor].hidden else seal
            for actor, seal in hosted.state.this_round.seals.items()
        },
        events=[told(n + 1, event_of(log.lines[n])) for n in range(first, position)],
        meanwhile=[told(None, deepcopy(event)) for event in log.meanwhile],
        position=position,
        length=length,
        head=None if hides_seed(hosted, known) else log.head,
        meta=dict(start.meta) if who is GM else {},
        final=settings.final,
        paused=settings.paused,
        time_limit=settings.time_limit,
        title=start.meta.get("title", ""),
        help=_help(state),
        map=state.map.rows if state.map else (),
        hidden=_hidden_sides(known, settings.revealed),
        revealed=settings.revealed,
        secrets=known.sees_all and bool(state.blind),
        reserve=_reserve(state, who) if known.sees_all and state.blind else (),
        seats=dict(hosted.seating.seats) if who is GM else {},
    )


def _reserve(state: State, who: Who) -> tuple[Sheet, ...]:
    return tuple(deepcopy(one if who is GM else replace(one, meta={})) for one in waiting(state))


def _hidden_sides(known: Known, is_revealed: bool) -> tuple[str, ...]:
    """A player is not told of a hidden side that has yet to appear."""
    state = known.state
    if not state.start.copy:
        return () if is_revealed else state.start.hidden
    return tuple(sorted({who.home or who.side for who in state.combatants.values() if who.hidden}))


def _is_asked(
    who: Who, request: Request, combatants: dict[str, CombatantView], start: Start
) -> bool:
    """Whether the request is the viewer's. Clients give salts and open their own seals unasked."""
    if request.kind == "salt" or (request.kind == "open" and who is GM and not start.sealed):
        return False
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
    whole: State, known: Known, combatants: dict[str, CombatantView]
) -> dict[str, Declaration]:
    allied = {one.side for one in combatants.values() if one.yours}
    are_open = known.sees_all or whole.phase != "declare"
    return {
        actor: declaration_seen(declare.declaration, whole.rules)
        if combatants[actor].hidden
        else declare.declaration
        for actor, declare in sorted(whole.this_round.declares.items())
        if are_open or combatants[actor].side in allied
    }


def _shown(
    hosted: HostedFight, state: State, one: Combatant, who: Who, seen: OrdersSeen | None
) -> CombatantView:
    seating, abilities, is_known = hosted.seating, state.rules.abilities, not one.hidden
    seat, now = seating.seat_of(one), hosted.state.this_round
    return CombatantView(
        id=one.id,
        name=one.name,
        side=one.side,
        hp=one.hp if is_known else None,
        max_hp=one.max_hp if is_known else None,
        speed=one.speed if is_known else None,
        at=one.at,
        status=one.status,
        stats=dict(one.stats) if is_known else {},
        weapon=one.weapon.name,
        weapons=one.weapons if is_known else (),
        dropped=one.dropped,
        items=one.items,
        conditions=dict(one.conditions),
        seat=seat,
        bot=seating.bot_of(one),
        yours=who is GM or seat == who,
        declared=one.id in now.declares or (one.id in now.seals and not state.start.sealed),
        meta=dict(one.meta) if who is GM else {},
        tags=one.tags,
        abilities={name: uses_left(one, name, abilities[name]) for name in one.abilities},
        helpless=one.helpless,
        rises=one.rises if is_known or one.rises <= 0 else None,
        orders=one.orders and deepcopy(seen.orders(one.orders) if seen else one.orders),
        health=health_of(one),
        hidden=one.hidden,
    )


def _unseeded(event: Event) -> Event:
    """Without the seed and the blind, and without `binds`, which only an export has use for."""
    if isinstance(event, Start):
        event = replace(event, seed=None, parent=None)
    return replace(event, blind="", binds="") if isinstance(event, Command) else event
